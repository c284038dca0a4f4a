"""Search by simulation for the clustered populations in which the 95% intervals cover least.

Prints the cluster table of docs/intervals.md. It uses only the public API.
"""

import argparse
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cmwidget import ConfusionMatrix, compare

METRIC_NAMES = [
    *("accuracy", "precision", "recall", "specificity", "f1", "jaccard", "mcc", "kappa"),
    *("balanced_accuracy", "macro f1", "macro precision", "macro jaccard", "weighted f1"),
]
#: The number of clusters that stands for the population.
POPULATION_SIZE = 20_000


@dataclass(frozen=True, kw_only=True)
class ClusterCase:
    """A population of clusters, a number of clusters to draw, and a metric."""

    metric_name: str
    cluster_count: int = 30
    class_count: int = 2
    #: The proportion of class 0, which is the positive class.
    prevalence: float = 0.3
    median_size: float = 20
    #: The standard deviation of the logarithm of the cluster sizes.
    size_sigma: float = 1
    error_rate: float = 0.1
    #: The intraclass correlations of the errors and of the actual classes.
    error_correlation: float = 0.5
    class_correlation: float = 0.01
    #: A cluster's odds of error are proportional to this power of its size.
    size_exponent: float = 0
    is_paired: bool = False

    @cached_property
    def population(self) -> np.ndarray:
        """The counts by cluster, actual class, prediction and, if paired, second prediction."""
        rng, class_count = np.random.default_rng(0), self.class_count
        factors = rng.lognormal(0, self.size_sigma, POPULATION_SIZE)
        priors = np.full(class_count, (1 - self.prevalence) / (class_count - 1))
        priors[0] = self.prevalence
        priors = rng.dirichlet(priors * (1 / self.class_correlation - 1), POPULATION_SIZE)
        counts = rng.multinomial(np.ceil(self.median_size * factors).astype(int), priors)
        identity, concentration = np.eye(class_count), 1 / self.error_correlation - 1
        for model_index in range(1 + self.is_paired):
            odds = self.error_rate / (1 - self.error_rate) * factors**self.size_exponent
            means = odds / (1 + model_index + odds)
            rates = rng.beta(means * concentration, (1 - means) * concentration)[:, None, None]
            rows = (1 - rates) * identity + rates * (1 - identity) / (class_count - 1)
            counts = rng.multinomial(counts, rows[:, :, None] if model_index else rows)
        return counts

    def analyze_counts(self, counts: np.ndarray) -> Any:
        """Return the matrix, or the comparison, of some clusters of the population."""
        cluster, actual, *predictions = cells = np.nonzero(counts)
        options: Any = {"count": counts[cells], "labels": range(self.class_count)}
        if self.is_paired:
            models = dict(zip("ab", predictions, strict=True))
            return compare(actual, models, cluster=cluster, **options)
        return ConfusionMatrix.from_predictions(actual, predictions[0], cluster=cluster, **options)

    def measure_coverage(self, run_count: int) -> float:
        """Return the coverage among the samples that get an interval, or NaN if under 25% do."""
        *average, metric = self.metric_name.split()
        options = {"average": average[0]} if average else {"pos_label": 0}
        pooled = self.analyze_counts(self.population.sum(axis=0, keepdims=True))
        value = (pooled.difference if self.is_paired else pooled.score)(metric, **options)
        rng = np.random.default_rng(run_count)
        samples = rng.integers(POPULATION_SIZE, size=(run_count, self.cluster_count))
        low, high = np.transpose(
            [self.analyze_counts(self.population[x]).interval(metric, **options) for x in samples]
        )
        has_interval, is_covered = ~np.isnan(low), (low - 1e-12 <= value) & (value <= high + 1e-12)
        return float(is_covered[has_interval].mean()) if has_interval.mean() >= 0.25 else np.nan


def draw_case(rng: np.random.Generator, *, is_paired: bool) -> ClusterCase:
    return ClusterCase(
        metric_name=str(rng.choice(METRIC_NAMES)),
        cluster_count=int(rng.choice([10, 30, 30, 30, 100, 400])),
        class_count=int(rng.choice([2, 2, 3, 5])),
        prevalence=float(rng.choice([0.02, 0.1, 0.3])),
        median_size=float(rng.choice([2, 20, 1000])),
        size_sigma=float(rng.choice([0, 0.5, 1, 1.5])),
        error_rate=float(rng.choice([0.01, 0.05, 0.15, 0.4])),
        error_correlation=float(rng.choice([0.01, 0.2, 0.5, 0.95])),
        class_correlation=float(rng.choice([0.01, 0.3, 0.95])),
        size_exponent=float(rng.choice([-0.5, 0, 0, 0.5, 1])),
        is_paired=is_paired,
    )


def find_worst_case(cases: list[ClusterCase]) -> tuple[float, ClusterCase]:
    """Keep the lowest-scoring cases over three rounds, each with new and more samples."""
    for run_count, keep_count in ((30, len(cases) // 12), (200, 2), (1000, 1)):
        coverages = np.array([case.measure_coverage(run_count) for case in cases])
        order = np.argsort(coverages, kind="stable")[: max(keep_count, 1)]
        cases = [cases[index] for index in order]
    return float(coverages[order[0]]), cases[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=150, help="random cases for each table row")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for is_paired in (False, True):
        rng = np.random.default_rng(arguments.seed)
        cases = [draw_case(rng, is_paired=is_paired) for _ in range(arguments.cases)]
        coverage, case = find_worst_case(cases)
        print(f"{coverage:.1%} {case}", flush=True)
