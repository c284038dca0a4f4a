"""The partition of rows by the values of one or several group columns."""

from collections.abc import Sequence

import numpy as np

from cmwidget._typing import Array, Label
from cmwidget.inputs.columns import EncodedColumn
from cmwidget.inputs.factorize import count_codes, downcast_codes
from cmwidget.inputs.labels import (
    check_class_count,
    check_distinct_labels,
    is_blank,
    sort_naturally,
)
from cmwidget.inputs.observed_labels import find_observed_labels


def encode_groups(column: EncodedColumn) -> tuple[list[Label], Array]:
    """Return the groups in display order, and each row's group index.

    Rows with a missing or blank value form the group ``None``.
    """
    observed = find_observed_labels(column, column.codes, None)
    labels = {code: None if is_blank(label) else label for code, label in observed.items()}
    names = dict.fromkeys(labels.values())
    check_class_count(len(names), column.name)
    declared = column.categories if column.is_declared else ()
    check_distinct_labels(names, declared, "make the column an ordered categorical if they differ")
    groups = [name for name in declared if name in names]
    groups += sort_naturally(names.keys() - set(groups))
    index_by_name = {name: index for index, name in enumerate(groups)}
    group_by_code = np.zeros(len(column.values), np.min_scalar_type(len(groups)))
    group_by_code[list(labels)] = [index_by_name[label] for label in labels.values()]
    return groups, group_by_code[column.codes]


def _encode_combinations(columns: Sequence[EncodedColumn]) -> tuple[list[Label], Array]:
    """Return the tuples of values that occur, in display order, and each row's index of them."""
    groups: list[Label] = [()]
    group_indices = np.zeros(len(columns[0].codes), np.uint8)
    for values, value_indices in map(encode_groups, columns):
        key_count = len(groups) * len(values)
        keys = group_indices.astype(np.min_scalar_type(key_count)) * len(values) + value_indices
        if key_count <= len(keys):
            is_used = count_codes(keys, key_count) > 0
            used_keys = np.flatnonzero(is_used)
            group_indices = downcast_codes(is_used.cumsum() - 1, len(used_keys)).take(keys)
        else:
            used_keys, group_indices = np.unique(keys, return_inverse=True)
        check_class_count(len(used_keys), "groups")
        pairs = (divmod(key, len(values)) for key in used_keys.tolist())
        groups = [(*groups[group_index], values[index]) for group_index, index in pairs]
    return groups, group_indices


def find_group_rows(*columns: EncodedColumn) -> dict[Label, Array]:
    """Return the ascending row indices of each group, with the groups in display order.

    With several columns, a group is a tuple of their values.
    """
    if not len(columns[0].codes):
        raise ValueError("The matrix has no samples, so it has no groups.")
    groups, group_indices = (
        encode_groups(*columns) if len(columns) == 1 else _encode_combinations(columns)
    )
    boundaries = np.cumsum(count_codes(group_indices, len(groups)))[:-1]
    rows = np.split(np.argsort(group_indices, kind="stable"), boundaries)
    return dict(zip(groups, rows, strict=True))
