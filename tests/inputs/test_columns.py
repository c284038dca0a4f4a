"""Every container of labels gives the same matrix."""

import array
import collections
import datetime
import enum
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

from cmwidget import ConfusionMatrix

from_predictions = ConfusionMatrix.from_predictions
Y_TRUE, Y_PRED = [0, 0, 0, 1, 1, 2], [0, 0, 1, 1, 1, 0]
COUNTS = [[2, 1, 0], [0, 2, 0], [1, 0, 0]]


CONTAINER_FACTORIES = {
    "list": list,
    "tuple": tuple,
    "iterator": iter,
    "deque": collections.deque,
    "dict values": lambda x: dict(enumerate(x)).values(),
    "nested": lambda x: [[v] for v in x],
    "numpy": np.array,
    "numpy scalars": lambda x: list(np.array(x)),
    "numpy objects": lambda x: np.array(x, object),
    "numpy column": lambda x: np.array(x)[:, None],
    "numpy strided": lambda x: np.repeat(x, 2)[::2],
    "masked": np.ma.array,
    "pandas": pd.Series,
    "pandas objects": lambda x: pd.Series(x, dtype=object),
    "pandas nullable": lambda x: pd.Series(x).convert_dtypes(),
    "pandas arrow": lambda x: pd.Series(x).convert_dtypes(dtype_backend="pyarrow"),
    "pandas category": lambda x: pd.Series(x, dtype="category"),
    "pandas Categorical": pd.Categorical,
    "pandas array": pd.array,
    "pandas index": pd.Index,
    "pandas frame": lambda x: pd.DataFrame({"y": x}),
    "polars": pl.Series,
    "polars frame": lambda x: pl.DataFrame({"y": x}),
    "arrow": pa.array,
    "arrow chunks": lambda x: pa.chunked_array([x[:2], x[2:]]),
    "arrow dictionary": lambda x: pa.array(x).dictionary_encode(),
    "arrow table": lambda x: pa.table({"y": x}),
}
LABEL_SETS = [
    (0, 1, 2),
    (-5, 3, 300),
    (7, 10**12, 2**62 + 1),
    ("bike", "run", "walk"),
    ("é", "犬", "猫"),
    tuple(datetime.date(2020, month, 1) for month in (1, 2, 10)),
]


class Tensor:
    """The protocol of a CPU tensor that requires gradients."""

    def __init__(self, values, requires_grad=True):
        self.values, self.requires_grad = np.array(values), requires_grad

    def detach(self):
        return Tensor(self.values, False)

    def __array__(self, dtype=None, copy=None):
        assert not self.requires_grad
        return self.values


@pytest.mark.parametrize("container", CONTAINER_FACTORIES)
@pytest.mark.parametrize("labels", LABEL_SETS, ids=str)
def test_every_container_gives_the_same_matrix_and_builtin_labels(container, labels):
    matrix = from_predictions(
        *(
            CONTAINER_FACTORIES[container]([labels[i] for i in class_indices])
            for class_indices in (Y_TRUE, Y_PRED)
        )
    )
    assert matrix.counts.tolist() == COUNTS
    assert matrix.labels == labels
    assert {type(x) for x in matrix.labels} == {type(labels[0])}
    assert matrix.indices(labels[0], labels[1]).tolist() == [2]


@pytest.mark.parametrize("container", CONTAINER_FACTORIES)
def test_booleans_stay_booleans(container):
    make_container = CONTAINER_FACTORIES[container]
    matrix = from_predictions(
        make_container([True, True, False, False]), make_container([True, False, False, False])
    )
    assert repr(matrix.labels) == "(False, True)"
    assert (matrix.tp, matrix.fn, matrix.fp, matrix.tn) == (1, 1, 0, 2)


@pytest.mark.parametrize(
    "make_container",
    [
        Tensor,
        lambda x: [np.array(v) for v in x],
        lambda x: array.array("i", x),
        lambda x: [Decimal(v) for v in x],
        lambda x: pd.Series(x, dtype="Sparse[int]"),
        lambda x: pl.Series(x, dtype=pl.UInt8),
        lambda x: pl.Series(x, dtype=pl.Float32),
        lambda x: pl.Series(x).cast(pl.Decimal(5, 1)),
        lambda x: pa.array(x, pa.float32()),
        lambda x: list(pa.array(x)),
    ],
)
def test_other_numeric_containers(make_container):
    matrix = from_predictions(make_container(Y_TRUE), Y_PRED)
    assert (matrix.labels, matrix.counts.tolist()) == ((0, 1, 2), COUNTS)


def test_enums_keep_their_order_and_names():
    size = enum.Enum("Size", ["SMALL", "MEDIUM", "LARGE"])
    matrix = from_predictions(
        *([list(size)[i] for i in class_indices] for class_indices in (Y_TRUE, Y_PRED))
    )
    assert matrix.labels == tuple(size)
    assert matrix.display_labels == ("SMALL", "MEDIUM", "LARGE")
    assert matrix.counts.tolist() == COUNTS


def test_equal_timestamps_match_across_containers():
    timestamps = pd.Series(pd.date_range("2020-01-01", periods=3))
    matrix = from_predictions(timestamps[Y_TRUE].to_numpy(), timestamps[Y_PRED].tolist())
    assert matrix.counts.tolist() == COUNTS


@pytest.mark.parametrize(
    "make_container",
    [
        np.array,
        np.ndarray.tolist,
        lambda x: x.astype(bool),
        list,
        Tensor,
        scipy.sparse.csr_matrix,
        scipy.sparse.csr_array,
        pd.DataFrame,
        lambda x: pd.Series(list(x)),
        lambda x: pl.Series(x.tolist()),
        lambda x: pa.array(x.tolist()),
    ],
)
def test_one_hot_rows_are_decoded(make_container):
    assert from_predictions(make_container(np.eye(3)[Y_TRUE]), Y_PRED).counts.tolist() == COUNTS


@pytest.mark.parametrize("make_container", [list, np.array, pd.Series, pl.Series, pa.array])
@pytest.mark.parametrize("rows", [4, 60_000])
def test_scores_are_not_predictions(make_container, rows):
    scores = np.random.default_rng(0).random(rows).tolist()
    with pytest.raises(ValueError, match="y_score="):
        from_predictions(np.arange(rows) % 2, make_container(scores))


@pytest.mark.parametrize(
    "make_container", [list, np.array, pd.Series, pl.Series, pa.array, pd.Categorical]
)
@pytest.mark.parametrize("label_type", [int, str])
def test_high_cardinality_is_rejected(make_container, label_type):
    ids = make_container([label_type(i) for i in range(30_000)])
    with pytest.raises(ValueError, match=r"limit is 25,000.*ids"):
        from_predictions(ids, ids)


@pytest.mark.parametrize("container", ["label", 3, None, {"a": 1}, {1, 2}, [{"a": 1}], [{1}, {2}]])
def test_invalid_container_types_are_rejected(container):
    with pytest.raises(TypeError, match="y_true"):
        from_predictions(container, [0, 1])


@pytest.mark.parametrize("dtype", ["u1", "i8", "?", "U1", "O"])
def test_mutating_the_input_does_not_affect_the_matrix(dtype):
    y_true, y_pred, weights = np.array([0, 1, 1]).astype(dtype), np.array([0, 0, 1]), np.ones(3)
    y_pred = y_pred.astype(dtype)
    matrix = from_predictions(y_true, y_pred, sample_weight=weights)
    y_true[:], y_pred[:], weights[:] = y_true[0], y_pred[2], 7
    assert matrix.counts.tolist() == [[1, 0], [1, 1]]
    assert matrix.indices(matrix.labels[1], matrix.labels[0]).tolist() == [1]
    assert matrix.merge_classes({"all": matrix.labels}).total == 3
