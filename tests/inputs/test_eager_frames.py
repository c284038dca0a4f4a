"""Columns and samples of an in-memory data frame."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from cmwidget import ConfusionMatrix

from_predictions = ConfusionMatrix.from_predictions
Y_TRUE, Y_PRED = [0, 0, 0, 1, 1, 2], [0, 0, 1, 1, 1, 0]
COUNTS = [[2, 1, 0], [0, 2, 0], [1, 0, 0]]


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_columns_are_resolved_by_name(frame):
    data = frame({"label": Y_TRUE, "guess": Y_PRED, "id": list("uvwxyz")})
    matrix = from_predictions("label", "guess", data=data)
    assert matrix.counts.tolist() == COUNTS
    rows = matrix.samples(1, 1)
    assert type(rows) is type(data)
    assert np.asarray(rows["id"]).tolist() == ["x", "y"]
    with pytest.raises(ValueError, match="Did you mean 'guess'"):
        from_predictions("label", "gues", data=data)
    with pytest.raises(ValueError, match="Did you mean 'guess'"):
        from_predictions("label", "GUESS", data=data)


@pytest.mark.parametrize("row_count", [1, 4])
@pytest.mark.parametrize(
    "make_frame",
    [pl.DataFrame, pd.DataFrame, pa.table, lambda columns: {"x": pl.Series(columns["x"])}],
)
def test_samples_keep_the_counted_values(make_frame, row_count):
    values = np.ones(row_count)
    matrix = from_predictions([1] * row_count, [1] * row_count, data=make_frame({"x": values}))
    values[:] = 9
    assert np.asarray(matrix.samples(1, 1)["x"]).tolist() == [1] * row_count
