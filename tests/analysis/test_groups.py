"""A matrix for each group. For lazy frames, see tests/inputs/test_lazy_frames.py."""

import datetime
import math
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from sklearn.metrics import confusion_matrix

from cmwidget import ConfusionMatrix, Groups
from tests.strategies import draw_predictions, fast_settings

from_predictions = ConfusionMatrix.from_predictions
COLUMNS = {
    "t": ["cat", "dog", None, "cat", "dog", "fox", "cat"],
    "p": ["dog", "dog", "cat", "dog", "cat", "fox", "dog"],
    "site": ["n", "s", "n", "s", "n", "e", "n"],
    "old": [True, True, True, False, False, False, False],
}


@fast_settings
@given(draw_predictions(), st.integers(0, 99))
def test_each_group_is_the_matrix_of_its_rows(data, seed):
    groups = np.random.default_rng(seed).integers(3, size=len(data.y_true))
    cm = data.build_matrix()
    result = cm.by_group(groups)
    assert list(result) == sorted(set(groups))
    for name, matrix in result.items():
        is_member = groups == name
        weights = is_member * (1 if data.weights is None else data.weights)
        expected = confusion_matrix(
            data.y_true, data.y_pred, labels=[*cm.labels, 99], sample_weight=weights
        )
        assert matrix.counts == pytest.approx(expected[:-1, :-1])
        actual, predicted = data.y_true[is_member][0], data.y_pred[is_member][0]
        in_cell = is_member & (data.y_true == actual) & (data.y_pred == predicted)
        assert matrix.indices(actual, predicted).tolist() == np.flatnonzero(in_cell).tolist()
    assert sum(result.values()).counts == pytest.approx(cm.counts)


def test_a_group_with_one_class_keeps_the_full_shape():
    groups = from_predictions("t", "p", data=COLUMNS, missing="drop", pos_label="cat").by_group(
        "site"
    )
    assert groups["e"].counts.tolist() == [[0, 0, 0], [0, 0, 0], [0, 0, 1]]
    assert groups.scores("recall") == pytest.approx({"e": math.nan, "n": 0, "s": 0}, nan_ok=True)
    assert [cm.dropped for cm in groups.values()] == [0, 1, 0]
    assert "1 row with a missing label" in repr(groups)


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame])
def test_indices_after_dropping_merging_and_grouping_in_any_order(frame):
    cm = from_predictions("t", "p", data=frame(COLUMNS), missing="drop")
    class_groups = {"pet": ["cat", "dog"]}
    for north in (
        cm.merge_classes(class_groups).by_group("site")["n"],
        cm.by_group(COLUMNS["site"])["n"].merge_classes(class_groups),
    ):
        assert north.indices("pet", "pet").tolist() == [0, 4, 6]
        subgroup = north.by_group("old")[False]
        assert subgroup.indices("pet", "pet").tolist() == [4, 6]
        assert list(subgroup.samples("pet", "pet")["p"]) == ["cat", "dog"]


def test_a_groups_samples_are_sorted_by_confidence():
    cm = from_predictions([0] * 4, [1] * 4, y_score=[0.6, 0.99, 0.9, 0.7])
    assert cm.by_group(list("abaa"))["a"].indices(0, 1).tolist() == [2, 3, 0]


DAYS = [datetime.date(2024, month, 1) for month in (2, 10, 11)]


@pytest.mark.parametrize(
    ("groups", "order"),
    [
        (["fold 10", "fold 2", "fold 1"], ["fold 1", "fold 2", "fold 10"]),
        ([10, -1, 2], [-1, 2, 10]),
        ([0.1, np.nan, 0.01], [0.01, 0.1, None]),
        (["b", "", None], ["b", None]),
        (DAYS[::-1], DAYS),
        (
            pd.Categorical(["test", "train", "val"], ["train", "val", "spare", "test"]),
            ["train", "val", "test"],
        ),
        (pd.cut([70, 5, 20], [0, 9, 65, 120]), list(pd.IntervalIndex.from_breaks([0, 9, 65, 120]))),
    ],
)
def test_groups_are_ordered_and_include_every_row(groups, order):
    result = from_predictions([0, 1, 1], [0, 1, 0]).by_group(groups)
    assert list(result) == order
    assert sum(cm.total for cm in result.values()) == 3


def test_separately_counted_folds_keep_their_order_and_share_labels():
    folds = Groups({"z": from_predictions([1, 1], [1, 1]), "a": from_predictions([3, 2], [2, 2])})
    assert list(folds) == ["z", "a"]
    assert [cm.labels for cm in folds.values()] == [(1, 2, 3)] * 2
    assert folds["a"].counts.tolist() == [[0, 0, 0], [0, 1, 0], [0, 1, 0]]
    assert (folds["z"].indices(1, 1).tolist(), folds["a"].indices(3, 2).tolist()) == ([0, 1], [0])


def test_aligning_folds_keeps_the_confidence_order():
    zeros = from_predictions([0, 0], [0, 0], y_score=[0.4, 0.1])
    assert Groups({"a": zeros, "b": from_predictions([2], [3])})["a"].indices(0, 0).tolist() == [
        1,
        0,
    ]


@pytest.mark.parametrize("container_type", [np.array, list, pd.Series, pl.Series])
def test_later_writes_to_a_column_have_no_effect(container_type):
    site = container_type([7, 7, 8])
    cm = from_predictions([0, 1, 1], [0, 1, 0], data={"site": site})
    before = cm.by_group(site)
    site[0] = 8
    assert before[7].indices(0, 0).tolist() == [0]
    assert cm.by_group("site") == before


def test_a_file_that_changed_since_it_was_counted_is_not_split(tmp_path):
    frame, path = pl.DataFrame(COLUMNS).drop_nulls(), tmp_path / "rows.csv"
    frame.write_csv(path)
    cm = from_predictions("t", "p", data=pl.scan_csv(path))
    assert cm.by_group("site")["n"].total == 3
    pl.concat([frame, frame.head(1).with_columns(p=pl.lit("fox"))]).write_csv(path)
    with pytest.raises(ValueError, match="rows have changed"):
        cm.by_group("site")


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ("sight", "Did you mean 'site'"),
        ([1, 2], "7 samples and groups has 2"),
        (["sight", "t"], "Did you mean 'site'"),
        (list("nnnnssS"), "differ only in case"),
        (pd.Series(range(7), range(6, -1, -1)), "different orders"),
    ],
)
def test_invalid_groups_are_rejected(groups, message):
    with pytest.raises(ValueError, match=message):
        from_predictions("t", "p", data=pd.DataFrame(COLUMNS), missing="drop").by_group(groups)


def test_groups_require_samples_or_matrices():
    with pytest.raises(ValueError, match="holds only counts"):
        ConfusionMatrix([[1, 0], [0, 1]]).by_group([0, 1])
    with pytest.raises(TypeError, match="mapping"):
        Groups([from_predictions([0], [1])])


def test_the_plot_shows_each_value_with_its_interval_and_size():
    groups = from_predictions([1] * 6, [1, 1, 1, 0, 1, 0]).by_group(list("aaaabb"))
    ax = groups.plot("recall", ax=Figure().add_subplot())
    assert list(ax.lines[0].get_xdata()) == [0.75, 0.5]
    bounds = [tuple(segment[:, 0]) for segment in ax.collections[0].get_segments()]
    assert bounds == [cm.interval("recall") for cm in groups.values()]
    assert [x.get_text() for x in ax.get_yticklabels()] == ["a (n = 4, small)", "b (n = 2, small)"]


def test_scores_memory_does_not_grow_with_groups_times_classes():
    y_true = np.arange(10_000) % 5000
    groups = from_predictions(y_true, y_true).by_group(np.arange(10_000) % 200)
    tracemalloc.start()
    try:
        scores = groups.scores("f1", average="macro")
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert scores == dict.fromkeys(range(200), 1)
    # One float for each group and class would take 8 MB.
    assert peak_bytes < 4e6
