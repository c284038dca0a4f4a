"""The rows of a multilabel evaluation, and the binary prediction tables that they contain."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array

from cmwidget._migration import State
from cmwidget._typing import Array
from cmwidget.counts.cluster_cells import format_cluster_note
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.eager_source import EagerSource
from cmwidget.counts.model_output import Confidence, ModelOutput
from cmwidget.counts.multilabel import MultilabelCounts
from cmwidget.counts.one_vs_rest import OneVsRestCounts
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.counts.selection import SampleSelection
from cmwidget.counts.sparse_cells import SparseCells, coalesce_cells
from cmwidget.counts.tabulate import tabulate_predictions
from cmwidget.inputs.class_encoding import ClassColumn
from cmwidget.inputs.class_options import apply_class_options
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.multilabel import (
    IndicatorMatrix,
    MultilabelData,
    are_indicators_equal,
    parse_multilabel,
)
from cmwidget.inputs.multilabel_arguments import resolve_arguments
from cmwidget.inputs.options import InputOptions
from cmwidget.inputs.score_matrix import ScoreMatrix

_MATCH_CLASSES = ClassSet((0, 1), display_names={0: "mismatch", 1: "exact match"})


def build_label_classes(name: str) -> ClassSet:
    """Return the classes 0 and 1 of the 2 × 2 table of the label ``name``."""
    return ClassSet((0, 1), display_names={0: f"not {name}", 1: name})


def build_binary_table(counts: OneVsRestCounts, name: str) -> CountTable:
    """Return the 2 × 2 table of one label's ``counts``, for arithmetic but not for intervals."""
    values = np.array([counts.tn, counts.fp, counts.fn, counts.tp], float)
    cells = coalesce_cells(*np.divmod(np.arange(4), 2), values, None, 2)
    return CountTable(cells=cells, classes=build_label_classes(name))


def _to_class_column(mask: Array) -> ClassColumn:
    return ClassColumn(codes=np.ascontiguousarray(mask).view(np.uint8), class_by_code=np.arange(2))


@dataclass(frozen=True, kw_only=True, eq=False)
class MultilabelTable:
    """Multilabel counts, with the source, weights and clusters of their rows."""

    counts: MultilabelCounts
    #: A binary table of the same rows. Its class columns are placeholders.
    rows: PredictionTable

    @property
    def classes(self) -> ClassSet:
        return self.counts.data.classes

    @property
    def total(self) -> float:
        """The number of samples, or the sum of their weights."""
        weights = self.rows.weights
        return self.counts.sample_count if weights is None else float(weights.sum())

    @property
    def note(self) -> str:
        """The notice of background labels and clusters that displays show, or an empty string."""
        cluster_ids, notes = self.rows.cluster_ids, [self.classes.background_note]
        if cluster_ids is not None:
            cluster_count = int(np.count_nonzero(np.bincount(cluster_ids)))
            notes.append(format_cluster_note(cluster_count, self.rows.cluster_unit))
        return " ".join(filter(None, notes))

    @cached_property
    def confusion_table(self) -> CountTable:
        """The samples by missed label (rows) and added label (columns). It has no metrics."""
        return CountTable(cells=self.counts.confusions, classes=self.classes)

    def select_subset(self, subset: PredictionTable) -> MultilabelTable:
        """Return the table of ``subset``, which holds some of ``rows``."""
        rows = subset.get_source_indices(np.arange(subset.row_count))
        if self.rows.source_indices is not None:
            rows = np.searchsorted(self.rows.source_indices, rows)
        return MultilabelTable(counts=self.counts.select_rows(rows), rows=subset)

    def has_same_samples(self, other: MultilabelTable) -> bool:
        """Return whether two tables differ at most in their predictions and scores."""
        first, second = self.counts.data, other.counts.data
        optional_arrays: list[tuple[Any, Any]] = [
            (first.weights, second.weights),
            (self.rows.cluster_ids, other.rows.cluster_ids),
        ]
        return (
            first.classes.labels == second.classes.labels
            and first.classes.background_labels == second.classes.background_labels
            and are_indicators_equal(first.actual, second.actual)
            and all(np.array_equal(*arrays) for arrays in optional_arrays)
        )

    def build_label_table(self, label_index: int) -> PredictionTable:
        """Return the binary table of one label, in which the class 1 is that label."""
        data = self.counts.data
        actual, predicted = map(_to_class_column, self.counts.get_label_columns(label_index))
        output = ModelOutput(predicted=predicted)
        if data.scores is not None:
            values = np.ascontiguousarray(data.scores[:, label_index])
            threshold = float(data.get_thresholds()[label_index])
            threshold = threshold if np.isfinite(threshold) else float(values.max())
            output = ModelOutput(
                predicted=predicted,
                confidence=Confidence(
                    values=values, signs=np.array([-1.0, 1]), threshold=threshold
                ),
                scores=ScoreMatrix(
                    values=values, column_classes=np.array([1]), score_type=data.score_type
                ),
            )
        classes = build_label_classes(self.classes.names[label_index])
        return replace(self.rows, classes=classes, actual=actual, models={None: output})

    def build_match_table(self) -> PredictionTable:
        """Return the binary table whose accuracy is the subset accuracy."""
        is_match = self.counts.is_exact_match
        return replace(
            self.rows,
            classes=_MATCH_CLASSES,
            actual=_to_class_column(np.ones_like(is_match)),
            models={None: ModelOutput(predicted=_to_class_column(is_match))},
        )

    def select_confused(self, missed_index: int, added_index: int) -> SampleSelection:
        """Select a cell of ``confusion_table``, by descending score difference if there is one."""
        rows = self.counts.find_confused_samples(missed_index, added_index)
        if (scores := self.counts.data.scores) is not None:
            margins = scores[rows, missed_index].astype(float) - scores[rows, added_index]
            rows = rows[np.argsort(margins, kind="stable")]
        return self.rows.build_selection(rows)

    def to_state(self, *, include_scores: bool = True) -> State:
        """Return the plain values that a pickle holds: no ``data``, ``images`` or ``render``."""
        data, rows, empty = self.counts.data, self.rows, np.empty(0, np.intp)
        no_cells = SparseCells(actual=empty, predicted=empty, values=empty)
        return {
            "classes": CountTable(cells=no_cells, classes=data.classes).to_state(),
            "sample_count": self.counts.sample_count,
            "actual": _pack_indicators(data.actual),
            "predicted": _pack_indicators(data.predicted),
            "weights": data.weights,
            "scores": data.scores if include_scores else None,
            "score_type": data.score_type,
            "thresholds": data.thresholds if include_scores else None,
            "source_length": rows.source.length,
            "source_indices": rows.source_indices,
            "cluster_ids": rows.cluster_ids,
            "cluster_keys": rows.cluster_keys,
        }

    @staticmethod
    def from_state(state: State) -> MultilabelTable:
        """Invert :meth:`to_state`."""
        classes, weights = CountTable.from_state(state["classes"]).classes, state["weights"]
        shape = state["sample_count"], len(classes)
        data = MultilabelData(
            classes=classes,
            actual=_unpack_indicators(state["actual"], shape),
            predicted=_unpack_indicators(state["predicted"], shape),
            weights=weights,
            scores=state["scores"],
            score_type=state["score_type"],
            thresholds=state["thresholds"],
        )
        placeholder = _to_class_column(np.zeros(shape[0], bool))
        rows = PredictionTable(
            source=EagerSource(length=state["source_length"]),
            classes=_MATCH_CLASSES,
            actual=placeholder,
            models={None: ModelOutput(predicted=placeholder)},
            weights=weights,
            squared_weights=None if weights is None else weights**2,
            source_indices=state["source_indices"],
            cluster_ids=state["cluster_ids"],
            cluster_keys=state["cluster_keys"],
        )
        return MultilabelTable(counts=MultilabelCounts(data), rows=rows)


def _pack_indicators(matrix: IndicatorMatrix) -> State:
    if isinstance(matrix, np.ndarray):
        return {"bits": np.packbits(matrix)}
    return {"columns": matrix.indices, "offsets": matrix.indptr}


def _unpack_indicators(state: State, shape: tuple[int, int]) -> IndicatorMatrix:
    if "bits" in state:
        return np.unpackbits(state["bits"], count=shape[0] * shape[1]).view(bool).reshape(shape)
    entries = np.ones(len(state["columns"]), bool)
    return csr_array((entries, state["columns"], state["offsets"]), shape)


def tabulate_multilabel(
    y_true: Any, y_pred: Any, y_score: Any, options: Mapping[str, Any]
) -> MultilabelTable:
    """Parse the arguments of ``MultilabelMatrix.from_predictions``."""
    row_options: InputOptions = {
        "data": options.get("data"),
        "sample_weight": options.get("sample_weight"),
        "cluster": options.get("cluster"),
        "images": options.get("images"),
        "render": options.get("render"),
    }
    arguments = resolve_arguments(
        {"y_true": y_true, "y_pred": y_pred, "y_score": y_score}, row_options
    )
    data = parse_multilabel(
        **arguments.containers,
        threshold=options.get("threshold"),
        labels=options.get("labels"),
        column_labels=options.get("column_labels"),
        score_type=options.get("score_type"),
    )
    classes = data.classes.apply_display_options(options.get("display_labels"), None)
    classes = apply_class_options(classes, options.get("background"), None)
    placeholder = np.zeros(data.actual.shape[0], bool)
    rows = tabulate_predictions(placeholder, {None: placeholder}, row_options).predictions
    assert isinstance(rows.source, EagerSource)
    source = replace(
        rows.source,
        input_columns={**rows.source.input_columns, **arguments.input_columns},
        pandas_index=arguments.pandas_index,
    )
    return MultilabelTable(
        counts=MultilabelCounts(replace(data, classes=classes, weights=rows.weights)),
        rows=replace(rows, source=source),
    )
