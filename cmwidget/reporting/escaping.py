"""Plain text as literal Markdown and as literal LaTeX in text mode."""

import re

# Every character that CommonMark, its table, strikethrough, autolink and math extensions, or
# Pandoc interpret. Brackets are literal unless a link's destination or reference follows.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_<>|~$&#^@{]|\](?=[(\[:])|(?<=\])[(\[]|:(?=//)|(?<=www)\.")
_MARKDOWN_BLOCK_MARKER = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)](?= |$))")
_LATEX_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        # Braced, since `\\` and the booktabs rules would read a leading one as an argument.
        **{character: f"{{{character}}}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        # The signs that cmwidget itself prints, which pdfLaTeX has no text glyph for.
        "−": "$-$",
        "∞": r"$\infty$",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        "Σ": r"$\Sigma$",
        "κ": r"$\kappa$",
    }
)
_LATEX_LIGATURE = re.compile(r"([-',])(?=\1)")
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


def _join_lines(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(" ", text).strip()


def escape_markdown(text: str) -> str:
    r"""Return ``text`` on one line, as Markdown that renders as ``text``.

    >>> print(escape_markdown("a|b *c* 0.8 [0.7, 0.9]"))
    a\|b \*c\* 0.8 [0.7, 0.9]
    """
    escaped = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", _join_lines(text))
    return _MARKDOWN_BLOCK_MARKER.sub(r"\1\\\2", escaped)


def escape_latex_text(text: str) -> str:
    r"""Return ``text`` on one line, as LaTeX that typesets as ``text``.

    >>> print(escape_latex_text("50%_&#"))
    50\%\_\&\#
    """
    return _LATEX_LIGATURE.sub(r"\1{}", _join_lines(text).translate(_LATEX_ESCAPES))
