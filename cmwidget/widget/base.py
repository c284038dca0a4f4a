"""The base class of every widget: panel state, the action protocol, display and export.

Public traits exist only in Python. Each panel's payload is a synced trait, and all payloads that
one change affects travel in one message. The front end writes actions to ``_request``, and
``_response`` acknowledges them together with their effects.
"""

import os
import threading
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any, ClassVar, override

import anywidget
import traitlets
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cmwidget._validation import validate_option_names
from cmwidget.plot.png import render_figure
from cmwidget.widget.bundles import load_script
from cmwidget.widget.cell_outputs import register_output
from cmwidget.widget.html_export import save_page
from cmwidget.widget.panel import Panel, StaticLayout
from cmwidget.widget.protocol import ActionError, Request, Response, sanitize_text
from cmwidget.widget.view_plot import ViewLayout, plot_view


def _get_trait_name(panel_name: str) -> str:
    return f"_{panel_name}_payload"


class BaseWidget(anywidget.AnyWidget):
    """A list of panels. A subclass sets the three class variables and ``get_static_layout``."""

    #: The entry point in ``frontend/src/views``.
    view_name: ClassVar[str]
    panel_types: ClassVar[tuple[type[Panel], ...]]
    #: The public traits, in the order in which the constructor sets them.
    option_names: ClassVar[tuple[str, ...]] = ()

    _esm = traitlets.Unicode().tag(sync=True)
    _panel_names = traitlets.List(traitlets.Unicode()).tag(sync=True)
    #: Increases when class indices change their meaning, which invalidates actions in transit.
    _class_revision = traitlets.Int().tag(sync=True)
    # marimo reruns dependent cells only for a trait change, so actions are not custom messages.
    _request = traitlets.Dict().tag(sync=True, echo_update=False)
    _response = traitlets.Dict().tag(sync=True)

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        for panel_type in vars(cls).get("panel_types", ()):
            trait = traitlets.Dict().tag(sync=True)
            trait.class_init(cls, _get_trait_name(panel_type.name))
            setattr(cls, _get_trait_name(panel_type.name), trait)

    def __init__(self, **options: Any) -> None:
        validate_option_names(options, (*self.option_names, "layout"))
        # JupyterLab can deliver actions on a subshell's thread while a cell is running.
        self._lock = threading.RLock()
        self._batch_depth = 0
        self._panels: list[Panel] = []
        self._is_connected = self._is_released = self._is_embedded = False
        self._sent_message_keys: dict[str, object] = {}
        self._last_sequences: dict[str, int] = {}
        self._static_outputs: list[Any] = []
        self._esm = load_script(self.view_name)
        if options.get("metric") is None:
            options.pop("metric", None)
        if options.get("pos_label") is not None and "average" in self.option_names:
            # A requested class replaces the default average of masks and spans.
            options.setdefault("average", None)
        with self._batch_changes():
            for name in self.option_names:
                if name in options:
                    setattr(self, name, options.pop(name))
            self._panels = [panel_type(self) for panel_type in self.panel_types]
            self._panel_names = [panel.name for panel in self._panels]
        self._action_handlers: dict[str, Callable[..., None]] = {
            name: getattr(panel, name)
            for panel in self._panels
            for name in panel.get_action_names()
        }
        self._owns_layout = not hasattr(options.get("layout"), "close")
        super().__init__(**options)
        self.on_msg(type(self)._handle_message)

    def get_panel[P](self, panel_type: type[P]) -> P:
        """Return this widget's instance of ``panel_type``."""
        return next(panel for panel in self._panels if isinstance(panel, panel_type))

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self.option_names:
            return super().__setattr__(name, value)
        with self._batch_changes():
            super().__setattr__(name, value)

    @contextmanager
    def hold_trait_notifications(self) -> Iterator[None]:
        with self._batch_changes(), super().hold_trait_notifications():
            yield

    @contextmanager
    def _batch_changes(self) -> Iterator[None]:
        """Publish once, after the outermost change and all of its observers."""
        with self._lock:
            self._batch_depth += 1
            try:
                with self.hold_sync():
                    try:
                        yield
                    finally:
                        if self._batch_depth == 1:
                            self._update_payloads()
            finally:
                self._batch_depth -= 1
                if not self._batch_depth and self._is_connected:
                    self._send_messages()

    def _update_payloads(self) -> None:
        for panel in self._panels:
            payload = panel.cache.get("payload", panel.get_payload_key(), panel.build_payload)
            setattr(self, _get_trait_name(panel.name), payload)

    def _send_messages(self) -> None:
        for panel in self._panels:
            key = panel.get_message_key()
            if key is not None and key != self._sent_message_keys.get(panel.name):
                self.send({"type": "panel", "name": panel.name, "content": panel.build_message()})
            self._sent_message_keys[panel.name] = key

    def _handle_message(self, content: Any, buffers: Any) -> None:
        match content:
            case {"type": "connect"}:
                with self._lock:
                    self._is_connected, self._sent_message_keys = True, {}
                    self.send({"type": "connected"})
                    self._send_messages()
            case {"type": "clear_static_output"}:
                while self._static_outputs:
                    self._static_outputs.pop().update({"text/plain": ""}, raw=True)

    @traitlets.observe("_request")
    def _handle_request(self, change: Any) -> None:
        request: Request = change.new
        if not request:
            return
        client_id, error = request["client_id"], None
        is_current = request["class_revision"] == self._class_revision
        first_sequence = request["sequence"] - len(request["actions"]) + 1
        with self._batch_changes():
            for sequence, fields in enumerate(request["actions"], first_sequence):
                # A front end repeats its unacknowledged actions after a timeout.
                if is_current and sequence > self._last_sequences.get(client_id, 0):
                    self._last_sequences[client_id] = sequence
                    if message := self._apply_action(**fields):
                        error = ActionError(sequence=sequence, message=sanitize_text(message))
            response = Response(client_id=client_id, sequence=request["sequence"], error=error)
            # Clearing the request keeps text that the user typed out of the saved state.
            self._response, self._request = dict(response), {}

    def _apply_action(self, /, type: str, **fields: Any) -> str | None:
        """Return an error message instead of raising, since no cell would show the exception."""
        if type not in self._action_handlers:
            return f"Unknown action {type!r}. Rerun the cell to update the widget's script."
        try:
            self._action_handlers[type](**fields)
        except ValueError as error:
            return str(error)
        except Exception as error:
            # A user's observer can raise any exception.
            return f"{error.__class__.__name__}: {error}"
        return None

    def get_static_layout(self) -> StaticLayout:
        """Return the layout of the figure that readers without a kernel see."""
        raise NotImplementedError

    def get_view_layout(self) -> ViewLayout:
        """Return the layout of :meth:`plot`."""
        return ViewLayout.from_static_layout(self.get_static_layout())

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the current view with matplotlib: its settings, its selection and its charts.

        Parameters
        ----------
        ax : Axes, optional
            By default, a new pyplot figure. A view with several charts divides the area of ``ax``
            among new Axes.

        Returns
        -------
        Axes
            That of the matrix or, in a comparison, of the difference.

        Raises
        ------
        TypeError
            If ``ax`` is not one Axes.

        Examples
        --------
        >>> from cmwidget import ConfusionMatrix
        >>> w = ConfusionMatrix([[11, 3], [2, 9]], labels=["cat", "dog"]).widget("recall")
        >>> w.plot().figure.savefig("recall.pdf")  # doctest: +SKIP
        """
        with self._lock:
            return plot_view(self, ax)

    def _draw_panels(self, figure: Figure) -> None:
        for panel_type, rectangle in self.get_static_layout().rectangles.items():
            self.get_panel(panel_type).draw(figure, rectangle)

    def _render_static_bundle(self) -> tuple[dict[str, Any], dict[str, Any]]:
        png = render_figure(self._draw_panels, self.get_static_layout().size_inches)
        return {"image/png": b64encode(png).decode()}, {"image/png": {"alt": repr(self)}}

    @override
    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        static_data, static_metadata = self._render_static_bundle()
        return data | static_data, metadata | static_metadata

    def _ipython_display_(self) -> None:
        """Display the widget, then its static figure, which a live view hides.

        They are separate outputs because nbconvert keeps one representation of each output, and
        given saved state it prefers a widget that cannot load offline.
        """
        if self.comm is None and not self._is_released:
            display({"text/plain": repr(self)}, raw=True)
            return
        is_embedded = self._is_embedded
        data, metadata = super()._repr_mimebundle_() or ({}, {})
        self._is_embedded = is_embedded
        register_output(self)
        display(data, metadata=metadata, raw=True)
        data, metadata = self._render_static_bundle()
        self._static_outputs.append(display(data, metadata=metadata, raw=True, display_id=True))

    @property
    def model_id(self) -> str:
        """The comm id. A container such as ``VBox`` reads it, which prevents a release."""
        if self._is_released:
            self._is_released = False
            if self._owns_layout:
                self.layout.open()
            self.open()
        self._is_embedded = True
        return self.comm.comm_id

    def open(self) -> None:
        super().open()
        self._is_embedded = False

    def release_model(self) -> None:
        """Remove the front end's model, and so its saved state, until the next display."""
        if self.comm is not None and not self._is_embedded:
            self.close()
            del self._repr_mimebundle_
            self._is_released, self._model_id = True, None

    def get_standalone_state(self, sample_count: int = 0) -> dict[str, Any]:
        """Return the JSON values that the script reads from a model without a kernel."""
        if isinstance(sample_count, bool) or not isinstance(sample_count, Integral):
            raise TypeError(f"sample_count must be an integer, such as 10; got {sample_count!r}.")
        if sample_count < 0:
            raise ValueError(f"sample_count must be 0 or more; got {sample_count}.")
        trait_names = [_get_trait_name(name) for name in self._panel_names]
        state = self.get_state(["_panel_names", "_class_revision", *trait_names])
        if sample_count:
            for name, panel in zip(trait_names, self._panels, strict=True):
                state[name] = state[name] | panel.build_embedded_fields(int(sample_count))
        return state

    def save_html(self, path: str | os.PathLike[str], sample_count: int = 0) -> None:
        """Write the widget as one HTML file that needs no kernel or network.

        Parameters
        ----------
        path : str or path-like
            The file to write. It holds counts and class names. If writing fails, an existing
            file is unchanged.
        sample_count : int, default 0
            The maximum number of samples to embed for each cell: their rows, images or text, and
            scores. The page says that it holds them. By default it holds none.

        Raises
        ------
        TypeError, ValueError
            If ``sample_count`` is not an integer of 0 or more.
        """
        save_page(self, path, title=repr(self).splitlines()[0], sample_count=sample_count)

    def close(self) -> None:
        """Remove the widget's views and release its resources."""
        if self.comm is not None and self._owns_layout:
            self.layout.close()
        self._is_connected = self._is_released = False
        self._static_outputs = []
        super().close()
