"""The matrix at each threshold, and the accepted forms of y_score."""

import math

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, roc_auc_score, roc_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from cmwidget import ConfusionMatrix, ThresholdSweep
from cmwidget.metrics import CATALOGUE, FP, TP, Metric
from tests.strategies import draw_scores, fast_settings, generate_binormal_scores

Y_TRUE, SCORES = [1, 1, 0, 0], [0.5, 0.8, 0.5, 0.1]


def test_tied_scores_get_the_same_prediction():
    sweep = ThresholdSweep(Y_TRUE, SCORES)
    assert sweep.at(0.5).counts.tolist() == [[1, 1], [0, 2]]
    assert sweep.at(np.nextafter(0.5, 1)).counts.tolist() == [[2, 0], [1, 1]]
    assert sweep.at(math.inf).counts.tolist() == [[2, 0], [2, 0]]
    assert sweep.at(-math.inf).counts.tolist() == [[0, 2], [0, 2]]
    assert sweep.thresholds.tolist() == [0.1, 0.5, 0.8, math.inf]


@pytest.mark.parametrize(
    "container_type",
    [
        np.asarray,
        list,
        pd.Series,
        lambda x: pd.Series(x, dtype="Float32"),
        pl.Series,
        pa.array,
        lambda x: x[:, None],
        lambda x: x.astype(">f4"),
    ],
)
def test_float32_scores_are_compared_in_their_own_precision(container_type):
    scores = np.array([0.7, 0.9, 0.1, 0.2], np.float32)
    assert float(scores[0]) < 0.7
    sweep = ThresholdSweep(Y_TRUE, container_type(scores))
    assert (sweep.at(0.7).tp, sweep.at(np.float64(0.7)).tp, sweep.at(1e300).tp) == (2, 2, 0)
    assert sweep.at(0.7).indices(1, 1).tolist() == [1, 0]
    assert sweep.best_threshold("f1") == 0.7


@fast_settings
@given(draw_scores())
def test_counts_at_every_threshold_equal_scikit_learns(data):
    sweep = data.build_sweep()
    for threshold in [*np.unique(data.scores)[:8], 0.25, math.inf]:
        expected = confusion_matrix(
            data.y_true, data.scores >= threshold, sample_weight=data.weights
        )
        assert sweep.at(threshold).counts == pytest.approx(expected, rel=1e-12, abs=0)


@fast_settings
@given(draw_scores())
def test_curves_equal_scikit_learns(data):
    fpr, tpr, thresholds = roc_curve(
        data.y_true, data.scores, sample_weight=data.weights, drop_intermediate=False
    )
    sweep = data.build_sweep()
    assert sweep.thresholds.tolist() == thresholds[::-1].tolist()
    assert sweep.curve("fpr").values == pytest.approx(fpr[::-1])
    assert sweep.curve("recall").values == pytest.approx(tpr[::-1])


@fast_settings
@given(draw_scores())
def test_a_threshold_gives_an_ordinary_matrix(data):
    threshold = data.scores[0]
    result, expected = data.build_sweep().at(threshold), data.build_matrix(threshold)
    assert result.interval("recall") == pytest.approx(expected.interval("recall"))
    for cell in np.ndindex(2, 2):
        assert sorted(result.indices(*cell)) == expected.indices(*cell).tolist()


@pytest.mark.parametrize("average", [None, "macro", "weighted", "micro"])
def test_any_metric_is_a_curve(average):
    data = generate_binormal_scores(0, 12)
    sweep, matrices = (
        data.build_sweep(),
        [data.build_matrix(x) for x in [*sorted(data.scores), math.inf]],
    )
    for metric in [*CATALOGUE.values(), Metric("alerts per catch", (TP + FP) / TP)]:
        expected = [cm.score(metric, average=average) for cm in matrices]
        assert sweep.curve(metric, average=average).values == pytest.approx(expected, nan_ok=True)


def test_samples_are_sorted_by_confidence_after_dropping_rows():
    frame = pd.DataFrame(
        {"t": [0, None, 0, 1, 1, 0], "s": [0.6, 0.99, 0.9, 0.4, 0.1, 0.2]}, index=list("abcdef")
    )
    sweep = ThresholdSweep("t", "s", data=frame, missing="drop")
    cm = sweep.at(0.5)
    assert (cm.indices(0, 1).tolist(), cm.indices(1, 0).tolist()) == ([2, 0], [4, 3])
    assert cm.samples(0, 1).index.tolist() == ["c", "a"]
    assert (cm.total, cm.dropped) == (5, 1)
    assert "1 row with a missing label" in repr(sweep)
    assert cm.by_group(list("xxyxyy"))["y"].counts.tolist() == [[1, 1], [1, 0]]
    with pytest.raises(ValueError, match="1 missing label"):
        ThresholdSweep("t", "s", data=frame)


def test_counted_rows_equal_the_repeated_rows():
    repeats = [3, 0, 2, 5]
    counted = ThresholdSweep(Y_TRUE, SCORES, count=repeats)
    repeated = ThresholdSweep(np.repeat(Y_TRUE, repeats), np.repeat(SCORES, repeats))
    assert repr(counted) == repr(repeated)
    assert counted.thresholds.tolist() == repeated.thresholds.tolist()
    assert counted.at(0.5).interval("precision") == repeated.at(0.5).interval("precision")


@pytest.mark.parametrize(("label", "message"), [(1, "every sample"), (0, "no sample")])
def test_one_class_only_is_nan_with_a_reason(label, message):
    sweep = ThresholdSweep([label] * 3, [0.2, 0.6, 0.7])
    assert math.isnan(sweep.roc_auc)
    assert sweep.average_precision == 1 if label else math.isnan(sweep.average_precision)
    assert message in sweep.reason
    assert sweep.reason in repr(sweep)
    assert sweep.at(0.5).counts[label].tolist() == [1, 2]


def test_a_class_with_zero_weight_is_absent():
    assert "no sample" in ThresholdSweep(Y_TRUE, SCORES, sample_weight=[0, 0, 1, 1]).reason


def test_the_positive_class_may_come_first():
    y_true = ["ill", "ill", "well", "well"]
    with pytest.raises(ValueError, match=r"pos_label=.*'ill', 'well'"):
        ThresholdSweep(y_true, SCORES)
    sweep = ThresholdSweep(y_true, SCORES, pos_label="ill")
    assert (sweep.labels, sweep.pos_label, sweep.roc_auc) == (("ill", "well"), "ill", 0.875)
    assert sweep.at(0.5).counts.tolist() == [[2, 0], [1, 1]]
    assert sweep.at(0.5).indices("well", "ill").tolist() == [2]
    assert ThresholdSweep(Y_TRUE, SCORES, pos_label=0).roc_auc == 0.125


BINS = np.array(["bin1", "bin2", "bin10"] * 10)
#: In scikit-learn's order: bin1, bin10, bin2.
PROBABILITIES = np.random.default_rng(0).dirichlet([1, 1, 1], 30)


@pytest.mark.parametrize(
    ("scores", "labels"),
    [
        (PROBABILITIES, None),
        (PROBABILITIES[:, 2], None),
        (PROBABILITIES, ["bin1", "bin10", "bin2"]),
        (pd.DataFrame(PROBABILITIES, columns=["bin1", "bin10", "bin2"]), ["bin2", "bin10", "bin1"]),
    ],
)
def test_one_class_of_a_probability_matrix_against_the_rest(scores, labels):
    sweep = ThresholdSweep(BINS, scores, pos_label="bin2", labels=labels)
    assert sweep.roc_auc == pytest.approx(roc_auc_score(BINS == "bin2", PROBABILITIES[:, 2]))
    assert sweep.labels == ("bin2", "not bin2")
    missed = np.flatnonzero((BINS == "bin2") & (PROBABILITIES[:, 2] < 0.4))
    assert sorted(sweep.at(0.4).indices("bin2", "not bin2")) == missed.tolist()


def test_a_frames_default_column_numbers_are_not_classes():
    y_true, scores = [1, 2] * 15, pd.DataFrame(PROBABILITIES)
    with pytest.raises(ValueError, match="3 columns for 2 classes"):
        ThresholdSweep(y_true, scores, pos_label=1)
    sweep = ThresholdSweep(y_true, scores, pos_label=1, labels=[1, 2, 3])
    assert sweep.roc_auc == pytest.approx(roc_auc_score(np.equal(y_true, 1), PROBABILITIES[:, 0]))


def test_classes_that_cannot_be_sorted_need_labels_for_their_columns():
    with pytest.raises(ValueError, match="Pass column_labels="):
        ThresholdSweep([1, 2, "other"] * 10, PROBABILITIES, pos_label=1)


@pytest.mark.parametrize("model", [LogisticRegression(max_iter=500), SVC()])
@pytest.mark.parametrize(("start", "label"), [(0, 1), (50, 1), (50, 2)])
def test_an_estimators_scores_are_those_of_pos_label(model, start, label):
    X, y = (x[start:] for x in load_iris(return_X_y=True))
    X = X[:, :2]
    scores = getattr(model.fit(X, y), "predict_proba", model.decision_function)(X)
    scores = scores[:, label - start // 50] if scores.ndim == 2 else scores * (2 * label - 3)
    sweep = ThresholdSweep.from_estimator(model, X, y, pos_label=label)
    assert sweep.roc_auc == pytest.approx(roc_auc_score(y == label, scores))
    assert sweep.roc_auc > 0.7


def test_one_vs_one_scores_in_a_pipeline_are_rejected():
    X, y = load_iris(return_X_y=True)
    model = make_pipeline(StandardScaler(), SVC(decision_function_shape="ovo")).fit(X, y)
    with pytest.raises(ValueError, match="ovr"):
        ThresholdSweep.from_estimator(model, X, y, pos_label=2)


def test_later_writes_to_the_input_have_no_effect():
    y_true, scores, weights = np.array(Y_TRUE), np.array(SCORES), np.array([1.0, 2, 3, 4])
    sweep = ThresholdSweep(y_true, scores, sample_weight=weights)
    assert scores.tolist() == SCORES
    y_true[:], scores[:], weights[:] = 0, 0, 9
    sweep.curve("recall").values[:] = 0
    with pytest.raises(ValueError, match="read-only"):
        sweep.thresholds[0] = 0
    assert sweep.at(0.5) == ConfusionMatrix([[4, 3], [0, 3]], [0, 1])
    assert sweep.at(0.5).indices(1, 1).tolist() == [1, 0]
    assert sweep.roc_auc == pytest.approx(19.5 / 21)


@pytest.mark.parametrize(
    ("scores", "error", "message"),
    [
        ([0.5, np.nan, 0.5, 0.1], ValueError, "NaN at position 1"),
        ([0.5, None, 0.5, 0.1], ValueError, "NaN at position 1"),
        ([0.5, np.inf, 0.5, 0.1], ValueError, "inf at position 1"),
        (["high", "high", "low", "low"], TypeError, "'high'"),
        ([0.5, 0.1], ValueError, "4 samples and y_score has 2"),
        (None, TypeError, "None"),
        (2**60 + np.arange(4), ValueError, "would tie"),
        (pd.Series(SCORES, [3, 2, 1, 0]), ValueError, "different orders"),
    ],
)
def test_invalid_scores_are_rejected(scores, error, message):
    with pytest.raises(error, match=message):
        ThresholdSweep(pd.Series(Y_TRUE), scores)


def test_integer_scores_accept_fractional_thresholds():
    assert ThresholdSweep(Y_TRUE, np.array([2, 3, 2, 1], np.uint8)).at(2.5).tp == 1
    assert ThresholdSweep(Y_TRUE, [True, False, False, False]).roc_auc == 0.75


@pytest.mark.parametrize("threshold", [math.nan, "0.5", None, [0.5]])
def test_a_threshold_is_a_number(threshold):
    with pytest.raises(ValueError, match="must be a number"):
        ThresholdSweep(Y_TRUE, SCORES).at(threshold)


def test_empty_and_lazy_inputs_are_rejected():
    with pytest.raises(ValueError, match="no samples"):
        ThresholdSweep([], [], labels=[0, 1])
    with pytest.raises(ValueError, match="Collect"):
        ThresholdSweep("t", "s", data=pl.LazyFrame({"t": Y_TRUE, "s": SCORES}))
