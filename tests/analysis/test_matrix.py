"""The matrix's immutability, equality and option checks."""

import copy
import sys

import numpy as np
import pytest

from bench.memory import measure_many_classes
from cmwidget import ConfusionMatrix

BINARY_MATRIX = ConfusionMatrix([[11, 3], [2, 9]], ["cat", "not cat"], pos_label="cat")
MULTICLASS_MATRIX = ConfusionMatrix([[11, 1, 2], [2, 9, 3], [1, 1, 8]], ["cat", "dog", "fox"])


def test_the_four_regions_belong_to_the_positive_class():
    assert (BINARY_MATRIX.tp, BINARY_MATRIX.fn, BINARY_MATRIX.fp, BINARY_MATRIX.tn) == (11, 3, 2, 9)
    dog = MULTICLASS_MATRIX.with_pos_label("dog")
    assert (dog.tp, dog.fn, dog.fp, dog.tn) == (9, 5, 2, 22)
    with pytest.raises(ValueError, match="positive class"):
        _ = MULTICLASS_MATRIX.tp


def test_a_matrix_is_immutable():
    table = np.array([[11, 3], [2, 9]])
    cm = ConfusionMatrix(table, [1, 0])
    table[:] = 0
    np.asarray(cm)[:] = 0
    cm.by_class("recall")[:] = 0
    with pytest.raises(ValueError, match="read-only"):
        cm.counts[0, 0] = 0
    with pytest.raises(AttributeError, match="with_pos_label"):
        cm.pos_label = 0
    assert cm.score("recall") == 11 / 14
    assert copy.deepcopy(cm) == cm


def test_equality_is_of_counts_labels_and_positive_class():
    equal_matrix = ConfusionMatrix(BINARY_MATRIX.counts, BINARY_MATRIX.labels, pos_label="cat")
    assert len({BINARY_MATRIX, equal_matrix}) == 1
    assert equal_matrix.with_pos_label("not cat") != BINARY_MATRIX
    assert (
        ConfusionMatrix(BINARY_MATRIX.counts.T, BINARY_MATRIX.labels, pos_label="cat")
        != BINARY_MATRIX
    )


def test_options_are_checked():
    with pytest.raises(TypeError, match="poslabel"):
        BINARY_MATRIX.score("recall", poslabel="cat")
    with pytest.raises(ValueError, match="'macro', 'weighted', 'micro'"):
        BINARY_MATRIX.score("recall", average="mean")
    with pytest.raises(ValueError, match="Pass one of the two"):
        BINARY_MATRIX.score("recall", average="macro", pos_label="cat")
    with pytest.raises(ValueError, match="whole matrix"):
        BINARY_MATRIX.by_class("accuracy")


def test_most_confused():
    assert MULTICLASS_MATRIX.most_confused(3) == [
        ("dog", "fox", 3),
        ("cat", "fox", 2),
        ("dog", "cat", 2),
    ]
    assert len(MULTICLASS_MATRIX.most_confused(100)) == 6


@pytest.mark.skipif(sys.platform == "win32", reason="requires the resource module")
@pytest.mark.slow
def test_twenty_thousand_classes_and_a_million_rows_fit_in_500_mb():
    assert measure_many_classes().value < 500e6
