"""Thresholds as text that both Python and JavaScript parse."""

from decimal import ROUND_FLOOR, Context, Decimal

import numpy as np

from cmwidget.stats.sorted_scores import SortedScores

_ROUNDING_CONTEXTS = [Context(prec=digits, rounding=ROUND_FLOOR) for digits in range(4, 18)]


def format_threshold(threshold: float) -> str:
    return repr(threshold).removesuffix(".0").replace("inf", "Infinity")


def format_equivalent_thresholds(sorted_scores: SortedScores, thresholds: list[float]) -> list[str]:
    """Round each threshold down to the fewest digits, at least 4, that give the same matrix.

    A threshold from a search is one sample's score, which must not enter the saved state.
    """
    candidates = np.array(
        [
            [*(float(context.plus(Decimal(repr(x)))) for context in _ROUNDING_CONTEXTS), x]
            for x in thresholds
        ]
    )
    counts = sorted_scores.count_at_thresholds(sorted_scores.cast_thresholds(candidates))
    is_equivalent = (counts.tp == counts.tp[:, -1:]) & (counts.fp == counts.fp[:, -1:])
    shortest = candidates[np.arange(len(candidates)), is_equivalent.argmax(axis=1)]
    return [format_threshold(threshold) for threshold in shortest.tolist()]
