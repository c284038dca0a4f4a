"""The built script of each view, from ``static/``."""

import json
from functools import cache
from importlib.resources import files

from cmwidget.widget.protocol import compress_text

# Every widget instance sends and saves its own script and stylesheet, so they travel gzipped.
_LOADER = """\
const bytes = Uint8Array.from(atob("%s"), (character) => character.charCodeAt(0));
const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
const [script, stylesheet] = await new Response(stream).json();
const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
const { default: createView } = await import(url);
URL.revokeObjectURL(url);
const createWidget = () => createView(stylesheet);
export default createWidget;
"""


def _read_static_file(name: str) -> str:
    return (files("cmwidget.widget") / "static" / name).read_text("utf-8")


@cache
def load_script(view_name: str) -> str:
    """Return the ES module built from ``frontend/src/views/<view_name>.tsx``, with its CSS."""
    sources = [_read_static_file(f"{view_name}.{suffix}") for suffix in ("js", "css")]
    return _LOADER % compress_text(json.dumps(sources))
