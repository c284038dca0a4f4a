"""Matrices and sweeps from fitted classifiers, including scikit-learn's meta-estimators."""

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import IsolationForest, StackingClassifier
from sklearn.feature_selection import RFE
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import confusion_matrix, f1_score, make_scorer, roc_auc_score
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from cmwidget import ConfusionMatrix, ThresholdSweep

X, Y = load_iris(return_X_y=True)
BINARY_X, BINARY_Y = X[50:, :2], np.array(["a", "b"])[Y[50:] - 1]
IRIS = load_iris(as_frame=True)
FRAME_X, FRAME_Y = IRIS.data.iloc[:, :2], IRIS.target.map({0: "kind1", 1: "kind2", 2: "kind10"})
WRAPPERS = [
    lambda model: model,
    FrozenEstimator,
    lambda model: make_pipeline(StandardScaler(), model),
    lambda model: GridSearchCV(make_pipeline(model), {}, cv=2),
]


@pytest.mark.parametrize("model", [GaussianNB(), RidgeClassifier()])
def test_counts_equal_scikit_learns(model):
    cm = ConfusionMatrix.from_estimator(model.fit(FRAME_X, FRAME_Y), FRAME_X, FRAME_Y)
    assert cm.labels == ("kind1", "kind2", "kind10")
    assert (cm.counts == confusion_matrix(FRAME_Y, model.predict(FRAME_X), labels=cm.labels)).all()


@pytest.mark.parametrize("labels", [None, ["kind2", "kind1", "kind10"]])
def test_a_cell_lists_rows_of_x_by_confidence(labels):
    model = GaussianNB().fit(FRAME_X, FRAME_Y)
    rows = ConfusionMatrix.from_estimator(model, FRAME_X, FRAME_Y, labels=labels).samples(
        "kind2", "kind10"
    )
    confidence = model.predict_proba(rows)[:, list(model.classes_).index("kind10")]
    assert len(rows) > 5
    assert (np.diff(confidence) <= 0).all()
    assert set(FRAME_Y[rows.index]) == {"kind2"}


def test_every_estimator_class_has_a_row():
    cm = ConfusionMatrix.from_estimator(
        GaussianNB().fit(FRAME_X, FRAME_Y), FRAME_X[:5], FRAME_Y[:5]
    )
    assert cm.counts.tolist() == [[5, 0, 0], [0, 0, 0], [0, 0, 0]]


def test_invalid_arguments_are_rejected():
    model = GaussianNB().fit(FRAME_X, FRAME_Y)
    with pytest.raises(TypeError, match="no predict method"):
        ConfusionMatrix.from_estimator([0, 1], FRAME_X, FRAME_Y)
    with pytest.raises(TypeError, match="Did you mean 'pos_label'"):
        ConfusionMatrix.from_estimator(model, FRAME_X, FRAME_Y, poslabel="kind1")
    with pytest.raises(ValueError, match="different orders"):
        ConfusionMatrix.from_estimator(model, FRAME_X[::-1], FRAME_Y)


def make_svc():
    return SVC(kernel="linear", decision_function_shape="ovo")


@pytest.mark.parametrize(
    "wrap", [*WRAPPERS, RFE, lambda model: StackingClassifier([("svc", SVC())], model, cv=2)]
)
def test_one_vs_one_scores_are_rejected(wrap):
    model = wrap(make_svc().fit(X, Y)).fit(X, Y)
    with pytest.raises(ValueError, match="ovo"):
        ThresholdSweep.from_estimator(model, X, Y, pos_label=2)


@pytest.mark.parametrize("wrap", WRAPPERS)
@pytest.mark.parametrize("strategy", [OneVsRestClassifier, OneVsOneClassifier])
def test_per_class_scores_are_accepted(wrap, strategy):
    model = wrap(strategy(make_svc()).fit(X, Y)).fit(X, Y)
    expected = roc_auc_score(Y == 2, model.decision_function(X)[:, 2])
    assert ThresholdSweep.from_estimator(model, X, Y, pos_label=2).roc_auc == pytest.approx(
        expected
    )


@pytest.mark.parametrize("wrap", WRAPPERS)
@pytest.mark.parametrize("method", ["auto", "decision_function"])
@pytest.mark.parametrize("pos_label", [None, "a"])
def test_a_fixed_threshold_reproduces_predict(wrap, method, pos_label):
    model = FixedThresholdClassifier(
        LogisticRegression(), threshold=0.2, pos_label=pos_label, response_method=method
    )
    model = wrap(model.fit(BINARY_X, BINARY_Y)).fit(BINARY_X, BINARY_Y)
    sweep = ThresholdSweep.from_estimator(model, BINARY_X, BINARY_Y)
    assert (sweep.pos_label, sweep.default_threshold) == (pos_label or "b", 0.2)
    assert sweep.at(0.2) == ConfusionMatrix.from_estimator(model, BINARY_X, BINARY_Y)


@pytest.mark.parametrize("pos_label", ["a", "b"])
@pytest.mark.parametrize(
    "model",
    [
        KNeighborsClassifier(2),
        FixedThresholdClassifier(KNeighborsClassifier(5), threshold=0.2),
        TunedThresholdClassifierCV(
            LogisticRegression(), scoring=make_scorer(f1_score, pos_label="a"), cv=2, thresholds=5
        ),
    ],
)
def test_the_default_threshold_reproduces_predict(model, pos_label):
    arguments = model.fit(BINARY_X, BINARY_Y), BINARY_X, BINARY_Y
    sweep = ThresholdSweep.from_estimator(*arguments, pos_label=pos_label)
    expected = ConfusionMatrix.from_estimator(*arguments, pos_label=pos_label)
    assert sweep.at(sweep.default_threshold) == expected


@pytest.mark.parametrize("wrap", WRAPPERS[:3])
def test_an_outlier_detector_requires_its_own_labels(wrap):
    model = wrap(IsolationForest(n_estimators=5, random_state=0).fit(X)).fit(X, Y)
    is_outlier = X[:, 0] > 7.2
    for result_type in (ThresholdSweep, ConfusionMatrix):
        with pytest.raises(ValueError, match="outlier detector"):
            result_type.from_estimator(model, X, is_outlier.astype(int))
    sweep = ThresholdSweep.from_estimator(model, X, np.where(is_outlier, -1, 1), pos_label=-1)
    assert sweep.roc_auc == pytest.approx(roc_auc_score(is_outlier, -model.decision_function(X)))
