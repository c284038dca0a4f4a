"""The one table renderer: a format-independent table, and a method for each output format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import chain, islice
from typing import Literal
lazy from unicodedata import east_asian_width

from cmwidget.reporting.escaping import escape_latex_text, escape_markdown

type Row = Sequence[str]
type Emphasis = Literal["strong", "muted"]

# No style sets a color, so that a table inherits the notebook's theme.
_EMPHASIS_STYLES: dict[Emphasis | None, str] = {"strong": "font-weight:bold", "muted": "opacity:.7"}
_REPORT_STYLES = {
    "table": "font-variant-numeric:tabular-nums;white-space:nowrap",
    "section": "border-top:1px solid;"
    "border-top-color:color-mix(in srgb,currentColor 40%,transparent)",
    "row_header": "text-align:left;white-space:normal",
    "notes": "font-size:90%",
}


@dataclass(frozen=True, kw_only=True)
class Table:
    """Rows of formatted values, with the text above and below them.

    Every string is plain text, which each output format escapes.

    Examples
    --------
    >>> print(Table(header=["class", "n"], sections=[[["猫", "12"]]], notes=["A note."]).to_text())
    class   n
    猫     12
    A note.
    """

    caption: str = ""
    header: Row
    #: Groups of rows. A row's first cell is its header. With no section, ``header`` is omitted.
    sections: Sequence[Sequence[Row]]
    #: Keyed by row index, counted across sections, and column index, counting the row header.
    emphasis: Mapping[tuple[int, int], Emphasis] = frozendict()
    summary: Sequence[str] = ()
    notes: Sequence[str] = ()
    #: ``"report"`` separates the parts: with blank lines in text, and with rules in HTML.
    layout: Literal["compact", "report"] = "compact"

    def to_text(self) -> str:
        """Return the table with its first column left-aligned and the others right-aligned."""
        header, *lines = _align_columns([self.header, *chain.from_iterable(self.sections)])
        remaining_lines = iter(lines)
        sections = [list(islice(remaining_lines, len(rows))) for rows in self.sections]
        if sections:
            sections[0].insert(0, header)
        parts = ["\n".join(part) for part in ([self.caption], *sections, self.summary, self.notes)]
        return ("\n\n" if self.layout == "report" else "\n").join(filter(None, parts))

    def to_html(self) -> str:
        """Return the table as an HTML fragment that MathJax does not typeset."""
        styles = _REPORT_STYLES if self.layout == "report" else {}
        parts = [
            _format_paragraph([self.caption]),
            self._format_html_table(styles) if self.sections else "",
            _format_paragraph(self.summary),
            _format_paragraph(self.notes, styles.get("notes")),
        ]
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'

    def to_markdown(self) -> str:
        """Return the table in GitHub Flavored Markdown, with a paragraph for each note."""
        rows = [self.header, *chain.from_iterable(self.sections)]
        rules = [":--", *["--:"] * (len(self.header) - 1)]
        header, *body = ([escape_markdown(text) for text in row] for row in rows)
        lines = _align_columns([header, rules, *body], separator=" | ")
        table = "\n".join(f"| {line} |" for line in lines) if self.sections else ""
        paragraphs = map(escape_markdown, [*self.summary, *self.notes])
        return "\n\n".join(filter(None, [escape_markdown(self.caption), table, *paragraphs]))

    def to_latex(self) -> str:
        """Return a ``tabular`` that needs the booktabs package, and a paragraph for each note."""
        lines = [rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}"]
        for index, rows in enumerate([[self.header], *self.sections]):
            lines.append(r"\midrule" if index else r"\toprule")
            lines += [" & ".join(map(escape_latex_text, row)) + r" \\" for row in rows]
        table = "\n".join([*lines, r"\bottomrule", r"\end{tabular}"]) if self.sections else ""
        paragraphs = map(escape_latex_text, [*self.summary, *self.notes])
        return "\n\n".join(filter(None, [escape_latex_text(self.caption), table, *paragraphs]))

    def _format_html_table(self, styles: Mapping[str, str]) -> str:
        header = "".join(_format_element("th", escape(text), scope="col") for text in self.header)
        rows = (
            self._format_html_row(row, row_index, styles.get("row_header"))
            for row_index, row in enumerate(chain.from_iterable(self.sections))
        )
        body = "".join(
            _format_element("tbody", "".join(islice(rows, len(section))), styles.get("section"))
            for section in self.sections
        )
        content = f"<thead><tr>{header}</tr></thead>{body}"
        return _format_element("table", content, styles.get("table"))

    def _format_html_row(self, row: Row, row_index: int, header_style: str | None) -> str:
        name, *values = map(escape, row)
        cells = "".join(
            _format_element("td", text, _EMPHASIS_STYLES.get(self.emphasis.get((row_index, index))))
            for index, text in enumerate(values, start=1)
        )
        return f"<tr>{_format_element('th', name, header_style, scope='row')}{cells}</tr>"


def _measure_width(text: str) -> int:
    """Return the number of terminal columns. A wide East Asian character takes two."""
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(character) in ("W", "F") else 1 for character in text)


def _align_columns(rows: Sequence[Row], separator: str = "  ") -> list[str]:
    columns = []
    for column_index, column in enumerate(zip(*rows, strict=True)):
        texts = [" ".join(text.splitlines()) for text in column]
        widths = list(map(_measure_width, texts))
        max_width, justify = max(widths), str.rjust if column_index else str.ljust
        columns.append(
            [
                justify(text, len(text) + max_width - width)
                for text, width in zip(texts, widths, strict=True)
            ]
        )
    return [separator.join(row).rstrip() for row in zip(*columns, strict=True)]


def _format_element(tag: str, content: str, style: str | None = None, *, scope: str = "") -> str:
    scope_attribute = f' scope="{scope}"' if scope else ""
    style_attribute = f' style="{style}"' if style else ""
    return f"<{tag}{scope_attribute}{style_attribute}>{content}</{tag}>"


def _format_paragraph(lines: Sequence[str], style: str | None = None) -> str:
    content = "<br>".join(map(escape, lines))
    return _format_element("p", content, style) if content else ""
