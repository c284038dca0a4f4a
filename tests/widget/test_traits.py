import ipywidgets
import pytest

import cmwidget as cmw
from cmwidget.metrics import FP, TP, Metric, cost
from tests.widget.frontend import FakeFrontend, get_payloads


def test_defaults_are_accuracy_and_the_first_class(multiclass_matrix):
    w = multiclass_matrix.widget()
    assert (w.metric, w.pos_label, w.average, w.normalize) == ("accuracy", "cat", None, None)
    assert w.selected == []
    assert repr(w) == "accuracy = 28/38 = 0.737"


def test_traits_determine_the_explanation(multiclass_matrix):
    w = multiclass_matrix.widget("Sensitivity", pos_label="dog")
    assert w.metric == "recall"
    assert (w.explanation.numerator, w.explanation.denominator) == (9, 14)
    w.average = "macro"
    assert w.explanation.value == pytest.approx((11 / 14 + 9 / 14 + 8 / 10) / 3)


def test_average_does_not_apply_to_a_cost(binary_matrix):
    assert binary_matrix.widget(cost(fp=1, fn=10), average="macro").explanation.value == 32


def test_link_works_both_ways(multiclass_matrix):
    w, other = multiclass_matrix.widget(), multiclass_matrix.widget()
    dropdown = ipywidgets.Dropdown(options=["accuracy", "recall", "f1"])
    ipywidgets.link((dropdown, "value"), (w, "metric"))
    ipywidgets.link((w, "selected"), (other, "selected"))
    dropdown.value = "recall"
    frontend = FakeFrontend(w)
    assert frontend.payloads["settings"]["metric_key"] == "recall"
    frontend.dispatch("set_metric", key="f1")
    frontend.dispatch("set_selection", cells=[[0, 1]])
    assert (dropdown.value, other.selected) == ("f1", [("cat", "dog")])
    assert get_payloads(other)["settings"]["selected_cells"] == [[0, 1]]


def test_new_matrix_keeps_the_traits_that_remain_valid(multiclass_matrix, binary_matrix):
    selected = [("cat", "cat"), ("dog", "fish")]
    w = multiclass_matrix.widget("recall", pos_label="fish", selected=selected)
    w.matrix = multiclass_matrix + multiclass_matrix
    assert repr(w) == "recall = 16/20 = 0.800 (positive class: fish)"
    w.matrix = binary_matrix
    assert (w.pos_label, w.selected) == ("cat", [("cat", "cat")])
    assert get_payloads(w)["counts"]["cells"]["values"] == [11, 3, 2, 9]


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("metric", "precison", "Did you mean 'precision'"),
        ("pos_label", "bird", "'cat', 'dog', 'fish'"),
        ("average", "mean", "'macro'"),
        ("normalize", "rows", "'true'"),
        ("selected", ("cat", "dog"), "pair"),
        ("selected", [("cat", "bird")], "bird"),
        ("matrix", [[1, 0], [0, 1]], "ConfusionMatrix"),
        ("order", "random", "'similarity'"),
        ("order", None, "'similarity'"),
        ("matrix", None, "ConfusionMatrix"),
    ],
)
def test_invalid_value_raises_and_changes_nothing(multiclass_matrix, name, value, message):
    w = multiclass_matrix.widget()
    before = getattr(w, name), w.get_state()
    with pytest.raises(ValueError, match=message):
        setattr(w, name, value)
    assert (getattr(w, name), w.get_state()) == before
    with pytest.raises(ValueError, match=message):
        cmw.ConfusionMatrixWidget(**{"matrix": multiclass_matrix, name: value})


def test_metric_of_none_is_the_default_only_in_the_constructor(multiclass_matrix):
    w = cmw.ConfusionMatrixWidget(multiclass_matrix, metric=None)
    with pytest.raises(ValueError, match="None"):
        w.metric = None
    assert w.metric == "accuracy"


def test_none_restores_a_default(labels_and_scores):
    y_true, y_score = labels_and_scores
    w = cmw.explore(y_true, y_score=y_score, threshold=0.2, selected=[(True, True)])
    w.threshold = w.selected = w.pos_label = None
    assert (w.threshold, w.selected, w.pos_label) == (0.5, [], True)


def test_weighted_kappa_needs_ordered_classes():
    w = cmw.explore(["low", "mid", "high"], ["low", "low", "high"])
    keys = [metric["key"] for metric in get_payloads(w)["metrics"]["catalog"]]
    assert {"kappa", "kappa_linear"}.intersection(keys) == {"kappa"}
    with pytest.raises(ValueError, match="order"):
        w.metric = "kappa_linear"


def test_misspelled_option_raises(multiclass_matrix):
    with pytest.raises(TypeError, match="Did you mean 'normalize'"):
        multiclass_matrix.widget(normalise="true")
    with pytest.raises(TypeError, match="Did you mean 'pos_label'"):
        cmw.explore([0, 1], [0, 1], poslabel=1)


def test_custom_metric_can_be_selected(binary_matrix):
    metric = Metric("alerts per catch", (TP + FP) / TP, higher_is_better=False)
    frontend = FakeFrontend(binary_matrix.widget(metrics=[metric]))
    payloads = frontend.dispatch("set_metric", key="custom:alerts per catch")
    assert payloads["interval"]["text"].startswith("95% interval 1.0")
    assert frontend.widget.metric is metric


def test_computed_matrix_names_the_traits_to_set(labels_and_scores, binary_matrix):
    y_true, y_score = labels_and_scores
    w = cmw.explore(y_true, y_score=y_score)
    with pytest.raises(ValueError, match="Set threshold or sweep"):
        w.matrix = binary_matrix
    with pytest.raises(ValueError, match="must stay True"):
        w.pos_label = False
    with pytest.raises(ValueError, match="not editable"):
        w.editable = True


@pytest.mark.parametrize("table", [[[0, 0], [0, 0]], [[5]], [[0, 3], [0, 0]], [[0.5, 0], [0, 0]]])
def test_degenerate_matrices_open(table):
    matrix = cmw.ConfusionMatrix(table, pos_label=0)
    w = FakeFrontend(matrix.widget(normalize="true")).widget
    for name in ("precision", "mcc", "lr_plus", "balanced_accuracy"):
        w.metric = name
        assert repr(w) == repr(matrix.explain(name))
    assert "image/png" in w._repr_mimebundle_()[0]


def test_labels_that_differ_in_case_have_a_notice():
    labels = ["a", "A", "b"]
    widgets = [
        cmw.explore(labels, labels),
        cmw.explore(labels, labels, groups=[0, 0, 1]),
        cmw.compare(labels, {"old": labels, "new": labels}).widget(),
    ]
    for widget in widgets:
        assert get_payloads(widget)["classes"]["notices"] == [widgets[0].matrix.label_notice]


def test_cost_table_sets_the_prices_of_the_threshold_view(labels_and_scores):
    sweep, table = cmw.ThresholdSweep(*labels_and_scores), cmw.metrics.cost([[0, 1], [10, -2]])
    widget = sweep.widget(table)
    assert widget.costs == {"tp": -2, "fn": 10, "fp": 1, "tn": 0}
    assert widget.explanation.value == widget.matrix.score(table)
