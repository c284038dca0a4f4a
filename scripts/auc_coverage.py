"""Measure by simulation how often the 95% ROC AUC interval contains the true value.

Prints the Markdown table of docs/probabilities.md.
"""

import argparse
from collections.abc import Callable, Iterator

import numpy as np
from scipy.stats import norm

from cmwidget import ThresholdSweep

#: The numbers of positives and negatives.
SAMPLE_SIZES = ((5, 5), (5, 200), (30, 30), (100, 100), (1000, 1000))
AUC_VALUES = (0.5, 0.8, 0.95, 0.99)


def iterate_populations(auc: float, random: np.random.Generator) -> Iterator[Callable]:
    """Yield functions that draw positives' scores, against standard normal negatives."""
    for scale in (1, 4):
        mean = norm.ppf(auc) * np.hypot(1, scale)
        yield lambda size, mean=mean, scale=scale: random.normal(mean, scale, size)
    # Every positive ranks first or last, so a sample often looks perfect.
    yield lambda size: np.where(random.random(size) < auc, 99, -99)


def measure_coverage(auc: float, positive_count: int, negative_count: int, run_count: int) -> float:
    """Return the lowest coverage among the populations."""
    random, coverages = np.random.default_rng(0), []
    y_true = np.repeat([1, 0], [positive_count, negative_count])
    for draw_positives in iterate_populations(auc, random):
        covered_count = 0
        for _ in range(run_count):
            scores = np.append(draw_positives(positive_count), random.normal(size=negative_count))
            low, high = ThresholdSweep(y_true, scores).compute_auc_interval()
            covered_count += low <= auc <= high
        coverages.append(covered_count / run_count)
    return min(coverages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="samples from each population")
    run_count = parser.parse_args().runs
    print(f"| Positives | Negatives | {' | '.join(f'AUC {auc}' for auc in AUC_VALUES)} |")
    print("|---:" * (2 + len(AUC_VALUES)) + "|")
    for sizes in SAMPLE_SIZES:
        cells = [f"{measure_coverage(auc, *sizes, run_count):.1%}" for auc in AUC_VALUES]
        print(f"| {sizes[0]:,} | {sizes[1]:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
