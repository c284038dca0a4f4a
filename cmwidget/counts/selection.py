"""Selected samples, returned as indices or as the user's own rows."""

from dataclasses import dataclass
from typing import Any

from cmwidget._typing import Array
from cmwidget.counts.sample_source import SampleSource


@dataclass(frozen=True, kw_only=True, eq=False)
class SampleSelection:
    """Ordered rows of a prediction table. ``offset`` and ``limit`` select a page of input rows."""

    source: SampleSource
    #: The selected table rows, on all pages.
    rows: Array
    #: The source index of each of ``rows``.
    source_indices: Array
    #: The number of samples on all pages, which honors ``count=``.
    sample_count: int
    offset: int = 0
    limit: int | None = None
    #: For masks and sequences, an item is an image or a sentence, and ``rows`` holds its largest
    #: part. These are each item's number of selected pixels, tokens or spans, and all their rows.
    item_counts: Array | None = None
    part_rows: Array | None = None

    @property
    def all_rows(self) -> Array:
        """Every selected table row, including the smaller parts of an image or a sentence."""
        return self.rows if self.part_rows is None else self.part_rows

    @property
    def page(self) -> slice:
        return slice(self.offset, None if self.limit is None else self.offset + self.limit)

    @property
    def input_row_count(self) -> int:
        """The number of rows of the user's input on all pages."""
        return self.source.count_input_rows(self.source_indices)

    def get_indices(self) -> Array:
        """Return the page's indices in the user's input. A lazy frame raises ``ValueError``."""
        return self.source.get_input_indices(self.source_indices[self.page])

    def get_data(self) -> Any:
        """Return the page's rows of ``data``. A lazy frame stays lazy unless it is paged."""
        if self.offset == 0 and self.limit is None:
            return self.source.take_data(self.source_indices)
        return self.source.fetch_data(self.source_indices, self.page)
