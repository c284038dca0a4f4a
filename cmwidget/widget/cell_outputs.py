"""Which notebook cells display a widget, so that rerunning them can release its saved state."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from IPython.core.getipython import get_ipython

_cell_ids_by_widget: WeakKeyDictionary[Any, set[str | None]] = WeakKeyDictionary()


def register_output(widget: Any) -> None:
    """Record that the running cell displays ``widget``."""
    shell: Any = get_ipython()
    get_parent: Callable[[], dict[str, Any]] = getattr(shell, "get_parent", dict)
    # Output without a cell id, such as a callback's, is never known to be cleared.
    cell_id = (get_parent() or {}).get("metadata", {}).get("cellId")
    _cell_ids_by_widget.setdefault(widget, set()).add(cell_id)
    if cell_id is not None:
        shell.events.register("pre_run_cell", _release_outputs)


def _release_outputs(info: Any) -> None:
    """Release each widget whose last output is in the cell that is about to run."""
    for widget, cell_ids in list(_cell_ids_by_widget.items()):
        if info.cell_id is not None and info.cell_id in cell_ids:
            cell_ids.remove(info.cell_id)
            if not cell_ids:
                widget.release_model()
