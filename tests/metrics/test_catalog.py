"""The built-in metrics: their names, and their values against three reference libraries."""

from functools import partial

import numpy as np
import pycm
import pytest
from hypothesis import given
from sklearn import metrics as sk
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.inter_rater import cohens_kappa

from cmwidget.metrics import CATALOGUE, find_metric
from tests.strategies import draw_predictions, fast_settings, generate_predictions

SKLEARN_BY_CLASS = {
    "precision": sk.precision_score,
    "recall": sk.recall_score,
    "f1": sk.f1_score,
    "f2": partial(sk.fbeta_score, beta=2),
    "f0.5": partial(sk.fbeta_score, beta=0.5),
    "jaccard": sk.jaccard_score,
}
SKLEARN_MATRIX = {
    "accuracy": sk.accuracy_score,
    "error_rate": sk.zero_one_loss,
    "balanced_accuracy": sk.balanced_accuracy_score,
    "mcc": sk.matthews_corrcoef,
    "kappa": sk.cohen_kappa_score,
    "kappa_linear": partial(sk.cohen_kappa_score, weights="linear"),
    "kappa_quadratic": partial(sk.cohen_kappa_score, weights="quadratic"),
    "mae": sk.mean_absolute_error,
    "within_one": lambda y_true, y_pred, sample_weight: np.average(
        abs(y_true - y_pred) <= 1, weights=sample_weight
    ),
}
PYCM_BY_CLASS = {
    "precision": "PPV",
    "recall": "TPR",
    "specificity": "TNR",
    "f1": "F1",
    "f2": "F2",
    "f0.5": "F05",
    "npv": "NPV",
    "fpr": "FPR",
    "fnr": "FNR",
    "fdr": "FDR",
    "false_omission_rate": "FOR",
    "prevalence": "PRE",
    "detection_prevalence": "TOPR",
    "jaccard": "J",
    "g_mean": "GM",
    "fowlkes_mallows": "G",
    "informedness": "BM",
    "markedness": "MK",
    "lift": "LS",
    "lr_plus": "PLR",
    "lr_minus": "NLR",
    "diagnostic_odds_ratio": "DOR",
}
PYCM_MATRIX = {
    "accuracy": "Overall_ACC",
    "error_rate": "HammingLoss",
    "no_information_rate": "NIR",
    "mcc": "Overall_MCC",
    "kappa": "Kappa",
}


@pytest.fixture(
    params=[(k, weighted) for k in (2, 3, 7, 12) for weighted in (False, True)], ids=str
)
def data(request):
    class_count, weighted = request.param
    return generate_predictions(
        class_count, class_count, row_count=900, weighted=weighted, copy_rate=0.4
    )


def test_every_metric_has_a_reference():
    checked = {*SKLEARN_BY_CLASS, *SKLEARN_MATRIX, *PYCM_BY_CLASS, *PYCM_MATRIX, "detection_rate"}
    assert checked == set(CATALOGUE)


def test_values_equal_scikit_learn(data):
    cm, weights = data.build_matrix(), {"sample_weight": data.weights}
    assert cm.counts == pytest.approx(sk.confusion_matrix(*data[:2], **weights))
    proportions = sk.confusion_matrix(*data[:2], normalize="all", **weights)
    assert cm.by_class("detection_rate") == pytest.approx(proportions.diagonal())
    for name, peer in SKLEARN_MATRIX.items():
        assert cm.score(name) == pytest.approx(peer(*data[:2], **weights), 1e-10), name
    for name, peer in SKLEARN_BY_CLASS.items():
        assert cm.by_class(name) == pytest.approx(peer(*data[:2], average=None, **weights)), name
    ratios = sk.class_likelihood_ratios(data.y_true == 1, data.y_pred == 1, **weights)
    assert [cm.score(x, pos_label=1) for x in ("LR+", "LR-")] == pytest.approx(ratios)


@pytest.mark.filterwarnings("ignore:::sklearn")
@fast_settings
@given(draw_predictions())
def test_values_equal_scikit_learn_on_edge_cases(data):
    cm, weights = data.build_matrix(), {"sample_weight": data.weights}
    for name, peer in SKLEARN_BY_CLASS.items():
        for average in ("macro", "weighted", "micro"):
            expected = peer(*data[:2], average=average, zero_division=0, **weights)
            assert cm.score(name, average=average, zero_division=0) == pytest.approx(expected)
    for name, peer in SKLEARN_MATRIX.items():
        # Listing every step makes scikit-learn's distances the numeric ones.
        label_options = {"labels": range(5)} if name.startswith("kappa") else {}
        if not np.isnan(value := cm.score(name)):
            assert value == pytest.approx(peer(*data[:2], **label_options, **weights), abs=1e-9), (
                name
            )


def test_values_equal_pycm(data):
    cm = data.build_matrix()
    weights = None if data.weights is None else data.weights.tolist()
    peer = pycm.ConfusionMatrix(data.y_true.tolist(), data.y_pred.tolist(), sample_weight=weights)
    for name, peer_name in PYCM_BY_CLASS.items():
        expected = [getattr(peer, peer_name)[label] for label in cm.labels]
        assert cm.by_class(name) == pytest.approx(expected, 1e-9), name
    for name, peer_name in PYCM_MATRIX.items():
        assert cm.score(name) == pytest.approx(getattr(peer, peer_name), 1e-9), name
    for name in ("TNR", "NPV", "FPR", "FNR"):
        for average in ("macro", "micro"):
            expected = getattr(peer, f"{name}_{average.capitalize()}")
            assert cm.score(name, average=average) == pytest.approx(expected), (name, average)


def test_values_equal_statsmodels(data):
    cm = data.build_matrix(pos_label=1)
    for name, scheme in {"kappa": None, "kappa_linear": "linear", "QWK": "quadratic"}.items():
        assert cm.score(name) == pytest.approx(cohens_kappa(cm.counts, wt=scheme).kappa)
    table = Table2x2([[cm.tp, cm.fn], [cm.fp, cm.tn]])
    assert (cm.score("DOR"), cm.score("LR+")) == pytest.approx((table.oddsratio, table.riskratio))


def test_names_and_aliases_resolve_to_their_metric():
    for metric in CATALOGUE.values():
        for name in (metric.name, metric.title, *metric.aliases):
            assert find_metric(name.upper().replace("_", " ")) is metric


@pytest.mark.parametrize(
    ("name", "message"),
    [("recal", "Did you mean 'recall'"), ("f1_macro", "average='macro'"), ("AUC", "needs scores")],
)
def test_unknown_name_raises(name, message):
    with pytest.raises(ValueError, match=message):
        find_metric(name)
