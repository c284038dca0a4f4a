"""Splitting and paging the rows of a lazy frame in its engine."""

import duckdb
import narwhals as nw
import numpy as np
import polars as pl
import pytest

from cmwidget import ConfusionMatrix

RNG = np.random.default_rng(0)
FRAME = pl.DataFrame(
    {
        "label": RNG.integers(3, size=200),
        "prediction": RNG.integers(3, size=200),
        "age": RNG.integers(90, size=200),
        "site": RNG.choice(["north", "south"], 200),
        "weight": RNG.random(200),
    }
)


def count_frame(data):
    return ConfusionMatrix.from_predictions(
        "label", "prediction", data=data, sample_weight="weight"
    )


@pytest.fixture(params=["polars", "duckdb"])
def table(request):
    with duckdb.connect() as connection:
        data = (
            FRAME.lazy() if request.param == "polars" else connection.from_arrow(FRAME.to_arrow())
        )
        yield count_frame(data).predictions


def test_a_group_is_split_by_an_expression(table):
    subset = table.split("site")["north"].split(nw.col("age") >= 60)[True]
    matrix = ConfusionMatrix.from_prediction_table(subset)
    expected = count_frame(FRAME.filter(pl.col("age") >= 60, site="north"))
    assert matrix.counts == pytest.approx(expected.counts)
    rows = nw.from_native(matrix.samples(0, 1)).collect().sort("weight")
    assert rows.rows(named=True) == expected.samples(0, 1).sort("weight").rows(named=True)


def test_several_keys_are_encoded_together(table):
    table, (sites, is_old) = table.encode_keys({"site": "site", "is_old": nw.col("age") >= 60})
    mask = (sites.codes == sites.values.index("south")) & (
        is_old.codes == is_old.values.index(True)
    )
    assert table.counts[mask].sum() == FRAME.filter(pl.col("age") >= 60, site="south").height
    assert nw.from_native(table.source.data).columns == FRAME.columns


def test_a_page_is_collected(table):
    row_count = FRAME.filter(label=0, prediction=1).height
    selection = table.select([(0, 1)], offset=row_count - 2, limit=5)
    page = nw.from_native(selection.get_data(), eager_only=True)
    assert page.select("label", "prediction").rows() == [(0, 1)] * 2
    assert selection.input_row_count == row_count


def test_input_columns_equal_those_of_an_eager_frame(table):
    expected = {"y_true": "label", "y_pred": "prediction", "sample_weight": "weight"}
    assert table.source.input_columns == expected
    assert count_frame(FRAME).predictions.source.input_columns == expected
