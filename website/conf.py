"""Sphinx configuration. No page may make a network request."""

from typing import Any

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx

project = html_title = "cmwidget"
extensions = ["myst_nb"]
exclude_patterns = ["bundles"]

nb_execution_mode = "off"
myst_enable_extensions = ["dollarmath", "html_image"]
myst_dmath_allow_space = myst_dmath_allow_digits = False
myst_heading_anchors = 4
myst_update_mathjax = False
highlight_language = "none"
smartquotes = False

html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_js_files = [("site.js", {"defer": "defer"})]
html_math_renderer = "mathml"
html_copy_source = html_show_copyright = html_use_index = False
# A summary is fetched from each result's page, which browsers forbid for file: URLs.
html_show_search_summary = False


def render_math(translator: Any, node: nodes.math | nodes.math_block) -> None:
    """Write a formula as MathML, which browsers typeset without a script."""
    # latex2mathml knows this environment only by its other name.
    latex = node.astext().replace("{aligned}", "{align*}")
    if isinstance(node, nodes.math_block):
        # Formulas that share a line wrap on a narrow screen.
        parts = [latex] if r"\begin" in latex else latex.split(r"\qquad")
        mathml = "".join(convert(part, display="block") for part in parts)
        translator.body.append(f'<div class="math-wrapper">{mathml}</div>')
    else:
        translator.body.append(convert(latex))
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (render_math, None), (render_math, None))
