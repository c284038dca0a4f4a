"""A restriction of the listed samples to some of those in the selected cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import override

import numpy as np
import traitlets

from cmwidget._typing import Array
from cmwidget.counts.selection import SampleSelection
from cmwidget.widget.traits import MatrixTraits


@dataclass(frozen=True, kw_only=True, eq=False)
class SampleFilter:
    """The samples to list instead of all those in the selected cells."""

    selection: SampleSelection
    #: The search result that the samples come from.
    origin: object
    #: A text for each of `selection.rows`, which replaces its actual and predicted class.
    outcomes: Sequence[str] | None = None


class SampleFilterTraits(MatrixTraits):
    """A mixin whose `sample_filter` lasts until the matrix or the selected cells change."""

    sample_filter: SampleFilter | None = None

    @traitlets.observe("matrix", "selected")
    def _clear_sample_filter(self, change: object) -> None:
        self.sample_filter = None

    def is_filtered_by(self, origin: object) -> bool:
        return self.sample_filter is not None and self.sample_filter.origin is origin

    @override
    def clear_selection(self) -> None:
        super().clear_selection()
        self.sample_filter = None

    @override
    def get_selection_key(self) -> object:
        return self.sample_filter or super().get_selection_key()

    @override
    def select_samples(self) -> SampleSelection:
        return self.sample_filter.selection if self.sample_filter else super().select_samples()

    @override
    def describe_outcomes(self, row_indices: Array) -> list[str] | None:
        if self.sample_filter is None or self.sample_filter.outcomes is None:
            return super().describe_outcomes(row_indices)
        rows, outcomes = self.sample_filter.selection.rows, self.sample_filter.outcomes
        if not np.isin(row_indices, rows).all():
            return super().describe_outcomes(row_indices)
        return [outcomes[int(np.argmax(rows == row))] for row in row_indices]
