"""The first step of input: from an entry point's arguments to columns of equal length."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cmwidget._typing import Array, Label
from cmwidget.inputs.clusters import (
    CLUSTER_KEY,
    ParsedClusters,
    encode_cluster_column,
    parse_clusters,
)
from cmwidget.inputs.columns import EncodedColumn, encode_column
from cmwidget.inputs.containers import check_length
from cmwidget.inputs.eager_frames import EagerFrameAdapter, is_lazy
from cmwidget.inputs.labels import parse_unique_labels
from cmwidget.inputs.numeric import parse_counts, parse_weights
from cmwidget.inputs.options import InputOptions, validate_input_options
from cmwidget.inputs.pandas_index import check_index_alignment, get_pandas_index, is_default_index
lazy from cmwidget.inputs.lazy_frames import LazyFrameAdapter

# dataclass evaluates annotations, and an alias keeps that from importing narwhals.
type _Engine = LazyFrameAdapter


@dataclass(frozen=True, kw_only=True, eq=False, slots=True)
class ParsedRows:
    """The per-row arguments. For a lazy frame, a row is one group that the engine counted."""

    #: ``y_true``, then the predictions of each model.
    label_columns: Sequence[EncodedColumn]
    #: The column name given for each argument that names a column of ``data``.
    input_columns: Mapping[str, Any]
    #: The unparsed scores by model name. Their columns can be resolved only with the classes.
    scores: Mapping[Label, Any]
    counts: Array | None = None
    weights: Array | None = None
    squared_weights: Array | None = None
    max_weights: Array | None = None
    clusters: ParsedClusters | None = None
    images: Any = None
    pandas_index: Any = None
    frame: EagerFrameAdapter | None = None
    engine: _Engine | None = None


@dataclass(frozen=True, kw_only=True, eq=False, slots=True)
class ParsedInputs:
    """An entry point's arguments, with labels that are not yet matched to classes."""

    rows: ParsedRows
    options: InputOptions
    labels: list[Label] | None
    column_labels: list[Label] | None
    #: An estimator's ``classes_``, which name its score columns.
    estimator_classes: Sequence[Label] | None


def parse_inputs(
    y_true: Any,
    predictions: Mapping[Label, Any],
    scores: Mapping[Label, Any],
    options: InputOptions,
    estimator_classes: Sequence[Label] | None = None,
) -> ParsedInputs:
    """Parse ``y_true``, and ``predictions`` and ``scores`` by model name.

    The model ``None`` is that of ``y_pred`` and ``y_score``.
    """
    validate_input_options(options)
    column_labels = _parse_label_option(options.get("column_labels"), "column_labels")
    labels = _parse_label_option(options.get("labels"), "labels")
    label_arguments = {"y_true": y_true}
    for model, y_pred in predictions.items():
        label_arguments["y_pred" if model is None else f"model {model!r}"] = y_pred
    if is_lazy(options.get("data")):
        rows = _parse_lazy_rows(label_arguments, scores, options)
    else:
        rows = _parse_eager_rows(label_arguments, scores, options, labels, column_labels)
    return ParsedInputs(
        rows=rows,
        options=options,
        labels=labels,
        column_labels=column_labels,
        estimator_classes=estimator_classes,
    )


def _parse_label_option(labels: Any, name: str) -> list[Label] | None:
    return None if labels is None else parse_unique_labels(labels, name)


def _get_row_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options that hold one value for each row."""
    names = "sample_weight", "count", "cluster", "images"
    return {name: options[name] for name in names if options.get(name) is not None}


def _parse_lazy_rows(
    label_arguments: dict[str, Any], scores: Mapping[Label, Any], options: InputOptions
) -> ParsedRows:
    if scores or options.get("images") is not None or options.get("render") is not None:
        raise ValueError(
            "y_score, images and render require individual rows, and a lazy frame returns only "
            "counts. Collect the required columns first."
        )
    engine = LazyFrameAdapter(options["data"], options.get("sample_weight"), options.get("count"))
    keys = label_arguments.copy()
    if (cluster := options.get("cluster")) is not None:
        keys[CLUSTER_KEY] = engine.validate_name(cluster, "cluster")
    grouped = engine.count_groups(keys)
    weights, squared_weights, max_weights = grouped.weights or (None, None, None)
    return ParsedRows(
        label_columns=grouped.columns[: len(label_arguments)],
        input_columns=label_arguments | _get_row_options(options),
        scores={},
        counts=grouped.counts,
        weights=weights,
        squared_weights=squared_weights,
        max_weights=max_weights,
        clusters=None if cluster is None else parse_clusters(grouped.columns[-1]),
        engine=engine,
    )


def _parse_eager_rows(
    label_arguments: dict[str, Any],
    scores: Mapping[Label, Any],
    options: InputOptions,
    labels: list[Label] | None,
    column_labels: list[Label] | None,
) -> ParsedRows:
    arguments = label_arguments | _get_row_options(options)
    score_names = {x: "y_score" if x is None else f"y_scores[{x!r}]" for x in scores}
    for model, name in score_names.items():
        arguments[name] = scores[model]
    frame, input_columns = None, {}
    if (data := options.get("data")) is not None:
        frame = EagerFrameAdapter(data)
        input_columns = {name: x for name, x in arguments.items() if isinstance(x, str | int)}
        arguments = {name: frame.resolve_column(x, name) for name, x in arguments.items()}
        arguments["data"] = frame.native
    pandas_index = _find_common_index(arguments)
    columns = [encode_column(arguments[x], x, labels, column_labels) for x in label_arguments]
    row_count = len(columns[0].codes)
    for column in columns[1:]:
        check_length(len(column.codes), column.name, row_count)
    if frame is not None:
        check_length(frame.row_count, "data", row_count)
    counts = parse_counts(arguments["count"], row_count) if "count" in arguments else None
    weights = squared_weights = None
    if "sample_weight" in arguments:
        sample_weights = parse_weights(arguments["sample_weight"], row_count)
        weights = sample_weights if counts is None else sample_weights * counts
        squared_weights = weights * sample_weights
    clusters = None
    if "cluster" in arguments:
        clusters = parse_clusters(encode_cluster_column(arguments["cluster"]))
        check_length(len(clusters.codes), "cluster", row_count)
    return ParsedRows(
        label_columns=columns,
        input_columns=input_columns,
        scores={model: arguments[name] for model, name in score_names.items()},
        counts=counts,
        weights=weights,
        squared_weights=squared_weights,
        clusters=clusters,
        images=_parse_images(arguments["images"], row_count) if "images" in arguments else None,
        pandas_index=pandas_index,
        frame=frame,
    )


def _find_common_index(arguments: Mapping[str, Any]) -> Any:
    """Return the pandas index of ``arguments``, if any has one. Raise if their indexes conflict."""
    indexes = {
        name: index
        for name, argument in arguments.items()
        if type(argument) is not np.ndarray and (index := get_pandas_index(argument)) is not None
    }
    if not indexes:
        return None
    check_index_alignment(indexes)
    return min(indexes.values(), key=is_default_index)


def _parse_images(images: Any, row_count: int) -> Any:
    """Return a container of the images that a row index subscripts."""
    if isinstance(images, str) or not hasattr(images, "__getitem__"):
        raise TypeError("images must hold one array, PIL image or path for each sample.")
    check_length(len(images), "images", row_count)
    if get_pandas_index(images) is not None:
        return images.to_numpy()
    if hasattr(images, "to_pylist"):
        return images.to_pylist()
    return list(images) if isinstance(images, list) else images
