"""The input sequence for predictions: parse, validate, encode, count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cmwidget._typing import Array, Label
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.eager_source import EagerSource
from cmwidget.counts.model_output import ModelOutput, build_model_output
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.counts.sample_source import SampleSource
from cmwidget.counts.sparse_cells import SparseCells, count_pairs
from cmwidget.inputs.class_encoding import ClassColumn, build_class_set, encode_classes
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.clusters import CLUSTER_KEY
from cmwidget.inputs.observed_labels import (
    LabelsByCode,
    find_observed_labels,
    validate_missing_labels,
)
from cmwidget.inputs.options import InputOptions
from cmwidget.inputs.parsing import ParsedInputs, parse_inputs
lazy from cmwidget.counts.lazy_source import LazySource


@dataclass(frozen=True, kw_only=True, eq=False, slots=True)
class Tabulation:
    """A prediction table, and the count table of each of its models."""

    predictions: PredictionTable
    count_tables: dict[Label, CountTable]


def tabulate_predictions(
    y_true: Any,
    predictions: Mapping[Label, Any],
    options: InputOptions,
    *,
    scores: Mapping[Label, Any] = frozendict(),
    estimator_classes: Sequence[Label] | None = None,
) -> Tabulation:
    """Count each model's ``predictions``, on the same classes and rows.

    ``scores`` has the scores of any of the models. The model ``None`` is that of ``y_pred``.
    """
    inputs = parse_inputs(y_true, predictions, scores, options, estimator_classes)

    # One pass over the rows gives both the labels that occur and the final counts.
    code_pairs, observed = _scan_rows(inputs, None)
    if (is_dropped := validate_missing_labels(inputs, observed)) is not None:
        if is_dropped.all() and inputs.labels is None:
            raise ValueError("Every row has a missing label, so none is left. Check the columns.")
        code_pairs, observed = _scan_rows(inputs, is_dropped)

    classes = build_class_set(inputs, observed)
    actual, *predicted_columns = (
        encode_classes(column, labels, classes)
        for column, labels in zip(inputs.rows.label_columns, observed, strict=True)
    )
    models = {
        model: build_model_output(inputs, model, predicted, classes)
        for model, predicted in zip(predictions, predicted_columns, strict=True)
    }
    table = build_prediction_table(inputs, classes, actual, models, is_dropped)

    count_tables = {
        model: table.build_count_table(cells, model)
        for model, cells in zip(predictions, code_pairs, strict=True)
    }
    return Tabulation(predictions=table, count_tables=count_tables)


def _scan_rows(
    inputs: ParsedInputs, is_dropped: Array | None
) -> tuple[list[SparseCells], list[LabelsByCode]]:
    """Return each model's counts by pair of codes, and the labels in each label column."""
    rows = inputs.rows
    actual, *predicted_columns = rows.label_columns
    code_pairs = [
        count_pairs(
            actual.codes,
            predicted.codes,
            (len(actual.values), len(predicted.values)),
            rows.counts,
            weights=rows.weights,
            squared_weights=rows.squared_weights,
            is_dropped=is_dropped,
        )
        for predicted in predicted_columns
    ]
    observed = [find_observed_labels(actual, code_pairs[0].actual, inputs.labels)]
    for column, cells in zip(predicted_columns, code_pairs, strict=True):
        observed.append(find_observed_labels(column, cells.predicted, inputs.labels))
    return code_pairs, observed


def build_prediction_table(
    inputs: ParsedInputs,
    classes: ClassSet,
    actual: ClassColumn,
    models: Mapping[Label, ModelOutput],
    is_dropped: Array | None,
) -> PredictionTable:
    """Return the table of encoded columns, with the source and the weights of ``inputs``."""
    clusters = inputs.rows.clusters
    return PredictionTable(
        source=_build_source(inputs),
        classes=classes,
        actual=actual,
        models=models,
        counts=inputs.rows.counts,
        weights=inputs.rows.weights,
        squared_weights=inputs.rows.squared_weights,
        max_weights=inputs.rows.max_weights,
        is_dropped=is_dropped,
        cluster_ids=None if clusters is None else clusters.codes,
        cluster_keys=None if clusters is None else clusters.keys,
    )


def _build_source(inputs: ParsedInputs) -> SampleSource:
    rows = inputs.rows
    if rows.engine is None:
        return EagerSource(
            length=len(rows.label_columns[0].codes),
            input_columns=rows.input_columns,
            frame=rows.frame,
            images=rows.images,
            render=inputs.options.get("render"),
            pandas_index=rows.pandas_index,
        )
    assert rows.counts is not None
    key_names = {x.name: rows.input_columns[x.name] for x in rows.label_columns}
    key_columns = list(rows.label_columns)
    if rows.clusters is not None:
        key_names[CLUSTER_KEY] = rows.input_columns["cluster"]
        key_columns.append(rows.clusters.column)
    return LazySource(
        engine=rows.engine,
        input_columns=rows.input_columns,
        key_names=key_names,
        key_columns=key_columns,
        counts=rows.counts,
    )
