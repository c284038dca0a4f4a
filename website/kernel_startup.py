"""Runs in each kernel of the site build: a displayed widget emits its script and its state."""

from anywidget import AnyWidget
from IPython import get_ipython
from IPython.display import display

from cmwidget.widget.multilabel import MultilabelWidget

WIDGET_MIME_TYPE = "application/vnd.cmwidget.standalone+json"
#: Samples embedded for each cell. The lessons use only public and simulated data.
SAMPLE_COUNT = 16


def get_sample_count(widget: AnyWidget) -> int:
    """Return 0 for a multilabel widget that displays no matrix, and otherwise `SAMPLE_COUNT`."""
    is_label_list = (
        isinstance(widget, MultilabelWidget)
        and widget.label is None
        and widget.showing != "confusions"
    )
    return 0 if is_label_list else SAMPLE_COUNT


def display_standalone(widget: AnyWidget) -> None:
    state = widget.get_standalone_state(get_sample_count(widget))
    content = {"script": widget._esm, "styles": getattr(widget, "_css", ""), "state": state}
    display({WIDGET_MIME_TYPE: content, "text/plain": repr(widget)}, raw=True)


if __name__ == "__main__":
    get_ipython().display_formatter.ipython_display_formatter.for_type(
        AnyWidget, display_standalone
    )
