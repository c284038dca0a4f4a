"""The search over combinations of features, with control of the family-wise error rate.

The correction is a weighted Bonferroni correction: `alpha` is divided equally among the depths,
then among the feature combinations of a depth, then among the slices of a combination. A normal
approximation screens every slice, and only those that pass get an accurate test.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations

import numpy as np
lazy from scipy.special import ndtri
lazy from tqdm.auto import tqdm

from cmwidget._typing import Array
from cmwidget.stats.slicing.significance import GroupedRows, LevelTable, Population

MAX_SLICE_COUNT = 200_000_000
MAX_COMBINATION_SIZE = 2_000_000
MAX_COMBINATION_COUNT = 100_000
_BATCH_SIZE = 64
#: For skewed scores, the normal deviate can be as low as 1/√2 of the accurate one.
_SCREENING_FACTOR = 0.7


@dataclass(frozen=True, kw_only=True, eq=False)
class Finding:
    """A significant slice: one condition on each of some features."""

    #: The index of the condition for each feature index.
    conditions: dict[int, int]
    sample_count: int
    #: The slice's total weight in each cell.
    cell_weights: Array
    #: The log of the adjusted p-value.
    log_p: float
    #: The log of the Bonferroni multiplier that `log_p` includes.
    log_multiplier: float


def compute_z_scores(
    *, sizes: Array, totals: Array, pool_sizes: Array, pool_totals: Array, variance: float
) -> Array:
    """Return the standardized excess of each subset's total, or 0 if it is empty or its pool."""
    fractions = sizes / np.maximum(pool_sizes, 1)
    variances = variance * sizes * (1 - fractions)
    return (totals - fractions * pool_totals) / np.sqrt(np.where(variances > 0, variances, np.inf))


def compute_screening_threshold(alpha: float, multiplier: float) -> float:
    """Return the z-score below which a slice cannot be significant."""
    return max(-_SCREENING_FACTOR * float(ndtri(alpha / multiplier)), 0)


class SliceSearch:
    """Finds the slices of a population whose mean score is significantly high.

    Parameters
    ----------
    population
        The samples and their scores.
    min_size
        The minimum number of samples in a slice.
    alpha
        The bound on the family-wise error rate.
    confirm
        Given a slice's weight in each cell, returns whether to report it. The scores of a
        nonlinear metric are an approximation, and this checks the metric itself.
    """

    def __init__(
        self,
        population: Population,
        *,
        min_size: int,
        alpha: float,
        confirm: Callable[[Array], bool] = lambda cell_weights: True,
    ) -> None:
        self.population, self.min_size, self.alpha = population, min_size, alpha
        self.confirm = confirm
        self._cached_rows: GroupedRows | None = None
        self._cached_row_totals: list[tuple[Array | slice, Array]] = []

    def find_all(
        self,
        memberships: Sequence[Array],
        count_rows: Callable[[tuple[int, ...]], GroupedRows],
        *,
        max_depth: int,
        family_count: int = 1,
    ) -> tuple[list[Finding], int]:
        """Search every combination of up to `max_depth` features.

        Parameters
        ----------
        memberships
            For each feature, a mask of shape (conditions, levels).
        count_rows
            Returns the population, with the levels of at least the given feature indices.
        family_count
            The number of searches that share `alpha`.

        Returns
        -------
        The findings in no particular order, and the number of slices tested.
        """
        feature_count = len(memberships)
        max_depth = min(max_depth, feature_count)
        _check_search_size(memberships, max_depth)
        feature_sets = [
            indices
            for depth in range(1, max_depth + 1)
            for indices in combinations(range(feature_count), depth)
        ]
        findings: list[Finding] = []
        tested_count = 0
        for indices in tqdm(feature_sets, "Searching slices", delay=2, leave=False):
            depth = len(indices)
            # Each slice of the previous depth has children in this many combinations, on average.
            branching_factor = (feature_count - depth + 1) / depth
            combination = FeatureCombination(
                self,
                count_rows(indices),
                {index: memberships[index] for index in indices},
                multiplier=family_count * max_depth * math.comb(feature_count, depth),
                branching_factor=branching_factor,
            )
            tested_count += combination.candidate_count
            findings += combination.find_slices()
        return findings, tested_count

    def get_row_totals(self, rows: GroupedRows) -> list[tuple[Array | slice, Array]]:
        """Return, for each permutation statistic, the rows that add to it and their totals."""
        if rows is not self._cached_rows:
            self._cached_rows, self._cached_row_totals = rows, []
            for statistic in self.population.statistics:
                totals = statistic.compute_row_totals(rows)
                selection = slice(None) if statistic.is_weighted else np.flatnonzero(totals)
                self._cached_row_totals.append((selection, totals[selection]))
        return self._cached_row_totals


def _check_search_size(memberships: Sequence[Array], max_depth: int) -> None:
    slice_counts = [1] + [0] * max_depth
    for membership in memberships:
        for depth in range(max_depth, 0, -1):
            slice_counts[depth] += slice_counts[depth - 1] * len(membership)
    sizes = sorted((max(membership.shape) for membership in memberships), reverse=True)
    combination_count = sum(math.comb(len(sizes), depth + 1) for depth in range(max_depth))
    for count, limit, noun in (
        (sum(slice_counts[1:]), MAX_SLICE_COUNT, "slices"),
        (combination_count, MAX_COMBINATION_COUNT, "column combinations"),
        (math.prod(sizes[:max_depth]), MAX_COMBINATION_SIZE, "slices in one column combination"),
    ):
        if count > limit:
            raise ValueError(
                f"max_depth={max_depth} over {len(sizes):,} columns gives {count:,} {noun}; the "
                f"limit is {limit:,}. Lower max_depth, or list fewer columns in columns=."
            )


class FeatureCombination:
    """The slices with one condition on each feature in `memberships`.

    Sums have one axis for each feature, indexed by condition. The last index of an axis means no
    condition, so a slice's parents and the whole population are in the same array.
    """

    def __init__(
        self,
        search: SliceSearch,
        rows: GroupedRows,
        memberships: dict[int, Array],
        *,
        multiplier: float,
        branching_factor: float = 1,
    ) -> None:
        self._search, self._rows, self._feature_indices = search, rows, tuple(memberships)
        self._memberships = [
            np.vstack([mask, np.ones(mask.shape[1], bool)]) for mask in memberships.values()
        ]
        #: For each axis, the number of slices that refine the parent without that axis.
        self._child_counts = [max(branching_factor * len(x), 1) for x in memberships.values()]
        self._shape = tuple(mask.shape[1] for mask in self._memberships)
        first, *others = (rows.levels[index] for index in memberships)
        self._joint_levels = first.astype(np.min_scalar_type(math.prod(self._shape)))
        for levels, level_count in zip(others, self._shape[1:], strict=True):
            self._joint_levels *= level_count
            self._joint_levels += levels
        self._sizes = self._sum_by_condition(self._joint_levels, rows.counts)
        self._totals = [
            self._sum_by_condition(self._joint_levels[selection], totals)
            for selection, totals in search.get_row_totals(rows)
        ]
        sizes = self._sizes[(slice(-1),) * len(self._shape)]
        self._is_candidate = (sizes >= search.min_size) & (sizes < self._sizes.flat[-1])
        self.candidate_count = int(np.count_nonzero(self._is_candidate))
        self._multiplier = multiplier * max(self.candidate_count, 1)

    def _sum_by_condition(self, joint_levels: Array, amounts: Array | None) -> Array:
        sums = np.bincount(joint_levels, amounts, math.prod(self._shape)).astype(float)
        # Each product moves the first axis to the end, so the axes finish in their original order.
        for membership in self._memberships:
            sums = sums.reshape(membership.shape[1], -1).T @ membership.T.astype(float)
        return sums.reshape([len(membership) for membership in self._memberships])

    @cached_property
    def _table(self) -> LevelTable:
        population = self._search.population
        return LevelTable(population, self._rows, self._joint_levels, math.prod(self._shape))

    def _build_masks(self, conditions: Array) -> Array:
        """Return a mask over the table's levels for each column of `conditions`."""
        levels = np.unravel_index(self._table.levels, self._shape)
        masks = zip(self._memberships, conditions, levels, strict=True)
        return reduce(np.logical_and, (mask[rows][:, columns] for mask, rows, columns in masks))

    def _compute_z_scores(
        self, subsets: tuple[Array | slice, ...], pools: tuple[Array | int, ...]
    ) -> Array:
        statistics = zip(self._search.population.statistics, self._totals, strict=True)
        z_scores = (
            compute_z_scores(
                sizes=self._sizes[subsets],
                totals=totals[subsets],
                pool_sizes=self._sizes[pools],
                pool_totals=totals[pools],
                variance=statistic.variance,
            )
            for statistic, totals in statistics
        )
        return reduce(np.maximum, z_scores)

    def _get_parents(self, conditions: Array) -> list[Array]:
        depth = len(self._shape)
        axes = np.arange(depth)[:, None]
        return [np.where(axes == axis, -1, conditions) for axis in range(depth) if depth > 1]

    def _screen_candidates(self) -> Array:
        """Return the conditions of the slices worth testing, one per column, strongest first."""
        depth = len(self._shape)
        z_scores = self._compute_z_scores((slice(-1),) * depth, (-1,) * depth)
        threshold = compute_screening_threshold(self._search.alpha, self._multiplier)
        conditions = np.array(np.nonzero(self._is_candidate & (z_scores > threshold)))
        if not conditions.size:
            return conditions
        is_retained = np.ones(conditions.shape[1], bool)
        for parents, child_count in zip(
            self._get_parents(conditions), self._child_counts, strict=False
        ):
            parent_z = self._compute_z_scores(tuple(conditions), tuple(parents))
            is_retained &= parent_z > compute_screening_threshold(self._search.alpha, child_count)
        conditions = conditions[:, is_retained]
        return conditions[:, np.argsort(-z_scores[tuple(conditions)], kind="stable")]

    def _test_against_rest(self, conditions: Array, masks: Array) -> Array:
        """Return unadjusted log p-values for each slice against the rest of the population."""
        population = self._search.population
        log_p = self._table.compute_log_p(masks, ~masks)
        if not population.has_unequal_weights:
            return log_p
        # The table's test conditions on the weights, which is invalid if they depend on the
        # outcome. So one of the permutation tests, which hold for any weights, must agree.
        sizes = self._sizes[tuple(conditions)]
        permutation_log_p = [
            statistic.compute_log_p(
                sizes, totals[tuple(conditions)] - sizes * totals.flat[-1] / self._sizes.flat[-1]
            )
            for statistic, totals in zip(population.statistics, self._totals, strict=True)
        ]
        return np.maximum(log_p, np.minimum(*permutation_log_p) + math.log(2))

    def _test_batch(self, conditions: Array) -> tuple[Array, Array]:
        """Return the slices that are significant and worse than each parent, with their log p."""
        log_alpha, log_multiplier = math.log(self._search.alpha), math.log(self._multiplier)
        log_p = self._test_against_rest(conditions, self._build_masks(conditions)) + log_multiplier
        conditions, log_p = conditions[:, log_p <= log_alpha], log_p[log_p <= log_alpha]
        root = (-1,) * len(self._shape)
        for axis in range(len(self._shape)):
            if len(self._shape) == 1 or not len(log_p):
                break
            parents = self._get_parents(conditions)[axis]
            masks = self._build_masks(conditions)
            parent_log_p = self._table.compute_log_p(masks, self._build_masks(parents) & ~masks)
            # A slice whose evidence clearly exceeds its parent's is corrected for the number of
            # its parent's children. Any other faces the full correction.
            log_child_count = math.log(self._child_counts[axis])
            z, parent_z = (self._compute_z_scores(tuple(x), root) for x in (conditions, parents))
            outranks_parent = z**2 - np.maximum(parent_z, 0) ** 2 > 4 * log_child_count
            parent_log_p += np.where(outranks_parent, log_child_count, log_multiplier)
            is_distinct = parent_log_p <= log_alpha
            conditions, log_p = conditions[:, is_distinct], log_p[is_distinct]
        order = np.argsort(log_p, kind="stable")
        return conditions[:, order], log_p[order]

    def _find_overlaps(self, conditions: Array, others: Array) -> Array:
        """Return which columns of `others` share a joint level with the slice `conditions`."""
        axes = zip(self._memberships, conditions, others, strict=True)
        return reduce(
            np.logical_and, (mask[:, mask[row]].any(axis=1)[rows] for mask, row, rows in axes)
        )

    def find_slices(self) -> list[Finding]:
        """Return the significant slices. Of those that overlap, only the strongest is kept."""
        findings: list[Finding] = []
        pending = self._screen_candidates()
        while pending.size:
            batch, log_p = self._test_batch(pending[:, :_BATCH_SIZE])
            if not len(log_p):
                break
            pending = pending[:, _BATCH_SIZE:]
            is_available = np.ones(len(log_p), bool)
            for index, conditions in enumerate(batch.T):
                if not is_available[index]:
                    continue
                mask = self._build_masks(conditions[:, None])[0]
                cell_weights = self._table.sum_cell_weights(mask)
                if not self._search.confirm(cell_weights):
                    continue
                is_available &= ~self._find_overlaps(conditions, batch)
                pending = pending[:, ~self._find_overlaps(conditions, pending)]
                finding = Finding(
                    conditions=dict(zip(self._feature_indices, conditions.tolist(), strict=True)),
                    sample_count=round(self._sizes[tuple(conditions)]),
                    cell_weights=cell_weights,
                    log_p=float(log_p[index]),
                    log_multiplier=math.log(self._multiplier),
                )
                findings.append(finding)
        return findings
