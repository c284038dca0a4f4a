"""Normalize student ids, so that different spellings of one id compare equal."""

import math
import re
import unicodedata
from numbers import Real


def normalize_student_id(student_id: str | int) -> str:
    """Return ``student_id`` without case, whitespace and leading zeros.

    >>> {normalize_student_id(x) for x in ("007", 7, " 7.0")}, normalize_student_id("S 001")
    ({'7'}, 's1')
    """
    is_number = isinstance(student_id, Real) and not isinstance(student_id, bool)
    if not (isinstance(student_id, str) or (is_number and not math.isnan(student_id))):
        raise TypeError(
            f'A student id must be a str or an int, such as "s001"; got {student_id!r}.'
        )
    text = unicodedata.normalize("NFKC", str(student_id)).casefold()
    text = "".join(
        char for char in text if not char.isspace() and unicodedata.category(char) != "Cf"
    )
    if not text:
        raise ValueError('The student id is empty. Give one, such as "s001".')
    if re.fullmatch(r"\d[.,]\d+e\+?\d+|\de\+\d+", text):
        raise ValueError(
            f"The id {student_id!r} has lost digits to scientific notation. Type it in full, and "
            "in a spreadsheet format its column as text."
        )
    return re.sub(r"(?<!\d)0+(?=\d)", "", re.sub(r"^(\d+)\.0+$", r"\1", text))
