"""Pickles."""

import copy
import pickle
import pickletools
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given

from cmwidget import ConfusionMatrix, ThresholdSweep, compare
from cmwidget.metrics import CATALOGUE, FP, TP, Metric, cost
from tests.strategies import draw_predictions, fast_settings


def build_stored_matrix():
    return ConfusionMatrix.from_predictions(
        ["cat", "cat", None, "dog", "cat"],
        ["dog", "cat", "cat", "dog", "dog"],
        pos_label="cat",
        display_labels={"cat": "Cat"},
        sample_weight=[1, 2, 3, 4, 0.5],
        missing="drop",
        y_score=[0.4, 0.9, 0.6, 0.2, 0.1],
    )


@fast_settings
@given(draw_predictions())
def test_a_round_trip_keeps_counts_intervals_and_indices(data):
    cm = data.build_matrix()
    loaded = pickle.loads(pickle.dumps(cm))
    assert loaded == cm
    assert loaded.interval("accuracy") == cm.interval("accuracy")
    cell = data.y_true[0], data.y_pred[0]
    assert loaded.indices(*cell).tolist() == cm.indices(*cell).tolist()


def test_format_one_can_still_be_read():
    """The file is ``stored_example()``, as first released. Never write it again."""
    cm = pickle.loads(Path(__file__).with_name("format1.pickle").read_bytes())
    assert cm.counts.tolist() == [[2, 1.5], [0, 4]]
    assert (cm.display_labels, cm.pos_label, cm.dropped) == (("Cat", "dog"), "cat", 1)
    assert cm.indices("cat", "dog").tolist() == [4, 0]
    assert cm.interval("recall") == build_stored_matrix().interval("recall")


@pytest.mark.parametrize("lazy", [False, True])
def test_a_pickle_holds_no_samples_content(lazy):
    frame = pl.DataFrame({"t": [0, 1], "p": [1, 1], "note": ["confidential"] * 2})
    cm = ConfusionMatrix.from_predictions("t", "p", data=frame.lazy() if lazy else frame)
    stored = pickle.dumps(cm)
    assert b"confidential" not in stored
    assert pickle.loads(stored) == cm


FRAME = pl.DataFrame(
    {
        "t": ["cat", "cat", None, "dog", "dog", "fox"] * 5,
        "p": ["cat", "dog", "cat", "dog", "cat", "fox"] * 5,
        "q": ["dog", "cat", "cat", "dog", "dog", "fox"] * 5,
        "s": np.linspace(0, 1, 30, dtype=np.float32),
        "w": np.arange(30) % 7,
        "note": ["confidential"] * 30,
    }
)
OPTIONS = {"data": FRAME, "missing": "drop", "pos_label": "dog", "render": lambda i: str(i)}
MATRIX = ConfusionMatrix.from_predictions("t", "p", **OPTIONS)
CUSTOM_METRIC = Metric("alerts per catch", (TP + FP) / TP, higher_is_better=False)


def round_trip(original):
    stored = pickle.dumps(original)
    assert b"confidential" not in stored
    loaded = pickle.loads(stored)
    assert (type(loaded), repr(loaded)) == (type(original), repr(original))
    return loaded


@pytest.mark.parametrize("weight_options", [{}, {"sample_weight": "w"}, {"count": "w"}])
def test_sweep_round_trip(weight_options):
    sweep = ThresholdSweep("t", "s", **OPTIONS, **weight_options)
    loaded = round_trip(sweep)
    assert loaded.thresholds.dtype == np.float32
    assert loaded.best_threshold_range() == sweep.best_threshold_range()
    for cm in (loaded.at(0.3), round_trip(sweep.at(0.3))):
        assert cm == sweep.at(0.3)
        assert cm.indices("not dog", "not dog").tolist() == [0, 1, 5, 6, 7]
    assert len(copy.deepcopy(sweep).at(0.3).samples("dog", "not dog")) == 2


def test_comparison_round_trip():
    comparison = compare("t", {"old": "p", "new": "q"}, sample_weight="w", **OPTIONS)
    loaded = round_trip(comparison)
    assert (loaded.fixed.tolist(), loaded.broken.tolist()) == (
        comparison.fixed.tolist(),
        [6, 12, 18, 24],
    )
    assert loaded.interval("f1") == comparison.interval("f1")
    assert copy.deepcopy(comparison).fixed_rows.equals(comparison.fixed_rows)


def test_groups_round_trip():
    groups = MATRIX.merge_classes({"pet": ["cat", "dog"]}).by_group("w")
    loaded = round_trip(groups)
    assert list(loaded.items()) == list(groups.items())
    assert loaded[1].indices("pet", "pet").tolist() == [1, 15, 22]


@pytest.mark.parametrize(
    "metric", [*CATALOGUE.values(), CUSTOM_METRIC, cost(fn=3)], ids=lambda x: x.name
)
def test_metric_round_trip(metric):
    cm = ConfusionMatrix([[11, 1, 2], [2, 9, 3], [1, 1, 8]], [1, 2, 3], pos_label=2)
    loaded = round_trip(metric)
    assert (cm.score(loaded), cm.interval(loaded)) == (cm.score(metric), cm.interval(metric))


def test_result_round_trips():
    assert round_trip(MATRIX.interval("f1")).method == "dirichlet"
    assert round_trip(MATRIX.at_prevalence(0.1).interval("f1")).reason
    assert round_trip(MATRIX.explain("f1", average="macro")).value == pytest.approx(2 / 3)
    assert round_trip(ThresholdSweep([0, 1], [1, 2]).curve("recall")).values.tolist() == [1, 1, 0]
    undisplayed = pickle.loads(
        pickle.dumps(MATRIX.report(["accuracy", CUSTOM_METRIC], intervals=True))
    )
    assert str(round_trip(undisplayed)) == str(
        MATRIX.report(["accuracy", CUSTOM_METRIC], intervals=True)
    )


def build_stored_analyses():
    return (
        ThresholdSweep("t", "s", sample_weight="w", **OPTIONS),
        compare("t", {"old": "p", "new": "q"}, **OPTIONS),
        MATRIX.by_group("w"),
    )


def test_analyses_in_format_one_can_still_be_read():
    """The file is ``stored_analyses()``, as first released. Never write it again."""
    stored = pickle.loads(Path(__file__).with_name("format1_analyses.pickle").read_bytes())
    assert repr(stored) == repr(build_stored_analyses())
    assert stored[1].broken.tolist() == [0, 6, 12, 18, 24]
    assert stored[0].predictions.get_model().scores.score_type == "probability"


@pytest.mark.parametrize(
    "original", [MATRIX, *build_stored_analyses()], ids=lambda x: type(x).__name__
)
def test_a_newer_format_is_rejected(original):
    state = original.__getstate__()
    assert state["format"] == 2
    with pytest.raises(ValueError, match=r"format 99.*Upgrade"):
        type(original).__new__(type(original)).__setstate__(state | {"format": 99})


@pytest.mark.parametrize(
    "original", [MATRIX, *build_stored_analyses()], ids=lambda x: type(x).__name__
)
def test_a_pickle_names_only_public_classes(original):
    strings = {str(argument) for _, argument, _ in pickletools.genops(pickle.dumps(original))}
    modules = {x.removeprefix("cmwidget.analysis.") for x in strings if x.startswith("cmwidget")}
    assert {"matrix", "sweep"} & modules
    assert modules <= {"matrix", "sweep", "groups", "comparison"}


def test_a_group_stores_only_its_own_rows_of_the_score_matrix():
    y_score = np.array([[0.9, 0.1], [0.3, 0.7], [0.2, 0.8]], np.float32)
    matrix = ConfusionMatrix.from_predictions([0, 0, 0], [0, 1, 1], y_score=y_score)
    loaded = round_trip(matrix.by_group(list("abb"))["b"])
    scores = loaded.predictions.get_model().scores
    assert np.array_equal(scores.values, y_score[1:])
    assert (scores.score_type, scores.column_classes.tolist()) == ("probability", [0, 1])
    assert loaded.indices(0, 1).tolist() == [2, 1]
