"""Wrapping and truncation of text. Widths are in em, and a line never breaks inside a word."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, takewhile

from cmwidget.plot.fonts import Font

#: Longer text is truncated before it is measured.
_MAX_TEXT_LENGTH = 1000
_SEPARATORS = r"\s_/\-"
#: Chinese and Japanese have no spaces, and may break after any character.
_IDEOGRAPHS = r"\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(
    rf"[{_SEPARATORS}]*(?:[{_IDEOGRAPHS}]|[^{_SEPARATORS}{_IDEOGRAPHS}]*)[{_SEPARATORS}]*"
)


def replace_nonprintable(text: str) -> str:
    """Return ``text`` with a space for each line break or other nonprintable character."""
    return "".join(character if character.isprintable() else " " for character in text)


def measure_longest_word(texts: Sequence[str], font: Font) -> float:
    """Return the minimum width at which ``texts`` wrap without truncating a word."""
    return max(font.measure_width(word.rstrip()) for text in texts for word in _split_words(text))


def wrap_text(text: str, font: Font, width: float, max_line_count: int) -> str | None:
    """Return ``text`` wrapped between words, or ``None`` if it does not fit untruncated."""
    lines = [line.rstrip() for line in _split_lines(text, font, width)]
    if len(lines) > max_line_count or any(font.measure_width(line) > width for line in lines):
        return None
    return "\n".join(lines)


def fit_text(text: str, font: Font, width: float, max_line_count: int = 1) -> str:
    """Return ``text`` wrapped between words, with an ellipsis wherever it is truncated."""
    lines = _split_lines(text, font, width)
    lines[max_line_count - 1 :] = filter(None, ["".join(lines[max_line_count - 1 :])])
    return "\n".join(_truncate_text(line.rstrip(), font, width) for line in lines)


def fit_names(names: Sequence[str], font: Font, width: float, max_line_count: int = 1) -> list[str]:
    """Apply ``fit_text`` to each name, and keep distinct names distinct."""
    fitted = [fit_text(name, font, width, max_line_count) for name in names]
    for indices in _find_duplicates(fitted):
        characters = zip(*(names[i] for i in indices), strict=False)
        prefix = "".join(c[0] for c in takewhile(lambda c: len(set(c)) == 1, characters))
        # The suffix starts up to 4 characters early, to keep a short word or number whole.
        suffix_start = len(re.sub(r"[^\W_]{1,4}$", "", prefix))
        for i in indices:
            suffix = _truncate_text(names[i][suffix_start:], font, width * 0.7)
            prefix_width = width - font.measure_width(suffix)
            fitted[i] = _append_ellipsis(names[i][:suffix_start], font, prefix_width) + suffix
    for indices in _find_duplicates(fitted):
        for i in indices:
            suffix = f" #{i + 1}"
            fitted[i] = _truncate_text(names[i], font, width - font.measure_width(suffix)) + suffix
    return fitted


def _split_words(text: str) -> list[str]:
    return _WORD.findall(text[:_MAX_TEXT_LENGTH])


def _split_lines(text: str, font: Font, width: float) -> list[str]:
    """Fill lines greedily. A word wider than ``width`` overflows a line of its own."""
    lines = [""]
    for word in filter(None, _split_words(text)):
        if lines[-1] and font.measure_width((lines[-1] + word).rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return lines


def _truncate_text(text: str, font: Font, width: float) -> str:
    text = text[:_MAX_TEXT_LENGTH]
    return text if font.measure_width(text) <= width else _append_ellipsis(text, font, width)


def _append_ellipsis(text: str, font: Font, width: float) -> str:
    """Return the longest prefix of ``text`` that fits with an ellipsis, and the ellipsis."""
    available_width = width - font.measure_width("…")
    offsets = accumulate(map(font.measure_width, text))
    length = len(list(takewhile(lambda offset: offset <= available_width, offsets)))
    return text[: max(length, 1)].rstrip() + "…"


def _find_duplicates(texts: list[str]) -> list[list[int]]:
    indices_by_text = defaultdict(list)
    for index, text in enumerate(texts):
        indices_by_text[text].append(index)
    return [indices for indices in indices_by_text.values() if len(indices) > 1]
