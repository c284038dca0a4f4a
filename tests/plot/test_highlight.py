"""Excluded cells, coefficient badges and superclass boundaries."""

import numpy as np
from matplotlib.figure import Figure

from cmwidget import ConfusionMatrix, ThresholdSweep

COUNTS = [[80, 4, 2], [3, 20, 5], [6, 1, 10]]


def find_artist(ax, gid):
    [artist] = ax.findobj(lambda candidate: candidate.get_gid() == gid)
    return artist


def test_excluded_cells_are_hatched():
    cm = ConfusionMatrix(COUNTS, ["O", "PER", "LOC"])
    ax = cm.plot("recall", average="macro", labels=["PER", "LOC"], ax=Figure().subplots())
    assert find_artist(ax, "excluded").get_path().get_extents().bounds == (-0.5, -0.5, 3, 1)
    assert find_artist(ax, "note").get_text() == "Averaged over PER, LOC only."


def test_distances_are_badges():
    ax = ConfusionMatrix(COUNTS, [1, 2, 5]).plot("mae", ax=Figure().subplots())
    badges = [text.get_text() for text in ax.texts if text.get_text().startswith("×")]
    assert badges == ["×4", "×3", "×4", "×3"]


def test_superclasses_are_contiguous_and_separated():
    cm = ConfusionMatrix(COUNTS, ["a", "b", "c"], hierarchy={"x": ["a", "c"], "y": ["b"]})
    segments = find_artist(cm.plot(ax=Figure().subplots()), "superclasses").get_segments()
    assert np.array(segments).tolist() == [[[-0.5, 1.5], [2.5, 1.5]], [[1.5, -0.5], [1.5, 2.5]]]
    ax = cm.plot(order="labels", ax=Figure().subplots())
    assert find_artist(ax, "superclasses").get_segments() == []


def test_threshold_chart_excludes_the_background():
    sweep = ThresholdSweep([0, 0, 1, 0, 1], [0.1, 0.3, 0.4, 0.6, 0.9], background=0)
    averaged, positive = (
        sweep.plot("f1", average=average, ax=Figure().subplots()).lines[0].get_ydata()
        for average in ("macro", None)
    )
    np.testing.assert_allclose(averaged, positive)
