"""The multilabel plots show the counts, and outline the cells of the metric."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from cmwidget import MultilabelMatrix

MATRIX = MultilabelMatrix.from_predictions([{"$a_", "b"}, {"b"}, {"b"}], [{"$a_"}, {"$a_"}, {"b"}])


@pytest.fixture
def ax():
    return Figure().add_subplot()


def find_outlined_cells(ax, name):
    (path,) = (patch.get_path() for patch in ax.patches if patch.get_gid() == name)
    return [[int(path.contains_point((column, row))) for column in range(4)] for row in range(2)]


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_label_table_outlines_the_fraction(ax, average):
    MATRIX.plot("precision", average=average, ax=ax)
    ax.figure.draw_without_rendering()
    assert [text.get_text() for text in ax.texts[:8]] == list("10111200")
    assert find_outlined_cells(ax, "numerator") == [[1, 0, 0, 0]] * 2
    assert find_outlined_cells(ax, "denominator") == [[1, 0, 1, 0]] * 2
    assert ax.get_title().endswith(MATRIX.explain("precision", average=average).calculation)


def test_many_labels_are_limited_with_a_note(ax):
    MultilabelMatrix.from_predictions(np.eye(90), np.eye(90)).plot(ax=ax)
    assert len(ax.get_yticks()) == 40
    assert "40 most frequent of 90" in ax.get_xlabel()


def test_confusions_have_their_own_axis_titles_and_no_proportions(ax):
    MATRIX.plot_confusions(ax=ax)
    assert (ax.get_ylabel(), ax.get_xlabel()) == ("Missed", "Added")
    with pytest.raises(ValueError, match="normalize does not apply"):
        MATRIX.plot_confusions(ax=ax, normalize="true")
