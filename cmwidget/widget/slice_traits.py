"""The traits that hold a slice search's result, and show one slice in place of the whole matrix."""

from numbers import Integral
from typing import Any, override

import numpy as np
import traitlets

from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.analysis.slices import Slices
from cmwidget.widget.folding import FoldingTraits
from cmwidget.widget.probability_traits import ProbabilityTraits
from cmwidget.widget.traits import ParsedTrait, parse_trait, validate_type
lazy from cmwidget.stats.slicing.objective import build_slice_objective


class SliceTraits(ProbabilityTraits, FoldingTraits):
    """A mixin in which an open slice's matrix is the `source_matrix`."""

    slices = ParsedTrait[Slices | None]()
    slice_index = ParsedTrait[int | None]()

    @property
    def unsliced_matrix(self) -> ConfusionMatrix:
        """The matrix of all samples, which differs from `matrix` while a slice is open."""
        return self.source_matrix if self.slices is None else self.slices.matrix

    @parse_trait("slices")
    def _parse_slices(self, value: object) -> Slices | None:
        remedy = "Create one with ConfusionMatrix.find_slices."
        return None if value is None else validate_type("slices", value, Slices, remedy)

    @parse_trait("slice_index")
    def _parse_slice_index(self, value: object) -> int | None:
        slice_count = len(self.slices or ())
        if value is None:
            return None
        if not isinstance(value, Integral) or not 0 <= int(value) < slice_count:
            raise ValueError(
                f"slice_index must be None or an integer in [0, {slice_count}), the number of "
                f"slices; got {value!r}."
            )
        return int(value)

    def _get_expected_matrix(self) -> ConfusionMatrix:
        if self.slices is None or self.slice_index is None:
            return self.unsliced_matrix
        return self.slices[self.slice_index].matrix

    def _is_showing(self, matrix: ConfusionMatrix) -> bool:
        """Return whether the `matrix` trait is `matrix`, or a subset of it by confidence."""
        is_subset = self.matrix is self._subset_matrix and self.source_matrix is matrix
        return is_subset or self.matrix is matrix

    @override
    def get_conditions(self) -> list[str]:
        if self.slices is None or self.slice_index is None:
            return super().get_conditions()
        return [self.slices[self.slice_index].description, *super().get_conditions()]

    @override
    def describe_subset(self) -> str:
        # A description holds column values, which saved output must not.
        prefix = "" if self.slice_index is None else f"in slice {self.slice_index + 1}: "
        return prefix + super().describe_subset()

    @override
    def fold_input[T](self, value: T) -> T:
        # A slice has the classes that were searched, and must not replace the unfolded input.
        is_slice = self.slice_index is not None and value is self._get_expected_matrix()
        return value if is_slice else super().fold_input(value)

    @traitlets.observe("slices")
    def _close_previous_slice(self, change: Any) -> None:
        slices, index = self.slices, self.slice_index
        was_open = index is not None and self._is_showing(change.old[index].matrix)
        if slices is not None and self.folded and slices.matrix is not self._folded_input:
            # These slices are of another matrix, which is shown as it was searched.
            with self.hold_trait_notifications():
                self.slices, self.slice_index = None, None
            self.folded = ()
            self.slices = slices
            return
        self.slice_index = None
        if slices is not None:
            self.matrix = slices.matrix
        elif was_open:
            self.matrix = change.old.matrix

    @traitlets.observe("slice_index")
    def _open_slice(self, change: Any) -> None:
        if self.slices is not None:
            self.matrix = self._get_expected_matrix()
        if self.slice_index is not None:
            cells = self.count_table.cells
            # The largest cell that the metric uses, and an error if there is one.
            is_used = build_slice_objective(self.count_table, self.query).is_in_population
            index = np.lexsort((cells.values, cells.actual != cells.predicted, is_used))[-1]
            self.selected = [self.get_label_pair((cells.actual[index], cells.predicted[index]))]

    @traitlets.observe("matrix")
    def _discard_slices(self, change: Any) -> None:
        """Discard the slices of a replaced matrix. An edit of the counts can be undone."""
        is_edit = self.editable and not self.matrix.has_samples
        if self.slices is not None and not (
            is_edit or self._is_showing(self._get_expected_matrix())
        ):
            self.slices = None
