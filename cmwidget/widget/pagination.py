"""Split a list into pages."""

from cmwidget.widget.protocol import PageInfo


def get_page(index: int, *, size: int, item_count: int) -> tuple[PageInfo, slice]:
    """Return the existing page nearest to ``index``, and the slice of its items."""
    index = max(min(index, (item_count - 1) // size), 0)
    page = PageInfo(index=index, size=size, item_count=item_count)
    return page, slice(index * size, min((index + 1) * size, item_count))
