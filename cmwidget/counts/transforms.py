"""Derived count tables: merged classes, edited cells and other prevalences."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from cmwidget._formatting import format_list
from cmwidget._typing import Array, Label
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.sparse_cells import SparseCells, coalesce_cells
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.hierarchy import Hierarchy
from cmwidget.inputs.labels import normalize_label, parse_unique_labels
from cmwidget.inputs.numeric import check_weight_scale


def merge_classes(
    classes: ClassSet, groups: Mapping[Label, Iterable[Label]]
) -> tuple[Array, ClassSet]:
    """Return the new index of each class, and the merged classes.

    A group takes the position of its first class.
    """
    group_by_index = _parse_class_groups(classes, groups)
    if conflicts := _find_unmerged_names(classes, group_by_index) & set(group_by_index.values()):
        raise ValueError(
            f"{format_list(conflicts)} is already a class that is not being merged. List it in its "
            "group, or give the group another name."
        )
    return _merge_class_groups(classes, group_by_index, range(len(classes)))


def collapse_hierarchy(
    classes: ClassSet, level: int, superclasses: Iterable[Label] | None
) -> tuple[Array, ClassSet]:
    """Merge ``superclasses`` or else those at ``level``. The result is in the order of the tree."""
    hierarchy = get_hierarchy(classes)
    if superclasses is None:
        folded: Collection[Label] = hierarchy.get_superclasses_at(level)
    else:
        folded = parse_unique_labels(superclasses, "superclasses")
    group_by_index = hierarchy.find_folded_ancestors(folded)
    used_names = _find_unmerged_names(classes, group_by_index)
    # Beside unfolded classes, a numbered superclass would be read as one of them.
    label_by_group = {
        name: f"superclass {name}"
        for name in folded
        if name in used_names or (used_names and not isinstance(name, str))
    }
    return _merge_class_groups(
        classes, group_by_index, hierarchy.class_order.tolist(), label_by_group
    )


def get_hierarchy(classes: ClassSet) -> Hierarchy:
    """Return the hierarchy of ``classes``, or raise ``ValueError`` if they have none."""
    if classes.hierarchy is None:
        raise ValueError(
            "This matrix has no superclasses. Create it with hierarchy=, such as "
            "{'pet': ['cat', 'dog'], 'wild': ['fox']}, or call merge_classes."
        )
    return classes.hierarchy


def _find_unmerged_names(classes: ClassSet, group_by_index: Mapping[int, Label]) -> set[Label]:
    unmerged = (index for index in range(len(classes)) if index not in group_by_index)
    return {x for index in unmerged for x in (classes.labels[index], classes.names[index])}


def _merge_class_groups(
    classes: ClassSet,
    group_by_index: Mapping[int, Label],
    class_order: Iterable[int],
    label_by_group: Mapping[Label, Label] = frozendict(),
) -> tuple[Array, ClassSet]:
    unmerged = [index for index in range(len(classes)) if index not in group_by_index]
    new_labels = list(classes.labels)
    for index, name in group_by_index.items():
        new_labels[index] = label_by_group.get(name, name)
    display_names = {classes.labels[index]: classes.names[index] for index in unmerged}
    labels = tuple(dict.fromkeys(new_labels[index] for index in class_order))
    index_by_label = {label: index for index, label in enumerate(labels)}
    class_map = np.array([index_by_label[label] for label in new_labels], np.intp)
    positive_index = classes.positive_index
    return class_map, ClassSet(
        labels=labels,
        is_order_declared=_preserves_order(classes, class_map),
        # An unlabelled table's row index must not become a label, and thus a positive class.
        has_labels=classes.has_labels or not unmerged or labels != tuple(range(len(labels))),
        display_names=display_names if classes.display_names else None,
        explicit_pos_label=None if positive_index is None else new_labels[positive_index],
        cell_names=classes.cell_names,
        background_labels=_merge_background(classes, new_labels),
        has_true_negatives=classes.has_true_negatives,
        sample_unit=classes.sample_unit,
        hierarchy=classes.hierarchy
        and classes.hierarchy.merge_classes(group_by_index, new_labels, labels),
    )


def _merge_background(classes: ClassSet, new_labels: Sequence[Label]) -> tuple[Label, ...]:
    """Return the merged classes that hold only background, or keep a background class's label."""
    background = set(classes.background_labels)
    pairs = list(zip(classes.labels, new_labels, strict=True))
    foreground = {new_label for label, new_label in pairs if label not in background}
    merged = {new_labels[index]: classes.labels[index] for index in classes.background_indices}
    if not classes.has_true_negatives and (merged.keys() != background or foreground & background):
        raise ValueError(
            f"{format_list(classes.background_labels)} hold the errors of spans, and cannot be "
            "merged. Merge only span types."
        )
    labels = tuple(label for label in merged if label not in foreground or label in background)
    return labels if foreground.difference(labels) else ()


def _parse_class_groups(classes: ClassSet, groups: Any) -> dict[int, Label]:
    """Return the group name of each class index that ``groups`` lists."""
    if not isinstance(groups, Mapping):
        raise TypeError('merge_classes takes a mapping such as {"pets": ["cat", "dog"]}.')
    group_by_index: dict[int, Label] = {}
    for name, members in groups.items():
        # Unlike labels=, a group has no order, so it may be a set.
        is_set = isinstance(members, set | frozenset)
        labels = parse_unique_labels(list(members) if is_set else members, f"The group {name!r}")
        if not labels:
            raise ValueError(f"The group {name!r} is empty. List the classes that it merges.")
        for label in labels:
            index = classes.get_index(label, f"In {name!r}, class")
            if index in group_by_index:
                raise ValueError(
                    f"{classes.labels[index]!r} is in both {group_by_index[index]!r} and "
                    f"{name!r}. Put each class in one group."
                )
            group_by_index[index] = normalize_label(name)
    return group_by_index


def _preserves_order(classes: ClassSet, class_map: Array) -> bool:
    """Return whether ``classes`` are ordinal and ``class_map`` is monotonic in their order."""
    if len(classes) <= 2 or (ordinal_values := classes.get_ordinal_values()) is None:
        return False
    steps = np.diff(class_map[np.argsort(ordinal_values)])
    return bool((steps >= 0).all() or (steps <= 0).all())


def validate_proportion(value: Any, name: str) -> float:
    """Return the argument ``name`` as a float in [0, 1]."""
    if not isinstance(value, Real) or isinstance(value, bool) or not 0 <= float(value) <= 1:
        raise ValueError(f"{name}={value!r} must be a proportion from 0 to 1: 5% is 0.05.")
    return float(value)


def _validate_total(total: Any) -> float:
    if not isinstance(total, Real) or not 0 < float(total) < np.inf:
        raise ValueError(f"total={total!r} must be a finite number above 0, such as 1000.")
    check_weight_scale(np.array(float(total)), "total")
    return float(total)


def replace_count(count_table: CountTable, actual: int, predicted: int, count: float) -> CountTable:
    """Return the table with one cell set to ``count``, and without its squared weights."""
    if not 0 <= count <= 1e12:
        raise ValueError(
            f"count must be in [0, 1e12]; got {count:g} for cell (actual={actual}, "
            f"predicted={predicted})."
        )
    cells, class_count = count_table.cells, count_table.class_count
    others = cells.select_cells(count_table.cell_keys != actual * class_count + predicted)
    values = np.append(others.values, count)
    # Weights and expected counts can be integral too, and are still not sample counts.
    replaces_fraction = (
        cells.squared_weight_sums is None and count_table.get_count(actual, predicted) % 1 != 0
    )
    if count_table.clusters:
        # The edited samples belong to no cluster, so the table must have no sample size.
        values = values.astype(float)
    elif (cells.has_integer_counts or replaces_fraction) and not (values % 1).any():
        values = values.astype(np.int64)
    rows, columns = np.append(others.actual, actual), np.append(others.predicted, predicted)
    return CountTable(
        cells=coalesce_cells(rows, columns, values, None, class_count), classes=count_table.classes
    )


def _round_expected_counts(values: Array) -> Array:
    """Round to 13 significant digits, so that rounding error does not print 9 as 9.000."""
    return np.array([float(f"{x:.13g}") for x in values.tolist()])


def rescale_to_prevalence(
    count_table: CountTable, prevalence: float, pos_label: Label, total: float | None
) -> CountTable:
    """Scale the positive row to ``prevalence``, and all other rows by one common factor."""
    prevalence = validate_proportion(prevalence, "prevalence")
    classes = count_table.classes.apply_display_options(None, pos_label)
    if (positive_index := classes.positive_index) is None:
        raise ValueError(
            "prevalence is the proportion of one class. Pass pos_label= with one of "
            f"{format_list(classes.labels)}."
        )
    if not classes.has_true_negatives:
        raise ValueError("A matrix of spans has no true negatives, and so no prevalence.")
    cells = count_table.cells
    is_positive = cells.actual == positive_index
    if not is_positive.any() or is_positive.all():
        quantifier, rate = ("Every", "specificity") if is_positive.any() else ("No", "sensitivity")
        raise ValueError(
            f"{quantifier} sample has the actual class {classes.format_class_name(positive_index)},"
            f" so {rate} is unknown. Use data with both positive and negative samples."
        )
    factors = np.where(
        is_positive,
        prevalence / cells.values[is_positive].sum(),
        (1 - prevalence) / cells.values[~is_positive].sum(),
    )
    total = count_table.total if total is None else _validate_total(total)
    values = _round_expected_counts(cells.values * factors * total)
    cells = coalesce_cells(cells.actual, cells.predicted, values, None, len(classes))
    return replace(count_table, cells=cells, classes=classes, clusters=None)


def build_binary_cells(values: Array, squared_weight_sums: Array | None = None) -> SparseCells:
    """Return the cells of a 2 x 2 matrix from its four ``values`` in row-major order."""
    rows, columns = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
    return coalesce_cells(rows, columns, values, squared_weight_sums, 2)


def build_from_rates(
    *,
    sensitivity: float,
    specificity: float,
    prevalence: float,
    total: float,
    labels: Sequence[Label],
    cell_names: Mapping[str, str] | None,
) -> CountTable:
    """Return the expected counts of a binary test. The first of ``labels`` is positive."""
    sensitivity = validate_proportion(sensitivity, "sensitivity")
    specificity = validate_proportion(specificity, "specificity")
    prevalence = validate_proportion(prevalence, "prevalence")
    labels = parse_unique_labels(labels, "labels")
    if len(labels) != 2:
        raise ValueError(f"labels has {len(labels)} classes. Pass two, the positive one first.")
    rates = np.array([sensitivity, 1 - sensitivity, 1 - specificity, specificity])
    values = rates * np.repeat([prevalence, 1 - prevalence], 2) * _validate_total(total)
    classes = ClassSet(labels=tuple(labels), is_order_declared=True)
    return CountTable(
        cells=build_binary_cells(_round_expected_counts(values)),
        classes=classes.apply_display_options(None, labels[0], cell_names),
    )
