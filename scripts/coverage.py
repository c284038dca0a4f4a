"""Search by simulation for the populations in which the 95% intervals cover least.

Prints the coverage tables of docs/intervals.md. It uses only the public API.
"""

import argparse
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from scipy.stats import norm

from cmwidget import ConfusionMatrix, compare
from cmwidget.metrics import CATALOGUE

#: Every metric, and every average of a per-class metric, as in "macro f1".
METRIC_NAMES = [
    f"{average} {name}".strip()
    for name, metric in CATALOGUE.items()
    for average in (("", "macro", "weighted", "micro") if metric.per_class else ("",) * 3)
]
PROPORTION_NAMES = ["accuracy", "precision", "recall", "specificity", "npv", "jaccard"]
#: The minimum expected number of samples with the higher weight, in each class that has any.
MIN_WEIGHT_COUNT = 5
#: The arguments of `draw_case` for each table row.
SEARCHES: dict[str, dict[str, Any]] = {
    "Proportion, weighted": {"names": PROPORTION_NAMES, "is_paired": False, "is_weighted": True},
    "Any metric": {"names": METRIC_NAMES, "is_paired": False, "is_weighted": False},
    "Any metric, weighted": {"names": METRIC_NAMES, "is_paired": False, "is_weighted": True},
    "Difference": {"names": METRIC_NAMES, "is_paired": True, "is_weighted": False},
    "Difference, weighted": {"names": METRIC_NAMES, "is_paired": True, "is_weighted": True},
}


@dataclass(frozen=True, kw_only=True)
class Case:
    """A population, a sample size and a metric."""

    #: Probabilities by actual class, prediction and, for two models, second prediction.
    proportions: np.ndarray
    sample_size: int
    metric_name: str
    #: The weight of a sample in each cell of ``proportions``.
    weights: np.ndarray | None = None


def build_population(class_count: int, *, has_rare_class: bool, recall: float) -> np.ndarray:
    """Return cell probabilities in which half of a class's errors go to the next class."""
    proportions = np.full(class_count, 1 / class_count)
    if has_rare_class:
        proportions = np.array([0.05, *[0.95 / (class_count - 1)] * (class_count - 1)])
    identity = np.eye(class_count)
    errors = ((1 - identity) / (class_count - 1) + np.roll(identity, 1, axis=1)) / 2
    return proportions[:, None] * (recall * identity + (1 - recall) * errors)


def add_second_model(cells: np.ndarray, fix_rate: Any, break_rate: Any) -> np.ndarray:
    """Return the probability of each actual class, first prediction and second prediction."""
    identity = np.eye(len(cells))
    correct, errors = cells * identity, cells * (1 - identity)
    error_proportions = errors / errors.sum(axis=1, keepdims=True)
    unchanged = ((1 - break_rate) * correct + (1 - fix_rate) * errors)[:, :, None] * identity
    fixed = (fix_rate * errors)[:, :, None] * identity[:, None]
    return unchanged + fixed + (break_rate * correct)[:, :, None] * error_proportions[:, None]


def parse_metric_name(name: str) -> dict[str, Any]:
    *average, metric = name.split()
    return {"metric": metric, **({"average": average[0]} if average else {"pos_label": 0})}


def compute_interval(counts: np.ndarray, name: str, weights: np.ndarray | None = None) -> Any:
    """Return the interval of one model (2-D ``counts``) or of a difference (3-D)."""
    if counts.ndim == 2 and weights is None:
        return ConfusionMatrix(counts).interval(**parse_metric_name(name))
    actual, *predictions = cells = np.nonzero(counts)
    options: dict[str, Any] = {"count": counts[cells], "labels": range(len(counts))}
    if weights is not None:
        options["sample_weight"] = weights[cells]
    analysis: Any = (
        ConfusionMatrix.from_predictions(actual, predictions[0], **options)
        if counts.ndim == 2
        else compare(actual, {"first": predictions[0], "second": predictions[1]}, **options)
    )
    return analysis.interval(**parse_metric_name(name))


def compute_true_value(proportions: np.ndarray, name: str) -> float:
    if proportions.ndim == 3:
        first, second = (compute_true_value(proportions.sum(axis=axis), name) for axis in (2, 1))
        return second - first
    return ConfusionMatrix(proportions).score(**parse_metric_name(name))


def measure_coverage(case: Case, run_count: int, seed: int = 0) -> float:
    """Return the coverage among the samples that get an interval, or NaN if under 25% do."""
    proportions, name, weights = case.proportions, case.metric_name, case.weights

    @cache
    def compute_bounds(counts: tuple[int, ...]) -> Any:
        return compute_interval(np.reshape(counts, proportions.shape), name, weights)

    rng = np.random.default_rng(seed)
    samples = rng.multinomial(case.sample_size, proportions.ravel() / proportions.sum(), run_count)
    low, high = np.array([compute_bounds(tuple(sample)) for sample in samples.tolist()]).T
    value = compute_true_value(proportions if weights is None else proportions * weights, name)
    has_interval, is_covered = ~np.isnan(low), (low - 1e-12 <= value) & (value <= high + 1e-12)
    return float(is_covered[has_interval].mean()) if has_interval.mean() >= 0.25 else np.nan


def draw_case(
    rng: np.random.Generator, names: list[str], *, is_paired: bool, is_weighted: bool
) -> Case:
    """Return a random case. Rare classes and rates near 0 or 1 are deliberately common."""
    class_count = int(rng.choice([2, 3, 3, 5, 10, 20]))
    sample_size = int(rng.choice([20, 50, 100, 300, 1000]))
    sizes = np.exp(rng.uniform(0, rng.choice([0.1, 3, 6]), class_count))
    if rng.random() < 0.3:
        sizes = np.ones(class_count)
        sizes[rng.integers(class_count)] = sample_size / rng.uniform(1, 5)
    rates = [0.02, 0.2, 0.5, 0.7, 0.8, 0.9, 0.97, 0.995]
    recalls = rng.choice(rates, (rng.choice([1, class_count]), 1))
    identity = np.eye(class_count)
    errors = (rng.exponential(size=identity.shape) ** 2 + 1e-6) * (1 - identity)
    errors *= sizes ** rng.integers(2)
    errors /= errors.sum(axis=1, keepdims=True)
    proportions = (sizes / sizes.sum())[:, None] * (recalls * identity + (1 - recalls) * errors)
    if is_paired:
        size = (2, rng.choice([1, class_count]), 1)
        proportions = add_second_model(proportions, *rng.choice([0, 0.01, 0.1, 0.3, 0.9], size))
    weights = None
    if is_weighted:
        # Weights depend on the actual class alone, or on the predictions too.
        shape = (
            proportions.shape
            if rng.random() < 0.5
            else (class_count,) + (1,) * (proportions.ndim - 1)
        )
        weights = np.where(rng.random(shape) < 0.4, rng.choice([3.0, 10, 100]), 1)
        weights = np.broadcast_to(weights, proportions.shape)
        heavy_counts = sample_size * (proportions * (weights > 1)).reshape(class_count, -1).sum(
            axis=1
        )
        if not heavy_counts.any() or heavy_counts[heavy_counts > 0].min() < MIN_WEIGHT_COUNT:
            return draw_case(rng, names, is_paired=is_paired, is_weighted=is_weighted)
    return Case(
        proportions=proportions,
        sample_size=sample_size,
        metric_name=str(rng.choice(names)),
        weights=weights,
    )


def find_worst_case(cases: list[Case]) -> tuple[float, Case]:
    """Keep the lowest-scoring cases over three rounds, each with new and more samples."""
    for run_count, keep_count in ((40, len(cases) // 12), (300, 2), (1500, 1)):
        coverages = np.array([measure_coverage(case, run_count, run_count) for case in cases])
        order = np.argsort(coverages, kind="stable")[: max(keep_count, 1)]
        cases = [cases[index] for index in order]
    return float(coverages[order[0]]), cases[0]


def measure_tail_coverage(
    name: str, sample_size: int, sigma: float, error_quantile: float, run_count: int
) -> float:
    """Return the coverage with log-normal weights, if exactly the heaviest samples are errors."""
    cutoff = norm.ppf(error_quantile)
    accuracy = norm.cdf(cutoff - sigma)
    value = compute_true_value(np.array([[accuracy, 1 - accuracy], [1 - accuracy, accuracy]]), name)
    random, covered_count = np.random.default_rng(0), 0
    for normals in random.standard_normal((run_count, sample_size)):
        actual = random.integers(2, size=sample_size)
        matrix = ConfusionMatrix.from_predictions(
            actual, actual ^ (normals > cutoff), sample_weight=np.exp(sigma * normals)
        )
        low, high = matrix.interval(**parse_metric_name(name))
        covered_count += low <= value <= high
    return covered_count / run_count


def print_tail_table() -> None:
    print("\n| σ | Lowest coverage | Metric | Errors | n |\n|---:|---:|---|---:|---:|")
    cases = list(product(("recall", "precision", "accuracy"), (60, 200, 1000), (0.9, 0.97, 0.99)))
    for sigma in (0.5, 1, 1.5, 2):
        coverage, name, size, quantile = min(
            (measure_tail_coverage(name, size, sigma, quantile, 400), name, size, quantile)
            for name, size, quantile in cases
        )
        print(f"| {sigma} | {coverage:.1%} | {name} | {1 - quantile:.0%} | {size:,} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=300, help="random cases for each table row")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print("| Interval | Lowest coverage | Metric | Classes | n |\n|---|---:|---|---:|---:|")
    for title, search in SEARCHES.items():
        rng = np.random.default_rng(arguments.seed)
        cases = [draw_case(rng, **search) for _ in range(arguments.cases)]
        coverage, case = find_worst_case(cases)
        description = f"{case.metric_name} | {len(case.proportions)} | {case.sample_size:,}"
        print(f"| {title} | {coverage:.1%} | {description} |", flush=True)
    print_tail_table()
