"""The types and constants that several panels share with the front end.

``make frontend`` writes ``frontend/src/protocol.ts`` from this module and the panels: every
``Final`` constant, and the annotations of each panel's payload, message and actions.
"""

import gzip
import json
from base64 import b64encode
from typing import Any, Final, Literal, TypedDict

#: Above this bin count a heatmap is an overview, with a tooltip and zoom instead of grid cells.
MAX_GRID_SIZE: Final = 50
#: The class counts that a zoomed heatmap can span.
ZOOM_SPANS: Final = (8, 16, 32)
CONFIDENCE_LEVEL: Final = 0.95

_MIN_COMPRESSED_LENGTH = 8000

#: The actual and the predicted class index.
type Cell = tuple[int, int]
type Role = Literal["tp", "fn", "fp", "tn"]


class Gzip(TypedDict):
    """Base64 of gzipped JSON."""

    gzip: str


#: A top-level payload field that the front end's store decompresses to ``T``.
type Compressed[T] = T | Gzip


class Request(TypedDict):
    """Consecutive actions of one front end. ``sequence`` numbers the last of them."""

    client_id: str
    sequence: int
    class_revision: int
    actions: list[dict[str, Any]]


class ActionError(TypedDict):
    sequence: int
    message: str


class Response(TypedDict):
    """The acknowledgement of every action of ``client_id`` up to ``sequence``."""

    client_id: str
    sequence: int
    error: ActionError | None


class CellArrays(TypedDict):
    """The nonzero cells, in row-major order."""

    actual: list[int]
    predicted: list[int]
    values: list[float]


class PageInfo(TypedDict):
    index: int
    size: int
    item_count: int


def compress_text(text: str) -> str:
    """Return ``text`` gzipped, as base64."""
    return b64encode(gzip.compress(text.encode(), compresslevel=6)).decode()


def compress_value[T](value: T) -> Compressed[T]:
    """Return ``value`` gzipped, or unchanged if its JSON is short."""
    text = json.dumps(value, separators=(",", ":"), allow_nan=False)
    return value if len(text) < _MIN_COMPRESSED_LENGTH else Gzip(gzip=compress_text(text))


def serialize_number(value: float) -> str:
    """Return text that JavaScript parses as ``value``, since JSON has no infinity or NaN."""
    return repr(value).replace("inf", "Infinity")


def sanitize_text(value: object) -> str:
    """Return ``str(value)`` without lone surrogates, which UTF-8 cannot encode."""
    return str(value).encode(errors="replace").decode()
