"""Lazy frames are counted by their own engine, with the same results as in memory."""

import pickle

import duckdb
import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from cmwidget import ConfusionMatrix, compare

from_predictions = ConfusionMatrix.from_predictions


@pytest.fixture(
    scope="module",
    params=[
        "polars",
        "duckdb",
        pytest.param("dask", marks=pytest.mark.slow),
        pytest.param("spark", marks=pytest.mark.spark),
    ],
)
def make_lazy_frame(request, tmp_path_factory):
    """Yield a function that builds an engine's frame from a dict of columns."""
    directory = str(tmp_path_factory.mktemp(request.param))
    if request.param == "polars":
        yield lambda columns: pl.from_arrow(pa.table(columns)).lazy()
    elif request.param == "duckdb":
        with duckdb.connect() as connection:
            yield lambda columns: connection.from_arrow(pa.table(columns))
    elif request.param == "dask":
        import dask.dataframe as dd
        from distributed import Client, LocalCluster

        cluster = LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            local_directory=directory,
        )
        with cluster, Client(cluster):
            # Dask turns a column of objects into text, so booleans with nulls must be nullable.
            nullable = {pa.bool_(): pd.BooleanDtype()}.get
            yield lambda columns: dd.from_pandas(
                pa.table(columns).to_pandas(types_mapper=nullable), npartitions=3
            )
    else:
        from pyspark.sql import SparkSession

        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.warehouse.dir": directory,
        }
        with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as spark:
            yield lambda columns: spark.createDataFrame(pa.table(columns))


@pytest.fixture(scope="module")
def columns():
    rng = np.random.default_rng(0)
    y_true, y_pred = rng.choice(["bin1", "bin2", "bin10"], (2, 500))
    return {"t": y_true, "p": y_pred, "w": rng.random(500), "n": rng.integers(0, 5, 500)}


@pytest.mark.parametrize(
    "options", [{}, {"sample_weight": "w"}, {"count": "n"}, {"sample_weight": "w", "count": "n"}]
)
def test_lazy_and_eager_results_are_equal(make_lazy_frame, columns, options):
    result, expected = (
        from_predictions("t", "p", data=x, **options) for x in (make_lazy_frame(columns), columns)
    )
    assert result.labels == expected.labels == ("bin1", "bin2", "bin10")
    assert result.counts == pytest.approx(expected.counts)
    assert result.counts.dtype == expected.counts.dtype
    assert result.interval("accuracy") == pytest.approx(expected.interval("accuracy"))


@pytest.mark.parametrize(
    ("y_true", "y_pred"),
    [
        (list("xyyxy"), ["x", None, "y", "y", None]),
        ([0, 1, 1, 0, 1], [0, None, 1, 1, None]),
        ([0, 1, 1, 0, 1], [0.0, np.nan, 1.0, 1.0, None]),
        ([0, 1, 1, 0, 1], [False, None, True, True, None]),
    ],
)
def test_missing_labels(make_lazy_frame, y_true, y_pred):
    data = make_lazy_frame({"t": y_true, "p": y_pred})
    with pytest.raises(ValueError, match="y_pred has 2 missing labels"):
        from_predictions("t", "p", data=data)
    dropped = from_predictions("t", "p", data=data, missing="drop")
    assert (dropped.counts.tolist(), dropped.dropped) == ([[1, 1], [0, 1]], 2)
    kept = from_predictions("t", "p", data=data, missing="keep")
    assert kept.counts.tolist() == [[1, 1, 0], [0, 1, 2], [0, 0, 0]]
    assert len(nw.from_native(kept.samples(y_true[1], None)).collect()) == 2


@pytest.mark.parametrize(
    ("option", "invalid_value"),
    [*(("sample_weight", x) for x in (-1.0, np.nan, np.inf, None)), ("count", 0.5)],
)
def test_invalid_weights_and_counts_are_rejected(make_lazy_frame, option, invalid_value):
    with pytest.raises(ValueError, match=f"{option}='w' has 1 negative"):
        from_predictions(
            "t",
            "t",
            data=make_lazy_frame({"t": [0, 1, 1], "w": [1.0, invalid_value, 2.0]}),
            **{option: "w"},
        )


def test_labels_are_validated(make_lazy_frame):
    data = make_lazy_frame({"t": ["Cat", "dog"], "p": ["cat", "dog"], "k": [0, 1], "s": [0.2, 0.9]})
    with pytest.raises(ValueError, match="'Cat', 'cat' differ"):
        from_predictions("t", "p", data=data)
    with pytest.raises(TypeError, match=r"str.*int"):
        from_predictions("t", "k", data=data)
    with pytest.raises(ValueError, match="score"):
        from_predictions("k", "s", data=data)
    with pytest.raises(ValueError, match="not a column"):
        from_predictions("t", "guess", data=data)


def test_high_cardinality_is_rejected(make_lazy_frame):
    with pytest.raises(ValueError, match="ids"):
        from_predictions("id", "id", data=make_lazy_frame({"id": np.arange(30_000)}))


def test_an_empty_frame(make_lazy_frame):
    data = (
        nw.from_native(make_lazy_frame({"t": ["a"], "w": [1.0]}))
        .filter(nw.col("w") > 1)
        .to_native()
    )
    assert from_predictions("t", "t", data=data, labels=["a", "b"], sample_weight="w").total == 0


def test_a_cells_samples_stay_lazy(make_lazy_frame, columns):
    data = make_lazy_frame(columns)
    matrix = from_predictions("t", "p", data=data)
    rows = matrix.samples("bin1", "bin10")
    assert type(rows) is type(data)
    expected = columns["w"][(columns["t"] == "bin1") & (columns["p"] == "bin10")]
    assert sorted(nw.from_native(rows).collect()["w"]) == sorted(expected)
    with pytest.raises(ValueError, match="no indices"):
        matrix.indices("bin1", "bin10")


@pytest.mark.parametrize("ordered", [True, False])
@pytest.mark.slow
def test_declared_categories_are_preserved(ordered):
    import dask.dataframe as dd

    order = ["cold", "mild", "warm", "hot"]
    frame = pd.DataFrame({"t": ["hot", "cold", "mild"], "p": ["hot", "mild", "mild"]})
    categorical = frame.astype(pd.CategoricalDtype(order, ordered))
    for data in (
        pl.from_pandas(frame).cast(pl.Enum(order)).lazy(),
        duckdb.connect().from_df(categorical),
        dd.from_pandas(categorical, npartitions=2),
    ):
        assert from_predictions("t", "p", data=data) == from_predictions("t", "p", data=categorical)


@pytest.mark.parametrize("options", [{}, {"sample_weight": "w", "count": "n"}])
def test_groups_are_counted_by_the_engine(make_lazy_frame, columns, options):
    site = np.resize(np.array(["b10", "b2", None], object), 500)
    y_pred = np.where(np.arange(500) % 50 == 7, None, columns["p"])
    columns = {**columns, "p": y_pred, "site": site}
    result, expected = (
        from_predictions("t", "p", data=x, missing="drop", **options)
        .merge_classes({"low": ["bin1", "bin2"]})
        .by_group("site")
        for x in (make_lazy_frame(columns), columns)
    )
    assert list(result) == list(expected) == ["b2", "b10", None]
    for name, matrix in result.items():
        assert matrix.counts == pytest.approx(expected[name].counts)
        assert matrix.dropped == expected[name].dropped > 0
    rows = nw.from_native(result[None].samples("low", "bin10")).collect()
    assert sorted(rows["w"]) == sorted(expected[None].samples("low", "bin10")["w"])


def test_groups_within_a_group(make_lazy_frame, columns):
    columns = {**columns, "odd": np.arange(500) % 2 == 1}
    result, expected = (
        from_predictions("t", "p", data=x).by_group("odd")[True].by_group("n")
        for x in (make_lazy_frame(columns), columns)
    )
    assert result == expected
    assert sum(matrix.total for matrix in result.values()) == 250


def test_two_models_are_compared_by_the_engine(make_lazy_frame, columns):
    columns = {**columns, "q": np.where(columns["w"] < 0.4, columns["t"], columns["p"][::-1])}
    result, expected = (
        compare("t", {"old": "p", "new": "q"}, data=x, count="n")
        for x in (make_lazy_frame(columns), columns)
    )
    for comparison in (result, pickle.loads(pickle.dumps(result))):
        assert (repr(comparison), comparison.p_value) == (repr(expected), expected.p_value)
        assert comparison.interval("mcc") == pytest.approx(expected.interval("mcc"))
    rows = nw.from_native(result.fixed_rows).collect().filter(nw.col("n") > 0)
    assert sorted(rows["w"]) == sorted(columns["w"][expected.fixed])
    assert result.matrices["new"].by_group("n") == expected.matrices["new"].by_group("n")


def test_fixed_rows_from_thousands_of_cells(make_lazy_frame):
    y_true, old = np.divmod(np.arange(2500), 50)
    comparison = compare(
        "t", {"old": "p", "new": "t"}, data=make_lazy_frame({"t": y_true, "p": old})
    )
    assert len(nw.from_native(comparison.fixed_rows).collect()) == 2450


def test_samples_of_a_merged_cell_with_missing_labels(make_lazy_frame):
    names = np.array(["a", "b", "c", "d", "e", None], object)
    y_true, y_pred = (names[x] for x in np.divmod(np.arange(36), 6))
    data = make_lazy_frame({"t": y_true, "p": y_pred, "row": np.arange(36)})
    matrix = from_predictions("t", "p", data=data, missing="keep").merge_classes(
        {"x": [*"bcde", None]}
    )
    rows = nw.from_native(matrix.samples("x", "x")).collect()["row"]
    assert sorted(rows) == [i for i in range(6, 36) if i % 6]


def test_a_float32_group_finds_its_rows(make_lazy_frame):
    data = make_lazy_frame({"t": [1, 1, 1], "rate": pa.array([0.1, None, 0.1], pa.float32())})
    groups = from_predictions("t", "t", data=data).by_group("rate")
    assert list(groups) == [0.1, None]
    assert [len(nw.from_native(matrix.samples(1, 1)).collect()) for matrix in groups.values()] == [
        2,
        1,
    ]


@pytest.mark.parametrize(
    ("setting", "collation"), [("", "COLLATE NOCASE"), ("SET default_collation='nocase';", "")]
)
def test_a_collation_does_not_merge_labels(setting, collation):
    with duckdb.connect() as connection:
        connection.execute(
            f"{setting} CREATE TABLE t (y VARCHAR {collation}, p VARCHAR {collation});"
            "INSERT INTO t VALUES ('a', 'a'), ('A', 'A'), ('a', 'A'), ('b', 'b')"
        )
        matrix = from_predictions("y", "p", data=connection.table("t"))
        assert matrix == from_predictions(list("aAab"), list("aAAb"))
        assert matrix.samples("a", "A").fetchall() == [("a", "A")]


def test_samples_of_a_random_query_are_rejected():
    with duckdb.connect() as connection:
        query = "SELECT range % 5 y, range // 5 % 5 p FROM range(5000) USING SAMPLE 1000 ROWS"
        matrix = from_predictions("y", "p", data=connection.sql(query))
        with pytest.raises(ValueError, match="disagree with the counts"):
            matrix.samples(0, 1)
