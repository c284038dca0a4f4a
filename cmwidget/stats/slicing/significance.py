"""One-sided tests that one set of samples has a higher mean score than another."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.special import log_ndtr, stdtr

from cmwidget._typing import Array
from cmwidget.counts.sparse_cells import count_pairs
from cmwidget.stats.slicing.permutation_tails import (
    compute_fisher_log_p,
    compute_saddlepoint_z,
    quantize_scores,
)

#: The maximum size of a dense (clusters, tests) array.
_MAX_CHUNK_SIZE = 1 << 21


@dataclass(frozen=True, kw_only=True, eq=False)
class GroupedRows:
    """Rows of the population. A row represents `counts` samples, or one if that is `None`."""

    #: For each feature index, the level of each row.
    levels: dict[int, Array]
    #: The index of each row's cell among the occupied cells of the matrix.
    cells: Array
    counts: Array | None = None
    #: Each row's sum of weights, and its sum of squared weights.
    weights: tuple[Array, Array] | None = None
    #: Each row's cluster code.
    clusters: Array | None = None

    @cached_property
    def sample_counts(self) -> Array:
        return np.ones(len(self.cells)) if self.counts is None else self.counts.astype(float)

    @property
    def weight_sums(self) -> Array:
        return self.sample_counts if self.weights is None else self.weights[0]

    @property
    def squared_weight_sums(self) -> Array:
        return self.sample_counts if self.weights is None else self.weights[1]


@dataclass(frozen=True, kw_only=True, eq=False)
class PermutationStatistic:
    """The sum of a per-sample value over a slice, and that value's population distribution."""

    is_weighted: bool
    #: The value of a sample in each cell, before multiplication by its weight.
    cell_values: Array
    support: Array
    histogram: Array

    @cached_property
    def variance(self) -> float:
        mean = np.average(self.support, weights=self.histogram)
        return float(np.average((self.support - mean) ** 2, weights=self.histogram))

    def compute_row_totals(self, rows: GroupedRows) -> Array:
        amounts = rows.weight_sums if self.is_weighted else rows.sample_counts
        return amounts * self.cell_values[rows.cells]

    def compute_log_p(self, sizes: Array, excesses: Array) -> Array:
        """Return the log p-values of slices of `sizes` samples, against random subsets."""
        z = compute_saddlepoint_z(
            support=self.support,
            histograms=np.tile(self.histogram, (len(sizes), 1)),
            fractions=sizes / self.histogram.sum(),
            excesses=excesses,
        )
        return log_ndtr(-z)


class Population:
    """The distribution of the scores, the weights and the clusters over all searched samples.

    Parameters
    ----------
    rows
        Every sample. The weights within one row must be nearly equal.
    scores
        The score of a sample in each cell. A higher score is worse.
    strata
        For each cell, a stratum whose proportion of a slice may differ under the null hypothesis.
    """

    def __init__(self, rows: GroupedRows, scores: Array, strata: Array | None = None) -> None:
        self.rows = rows
        self.cell_weights = np.bincount(rows.cells, rows.weight_sums, len(scores))
        cell_counts = np.bincount(rows.cells, rows.counts, len(scores))
        self.sample_count = int(cell_counts.sum())
        self.mean_weight = self.cell_weights.sum() / self.sample_count
        mean_square = rows.squared_weight_sums.sum() / self.sample_count
        self.has_unequal_weights = bool(mean_square > self.mean_weight**2 * (1 + 1e-9))
        self.scores = scores - np.average(scores, weights=self.cell_weights)

        occupied = np.flatnonzero(cell_counts)
        self.support_indices = np.zeros(len(scores), np.intp)
        self.support, self.support_indices[occupied] = quantize_scores(
            self.scores[occupied], self.cell_weights[occupied]
        )
        #: For each cell, the mean squared score in its stratum.
        self.stratum_variances: Array | None = None
        if strata is not None:
            totals = np.bincount(strata, self.cell_weights)
            squares = np.bincount(strata, self.cell_weights * self.scores**2)
            self.stratum_variances = (squares / np.where(totals > 0, totals, 1))[strata]

        # The most frequent cell gets the value 0, so that sums can skip its rows.
        shift = self.scores[cell_counts.argmax()]
        histogram = np.bincount(self.support_indices, cell_counts, len(self.support))
        self.statistics = [
            PermutationStatistic(
                is_weighted=False,
                cell_values=self.scores - shift,
                support=self.support - shift,
                histogram=histogram.astype(float),
            )
        ]
        if self.has_unequal_weights:
            values = self.scores[rows.cells] * rows.weight_sums / rows.sample_counts
            support, indices = quantize_scores(values, rows.sample_counts)
            self.statistics.append(
                PermutationStatistic(
                    is_weighted=True,
                    cell_values=self.scores,
                    support=support,
                    histogram=np.bincount(indices, rows.sample_counts),
                )
            )

    @property
    def is_binomial(self) -> bool:
        """Whether the samples are independent, equally weighted, and have two possible scores."""
        is_simple = self.rows.clusters is None and self.stratum_variances is None
        return is_simple and len(self.support) == 2 and not self.has_unequal_weights

    @cached_property
    def intracluster_correlation(self) -> float:
        """The moment estimate of the correlation between two scores in one cluster, in [0, 1]."""
        rows, scores = self.rows, self.scores[self.rows.cells]
        assert rows.clusters is not None
        weights = np.bincount(rows.clusters, rows.weight_sums)
        totals = np.bincount(rows.clusters, rows.weight_sums * scores)
        pair_weight = weights @ weights - rows.squared_weight_sums.sum()
        centering_loss = weights @ weights / weights.sum() ** 2
        if pair_weight <= 1e-9 * (weights @ weights) or centering_loss >= 1:
            return 0.0
        products = totals @ totals / (1 - centering_loss) - rows.squared_weight_sums @ scores**2
        variance = np.average(self.scores**2, weights=self.cell_weights)
        return float(np.clip(products / pair_weight / variance, 0, 1))


@dataclass(frozen=True, kw_only=True, eq=False)
class _Moments:
    """Sums over a set of samples. Along the first axis, the score has the power 0, 1 and 2."""

    weighted: Array
    square_weighted: Array

    @property
    def weight(self) -> Array:
        return self.weighted[0]

    @property
    def mean(self) -> Array:
        return self.weighted[1] / self.weighted[0]


def _sum_squared_deviations(power_sums: Array, center: Array) -> Array:
    return np.maximum(power_sums[2] - 2 * center * power_sums[1] + center**2 * power_sums[0], 0)


class LevelTable:
    """Sums by joint level of some features, which suffice to test any union of levels.

    Parameters
    ----------
    population
        The population that `rows` partition.
    rows
        The samples.
    joint_levels
        Each row's joint level, in [0, `level_count`).
    """

    def __init__(
        self, population: Population, rows: GroupedRows, joint_levels: Array, level_count: int
    ) -> None:
        self._population, self._rows, self._joint_levels = population, rows, joint_levels
        shape = level_count, len(population.scores)
        weights, squared_weights = rows.weights or (None, None)
        entries = count_pairs(
            joint_levels,
            rows.cells,
            shape,
            rows.counts,
            weights=weights,
            squared_weights=squared_weights,
        )
        #: The occupied joint levels. Every mask has one element for each of them.
        self.levels, self._entry_levels = np.unique(entries.actual, return_inverse=True)
        self._entry_cells, self._entry_weights = entries.predicted, entries.values
        squares = entries.effective_squared_weights
        assert squares is not None
        scores = population.scores[self._entry_cells]
        self._weighted, self._square_weighted = (
            np.array([np.bincount(self._entry_levels, amounts * scores**k) for k in range(3)])
            for amounts in (entries.values, squares)
        )
        support_size = len(population.support)
        keys = self._entry_levels * support_size + population.support_indices[self._entry_cells]
        self._histograms = np.bincount(
            keys, entries.values, len(self.levels) * support_size
        ).reshape(-1, support_size)

    def sum_cell_weights(self, mask: Array) -> Array:
        """Return the total weight in each cell of the samples at the levels in `mask`."""
        weights = self._entry_weights * mask[self._entry_levels]
        return np.bincount(self._entry_cells, weights, len(self._population.scores))

    def compute_log_p(self, inside: Array, outside: Array) -> Array:
        """Test whether the mean score `inside` exceeds that `outside`, and return log p-values.

        Both arguments are disjoint masks of shape (tests, levels). An empty set gives p = 1.
        """
        log_p = np.zeros(len(inside))
        is_testable = inside.any(axis=1) & outside.any(axis=1)
        if is_testable.any():
            test = self._test_exactly if self._population.is_binomial else self._test_by_saddlepoint
            log_p[is_testable] = test(inside[is_testable] * 1.0, outside[is_testable] * 1.0)
        return log_p

    def _test_exactly(self, inside: Array, outside: Array) -> Array:
        subset, pooled = (
            np.rint(mask @ self._histograms / self._population.mean_weight)
            for mask in (inside, inside + outside)
        )
        return compute_fisher_log_p(
            observed=subset[:, 1],
            subset_size=subset.sum(axis=1),
            success_count=pooled[:, 1],
            total=pooled.sum(axis=1),
        )

    def _sum_moments(self, mask: Array) -> _Moments:
        return _Moments(
            weighted=self._weighted @ mask.T, square_weighted=self._square_weighted @ mask.T
        )

    @cached_property
    def _stratum_variance_sums(self) -> Array:
        assert self._population.stratum_variances is not None
        variances = self._population.stratum_variances[self._entry_cells]
        return np.bincount(self._entry_levels, self._entry_weights * variances)

    def _compute_unit_weight(self, mask: Array, pooled_mask: Array) -> Array:
        """Return the weight per effective sample in `mask`.

        It is Kish's value, raised where heavy samples carry the deviations from the pooled mean,
        and where the set is rich in strata whose scores vary most.
        """
        moments, pooled = self._sum_moments(mask), self._sum_moments(pooled_mask)
        with np.errstate(invalid="ignore", divide="ignore"):
            deviation_unit = _sum_squared_deviations(
                moments.square_weighted, pooled.mean
            ) / _sum_squared_deviations(moments.weighted, pooled.mean)
            deviation_unit[np.isinf(deviation_unit)] = 0
            unit = np.fmax(moments.square_weighted[0] / moments.weight, deviation_unit)
            if self._population.stratum_variances is None:
                return unit
            sums = self._stratum_variance_sums
            return unit * np.fmax(
                mask @ sums / moments.weight / (pooled_mask @ sums / pooled.weight), 1
            )

    def _test_by_saddlepoint(self, inside: Array, outside: Array) -> Array:
        """Run the permutation test on the effective number of independent samples."""
        pooled_mask = inside + outside
        subset, pooled = self._sum_moments(inside), self._sum_moments(pooled_mask)
        fractions = np.clip(subset.weight / pooled.weight, 1e-15, 1 - 1e-15)
        units = (1 - fractions) * self._compute_unit_weight(inside, pooled_mask)
        units += fractions * self._compute_unit_weight(outside, pooled_mask)
        degrees_of_freedom = None
        if self._rows.clusters is not None:
            design_effects, degrees_of_freedom = self._estimate_cluster_effects(inside, outside)
            units *= design_effects
        z = compute_saddlepoint_z(
            support=self._population.support,
            histograms=pooled_mask @ self._histograms / units[:, None],
            fractions=fractions,
            excesses=subset.weight * (subset.mean - pooled.mean) / units,
        )
        if degrees_of_freedom is None:
            return log_ndtr(-z)
        with np.errstate(divide="ignore"):
            log_p = np.maximum(np.log(stdtr(np.maximum(degrees_of_freedom, 1), -z)), log_ndtr(-z))
        return np.where(degrees_of_freedom >= 1, log_p, 0)

    @cached_property
    def _cluster_sums(self) -> tuple[csr_array, csr_array]:
        """The total weight and the total weighted score by (cluster, level)."""
        rows = self._rows
        coordinates = rows.clusters, np.searchsorted(self.levels, self._joint_levels)
        scores = self._population.scores[rows.cells]
        return (
            csr_array((rows.weight_sums, coordinates)),
            csr_array((rows.weight_sums * scores, coordinates)),
        )

    def _estimate_cluster_effects(self, inside: Array, outside: Array) -> tuple[Array, Array]:
        """Return each test's design effect and degrees of freedom.

        The design effect is the largest of 1, the value that the intracluster correlation implies,
        and the cluster-robust (sandwich) estimate, which is too low in a slice of few clusters.
        """
        weights, totals = self._cluster_sums
        chunk_size = max(_MAX_CHUNK_SIZE // weights.shape[0], 1)
        if len(inside) > chunk_size:
            chunks = [
                self._estimate_cluster_effects(
                    inside[start : start + chunk_size], outside[start : start + chunk_size]
                )
                for start in range(0, len(inside), chunk_size)
            ]
            design_effects, degrees_of_freedom = np.concatenate(chunks, axis=1)
            return design_effects, degrees_of_freedom

        pooled = self._sum_moments(inside + outside)
        fractions = self._sum_moments(inside).weight / pooled.weight
        contrasts = residuals = squared_contrasts = independent_variances = np.zeros(1)
        cluster_counts = []
        for mask, coefficients in ((inside, 1 - fractions), (outside, -fractions)):
            moments, cluster_weights = self._sum_moments(mask), weights @ mask.T
            contrasts = contrasts + coefficients * cluster_weights
            residuals = residuals + coefficients * (
                totals @ mask.T - moments.mean * cluster_weights
            )
            squared_contrasts = squared_contrasts + coefficients**2 * moments.square_weighted[0]
            independent_variances = independent_variances + coefficients**2 * (
                _sum_squared_deviations(moments.square_weighted, moments.mean)
            )
            cluster_counts.append(moments.weight**2 / (cluster_weights**2).sum(axis=0))
        cluster_count = np.minimum(*cluster_counts)

        pair_ratios = (contrasts**2).sum(axis=0) / squared_contrasts - 1
        model_effects = 1 + self._population.intracluster_correlation * pair_ratios
        pooled_variances = _sum_squared_deviations(pooled.weighted, pooled.mean) / pooled.weight
        reference = np.maximum(independent_variances, pooled_variances * squared_contrasts)
        robust_effects = (residuals**2).sum(axis=0) / np.where(reference > 0, reference, np.inf)
        robust_effects *= cluster_count / np.maximum(cluster_count - 1, 1)
        # The model-based estimate uses every cluster, so the smaller set's count may be tripled.
        # The factor comes from simulations in which a few clusters hold most of the errors.
        total_count = np.count_nonzero(np.diff(weights.indptr))
        degrees_of_freedom = np.minimum(3 * (cluster_count - 1), total_count - 1)
        return np.maximum(np.maximum(model_effects, robust_effects), 1), degrees_of_freedom
