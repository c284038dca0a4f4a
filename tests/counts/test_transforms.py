"""Merged classes, other prevalences, and edited counts."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmwidget import ConfusionMatrix
from cmwidget.counts.transforms import replace_count
from tests.strategies import draw_predictions, fast_settings, generate_predictions

from_predictions = ConfusionMatrix.from_predictions
BINARY_MATRIX = ConfusionMatrix([[11, 3], [2, 9]], ["cat", "not cat"], pos_label="cat")
MULTICLASS_MATRIX = ConfusionMatrix([[11, 1, 2], [2, 9, 3], [1, 1, 8]], ["cat", "dog", "fox"])


@pytest.mark.parametrize("members", [["cat", "dog"], {"dog", "cat"}, np.array(["dog", "cat"])])
def test_merge_classes(members):
    merged = MULTICLASS_MATRIX.merge_classes({"pets": members})
    assert (merged.labels, merged.counts.tolist()) == (("pets", "fox"), [[23, 5], [2, 8]])


@fast_settings
@given(draw_predictions(max_class_count=7))
def test_merging_equals_relabelling_the_rows(data):
    cm, names = data.build_matrix(), np.array(["even", "odd"])
    groups = {}
    for label in cm.labels:
        groups.setdefault(names[label % 2], []).append(label)
    merged = cm.merge_classes(groups)
    y_true, y_pred = names[data.y_true % 2], names[data.y_pred % 2]
    expected = from_predictions(y_true, y_pred, labels=list(groups), sample_weight=data.weights)
    assert merged.counts == pytest.approx(expected.counts)
    assert merged.interval("accuracy") == pytest.approx(expected.interval("accuracy"))
    assert (
        merged.indices(y_true[0], y_pred[0]).tolist()
        == expected.indices(y_true[0], y_pred[0]).tolist()
    )


def test_a_merge_keeps_the_positive_class_and_display_labels():
    cm = from_predictions(
        [0, 1, 2], [0, 1, 1], display_labels=["none", "mild", "severe"], pos_label=2
    )
    merged = cm.merge_classes({"ill": ["mild", 2]})
    assert (merged.display_labels, merged.pos_label, merged.tp) == (("none", "ill"), "ill", 2)


def test_a_merge_gives_an_unlabelled_table_no_positive_class():
    assert ConfusionMatrix(MULTICLASS_MATRIX.counts).merge_classes({1: [1, 2]}).pos_label is None
    assert ConfusionMatrix(BINARY_MATRIX.counts).merge_classes({}).pos_label is None


def test_only_merging_adjacent_classes_keeps_their_order():
    counts = np.arange(16).reshape(4, 4)
    grades = ConfusionMatrix(counts, [1, 2, 3, 4]).merge_classes({"low": [1, 2]})
    assert grades.score("kappa_linear") == ConfusionMatrix(grades.counts).score("kappa_linear")
    for labels in ([1, 2, 3, 4], [1, 3, 2, 4]):
        with pytest.raises(ValueError, match="no order"):
            ConfusionMatrix(counts, labels).merge_classes({"odd": [1, 3]}).score("kappa_linear")


@pytest.mark.parametrize(
    ("groups", "error", "message"),
    [
        ({"fox": ["cat", "dog"]}, ValueError, "already a class"),
        ({"a": ["cat"], "b": ["cat", "dog"]}, ValueError, "'cat' is in both"),
        ({"pets": ["cat", "dgo"]}, ValueError, "Did you mean 'dog'"),
        ({"pets": []}, ValueError, "is empty"),
        ({"cat": "pets"}, TypeError, "must be a list"),
        (["cat", "dog"], TypeError, "mapping"),
    ],
)
def test_invalid_merges_are_rejected(groups, error, message):
    with pytest.raises(error, match=message):
        MULTICLASS_MATRIX.merge_classes(groups)


def test_expected_counts_at_a_low_prevalence():
    rates = ConfusionMatrix.from_rates(sensitivity=0.9, specificity=0.91, prevalence=0.01)
    study = ConfusionMatrix([[90, 10], [9, 91]], [1, 0]).at_prevalence(0.01, total=1000)
    for cm in (rates, study):
        assert cm.counts.tolist() == [[9, 1], [89.1, 900.9]]
        assert round(cm.score("precision"), 4) == 0.0917


@fast_settings
@given(st.integers(0, 99), st.integers(2, 5), st.booleans(), st.floats(1e-6, 1 - 1e-6))
def test_another_prevalence_keeps_the_rates_and_follows_bayes_rule(
    seed, class_count, weighted, prevalence
):
    cm = generate_predictions(seed, class_count, 60, weighted=weighted).build_matrix(pos_label=1)
    rescaled = cm.at_prevalence(prevalence)
    recall, fpr = cm.score("recall"), cm.score("fpr")
    bayes = prevalence * recall / (prevalence * recall + (1 - prevalence) * fpr)
    result = [rescaled.score(x) for x in ("recall", "fpr", "prevalence", "precision")]
    assert [*result, rescaled.total] == pytest.approx([recall, fpr, prevalence, bayes, cm.total])


def test_integral_expected_counts_have_no_sample_size():
    cm = ConfusionMatrix([[9, 1], [1, 9]], [1, 0]).at_prevalence(0.5, total=2000)
    assert cm.counts.tolist() == [[900, 100], [100, 900]]
    assert "number of samples is unknown" in cm.interval("recall").reason
    assert cm.report().p_value is None


def test_zero_prevalence():
    assert BINARY_MATRIX.at_prevalence(0).explain("recall").reason == "no sample really is cat"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: BINARY_MATRIX.at_prevalence(5), r"5% is 0\.05"),
        (lambda: BINARY_MATRIX.at_prevalence(0.1, total=0), "above 0"),
        (lambda: BINARY_MATRIX.at_prevalence(0.1, total=1e200), "Rescale"),
        (lambda: MULTICLASS_MATRIX.at_prevalence(0.1), "pos_label="),
        (lambda: from_predictions([1, 1], [1, 0]).at_prevalence(0.1), "specificity is unknown"),
        (lambda: from_predictions([0, 0], [1, 0]).at_prevalence(0.1), "sensitivity is unknown"),
        (
            lambda: ConfusionMatrix.from_rates(sensitivity=90, specificity=0.9, prevalence=0.1),
            "sensitivity=90",
        ),
    ],
)
def test_invalid_rates_are_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def edit_count(cm, *change):
    return ConfusionMatrix.from_count_table(replace_count(cm.count_table, *change))


def test_an_edited_table_equals_an_entered_table():
    entered = ConfusionMatrix([[11, 0], [2, 9]], BINARY_MATRIX.labels, pos_label="cat")
    for cm in (
        edit_count(BINARY_MATRIX, 0, 1, 0.0),
        edit_count(edit_count(BINARY_MATRIX, 0, 1, 0.5), 0, 1, 0.0),
    ):
        assert (cm, cm.interval("recall")) == (entered, entered.interval("recall"))
    assert edit_count(entered, 0, 1, 3.0) == BINARY_MATRIX
    with pytest.raises(ValueError, match=r"count must be in .* got -1"):
        edit_count(BINARY_MATRIX, 0, 0, -1)


def test_editing_does_not_turn_weights_into_samples():
    cm = from_predictions([0, 1], [0, 1], sample_weight=[500, 500])
    assert "number of samples is unknown" in edit_count(cm, 0, 1, 1).interval("accuracy").reason
