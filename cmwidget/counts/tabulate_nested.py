"""The input sequence for masks and tag sequences."""

import zlib
from collections.abc import Mapping
from copy import replace
from typing import Any, Literal

import numpy as np

from cmwidget._typing import Array, Label
from cmwidget._validation import validate_option_names
from cmwidget.counts.eager_source import EagerSource
from cmwidget.counts.masks import count_masks
from cmwidget.counts.model_output import ModelOutput
from cmwidget.counts.nested_table import NestedRows, NestedTable
from cmwidget.counts.sequences import count_spans, count_tokens
from cmwidget.counts.tabulate import Tabulation
from cmwidget.inputs.class_encoding import ClassColumn
from cmwidget.inputs.class_options import apply_class_options
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.eager_frames import EagerFrameAdapter, is_lazy
from cmwidget.inputs.labels import parse_unique_labels
from cmwidget.inputs.nested_samples import check_sample_order
from cmwidget.inputs.options import InputOptions
from cmwidget.inputs.pandas_index import get_pandas_index
from cmwidget.inputs.parsing import parse_inputs
from cmwidget.inputs.sequences import parse_sequences

type NestedTask = Literal["segmentation", "tokens", "spans"]

_SHARED_OPTION_NAMES = (
    "ignore_index",
    "data",
    "labels",
    "display_labels",
    "pos_label",
    "cluster",
    "render",
    "cell_names",
    "background",
    "hierarchy",
)


def get_nested_option_names(task: NestedTask) -> tuple[str, ...]:
    """Return the input options of ``task``."""
    return *_SHARED_OPTION_NAMES, "images" if task == "segmentation" else "tokens"


def tabulate_nested(
    task: NestedTask, y_true: Any, predictions: Mapping[Label, Any], options: Mapping[str, Any]
) -> Tabulation:
    """Count each model's ``predictions``. The model ``None`` is that of ``y_pred``."""
    validate_option_names(options, get_nested_option_names(task))
    containers = {"y_true": y_true}
    containers |= {"y_pred" if x is None else f"model {x!r}": y for x, y in predictions.items()}
    tokens = options.get("tokens")
    if (data := options.get("data")) is not None:
        if is_lazy(data):
            raise TypeError("data is a lazy frame. Collect it to count masks or sequences.")
        frame = EagerFrameAdapter(data)
        containers = {name: frame.resolve_column(x, name) for name, x in containers.items()}
        tokens = frame.resolve_column(tokens, "tokens")
    row_options = InputOptions(
        data=data,
        cluster=options.get("cluster"),
        images=options.get("images"),
        render=options.get("render"),
    )
    check_sample_order({**containers, "tokens": tokens, **row_options})

    names = ["actual", *("predicted" if x is None else f"predicted by {x}" for x in predictions)]
    rows = _count_rows(task, containers, tokens, names, options)
    classes = _build_class_set(rows, options)
    # The options with one value for each image or sentence are those of any other matrix.
    samples = parse_inputs(np.zeros(rows.source_length, np.uint8), {}, {}, row_options).rows
    pandas_index = get_pandas_index(containers["y_true"])
    source = EagerSource(
        length=rows.source_length,
        input_columns={
            name: argument
            for name, argument in zip(containers, [y_true, *predictions.values()], strict=True)
            if isinstance(argument, str)
        },
        frame=samples.frame,
        images=samples.images,
        render=options.get("render"),
        pandas_index=samples.pandas_index if pandas_index is None else pandas_index,
    )
    class_by_code = np.arange(len(classes))
    actual, *columns = (
        ClassColumn(codes=np.maximum(column, 0), class_by_code=class_by_code)
        for column in rows.columns
    )
    clusters, indices = samples.clusters, rows.source_indices
    table = NestedTable(
        source=source,
        classes=classes,
        actual=actual,
        models={x: ModelOutput(predicted=y) for x, y in zip(predictions, columns, strict=True)},
        counts=rows.counts,
        source_indices=indices,
        is_dropped=rows.is_dropped,
        cluster_ids=indices if clusters is None else clusters.codes[indices],
        cluster_keys=_derive_cluster_keys(rows) if clusters is None else clusters.keys,
        cluster_unit="cluster" if clusters else "image" if task == "segmentation" else "sentence",
        locations=rows.locations,
        marker=rows.marker,
    )
    count_tables = {model: table.select_model(model).count() for model in predictions}
    return Tabulation(predictions=table, count_tables=count_tables)


def _count_rows(
    task: NestedTask,
    containers: Mapping[str, Any],
    tokens: Any,
    names: list[str],
    options: Mapping[str, Any],
) -> NestedRows:
    labels, display_labels = options.get("labels"), options.get("display_labels")
    labels = None if labels is None else parse_unique_labels(labels, "labels")
    if task == "segmentation":
        rows = count_masks(containers, options.get("ignore_index", "auto"), labels)
        return replace(rows, classes=rows.classes.apply_display_options(display_labels, None))
    sequences = parse_sequences(containers, tokens, options.get("ignore_index"), labels)
    tags = sequences.classes.apply_display_options(display_labels, None)
    count_rows = count_tokens if task == "tokens" else count_spans
    return count_rows(replace(sequences, classes=tags), names)


def _build_class_set(rows: NestedRows, options: Mapping[str, Any]) -> ClassSet:
    classes = rows.classes.apply_display_options(
        None, options.get("pos_label"), options.get("cell_names")
    )
    if (label := rows.unlabeled_value) is not None:
        positive_index = classes.positive_index
        classes = replace(
            classes,
            labels=(*classes.labels, label),
            background_labels=(label,),
            explicit_pos_label=None if positive_index is None else classes.labels[positive_index],
        )
    return apply_class_options(classes, options.get("background"), options.get("hierarchy"))


def _derive_cluster_keys(rows: NestedRows) -> Array:
    """Return keys that differ from another batch's, so that a sum keeps all their samples apart."""
    checksum = 0
    for array in (*rows.columns, rows.source_indices, rows.locations):
        checksum = zlib.crc32(np.ascontiguousarray(array).data, checksum)
    return (checksum << 31) + np.arange(rows.source_length)
