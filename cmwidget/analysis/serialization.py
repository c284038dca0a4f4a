"""The pickled state of a matrix or a sweep: plain values and arrays under literal keys.

It holds the count table, and each row's classes, weight, scores and cluster id. It never holds
``data``, ``images`` or ``render``, so sharing a pickle shares no sample's content.
"""

from copy import replace
from typing import Self

import numpy as np

from cmwidget._migration import FORMAT, State, migrate_matrix
from cmwidget._typing import Array
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.eager_source import EagerSource
from cmwidget.counts.model_output import Confidence, ModelOutput
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.inputs.class_encoding import ClassColumn
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.score_matrix import ScoreMatrix
lazy from cmwidget.counts.nested_table import NestedTable


class ImmutableMixin:
    """Makes a copy the object itself. A copy through the pickled state would lose ``data``."""

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self


def serialize_matrix(count_table: CountTable, predictions: PredictionTable | None) -> State:
    """Return the state of a matrix. The rows of a lazy frame are omitted."""
    has_rows = predictions is not None and predictions.source.has_indices
    return {
        "format": FORMAT,
        "count_table": count_table.to_state(),
        "predictions": _serialize_predictions(predictions) if predictions and has_rows else None,
    }


def deserialize_matrix(state: State) -> tuple[CountTable, PredictionTable | None]:
    """Invert :func:`serialize_matrix`, for a state in any format up to the current one."""
    state = migrate_matrix(state)
    count_table = CountTable.from_state(state["count_table"])
    if state["predictions"] is None:
        return count_table, None
    predictions = _deserialize_predictions(state["predictions"], count_table.classes)
    if count_table.max_weights is None:
        # Format 1 has the maximum weights only in its rows.
        count_table = replace(count_table, max_weights=predictions.find_max_weights())
    return count_table, predictions


def _serialize_predictions(table: PredictionTable) -> State:
    output, class_count = table.get_model(), len(table.classes)
    return {
        "source_length": table.source.length,
        "source_indices": table.source_indices,
        "actual": table.actual.get_compact_classes(class_count),
        "counts": table.counts,
        "weights": table.weights,
        "squared_weights": table.squared_weights,
        "is_dropped": table.is_dropped,
        "cluster_ids": table.cluster_ids,
        "cluster_keys": table.cluster_keys,
        "cluster_unit": table.cluster_unit,
        "is_abstained": table.is_abstained,
        "confidence_cutoff": table.confidence_cutoff,
        **_serialize_output(output, class_count),
        # The repeats of a cross-validation.
        "other_models": {
            model: _serialize_output(other, class_count)
            for model, other in table.models.items()
            if model is not None
        },
    }


def _serialize_output(output: ModelOutput, class_count: int) -> State:
    return {
        "predicted": output.predicted.get_compact_classes(class_count),
        "confidence": output.confidence and _serialize_confidence(output.confidence),
        "scores": output.scores and _serialize_scores(output.scores),
        "fold_ids": output.fold_ids,
    }


def _serialize_confidence(confidence: Confidence) -> State:
    return {
        "values": confidence.values,
        "signs": confidence.signs,
        "threshold": confidence.threshold,
    }


def _serialize_scores(scores: ScoreMatrix) -> State:
    return {
        # A subset stores only its own rows. Pickle stores an array once if it occurs twice.
        "values": scores.values if scores.row_indices is None else scores.get_values(),
        "column_classes": scores.column_classes,
        "score_type": scores.score_type,
    }


def _deserialize_output(state: State, class_by_code: Array) -> ModelOutput:
    confidence, scores = state["confidence"], state["scores"]
    if confidence is not None:
        confidence = Confidence(
            values=confidence["values"],
            signs=confidence["signs"],
            threshold=confidence["threshold"],
        )
    if scores is not None:
        scores = ScoreMatrix(
            values=scores["values"],
            column_classes=scores["column_classes"],
            score_type=scores["score_type"],
        )
    predicted = ClassColumn(codes=state["predicted"], class_by_code=class_by_code)
    return ModelOutput(
        predicted=predicted, confidence=confidence, scores=scores, fold_ids=state.get("fold_ids")
    )


def _deserialize_predictions(state: State, classes: ClassSet) -> PredictionTable:
    class_by_code = np.arange(len(classes))
    outputs = {None: state, **state.get("other_models", {})}
    table_type = PredictionTable if classes.sample_unit == "sample" else NestedTable
    return table_type(
        source=EagerSource(length=state["source_length"]),
        classes=classes,
        actual=ClassColumn(codes=state["actual"], class_by_code=class_by_code),
        models={model: _deserialize_output(x, class_by_code) for model, x in outputs.items()},
        counts=state["counts"],
        weights=state["weights"],
        squared_weights=state["squared_weights"],
        source_indices=state["source_indices"],
        is_dropped=state["is_dropped"],
        is_abstained=state.get("is_abstained"),
        confidence_cutoff=state.get("confidence_cutoff", 0),
        cluster_ids=state["cluster_ids"],
        cluster_keys=state["cluster_keys"],
        cluster_unit=state["cluster_unit"],
    )
