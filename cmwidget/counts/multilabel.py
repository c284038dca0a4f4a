"""One-vs-rest counts of multilabel data, by label and by sample, and label confusions."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array

from cmwidget._typing import Array
from cmwidget.counts.cluster_cells import ClusterRegions
from cmwidget.counts.one_vs_rest import OneVsRestCounts
from cmwidget.counts.sparse_cells import SparseCells, coalesce_cells, count_pairs
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.multilabel import IndicatorMatrix, MultilabelData

_MAX_UINT8 = 255


@dataclass(frozen=True, kw_only=True, eq=False)
class SampleGroups:
    """The distinct per-sample counts. A metric is evaluated once per group, not per sample."""

    #: The number of labels in each region, with the groups along the first axis.
    counts: OneVsRestCounts
    #: The number of samples in each group, or the sum of their weights.
    weights: Array
    squared_weights: Array | None


class MultilabelCounts:
    """Counts of ``data``, each computed on first use."""

    def __init__(self, data: MultilabelData) -> None:
        self.data = data
        self.sample_count, self.label_count = data.actual.shape
        self._last_subset: tuple[tuple[int, ...], MultilabelCounts] | None = None

    def select_labels(self, label_indices: tuple[int, ...] | None) -> MultilabelCounts:
        """Return the counts of some labels, without scores, or of all for ``None``."""
        if label_indices is None:
            return self
        subset = self._last_subset
        if subset is None or subset[0] != label_indices:
            data, columns = self.data, list(label_indices)
            classes = ClassSet(
                tuple(data.classes.labels[index] for index in columns),
                display_names=data.classes.display_names,
            )
            actual, predicted = (
                matrix.take(columns, 1) if isinstance(matrix, np.ndarray) else matrix[:, columns]
                for matrix in (data.actual, data.predicted)
            )
            data = MultilabelData(
                classes=classes, actual=actual, predicted=predicted, weights=data.weights
            )
            subset = self._last_subset = label_indices, MultilabelCounts(data)
        return subset[1]

    def select_rows(self, rows: Array) -> MultilabelCounts:
        """Return the counts of the samples at the indices ``rows``."""
        data = self.data
        return MultilabelCounts(
            replace(
                data,
                actual=data.actual[rows],
                predicted=data.predicted[rows],
                weights=None if data.weights is None else data.weights[rows],
                scores=None if data.scores is None else data.scores[rows],
            )
        )

    @cached_property
    def by_label(self) -> OneVsRestCounts:
        """The weighted number of samples in each region, for each label."""
        return self.count_by_label(self.data.weights)

    def count_by_label(self, weights: Array | None) -> OneVsRestCounts:
        """Return per-label counts under any ``weights``, such as squared or bootstrap weights."""
        actual, predicted = self.data.actual, self.data.predicted
        matched = actual * predicted
        if weights is None:
            tp = _count_columns(matched)
            fn, fp = _count_columns(actual) - tp, _count_columns(predicted) - tp
            return OneVsRestCounts(tp, fn, fp, self.sample_count - tp - fn - fp)
        regions = matched, actual > predicted, predicted > actual
        tp, fn, fp = (_sum_columns(region, weights) for region in regions)
        # Subtracting weights leaves rounding error, but an empty region must be exactly zero.
        has_tn = _count_columns((actual + predicted)[weights > 0]) < np.count_nonzero(weights)
        return OneVsRestCounts(
            tp, fn, fp, np.where(has_tn, np.maximum(weights.sum() - tp - fn - fp, 0), 0)
        )

    @cached_property
    def _sample_regions(self) -> tuple[Array, Array, Array]:
        actual, predicted = self.data.actual, self.data.predicted
        tp = _count_rows(actual * predicted)
        return tp, _count_rows(actual) - tp, _count_rows(predicted) - tp

    @property
    def is_exact_match(self) -> Array:
        """Whether each sample has no missed label and no added label."""
        _, fn, fp = self._sample_regions
        return (fn | fp) == 0

    @cached_property
    def by_sample(self) -> OneVsRestCounts:
        """The unweighted number of labels in each region, for each sample."""
        return self._build_sample_counts(*self._sample_regions)

    @cached_property
    def sample_groups(self) -> SampleGroups:
        """``by_sample`` with equal samples merged, for the samples average and subset accuracy."""
        tp, fn, fp = self._sample_regions
        tp_limit, fn_limit, fp_limit = (int(region.max()) + 1 for region in (tp, fn, fp))
        weights = self.data.weights
        cells = count_pairs(
            tp.astype(np.uint32) * fn_limit + fn,
            fp,
            (tp_limit * fn_limit, fp_limit),
            weights=weights,
            squared_weights=None if weights is None else weights**2,
        )
        group_tp, group_fn = np.divmod(cells.actual, fn_limit)
        return SampleGroups(
            counts=self._build_sample_counts(group_tp, group_fn, cells.predicted),
            weights=cells.values,
            squared_weights=cells.squared_weight_sums,
        )

    def _build_sample_counts(self, tp: Array, fn: Array, fp: Array) -> OneVsRestCounts:
        tp, fn, fp = tp.astype(float), fn.astype(float), fp.astype(float)
        return OneVsRestCounts(tp, fn, fp, self.label_count - tp - fn - fp)

    @cached_property
    def _sparse_regions(self) -> tuple[IndicatorMatrix, ...]:
        """The TP, FN and FP entries."""
        actual, predicted = self.data.actual, self.data.predicted
        return tuple(map(_to_sparse, (actual * predicted, actual > predicted, predicted > actual)))

    def count_units(self, unit_matrix: Any) -> ClusterRegions:
        """Return the counts of each unit. ``unit_matrix`` is sparse, units by samples."""
        regions = [(unit_matrix @ region).tocoo() for region in self._sparse_regions]
        keys = [region.row.astype(np.int64) * self.label_count + region.col for region in regions]
        unique_keys, inverse = np.unique(np.concatenate(keys), return_inverse=True)
        tp, fn, fp = sums = np.zeros((3, len(unique_keys)))
        region_indices = np.repeat(range(3), list(map(len, keys)))
        sums[region_indices, inverse] = np.concatenate([region.data for region in regions])
        unit_indices, label_indices = np.divmod(unique_keys, self.label_count)
        return ClusterRegions(
            cluster_indices=unit_indices,
            class_indices=label_indices,
            tp=tp,
            fn=fn,
            fp=fp,
            sizes=unit_matrix.sum(axis=1),
        )

    @cached_property
    def confusions(self) -> SparseCells:
        """The samples that miss the row's label and add the column's label.

        A sample with m missed and a added labels is in m × a cells, so the cells do not
        partition the samples and no metric is defined on them.
        """
        (_, missed, added), weights = self._sparse_regions, self.data.weights
        if weights is None:
            weights = np.ones(self.sample_count, np.int64)
        product = (missed.T @ added.multiply(weights[:, None])).tocoo()
        rows, columns = product.row.astype(np.intp), product.col.astype(np.intp)
        return coalesce_cells(rows, columns, product.data, None, self.label_count)

    def get_label_columns(self, label_index: int) -> tuple[Array, Array]:
        """Return the actual and the predicted boolean column of one label."""
        actual, predicted = (
            matrix[:, label_index]
            if isinstance(matrix, np.ndarray)
            else matrix[:, [label_index]].toarray().ravel()
            for matrix in (self.data.actual, self.data.predicted)
        )
        return actual, predicted

    def get_sample_labels(self, row: int) -> tuple[list[int], list[int]]:
        """Return the indices of the actual and of the predicted labels of one sample."""
        actual, predicted = (
            sorted(matrix[row : row + 1].nonzero()[1].tolist())
            for matrix in (self.data.actual, self.data.predicted)
        )
        return actual, predicted

    def find_samples(self, *region_counts: int) -> Array:
        """Return the indices of the samples with these numbers of TP, FN and FP labels."""
        is_equal = [a == b for a, b in zip(self._sample_regions, region_counts, strict=True)]
        return np.flatnonzero(np.all(is_equal, axis=0))

    def find_confused_samples(self, missed_index: int, added_index: int) -> Array:
        """Return the indices of the samples in one cell of ``confusions``."""
        is_missed = np.greater(*self.get_label_columns(missed_index))
        return np.flatnonzero(is_missed & np.less(*self.get_label_columns(added_index)))


def _to_sparse(matrix: IndicatorMatrix) -> IndicatorMatrix:
    if not isinstance(matrix, np.ndarray):
        return matrix
    # csr_array(matrix) finds 2-D indices and then sorts them, which is several times slower.
    columns = np.flatnonzero(matrix) % matrix.shape[1]
    offsets = np.cumulative_sum(_count_rows(matrix), dtype=np.intp, include_initial=True)
    return csr_array((np.ones(len(columns), bool), columns, offsets), matrix.shape)


def _count_columns(matrix: IndicatorMatrix) -> Array:
    if not isinstance(matrix, np.ndarray):
        return matrix.sum(axis=0).astype(float)
    # Sums of 255 indicators fit in uint8, which numpy adds with SIMD and without casting.
    block_length, label_count = len(matrix) // _MAX_UINT8, matrix.shape[1]
    split = block_length * _MAX_UINT8
    blocks = matrix[:split].view(np.uint8).reshape(_MAX_UINT8, block_length, label_count)
    return blocks.sum(axis=0, dtype=np.uint8).sum(axis=0, dtype=float) + matrix[split:].sum(axis=0)


def _count_rows(matrix: IndicatorMatrix) -> Array:
    if isinstance(matrix, np.ndarray) and matrix.shape[1] <= _MAX_UINT8:
        return np.einsum("ij->i", matrix.view(np.uint8))
    return matrix.sum(axis=1)


def _sum_columns(matrix: IndicatorMatrix, weights: Array) -> Array:
    if isinstance(matrix, np.ndarray):
        # Unlike matmul, einsum casts in buffers and allocates no float copy of the matrix.
        return np.einsum("i,ij->j", weights, matrix, dtype=float)
    return weights.astype(float) @ matrix
