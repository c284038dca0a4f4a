"""Count segmentation masks in constant memory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import replace
from typing import Any

import numpy as np
lazy from tqdm.auto import tqdm

from cmwidget._typing import Array, Label
from cmwidget.counts.nested_samples import MaskMarker
from cmwidget.counts.nested_table import NestedRows
from cmwidget.counts.sparse_cells import count_pairs
from cmwidget.inputs.columns import encode_column
from cmwidget.inputs.label_encoding import MISSING_INDEX, encode_labels
from cmwidget.inputs.masks import (
    get_indexable_masks,
    iterate_masks,
    resolve_ignore_index,
    validate_ignore_index,
)

#: The mean run length from which counting runs is faster than counting pixels.
_MIN_RUN_LENGTH = 3
#: Small masks are counted together, up to this many pixels, to share the overhead of each call.
_BATCH_PIXEL_COUNT = 1 << 17


def count_masks(
    containers: Mapping[str, Any], ignore_index: Any, labels: Sequence[Label] | None
) -> NestedRows:
    """Return a row for each image and each combination of values that its masks have."""
    validate_ignore_index(ignore_index)
    images = tqdm(iterate_masks(containers), "Counting masks", unit="mask", delay=2, leave=False)
    tables, image_count = [], 0
    for batch in _batch_masks(images):
        tables.append(table := _count_batch(batch, list(containers)))
        table[:, 0] += image_count
        image_count += len(batch)
    if not tables:
        raise ValueError("y_true has no masks. If it is an exhausted generator, create it again.")
    table = np.concatenate(tables)
    locations = table[:, 1:]
    values = locations[:, :-1]
    ignore_index = resolve_ignore_index(ignore_index, values, labels)
    is_ignore_index = values == ignore_index
    is_dropped = is_ignore_index[:, 0]
    if is_dropped.all():
        raise ValueError(f"y_true has no pixel to count with ignore_index={ignore_index}.")

    has_class = ~is_ignore_index & ~is_dropped[:, None]
    classes, class_indices = encode_labels(
        {name: values[has_class[:, i], i] for i, name in enumerate(containers)},
        None if labels is None else [label for label in labels if label != ignore_index],
    )
    # A counted pixel that is predicted as ignore_index has a class after all the others.
    columns = np.where(is_dropped, MISSING_INDEX, np.full(values.T.shape, len(classes)))
    columns[has_class.T] = np.concatenate(class_indices)
    masks = get_indexable_masks(containers)
    return NestedRows(
        classes=replace(classes, sample_unit="pixel"),
        columns=list(columns),
        source_indices=table[:, 0],
        source_length=image_count,
        counts=locations[:, -1],
        is_dropped=is_dropped if is_dropped.any() else None,
        unlabeled_value=ignore_index if (columns == len(classes)).any() else None,
        locations=locations,
        marker=None if masks is None else MaskMarker(masks=masks),
    )


def _batch_masks(images: Iterable[list[Array]]) -> Iterator[list[list[Array]]]:
    """Yield the flat masks of one large image, or of consecutive small ones."""
    batch: list[list[Array]] = []
    pixel_count = 0
    for masks in images:
        if batch and pixel_count + masks[0].size > _BATCH_PIXEL_COUNT:
            yield batch
            batch, pixel_count = [], 0
        if masks[0].size > _BATCH_PIXEL_COUNT // 4 and not batch:
            yield [[mask.ravel() for mask in masks]]
        else:
            # A generator can overwrite the array that it yielded.
            batch.append([mask.flatten() for mask in masks])
            pixel_count += masks[0].size
    if batch:
        yield batch


def _count_batch(batch: list[list[Array]], names: list[str]) -> Array:
    """Return a row for each image and combination of values: its index, the values, their count."""
    columns = batch[0]
    if len(batch) > 1:
        image_indices = np.arange(len(batch), dtype=np.min_scalar_type(len(batch)))
        columns = [image_indices.repeat([len(masks[0]) for masks in batch])]
        columns += map(np.concatenate, zip(*batch, strict=True))
        return _count_combinations(columns, ["the image indices", *names])
    return np.insert(_count_combinations(columns, names), 0, 0, axis=1)


def _count_combinations(columns: list[Array], names: list[str]) -> Array:
    """Return a row for each combination of values in ``columns``: the values, then their count."""
    pixel_count, run_lengths = len(columns[0]), None
    is_run_start = np.zeros(pixel_count, bool)
    is_run_start[:1] = True
    for column in columns:
        is_run_start[1:] |= column[1:] != column[:-1]
    if np.count_nonzero(is_run_start) * _MIN_RUN_LENGTH <= pixel_count:
        starts = np.flatnonzero(is_run_start)
        run_lengths = np.diff(starts, append=pixel_count)
        columns = [column.take(starts) for column in columns]
    first, *others, last = map(encode_column, columns, names, strict=True)
    codes, combinations = first.codes, np.asarray(first.values, np.int64)[:, None]
    for other in others:
        keys = codes.astype(np.int64) * len(other.values) + other.codes
        if len(combinations) * len(other.values) <= _BATCH_PIXEL_COUNT:
            is_used = np.bincount(keys) > 0
            used_keys, codes = np.flatnonzero(is_used), (is_used.cumsum() - 1)[keys]
        else:
            used_keys, codes = np.unique(keys, return_inverse=True)
        previous, current = np.divmod(used_keys, len(other.values))
        combinations = np.c_[combinations[previous], np.asarray(other.values, np.int64)[current]]
    cells = count_pairs(codes, last.codes, (len(combinations), len(last.values)), run_lengths)
    last_values = np.asarray(last.values, np.int64)[cells.predicted]
    return np.column_stack([combinations[cells.actual], last_values, cells.values])
