"""Parse numeric answers: decimals, fractions and percentages, in any common locale."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, SupportsFloat

import numpy as np

from cmwidget._formatting import format_count

ASCII_REPLACEMENTS = frozendict(zip("−–％／⁄÷，．’", "--%///,.'", strict=True))
_ASCII_TRANSLATION = str.maketrans(dict(ASCII_REPLACEMENTS))
NON_FINITE_VALUES = frozendict(
    dict.fromkeys(["undefined", "not defined", "nan"], math.nan)
    | dict.fromkeys(["inf", "infinity", "infinite", "∞"], math.inf)
    | dict.fromkeys(["-inf", "-infinity", "-∞"], -math.inf)
)
_FORMAT_HINT = 'Write it like "3/8", 0.375, "37.5%" or "undefined".'
PARSE_ERROR_TEMPLATES = frozendict(
    ambiguous="“{text}” could mean {integer} or {decimal}. Write the one that you mean.",
    invalid="“{text}” is not a number. " + _FORMAT_HINT,
)


class AnswerParseError(ValueError):
    """The answer cannot be evaluated. The message is shown to the student."""


@dataclass(frozen=True, kw_only=True)
class ParsedNumber:
    """A numeric answer, with the precision and the notation in which it was given."""

    value: float
    #: Half a unit of the last digit, or 0 for a fraction.
    max_rounding_error: float = 0
    #: Whether it has neither a percent sign nor a fraction bar.
    is_plain_decimal: bool = False


def is_blank(answer: Any) -> bool:
    """Return whether ``answer`` is ``None``, ``...``, or a string of only spaces and dots."""
    return answer is None or answer is ... or (isinstance(answer, str) and not answer.strip(" .…"))


def _parse_decimal(text: str) -> Decimal:
    text = re.sub(r"^([+-]?)\s*[$€£]\s*|\s*[$€£]$", r"\1", text.strip())
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        readings = {"integer": text.replace(",", ""), "decimal": text.replace(",", ".")}
        raise AnswerParseError(PARSE_ERROR_TEMPLATES["ambiguous"].format(text=text, **readings))
    grouped = re.fullmatch(
        r"[+-]?[1-9]\d{0,2}(?P<separator>[,.'\s])\d{3}(?P<rest>(\1\d{3})*((?!\1)[.,]\d+)?)", text
    )
    # A single "." is a decimal point, as in Python, and not a thousands separator.
    if grouped and (grouped["separator"] != "." or grouped["rest"]):
        text = text.replace(grouped["separator"], "")
    if not re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?", text):
        raise AnswerParseError(PARSE_ERROR_TEMPLATES["invalid"].format(text=text))
    return Decimal(text.replace(",", "."))


def _parse_text(text: str) -> ParsedNumber:
    text = text.translate(_ASCII_TRANSLATION).strip().casefold().lstrip("=≈~ ")
    if text in NON_FINITE_VALUES:
        return ParsedNumber(value=NON_FINITE_VALUES[text])
    if text.count("/") == 1:
        numerator, denominator = (np.float64(_parse_decimal(part)) for part in text.split("/"))
        with np.errstate(all="ignore"):
            return ParsedNumber(value=float(numerator / denominator))
    digits = re.sub(r"\s*(%|per ?cent)$", "", text)
    is_percentage = digits != text
    number = _parse_decimal(digits).scaleb(-2 if is_percentage else 0)
    return ParsedNumber(
        value=float(number),
        max_rounding_error=float(Decimal(5).scaleb(int(number.as_tuple().exponent) - 1)),
        is_plain_decimal=not is_percentage,
    )


def parse_number(answer: Any) -> ParsedNumber:
    """Return ``answer`` as one number, or raise ``AnswerParseError``.

    >>> [parse_number(x).value for x in ("3/8", "37,5 %", 0.375, "1,234.5")]
    [0.375, 0.375, 0.375, 1234.5]
    """
    if isinstance(answer, np.ndarray) and answer.size == 1:
        answer = answer.flat[0]
    if isinstance(answer, tuple) and len(answer) > 1:
        raise AnswerParseError(
            f"Python reads a comma as a separator, so that is {len(answer)} values: {answer}. "
            "Write one number without commas, such as 12500 or 0.375."
        )
    if isinstance(answer, Fraction):
        return ParsedNumber(value=float(answer))
    # str() of a float is its shortest representation, which has the digits that were typed.
    if isinstance(answer, str | int | float | Decimal | np.number):
        return _parse_text(str(answer))
    if isinstance(answer, SupportsFloat) and not hasattr(answer, "shape"):
        return ParsedNumber(value=float(answer))
    raise AnswerParseError(f"That is a {type(answer).__name__}, not one number. {_FORMAT_HINT}")


def fill_number_template(template: str, value: float) -> str:
    """Replace ``{value}`` with ``value``, and ``{proportion}`` with ``value / 100``."""
    return template.format(value=f"{value:g}", proportion=f"{value / 100:g}")


def get_bounds_template(bounds: tuple[float, float], *, suggest_percentage: bool) -> str:
    """Return the message on a value outside ``bounds``, for `fill_number_template`."""
    low, high = map(format_count, bounds)
    template = f"The answer lies between {low} and {high}, so it cannot be {{value}}."
    if suggest_percentage:
        template += ' If you mean a percentage, write "{value}%" or {proportion}.'
    return template


def check_bounds(number: ParsedNumber, bounds: tuple[float, float]) -> None:
    """Raise ``AnswerParseError`` if ``number`` is outside ``bounds``. NaN is accepted."""
    low, high = bounds
    if number.value < low or number.value > high:
        may_be_percentage = number.is_plain_decimal and low <= number.value / 100 <= high
        template = get_bounds_template(bounds, suggest_percentage=may_be_percentage)
        raise AnswerParseError(fill_number_template(template, number.value))
