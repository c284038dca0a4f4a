"""The classes of a matrix: their labels, their display names, and the positive class."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from cmwidget._formatting import format_list, format_suggestion
from cmwidget._typing import Array, Label
from cmwidget.inputs.hierarchy import Hierarchy
from cmwidget.inputs.labels import NUMERIC_TYPES, format_label, normalize_label, parse_unique_labels

type SampleUnit = Literal["sample", "pixel", "token", "span"]

ROLES = frozendict(tp="true positive", fn="false negative", fp="false positive", tn="true negative")


@dataclass(frozen=True, eq=False)
class ClassSet:
    """The ordered classes of a matrix. A class index is an index into ``labels``."""

    labels: tuple[Label, ...]
    _: KW_ONLY
    #: Whether the user specified the order, which then defines the distance between text labels.
    is_order_declared: bool = False
    #: False for a table without labels, whose indices 0 and 1 do not imply a positive class.
    has_labels: bool = True
    #: The class that is absent from 0/1 data, added so that the matrix is 2 x 2.
    padding_labels: tuple[Label, ...] = ()
    display_names: Mapping[Label, str] | None = None
    explicit_pos_label: Label = None
    cell_names: Mapping[str, str] | None = None
    #: The classes that stay in the matrix and out of every average.
    background_labels: tuple[Label, ...] = ()
    #: False for spans, where the background classes only hold the other classes' errors.
    has_true_negatives: bool = True
    hierarchy: Hierarchy | None = None
    #: What the cells count.
    sample_unit: SampleUnit = "sample"

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def index_by_label(self) -> dict[Label, int]:
        """The class index of each label."""
        return {label: index for index, label in enumerate(self.labels)}

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The display name of each class."""
        custom = self.display_names or {}
        return tuple(custom[x] if x in custom else format_label(x) for x in self.labels)

    @property
    def frame_index(self) -> tuple[Label, ...]:
        """The index for a data frame: the user's display names if any, otherwise the labels."""
        return self.names if self.display_names else self.labels

    @cached_property
    def positive_index(self) -> int | None:
        """The index of ``pos_label``, or of 1 among 0/1 or -1/1, or ``None``."""
        if self.explicit_pos_label is not None:
            return self.index_by_label[self.explicit_pos_label]
        if self.has_labels and len(self) == 2 and set(self.labels) in ({0, 1}, {-1, 1}):
            return self.index_by_label[1]
        return None

    @property
    def background_indices(self) -> tuple[int, ...]:
        """The class index of each of ``background_labels``."""
        return tuple(self.index_by_label[label] for label in self.background_labels)

    @property
    def default_index(self) -> int:
        """A view's initial class: the positive class, or the first that is not background."""
        if self.positive_index is not None:
            return self.positive_index
        return next(i for i, x in enumerate(self.labels) if x not in self.background_labels)

    @property
    def background_note(self) -> str:
        """The notice of background classes that displays show, or an empty string."""
        if not self.background_labels:
            return ""
        names = format_list(self.background_indices, self.format_class_name)
        return f"Background, excluded from averages: {names}."

    @property
    def role_names(self) -> dict[str, str]:
        """The display names of ``tp``, ``fn``, ``fp`` and ``tn``."""
        return {**ROLES, **(self.cell_names or {})}

    def format_class_name(self, class_index: int) -> str:
        """Return a class's name for a sentence, quoted if it could be read as a count."""
        name = self.names[class_index]
        return name if name[:1].isalpha() else f"“{name}”"

    def format_negative_class_name(self, positive_index: int) -> str:
        """Return the name, for a sentence, of all classes other than ``positive_index``."""
        if len(self) == 2:
            return self.format_class_name(1 - positive_index)
        return f"not {self.format_class_name(positive_index)}"

    def get_index(self, label: Label, parameter: str = "label") -> int:
        """Return the index of the class with this label or, if none has it, this display name."""
        label = normalize_label(label)
        if isinstance(label, Hashable) and label in self.index_by_label:
            return self.index_by_label[label]
        if self.display_names and isinstance(label, str) and label in self.names:
            return self.names.index(label)
        suggestion = format_suggestion(str(label), (x for x in self.labels if isinstance(x, str)))
        raise ValueError(
            f"{parameter}={label!r} is not one of the labels: {format_list(self.labels)}."
            f"{suggestion} A class that no sample has must be listed in the matrix's labels=."
        )

    def get_indices(self, labels: Any, parameter: str) -> tuple[int, ...]:
        """Return the class indices of a nonempty collection of distinct labels."""
        if isinstance(labels, str | bytes) or not isinstance(labels, Iterable):
            raise TypeError(f"{parameter} must be a list of class labels; got {labels!r}.")
        indices = [self.get_index(label, parameter) for label in labels]
        if not indices:
            raise ValueError(f"{parameter} is empty. List at least one class label.")
        if len(set(indices)) < len(indices):
            [(index, _)] = Counter(indices).most_common(1)
            raise ValueError(
                f"{parameter} lists {self.labels[index]!r} more than once. List each class once."
            )
        return tuple(sorted(indices) if isinstance(labels, set | frozenset) else indices)

    def get_ordinal_values(self) -> Array | None:
        """Return each class's value on an ordinal scale, or ``None`` if they are unordered."""
        if NUMERIC_TYPES.issuperset(map(type, self.labels)):
            return np.array(self.labels, dtype=float)
        if len(self) <= 2 or (self.is_order_declared and None not in self.index_by_label):
            return np.arange(len(self), dtype=float)
        return None

    def apply_display_options(
        self, display_labels: Any, pos_label: Label, cell_names: Mapping[str, str] | None = None
    ) -> ClassSet:
        """Validate the options that are not ``None``, and return a class set that has them."""
        classes = self
        if display_labels is not None:
            classes = replace(classes, display_names=self._parse_display_labels(display_labels))
            if len(set(classes.names)) < len(self):
                [(duplicate, _)] = Counter(classes.names).most_common(1)
                raise ValueError(
                    f"display_labels gives two classes the name {duplicate!r}. Use distinct "
                    "names, or join the classes with merge_classes."
                )
        if pos_label is not None:
            positive_index = classes.get_index(pos_label, "pos_label")
            classes = replace(classes, explicit_pos_label=self.labels[positive_index])
        if cell_names is not None:
            name_by_role = {str(role).lower(): str(name) for role, name in dict(cell_names).items()}
            if not name_by_role.keys() <= ROLES.keys():
                raise ValueError(
                    f"cell_names has keys {format_list(name_by_role)}. Use {format_list(ROLES)}."
                )
            classes = replace(classes, cell_names=name_by_role)
        return classes

    def _parse_display_labels(self, display_labels: Any) -> dict[Label, str]:
        if not hasattr(display_labels, "items"):
            names = list(map(format_label, parse_unique_labels(display_labels, "display_labels")))
            self._check_name_list(names)
            return dict(zip(self.labels, names, strict=False))
        name_by_label = {
            normalize_label(label): format_label(normalize_label(name))
            for label, name in display_labels.items()
        }
        if name_by_label and name_by_label.keys().isdisjoint(self.labels):
            raise ValueError(
                f"No key of display_labels ({format_list(name_by_label)}) is a label "
                f"({format_list(self.labels)}). Map each label to its name."
            )
        return name_by_label

    def _check_name_list(self, names: list[str]) -> None:
        """Raise unless ``names`` can be paired with the labels by position."""
        default_names = [format_label(x).casefold() for x in self.labels if x is not None]
        if len(names) not in (len(default_names), len(self)):
            raise ValueError(
                f"display_labels has {len(names)} names for {len(self)} labels "
                f"({format_list(self.labels)}). Pass a mapping from label to name, or labels= too."
            )
        if self.is_order_declared:
            return
        casefolded = [name.casefold() for name in names]
        if casefolded != default_names and set(casefolded) == set(default_names):
            raise ValueError(
                f"display_labels ({format_list(names)}) is the labels in another order, and would "
                "misname the rows. To order the classes, pass it as labels= instead."
            )
        text_labels = [label for label in self.labels if isinstance(label, str)]
        if text_labels != sorted(text_labels):
            raise ValueError(
                "A list of display_labels is ambiguous here: the classes are shown as "
                f"{format_list(text_labels)}, and scikit-learn sorts them as "
                f"{format_list(sorted(text_labels))}. Pass a mapping from label to name, or "
                "labels= too."
            )


def find_covering_order(orders: Sequence[Sequence[Label]]) -> Sequence[Label] | None:
    """Return the item of ``orders`` that has all the others as subsequences, if one does."""
    longest = max(orders, key=len)
    for order in orders:
        members = set(order)
        if [label for label in longest if label in members] != list(order):
            return None
    return longest
