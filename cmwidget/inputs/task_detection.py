"""Infer the classification task from the structure of the inputs."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Literal, get_args

import numpy as np

from cmwidget._validation import validate_choice
from cmwidget.inputs.containers import convert_to_array, get_column_names, get_library_name
from cmwidget.inputs.nested_samples import is_collection, iterate_samples, to_value_list

type Task = Literal["multiclass", "multilabel", "segmentation", "tokens", "spans"]

TASKS: tuple[Task, ...] = get_args(Task.__value__)
#: A 0/1 array can be a mask if its shorter side is at least this long,
_MIN_MASK_SIDE = 28
#: and its longer side is at most this many times as long.
_MAX_MASK_ASPECT_RATIO = 4
_SPAN_TAG_PATTERN = re.compile(r"[BIES]-.")


@dataclass(frozen=True, kw_only=True, eq=False)
class DetectedTask:
    """The task, and the inputs to use from here on, since detection advances iterators."""

    task: Task
    y_true: Any
    y_pred: Any


def detect_task(
    y_true: Any,
    y_pred: Any = None,
    *,
    y_score: Any = None,
    task: Any = None,
    data: Any = None,
    one_hot_task: Task | None = None,
) -> DetectedTask:
    """Return ``task`` if it is given, and otherwise the only task that the inputs fit.

    "multiclass" includes binary data. Input that fits no task is left for its parser to reject.
    ``one_hot_task`` is the task of one-hot rows, which by default are ambiguous.
    """
    validate_choice("task", task, (None, *TASKS))
    if task is not None:
        return DetectedTask(task=task, y_true=y_true, y_pred=y_pred)
    names = _get_eager_columns(data)
    if names and _is_list_of_columns(y_true, data, names):
        return DetectedTask(task="multilabel", y_true=y_true, y_pred=y_pred)
    is_name = [isinstance(x, str) and x in names for x in (y_true, y_pred)]
    actual, actual_ndim = _peek_sample_ndim(data[y_true] if is_name[0] else y_true)
    predicted, predicted_ndim = _peek_sample_ndim(data[y_pred] if is_name[1] else y_pred)
    if actual_ndim > 1:
        task = "segmentation"
    elif actual_ndim == 0 or (y_pred is not None and predicted_ndim == 0):
        task = "multiclass"
    else:
        actual, predicted = (list(x) if isinstance(x, Iterator) else x for x in (actual, predicted))
        task = _detect_row_task(actual, predicted, y_score, predicted_ndim, one_hot_task)
    return DetectedTask(
        task=task,
        y_true=y_true if is_name[0] else actual,
        y_pred=y_pred if is_name[1] else predicted,
    )


def _get_eager_columns(data: Any) -> list[Any]:
    """Return the distinct column names of an in-memory frame, and no names for anything else."""
    if isinstance(data, Mapping):
        return list(data)
    # The shape of another library's lazy frame can run a query.
    names = get_column_names(data) if get_library_name(data) and hasattr(data, "shape") else None
    return names if names and len(set(names)) == len(names) else []


def _is_list_of_columns(y_true: Any, data: Any, names: list[Any]) -> bool:
    """Return whether ``y_true`` lists columns of ``data``, and cannot be a label for each row."""
    return (
        isinstance(y_true, list)
        and 0 < len(y_true) != len(data[names[0]])
        and all(isinstance(name, str) and name in names for name in y_true)
    )


def _peek_sample_ndim(container: Any) -> tuple[Any, int]:
    """Return an equivalent of ``container``, and the number of dimensions of its first sample."""
    if (names := get_column_names(container)) is not None:
        return container, int(len(names) > 1)
    if hasattr(container, "getpixel"):
        return container, 2  # A Pillow image is a single mask.
    shape = getattr(container, "shape", ())
    if len(shape) > 1:
        return container, 0 if tuple(shape[1:]) == (1,) else len(shape) - 1
    library = get_library_name(container)
    # Iterating over a tensor creates all of its items at once.
    is_flat_array = shape and not library and getattr(container, "dtype", None) != np.dtype(object)
    if is_flat_array or not is_collection(container):
        return container, 0
    if isinstance(container, Iterator):
        head = list(islice(container, 1))
        container = chain(head, container)
    elif hasattr(container, "to_pylist"):
        head = container[:1].to_pylist()
    elif library == "polars":
        head = container[:1].to_list()
    else:
        head = list(islice(container, 1)) if hasattr(container, "__iter__") else []
    if not head or not is_collection(head[0]):
        return container, 0
    return container, 1 if isinstance(head[0], set | frozenset) else _get_ndim(head[0])


def _get_ndim(sample: Any) -> int:
    if isinstance(sample, list | tuple):
        return 1 + (_get_ndim(sample[0]) if sample else 0)
    return int(np.ndim(sample))


def _build_ambiguity_error(description: str, *tasks: Task) -> ValueError:
    options = " or ".join(f'task="{task}"' for task in tasks)
    return ValueError(f"The task is ambiguous: {description}. Pass {options}.")


def _detect_row_task(
    y_true: Any, y_pred: Any, y_score: Any, predicted_ndim: int, one_hot_task: Task | None
) -> Task:
    """Detect the task of inputs that have a 1-D collection per sample."""
    if predicted_ndim > 1:
        raise _build_ambiguity_error(
            "y_pred has more dimensions than y_true, so it can hold per-class scores of pixels or "
            "of tokens, to reduce with argmax",
            "segmentation",
            "tokens",
        )
    targets = {"y_true": y_true} if y_pred is None else {"y_true": y_true, "y_pred": y_pred}
    if all(map(_is_nested_column, targets.values())):
        return "multiclass"
    tables = {name: _to_table(container, name) for name, container in targets.items()}
    if all(hasattr(table, "shape") for table in tables.values()):
        has_columns = any(
            get_column_names(x) is not None or hasattr(x, "tocsr") for x in targets.values()
        )
        return _detect_matrix_task(
            list(tables.values()), y_score, one_hot_task, has_columns=has_columns
        )
    if y_pred is None or any(hasattr(table, "tocsr") for table in tables.values()):
        return "multilabel"
    if any(isinstance(row, set | frozenset) for table in tables.values() for row in table):
        return "multilabel"
    actual, predicted = (
        [to_value_list(row, name, index) for index, row in enumerate(table)]
        for name, table in tables.items()
    )
    values = set(chain.from_iterable(chain(actual, predicted)))
    if any(isinstance(value, str) and _SPAN_TAG_PATTERN.match(value) for value in values):
        raise _build_ambiguity_error(
            "BIO tags can be scored by span or by token", "spans", "tokens"
        )
    if all(len(row) == 1 for row in chain(actual, predicted)):
        return "multiclass"
    if any(len(set(row)) < len(row) for row in actual):
        return "tokens"
    if list(map(len, actual)) != list(map(len, predicted)):
        return "multilabel"
    raise _build_ambiguity_error(
        "each sample can be a label set or a tag sequence", "multilabel", "tokens"
    )


def _is_nested_column(container: Any) -> bool:
    """Return whether ``container`` is a list of rows of one value, without a loop in Python."""
    return (
        isinstance(container, list | tuple)
        and set(map(type, container)) <= {list, tuple, np.ndarray}
        and set(map(len, container)) == {1}
    )


def _to_table(container: Any, name: str) -> Any:
    """Return a numeric matrix if the samples form one, and otherwise a list of the samples."""
    if hasattr(container, "tocsr"):
        return container.tocsr()
    if get_column_names(container) is None and getattr(container, "ndim", 1) == 1:
        container = list(iterate_samples(container, name))
        lengths = {len(row) if is_collection(row) else 0 for row in container}
        if len(lengths) > 1 or max(lengths) < 2:
            return container
        array = convert_to_array(container, name)
        return array if array.dtype.kind in "biuf" else container
    array = convert_to_array(container, name)
    if array.dtype == object:
        array = np.array(array.tolist())
    return array if array.dtype.kind in "biuf" else array.tolist()


def _is_binary(matrix: Any) -> bool:
    values = matrix if isinstance(matrix, np.ndarray) else matrix.data
    return bool(((values == 0) | (values == 1)).all())


def _detect_matrix_task(
    matrices: list[Any], y_score: Any, one_hot_task: Task | None, *, has_columns: bool
) -> Task:
    actual, *predictions = matrices
    if not all(map(_is_binary, matrices)):
        if not _is_binary(actual) and has_columns:
            raise _build_ambiguity_error(
                "y_true has columns with values other than 0 and 1", "tokens", "multilabel"
            )
        if any(x.dtype.kind == "f" and (x != np.floor(x)).sum() for x in predictions):
            raise _build_ambiguity_error(
                "y_pred can be a soft mask, to threshold, or a score matrix, to pass as y_score=",
                "segmentation",
                "multilabel",
                "multiclass",
            )
        raise _build_ambiguity_error(
            f"an array of shape {actual.shape} can be a mask, padded sequences or label sets",
            "segmentation",
            "tokens",
            "multilabel",
        )
    if all((matrix.sum(axis=1) == 1).all() for matrix in matrices):
        if one_hot_task is not None:
            return one_hot_task
        if not predictions and y_score is not None:
            scores = convert_to_array(y_score, "y_score")
            if scores.shape[1:] in ((), (1,)) or np.allclose(scores.sum(axis=1), 1, atol=0.01):
                return "multiclass"
        raise _build_ambiguity_error(
            "every row has exactly one 1, so the rows can be one-hot or multilabel indicators",
            "multiclass",
            "multilabel",
        )
    short_side, long_side = sorted(actual.shape)
    is_image_shaped = short_side >= max(_MIN_MASK_SIDE, long_side / _MAX_MASK_ASPECT_RATIO)
    if is_image_shaped and not has_columns:
        raise _build_ambiguity_error(
            f"a 0/1 array of shape {actual.shape} can be a mask or multilabel indicators",
            "segmentation",
            "multilabel",
        )
    return "multilabel"
