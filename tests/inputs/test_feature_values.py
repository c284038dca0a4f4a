from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from cmwidget.inputs.feature_values import UnusableColumnError, read_feature_values

CONTAINERS = [
    list,
    pd.Series,
    lambda x: pd.Series(x, dtype=object),
    lambda x: pd.Series(x).convert_dtypes(),
    pl.Series,
    lambda x: pa.chunked_array([x]),
    lambda x: np.array(x, object),
]


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        ([3, None], "number", 3),
        ([0.5, None], "number", 0.5),
        ([Decimal("1.25"), None], "number", 1.25),
        ([date(1961, 3, 9), None], "date", 19610309000000),
        ([datetime(2024, 12, 31, 23, 5, 7), None], "date", 20241231230507),
        ([datetime(2024, 1, 2, 3, tzinfo=UTC), None], "date", 20240102030000),
        ([timedelta(minutes=2), None], "duration", 120),
    ],
)
def test_ordered_values_are_read_from_every_container(container, values, kind, expected):
    actual = read_feature_values(container(values))
    assert actual.kind == kind
    np.testing.assert_array_equal(actual.array, [expected, np.nan])


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("values", [["a", "b", "a"], [True, False, True]])
def test_text_and_booleans_are_categories(container, values):
    actual = read_feature_values(container(values))
    assert actual.kind == "category"
    assert [actual.categories[code] for code in actual.array] == values


@pytest.mark.parametrize("container", [list, pd.Series, pl.Series, np.array])
def test_nested_values_are_unusable(container):
    with pytest.raises(UnusableColumnError, match="not scalars"):
        read_feature_values(container([[0, 1], [1, 0]]))
