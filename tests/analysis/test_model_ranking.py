import pickle
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

import cmwidget as cmw


def make_models(skills, row_count=600, class_count=3, seed=0):
    random = np.random.default_rng(seed)
    y_true = random.integers(class_count, size=row_count)
    scores = {}
    for model, skill in skills.items():
        odds = np.exp(random.normal(skill * np.eye(class_count)[y_true]))
        scores[model] = odds / odds.sum(axis=1, keepdims=True)
    return y_true, {model: x.argmax(axis=1) for model, x in scores.items()}, scores


Y_TRUE, MODELS, SCORES = make_models({"a": 1, "_b $x$": 2, "c": 1.0, "d": 0.5})
WEIGHTS = np.random.default_rng(1).uniform(0.5, 2, len(Y_TRUE))


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_ranking_matches_scikit_learn(weights):
    ranking = cmw.compare(Y_TRUE, MODELS, sample_weight=weights).rank_models("f1", average="macro")
    expected = {
        model: metrics.f1_score(Y_TRUE, y_pred, average="macro", sample_weight=weights)
        for model, y_pred in MODELS.items()
    }
    assert [row.model for row in ranking] == sorted(expected, key=expected.get, reverse=True)
    assert ranking.to_frame()["value"].to_dict() == pytest.approx(expected)
    assert all(row.interval[0] < row.value < row.interval[1] for row in ranking)


def test_lower_is_better_ties_share_a_rank_and_undefined_is_last():
    models = {"never": [0, 0, 0], "worse": [1, 1, 1], "first": [1, 0, 0], "tied": [1, 0, 0]}
    ranking = cmw.compare([1, 0, 0], models).rank_models("fdr")
    expected = [("first", 1), ("tied", 1), ("worse", 3), ("never", 4)]
    assert [(row.model, row.rank) for row in ranking] == expected


def test_p_values_match_statsmodels():
    ranking = cmw.compare(Y_TRUE, MODELS).rank_models()
    keys = list(combinations([row.model for row in ranking], 2))
    tables = [metrics.confusion_matrix(MODELS[x] == Y_TRUE, MODELS[y] == Y_TRUE) for x, y in keys]
    rejected, expected, *_ = multipletests([mcnemar(x).pvalue for x in tables], method="holm")
    assert [ranking.tests[key].p_value for key in keys] == pytest.approx(expected)
    assert [ranking.tests[key].is_significant for key in keys] == rejected.tolist()
    assert rejected.any()
    assert not rejected.all()


def test_tests_of_other_metrics_control_the_family_wise_error():
    def has_difference(skills, seed):
        comparison = cmw.compare(*make_models(skills, 300, seed=seed)[:2])
        tests = comparison.rank_models("f1", average="macro").tests
        return any(test.is_significant for test in tests.values())

    assert sum(has_difference(dict.fromkeys("abcd", 1), seed) for seed in range(60)) <= 3
    assert has_difference({"a": 1, "b": 1, "c": 2}, seed=0)


def test_pair_equals_a_comparison_of_two():
    pair = cmw.compare(Y_TRUE, MODELS).get_pair("d", "a")
    expected = cmw.compare(Y_TRUE, {"d": MODELS["d"], "a": MODELS["a"]})
    assert (pair.verdict, pair.fixed.tolist()) == (expected.verdict, expected.fixed.tolist())


def test_common_errors_exclude_dropped_and_weightless_rows():
    comparison = cmw.compare(
        [1, None, 1, 1, 0],
        {"a": [0, 0, 0, 0, 1], "b": [0, 0, 0, 1, 1], "c": [0, 0, 0, 0, 1]},
        sample_weight=[1, 1, 0, 1, 1],
        missing="drop",
    )
    assert comparison.find_common_errors().tolist() == [0, 4]


def test_scores_order_the_samples():
    models = {"a": [1, 1, 1, 1], "b": [1, 1, 1, 0], "c": [0, 0, 0, 0]}
    scores = {"a": [0.6, 0.9, 0.7, 0.8], "b": [1, 30, 2, -5], "c": [0.1] * 4}
    comparison = cmw.compare([0] * 4, models, y_scores=scores)
    assert comparison.get_pair("a", "b").find_common_errors().tolist() == [1, 2, 0]
    assert comparison.get_pair("a", "c").fixed.tolist() == [1, 3, 2, 0]
    assert comparison.get_pair("c", "a").broken.tolist() == [1, 3, 2, 0]


@pytest.mark.parametrize("is_lazy", [False, True])
def test_frames_and_pickles_give_the_same_results(is_lazy):
    data = pl.DataFrame({"y": Y_TRUE, **MODELS})
    comparison = cmw.compare("y", {x: x for x in MODELS}, data=data.lazy() if is_lazy else data)
    is_common = np.all([y_pred != Y_TRUE for y_pred in MODELS.values()], axis=0)
    assert len(comparison.common_error_rows.lazy().collect()) == is_common.sum() > 0
    loaded = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(comparison))))
    assert repr(loaded) == repr(comparison) == repr(cmw.compare(Y_TRUE, MODELS))


@pytest.mark.parametrize(
    ("chart", "compute_area"),
    [("roc", metrics.roc_auc_score), ("pr", metrics.average_precision_score)],
)
def test_curves_overlay_with_their_areas(chart, compute_area):
    comparison = cmw.compare(Y_TRUE, MODELS, y_scores=SCORES, sample_weight=WEIGHTS)
    ax = comparison.plot(chart, pos_label=2, ax=Figure().add_subplot())
    ax.figure.draw_without_rendering()
    labels = [text.get_text() for text in ax.get_legend().get_texts()]
    assert [label.partition(":")[0] for label in labels] == list(MODELS)
    expected = [compute_area(Y_TRUE == 2, x[:, 2], sample_weight=WEIGHTS) for x in SCORES.values()]
    assert [float(label.split()[-1]) for label in labels] == pytest.approx(expected, abs=5e-4)


def test_lines_by_class_follow_the_models_order():
    ax = cmw.compare(Y_TRUE, MODELS).plot_by_class(ax=Figure().add_subplot())
    expected = [metrics.recall_score(Y_TRUE, x, average=None) for x in MODELS.values()]
    np.testing.assert_allclose(np.transpose([line.get_ydata() for line in ax.lines]), expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: x.p_value, "get_pair"),
        (lambda x: x.fixed, "get_pair"),
        (lambda x: x.difference(), "get_pair"),
        (lambda x: x.get_pair("a", "z"), "not one of the models"),
        (lambda x: x.get_pair("a", "a"), "different"),
        (lambda x: x.rank_models("prevalence", pos_label=0), "neither good nor bad"),
        (lambda x: x.plot("roc", pos_label=0), "y_scores="),
        (lambda x: cmw.compare(Y_TRUE, MODELS, y_scores={"a": SCORES["a"]}), "each of the models"),
    ],
)
def test_errors_name_the_remedy(call, message):
    with pytest.raises(ValueError, match=message):
        call(cmw.compare(Y_TRUE, MODELS))
