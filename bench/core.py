"""Counting, reports, sweeps, intervals and import."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pycm
from scipy.stats import bootstrap
from sklearn.metrics import classification_report, confusion_matrix, f1_score, roc_auc_score

from bench.harness import Job, Result, compare_timings, measure_min_time, run_in_subprocess
from cmwidget import ConfusionMatrix, ThresholdSweep

from_predictions = ConfusionMatrix.from_predictions
CLASS_NAMES = "airplane automobile bird cat deer dog frog horse ship truck"
FIRST_USE_CODE = "import cmwidget; cmwidget.ConfusionMatrix.from_predictions(y, y).score('f1')"
PEER_FIRST_USE_CODE = "from sklearn.metrics import f1_score; f1_score(y, y)"


def generate_labels(row_count, class_count=10):
    rng = np.random.default_rng(0)
    y_true = rng.integers(class_count, size=row_count)
    is_copied = rng.random(row_count) < 0.8
    return y_true, np.where(is_copied, y_true, rng.integers(class_count, size=row_count))


def generate_strings(make_container, class_names=None):
    names = np.array(class_names or CLASS_NAMES.split())
    return [make_container(names[y].tolist()) for y in generate_labels(10**6, len(names))]


def compare_with_scikit_learn(y_true, y_pred, target=None, **options):
    return compare_timings(
        lambda: from_predictions(y_true, y_pred, **options).counts,
        "scikit-learn",
        lambda: confusion_matrix(y_true, y_pred, **options),
        target,
    )


def compare_with_pycm(y_true, y_pred, target=None):
    return compare_timings(
        lambda: from_predictions(y_true, y_pred).counts,
        "PyCM",
        lambda: pycm.ConfusionMatrix(y_true, y_pred).to_array(),
        target,
    )


def compare_with_crosstab(y_true, y_pred, target=None):
    return compare_timings(
        lambda: from_predictions(y_true, y_pred).counts,
        "crosstab",
        partial(pd.crosstab, y_true, y_pred),
        target,
    )


def compare_with_group_by(y_true, y_pred, target=None):
    frame = pl.DataFrame({"actual": y_true, "predicted": y_pred})

    def check_counts(counts, groups):
        np.testing.assert_array_equal(counts[counts > 0], groups.sort(frame.columns)["len"])

    return compare_timings(
        lambda: from_predictions(y_true, y_pred).counts,
        "Polars group-by",
        lambda: frame.group_by(frame.columns).len(),
        target,
        check_counts,
    )


def compare_reports(y_true, y_pred, target=None):
    def parse_macro_row(text):
        row = next(line for line in text.splitlines() if line.strip().startswith("macro"))
        return [float(token.replace(",", "")) for token in row.split()[2:]]

    def check_reports(text, peer_text):
        precision, recall, _, f1, support = parse_macro_row(text)
        expected = parse_macro_row(peer_text)
        np.testing.assert_allclose([precision, recall, f1, support], expected, atol=1e-3)

    return compare_timings(
        lambda: str(from_predictions(y_true, y_pred).report(zero_division=0)),
        "classification_report",
        lambda: classification_report(y_true, y_pred, digits=3, zero_division=0),
        target,
        check_reports,
    )


def compare_roc_auc(target=None, *, decimals=None, is_weighted=False, row_count=1_200_000):
    rng = np.random.default_rng(0)
    y_true = (rng.random(row_count) < 0.3).astype(int)
    scores = 1 / (1 + np.exp(-rng.normal(1.5 * y_true - 1)))
    scores = scores if decimals is None else scores.round(decimals)
    options = {"sample_weight": rng.uniform(0.5, 2, row_count)} if is_weighted else {}
    return compare_timings(
        lambda: ThresholdSweep(y_true, scores, **options).roc_auc,
        "scikit-learn",
        lambda: roc_auc_score(y_true, scores, **options),
        target,
    )


def compare_macro_f1_intervals():
    y_true, y_pred = generate_labels(100_000)

    def compute_interval():
        return from_predictions(y_true, y_pred).interval("f1", average="macro")

    start = time.perf_counter()
    expected = bootstrap(
        (y_true, y_pred),
        partial(f1_score, average="macro"),
        paired=True,
        vectorized=False,
        n_resamples=1000,
        batch=10,
        method="percentile",
        rng=np.random.default_rng(0),
    ).confidence_interval
    peer_seconds = time.perf_counter() - start
    tolerance = (expected.high - expected.low) / 10
    np.testing.assert_allclose(compute_interval(), expected, atol=tolerance)
    return Result(measure_min_time(compute_interval), "scipy.stats.bootstrap", peer_seconds, 200)


def compare_startup(code, peer_name, peer_code, target, run_count):
    """Time both statements in new interpreters, with the labels ``y`` defined."""

    def time_statement(statement, cache_directory):
        program = (
            "from time import perf_counter; y = [0, 1]; start = perf_counter(); "
            f"{statement}; print(perf_counter() - start)"
        )
        return float(run_in_subprocess(program, "-E", "-X", f"pycache_prefix={cache_directory}"))

    # Installing compiles a package, so both get a bytecode cache whatever the environment says.
    with tempfile.TemporaryDirectory() as directory:
        timings = [
            [time_statement(x, directory) for x in (code, peer_code)] for _ in range(run_count)
        ]
    seconds, peer_seconds = np.min(timings, axis=0)
    return Result(seconds, peer_name, peer_seconds, target)


def time_id_rejection():
    ids = [f"user{index}" for index in range(10**6)]

    def count_ids():
        with np.testing.assert_raises_regex(ValueError, "ids"):
            from_predictions(ids, ids)

    return Result(measure_min_time(count_ids), "the limit", 2, 1)


def generate_jobs() -> Iterator[Job]:
    synsets = [f"n{index:08}" for index in range(1000)]
    row_count = 8_000_000
    jobs = {
        "Count 8M integers": lambda: compare_with_scikit_learn(*generate_labels(row_count), 12),
        "Count 120 labels": lambda: compare_with_scikit_learn(*generate_labels(120), 10),
        "Count 1M strings, list": lambda: compare_with_pycm(*generate_strings(list), 3.9),
        "Count 1M strings, numpy": lambda: compare_with_scikit_learn(
            *generate_strings(np.array), 19
        ),
        "Count 1M strings, pandas": lambda: compare_with_crosstab(
            *generate_strings(pd.Series), 2.4
        ),
        "Count 1M strings, Polars": lambda: compare_with_group_by(
            *generate_strings(pl.Series), 0.9
        ),
        "Count 1M strings, Arrow": lambda: compare_with_group_by(*generate_strings(pa.array), 0.9),
        "Count and print a report, 800k labels": lambda: compare_reports(
            *generate_labels(800_000), 40
        ),
        "Sweep 1.2M scores and give ROC AUC": partial(compare_roc_auc, 10),
        "`import cmwidget`": partial(
            compare_startup, "import cmwidget", "`import numpy`", "import numpy", 0.84, 10
        ),
        "Import, count and score": partial(
            compare_startup, FIRST_USE_CODE, "scikit-learn", PEER_FIRST_USE_CODE, 2, 3
        ),
        "Interval for macro F1, 100k rows": compare_macro_f1_intervals,
        "Reject 1M distinct ids": time_id_rejection,
        "Sweep 1.2M tied scores": partial(compare_roc_auc, decimals=2),
        "Sweep 1.2M weighted scores": partial(compare_roc_auc, is_weighted=True),
        "Count 8M integers, 1,000 classes": lambda: compare_with_scikit_learn(
            *generate_labels(row_count, 1000)
        ),
        "Count 8M booleans": lambda: compare_with_scikit_learn(
            *(y == 1 for y in generate_labels(row_count, 2))
        ),
        "Count 1M floats": lambda: compare_with_scikit_learn(
            *(y.astype(float) for y in generate_labels(10**6))
        ),
        "Count 1M integers, list": lambda: compare_with_pycm(
            *(y.tolist() for y in generate_labels(10**6))
        ),
        "Count 1M integers, weighted": lambda: compare_with_scikit_learn(
            *generate_labels(10**6), sample_weight=np.linspace(0.5, 2, 10**6)
        ),
        "Count 1M strings, pandas objects": lambda: compare_with_crosstab(
            *generate_strings(partial(pd.Series, dtype=object))
        ),
        "Count 1M strings, pandas categories": lambda: compare_with_crosstab(
            *generate_strings(partial(pd.Series, dtype="category"))
        ),
        "Count 1M strings, Polars categories": lambda: compare_with_group_by(
            *generate_strings(partial(pl.Series, dtype=pl.Categorical))
        ),
        "Count 1M strings, Polars, 1,000 classes": lambda: compare_with_group_by(
            *generate_strings(pl.Series, synsets)
        ),
        "Count 1M strings, numpy, 1,000 classes": lambda: compare_with_scikit_learn(
            *generate_strings(np.array, synsets)
        ),
    }
    return (Job(*job) for job in jobs.items())


def generate_data_jobs(directory: Path) -> Iterator[Job]:
    for path in sorted(directory.rglob("*_pyx_argmax_predicted_labels.npy")):
        name = path.name.removesuffix("_pyx_argmax_predicted_labels.npy")
        y_true, y_pred = np.load(path.with_name(f"{name}_original_labels.npy")), np.load(path)
        yield Job(f"Count {name}", partial(compare_with_scikit_learn, y_true, y_pred))
        yield Job(f"Count and print a report, {name}", partial(compare_reports, y_true, y_pred))
