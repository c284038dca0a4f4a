import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cmwidget.inputs.feature_values import read_feature_values
from cmwidget.stats.slicing.features import (
    build_categorical_feature,
    build_ordered_feature,
    find_roundest_number,
)

RNG = np.random.default_rng(0)


def select_conditions(column):
    """Return the rows that each condition's description selects."""
    values = read_feature_values(column)
    present = values.array[~np.isnan(values.array)]
    feature = build_ordered_feature(
        "x",
        values.kind,
        *np.unique(present, return_counts=True),
        has_missing=len(present) < len(column),
    )
    levels = feature.encode_values(values)
    return {
        feature.describe_condition(index): mask[levels]
        for index, mask in enumerate(feature.membership)
    }


def evaluate_description(description, column, parse):
    if description == "x is missing":
        return column.isna()
    low, _, high = description.partition("x ")
    sign, bound = high.split(" ", 1)
    compare = {"<": column.lt, "≤": column.le, "≥": column.ge, "=": column.eq}[sign]
    return compare(parse(bound)) & (column.ge(parse(low.removesuffix(" ≤ "))) if low else True)


@pytest.mark.parametrize(
    "values",
    [
        RNG.normal(size=500),
        RNG.integers(18, 90, 500),
        RNG.integers(0, 24, 500),
        RNG.integers(0, 3, 500) / 10,
        (RNG.integers(0, 100, 500) / 100).astype(np.float32),
        (RNG.integers(0, 9, 500) / 10).astype(np.float32),
        1e9 + RNG.random(500),
        RNG.lognormal(0, 30, 500),
        np.where(RNG.random(500) < 0.9, 0, RNG.lognormal(7, 1, 500)),
        np.minimum(RNG.random(2000), 0.05),
        np.append(RNG.normal(size=500), [np.nan, np.inf, -np.inf]),
        np.array([1.0, np.nan] * 10),
    ],
)
def test_descriptions_select_exactly_the_rows_of_their_conditions(values):
    column = pd.Series(values)
    conditions = select_conditions(column)
    assert len(conditions) >= 2
    for description, mask in conditions.items():
        assert mask.any()
        np.testing.assert_array_equal(mask, evaluate_description(description, column, float))


@pytest.mark.parametrize("span", ["1h", "3D", "70D", "4000D"])
def test_date_descriptions_select_exactly_the_rows_of_their_conditions(span):
    column = pd.Series(pd.Timestamp("2023-12-31 23:30") + pd.Timedelta(span) * RNG.random(500))
    column[0] = pd.NaT
    conditions = select_conditions(column)
    assert len(conditions) > 40
    for description, mask in conditions.items():
        np.testing.assert_array_equal(mask, evaluate_description(description, column, pd.Timestamp))


def test_bin_edges_are_round_numbers():
    assert {"x < 10", "x ≥ 90", "30 ≤ x < 60"} <= select_conditions(np.linspace(0, 100, 999)).keys()


def test_durations_are_described_as_times():
    assert "x = 0:01:30" in select_conditions(np.array([30, 90] * 5, "m8[s]"))


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, unique=True))
def test_roundest_number_is_in_the_interval(bounds):
    low, high = min(bounds), max(bounds)
    assert low < find_roundest_number(low, high) <= high


def test_categories_ignore_whitespace_and_pool_rare_values():
    feature = build_categorical_feature("x", {"a": 3, "b": 1, None: 2}, min_size=2)
    levels = feature.encode_values(read_feature_values(["a", " a", "a ", "b", "", None]))
    assert [feature.describe_condition(i) for i in range(2)] == ["x = a", "x is missing"]
    assert feature.membership[:, levels].tolist() == [[1, 1, 1, 0, 0, 0], [0, 0, 0, 0, 1, 1]]
