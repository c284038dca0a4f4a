import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import model_selection as ms
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.metrics import confusion_matrix, log_loss, roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from cmwidget import ConfusionMatrix

cross_validate = ConfusionMatrix.from_cross_validation
X, Y = load_iris(return_X_y=True)
X = X[:, :2]
GROUPS = np.arange(150) % 10
WEIGHTS = np.linspace(0.2, 3, 150)


@pytest.mark.filterwarnings("ignore:Number of classes in training fold")
@pytest.mark.parametrize(
    "options",
    [
        {"cv": 3},
        # Iris is sorted by class, so each of these folds trains without one class.
        {"cv": ms.KFold(3)},
        {"cv": ms.GroupKFold(3), "groups": GROUPS},
        {"cv": 3, "params": {"sample_weight": WEIGHTS}},
    ],
)
def test_counts_and_scores_equal_cross_val_predict(options):
    with joblib.parallel_config(backend="threading"):
        cm = cross_validate(GaussianNB(), X, Y, n_jobs=2, sample_weight=WEIGHTS, **options)
    y_pred = ms.cross_val_predict(GaussianNB(), X, Y, **options)
    y_score = ms.cross_val_predict(GaussianNB(), X, Y, method="predict_proba", **options)
    assert_allclose(cm.counts, confusion_matrix(Y, y_pred, sample_weight=WEIGHTS))
    assert_allclose(cm.compute_calibration().log_loss, log_loss(Y, y_score, sample_weight=WEIGHTS))
    expected_auc = roc_auc_score(Y, y_score, multi_class="ovr", sample_weight=WEIGHTS)
    assert_allclose(cm.compute_roc_auc(), expected_auc)
    assert sorted(cm.indices(1, 2)) == np.flatnonzero((Y == 1) & (y_pred == 2)).tolist()


@pytest.mark.parametrize(
    "cv",
    [
        ms.KFold(3),
        ms.RepeatedStratifiedKFold(n_splits=2, n_repeats=3, random_state=0),
        ms.ShuffleSplit(4, test_size=0.3, random_state=0),
        ms.TimeSeriesSplit(2, test_size=20),
    ],
)
def test_each_sample_counts_once_and_each_fold_equals_cross_val_score(cv):
    cm = cross_validate(GaussianNB(), X, Y, cv=cv)
    tests = [test for _, test in cv.split(X, Y)]
    assert cm.total == len(np.unique(np.concatenate(tests)))
    for matrix in (cm, pickle.loads(pickle.dumps(cm))):
        folds = matrix.by_fold()
        scores = list(folds.scores("accuracy").values())
        assert_allclose(scores, ms.cross_val_score(GaussianNB(), X, Y, cv=cv))
        for fold, test in zip(folds.values(), tests, strict=True):
            assert fold.labels == (0, 1, 2)
            indices = np.concatenate([fold.indices(i, j) for i in range(3) for j in range(3)])
            assert_array_equal(np.sort(indices), np.sort(test))


def test_repeats_do_not_narrow_an_interval():
    splits = list(ms.StratifiedKFold(3).split(X, Y))
    once, repeated = (cross_validate(GaussianNB(), X, Y, cv=splits * n) for n in (1, 3))
    assert repeated.interval("accuracy") == once.interval("accuracy")
    assert len(repeated.by_fold()) == 9


def test_folds_follow_a_confidence_filter_in_every_repeat():
    cv = ms.RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=0)
    cm = cross_validate(GaussianNB(), X, Y, cv=cv)
    expected = [fold.filter_by_confidence(0.8) for fold in cm.by_fold().values()]
    assert list(cm.filter_by_confidence(0.8).by_fold().values()) == expected


def test_an_integer_cv_keeps_each_group_in_one_fold():
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1]}, index=np.arange(150)[::-1])
    data = frame.assign(patient=GROUPS, species=np.array(["z", "y", "x"])[Y])
    cm = cross_validate(GaussianNB(), frame, "species", cv=2, groups="patient", data=data)
    first, second = (set(fold.samples("z", "z")["patient"]) for fold in cm.by_fold().values())
    assert sorted([*first, *second]) == list(range(10))


def test_a_frame_of_features_is_the_default_data():
    frame = pd.DataFrame(X, columns=["a", "b"])
    cm = cross_validate(GaussianNB(), frame, Y, cv=2, labels=[2, 1, 0])
    assert_array_equal(cm.samples(1, 2), X[cm.indices(1, 2)])
    assert cm.compute_top_k_accuracy(1) == cm.score("accuracy")


def test_decision_scores_rank_an_untrained_class_last():
    cm = cross_validate(RidgeClassifier(), X, Y, cv=ms.KFold(3))
    assert (cm.score("accuracy"), cm.compute_top_k_accuracy(2)) == (0, 0)


def test_a_precomputed_kernel_is_split_on_both_axes():
    cm = cross_validate(SVC(kernel="precomputed"), X @ X.T, Y, cv=2)
    y_pred = ms.cross_val_predict(SVC(kernel="linear"), X, Y, cv=2)
    assert_array_equal(cm.counts, confusion_matrix(Y, y_pred))


def test_invalid_arguments_are_named():
    with pytest.raises(TypeError, match="classifier"):
        cross_validate(LinearRegression(), X, Y)
    with pytest.raises(ValueError, match="trains on sample 3"):
        cross_validate(GaussianNB(), X, Y, cv=[(np.arange(150), np.array([3]))])
    with pytest.raises(ValueError, match="no test samples"):
        cross_validate(GaussianNB(), X, Y, cv=iter([]))
    with pytest.raises(ValueError, match="from_cross_validation"):
        ConfusionMatrix.from_predictions([0, 1], [0, 1]).by_fold()


def test_groups_are_the_default_clusters():
    options = {"cv": ms.GroupKFold(2), "groups": np.arange(150) % 30}
    y_pred = ms.cross_val_predict(GaussianNB(), X, Y, **options)
    for override, cluster in (({}, options["groups"]), ({"cluster": None}, None)):
        cm = cross_validate(GaussianNB(), X, Y, **options, **override)
        expected = ConfusionMatrix.from_predictions(Y, y_pred, cluster=cluster)
        assert cm.interval("accuracy") == expected.interval("accuracy")
