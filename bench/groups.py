"""Gaps between groups, and clustered intervals."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from fairlearn.metrics import MetricFrame, false_positive_rate
from sklearn import metrics

from bench.harness import Job, compare_timings
from cmwidget import ConfusionMatrix


def generate_frame(row_count):
    rng = np.random.default_rng(0)
    actual = rng.integers(2, size=row_count)
    columns = {
        "actual": actual,
        "predicted": actual ^ (rng.random(row_count) < 0.2),
        "site": rng.choice([f"site {index:02}" for index in range(12)], row_count),
        "sex": rng.choice(["female", "male"], row_count),
        "patient": rng.integers(row_count // 20, size=row_count),
    }
    return pd.DataFrame(columns)


def compare_gaps(row_count, target, *, has_intervals=False):
    frame = generate_frame(row_count)
    functions = {"recall": metrics.recall_score, "fpr": false_positive_rate}

    def compute_gaps():
        matrix = ConfusionMatrix.from_predictions(frame.actual, frame.predicted)
        groups = matrix.by_group(frame[["site", "sex"]])
        gaps = [groups.compute_gaps(name, next(iter(groups))) for name in functions]
        if has_intervals:
            return np.transpose([x.to_frame().difference for x in gaps])
        return np.transpose([[gap.difference for gap in x.values()] for x in gaps])

    def compute_reference():
        values = MetricFrame(
            metrics=functions,
            y_true=frame.actual,
            y_pred=frame.predicted,
            sensitive_features=frame[["site", "sex"]],
        ).by_group
        return (values - values.iloc[0]).to_numpy()

    return compare_timings(compute_gaps, "Fairlearn, without intervals", compute_reference, target)


def compare_cluster_interval():
    frame = generate_frame(200_000)

    def compute_interval():
        matrix = ConfusionMatrix.from_predictions(
            frame.actual, frame.predicted, cluster=frame.patient
        )
        return matrix.interval("accuracy")

    def compute_reference():
        sums = (frame.actual == frame.predicted).groupby(frame.patient).agg(["sum", "size"])
        indices = np.random.default_rng(0).integers(len(sums), size=(4000, len(sums)))
        correct, sizes = (column[indices].sum(axis=1) for column in sums.to_numpy().T)
        return np.quantile(correct / sizes, [0.025, 0.975])

    check_bounds = partial(np.testing.assert_allclose, atol=3e-4)
    return compare_timings(
        compute_interval, "a numpy bootstrap", compute_reference, 2, check_bounds
    )


def generate_jobs() -> Iterator[Job]:
    jobs = {
        "Gaps between 24 groups, 200k rows": partial(compare_gaps, 200_000, 30),
        "Gaps with intervals, 24 groups, 200k rows": partial(
            compare_gaps, 200_000, 2, has_intervals=True
        ),
        "Gaps between 24 groups, 2,000 rows": partial(compare_gaps, 2000, 2),
        "Accuracy's interval from 10,000 clusters": compare_cluster_interval,
    }
    return (Job(*job) for job in jobs.items())
