"""Rounding expected counts to whole icons."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from cmwidget.plot.icon_array import count_icons

PERCENTAGES = st.integers(0, 100)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(0, 1000), PERCENTAGES, PERCENTAGES)
@example(10, 95, 95)
def test_icons_are_the_nearest_counts_and_keep_each_class_total(
    positive_count, sensitivity, specificity
):
    negative_count = 1000 - positive_count
    tp, tn = positive_count * sensitivity / 100, negative_count * specificity / 100
    expected = {"tp": tp, "fn": positive_count - tp, "tn": tn, "fp": negative_count - tn}
    icons = count_icons(expected)
    assert (icons["tp"] + icons["fn"], icons["tn"] + icons["fp"]) == (
        positive_count,
        negative_count,
    )
    assert all(abs(icons[role] - count) <= 0.5 + 1e-9 for role, count in expected.items())


def test_rounding_errors_do_not_accumulate():
    expected = {"fn": 0.3, "tp": 1.3, "fp": 89.8, "tn": 908.6}
    assert count_icons(expected) == {"fn": 0, "tp": 1, "fp": 90, "tn": 909}
