"""The highlighted cells and the arithmetic of a multilabel average give its value."""

import numpy as np
import pytest

from cmwidget import MultilabelMatrix

MATRIX = MultilabelMatrix.from_predictions(
    [{"a", "b"}, {"b"}, {"a"}, set()], [{"a"}, {"a", "b"}, {"a"}, set()]
)


@pytest.mark.parametrize(
    ("metric", "average", "arithmetic", "calculation"),
    [
        ("f1", "micro", "(2·3)/(2·3 + 1 + 1)", "6/8 = 0.750"),
        ("recall", "macro", "(1.000 + 0.500)/2", "1.500/2 = 0.750"),
        ("precision", "weighted", "(2·0.667 + 2·1.000)/4", "3.333/4 = 0.833"),
        ("hamming_loss", None, "(1 + 1)/(3 + 1 + 1 + 3)", "2/8 = 0.250"),
        ("subset_accuracy", None, "2/4", "2/4 = 0.500"),
    ],
)
def test_arithmetic(metric, average, arithmetic, calculation):
    explanation = MATRIX.explain(metric, average=average)
    assert (explanation.arithmetic, explanation.calculation) == (arithmetic, calculation)
    assert explanation.numerator / explanation.denominator == pytest.approx(explanation.value)
    assert calculation.split()[-1] in explanation._repr_latex_()


@pytest.mark.parametrize("average", ["micro", "macro", "weighted", "samples"])
def test_highlighted_cells_give_the_value(average):
    explanation = MATRIX.explain("f1", average=average)
    numerators, denominators = (
        (coefficients * explanation.counts).sum(axis=1)
        for coefficients in explanation.get_highlight()
    )
    if average == "micro":
        value = numerators.sum() / denominators.sum()
    else:
        rows = explanation.row_weights > 0
        value = np.average(
            numerators[rows] / denominators[rows], weights=explanation.row_weights[rows]
        )
    assert value == pytest.approx(MATRIX.score("f1", average=average))


def test_a_sample_without_labels_is_left_out_with_a_note():
    explanation = MATRIX.explain("f1", average="samples")
    assert explanation.value == pytest.approx((2 / 3 + 2 / 3 + 1) / 3)
    assert explanation.note == "Left out, with no actual label: 1 sample."
    assert sorted(step.calculation for step in explanation.steps)[0] == "2/2 = 1.000"
