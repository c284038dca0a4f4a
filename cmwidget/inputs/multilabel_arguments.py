"""Resolution of multilabel arguments that name one column of ``data``, or one column per label."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cmwidget.inputs.eager_frames import EagerFrameAdapter, is_lazy
from cmwidget.inputs.labels import parse_unique_labels
from cmwidget.inputs.multilabel import LabelColumns
from cmwidget.inputs.nested_samples import check_sample_order
from cmwidget.inputs.pandas_index import get_pandas_index, is_default_index


@dataclass(frozen=True, kw_only=True, eq=False)
class MultilabelArguments:
    """``y_true``, ``y_pred`` and ``y_score`` as containers."""

    containers: dict[str, Any]
    #: The name of each column of ``data`` that is an input, keyed by a description of its role.
    input_columns: dict[str, Any]
    pandas_index: Any


def is_column_list(argument: Any) -> bool:
    """Return whether ``argument`` is a list of strings, which cannot be a list of label sets."""
    return isinstance(argument, list) and bool(argument) and all(type(x) is str for x in argument)


def resolve_arguments(
    containers: Mapping[str, Any], options: Mapping[str, Any]
) -> MultilabelArguments:
    """Replace column names by columns, and check that the pandas indexes of all inputs agree.

    A list of names pairs by position with the list in ``y_true``, whose names are the labels.
    """
    resolved, input_columns = dict(containers), {}
    if is_lazy(data := options.get("data")):
        raise ValueError(
            "Multilabel input requires individual rows, and data is a lazy frame. Collect the "
            "required columns first."
        )
    frame = None
    for name, argument in containers.items():
        if not (isinstance(argument, str) or (data is not None and is_column_list(argument))):
            continue
        if data is None:
            raise TypeError(f"{name}={argument!r} names a column, so pass data= too.")
        frame = frame or EagerFrameAdapter(data)
        if isinstance(argument, str):
            resolved[name], input_columns[name] = frame.resolve_column(argument, name), argument
            continue
        input_columns |= {f"{name}[{index}]": column for index, column in enumerate(argument)}
        resolved[name] = _select_columns(frame, argument, name, containers["y_true"])
    indexed = {**resolved, **options}
    check_sample_order(indexed)
    indexes = [index for x in indexed.values() if (index := get_pandas_index(x)) is not None]
    return MultilabelArguments(
        containers=resolved,
        input_columns=input_columns,
        pandas_index=min(indexes, key=is_default_index, default=None),
    )


def _select_columns(frame: EagerFrameAdapter, names: list[str], parameter: str, y_true: Any) -> Any:
    labels = y_true if is_column_list(y_true) and len(y_true) == len(names) else names
    parse_unique_labels(names, parameter)
    columns = [frame.resolve_column(name, parameter) for name in names]
    for label, name in zip(labels, names, strict=True):
        matches = [other for other in labels if other in name and _contains_word(name, other)]
        if matches and label not in matches:
            raise ValueError(
                f"{parameter} pairs by position with y_true, so its column {name!r} would be the "
                f"label {label!r}, not {max(matches, key=len)!r}. List both in the same order."
            )
    return LabelColumns(columns=dict(zip(labels, columns, strict=True)))


def _contains_word(name: str, word: str) -> bool:
    return re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", name) is not None
