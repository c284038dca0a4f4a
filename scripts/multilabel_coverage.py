"""Print how often the 95% intervals of multilabel averages cover the population's value."""

import numpy as np

from cmwidget import MultilabelComparison, MultilabelMatrix
from cmwidget._typing import Array

REPETITION_COUNT = 300
AVERAGES = ("micro", "macro", "weighted", "samples")
#: Each scenario's cluster count, cluster size, label count, and log-normal sigma of the weights.
SCENARIOS = {
    "50 samples, 5 labels": (50, 1, 5, 0),
    "500 samples, 30 labels": (500, 1, 30, 0),
    "200 weighted samples, 10 labels": (200, 1, 10, 0.7),
    "30 clusters of 10, 10 labels": (30, 10, 10, 0),
}


def simulate_models(
    rng: np.random.Generator, cluster_count: int, cluster_size: int, label_count: int, sigma: float
) -> MultilabelComparison:
    """Return two models whose errors concentrate in a quarter of the clusters."""
    shape = cluster_count * cluster_size, label_count
    prevalences = 0.5 / np.arange(1, label_count + 1)
    actual = rng.random(shape) < prevalences
    difficulty = np.repeat(np.where(rng.random((cluster_count, 1)) < 0.25, 3, 0.4), cluster_size, 0)
    error_rates = difficulty * np.where(actual, 0.25, 0.25 * prevalences)
    noise = rng.random(shape)
    second_noise = np.where(rng.random(shape) < 0.5, noise, rng.random(shape))
    weights = rng.lognormal(0, sigma, shape[0]) if sigma else None
    cluster = np.arange(shape[0]) // cluster_size if cluster_size > 1 else None

    def count_model(is_error: Array) -> MultilabelMatrix:
        return MultilabelMatrix.from_predictions(
            actual, actual ^ is_error, sample_weight=weights, cluster=cluster
        )

    errors = {"old": noise < error_rates, "new": second_noise < 0.7 * error_rates}
    return MultilabelComparison({name: count_model(mask) for name, mask in errors.items()})


def main() -> None:
    rng = np.random.default_rng(0)
    print(f"| F1 (difference) | {' | '.join(AVERAGES)} |\n|---|{'---:|' * len(AVERAGES)}")
    for name, (cluster_count, cluster_size, label_count, sigma) in SCENARIOS.items():
        population = simulate_models(rng, 300_000, 1, label_count, 0)
        draws = [
            simulate_models(rng, cluster_count, cluster_size, label_count, sigma)
            for _ in range(REPETITION_COUNT)
        ]
        cells = []
        for average in AVERAGES:
            value = population.matrices["old"].score("f1", average=average)
            difference = population.difference("f1", average=average)
            coverages = []
            for true_value, sources in (
                (value, [x.matrices["old"] for x in draws]),
                (difference, draws),
            ):
                bounds = np.array([source.interval("f1", average=average) for source in sources])
                low, high = bounds[~np.isnan(bounds[:, 0])].T
                coverages.append(np.mean((low <= true_value) & (true_value <= high)))
            cells.append("{:.0%} ({:.0%})".format(*coverages))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
