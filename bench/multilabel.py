"""Multilabel reports, counts and thresholds."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.metrics import classification_report, f1_score, precision_recall_curve

from bench.harness import Job, Result, compare_timings
from cmwidget import MultilabelMatrix


def simulate_scores(sample_count: int, label_count: int) -> tuple[Any, Any]:
    """Return indicators with long-tailed prevalences, and a noisy score for each."""
    rng = np.random.default_rng(0)
    actual = rng.random((sample_count, label_count)) < 0.5 / np.arange(1, label_count + 1) ** 0.7
    return actual, 0.45 * actual + 0.55 * rng.random(actual.shape) ** 3


def time_report(
    sample_count: int, label_count: int, convert: Callable[[Any], Any], target: float
) -> Result:
    actual, scores = simulate_scores(sample_count, label_count)
    y_true, y_pred = convert(actual), convert(scores >= 0.5)

    def check_f1(result: str, peer_result: str) -> None:
        values = [text.split("samples av")[1].split()[3] for text in (result, peer_result)]
        np.testing.assert_allclose(*map(float, values), atol=1e-3)

    return compare_timings(
        lambda: repr(MultilabelMatrix.from_predictions(y_true, y_pred).report(zero_division=0)),
        "classification_report",
        lambda: classification_report(y_true, y_pred, digits=3, zero_division=0),
        target,
        check_f1,
    )


def time_thresholds() -> Result:
    actual, scores = simulate_scores(50_000, 40)

    def search_curves() -> list[float]:
        curves = map(precision_recall_curve, actual.T, scores.T, strict=True)
        return [thresholds[np.nanargmax(p * r / (p + r))] for p, r, thresholds in curves]

    def check_f1(*thresholds: Any) -> None:
        result, peer_result = (f1_score(actual, scores >= x, average="macro") for x in thresholds)
        np.testing.assert_allclose(result, peer_result)

    return compare_timings(
        lambda: MultilabelMatrix.from_predictions(actual, y_score=scores).find_best_thresholds(),
        "precision_recall_curve",
        search_curves,
        2,
        check_f1,
    )


def generate_jobs() -> Iterator[Job]:
    to_integers = partial(np.asarray, dtype=np.int64)
    for name, *arguments in (
        ("300k rows, 40 labels, booleans", 300_000, 40, np.asarray, 10),
        ("300k rows, 40 labels, int64", 300_000, 40, to_integers, 10),
        ("20k rows, 1,000 labels, sparse", 20_000, 1000, csr_array, 2),
        ("200 rows, 5 labels", 200, 5, to_integers, 2),
    ):
        yield Job(f"Multilabel report: {name}", partial(time_report, *arguments))
    yield Job("Best thresholds: 50k rows, 40 labels", time_thresholds)
