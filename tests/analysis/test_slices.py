import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats
from sklearn import metrics as sklearn_metrics

import cmwidget as cmw
from cmwidget.metrics import CATALOGUE, cost

from_predictions = cmw.ConfusionMatrix.from_predictions
LEVELS = np.array(list("abcde"))


def simulate_frame(seed, *, error_rate=0.3, row_count=6000, column_count=4):
    """Return five-level columns, with `error_rate` where c0 is b and c1 is c, and 10% elsewhere."""
    rng = np.random.default_rng(seed)
    data = {f"c{i}": LEVELS[rng.integers(0, 5, row_count)] for i in range(column_count)}
    is_planted = (data["c0"] == "b") & (data["c1"] == "c")
    y = rng.integers(0, 2, row_count)
    is_error = rng.random(row_count) < np.where(is_planted, error_rate, 0.1)
    return data | {"y": y, "pred": y ^ is_error}, is_planted


def run_search(data, metric="accuracy", *, sample_weight=None, count=None, **options):
    matrix = from_predictions("y", "pred", data=data, sample_weight=sample_weight, count=count)
    return matrix.find_slices(metric, **options)


def get_descriptions(slices):
    return [item.description for item in slices]


def test_planted_slice_comes_first_in_95_percent_of_runs():
    first = [
        run_search(simulate_frame(seed, column_count=10)[0])[0].description for seed in range(20)
    ]
    assert first.count("c0 = b and c1 = c") >= 19


def test_pure_noise_yields_a_slice_in_at_most_5_percent_of_runs():
    runs = [
        run_search(simulate_frame(seed, error_rate=0.1, row_count=2000)[0]) for seed in range(100)
    ]
    assert sum(map(bool, runs)) <= 5


def test_slice_attributes_match_independent_computations():
    data, is_planted = simulate_frame(0)
    (item,) = slices = run_search(data, "fpr")
    is_negative = data["y"] == 0
    table = pd.crosstab(is_planted[is_negative], data["pred"][is_negative]).to_numpy()
    assert (item.description, item.columns) == ("c0 = b and c1 = c", ("c0", "c1"))
    np.testing.assert_array_equal(item.indices, np.flatnonzero(is_planted))
    np.testing.assert_array_equal(
        item.matrix.counts,
        sklearn_metrics.confusion_matrix(data["y"][is_planted], data["pred"][is_planted]),
    )
    assert item.size == table[1].sum()
    assert [item.rest_value, item.value] == pytest.approx(table[:, 1] / table.sum(axis=1))
    # Two depths, six pairs of columns, and 25 slices in this pair.
    expected = stats.fisher_exact(table, alternative="greater").pvalue * 2 * 6 * 25
    assert item.p_value == pytest.approx(expected)
    assert slices.tested_count == 4 * 5 + 6 * 25
    assert set(item.matrix.indices(0, 1)) == set(
        np.flatnonzero(is_planted & is_negative & data["pred"])
    )


def test_denominator_defines_the_population():
    data, is_planted = simulate_frame(0, error_rate=0.1)
    data["y"] = np.where(data["c2"] == "a", 1, data["y"])
    rng = np.random.default_rng(2)
    data["pred"] = data["y"] ^ (
        rng.random(6000) < np.where(data["y"], 0.3, 0.02 + 0.4 * is_planted)
    )
    assert get_descriptions(run_search(data, "fpr")) == ["c0 = b and c1 = c"]
    assert not run_search(data, "recall")
    assert not run_search(data, "fpr", min_size=150, columns=["c0", "c1"], max_depth=2)[0].columns[
        1:
    ]
    assert "c2 = a" in get_descriptions(run_search(data, "accuracy"))


# With two classes, every prediction is within one class of its label.
DIRECTED_METRICS = [
    x for x in CATALOGUE.values() if x.higher_is_better is not None and x.name != "within_one"
]


@pytest.mark.parametrize("metric", [*DIRECTED_METRICS, cost(fp=1, fn=5)], ids=lambda x: x.name)
def test_every_metric_finds_the_planted_slice(metric):
    data, _ = simulate_frame(0, error_rate=0.7, column_count=3)
    item = run_search(data, metric)[0]
    assert item.description == "c0 = b and c1 = c"
    assert item.value == pytest.approx(item.matrix.score(metric))
    assert (item.value < item.rest_value) == metric.higher_is_better


@pytest.mark.parametrize("average", ["macro", "weighted", "micro"])
def test_averages_over_many_classes(average):
    data, is_planted = simulate_frame(0, error_rate=0.5)
    rng = np.random.default_rng(1)
    y = rng.integers(0, 12, 6000)
    pred = np.where(data["y"] == data["pred"], y, rng.integers(0, 12, 6000))
    item = run_search(data | {"y": y, "pred": pred}, "f1", average=average)[0]
    expected = sklearn_metrics.f1_score(y[is_planted], pred[is_planted], average=average)
    assert (item.description, item.value) == ("c0 = b and c1 = c", pytest.approx(expected))


def test_a_metric_without_direction_is_searched_both_ways():
    data, _ = simulate_frame(0)
    rates = np.select([data["c2"] == "a", data["c2"] == "b"], [0.9, 0.1], 0.5)
    data["y"] = (np.random.default_rng(1).random(6000) < rates).astype(int)
    slices = run_search(data, "prevalence")
    assert sorted(get_descriptions(slices)) == ["c2 = a", "c2 = b"]
    assert "significantly different prevalence" in slices.summary


def test_class_mix_alone_does_not_lower_balanced_accuracy():
    for seed in range(10):
        data, _ = simulate_frame(seed)
        rng = np.random.default_rng(seed + 100)
        y = (rng.random(6000) < np.where(data["c0"] == "a", 0.3, 0.01)).astype(int)
        pred = y ^ (rng.random(6000) < np.where(y, 0.3, 0.05))
        assert not run_search(data | {"y": y, "pred": pred}, "balanced_accuracy")


def test_children_that_restate_their_parent_are_dropped():
    data, _ = simulate_frame(0)
    errors = np.random.default_rng(1).random(6000) < np.where(data["c2"] == "e", 0.5, 0.1)
    assert get_descriptions(run_search(data | {"pred": data["y"] ^ errors}, max_depth=3)) == [
        "c2 = e"
    ]


def test_a_child_that_is_worse_than_its_parent_is_kept():
    data, is_planted = simulate_frame(0)
    rates = np.select([is_planted, data["c0"] == "b"], [0.7, 0.3], 0.1)
    data["pred"] = data["y"] ^ (np.random.default_rng(1).random(6000) < rates)
    assert set(get_descriptions(run_search(data))) == {"c0 = b", "c0 = b and c1 = c"}


def test_a_proxy_of_a_worse_slice_is_dropped():
    data, is_planted = simulate_frame(0, error_rate=0.6)
    data["proxy"] = is_planted | (np.random.default_rng(1).random(6000) < 0.05)
    assert get_descriptions(run_search(data, columns=["proxy"])) == ["proxy = True"]
    assert get_descriptions(run_search(data)) == ["c0 = b and c1 = c"]


def test_many_separate_slices_are_all_reported():
    rng = np.random.default_rng(0)
    shop = rng.integers(0, 200, 20_000)
    is_error = rng.random(20_000) < np.where(shop < 70, 0.9, 0.05)
    data = {"shop": [f"s{i}" for i in shop], "y": np.ones(20_000, int), "pred": 1 - is_error}
    assert set(get_descriptions(run_search(data))) == {f"shop = s{i}" for i in range(70)}


def test_depth_three():
    data, is_planted = simulate_frame(0, row_count=20_000)
    rates = np.where(is_planted & (data["c3"] == "a"), 0.6, 0.1)
    data["pred"] = data["y"] ^ (np.random.default_rng(1).random(20_000) < rates)
    assert get_descriptions(run_search(data, max_depth=3)) == ["c0 = b and c1 = c and c3 = a"]


@pytest.fixture(scope="module")
def mixed_frame():
    rng = np.random.default_rng(0)
    n = 6000
    frame = pd.DataFrame(
        {
            "age": rng.integers(0, 100, n),
            "region": pd.Series(rng.choice(["north", "south", "east"], n)).mask(
                rng.random(n) < 0.02
            ),
            "income": np.where(rng.random(n) < 0.05, np.nan, rng.lognormal(10, 1, n)),
            "member": rng.random(n) < 0.5,
            "visit": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, n), "D"),
            "y": rng.integers(0, 2, n),
            "weight": rng.choice([0, 1, 1.5, 2], n),
        }
    )
    is_bad = (frame.age >= 70) & (frame.region == "north") | frame.income.isna()
    is_bad |= (frame.visit < "2024-02-01") & frame.member
    frame["pred"] = frame.y ^ (rng.random(n) < np.where(is_bad, 0.7, 0.05))
    return frame


MIXED_DESCRIPTIONS = {
    "age ≥ 70 and region = north",
    "income is missing",
    "member = True and visit < 2024-02-01",
}


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame,
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.astype({"region": "category"}),
        lambda frame: frame.set_axis(np.arange(6000)[::-1]),
        lambda frame: frame.to_dict("list"),
        pl.from_pandas,
        pa.table,
    ],
)
def test_numbers_and_dates_are_binned_and_missing_is_a_level(mixed_frame, convert):
    slices = {x.description: x for x in run_search(convert(mixed_frame))}
    assert slices.keys() == MIXED_DESCRIPTIONS
    expected = np.flatnonzero((mixed_frame.age >= 70) & (mixed_frame.region == "north"))
    np.testing.assert_array_equal(slices["age ≥ 70 and region = north"].indices, expected)


def convert_to_lazy(frame, engine):
    if engine == "dask":
        return pytest.importorskip("dask.dataframe").from_pandas(frame, npartitions=2)
    if engine == "duckdb":
        return pytest.importorskip("duckdb").connect().from_df(frame)
    return pl.from_pandas(frame).lazy()


@pytest.mark.parametrize(("engine", "sample_weight"), [("polars", None), ("duckdb", "weight")])
def test_lazy_frame_gives_the_eager_result(mixed_frame, engine, sample_weight):
    expected = run_search(mixed_frame, "fpr", sample_weight=sample_weight)
    actual = run_search(convert_to_lazy(mixed_frame, engine), "fpr", sample_weight=sample_weight)
    assert len(expected) == 3
    pd.testing.assert_frame_equal(actual.to_frame(), expected.to_frame())
    assert actual[0].matrix == expected[0].matrix
    assert actual.skipped_columns == expected.skipped_columns
    with pytest.raises(ValueError, match="lazy frame"):
        _ = actual[0].indices


@pytest.mark.slow
def test_dask_gives_the_eager_result(mixed_frame):
    frame = mixed_frame[["age", "region", "y", "pred"]]
    actual = run_search(convert_to_lazy(frame, "dask"))
    assert get_descriptions(actual) == ["age ≥ 70 and region = north"]
    pd.testing.assert_frame_equal(actual.to_frame(), run_search(frame).to_frame())


@pytest.mark.parametrize("engine", ["polars", "duckdb"])
def test_lazy_frame_summarizes_columns_with_many_values(engine):
    rng = np.random.default_rng(1)
    n = 30_000
    frame = pd.DataFrame(
        {"row": np.arange(n), "key": [f"k{i}" for i in range(n)], "x": np.sort(rng.random(n))}
    )
    frame["time"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 3e7, n), "s")
    frame["y"] = rng.integers(0, 2, n)
    frame["pred"] = frame.y ^ (rng.random(n) < np.where(frame.x >= 0.8, 0.4, 0.1))
    frame["score"] = (frame.pred + rng.random(n)) / 2
    slices = run_search(convert_to_lazy(frame, engine))
    assert get_descriptions(slices) == ["x ≥ 0.8"]
    assert slices[0].size == (frame.x >= 0.8).sum()
    assert slices.skipped_columns == run_search(frame).skipped_columns
    assert slices.skipped_columns.keys() == {"row", "key", "y", "pred", "score"}


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.LazyFrame])
def test_search_within_a_group_and_after_dropping_rows(convert):
    data, is_planted = simulate_frame(0, error_rate=0.8)
    data["y"] = np.where(np.arange(6000) % 10 == 0, np.nan, data["y"])
    matrix = from_predictions("y", "pred", data=convert(data), missing="drop")
    item = matrix.by_group("c0")["b"].find_slices("accuracy")[0]
    assert item.description == "c1 = c"
    assert item.size == item.matrix.total == (is_planted & ~np.isnan(data["y"])).sum()


def test_ids_free_text_and_copies_are_skipped():
    data, _ = simulate_frame(0)
    rng = np.random.default_rng(1)
    y, pred = data["y"], data["pred"]
    extra_columns = {
        "number": (rng.permutation(6000) + 10**6, "ids"),
        "patientId": (rng.integers(0, 500, 6000), "ids"),
        "key": ([f"k{i}" for i in range(6000)], "ids or free text"),
        "note": ([f"this is the note of customer {i % 100}" for i in range(6000)], "free text"),
        "class_name": (np.array(["ham", "spam"])[y], "copies the label"),
        "flagged": (pred == 1, "copies the prediction"),
        "score": ((pred + rng.random(6000)) / 2, "threshold on it copies the prediction"),
        "correct": (y == pred, "marks the errors"),
        "outcome": (2 * y + pred, "determined by the label and the prediction"),
        "version": (np.ones(6000), "constant"),
        "embedding": ([[0.5, 1.5]] * 6000, "not scalars"),
    }
    data |= {name: values for name, (values, _) in extra_columns.items()}
    slices = run_search(data)
    assert get_descriptions(slices) == ["c0 = b and c1 = c"]
    for name, (_, reason) in extra_columns.items():
        assert reason in slices.skipped_columns[name]
    assert get_descriptions(run_search(data, columns=["correct"])) == ["correct = False"]


def test_equal_weights_give_the_unweighted_result():
    data, _ = simulate_frame(0)
    weighted = run_search(data, sample_weight=np.full(6000, 0.37))
    pd.testing.assert_frame_equal(weighted.to_frame(), run_search(data).to_frame())


def test_counts_give_the_result_of_repeated_rows():
    frame = pd.DataFrame(simulate_frame(0)[0])
    aggregated = frame.value_counts().reset_index()
    pd.testing.assert_frame_equal(
        run_search(aggregated, count="count").to_frame(), run_search(frame).to_frame()
    )


def test_a_slice_can_be_worse_by_its_weights_alone():
    data, _ = simulate_frame(0, error_rate=0.1)
    is_in_slice = data["c2"] == "d"
    weights = np.where(is_in_slice & (data["y"] != data["pred"]), 5.0, 1)
    item = run_search(data, sample_weight=weights)[0]
    expected = sklearn_metrics.accuracy_score(
        data["y"][is_in_slice], data["pred"][is_in_slice], sample_weight=weights[is_in_slice]
    )
    assert (item.description, item.value) == ("c2 = d", pytest.approx(expected))


def test_a_slice_of_light_samples_is_found():
    data, _ = simulate_frame(0, error_rate=0.4)
    weights = np.where(data["c0"] == "b", 0.05, 1)
    assert run_search(data, sample_weight=weights)[0].description == "c0 = b and c1 = c"


@pytest.mark.parametrize(
    "draw_weights",
    [
        lambda rng, data: rng.lognormal(0, 1.5, 2000),
        lambda rng, data: np.where(data["c0"] == "a", 20, 1),
        lambda rng, data: np.where((data["y"] == data["pred"]) & (rng.random(2000) < 0.03), 100, 1),
    ],
)
def test_unequal_weights_do_not_create_slices(draw_weights):
    false_positive_count = 0
    for seed in range(20):
        data, _ = simulate_frame(seed, error_rate=0.1, row_count=2000)
        weights = draw_weights(np.random.default_rng(seed + 100), data)
        false_positive_count += bool(run_search(data, sample_weight=weights))
    assert false_positive_count <= 1


def search_clusters(seed, *, effect=0, use_clusters=True):
    """Search 150 patients with error rates of their own. `site` is constant within a patient."""
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(150), 30)
    data = {name: rng.choice(LEVELS, 150)[patient] for name in ("site", "ward")}
    data["view"] = rng.choice(LEVELS, 4500)
    rates = rng.beta(1, 9, 150)[patient] + effect * (data["site"] == "a")
    y = rng.integers(0, 2, 4500)
    y_pred, cluster = y ^ (rng.random(4500) < rates), patient if use_clusters else None
    return from_predictions(y, y_pred, data=data, cluster=cluster).find_slices("accuracy")


def test_clusters_are_the_unit_of_the_test():
    assert sum(bool(search_clusters(seed, use_clusters=False)) for seed in range(10)) >= 5
    assert sum(bool(search_clusters(seed)) for seed in range(20)) <= 1
    assert get_descriptions(search_clusters(0, effect=0.25)) == ["site = a"]


def test_lazy_frame_with_clusters_gives_the_eager_result():
    frame = pd.DataFrame(simulate_frame(0, error_rate=0.5, column_count=2)[0])
    frame["patient"] = np.arange(6000) // 20
    expected, actual = (
        from_predictions("y", "pred", data=data, cluster="patient").find_slices()
        for data in (frame, pl.from_pandas(frame).lazy())
    )
    pd.testing.assert_frame_equal(actual.to_frame(), expected.to_frame())
    assert run_search(frame)[0].p_value < actual[0].p_value
    assert actual.skipped_columns["patient"] == "it was passed as cluster"


def test_result_says_when_nothing_is_significant():
    data, _ = simulate_frame(0, error_rate=0.1)
    slices = run_search(data)
    assert repr(slices) == (
        "No slice has significantly worse accuracy (170 tested, family-wise error rate 5%)."
    )
    assert slices.to_frame().shape == (0, 5)
    with pytest.raises(IndexError, match="No slice has"):
        slices[0]
    assert "same effect" in run_search(data | {"pred": data["y"]}).summary
    assert "undefined overall" in run_search(data | {"pred": data["y"] * 0}, "precision").summary
    assert "min_size=9000" in run_search(data, min_size=9000).summary
    assert "No slice was tested" in run_search({"y": data["y"], "pred": data["pred"]}).summary


def test_values_stay_text_in_html():
    data, _ = simulate_frame(0)
    html = run_search(data | {"c0": np.where(data["c0"] == "b", "<b>", "x")})._repr_html_()
    assert "c0 = &lt;b&gt;" in html


@pytest.mark.parametrize("backend", ["polars", "pyarrow"])
def test_frame_backends(backend):
    slices = run_search(simulate_frame(0)[0])
    pd.testing.assert_frame_equal(slices.to_frame(backend).to_pandas(), slices.to_frame())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 5}, r"alpha must be a number in \(0, 1\)"),
        ({"max_depth": 0}, "max_depth must be an integer"),
        ({"min_size": 0.05}, "min_size must be an integer"),
        ({"columns": []}, "columns is empty"),
        ({"columns": ["C0"]}, "Did you mean 'c0'"),
        ({"max_depth": 12}, "Lower max_depth"),
    ],
)
def test_invalid_options(options, message):
    with pytest.raises(ValueError, match=message):
        run_search(simulate_frame(0, column_count=12)[0], **options)


def test_missing_input_names_the_argument():
    with pytest.raises(ValueError, match="Pass data="):
        from_predictions([0, 1], [0, 0]).find_slices("accuracy")
    with pytest.raises(ValueError, match="from_predictions"):
        cmw.ConfusionMatrix([[1, 2], [3, 4]]).find_slices("accuracy")
