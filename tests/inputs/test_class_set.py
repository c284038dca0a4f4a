"""Display names and the positive class."""

import numpy as np
import pytest

from cmwidget import ConfusionMatrix

from_predictions = ConfusionMatrix.from_predictions
ACTIVITIES = (
    ["walk", "walk", "walk", "run", "run", "bike"],
    ["walk", "walk", "run", "run", "run", "walk"],
)


@pytest.mark.parametrize("names", [["walk", "run", "bike"], ["Walk", "Run", "Bike"]])
def test_permuted_display_labels_are_rejected(names):
    with pytest.raises(ValueError, match=r"another order.*labels="):
        from_predictions(*ACTIVITIES, display_labels=names)


def test_display_labels_as_a_mapping_or_a_full_list():
    assert from_predictions(*ACTIVITIES, display_labels={"run": "🏃"}).display_labels == (
        "bike",
        "🏃",
        "walk",
    )
    matrix = from_predictions(
        [0, 1, 1], [0, 0, 1], display_labels=np.array(["ill", "well"]), pos_label="ill"
    )
    assert (matrix.display_labels, matrix.pos_label) == (("ill", "well"), 0)
    with pytest.raises(ValueError, match="2 names for 3 labels"):
        from_predictions(*ACTIVITIES, display_labels=["a", "b"])
    with pytest.raises(ValueError, match="two classes the name 'walk'"):
        from_predictions(*ACTIVITIES, display_labels={"run": "walk"})


@pytest.mark.parametrize(
    ("labels", "positive"),
    [((0, 1), 1), ((-1, 1), 1), ((False, True), True), ((1, 2), None), (("0", "1"), None)],
)
def test_the_positive_class_is_inferred_only_from_conventional_labels(labels, positive):
    assert from_predictions(labels, labels).pos_label == positive


def test_an_unknown_positive_class_or_option_suggests_the_nearest():
    with pytest.raises(ValueError, match="Did you mean 'walk'"):
        from_predictions(*ACTIVITIES, pos_label="Walk")
    with pytest.raises(ValueError, match="'raise', 'drop', 'keep'"):
        from_predictions(*ACTIVITIES, missing="ignore")
