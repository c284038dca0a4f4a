import cmwidget as cmw
from tests.widget.frontend import FakeFrontend

Y_TRUE = [1, 1, 0, 0]
MODELS = {"old": [1, 0, 1, 0], "new": [0, 1, 0, 0]}


def test_each_heatmap_leads_to_its_samples():
    frontend = FakeFrontend(cmw.compare(Y_TRUE, MODELS).widget())
    for showing, expected in {"first": [1], "second": [0], "difference": [0, 1]}.items():
        frontend.dispatch("set_compared_samples", showing=showing, cells=[[1, 0]])
        assert frontend.widget.selected_indices.tolist() == expected
    frontend.dispatch("set_compared_samples", showing="fixed", cells=[])
    assert [item["source_index"] for item in frontend.samples["items"]] == [1, 2]
    assert "image/png" in frontend.widget._repr_mimebundle_()[0]


def test_verdict_uses_the_weights():
    comparison = cmw.compare(Y_TRUE, MODELS, sample_weight=[100, 1, 1, 1])
    verdict = FakeFrontend(comparison.widget()).payloads["comparison"]["verdict"]
    assert verdict == comparison.verdict != cmw.compare(Y_TRUE, MODELS).verdict
