"""A tree of superclasses over the classes of a matrix."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np

from cmwidget._formatting import format_list
from cmwidget._typing import Array, Label

#: The superclasses of a class, from the top level down.
type SuperclassPath = tuple[Label, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class Hierarchy:
    """The superclasses of each class. Superclass names are unique."""

    labels: tuple[Label, ...]
    #: The path of every label, and of no other, in the order in which the user listed them.
    path_by_label: Mapping[Label, SuperclassPath]

    @cached_property
    def paths(self) -> tuple[SuperclassPath, ...]:
        """The path of each class index."""
        return tuple(self.path_by_label[label] for label in self.labels)

    @cached_property
    def superclass_paths(self) -> dict[Label, SuperclassPath]:
        """The path above each superclass, in depth-first order."""
        return {
            name: path[:level]
            for path in dict.fromkeys(self.paths[index] for index in self.class_order.tolist())
            for level, name in enumerate(path)
        }

    @cached_property
    def class_order(self) -> Array:
        """The class indices in depth-first order, in which each superclass is contiguous."""
        first_ranks: dict[Label, int] = {}
        sort_keys = {
            label: (*(first_ranks.setdefault(name, rank) for name in path), rank)
            for rank, (label, path) in enumerate(self.path_by_label.items())
        }
        return np.array(sorted(range(len(self.labels)), key=lambda i: sort_keys[self.labels[i]]))

    @cached_property
    def top_level_indices(self) -> Array:
        """An index of each class's top-level superclass. A class with none has its own index."""
        indices: dict[Label, int] = {}
        return np.array(
            [indices.setdefault(x[0], index) if x else index for index, x in enumerate(self.paths)]
        )

    @property
    def depth(self) -> int:
        """The number of levels, including that of the deepest classes."""
        return max(map(len, self.paths)) + 1

    def get_superclasses_at(self, level: int) -> list[Label]:
        """Return the superclasses at ``level``, where 1 is the top."""
        if not isinstance(level, Integral) or not 1 <= level <= self.depth:
            raise ValueError(f"level must be an integer from 1 to {self.depth}; got {level!r}.")
        return [name for name, path in self.superclass_paths.items() if len(path) == level - 1]

    def find_folded_ancestors(self, folded: Collection[Label]) -> dict[int, Label]:
        """Return the outermost of the superclasses ``folded`` for each class index under one."""
        folded = set(folded)
        if unknown := folded - self.superclass_paths.keys():
            raise ValueError(
                f"{format_list(unknown)} is not among the superclasses: "
                f"{format_list(self.superclass_paths)}."
            )
        return {
            index: next(name for name in path if name in folded)
            for index, path in enumerate(self.paths)
            if not folded.isdisjoint(path)
        }

    def merge_classes(
        self,
        group_by_index: Mapping[int, Label],
        new_labels: Sequence[Label],
        labels: Sequence[Label],
    ) -> Hierarchy | None:
        """Return the tree of ``labels``, in which a group is under its common superclasses.

        Class ``i`` becomes ``new_labels[i]``. A group that has a superclass's name replaces it.
        """
        path_by_label: dict[Label, SuperclassPath] = {}
        for index in self.class_order.tolist():
            label, path = new_labels[index], self.paths[index]
            if index in group_by_index and group_by_index[index] in path:
                path = path[: path.index(group_by_index[index])]
            # Superclass names are unique, so the shared names are a prefix.
            path_by_label[label] = tuple(x for x in path_by_label.get(label, path) if x in path)
        return build_hierarchy(labels, path_by_label)


def build_hierarchy(
    labels: Sequence[Label], path_by_label: Mapping[Label, SuperclassPath] | None
) -> Hierarchy | None:
    """Return the tree of ``labels``, or ``None`` if none of them has a superclass."""
    if not path_by_label or not any(path_by_label.get(label) for label in labels):
        return None
    members = set(labels)
    paths = {label: path for label, path in path_by_label.items() if label in members}
    paths |= {label: () for label in labels if label not in paths}
    return Hierarchy(labels=tuple(labels), path_by_label=paths)
