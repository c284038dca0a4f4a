"""The traits that hold a review's corrections. They are an overlay: ``matrix`` does not change."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import traitlets

from cmwidget._typing import Label
from cmwidget.analysis.corrections_file import Decision, DecisionKind
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.analysis.review_session import ReviewSession
from cmwidget.counts.corrections import correct_table, parse_corrections, parse_sample_indices
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.widget.traits import MatrixTraits, ParsedTrait, parse_trait

#: The path is last, so that the decisions in its file prevail over initial values.
REVIEW_OPTION_NAMES: tuple[str, ...] = ("corrections", "excluded", "corrections_path")


class ReviewTraits(MatrixTraits):
    """A mixin for a widget that shows one model's single-label predictions."""

    corrections = ParsedTrait[Mapping[int, Label]](frozendict())
    excluded = ParsedTrait[list[int], Iterable[int]]()
    corrections_path = ParsedTrait[Path | None, str | os.PathLike[str] | None]()

    #: ``None`` until the first decision or path.
    review: ReviewSession | None = None

    get_panel: Callable[..., Any]

    def get_input_matrices(self) -> list[ConfusionMatrix]:
        """Return the matrices that together hold every sample, with the input's own classes."""
        raise NotImplementedError

    @property
    def corrected_matrix(self) -> ConfusionMatrix:
        """``matrix`` with ``corrections`` applied, and without the ``excluded`` samples."""
        if not (self.corrections or self.excluded):
            return self.matrix
        if reason := self.get_review_unavailable_reason():
            raise ValueError(reason)
        return self.matrix.apply_corrections(self.corrections, exclude=self.excluded)

    def _get_input_tables(self) -> list[PredictionTable]:
        """Return the tables to review. Raise ``ValueError`` if an index is not one sample."""
        tables = [matrix.predictions for matrix in self.get_input_matrices()]
        source = tables[0].source
        if not source.has_indices:
            raise ValueError(
                "A review needs row indices, and a lazy frame has none. Collect data=."
            )
        if any(table.source is not source for table in tables):
            raise ValueError("A review needs groups of one input. Create them with by_group.")
        if (unit := tables[0].classes.sample_unit) != "sample":
            raise ValueError(f"A review needs one label for each sample, not for each {unit}.")
        return tables

    def get_review_unavailable_reason(self) -> str | None:
        """Return why the displayed samples cannot be reviewed, or ``None`` if they can."""
        try:
            labels = self._get_input_tables()[0].classes.labels
        except ValueError as error:
            return str(error)
        if labels != self.matrix.labels:
            return "A review uses the input's own classes. Unfold all superclasses."
        return None

    def start_review(self) -> ReviewSession:
        """Return the review, which the first call creates."""
        self.review = self.review or ReviewSession(self._get_input_tables())
        return self.review

    def publish_review(self, *skipped_names: str) -> None:
        """Copy the review's decisions to the traits, other than ``skipped_names``."""
        review = self.review
        values = {
            "corrections": frozendict(review.corrections if review else {}),
            "excluded": review.excluded if review else [],
        }
        for name, value in values.items():
            if name not in skipped_names and getattr(self, name) != value:
                setattr(self, name, value)

    def _replace_decisions(self, kind: DecisionKind, decisions: dict[int, Decision]) -> None:
        review = self.start_review()
        cleared = [index for index, x in review.decisions.items() if x.kind == kind]
        review.apply_changes(dict.fromkeys(cleared) | decisions)

    @traitlets.default("excluded")
    def _create_empty_exclusions(self) -> list[int]:
        return []

    # The parsers write the file, so that a failed write rejects the value.

    @parse_trait("corrections")
    def _parse_corrections(self, value: Any) -> Mapping[int, Label]:
        value = {} if value is None else value
        if self.review is None and isinstance(value, Mapping) and not value:
            return frozendict()
        review = self.start_review()
        corrections = parse_corrections(value, review.classes, review.source.length)
        if corrections != review.corrections:
            for table in review.tables:
                correct_table(table, corrections, ())
            decisions = {i: Decision(kind="relabel", label=x) for i, x in corrections.items()}
            self._replace_decisions("relabel", decisions)
            self.publish_review("corrections")
        return frozendict(corrections)

    @parse_trait("excluded")
    def _parse_excluded(self, value: Any) -> list[int]:
        value = [] if value is None else value
        if self.review is None and isinstance(value, list | tuple) and not value:
            return []
        review = self.start_review()
        indices = parse_sample_indices(value, "excluded", review.source.length)
        if indices != review.excluded:
            self._replace_decisions("exclude", dict.fromkeys(indices, Decision(kind="exclude")))
            self.publish_review("excluded")
        return indices

    @parse_trait("corrections_path")
    def _parse_corrections_path(self, value: Any) -> Path | None:
        if not isinstance(value, str | os.PathLike | None):
            raise TypeError(
                f"corrections_path must be a path, such as 'fixes.jsonl'; got {value!r}."
            )
        path = None if value is None else Path(value).expanduser().absolute()
        if path is not None or self.review is not None:
            try:
                self.start_review().open_file(path)
            except OSError as error:
                raise ValueError(f"corrections_path cannot be used: {error}.") from None
            self.publish_review()
        return path

    @traitlets.observe("matrix")
    def _end_review_of_other_data(self, change: Any) -> None:
        """Keep the review for other predictions on the same samples. Its file stays intact."""
        if self.review is None or not self.matrix.has_samples:
            return
        try:
            is_same_data = self.review.rebind_tables(self._get_input_tables())
        except ValueError:
            is_same_data = False
        if not is_same_data:
            self.review = None
            self.corrections_path = None
            self.publish_review()
