"""The definition of a metric."""

import pytest

from cmwidget.metrics import CORRECT, TP, Metric, find_metric


def test_formula_mixing_class_and_matrix_regions_raises():
    with pytest.raises(ValueError, match="mixes"):
        Metric("mixed", TP / CORRECT)


def test_term_keeps_capital_of_proper_name():
    metrics = [*map(find_metric, ("jaccard", "kappa", "error_rate")), Metric("Peirce score", TP)]
    terms = ["Jaccard index", "Cohen’s kappa", "error rate", "Peirce score"]
    assert [metric.term for metric in metrics] == terms
