"""Rules that map a parsed number to feedback. Python and the page interpret the same list."""

import math
import sys
from collections.abc import Callable, Sequence
from copy import replace
from dataclasses import dataclass
from typing import Any, Self

from cmwidget.exercises.answer_parsing import (
    ASCII_REPLACEMENTS,
    NON_FINITE_VALUES,
    PARSE_ERROR_TEMPLATES,
    ParsedNumber,
    fill_number_template,
)
from cmwidget.exercises.feedback import Feedback, serialize_feedback


@dataclass(frozen=True, kw_only=True)
class ValueRange:
    """A closed range, widened by the answer's rounding error up to ``max_margin``."""

    low: float
    high: float
    max_margin: float = 0

    @classmethod
    def from_center(cls, center: float, *, radius: float = 0, max_margin: float = 0) -> Self:
        """Return the range ``center ± radius``, with an allowance for floating-point error."""
        if math.isfinite(center):
            radius += 1e-12 * max(1, abs(center) + radius)
        return cls(low=center - radius, high=center + radius, max_margin=max_margin)

    def contains_number(self, number: ParsedNumber) -> bool:
        """Return whether ``number`` is in the range. A range around NaN contains only NaN."""
        if math.isnan(self.low):
            return math.isnan(number.value)
        margin = min(number.max_rounding_error, self.max_margin)
        return self.low - margin <= number.value <= self.high + margin


@dataclass(frozen=True, kw_only=True)
class AnswerRule:
    """The feedback on a number that is in all of ``ranges`` and has the required notation."""

    ranges: Sequence[ValueRange] = ()
    #: An "unclear" message is a template for `fill_number_template`.
    make_feedback: Callable[[], Feedback]
    max_rounding_error: float = math.inf
    requires_plain_decimal: bool = False

    def matches_number(self, number: ParsedNumber) -> bool:
        return (
            number.max_rounding_error <= self.max_rounding_error
            and (number.is_plain_decimal or not self.requires_plain_decimal)
            and all(value_range.contains_number(number) for value_range in self.ranges)
        )


def apply_rules(rules: Sequence[AnswerRule], number: ParsedNumber) -> Feedback:
    """Return the feedback of the first rule that matches. The last rule must match any number."""
    feedback = next(rule for rule in rules if rule.matches_number(number)).make_feedback()
    if feedback.status != "unclear":
        return feedback
    return replace(feedback, message=fill_number_template(feedback.message, number.value))


def _clip_to_finite(value: float) -> float:
    return max(-sys.float_info.max, min(value, sys.float_info.max))


def serialize_rules(rules: Sequence[AnswerRule]) -> dict[str, Any]:
    """Return ``rules``, their feedback and the parser's tables, as the page's ``NumberKey``."""
    # JSON has no NaN or infinity, so the feedback on those values is listed separately.
    finite_rules = [
        rule for rule in rules if all(x.low < math.inf and x.high > -math.inf for x in rule.ranges)
    ]
    feedback_makers = list(dict.fromkeys(rule.make_feedback for rule in finite_rules))
    return {
        "rules": [
            {
                "ranges": [
                    [_clip_to_finite(bound) for bound in (x.low, x.high, x.max_margin)]
                    for x in rule.ranges
                ],
                "max_rounding_error": _clip_to_finite(rule.max_rounding_error),
                "requires_plain_decimal": rule.requires_plain_decimal,
                "feedback_index": feedback_makers.index(rule.make_feedback),
            }
            for rule in finite_rules
        ],
        "feedback": [serialize_feedback(make_feedback()) for make_feedback in feedback_makers],
        "non_finite": {
            str(value): serialize_feedback(apply_rules(rules, ParsedNumber(value=value)))
            for value in (math.nan, math.inf, -math.inf)
        },
        "words": {word: str(value) for word, value in NON_FINITE_VALUES.items()},
        "replacements": dict(ASCII_REPLACEMENTS),
        "errors": dict(PARSE_ERROR_TEMPLATES),
    }
