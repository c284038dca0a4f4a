import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cmwidget as cmw
from tests.analysis.scored_samples import generate_samples
from tests.widget.frontend import FakeFrontend, get_payloads, serialize_saved_state

SAMPLES = generate_samples()
CONFIDENCES = SAMPLES.probabilities.max(axis=1)
ALL_VIEWS = ["matrix", "calibration", "abstention"]


def sum_bins(binned_cells, first_bin, end_bin=np.inf):
    counts = np.zeros((4, 4))
    for actual, predicted, bin_index, value in zip(*binned_cells.values(), strict=True):
        counts[actual, predicted] += value * (first_bin <= bin_index < end_bin)
    return counts


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"y_pred": SAMPLES.y_pred}, ["matrix"]),
        (
            {"y_pred": SAMPLES.y_pred, "y_score": SAMPLES.logits, "score_type": "decision"},
            ["matrix"],
        ),
        (
            {"y_pred": SAMPLES.y_pred, "y_score": SAMPLES.probabilities, "editable": True},
            ["matrix"],
        ),
        ({"y_pred": SAMPLES.y_pred, "y_score": SAMPLES.probabilities}, ALL_VIEWS),
        ({"y_pred": SAMPLES.y_pred, "y_score": CONFIDENCES, "pos_label": 1}, ALL_VIEWS[:2]),
        ({"y_score": SAMPLES.probabilities, "pos_label": 1}, ALL_VIEWS),
        ({"y_score": SAMPLES.logits[:, 1], "pos_label": 1}, ["matrix"]),
    ],
)
def test_explore_offers_only_the_views_that_the_scores_allow(options, expected):
    w = cmw.explore(SAMPLES.y_true, **options)
    assert get_payloads(w)["probabilities"]["available_views"] == expected
    for view in ALL_VIEWS:
        if view in expected:
            w.view = view
            assert "image/png" in w._repr_mimebundle_()[0]
        else:
            with pytest.raises(ValueError, match=r"y_score|editable"):
                w.view = view


def test_a_bin_shows_its_matrix_and_samples():
    calibration = SAMPLES.build_matrix().compute_calibration(5)
    frontend = FakeFrontend(w := calibration.widget())
    data = frontend.dispatch("set_bin", bin_index=4)["probabilities"]["reliability"]
    assert w.matrix == calibration.get_matrix(4)
    assert_array_equal(sum_bins(data["cells"], 4, 5), w.matrix.counts)
    assert_array_equal(np.sort(w.selected_indices), np.flatnonzero(CONFIDENCES > 0.8))
    assert frontend.samples["page"]["item_count"] == w.matrix.total
    frontend.dispatch("set_calibration_class", class_index=2)
    assert (w.calibration.pos_label, len(w.calibration.bin_sizes), w.bin_index) == (2, 5, None)
    assert w.matrix is calibration.matrix


@pytest.mark.parametrize("weighted", [False, True])
def test_the_counts_at_each_round_cutoff_equal_the_filtered_matrix(weighted):
    s = generate_samples(weighted=weighted)
    cm = s.build_matrix(s.probabilities.round(2).astype(np.float32))
    data = get_payloads(cm.abstention_widget())["probabilities"]["cutoffs"]
    for index, cutoff in enumerate(data["cutoffs"]):
        assert_allclose(sum_bins(data["cells"], index), cm.filter_by_confidence(cutoff).counts)


def test_the_abstained_samples_are_listed():
    frontend = FakeFrontend(w := (cm := SAMPLES.build_matrix()).abstention_widget())
    frontend.dispatch("set_cutoff", cutoff=0.8125, show_abstained=False)
    accepted = w.matrix
    assert accepted.coverage == np.mean(CONFIDENCES >= 0.8125)
    frontend.dispatch("set_cutoff", cutoff=0.8125, show_abstained=True)
    assert_array_equal(np.sort(w.selected_indices), accepted.abstained_indices)
    assert w.matrix + accepted == cm
    frontend.dispatch("set_view", view="matrix")
    assert (w.matrix is cm, w.cutoff, w.show_abstained) == (True, 0, False)


def test_assigning_a_matrix_replaces_the_source_even_if_its_counts_are_equal():
    w = SAMPLES.build_matrix().compute_calibration(5).widget()
    w.matrix = rescaled = SAMPLES.build_matrix(SAMPLES.logits / 2, score_type="logit")
    assert w.calibration.ece == rescaled.compute_calibration(5).ece
    w.cutoff = 0.5
    w.matrix = counts_only = cmw.ConfusionMatrix(rescaled.counts)
    assert (w.view, w.cutoff, w.source_matrix is counts_only) == ("matrix", 0, True)


def test_a_new_threshold_is_the_source_of_the_cutoff():
    sweep = cmw.ThresholdSweep(SAMPLES.y_true, SAMPLES.probabilities, pos_label=1)
    w = sweep.widget(cutoff=0.9)
    assert w.matrix == sweep.at(0.5).filter_by_confidence(0.9)
    w.threshold = 0.2
    assert (w.matrix, w.cutoff) == (sweep.at(0.2), 0)


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
def test_saved_state_holds_no_score(strategy):
    scores = [0.6137, 0.7351, 0.8779, 0.9533]
    cm = cmw.ConfusionMatrix.from_predictions([0, 1, 1, 0], [1] * 4, y_score=scores)
    for w in (
        cm.compute_calibration(strategy=strategy).widget(bin_index=-1),
        cm.abstention_widget(cutoff=0.8, show_abstained=True),
    ):
        numbers = np.array(re.findall(r"\b0\.\d+", serialize_saved_state(w)), float)
        assert np.abs(numbers[:, None] - scores).min() > 1e-4


@pytest.mark.parametrize(("name", "value"), [("cutoff", 90), ("bin_index", 15), ("view", "roc")])
def test_an_invalid_trait_leaves_the_widget_unchanged(name, value):
    w = SAMPLES.build_matrix().abstention_widget(cutoff=0.5)
    expected = repr(w)
    with pytest.raises(ValueError, match=name):
        setattr(w, name, value)
    assert repr(w) == expected


def test_folding_classes_applies_to_all_samples_and_adds_their_probabilities():
    cm = SAMPLES.build_matrix(hierarchy={"low": [0, 1], "high": [2, 3]})
    w = cm.abstention_widget(cutoff=0.9)
    w.folded = ["low", "high"]
    w.cutoff = 0.8
    assert w.matrix == cm.collapse_hierarchy(level=1).filter_by_confidence(0.8)
    w.folded = []
    assert w.matrix is cm
