"""The base class of panels."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from matplotlib.axes import Axes
from matplotlib.figure import Figure

#: Left, bottom, width and height, as proportions of the figure.
type Rectangle = tuple[float, float, float, float]


def action[Method: Callable[..., None]](method: Method) -> Method:
    """Mark a panel's method as an action: its name is the tag, and its parameters are the fields.

    The front end merges consecutive unsent actions of one type whose name starts with ``set_``.
    """
    vars(method)["is_action"] = True
    return method


class LastValueCache:
    """Keeps the most recent value for each name."""

    def __init__(self) -> None:
        self._entries: dict[str, tuple[object, Any]] = {}

    def get[T](self, name: str, key: object, build: Callable[[], T]) -> T:
        """Return the value of ``name``, which ``build`` recomputes when ``key`` changes."""
        if name not in self._entries or self._entries[name][0] != key:
            self._entries[name] = key, build()
        return self._entries[name][1]


class Panel:
    """One part of a widget: a payload, an optional message, actions and a static drawing."""

    #: The payload's key in the front end's state.
    name: ClassVar[str]
    #: A subclass narrows this to the widget type that it needs.
    widget: Any

    def __init__(self, widget: Any) -> None:
        self.widget = widget
        self.cache = LastValueCache()

    @classmethod
    def get_action_names(cls) -> list[str]:
        return [name for name in dir(cls) if hasattr(getattr(cls, name), "is_action")]

    def get_payload_key(self) -> object:
        """Return what the payload depends on. By default it is rebuilt after every change."""
        return object()

    def build_payload(self) -> Any:
        """Return a ``TypedDict`` of JSON values. It is saved in notebooks and exports."""
        raise NotImplementedError

    def get_message_key(self) -> object:
        """Return what the message depends on, or ``None`` if there is no message to send."""
        return None

    def build_message(self) -> Any:
        """Return a ``TypedDict`` that is never saved. Sample values belong here."""
        raise NotImplementedError

    def build_embedded_fields(self, sample_count: int) -> dict[str, Any]:
        """Return the payload's extra fields in a saved page that embeds samples."""
        return {}

    def draw(self, figure: Figure, rectangle: Rectangle) -> None:
        """Draw the panel for readers without a kernel."""
        raise NotImplementedError

    def draw_view(self, ax: Axes) -> None:
        """Draw the panel as the main Axes of the widget's ``plot``."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class StaticLayout:
    """The size of a widget's static figure, and the panels that draw in it."""

    size_inches: tuple[float, float]
    rectangles: dict[type[Panel], Rectangle]
