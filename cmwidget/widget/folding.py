"""The ``folded`` trait, which replaces a view's input by one with merged superclasses."""

from collections.abc import Iterable
from typing import Any, ClassVar

import traitlets

from cmwidget._typing import Label
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.transforms import get_hierarchy
from cmwidget.inputs.labels import normalize_label
from cmwidget.widget.traits import MatrixTraits, ParsedTrait, parse_trait


class FoldingTraits(MatrixTraits):
    """A mixin whose input trait holds the folded form of the value that was assigned to it."""

    folded = ParsedTrait[tuple[Label, ...], Iterable[Label] | None](())

    #: The trait whose parser calls ``fold_input``. Its values have ``collapse_hierarchy``.
    input_name: ClassVar[str]
    _unfolded_input: Any = None
    _folded_input: Any = None

    def get_count_table(self, value: Any) -> CountTable:
        """Return the displayed counts of a value of the input trait."""
        return value.count_table

    @property
    def unfolded_count_table(self) -> CountTable:
        return self.get_count_table(self._unfolded_input)

    def _get_valid_folded(self) -> tuple[Label, ...]:
        hierarchy = self.unfolded_count_table.classes.hierarchy
        return tuple(x for x in self.folded if hierarchy and x in hierarchy.superclass_paths)

    def fold_input[T](self, value: T) -> T:
        """Keep ``value`` for unfolding, and return it with the superclasses in ``folded``."""
        if value is not self._folded_input:
            self._unfolded_input = self._folded_input = value
            if self.folded and (superclasses := self._get_valid_folded()):
                self._folded_input = self._folded_input.collapse_hierarchy(
                    superclasses=superclasses
                )
        return self._folded_input

    @parse_trait("folded")
    def _parse_folded(self, value: Any) -> tuple[Label, ...]:
        if isinstance(value, str) or not isinstance(value, Iterable | None):
            raise TypeError(f"folded must be a list of superclasses; got {value!r}.")
        names = tuple(dict.fromkeys(map(normalize_label, () if value is None else value)))
        if names:
            get_hierarchy(self.unfolded_count_table.classes).find_folded_ancestors(names)
        return names

    @traitlets.observe("folded")
    def _refold_input(self, change: Any) -> None:
        self._folded_input = None
        setattr(self, self.input_name, self._unfolded_input)

    @traitlets.observe("matrix")
    def _remove_unknown_superclasses(self, change: Any) -> None:
        if self.folded:
            self.folded = self._get_valid_folded()
