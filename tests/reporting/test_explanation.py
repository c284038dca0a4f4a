"""An explanation's text and cells are consistent with its value."""

import math

import numpy as np
import pytest
from hypothesis import given

from cmwidget import ConfusionMatrix
from cmwidget.metrics import cost
from tests.strategies import draw_predictions, fast_settings, list_metric_queries

BINARY_MATRIX = ConfusionMatrix([[11, 3], [2, 9]], ["cat", "not cat"], pos_label="cat")


def test_f1_counts_its_true_positives_twice():
    f1 = BINARY_MATRIX.explain("f1")
    assert f1.numerator_cells.tolist() == [[2, 0], [0, 0]]
    assert f1.denominator_cells.tolist() == [[2, 1], [1, 0]]
    assert (f1.formula, f1.calculation) == ("(2·TP)/(2·TP + FN + FP)", "22/27 = 0.815")


def test_composite_steps_have_their_own_cells():
    recall, fpr = BINARY_MATRIX.explain("LR+").steps
    assert recall.denominator_cells.tolist() == [[1, 1], [0, 0]]
    assert fpr.numerator_cells.tolist() == [[0, 0], [1, 0]]
    assert [step.value for step in BINARY_MATRIX.explain("balanced accuracy").steps] == [
        11 / 14,
        9 / 11,
    ]


@fast_settings
@given(draw_predictions())
def test_cells_times_coefficients_equal_displayed_values(data):
    cm = data.build_matrix()
    for metric, options in list_metric_queries(cm):
        explanation = cm.explain(metric, **options)
        for step in (explanation, *explanation.steps):
            fraction_parts = [
                (step.numerator_cells, step.numerator),
                (step.denominator_cells, step.denominator),
            ]
            for cells, number in fraction_parts:
                if cells is not None:
                    assert math.isclose((cells * cm.counts).sum(), number, abs_tol=1e-8), step
            if step.denominator:
                np.testing.assert_allclose(step.numerator / step.denominator, step.value, atol=1e-9)


@fast_settings
@given(draw_predictions())
def test_a_value_is_within_its_bounds_or_has_a_reason(data):
    cm = data.build_matrix()
    for metric, options in list_metric_queries(cm):
        explanation = cm.explain(metric, **options)
        assert explanation.value == pytest.approx(cm.score(metric, **options), nan_ok=True)
        assert math.isnan(explanation.value) == bool(explanation.reason)
        low, high = metric.bounds
        assert explanation.reason or low - 1e-12 <= explanation.value <= high + 1e-12
        assert "{" not in explanation.sentence


def test_cost_title_names_the_positive_class():
    assert BINARY_MATRIX.explain(cost(fp=1, fn=10)).title == "Cost with “cat” as positive"
