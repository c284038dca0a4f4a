"""Every container, eager or lazy, gives the same answer to the same query."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import duckdb
import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from cmwidget import ConfusionMatrix
from cmwidget.analysis.sample_query import ColumnFilter, SampleQuery
from cmwidget.widget.sample_listing import build_sample_list

COLUMNS = {
    "id": [0, 1, 2, 3, 4],
    "y": [0] * 5,
    "p": [1] * 5,
    "text": ["b (50%)", "Été a.c", None, "abc <x>", "a'; --"],
    "number": [2.5, None, -1.0, 10.0, 2.5],
    "flag": [True, False, None, True, False],
    "day": [date(2026, 3, n) if n else None for n in (9, 10, 1, 0, 31)],
    "time": [datetime(2026, 3, 9, n, tzinfo=UTC) for n in (5, 4, 3, 2, 1)],
    "duration": [timedelta(hours=n) for n in (30, 4, 100, 2, 1)],
    "price": [Decimal(n) for n in ("10.5", "9.5", "100.0", "2.0", "1.0")],
}


def create_duckdb_relation(columns):
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("SET TimeZone = 'UTC'")
    return connection.from_arrow(pa.table(columns))


@pytest.fixture(
    scope="module",
    params=[dict, pd.DataFrame, pl.DataFrame, pa.table, pl.LazyFrame, create_duckdb_relation],
)
def samples(request):
    return create_list(request.param(COLUMNS))


def create_list(data):
    table = ConfusionMatrix.from_predictions("y", "p", data=data).predictions
    return build_sample_list(table, table.select([(0, 1)]))


def get_column(samples, name):
    return next(column for column in samples.columns if column.name == name)


def get_ids(samples, query):
    rows = samples.get_data(query)
    ids = rows["id"] if isinstance(rows, dict) else nw.from_native(rows).lazy().collect()["id"]
    assert samples.count_matches(query) == len(ids)
    return list(ids)


@pytest.mark.parametrize(
    ("name", "is_descending", "expected"),
    [
        ("text", False, [4, 3, 0, 1, 2]),
        ("text", True, [1, 0, 3, 4, 2]),
        ("number", False, [2, 0, 4, 3, 1]),
        ("number", True, [3, 0, 4, 2, 1]),
        ("flag", True, [0, 3, 1, 4, 2]),
        ("day", False, [2, 0, 1, 4, 3]),
        ("time", False, [4, 3, 2, 1, 0]),
        ("duration", False, [4, 3, 1, 0, 2]),
        ("price", False, [4, 3, 1, 0, 2]),
    ],
)
def test_sort_is_stable_with_missing_values_last(samples, name, is_descending, expected):
    query = SampleQuery(sort_column=get_column(samples, name), is_descending=is_descending)
    assert get_ids(samples, query) == expected


@pytest.mark.parametrize(
    ("name", "operator", "text", "expected"),
    [
        ("number", "=", " 2.50", [0, 4]),
        ("number", "≠", "2.5", [1, 2, 3]),
        ("number", "≥", "−1", [0, 2, 3, 4]),
        ("number", "is missing", "", [1]),
        ("text", "is present", "", [0, 1, 3, 4]),
        ("text", "=", "a'; --", [4]),
        ("text", "contains", "B", [0, 3]),
        ("flag", "=", "False", [1, 4]),
        ("day", "≤", "2026-03-09", [0, 2]),
        ("time", ">", "2026-03-09 03:30", [0, 1]),
        ("price", "<", "10", [1, 3, 4]),
    ],
)
def test_filter(samples, name, operator, text, expected):
    condition = ColumnFilter(column=get_column(samples, name), operator=operator, text=text)
    assert get_ids(samples, SampleQuery(filters=(condition,))) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("a.c", [1]), ("éTÉ", [1]), ("(50%", [0]), (" <x>", [3]), ("2.5", [0, 4]), ("none", [])],
)
def test_search_is_literal_and_ignores_case(samples, text, expected):
    assert get_ids(samples, SampleQuery(search_text=text)) == expected


@pytest.mark.parametrize(("name", "text"), [("number", "1,5"), ("day", "3/9/26"), ("flag", "si")])
def test_an_ambiguous_operand_is_rejected(samples, name, text):
    condition = ColumnFilter(column=get_column(samples, name), operator="=", text=text)
    with pytest.raises(ValueError, match="This column holds"):
        samples.validate_query(SampleQuery(filters=(condition,)))


@pytest.mark.parametrize("frame_type", [dict, pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("distinct_count", [3, 10**6])
@pytest.mark.parametrize("convert", [int, str])
def test_a_partial_sort_equals_a_full_sort(frame_type, distinct_count, convert):
    values = list(map(convert, np.random.default_rng(0).integers(distinct_count, size=9000)))
    samples = create_list(frame_type({"y": [0] * 9000, "p": [1] * 9000, "x": values}))
    for is_descending in (False, True):
        query = SampleQuery(sort_column=get_column(samples, "x"), is_descending=is_descending)
        expected = sorted(range(9000), key=values.__getitem__, reverse=is_descending)
        for limit in (10, 4000):
            assert samples.find_positions(query, limit).tolist() == expected[:limit]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (pd.Categorical(["high", "low", None], ["low", "high"], ordered=True), [1, 0, 2]),
        (pd.Categorical([10, None, 9]), [2, 0, 1]),
        (pd.Categorical(["b", None, "a"]), [2, 0, 1]),
        (pd.array([2**60 + 1, None, 2**60], "Int64"), [2, 0, 1]),
        (np.array([10, pd.NA, 9], object), [2, 0, 1]),
        (np.array(["b", 1, None], object), [1, 0, 2]),
        ([[2], None, [1]], [2, 0, 1]),
        ([None] * 3, [0, 1, 2]),
    ],
)
def test_pandas_column_types_are_sorted(values, expected):
    samples = create_list(pd.DataFrame({"y": 0, "p": 1, "id": range(3), "x": values}))
    assert get_ids(samples, SampleQuery(sort_column=get_column(samples, "x"))) == expected
    assert get_ids(samples, SampleQuery(search_text="absent")) == []


def test_consecutive_searches_are_independent(samples):
    for text, expected in {"10": [3], "10.5": [0], "a": [1, 3, 4], "ab": [3], "b": [0, 3]}.items():
        assert get_ids(samples, SampleQuery(search_text=text)) == expected
