import math
import pickle

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn import metrics
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV, cross_val_score
from sklearn.naive_bayes import GaussianNB

from cmwidget import make_scorer
from cmwidget.metrics import CATALOGUE, FP, TP, Metric, cost

X, Y = make_classification(120, n_features=5, weights=[0.75], flip_y=0.2, random_state=0)
NAMES = np.array(["spam", "wanted"])[1 - Y]
WEIGHTS = np.linspace(0.2, 3, len(Y))


def compute_cost(y_true, y_pred, pos_label=1, sample_weight=None):
    costs = (y_true != y_pred) * np.where(y_true == pos_label, 5, 1)
    return (costs * (1 if sample_weight is None else sample_weight)).sum()


@pytest.mark.parametrize(
    ("scorer", "reference"),
    [
        (make_scorer("f1"), "f1"),
        (make_scorer("precision", average="macro"), "precision_macro"),
        (make_scorer("mcc"), "matthews_corrcoef"),
        (
            make_scorer("error_rate"),
            metrics.make_scorer(metrics.zero_one_loss, greater_is_better=False),
        ),
        (make_scorer(cost(fp=1, fn=5)), metrics.make_scorer(compute_cost, greater_is_better=False)),
        (make_scorer(Metric("custom", TP / (TP + FP))), "precision"),
    ],
)
def test_a_pickled_scorer_equals_scikit_learn(scorer, reference):
    scorer, reference = pickle.loads(pickle.dumps(scorer)), metrics.get_scorer(reference)
    model = GaussianNB().fit(X, Y)
    for weights in (None, WEIGHTS):
        assert_allclose(
            scorer(model, X, Y, sample_weight=weights),
            reference(model, X, Y, sample_weight=weights),
        )


def test_every_metric_with_a_direction_prefers_the_better_model_and_is_never_nan():
    models = [GaussianNB().fit(Y[:, None] + 0.01 * X, Y), DummyClassifier().fit(X, Y)]
    for metric in CATALOGUE.values():
        if metric.higher_is_better is not None:
            perfect, constant = (make_scorer(metric)(x, Y[:, None] + 0.01 * X, Y) for x in models)
            assert perfect >= constant, metric.name


def test_sample_weights_are_routed():
    def run_search(scorer):
        model = GaussianNB().set_fit_request(sample_weight=False)
        scorer = scorer.set_score_request(sample_weight=True)
        grid = GridSearchCV(model, {"var_smoothing": [1e-9, 1]}, scoring=scorer, cv=2)
        return grid.fit(X, Y, sample_weight=WEIGHTS).cv_results_["mean_test_score"]

    with sklearn.config_context(enable_metadata_routing=True):
        expected = run_search(metrics.make_scorer(compute_cost, greater_is_better=False))
        assert_allclose(run_search(make_scorer(cost(fp=1, fn=5))), expected)


@pytest.mark.parametrize(
    ("metric", "function", "options"),
    [
        (cost(fp=1, fn=5), compute_cost, {"greater_is_better": False}),
        # MCC is undefined at the lowest threshold, where every prediction is positive.
        ("mcc", lambda y_true, y_pred, pos_label: metrics.matthews_corrcoef(y_true, y_pred), {}),
    ],
)
def test_threshold_tuning_equals_scikit_learn(metric, function, options):
    scorers = (
        make_scorer(metric, pos_label="spam"),
        metrics.make_scorer(function, pos_label="spam", **options),
    )
    tuned, expected = (
        TunedThresholdClassifierCV(GaussianNB(), scoring=scorer, cv=2, thresholds=12).fit(X, NAMES)
        for scorer in scorers
    )
    assert tuned.best_threshold_ == expected.best_threshold_
    assert (tuned.predict(X) == expected.predict(X)).all()


@pytest.mark.parametrize(
    ("y_true", "predicted", "options", "expected"),
    [
        (["a", "a"], "a", {"metric": "specificity", "pos_label": "c"}, 1),
        (["a", "b"], "c", {"metric": "accuracy"}, 0),
        ([-1, -1], -1, {"metric": "specificity"}, 1),
        ([0, 0], 0, {"metric": "fdr"}, -1),
        ([0, 0], 0, {"metric": "precision", "zero_division": 1}, 1),
        ([0, 1], 0, {"metric": Metric("ratio", FP / TP, higher_is_better=False)}, -math.inf),
    ],
)
def test_a_fold_may_lack_any_class(y_true, predicted, options, expected):
    classes = [*y_true, predicted, options.get("pos_label", predicted)]
    model = DummyClassifier(strategy="constant", constant=predicted).fit([[0]] * 4, classes)
    assert make_scorer(**options)(model, [[0]] * 2, y_true) == expected


def test_an_ordinal_metric_of_text_labels_uses_the_declared_order():
    y = np.array(["low", "mid", "high"])[np.digitize(X[:, 0] + X[:, 1], [-1, 1])]
    labels, model = ["low", "mid", "high"], GaussianNB().fit(X, y)
    expected = metrics.cohen_kappa_score(y, model.predict(X), labels=labels, weights="linear")
    assert_allclose(make_scorer("kappa_linear", labels=labels)(model, X, y), expected)
    with pytest.raises(ValueError, match="labels="):
        make_scorer("kappa_linear")(model, X, y)


def test_invalid_arguments_fail_before_any_search():
    with pytest.raises(ValueError, match="higher_is_better"):
        make_scorer("prevalence")
    with pytest.raises(ValueError, match="only one of them"):
        make_scorer("f1", average="macro", pos_label=1)


@pytest.mark.slow
def test_a_scorer_runs_in_worker_processes():
    scores = cross_val_score(GaussianNB(), X, Y, scoring=make_scorer("f1"), cv=2, n_jobs=2)
    assert_allclose(scores, cross_val_score(GaussianNB(), X, Y, scoring="f1", cv=2))
