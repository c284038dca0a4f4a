"""Font fallback for users' labels, cached text widths, and cached text outlines."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

_MEASUREMENT_SIZE = 100
#: Half the height of a digit, in em.
_DIGIT_HALF_HEIGHT = 0.365


@dataclass(frozen=True, kw_only=True)
class Font:
    """A list of font families in fallback order, usable as a cache key."""

    families: tuple[str, ...]
    #: The file of the first family. A generic family such as "serif" depends on the rcParams.
    path: str
    is_bold: bool = False

    def measure_width(self, text: str) -> float:
        """Return the width of ``text`` in em, without kerning."""
        return _measure_text(self, text)


def find_font(families: tuple[str, ...], texts: Iterable[str] = ()) -> Font:
    """Return ``families``, followed by installed fallbacks for the characters of ``texts``."""
    path = findfont(_create_properties(families))
    code_points = _get_code_points(path)
    missing = sorted(
        c for c in set("".join(texts)) if c.isprintable() and ord(c) not in code_points
    )
    fallbacks = dict.fromkeys(filter(None, map(_find_fallback_family, missing)))
    return Font(families=(*families, *fallbacks), path=path)


@lru_cache(256)
def _get_code_points(font_path: str) -> frozenset[int]:
    return frozenset(get_font(font_path).get_charmap())


@lru_cache(4096)
def _find_fallback_family(character: str) -> str | None:
    regular = [x for x in fontManager.ttflist if x.style == "normal" and x.weight == 400]
    # Last Resort has a placeholder for every character, and Agg cannot render color fonts.
    usable = [x for x in regular if "Last Resort" not in x.name and "Emoji" not in x.name]
    usable.sort(key=lambda x: ("Sans" not in x.name, "Mono" in x.name, x.name))
    return next((x.name for x in usable if ord(character) in _get_code_points(x.fname)), None)


@lru_cache(256)
def _create_properties(families: tuple[str, ...], *, is_bold: bool = False) -> FontProperties:
    return FontProperties(
        family=list(families),
        style="normal",
        variant="normal",
        weight="bold" if is_bold else "normal",
        stretch="normal",
        size=_MEASUREMENT_SIZE,
    )


@lru_cache(8192)
def _measure_advance(font: Font, character: str) -> float:
    properties = _create_properties(font.families, is_bold=font.is_bold)
    # matplotlib measures inked extents, so delimiters are needed to include side bearings.
    with_character, without_character = (
        text_to_path.get_text_width_height_descent(text, properties, ismath=False)[0]
        for text in (f"|{character}|", "||")
    )
    return (with_character - without_character) / _MEASUREMENT_SIZE


@lru_cache(8192)
def _measure_text(font: Font, text: str) -> float:
    return sum(_measure_advance(font, character) for character in text)


@lru_cache(1024)
def _get_glyph_path(font: Font, character: str) -> Path:
    properties = _create_properties(font.families, is_bold=font.is_bold)
    vertices, codes = text_to_path.get_text_path(properties, character)
    scaled_vertices = np.reshape(vertices, (-1, 2)) / text_to_path.FONT_SCALE
    return Path(scaled_vertices, np.array(codes, Path.code_type))


@lru_cache(8192)
def get_text_path(font: Font, text: str, *, is_centered: bool) -> Path:
    """Return the outline of ``text`` in em, with digits centered vertically on y = 0."""
    x = -font.measure_width(text) / 2 if is_centered else 0.0
    vertices, codes = [], []
    for character in text:
        glyph = _get_glyph_path(font, character)
        vertices.append(glyph.vertices + np.array([x, -_DIGIT_HALF_HEIGHT]))
        codes.append(np.asarray(glyph.codes))
        x += _measure_advance(font, character)
    return Path(np.concatenate(vertices), np.concatenate(codes))
