import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score

import cmwidget as cmw
from tests.analysis.test_model_ranking import MODELS, SCORES, Y_TRUE
from tests.widget.frontend import FakeFrontend


@pytest.fixture
def frontend():
    widget = cmw.compare(Y_TRUE, MODELS, y_scores=SCORES).widget("f1", average="macro")
    yield FakeFrontend(widget)
    widget.close()


def test_values_match_scikit_learn(frontend):
    values = [float(x["value"]) for x in frontend.payloads["models"]["estimates"]]
    assert values == pytest.approx([f1_score(Y_TRUE, x, average="macro") for x in MODELS.values()])


def test_selecting_a_pair_opens_its_matrices_and_samples(frontend):
    payloads, widget = frontend.dispatch("set_pair", pair=[2, 0]), frontend.widget
    assert widget.pair == ("c", "a")
    assert payloads["comparison"]["model_names"] == ["c", "a"]
    assert widget.matrix == cmw.ConfusionMatrix.from_predictions(Y_TRUE, MODELS["a"])
    widget.showing = "fixed"
    expected = np.flatnonzero((MODELS["c"] != Y_TRUE) & (MODELS["a"] == Y_TRUE))
    assert sorted(widget.selected_indices) == expected.tolist()
    widget.showing = "common"
    expected = np.flatnonzero(np.all([x != Y_TRUE for x in MODELS.values()], axis=0))
    assert sorted(widget.selected_indices) == expected.tolist()
    with pytest.raises(ValueError, match="not one of the models"):
        widget.pair = "a", "z"


def test_new_comparison_replaces_an_invalid_pair(frontend):
    frontend.widget.comparison = cmw.compare([0, 1], {"x": [0, 0], "y": [0, 1]})
    assert frontend.widget.pair == ("x", "y")
    assert frontend.payloads["models"]["estimates"] == []


def test_curves_are_sent_on_request_and_never_saved(frontend):
    frontend.widget.pos_label = 1
    payloads = frontend.payloads
    assert "models" not in frontend.messages
    frontend.dispatch("request_curves")
    for curve, scores in zip(frontend.messages["models"]["roc"], SCORES.values(), strict=True):
        area = -np.trapezoid(curve["y"], curve["x"])
        assert area == pytest.approx(roc_auc_score(Y_TRUE == 1, scores[:, 1]), abs=0.005)
    assert frontend.payloads == payloads


def test_metric_without_a_direction_has_values_and_no_tests(frontend):
    frontend.widget.metric = "prevalence"
    payload = frontend.payloads["models"]
    assert len(payload["estimates"]) == len(MODELS)
    assert not any(x["evidence"] for x in payload["summaries"])
    assert "image/png" in frontend.widget._repr_mimebundle_()[0]
