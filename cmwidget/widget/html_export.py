"""A widget as one HTML file: its script and state, over a model without a kernel."""

import json
import os
from collections.abc import Mapping
from html import escape
from pathlib import Path

from cmwidget._files import write_files_atomically
from cmwidget.widget.bundles import load_script
from cmwidget.widget.protocol import sanitize_text
lazy from cmwidget.widget.base import BaseWidget

_TEMPLATE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<style>body{{margin:16px auto;padding:0 8px;max-width:1100px}}
{page_style}</style>
</head>
<body>
<main><h1>{title}</h1><div id="view"></div>{sections}</main>
<script type="module">
{script}
const state = {state};
const model = {{ standalone: true, get: (name) => state[name], on() {{}}, off() {{}} }};
const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const applyTheme = () => document.body.classList.toggle("dark", darkScheme.matches);
darkScheme.addEventListener("change", applyTheme);
applyTheme();
const widget = createWidget();
await widget.initialize({{ model }});
widget.render({{ model, el: document.getElementById("view") }});
</script>
</body>
</html>
"""
_WIDGET_STYLE = "h1{position:absolute;clip-path:inset(50%)}"
_REPORT_STYLE = """body{font:15px/1.45 system-ui,sans-serif;overflow-wrap:anywhere}
h1{font-size:24px}h2{margin:32px 0 8px;font-size:19px}
.report{display:flex;flex-wrap:wrap;gap:12px 32px;align-items:start;overflow-x:auto}
.report img{max-width:100%;background:#fff}
.report table{border-collapse:collapse;overflow-wrap:normal}
.report :is(th,td){padding:3px 0 3px 20px;text-align:right}
.report th:first-child{padding-left:0;text-align:left}
.report tbody th{font-weight:400}"""


def save_page(
    widget: BaseWidget,
    path: str | os.PathLike[str],
    *,
    title: str,
    sample_count: int,
    sections: Mapping[str, str] = frozendict(),
) -> None:
    """Write ``widget`` atomically, followed by the HTML of ``sections`` under their headings."""
    state = json.dumps(widget.get_standalone_state(sample_count), separators=(",", ":"))
    html = _TEMPLATE.format(
        title=escape(title),
        page_style=_REPORT_STYLE if sections else _WIDGET_STYLE,
        script=load_script(widget.view_name),
        # Escaping "<" prevents a label from closing the script element.
        state=state.replace("<", "\\u003c"),
        sections="".join(
            f'<h2>{escape(heading)}</h2><div class="report" tabindex="0">{content}</div>'
            for heading, content in sections.items()
        ),
    )
    # Resolving a symbolic link replaces its target instead of the link.
    target = Path(path).expanduser().resolve()
    write_files_atomically(target.parent, {target.name: sanitize_text(html).encode()})
