"""Inference of one class set from the labels of several arguments, or of several matrices."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from cmwidget._formatting import format_list
from cmwidget._typing import Array, Label
from cmwidget.inputs.class_options import merge_class_options
from cmwidget.inputs.class_set import ClassSet, find_covering_order
from cmwidget.inputs.columns import EncodedColumn
from cmwidget.inputs.label_sets import (
    LabelSets,
    check_comparable_types,
    check_same_encoding,
    describe_label_sets,
)
from cmwidget.inputs.labels import (
    NUMERIC_TYPES,
    build_scores_error,
    check_class_count,
    check_distinct_labels,
    is_blank,
    sort_naturally,
)

ESTIMATOR_CLASSES = "the estimator's classes_"
_DECLARATION_REMEDY = "list both in labels= if they are different classes"
#: The results of np.array and astype(str) for a missing value among strings.
_MISSING_VALUE_STRINGS = ("nan", "<NA>")


def _build_declared_class_set(label_sets: LabelSets, declared: Sequence[Label]) -> ClassSet:
    declared_set = set(declared)
    for name, labels in label_sets:
        if undeclared := [x for x in labels if x not in declared_set and x is not None]:
            if type(undeclared[0]) is float and float not in map(type, declared):
                raise build_scores_error(name, undeclared[0])
            raise ValueError(
                f"{name} holds {format_list(undeclared)}, which labels= ({format_list(declared)}) "
                "does not list. Add every class to labels, or filter those samples out first."
            )
    if None not in declared_set and any(None in labels for _, labels in label_sets):
        declared = [*declared, None]
    if not declared:
        raise ValueError("labels is empty. List the classes, or omit it.")
    return ClassSet(tuple(declared), is_order_declared=True)


def _build_sorted_class_set(labels: Collection[Label]) -> ClassSet:
    """Sort ``labels``, and add the absent class if the only one is 0 or 1."""
    padding: tuple[Label, ...] = ()
    if len(labels) == 1:
        [label] = labels
        if type(label) in NUMERIC_TYPES and label in (0, 1):
            padding = (type(label)(not label),)
    return ClassSet(tuple(sort_naturally([*labels, *padding])), padding_labels=padding)


def _validate_undeclared_labels(
    all_labels: Collection[Label], label_sets: LabelSets, columns: Sequence[EncodedColumn]
) -> None:
    """Raise on scores, incompatible types, spelling variants and stringified missing values."""
    types = set(map(type, all_labels))
    categories = {x for column in columns if column.is_declared for x in column.categories}
    if float in types:
        for name, labels in label_sets:
            for label in labels:
                if type(label) is float and label not in categories:
                    raise build_scores_error(name, label)
    has_mixed_types = len(types - {type(None)}) > 1
    if has_mixed_types:
        check_comparable_types(label_sets)
    (_, actual), *others = label_sets
    shared = {label for _, labels in others for label in labels}.intersection(actual)
    # An unnamed column holds a table's headings, which declare an order but no spelling.
    declared = {x for c in columns if c.is_declared and c.name for x in c.categories}
    context = describe_label_sets(label_sets) if has_mixed_types else ""
    check_distinct_labels(all_labels, declared, _DECLARATION_REMEDY, shared, context)
    for text in _MISSING_VALUE_STRINGS:
        if text in all_labels and text not in shared and text not in categories:
            raise ValueError(
                f"The text {text!r} looks like a missing value that was converted to a string. "
                "Replace it with None, or list it in labels= if it is a class."
            )


def infer_class_set(
    label_sets: LabelSets,
    labels: Sequence[Label] | None = None,
    columns: Sequence[EncodedColumn] = (),
    counts: Array | None = None,
) -> ClassSet:
    """Return the classes of ``label_sets``: ``labels`` if given, otherwise their sorted union.

    The categories of ``columns`` add unused classes and, if declared, define the order.
    ``counts`` holds the number of samples in each row of ``columns``, or is ``None`` for one.
    """
    if labels is not None:
        return _build_declared_class_set(label_sets, labels)
    union = dict.fromkeys([label for _, label_set in label_sets for label in label_set])
    for column in columns:
        if column.categories:
            union |= dict.fromkeys(x for x in column.categories if not is_blank(x))
    check_class_count(len(union), "The data")
    if not union:
        raise ValueError("There are no samples. To get a matrix of zeros, pass labels=.")
    types = set(map(type, union))
    if types != {int}:
        _validate_undeclared_labels(union, label_sets, columns)
        if bool in types and int in types:
            union = dict.fromkeys(int(x) if type(x) is bool else x for x in union)
    # An estimator's classes_ include every class that it predicts, so they replace y_pred.
    actual, *others = label_sets
    estimator_sets = [(name, classes) for name, classes in others if name == ESTIMATOR_CLASSES]
    check_same_encoding([actual, *(estimator_sets or others)], columns, counts)
    orders = [column.categories for column in columns if column.is_declared]
    order = find_covering_order(orders) if orders else None
    if order is not None and union.keys() <= {*order, None}:
        return ClassSet((*order, None) if None in union else tuple(order), is_order_declared=True)
    return _build_sorted_class_set(union)


def _merge_display_names(class_sets: Sequence[ClassSet]) -> dict[Label, str]:
    name_by_label: dict[Label, str] = {}
    for classes in class_sets:
        for label, name in (classes.display_names or {}).items():
            if name_by_label.setdefault(label, name) != name:
                raise ValueError(
                    f"Label {label!r} is named {name_by_label[label]!r} in one matrix and "
                    f"{name!r} in another. Give them the same display_labels."
                )
    return name_by_label


def _merge_labels(class_sets: Sequence[ClassSet], pos_label: Label) -> ClassSet:
    label_lists = [
        [x for x in classes.labels if x not in classes.padding_labels or x == pos_label]
        for classes in class_sets
    ]
    union = dict.fromkeys(label for labels in label_lists for label in labels)
    if orders := [classes.labels for classes in class_sets if classes.is_order_declared]:
        covering_order = find_covering_order(orders)
        order = covering_order or orders[0]
        if len(order) == len(union):
            return ClassSet(tuple(order), is_order_declared=covering_order is not None)
    check_class_count(len(union), "The sum")
    first, *others = label_lists
    check_comparable_types([("one matrix", first), *(("another", labels) for labels in others)])
    longest = max(label_lists, key=len)
    check_distinct_labels(union, set(longest), _DECLARATION_REMEDY)
    return _build_sorted_class_set(union)


def merge_class_sets(class_sets: Sequence[ClassSet]) -> ClassSet:
    """Return the class set of several matrices that are added or displayed together."""
    unlabeled_sizes = {None if classes.has_labels else len(classes) for classes in class_sets}
    if len(unlabeled_sizes) > 1:
        raise ValueError(
            "A table without labels can be combined only with another of its size. Give each its "
            "labels=."
        )
    pos_labels = {classes.explicit_pos_label for classes in class_sets} - {None}
    if len(pos_labels) > 1:
        raise ValueError(
            f"The matrices have different positive classes: {format_list(pos_labels)}. "
            "Give them one pos_label."
        )
    pos_label = next(iter(pos_labels), None)
    display_names = _merge_display_names(class_sets)
    merged = replace(
        _merge_labels(class_sets, pos_label) if class_sets[0].has_labels else class_sets[0],
        display_names=display_names or None,
        explicit_pos_label=pos_label,
        cell_names=next((classes.cell_names for classes in class_sets if classes.cell_names), None),
    )
    return merge_class_options(merged, class_sets)
