"""Published values, each matched to half a unit of its last digit."""

from decimal import Decimal

import pytest

from cmwidget import ConfusionMatrix


def approximate_decimal(text):
    number = Decimal(text.removesuffix("%")).scaleb(-2 * text.endswith("%"))
    return pytest.approx(float(number), abs=0.5 * 10.0 ** number.as_tuple().exponent, rel=0)


def assert_scores(cm, expected):
    assert {name: cm.score(name) for name in expected} == {
        name: approximate_decimal(text) for name, text in expected.items()
    }


def test_liver_scans():
    """Altman and Bland 1994 (BMJ 308:1552), as R's caret prints it; seen second-hand."""
    cm = ConfusionMatrix([[231, 27], [32, 54]], ["abnormal", "normal"], pos_label="abnormal")
    expected = {
        "accuracy": "0.8285",
        "no_information_rate": "0.75",
        "kappa": "0.5336",
        "sensitivity": "0.8953",
        "specificity": "0.6279",
        "ppv": "0.8783",
        "npv": "0.6667",
        "prevalence": "0.7500",
        "detection_rate": "0.6715",
        "detection_prevalence": "0.7645",
        "balanced_accuracy": "0.7616",
    }
    assert_scores(cm, expected)
    assert cm.interval("accuracy", method="exact") == (
        approximate_decimal("0.7844"),
        approximate_decimal("0.8668"),
    )
    assert cm.report().p_value == approximate_decimal("0.0003097")


def test_bowel_cancer_screening():
    """Wikipedia's example of diagnostic testing; seen on a mirror."""
    cm = ConfusionMatrix([[20, 10], [180, 1820]], ["positive", "negative"], pos_label="positive")
    expected = {
        "accuracy": "90.64%",
        "f1": "0.174",
        "sensitivity": "66.7%",
        "fnr": "33.3%",
        "fpr": "9.0%",
        "specificity": "91%",
        "prevalence": "1.48%",
        "ppv": "10%",
        "false_omission_rate": "0.55%",
        "lr_plus": "7.41",
        "lr_minus": "0.366",
        "fdr": "90.0%",
        "npv": "99.45%",
        "diagnostic_odds_ratio": "20.2",
    }
    assert_scores(cm, expected)


def test_sas_kappas():
    """A SAS printout, as transcribed in statsmodels' test_inter_rater.py."""
    cm = ConfusionMatrix([[0, 4, 1], [0, 8, 0], [0, 1, 5]], [1, 2, 3])
    assert_scores(cm, {"kappa": "0.4842", "kappa_linear": "0.4701"})


def test_pycm_readme():
    """The README of PyCM 2.3."""
    cm = ConfusionMatrix([[3, 0, 0], [0, 1, 2], [2, 1, 3]], [0, 1, 2])
    assert_scores(cm, {"accuracy": "0.58333", "kappa": "0.35484", "mcc": "0.36667", "NIR": "0.5"})
    assert cm.report().p_value == approximate_decimal("0.38721")
    for name, text in {"f1": "0.56515", "precision": "0.56667", "recall": "0.61111"}.items():
        assert cm.score(name, average="macro") == approximate_decimal(text)
    assert cm.by_class("f1").tolist() == list(map(approximate_decimal, ["0.75", "0.4", "0.54545"]))
    assert cm.by_class("precision").tolist() == list(
        map(approximate_decimal, ["0.6", "0.5", "0.6"])
    )


@pytest.mark.parametrize(
    ("successes", "trials", "method", "low", "high"),
    [
        (81, 263, "wilson", "0.2553", "0.3662"),
        (15, 148, "wilson", "0.0624", "0.1605"),
        (15, 148, "exact", "0.0578", "0.1617"),
        (0, 20, "wilson", "0.0000", "0.1611"),
        (0, 20, "exact", "0.0000", "0.1684"),
    ],
)
def test_newcombe_intervals(successes, trials, method, low, high):
    """Newcombe 1998 (Stat Med 17:857); seen second-hand."""
    cm = ConfusionMatrix([[successes, trials - successes], [4, 7]], [1, 0])
    assert cm.interval("recall", method=method) == (
        approximate_decimal(low),
        approximate_decimal(high),
    )
