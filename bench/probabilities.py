"""Calibration, abstaining, ranking metrics and model selection."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.special import softmax
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.datasets import make_classification
from sklearn.model_selection import TunedThresholdClassifierCV, cross_val_predict
from sklearn.naive_bayes import GaussianNB

from bench.harness import Job, Result, compare_timings
from cmwidget import ConfusionMatrix, make_scorer


def generate_probabilities(row_count, class_count, dtype=np.float64):
    rng = np.random.default_rng(0)
    y_true = rng.integers(class_count, size=row_count)
    logits = rng.standard_normal((row_count, class_count), dtype) * 2
    logits[np.arange(row_count), y_true] += 6
    return y_true, logits.argmax(axis=1), softmax(logits, axis=1)


def compare_with_scikit_learn(compute, compute_reference, target, shape=(200_000, 50)):
    """Time ``compute(matrix)``, including the matrix's construction."""
    y_true, y_pred, y_score = generate_probabilities(*shape)
    return compare_timings(
        lambda: compute(ConfusionMatrix.from_predictions(y_true, y_pred, y_score=y_score)),
        "scikit-learn",
        lambda: compute_reference(y_true, y_pred, y_score),
        target,
    )


def compare_roc_auc(target, shape):
    return compare_with_scikit_learn(
        ConfusionMatrix.compute_roc_auc,
        lambda y_true, _, y_score: metrics.roc_auc_score(y_true, y_score, multi_class="ovr"),
        target,
        shape,
    )


def compare_average_precision():
    return compare_with_scikit_learn(
        ConfusionMatrix.compute_average_precision,
        lambda y_true, _, y_score: metrics.average_precision_score(y_true, y_score),
        2,
    )


def compare_top_k_accuracy():
    return compare_with_scikit_learn(
        lambda matrix: matrix.compute_top_k_accuracy(5),
        lambda y_true, _, y_score: metrics.top_k_accuracy_score(y_true, y_score, k=5),
        2,
    )


def compare_calibration():
    def compute(matrix):
        calibration = matrix.compute_calibration()
        frequencies = calibration.frequencies[calibration.bin_sizes > 0]
        return [*frequencies, calibration.brier_score, calibration.log_loss]

    def compute_reference(y_true, y_pred, y_score):
        frequencies, _ = calibration_curve(
            y_true == y_pred, y_score.max(axis=1), n_bins=15, strategy="uniform"
        )
        scores = metrics.brier_score_loss(y_true, y_score), metrics.log_loss(y_true, y_score)
        return [*frequencies, *scores]

    return compare_with_scikit_learn(compute, compute_reference, 2)


def compare_cross_validation():
    X, y = make_classification(50_000, n_informative=6, n_classes=5, random_state=0)

    def compute_reference():
        cross_val_predict(GaussianNB(), X, y, method="predict_proba")
        return metrics.confusion_matrix(y, cross_val_predict(GaussianNB(), X, y))

    return compare_timings(
        lambda: ConfusionMatrix.from_cross_validation(GaussianNB(), X, y).counts,
        "cross_val_predict, for labels and scores",
        compute_reference,
        None,
    )


def compare_threshold_tuning():
    X, y = make_classification(20_000, random_state=0)

    def tune_threshold(scoring):
        return TunedThresholdClassifierCV(GaussianNB(), scoring=scoring).fit(X, y).best_threshold_

    return compare_timings(
        partial(tune_threshold, make_scorer("f1")), 'scoring="f1"', partial(tune_threshold, "f1"), 2
    )


def measure_peak_memory():
    y_true, y_pred, y_score = generate_probabilities(50_000, 1000, np.float32)
    tracemalloc.start()
    matrix = ConfusionMatrix.from_predictions(y_true, y_pred, y_score=y_score)
    for scored in (matrix, matrix.filter_by_confidence(0.1)):
        repr(scored.compute_calibration())
        scored.compute_top_k_accuracy(5)
        scored.compute_roc_auc(average="macro")
        scored.compute_average_precision(average="micro")
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Result(peak_bytes, "two copies", 2 * y_score.nbytes, 1, "bytes")


def generate_jobs() -> Iterator[Job]:
    jobs = {
        "Macro ROC AUC, 200k rows, 50 classes": partial(compare_roc_auc, 10, (200_000, 50)),
        "Macro ROC AUC, 500 rows, 5 classes": partial(compare_roc_auc, 2, (500, 5)),
        "Macro average precision, 200k rows, 50 classes": compare_average_precision,
        "Top-5 accuracy, 200k rows, 50 classes": compare_top_k_accuracy,
        "Reliability bins, Brier score and log loss, 200k rows, 50 classes": compare_calibration,
        "Cross-validate naive Bayes, 50k rows": compare_cross_validation,
        "Tune a threshold for F1, 20k rows": compare_threshold_tuning,
        "Peak memory of every score metric, float32, 50k × 1,000": measure_peak_memory,
    }
    return (Job(*job) for job in jobs.items())
