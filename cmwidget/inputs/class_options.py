"""Parse the options that describe the classes: ``background`` and ``hierarchy``."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from cmwidget._formatting import format_list, format_suggestion
from cmwidget._typing import Label
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.hierarchy import Hierarchy, SuperclassPath, build_hierarchy
from cmwidget.inputs.labels import normalize_label, sort_naturally


def apply_class_options(classes: ClassSet, background: Any, hierarchy: Any) -> ClassSet:
    """Validate the options that are not ``None``, and return a class set that has them."""
    if background is not None:
        classes = replace(classes, background_labels=_parse_background(background, classes))
    if hierarchy is not None:
        classes = replace(classes, hierarchy=parse_hierarchy(hierarchy, classes))
    return classes


def _is_collection(value: Any) -> bool:
    is_scalar = isinstance(value, str | bytes) or getattr(value, "ndim", None) == 0
    return isinstance(value, Iterable) and not is_scalar


def _parse_background(background: Any, classes: ClassSet) -> tuple[Label, ...]:
    labels = background if _is_collection(background) else [background]
    indices = {classes.get_index(label, "background") for label in labels}
    indices.update(classes.background_indices)
    if len(indices) == len(classes):
        raise ValueError(
            f"background={background!r} leaves no class to average. List the other classes in "
            "labels=, or omit background."
        )
    return tuple(classes.labels[index] for index in sorted(indices))


def parse_hierarchy(tree: Any, classes: ClassSet) -> Hierarchy | None:
    """Parse nested mappings from superclass names to lists of classes or further mappings.

    A leaf is a label or a display label. Leaves that are not in ``classes`` are skipped, so one
    tree serves every subset of the data.
    """
    if not isinstance(tree, Mapping):
        raise TypeError(
            "hierarchy must map each superclass to its classes, such as "
            f"{{'pet': ['cat', 'dog']}}; got {type(tree).__name__}."
        )
    label_by_name = dict(zip(classes.frame_index, classes.labels, strict=True))
    path_by_label: dict[Label, SuperclassPath] = {}
    for leaf, path in _iterate_leaves(tree, (), set()):
        label = leaf if leaf in classes.index_by_label else label_by_name.get(leaf, leaf)
        if label in path_by_label:
            raise ValueError(
                f"hierarchy repeats the class {leaf!r}, under {path_by_label[label][-1]!r} and "
                f"{path[-1]!r}. List each class once."
            )
        path_by_label[label] = path
    return _build_complete_hierarchy(classes, path_by_label)


def _iterate_leaves(
    node: Any, path: SuperclassPath, superclasses: set[Label]
) -> Iterator[tuple[Label, SuperclassPath]]:
    if isinstance(node, Mapping):
        for key, children in node.items():
            name = normalize_label(key)
            if name is None:
                raise ValueError(f"hierarchy has the superclass {key!r}. Give it a name.")
            if name in superclasses:
                raise ValueError(f"hierarchy repeats the superclass {name!r}. Use unique names.")
            superclasses.add(name)
            yield from _iterate_leaves(children, (*path, name), superclasses)
        return
    if not _is_collection(node):
        raise TypeError(
            f"hierarchy maps {path[-1]!r} to {node!r:.40}. Map each superclass to a list of "
            "classes or to a mapping, such as {'pet': ['cat', 'dog']}."
        )
    for child in sort_naturally(node) if isinstance(node, set | frozenset) else node:
        if _is_collection(child):
            yield from _iterate_leaves(child, path, superclasses)
        else:
            yield normalize_label(child), path


def _build_complete_hierarchy(
    classes: ClassSet, path_by_label: Mapping[Label, SuperclassPath]
) -> Hierarchy | None:
    """Return the tree, which may omit only background, padding and the class of missing labels."""
    accounted = {*path_by_label, *classes.background_labels, *classes.padding_labels, None}
    pairs = list(zip(classes.labels, classes.frame_index, strict=True))
    if omitted := [name for label, name in pairs if label not in accounted]:
        unused = [label for label in path_by_label if label not in classes.index_by_label]
        has_similar = format_suggestion(str(omitted[0]), map(str, unused))
        remark = f" It lists {format_list(unused)}, which no sample has." if has_similar else ""
        raise ValueError(
            f"hierarchy omits {format_list(omitted)}.{remark} List every class under one "
            "superclass."
        )
    return build_hierarchy(classes.labels, path_by_label)


def merge_class_options(classes: ClassSet, class_sets: Sequence[ClassSet]) -> ClassSet:
    """Return ``classes``, the union of ``class_sets``, with their background and hierarchy."""
    if len({x.has_true_negatives for x in class_sets}) > 1:
        raise ValueError("A matrix of spans can be combined only with another matrix of spans.")
    if len(units := {x.sample_unit for x in class_sets}) > 1:
        raise ValueError(
            f"These matrices count different units ({format_list(sorted(units))}), so they cannot "
            "be combined. Create them with the same constructor."
        )
    background = {label for x in class_sets for label in x.background_labels}
    for class_set in class_sets:
        conflicts: Collection[Label] = background.intersection(class_set.labels).difference(
            class_set.background_labels
        )
        if conflicts and class_set.background_labels:
            raise ValueError(
                f"{format_list(conflicts)} is background in one matrix and not in another. Give "
                "them the same background."
            )
    if not class_sets[0].has_true_negatives:
        # The classes of span errors stay after the span types.
        last = class_sets[0].labels[-2:]
        classes = replace(classes, labels=(*(x for x in classes.labels if x not in last), *last))
    classes = replace(
        classes,
        background_labels=tuple(x for x in classes.labels if x in background),
        has_true_negatives=class_sets[0].has_true_negatives,
        hierarchy=None,
        sample_unit=units.pop(),
    )
    path_by_label: dict[Label, SuperclassPath] = {}
    parent_paths: dict[Label, SuperclassPath] = {}
    for hierarchy in filter(None, (x.hierarchy for x in class_sets)):
        for merged, paths in (
            (path_by_label, hierarchy.path_by_label),
            (parent_paths, hierarchy.superclass_paths),
        ):
            for label, path in paths.items():
                if merged.setdefault(label, path) != path:
                    raise ValueError(
                        f"{label!r} has different superclasses in the matrices. Give them the "
                        "same hierarchy."
                    )
    if not path_by_label:
        return classes
    return replace(classes, hierarchy=_build_complete_hierarchy(classes, path_by_label))
