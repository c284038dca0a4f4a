"""The matrices of segmentation masks and of tag sequences."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

from cmwidget._typing import Label
from cmwidget._validation import validate_choice
lazy from cmwidget.analysis.matrix import ConfusionMatrix
lazy from cmwidget.counts.tabulate_nested import (
    NestedTask,
    get_nested_option_names,
    tabulate_nested,
)


def _build_matrix(task: NestedTask, arguments: Mapping[str, Any]) -> ConfusionMatrix:
    """Return the matrix for the ``locals()`` of a constructor."""
    options = {name: arguments[name] for name in get_nested_option_names(task)}
    tabulation = tabulate_nested(task, arguments["y_true"], {None: arguments["y_pred"]}, options)
    return arguments["cls"].from_count_table(tabulation.count_tables[None], tabulation.predictions)


def from_masks(
    cls: type[ConfusionMatrix],
    y_true: Any,
    y_pred: Any,
    *,
    ignore_index: int | Literal["auto"] | None = "auto",
    images: Any = None,
    data: Any = None,
    labels: Iterable[Label] | None = None,
    display_labels: Any = None,
    pos_label: Label = None,
    cluster: Any = None,
    render: Callable[[int], Any] | None = None,
    cell_names: Mapping[str, str] | None = None,
    background: Any = None,
    hierarchy: Mapping[Label, Any] | None = None,
) -> ConfusionMatrix:
    """Count the pixels of segmentation masks, without holding them all in memory.

    Intervals and tests resample images. A cell's samples are the images with most of its pixels.

    Parameters
    ----------
    y_true, y_pred : array, tensor, list or generator
        One 2-D or 3-D mask of integer classes for each image, of any sizes, or one 2-D mask.
    ignore_index : int, None or "auto", default "auto"
        The value of the pixels of ``y_true`` to leave out. ``"auto"`` is 255, and an error if 255
        can be a class.
    images : array-like or str, optional
        An array, PIL image or path for each mask, on which a cell's pixels are overlaid.
    data, cluster, render
        As in :meth:`from_predictions`, with one row or value for each image.
    labels, display_labels, pos_label, cell_names, background, hierarchy
        As in :meth:`from_predictions`.

    Returns
    -------
    ConfusionMatrix

    Raises
    ------
    ValueError
        If the numbers or the shapes of the masks differ, or a mask holds scores or colors.
    TypeError
        If a mask is not numeric.

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix
    >>> cm = ConfusionMatrix.from_masks([[[0, 1], [1, 255]]], [[[0, 1], [0, 0]]], ignore_index=255)
    >>> cm.score("iou"), cm.dropped
    (0.5, 1)
    """
    return _build_matrix("segmentation", locals())


def from_sequences(
    cls: type[ConfusionMatrix],
    y_true: Any,
    y_pred: Any,
    *,
    level: Literal["token", "span"] = "token",
    tokens: Any = None,
    ignore_index: Label = None,
    data: Any = None,
    labels: Iterable[Label] | None = None,
    display_labels: Any = None,
    pos_label: Label = None,
    cluster: Any = None,
    render: Callable[[int], Any] | None = None,
    cell_names: Mapping[str, str] | None = None,
    background: Any = None,
    hierarchy: Mapping[Label, Any] | None = None,
) -> ConfusionMatrix:
    """Count the tokens or the spans of tag sequences.

    Intervals and tests resample sentences. A cell's samples are the sentences that hold it.

    Parameters
    ----------
    y_true, y_pred : list, array, generator or str
        A ragged or padded sequence of tags for each sentence, or a list column of ``data``.
    level : {"token", "span"}, default "token"
        ``"span"`` reads BIO, BIOES or BILOU tags. Its classes are the span types, then
        ``"(wrong boundary)"`` and ``"(no span)"``. An ``I-`` tag that continues no span of its
        type starts one, as in the CoNLL evaluation script.
    tokens : list or str, optional
        The words of each sentence, with or without its padding, in which a sample is marked.
    ignore_index : label, optional
        The tag that marks padding in ``y_true``, such as -100.
    labels, display_labels
        The tags and their names, at either level. Spans are read from the names.
    data, cluster, render
        As in :meth:`from_predictions`, with one row or value for each sentence.
    pos_label, cell_names, background, hierarchy
        As in :meth:`from_predictions`.

    Returns
    -------
    ConfusionMatrix
        For spans, ``score("f1", average="micro")`` is the exact-match F1.

    Raises
    ------
    ValueError
        If the numbers or the lengths of the sequences differ, or a tag is missing or invalid.
    TypeError
        If a sample is not a sequence.

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix
    >>> y_true, y_pred = [["B-PER", "I-PER", "O", "B-LOC"]], [["B-PER", "O", "O", "B-LOC"]]
    >>> ConfusionMatrix.from_sequences(y_true, y_pred, level="span").score("f1", average="micro")
    0.5
    """
    validate_choice("level", level, ("token", "span"))
    return _build_matrix("tokens" if level == "token" else "spans", locals())
