"""The traits that narrow a widget's matrix to a reliability bin or to a confidence cutoff."""

from numbers import Integral
from typing import Any, Literal, override

import numpy as np
import traitlets

from cmwidget._typing import Array
from cmwidget._validation import validate_choice
from cmwidget.analysis.abstention import abstain_below, parse_cutoff
from cmwidget.analysis.calibration import Calibration
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.analysis.scored_rows import ScoredRows, has_confidences, has_probabilities
from cmwidget.counts.selection import SampleSelection
from cmwidget.stats.risk_coverage import cast_cutoffs
from cmwidget.widget.traits import MatrixTraits, ParsedTrait, parse_trait, validate_type

type ProbabilityView = Literal["matrix", "calibration", "abstention"]

#: The options of :class:`ProbabilityTraits`, in the order in which they can be set.
PROBABILITY_OPTION_NAMES: tuple[str, ...] = (
    "view",
    "calibration",
    "bin_index",
    "cutoff",
    "show_abstained",
)


class _MatrixTrait(ParsedTrait[ConfusionMatrix]):
    @override
    def set(self, obj: Any, value: ConfusionMatrix) -> None:
        previous = obj.matrix
        super().set(obj, value)
        # traitlets does not notify for an equal matrix, which can have other scores.
        if value is not previous and value == previous:
            obj.update_subset("matrix")


class ProbabilityTraits(MatrixTraits):
    """A mixin that displays a subset of ``source_matrix`` as ``matrix``.

    Any other assignment to ``matrix`` replaces ``source_matrix`` and clears the subset.
    """

    matrix = _MatrixTrait()
    view = ParsedTrait[ProbabilityView]("matrix")
    calibration = ParsedTrait[Calibration | None]()
    bin_index = ParsedTrait[int | None]()
    cutoff = ParsedTrait[float](0.0)
    show_abstained = traitlets.Bool(False)

    source_matrix: ConfusionMatrix
    _subset_matrix: ConfusionMatrix | None = None
    _scored_rows: ScoredRows | None = None
    _is_updating_subset = False

    @property
    def available_views(self) -> list[ProbabilityView]:
        """The values of ``view`` that the scores of ``source_matrix`` allow."""
        if self.editable or not has_probabilities(self.source_matrix):
            return ["matrix"]
        if not has_confidences(self.source_matrix):
            return ["matrix", "calibration"]
        return ["matrix", "calibration", "abstention"]

    @property
    def scored_rows(self) -> ScoredRows:
        """The rows of ``source_matrix``, which cache their confidences."""
        if self._scored_rows is None:
            self._scored_rows = ScoredRows.from_matrix(self.source_matrix, "This view")
        return self._scored_rows

    @property
    def lists_subset(self) -> bool:
        """Whether the listed samples are all those of ``matrix``, since no cell is selected."""
        return not self.selected and (self.bin_index is not None or self.show_abstained)

    @override
    def get_notices(self) -> list[str | None]:
        return [self.source_matrix.count_table.note, self.source_matrix.label_notice]

    @override
    def get_selection_key(self) -> object:
        return self.count_table if self.lists_subset else super().get_selection_key()

    @override
    def select_samples(self) -> SampleSelection:
        return self.matrix.predictions.select() if self.lists_subset else super().select_samples()

    @override
    def describe_outcomes(self, row_indices: Array) -> list[str] | None:
        if self.lists_subset:
            return self.format_outcomes(row_indices)
        return super().describe_outcomes(row_indices)

    @override
    def get_conditions(self) -> list[str]:
        if self.calibration is not None and self.bin_index is not None:
            return [f"probability {self.calibration.bin_names[self.bin_index]}"]
        if self.view == "abstention":
            return [f"confidence {'<' if self.show_abstained else '≥'} {self.cutoff:.12g}"]
        return []

    def describe_subset(self) -> str:
        """Return the line that precedes the explanation in ``repr``, or an empty string."""
        if self.view == "calibration" and (calibration := self.calibration):
            text = f"Calibration of {calibration.subject}: {calibration.summary}\n"
            return text if self.bin_index is None else f"{text}in bin {self.bin_index}: "
        if self.view == "abstention":
            return f"at confidence {'<' if self.show_abstained else '≥'} {self.cutoff:.12g}: "
        return ""

    @parse_trait("view")
    def _parse_view(self, value: Any) -> ProbabilityView:
        validate_choice("view", value, ("matrix", "calibration", "abstention"))
        return self._check_view(value)

    def _check_view(self, view: ProbabilityView) -> ProbabilityView:
        if view not in self.available_views:
            if self.editable:
                raise ValueError(f"view={view!r} requires editable=False.")
            # This raises the error that names the missing input.
            _ = self.scored_rows.confidences
        return view

    @parse_trait("calibration")
    def _parse_calibration(self, value: object) -> Calibration | None:
        if value is None:
            return None
        remedy = "Create one with w.source_matrix.compute_calibration()."
        calibration = validate_type("calibration", value, Calibration, remedy)
        if calibration.matrix is not self.source_matrix:
            raise ValueError(f"calibration belongs to another matrix. {remedy}")
        return calibration

    @parse_trait("bin_index")
    def _parse_bin_index(self, value: Any) -> int | None:
        if value is None:
            return None
        self._check_view("calibration")
        bin_count = len((self.calibration or self.source_matrix.compute_calibration()).bin_sizes)
        if not isinstance(value, Integral) or not -bin_count <= int(value) < bin_count:
            raise ValueError(
                f"bin_index must be None or an integer in [0, {bin_count - 1}]; got {value!r}."
            )
        return int(value) % bin_count

    @parse_trait("cutoff")
    def _parse_cutoff(self, value: object) -> float:
        if cutoff := parse_cutoff(value):
            self._check_view("abstention")
        return cutoff

    @parse_trait("show_abstained")
    def _parse_show_abstained(self, value: bool) -> bool:
        if value:
            self._check_view("abstention")
        return value

    @traitlets.observe("matrix", "editable", *PROBABILITY_OPTION_NAMES)
    def _handle_subset_change(self, change: Any) -> None:
        self.update_subset(change.name)

    def update_subset(self, changed_name: str) -> None:
        """Make the traits and ``matrix`` consistent with the trait ``changed_name``."""
        is_matrix = changed_name == "matrix"
        if self._is_updating_subset or (is_matrix and self.matrix is self._subset_matrix):
            return
        self._is_updating_subset = True
        try:
            self._reconcile_traits(changed_name)
            if not is_matrix and (matrix := self._build_subset()) is not self.matrix:
                self._subset_matrix = matrix
                self._set_computed_matrix(matrix)
        finally:
            self._is_updating_subset = False

    def _reconcile_traits(self, changed_name: str) -> None:
        """Open the view that the changed trait belongs to, and reset the other views' traits."""
        previous = self.calibration
        if is_new_source := changed_name == "matrix":
            self.source_matrix, self._subset_matrix, self._scored_rows = self.matrix, None, None
            self.calibration = None
        if changed_name in ("calibration", "bin_index") and getattr(self, changed_name) is not None:
            self.view = "calibration"
        elif changed_name in ("cutoff", "show_abstained") and getattr(self, changed_name):
            self.view = "abstention"
        elif self.view != "matrix" and self.view not in self.available_views:
            self.view = "matrix"
        if self.view != "calibration" or changed_name in ("matrix", "calibration"):
            self.bin_index = None
        if self.view != "abstention" or is_new_source:
            self.cutoff, self.show_abstained = 0.0, False
        if self.view == "calibration" and self.calibration is None:
            options = previous.bin_options if previous else {}
            self.calibration = self.source_matrix.compute_calibration(**options)

    def _build_subset(self) -> ConfusionMatrix:
        source = self.source_matrix
        if self.calibration is not None and self.bin_index is not None:
            return self.calibration.get_matrix(self.bin_index)
        if not (self.cutoff or self.show_abstained):
            return source
        confidences = self.scored_rows.confidences
        if self.show_abstained:
            is_abstained = confidences < cast_cutoffs(self.cutoff, confidences)
            table = self.scored_rows.table.select_rows(np.flatnonzero(is_abstained))
        else:
            table = abstain_below(source.predictions, confidences, self.cutoff)
        return source.from_prediction_table(table)
