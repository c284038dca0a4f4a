"""Hierarchies cover each class once, and fold at any level."""

import pickle

import pytest
from scipy.stats import binomtest

from cmwidget import ConfusionMatrix

LABELS = ["car", "cat", "dog", "fox"]
COUNTS = [[9, 0, 1, 0], [0, 6, 3, 1], [2, 4, 7, 0], [0, 0, 2, 5]]
TREE = {"animal": {"pet": ["cat", "dog"], "wild": ["fox", "elk"]}, "vehicle": ["car"]}
MATRIX = ConfusionMatrix(COUNTS, LABELS, hierarchy=TREE)


@pytest.mark.parametrize(
    ("level", "labels", "counts"),
    [
        (1, ("animal", "vehicle"), [[28, 2], [1, 9]]),
        (2, ("pet", "wild", "car"), [[20, 1, 2], [2, 5, 0], [1, 0, 9]]),
    ],
)
def test_collapse_hierarchy(level, labels, counts):
    collapsed = pickle.loads(pickle.dumps(MATRIX)).collapse_hierarchy(level)
    assert (collapsed.labels, collapsed.counts.tolist()) == (labels, counts)
    assert MATRIX.collapse_hierarchy(2).collapse_hierarchy() == MATRIX.collapse_hierarchy()


def test_folding_keeps_the_tree_order():
    classes = MATRIX.collapse_hierarchy(superclasses=["pet"]).count_table.classes
    assert classes.labels == ("pet", "fox", "car")
    assert classes.hierarchy.paths == (("animal",), ("animal", "wild"), ("vehicle",))


def test_superclasses_can_be_numbered_like_the_classes():
    cm = ConfusionMatrix(COUNTS, range(4), hierarchy={0: [1, 2, 3], 1: [0]})
    assert cm.collapse_hierarchy().labels == (0, 1)
    classes = cm.collapse_hierarchy(superclasses=[0]).count_table.classes
    assert (classes.labels, classes.hierarchy.paths) == (("superclass 0", 0), ((), (1,)))


def test_errors_are_within_or_across_superclasses():
    assert MATRIX.score("superclass_accuracy") == MATRIX.collapse_hierarchy().score("accuracy")
    assert MATRIX.explain("within_superclass_error").calculation == "10/40 = 0.250"
    assert MATRIX.explain("across_superclass_error").numerator_cells[0].tolist() == [0, 1, 1, 1]
    expected = tuple(binomtest(3, 40).proportion_ci())
    assert MATRIX.interval("across_superclass_error") == pytest.approx(expected)
    assert "Errors: 10 within a superclass, 3 across superclasses." in repr(MATRIX.report())


def test_collapsed_matrix_keeps_its_samples_and_groups():
    cm = ConfusionMatrix.from_predictions(
        [0, 1, 2], [1, 2, 0], display_labels=LABELS[:3], hierarchy=TREE
    )
    assert cm.collapse_hierarchy().indices("animal", "animal").tolist() == [1]
    assert cm.by_group(["a", "b", "a"]).scores("superclass_accuracy") == {"a": 0, "b": 1}


def test_sum_unites_the_trees_of_its_terms():
    first = ConfusionMatrix.from_predictions(["cat", "car"], ["cat", "cat"], hierarchy=TREE)
    second = ConfusionMatrix.from_predictions(["elk", "cat"], ["cat", "cat"], hierarchy=TREE)
    assert (first + second).collapse_hierarchy().counts.tolist() == [[3, 0], [1, 0]]
    with pytest.raises(ValueError, match="same hierarchy"):
        MATRIX + ConfusionMatrix(COUNTS, LABELS, hierarchy={"thing": LABELS})


def test_background_needs_no_superclass():
    tree = {"animal": LABELS[1:]}
    collapsed = ConfusionMatrix(
        COUNTS, LABELS, hierarchy=tree, background="car"
    ).collapse_hierarchy()
    assert (collapsed.labels, collapsed.background) == (("animal", "car"), ("car",))


@pytest.mark.parametrize(
    ("tree", "level", "message"),
    [
        ({"a": ["car", "cat", "dog", "foxx"]}, 1, "omits 'fox'. It lists 'foxx'"),
        ({**TREE, "toy": ["dog"]}, 1, "repeats the class 'dog', under 'pet' and 'toy'"),
        ({**TREE, "pet": []}, 1, "repeats the superclass 'pet'"),
        ({"cat": "animal"}, 1, "maps 'cat' to 'animal'"),
        (["cat"], 1, "must map each superclass"),
        (TREE, 0, "from 1 to 3"),
        (None, 1, "has no superclasses"),
    ],
)
def test_invalid_hierarchies_are_rejected(tree, level, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ConfusionMatrix(COUNTS, LABELS, hierarchy=tree).collapse_hierarchy(level)
