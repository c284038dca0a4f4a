"""Groups by several columns or bins, their gaps, and sweeps by group."""

import pickle
from datetime import date, timedelta
from functools import partial

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from fairlearn import metrics as fairlearn_metrics
from matplotlib.figure import Figure
from scipy import stats
from sklearn import metrics
from statsmodels.stats.proportion import confint_proportions_2indep

import cmwidget as cmw
from cmwidget.stats.gap_intervals import (
    IntervalEstimate,
    compute_difference_interval,
    compute_ratio_interval,
)

from_predictions = cmw.ConfusionMatrix.from_predictions
ENGINES = {
    "pandas": lambda frame: frame,
    "polars": pl.from_pandas,
    "lazy": lambda frame: pl.from_pandas(frame).lazy(),
    "duckdb": duckdb.from_df,
}


@pytest.fixture(scope="module")
def frame():
    rng, row_count = np.random.default_rng(0), 1200
    actual = rng.integers(2, size=row_count)
    score = rng.normal(actual - 0.5)
    columns = {
        "actual": actual,
        "score": score,
        "predicted": (score >= 0).astype(int),
        "site": rng.choice(["east", "north", "south"], row_count, p=[0.2, 0.5, 0.3]),
        "sex": rng.integers(2, size=row_count),
        "age": rng.uniform(18, 90, row_count),
        "weight": rng.uniform(0.5, 2, row_count),
    }
    return pd.DataFrame(columns)


def count_frame(frame, **options):
    return from_predictions("actual", "predicted", data=frame, **options)


def build_recall_groups(*hits_and_sizes):
    matrices = [cmw.ConfusionMatrix([[1, 0], [n - x, x]], [0, 1]) for x, n in hits_and_sizes]
    return cmw.Groups(dict(enumerate(matrices)))


@pytest.mark.parametrize("engine", ENGINES)
def test_weighted_values_and_gaps_equal_fairlearn(frame, engine):
    functions = {"recall": metrics.recall_score, "fpr": fairlearn_metrics.false_positive_rate}
    expected = fairlearn_metrics.MetricFrame(
        metrics=functions,
        y_true=frame.actual,
        y_pred=frame.predicted,
        sensitive_features=frame[["site", "sex"]],
        sample_params={name: {"sample_weight": frame.weight} for name in functions},
    )
    groups = count_frame(ENGINES[engine](frame), sample_weight="weight").by_group(["site", "sex"])
    pd.testing.assert_frame_equal(groups.to_frame(functions)[list(functions)], expected.by_group)
    gaps = groups.compute_gaps("fpr", reference=expected.by_group.fpr.idxmax()).to_frame()
    assert -gaps.difference.min() == pytest.approx(expected.difference().fpr)
    assert gaps.ratio.min() == pytest.approx(expected.ratio().fpr)


def test_several_columns_can_be_given_as_values(frame):
    matrix = from_predictions(frame.actual, frame.predicted)
    expected = count_frame(frame).by_group(["site", "sex"])
    assert matrix.by_group(frame[["site", "sex"]]) == expected
    assert matrix.by_group({"site": list(frame.site), "sex": frame.sex.to_numpy()}) == expected
    indices = expected["east", 1].indices(0, 1)
    expected_rows = frame.query("site == 'east' and sex == 1 and actual == 0 and predicted == 1")
    assert indices.tolist() == expected_rows.index.tolist()
    assert expected.to_frame(backend="polars")["group"][0] == "east, 0"


@pytest.mark.parametrize("engine", ENGINES)
def test_bins_have_equal_sizes_and_exact_names(frame, engine):
    groups = count_frame(ENGINES[engine](frame)).by_group("age", bins=4)
    assert [matrix.total for matrix in groups.values()] == pytest.approx([300] * 4, abs=6)
    for name, matrix in groups.items():
        assert matrix == count_frame(frame.query(name.replace("≤", "<=").replace("≥", ">=")))


@pytest.mark.parametrize("engine", ENGINES)
def test_edges_keep_every_sample(frame, engine):
    data = ENGINES[engine](frame.assign(age=frame.age.mask(frame.index < 7)))
    groups = count_frame(data).by_group("age", bins=[-np.inf, 40, 65])
    assert list(groups) == ["age < 40", "40 ≤ age < 65", "age ≥ 65", None]
    assert (groups[None].total, sum(groups.values()).total) == (7, len(frame))


def test_bins_skip_columns_with_few_values(frame):
    matrix = count_frame(frame)
    groups = matrix.by_group(["site", "sex", "age"], bins=[50])
    assert next(iter(groups)) == ("east", 0, "age < 50")
    assert groups == matrix.by_group(["site", "sex", "age"], bins={"age": [50]})


def test_dates_and_constants_are_binned():
    matrix = from_predictions([0, 1] * 30, [0, 1] * 30)
    days = {"day": [date(2024, 1, 1) + timedelta(days=x) for x in range(60)]}
    groups = matrix.by_group(days, bins=[date(2024, 2, 1)])
    assert groups.to_frame()["size"].to_dict() == {"day < 2024-02-01": 31, "day ≥ 2024-02-01": 29}
    assert list(matrix.by_group({"dose": [5] * 60}, bins=3)) == ["dose ≥ 5"]


@pytest.mark.parametrize(
    ("groups", "bins", "message"),
    [
        ("site", 3, "requires numbers"),
        ("age", 1, "from 2 to 250"),
        ("age", 2.5, "from 2 to 250"),
        ("age", [65, 40], "ascending"),
        ("age", {"aeg": 3}, "bins names 'aeg'"),
        ("age", [date(2024, 1, 1)], "same type"),
        (["site", "sex"], 3, "have none"),
    ],
)
def test_invalid_bins_are_rejected(frame, groups, bins, message):
    with pytest.raises(ValueError, match=message):
        count_frame(frame).by_group(groups, bins=bins)


def test_difference_of_wilson_intervals_is_newcombes_interval():
    first, second = (
        IntervalEstimate(value=x.score("recall"), interval=x.interval("recall", method="wilson"))
        for x in build_recall_groups((56, 70), (48, 80)).values()
    )
    expected = confint_proportions_2indep(56, 70, 48, 80, method="newcomb")
    assert compute_difference_interval(first, second, 0) == pytest.approx(expected)
    expected = confint_proportions_2indep(56, 70, 48, 80, compare="ratio", method="score")
    assert compute_ratio_interval(first, second, 0) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("sizes", [(3, 40), (20, 20)])
def test_exact_coverage_of_proportion_gaps(sizes):
    hits = np.indices(np.add(sizes, 1)).reshape(2, -1)
    gaps = [
        build_recall_groups(*zip(x, sizes, strict=True)).compute_gaps("recall", 1)[0]
        for x in hits.T
    ]
    rates = np.linspace(0.01, 0.99, 25)
    first, second = (x.reshape(-1, 1) for x in np.meshgrid(rates, rates))
    probabilities = stats.binom.pmf(hits[0], sizes[0], first)
    probabilities *= stats.binom.pmf(hits[1], sizes[1], second)
    for name, values in (("interval", first - second), ("ratio_interval", first / second)):
        low, high = np.transpose([getattr(gap, name) for gap in gaps])
        is_missed = (values < low) | (values > high)
        miss_rates = (probabilities * is_missed).sum(axis=1) / (probabilities @ ~np.isnan(low))
        assert miss_rates.max() < 0.08


def test_negatively_correlated_clusters_widen_the_gap():
    cluster, group = np.divmod(np.arange(400), 2)
    predicted = (cluster + group) % 2
    gaps = [
        from_predictions([1] * 400, predicted, cluster=ids)
        .by_group(group)
        .compute_gaps("recall", 0)
        for ids in (cluster, np.arange(400))
    ]
    shared, independent = (np.ptp(x[1].interval) for x in gaps)
    assert shared / independent == pytest.approx(np.sqrt(2), rel=0.01)
    assert "resample each group's clusters" in repr(gaps[0])


def test_small_and_undefined_groups_are_listed():
    groups = build_recall_groups((0, 0), (20, 28), (90, 100))
    gaps = pickle.loads(pickle.dumps(groups.compute_gaps("recall")))
    assert gaps.reference == 2
    assert gaps.to_frame().is_small.tolist() == [True, True, False]
    assert "undefined" in gaps[0].interval.reason
    assert "1 *" in repr(gaps)
    assert "under 30 samples" in repr(groups)
    frame = groups.to_frame("recall", intervals=True)
    assert (frame.recall_low[1], frame.recall_high[1]) == groups[1].interval("recall")


def test_one_heavy_sample_makes_a_group_small():
    matrix = from_predictions([1] * 100, [1] * 100, sample_weight=[1000] + [1] * 99)
    assert matrix.by_group([0] * 50 + [1] * 50).to_frame().is_small.tolist() == [True, False]


def test_unknown_reference_is_rejected(frame):
    with pytest.raises(ValueError, match="Did you mean 'north'"):
        count_frame(frame).by_group("site").compute_gaps("fpr", reference="nort")


def test_sweep_groups_equal_scikit_learn(frame):
    sweep = cmw.ThresholdSweep("actual", "score", data=frame, sample_weight="weight")
    sites = pickle.loads(pickle.dumps(sweep.by_group("site")))
    for name, rows in frame.groupby("site"):
        compute_score = partial(metrics.roc_auc_score, sample_weight=rows.weight)
        assert sites.to_frame().roc_auc[name] == pytest.approx(
            compute_score(rows.actual, rows.score)
        )
    expected = count_frame(frame, sample_weight="weight").by_group("site").scores("fpr")
    assert sites.at(0).scores("fpr") == pytest.approx(expected)
    thresholds = sites.find_best_thresholds("recall", at_most={"fpr": 0.2})
    assert all(0.15 < fpr <= 0.2 for fpr in sites.at(thresholds).scores("fpr").values())
    with pytest.raises(ValueError, match="no entry for 'north'"):
        sites.at({"east": 0, "south": 0})
    ax = sites.plot("roc", ax=Figure().add_subplot())
    assert [text.get_text() for text in ax.get_legend().get_texts()] == list(sites)
    fpr, recall = ax.lines[0].get_data()
    assert -np.trapezoid(recall, fpr) == pytest.approx(sites["east"].roc_auc)
