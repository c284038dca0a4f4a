import pytest

import cmwidget as cmw
from tests.widget.frontend import FakeFrontend


def test_prevalence_changes_precision_and_keeps_recall():
    test = cmw.ConfusionMatrix.from_rates(sensitivity=0.9, specificity=0.91, prevalence=0.5)
    frontend = FakeFrontend(test.prevalence_widget())
    frontend.dispatch("set_prevalence", value=0.01)
    assert frontend.widget.explanation.value == pytest.approx(0.0917, abs=5e-5)
    assert frontend.widget.matrix.score("recall") == pytest.approx(0.9)
    assert "1.2" in frontend.try_action("set_prevalence", value=1.2)
    assert "image/png" in frontend.widget._repr_mimebundle_()[0]
