"""Parse multilabel targets and scores into indicator matrices with shared columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array

from cmwidget._formatting import format_list
from cmwidget._typing import Array, Label, ScoreType
from cmwidget._validation import validate_choice
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.column_labels import (
    check_column_labels,
    check_sorted_labels,
    has_polars_default_names,
)
from cmwidget.inputs.containers import get_column_names
from cmwidget.inputs.label_encoding import MISSING_INDEX, encode_labels
from cmwidget.inputs.labels import normalize_label, parse_unique_labels
from cmwidget.inputs.nested_samples import check_sample_order, iterate_samples, to_value_list
from cmwidget.inputs.numeric import parse_numbers, parse_weights
from cmwidget.inputs.scores import SCORE_TYPES, infer_threshold

#: Boolean, samples by labels: a C-contiguous numpy array or a SciPy ``csr_array``.
type IndicatorMatrix = Any
type _LabelSets = list[list[Any]]

_PROBABILITY_THRESHOLD = 0.5


@dataclass(frozen=True, kw_only=True, eq=False)
class LabelColumns:
    """A column for each label, which converts to a matrix as a data frame does."""

    columns: Mapping[Label, Any]
    ndim = 2

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.column_stack([np.asarray(column, dtype) for column in self.columns.values()])


@dataclass(frozen=True, kw_only=True, eq=False)
class MultilabelData:
    """Validated multilabel input. No array shares memory with the caller's."""

    classes: ClassSet
    #: ``actual`` and ``predicted`` are both dense or both sparse.
    actual: IndicatorMatrix
    predicted: IndicatorMatrix
    weights: Array | None = None
    scores: Array | None = None
    score_type: ScoreType = "decision"
    #: One per label; ``None`` unless ``predicted`` is derived from ``scores``.
    thresholds: Array | None = None

    def get_scores(self) -> Array:
        """Return the scores, or raise if there are none."""
        if self.scores is None:
            raise ValueError("Thresholds require scores. Pass y_score= to from_predictions.")
        return self.scores

    def get_thresholds(self) -> Array:
        """Return ``thresholds`` or, if ``y_pred`` was given, the default for ``score_type``."""
        if self.thresholds is not None:
            return self.thresholds
        return np.full(len(self.classes), _get_default_threshold(self.score_type), float)

    def with_thresholds(self, threshold: Any) -> MultilabelData:
        """Return the data in which ``predicted`` is ``scores >= threshold``."""
        scores, thresholds = self.get_scores(), parse_thresholds(threshold, self.classes)
        predicted = apply_thresholds(scores, thresholds)
        if not isinstance(self.actual, np.ndarray):
            predicted = csr_array(predicted)
        return replace(self, predicted=predicted, thresholds=thresholds)


def are_indicators_equal(first: IndicatorMatrix, second: IndicatorMatrix) -> bool:
    """Return whether two dense or sparse indicator matrices have the same shape and values."""
    return first.shape == second.shape and not (first != second).sum()


def parse_multilabel(
    y_true: Any,
    y_pred: Any = None,
    *,
    y_score: Any = None,
    threshold: Any = None,
    labels: Any = None,
    column_labels: Any = None,
    score_type: ScoreType | None = None,
    sample_weight: Any = None,
) -> MultilabelData:
    """Parse indicator arrays, sparse matrices, frames or lists of label sets.

    Frame columns are matched by name. ``column_labels`` names unnamed columns, and ``labels``
    sets the order of the result. Without ``y_pred``, a label is predicted where
    ``y_score >= threshold``.
    """
    if y_pred is None and y_score is None:
        raise TypeError("Pass y_pred, or y_score with a threshold.")
    if y_pred is not None and threshold is not None:
        raise ValueError("threshold applies to y_score and conflicts with y_pred. Remove one.")
    validate_choice("score_type", score_type, SCORE_TYPES)
    arguments = {"y_true": y_true, "y_pred": y_pred, "y_score": y_score}
    check_sample_order({**arguments, "sample_weight": sample_weight})
    targets = {"y_true": y_true} if y_pred is None else {"y_true": y_true, "y_pred": y_pred}
    matrices, label_sets = _parse_targets(targets)
    if y_score is not None:
        matrices["y_score"] = _parse_scores(y_score)
    sample_count = _check_sample_counts(matrices, label_sets)

    declared = None if labels is None else parse_unique_labels(labels, "labels")
    columns = _resolve_columns(matrices, arguments, column_labels, declared)
    members = {name: list(chain.from_iterable(rows)) for name, rows in label_sets.items()}
    classes, member_indices = _resolve_classes(columns, members, declared)
    for name, source_labels in columns.items():
        matrices[name] = _reorder_columns(matrices[name], source_labels, classes, name)
    for (name, rows), indices in zip(label_sets.items(), member_indices, strict=True):
        matrices[name] = _build_sparse_indicators(rows, indices, len(classes), name)

    scores, thresholds = matrices.get("y_score"), None
    if scores is not None and infer_threshold(scores, score_type) == _PROBABILITY_THRESHOLD:
        score_type = "probability"
    if y_pred is None:
        if threshold is None:
            threshold = _get_default_threshold(score_type)
        thresholds = parse_thresholds(threshold, classes)
        is_positional = not hasattr(threshold, "items") and np.unique(thresholds).size > 1
        if is_positional and tuple(columns["y_score"]) != classes.labels:
            raise ValueError(
                f"The columns of y_score ({format_list(columns['y_score'])}) are not in the order "
                f"of the labels ({format_list(classes.labels)}), so a list of thresholds is "
                "ambiguous. Pass threshold as a dict from each label to its value."
            )
        matrices["y_pred"] = apply_thresholds(matrices["y_score"], thresholds)
    actual, predicted = matrices["y_true"], matrices["y_pred"]
    if isinstance(actual, np.ndarray) != isinstance(predicted, np.ndarray):
        actual, predicted = csr_array(actual), csr_array(predicted)
    return MultilabelData(
        classes=classes,
        actual=actual,
        predicted=predicted,
        weights=None if sample_weight is None else parse_weights(sample_weight, sample_count),
        scores=scores,
        score_type=score_type or "decision",
        thresholds=thresholds,
    )


def _get_default_threshold(score_type: ScoreType | None) -> float:
    if score_type is None:
        raise ValueError(
            "y_score has values outside [0, 1], so the default threshold of 0.5 for probabilities "
            "does not apply. Pass threshold=, for example 0 for logits, or score_type=."
        )
    return _PROBABILITY_THRESHOLD if score_type == "probability" else 0


def parse_thresholds(threshold: Any, classes: ClassSet) -> Array:
    """Return one threshold per label from a number, a sequence in label order or a mapping."""
    if hasattr(threshold, "items"):
        by_index = {
            classes.get_index(label, "threshold"): value for label, value in threshold.items()
        }
        if omitted := [x for index, x in enumerate(classes.labels) if index not in by_index]:
            raise ValueError(f"threshold has no value for {format_list(omitted)}. Add every label.")
        threshold = [by_index[index] for index in range(len(classes))]
    thresholds = np.asarray(threshold)
    if thresholds.dtype.kind not in "iuf" or np.isnan(thresholds).any():
        raise ValueError(f"threshold must hold numbers; got {threshold!r:.60}.")
    if thresholds.shape not in ((), (len(classes),)):
        raise ValueError(
            f"threshold has shape {thresholds.shape} for {len(classes)} labels. Pass one number, "
            "or one per label."
        )
    return np.broadcast_to(thresholds, len(classes)).astype(float)


def apply_thresholds(scores: Array, thresholds: Array) -> Array:
    """Return ``scores >= thresholds``, compared in the precision of ``scores``."""
    with np.errstate(over="ignore"):
        return scores >= thresholds.astype(scores.dtype)


def _parse_targets(
    targets: Mapping[str, Any],
) -> tuple[dict[str, IndicatorMatrix], dict[str, _LabelSets]]:
    """Split ``targets`` into indicator matrices and lists of label sets."""
    matrices, row_lists = {}, {}
    label_set_names = set()
    for name, container in targets.items():
        if hasattr(container, "tocsr"):
            matrices[name] = _parse_sparse_indicators(container, name)
        elif get_column_names(container) is not None or getattr(container, "ndim", 1) > 1:
            matrices[name] = _parse_dense_indicators(container, name)
        else:
            samples = list(iterate_samples(container, name))
            rows = [to_value_list(sample, name, index) for index, sample in enumerate(samples)]
            row_lists[name] = rows
            has_sets = any(isinstance(sample, set | frozenset) for sample in samples)
            if has_sets or not _has_indicator_rows(rows):
                label_set_names.add(name)
    label_sets = {}
    for name, rows in row_lists.items():
        # Rows such as [0, 1] fit both formats, so they follow the format of the other input.
        if name in label_set_names or (label_set_names and not any(map(_has_repeats, rows))):
            label_sets[name] = rows
        else:
            matrices[name] = _parse_dense_indicators(rows, name)
    return matrices, label_sets


def _has_repeats(row: Sequence[Any]) -> bool:
    return len(set(row)) < len(row)


def _has_indicator_rows(rows: _LabelSets) -> bool:
    return (
        len(set(map(len, rows))) == 1
        and len(rows[0]) > 1
        and all(normalize_label(value) in (0, 1, None) for value in chain.from_iterable(rows))
    )


def _build_indicator_error(name: str, value: Any, row: int, column: int) -> ValueError:
    return ValueError(
        f"{name} must hold only 0 and 1; got {normalize_label(value)!r} for the sample at index "
        f"{row}, column {column}. Pass scores as y_score=, and label ids as a list of sets."
    )


def _check_matrix_shape(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2 or not shape[1]:
        raise ValueError(
            f"{name} has shape {shape}. Pass one row per sample and one column per label."
        )


def _parse_dense_indicators(container: Any, name: str) -> Array:
    is_array = type(container) is np.ndarray and container.dtype.kind in "biu"
    array = container if is_array else parse_numbers(container, name)
    _check_matrix_shape(array.shape, name)
    indicators = np.empty(array.shape, bool)
    # Each chunk is validated and converted while it is in the CPU cache.
    chunk_size = max(1, (1 << 18) // (array.shape[1] * array.itemsize))
    for start in range(0, len(array), chunk_size):
        chunk = array[start : start + chunk_size]
        converted = indicators[start : start + chunk_size]
        np.not_equal(chunk, chunk.dtype.type(0), out=converted)
        if array.dtype.kind == "f":
            is_valid = (chunk == converted).all()
        else:
            is_valid = 0 <= np.bitwise_or.reduce(chunk, axis=None) <= 1
        if not is_valid:
            row, column = np.argwhere(chunk != converted)[0].tolist()
            raise _build_indicator_error(name, chunk[row, column], start + row, column)
    return indicators


def _parse_sparse_indicators(container: Any, name: str) -> IndicatorMatrix:
    _check_matrix_shape(container.shape, name)
    matrix = csr_array(container, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if (invalid := np.flatnonzero(matrix.data != 1)).size:
        entry = invalid[0]
        row = int(np.searchsorted(matrix.indptr, entry, side="right")) - 1
        raise _build_indicator_error(name, matrix.data[entry], row, matrix.indices[entry])
    return matrix.astype(bool)


def _parse_scores(y_score: Any) -> Array:
    scores = parse_numbers(y_score, "y_score")
    if isinstance(y_score, list) and scores.ndim == 3 and scores.shape[2] == 2:
        # scikit-learn's multi-output predict_proba returns both classes' columns for each label.
        scores = scores[:, :, 1].T
    _check_matrix_shape(scores.shape, "y_score")
    return scores.astype(scores.dtype if scores.dtype.kind == "f" else float, order="C")


def _check_sample_counts(matrices: Mapping[str, Any], label_sets: Mapping[str, _LabelSets]) -> int:
    counts = {name: matrix.shape[0] for name, matrix in matrices.items()}
    counts |= {name: len(rows) for name, rows in label_sets.items()}
    expected = counts["y_true"]
    for name, count in counts.items():
        if count != expected:
            raise ValueError(
                f"y_true has {expected:,} samples and {name} has {count:,}, so the sample at "
                f"index {min(count, expected)} is unpaired. Pass one row per sample in both."
            )
    if not expected:
        raise ValueError("y_true has no samples. Pass at least one.")
    return expected


def _get_header(container: Any) -> list[Label] | None:
    is_label_columns = isinstance(container, LabelColumns)
    return list(container.columns) if is_label_columns else get_column_names(container)


def _resolve_columns(
    matrices: Mapping[str, Any],
    arguments: Mapping[str, Any],
    column_labels: Any,
    declared: list[Label] | None,
) -> dict[str, list[Label]]:
    """Return the label of each column of each matrix."""
    if not matrices:
        return {}
    widths = {name: matrix.shape[1] for name, matrix in matrices.items()}
    (first_name, width), *_ = widths.items()
    for name, other_width in widths.items():
        if other_width != width:
            raise ValueError(
                f"The sample at index 0 has {width} columns in {first_name} and {other_width} in "
                f"{name}. Pass one column per label in both."
            )
    default_labels = list(range(width))
    named = {
        name: parse_unique_labels(names, f"The header of {name}")
        for name in matrices
        if (names := _get_header(arguments[name])) not in (None, default_labels)
        and not has_polars_default_names(names or ())
    }
    if column_labels is not None:
        default_labels = parse_unique_labels(column_labels, "column_labels")
        check_column_labels(default_labels, width, first_name, ())
        # Other headers are renamed by position. Those with equal names are renamed alike.
        renamings = {
            frozenset(default_labels): dict(zip(default_labels, default_labels, strict=True))
        }
        for name, header in named.items():
            by_position = dict(zip(header, default_labels, strict=True))
            renaming = renamings.setdefault(frozenset(header), by_position)
            named[name] = [renaming[column] for column in header]
    elif named:
        default_labels = next(iter(named.values()))
    elif declared is not None and len(declared) == width and set(declared) != set(default_labels):
        # If an input names the labels, labels= may only be their display order.
        has_label_sets = len(matrices) < sum(x is not None for x in arguments.values())
        default_labels = check_sorted_labels(declared, first_name) if has_label_sets else declared
    return {name: named.get(name, default_labels) for name in matrices}


def _resolve_classes(
    columns: Mapping[str, list[Label]],
    members: Mapping[str, list[Any]],
    declared: list[Label] | None,
) -> tuple[ClassSet, list[Array]]:
    """Return the class set, and the class index of each label-set member."""
    if declared is None and columns:
        matrix_name, declared = next(iter(columns.items()))
        known = {*declared, None}
        for name, values in members.items():
            if unknown := [x for x in dict.fromkeys(values) if normalize_label(x) not in known]:
                raise ValueError(
                    f"{name} holds {format_list(unknown)}, but the columns of {matrix_name} are "
                    f"{format_list(declared)}. Pass column_labels= with the label of each column."
                )
    if declared is None and not any(members.values()):
        raise ValueError("No sample has an actual or a predicted label. List them in labels=.")
    classes, indices = encode_labels(members, declared)
    if classes.padding_labels:
        # A label that no sample has would change the macro average and the Hamming loss.
        return encode_labels(
            members, [x for x in classes.labels if x not in classes.padding_labels]
        )
    return classes, indices


def _reorder_columns(matrix: Any, source_labels: list[Label], classes: ClassSet, name: str) -> Any:
    if tuple(source_labels) == classes.labels:
        return matrix
    if set(source_labels) != set(classes.labels):
        raise ValueError(
            f"The columns of {name} ({format_list(source_labels)}) do not match the labels "
            f"({format_list(classes.labels)}). Rename the columns, or pass column_labels= for an "
            "array."
        )
    reordered = matrix[:, np.argsort([classes.index_by_label[label] for label in source_labels])]
    return np.ascontiguousarray(reordered) if isinstance(matrix, np.ndarray) else reordered


def _build_sparse_indicators(
    rows: _LabelSets, class_indices: Array, label_count: int, name: str
) -> IndicatorMatrix:
    lengths = np.fromiter(map(len, rows), np.intp, len(rows))
    row_indices = np.repeat(np.arange(len(rows)), lengths)
    if (is_missing := class_indices == MISSING_INDEX).any():
        raise ValueError(
            f"{name} has a missing or blank label in the sample at index "
            f"{row_indices[is_missing.argmax()]}. Remove it; use [] for a sample with no labels."
        )
    entries = np.ones(len(class_indices), bool), (row_indices, class_indices)
    matrix = csr_array(entries, shape=(len(rows), label_count))
    for index in np.flatnonzero(np.diff(matrix.indptr) < lengths).tolist():
        # Repeated numbers indicate a malformed indicator row; repeated text is only redundant.
        if not isinstance(rows[index][0], str):
            raise ValueError(
                f"The sample at index {index} of {name} ({format_list(rows[index])}) repeats a "
                "value, so it is not a label set. Indicator rows must hold only 0 and 1 and have "
                f"equal lengths{_describe_length_mismatch(lengths)}."
            )
    return matrix


def _describe_length_mismatch(lengths: Array) -> str:
    index = int(np.argmax(lengths != lengths[0]))
    return f"; the sample at index {index} has {lengths[index]}, not {lengths[0]}" if index else ""
