"""Every built-in metric. To add one, add an entry here."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from numbers import Real
from typing import Any

from cmwidget._formatting import format_list, format_suggestion
from cmwidget._typing import Label
from cmwidget.inputs.cost_tables import parse_cost_table
from cmwidget.metrics.cell_regions import CostRegion, DistanceRegion, SuperclassRegion
from cmwidget.metrics.expression import (
    ALL,
    CORRECT,
    FN,
    FP,
    LARGEST_CLASS,
    TN,
    TP,
    WRONG,
    Expr,
    Mean,
    Sum,
    build_distance_regions,
    sqrt,
)
from cmwidget.metrics.metric import Metric

CATALOGUE: dict[str, Metric] = {}

_MATRIX_GROUP = "The whole matrix"
_ROW_GROUP = "Out of the actual classes"
_COLUMN_GROUP = "Out of the predictions"
_COMBINED_GROUP = "Both kinds of error"
_CHANCE_GROUP = "Against chance"
_ORDINAL_GROUP = "Ordered classes"
_HIERARCHY_GROUP = "Superclasses"
_RATIO_GROUP = "Ratios"
_PROPORTION_GROUP = "Shares of all samples"


def _register_metric(metric: Metric) -> Metric:
    CATALOGUE[metric.name] = metric
    return metric


def _define_metric(
    group: str, name: str, formula: Expr, *, bounds: tuple[float, float] = (0, 1), **options: Any
) -> Metric:
    return _register_metric(Metric(name, formula, group=group, bounds=bounds, **options))


def fbeta(beta: float) -> Metric:
    """Return the F-score that weights recall ``beta`` times as much as precision.

    Parameters
    ----------
    beta : float
        Above 1 favors recall, and below 1 favors precision.

    Returns
    -------
    Metric
        Named ``f"f{beta:g}"``.

    Raises
    ------
    ValueError
        If ``beta`` is not a positive finite number.

    Examples
    --------
    >>> fbeta(3)
    Metric('f3', ((10 · TP) / (((10 · TP) + (9 · FN)) + FP)))
    """
    if not isinstance(beta, Real) or not 0 < float(beta) < 1e100:
        raise ValueError(f"beta={beta!r} must be a number above 0, such as 2 or 0.5.")
    fn_weight = beta**2
    weighted_tp = (1 + fn_weight) * TP
    worse_errors = "false alarms" if beta < 1 else "misses"
    return Metric(
        f"f{beta:g}",
        weighted_tp / (weighted_tp + (FN if beta == 1 else fn_weight * FN) + FP),
        aliases=("Dice", "F-score", "F-measure", "Sørensen–Dice") if beta == 1 else (),
        sentence="Of <{n} actual and predicted {label} taken together>, [{n}] belong to a match."
        if beta == 1
        else f"Each miss counts {fn_weight:g} times as much as a false alarm. Of <{{n}} weighted "
        "{label} labels>, [{n}] belong to a match.",
        advice="The harmonic mean of precision and recall, pulled toward the smaller. It ignores "
        "true negatives, and changes with the positive class and the prevalence."
        if beta == 1
        else f"Use it in place of F1 when {worse_errors} are the worse error.",
        group=_COMBINED_GROUP,
        bounds=(0, 1),
    )


def cost(
    table: Any = None,
    *,
    labels: Iterable[Label] | None = None,
    fp: float = 0,
    fn: float = 0,
    tp: float = 0,
    tn: float = 0,
) -> Metric:
    """Return the metric that sums the costs of the predictions.

    Parameters
    ----------
    table : array-like, data frame or mapping, optional
        The cost of one sample in each cell, with the actual classes in the rows. A data frame or
        ``{actual: {predicted: cost}}`` is matched to the matrix by label, and an array by order.
    labels : list of labels, optional
        The classes of an array's rows and columns, if not those of the matrix in order.
    fp, fn, tp, tn : float, default 0
        Instead of ``table``, the cost of one sample with each outcome. A gain is a negative cost.

    Returns
    -------
    Metric
        Lower is better. It has no average, and without ``table`` it requires a positive class.

    Raises
    ------
    TypeError
        If a cost is not a number.
    ValueError
        If every cost is 0, a cost is not finite, or ``table`` is not square.

    Examples
    --------
    >>> cost(fp=1, fn=10)
    Metric('cost', (FP + (10 · FN)))
    >>> from cmwidget import ConfusionMatrix
    >>> ConfusionMatrix([[11, 3], [2, 9]]).score(cost([[0, 10], [1, 0]]))
    32.0
    """
    if table is not None:
        if any((fp, fn, tp, tn)):
            raise ValueError("table has every cost. Pass either table or fp, fn, tp and tn.")
        return _build_table_cost(table, labels)
    if labels is not None:
        raise ValueError("labels names the rows and columns of table. Pass table, or omit labels.")
    unit_costs = [(fp, FP), (fn, FN), (tp, TP), (tn, TN)]
    terms = [
        region if unit_cost == 1 else unit_cost * region
        for unit_cost, region in unit_costs
        if unit_cost != 0
    ]
    if not terms:
        raise ValueError("fp, fn, tp and tn are all 0. Pass at least one, as in cost(fp=1, fn=10).")
    return Metric(
        "cost",
        sum(terms[1:], terms[0]),
        higher_is_better=False,
        sentence="With {label} as the positive class, the predictions [cost {n} in all].",
        advice="Use it when you can put a price on each outcome. Only the prices’ ratios "
        "decide which model or threshold is best.",
        bounds=(0 if min(fp, fn, tp, tn) >= 0 else -math.inf, math.inf),
    )


def _build_table_cost(table: Any, labels: Iterable[Label] | None) -> Metric:
    parsed = parse_cost_table(table, labels)
    if not parsed.costs.any():
        raise ValueError("Every cost in table is 0. Give at least one error a cost.")
    return Metric(
        "cost",
        CostRegion(parsed.costs, parsed.row_labels, parsed.column_labels),
        higher_is_better=False,
        sentence="With each cell at its price, the predictions [cost {n} in all].",
        advice="Use it when each confusion has its own price.",
        bounds=(0 if parsed.costs.min() >= 0 else -math.inf, math.inf),
    )


accuracy = _define_metric(
    _MATRIX_GROUP,
    "accuracy",
    CORRECT / ALL,
    aliases=("ACC", "fraction correct"),
    sentence="Of <all {n}>, [{n} {were} predicted correctly].",
    advice="Use it when every error costs about the same. It hides their kind, so compare it "
    "with always guessing the largest class.",
)
error_rate = _define_metric(
    _MATRIX_GROUP,
    "error_rate",
    WRONG / ALL,
    title="Error rate",
    higher_is_better=False,
    aliases=("misclassification rate", "error", "zero-one loss"),
    sentence="Of <all {n}>, [{n} {were} predicted wrongly].",
    advice="One minus accuracy. It shows gains better when accuracy is near 1.",
)
precision = _define_metric(
    _COLUMN_GROUP,
    "precision",
    TP / (TP + FP),
    aliases=("PPV", "positive predictive value"),
    sentence="Of the <{n} predicted {label}>, [{n} really {are} {label}].",
    advice="Use it when a false alarm costs more than a miss, as in a spam filter. It ignores "
    "the cases that were missed.",
)
recall = _define_metric(
    _ROW_GROUP,
    "recall",
    TP / (TP + FN),
    aliases=("sensitivity", "TPR", "true positive rate", "hit rate", "power"),
    sentence="Of the <{n} that really {are} {label}>, [{n} {were} predicted {label}].",
    advice="Use it when a miss costs more than a false alarm, as in screening for a disease. "
    "It ignores false alarms.",
)
specificity = _define_metric(
    _ROW_GROUP,
    "specificity",
    TN / (TN + FP),
    aliases=("TNR", "true negative rate", "selectivity"),
    sentence="Of the <{n} that really {are} {rest}>, [{n} {were} predicted {rest}].",
    advice="Use it when raising a false alarm does harm, as in an accusation. It ignores the "
    "actual positives.",
)
f1 = _register_metric(fbeta(1))
npv = _define_metric(
    _COLUMN_GROUP,
    "npv",
    TN / (TN + FN),
    title="NPV",
    aliases=("negative predictive value",),
    sentence="Of the <{n} predicted {rest}>, [{n} really {are} {rest}].",
    advice="Use it to judge how far an all-clear can be trusted. It is high for almost any "
    "model when positives are rare.",
)
fpr = _define_metric(
    _ROW_GROUP,
    "fpr",
    FP / (FP + TN),
    title="FPR",
    higher_is_better=False,
    aliases=("false positive rate", "fall-out", "type I error rate", "false alarm rate"),
    sentence="Of the <{n} that really {are} {rest}>, [{n} {were} predicted {label}].",
    advice="One minus specificity, and the x axis of a ROC curve. A small rate of a large "
    "class is still many false alarms.",
)
fnr = _define_metric(
    _ROW_GROUP,
    "fnr",
    FN / (FN + TP),
    title="FNR",
    higher_is_better=False,
    aliases=("false negative rate", "miss rate", "type II error rate"),
    sentence="Of the <{n} that really {are} {label}>, [{n} {were} missed].",
    advice="One minus recall. Use it when the misses are what you must answer for.",
)
fdr = _define_metric(
    _COLUMN_GROUP,
    "fdr",
    FP / (FP + TP),
    title="FDR",
    higher_is_better=False,
    aliases=("false discovery rate",),
    sentence="Of the <{n} predicted {label}>, [{n} really {are} {rest}].",
    advice="One minus precision. Use it to say how much of the follow-up work is wasted.",
)
false_omission_rate = _define_metric(
    _COLUMN_GROUP,
    "false_omission_rate",
    FN / (FN + TN),
    title="False omission rate",
    higher_is_better=False,
    aliases=("FOR",),
    sentence="Of the <{n} predicted {rest}>, [{n} really {are} {label}].",
    advice="One minus NPV. Use it to say what risk remains after an all-clear.",
)
prevalence = _define_metric(
    _PROPORTION_GROUP,
    "prevalence",
    (TP + FN) / ALL,
    higher_is_better=None,
    aliases=("base rate",),
    sentence="Of <all {n}>, [{n} really {are} {label}].",
    advice="It describes the data, not the model. Precision and NPV change with it.",
)
detection_rate = _define_metric(
    _PROPORTION_GROUP,
    "detection_rate",
    TP / ALL,
    title="Detection rate",
    sentence="Of <all {n}>, [{n} {were} rightly predicted {label}].",
    advice="Use it for the yield of a screening programme. It cannot exceed the prevalence.",
)
detection_prevalence = _define_metric(
    _PROPORTION_GROUP,
    "detection_prevalence",
    (TP + FP) / ALL,
    title="Detection prevalence",
    higher_is_better=None,
    aliases=("selection rate", "predicted positive rate"),
    sentence="Of <all {n}>, [{n} {were} predicted {label}].",
    advice="Use it to size the workload that the alerts make, right or wrong.",
)
no_information_rate = _define_metric(
    _MATRIX_GROUP,
    "no_information_rate",
    LARGEST_CLASS / ALL,
    title="No-information rate",
    higher_is_better=None,
    aliases=("NIR", "null accuracy", "majority baseline"),
    sentence="Of <all {n}>, [{n} {are} in the largest class].",
    advice="The accuracy of always guessing the largest class: the figure for accuracy to beat.",
)
jaccard = _define_metric(
    _COMBINED_GROUP,
    "jaccard",
    TP / (TP + FN + FP),
    title="Jaccard index",
    term="Jaccard index",
    aliases=("IoU", "intersection over union", "threat score", "critical success index", "CSI"),
    sentence="Of the <{n} that {are} actual or predicted {label}>, [{n} {are} both].",
    advice="Use it for overlap, as in segmentation. It ranks models as F1 does.",
)
_register_metric(fbeta(2))
_register_metric(fbeta(0.5))
balanced_accuracy = _define_metric(
    _MATRIX_GROUP,
    "balanced_accuracy",
    Mean(recall),
    title="Balanced accuracy",
    aliases=("BACC", "unweighted average recall", "UAR"),
    sentence="On average a class has {value} of its samples predicted correctly.",
    advice="Use it when a small class matters as much as a large one. Guessing scores one over "
    "the number of classes.",
)
g_mean = _define_metric(
    _COMBINED_GROUP,
    "g_mean",
    sqrt(recall * specificity),
    title="G-mean",
    aliases=("geometric mean",),
    sentence="Recall and specificity for {label} have a geometric mean of {value}.",
    advice="Use it when giving up on either side should score 0.",
)
fowlkes_mallows = _define_metric(
    _COMBINED_GROUP,
    "fowlkes_mallows",
    sqrt(precision * recall),
    title="Fowlkes–Mallows",
    aliases=("FM", "G-measure", "Ochiai"),
    sentence="Precision and recall for {label} have a geometric mean of {value}.",
    advice="Like F1, but kinder to a gap between precision and recall.",
)
informedness = _define_metric(
    _CHANCE_GROUP,
    "informedness",
    recall + specificity - 1,
    bounds=(-1, 1),
    aliases=("Youden’s J", "Youden", "Youden index", "bookmaker informedness"),
    sentence="The rate of predicting {label} is {value} higher for real {label} than for the rest.",
    advice="Guessing scores 0 at any prevalence. It is the height of a ROC point above the "
    "diagonal.",
)
markedness = _define_metric(
    _CHANCE_GROUP,
    "markedness",
    precision + npv - 1,
    bounds=(-1, 1),
    aliases=("deltaP", "MK"),
    sentence="The share of real {label} is {value} higher among those predicted {label} than "
    "among the rest.",
    advice="Use it to say how much a prediction tells you. Guessing scores 0.",
)
lift = _define_metric(
    _RATIO_GROUP,
    "lift",
    precision / prevalence,
    bounds=(0, math.inf),
    sentence="Real {label} is {value} times as common [among those predicted {label}] as "
    "<overall>.",
    advice="Use it to compare targeting with picking at random, which scores 1.",
)
mcc = _define_metric(
    _CHANCE_GROUP,
    "mcc",
    (Sum(TP * TN) - Sum(FP * FN)) / sqrt(Sum((TP + FP) * (TN + FN)) * Sum((TP + FN) * (TN + FP))),
    title="MCC",
    bounds=(-1, 1),
    aliases=(
        "Matthews correlation",
        "phi",
        "Matthews correlation coefficient",
        "Matthews corrcoef",
    ),
    sentence="The predictions and the truth have a correlation of {value}.",
    advice="One figure that is high only when every class is handled well. Guessing scores 0.",
    undefined="the predictions are all one class, or the samples are",
)
_chance_agreement = Metric("chance", Sum((TP + FN) * (TP + FP)) / (ALL * ALL))
kappa = _define_metric(
    _CHANCE_GROUP,
    "kappa",
    (accuracy - _chance_agreement) / (1 - _chance_agreement),
    title="Cohen’s kappa",
    bounds=(-1, 1),
    aliases=("Cohen kappa", "κ"),
    sentence="Of <the room above chance agreement>, [the predictions cover] {value}.",
    advice="Use it for agreement between two raters. It changes with the class sizes, so compare "
    "it only on the same data.",
    undefined="every sample and every prediction is the same class",
)


def _define_weighted_kappa(
    weighting: str, power: int, aliases: tuple[str, ...], advice: str
) -> Metric:
    observed, chance = build_distance_regions(power)
    return _define_metric(
        _CHANCE_GROUP,
        f"kappa_{weighting}",
        1 - Metric("observed gap", observed / ALL) / Metric("chance gap", chance / (ALL * ALL)),
        title=f"{weighting.capitalize()} kappa",
        bounds=(-1, 1),
        aliases=(f"{weighting} weighted kappa", *aliases),
        sentence="The predictions close {value} of the gap to the truth that chance would leave.",
        advice=f"Use it for ordered classes, when {advice}.",
        undefined=kappa.undefined,
    )


_define_weighted_kappa("linear", 1, (), "two steps off is twice as bad as one")
_define_weighted_kappa("quadratic", 2, ("QWK",), "two steps off is four times as bad as one")
mae = _define_metric(
    _ORDINAL_GROUP,
    "mae",
    DistanceRegion() / ALL,
    title="MAE",
    higher_is_better=False,
    bounds=(0, math.inf),
    aliases=("mean absolute error",),
    sentence="Over <all {n}>, the predictions are [off by {n} in total].",
    advice="Use it for ordered classes, to say how far off a prediction is on average.",
)
within_one = _define_metric(
    _ORDINAL_GROUP,
    "within_one",
    DistanceRegion(max_distance=1) / ALL,
    title="Within-one accuracy",
    aliases=("adjacent accuracy", "off-by-one accuracy"),
    sentence="Of <all {n}>, [{n} {were} predicted correctly or off by one].",
    advice="Use it for ordered classes, when a neighboring class is an acceptable answer.",
)
lr_plus = _define_metric(
    _RATIO_GROUP,
    "lr_plus",
    recall / fpr,
    title="LR+",
    bounds=(0, math.inf),
    aliases=("positive likelihood ratio", "PLR"),
    sentence="Predicting {label} is {value} times as likely [for real {label}] as <for the rest>.",
    advice="It multiplies the odds after a positive result, at any prevalence.",
    undefined="nothing was predicted {label}",
)
lr_minus = _define_metric(
    _RATIO_GROUP,
    "lr_minus",
    fnr / specificity,
    title="LR−",
    higher_is_better=False,
    bounds=(0, math.inf),
    aliases=("negative likelihood ratio", "NLR"),
    sentence="Predicting {rest} is {value} times as likely [for real {label}] as <for the rest>.",
    advice="It multiplies the odds after a negative result, at any prevalence.",
    undefined="everything was predicted {label}",
)
diagnostic_odds_ratio = _define_metric(
    _RATIO_GROUP,
    "diagnostic_odds_ratio",
    (TP * TN) / (FP * FN),
    title="Diagnostic odds ratio",
    bounds=(0, math.inf),
    aliases=("DOR", "odds ratio"),
    sentence="The odds of predicting {label} are {value} times as high for real {label} as for "
    "the rest.",
    advice="LR+ over LR−. Use it to pool studies. It does not say which error is the rare one.",
)


def _define_superclass_metric(name: str, region_key: str, **options: Any) -> Metric:
    formula = SuperclassRegion(region_key) / ALL
    return Metric(name, formula, group=_HIERARCHY_GROUP, bounds=(0, 1), **options)


#: They are not in ``CATALOGUE``, whose metrics all apply to any ordered classes.
HIERARCHY_METRICS = (
    _define_superclass_metric(
        "superclass_accuracy",
        "same superclass",
        title="Superclass accuracy",
        sentence="Of <all {n}>, [{n} {were} predicted in the correct superclass].",
        advice="The accuracy after folding every top-level superclass.",
    ),
    _define_superclass_metric(
        "within_superclass_error",
        "errors within",
        title="Errors within superclasses",
        higher_is_better=False,
        sentence="Of <all {n}>, [{n} {were} confused with another class of the same superclass].",
        advice="The part of the error rate that folding every superclass removes.",
    ),
    _define_superclass_metric(
        "across_superclass_error",
        "errors across",
        title="Errors across superclasses",
        higher_is_better=False,
        sentence="Of <all {n}>, [{n} {were} predicted in another superclass].",
        advice="The part of the error rate that remains after folding every superclass.",
    ),
)
BUILTIN_METRICS = CATALOGUE | {metric.name: metric for metric in HIERARCHY_METRICS}

#: The metrics that a widget shows without opening its menu.
HEADLINE_METRICS = (accuracy, precision, recall, specificity, f1)


def normalize_metric_name(name: str) -> str:
    """Return a key that is equal for all spellings of a metric's name."""
    text = re.sub(r"^lr\s*[-−–]$", "lrminus", name.strip().casefold())
    return re.sub(r"[\s_\-–'’]", "", text).replace(",", ".")


_METRICS_BY_NAME = {
    normalize_metric_name(name): metric
    for metric in BUILTIN_METRICS.values()
    for name in (metric.name, metric.title, *metric.aliases)
}


def find_metric(metric: str | Metric) -> Metric:
    """Return the built-in metric with a name, title or alias.

    Parameters
    ----------
    metric : str or Metric
        Case, spaces, hyphens and underscores are ignored. ``"f3"`` is ``fbeta(3)``, and likewise
        for any ``beta``. A ``Metric`` is returned unchanged.

    Returns
    -------
    Metric

    Raises
    ------
    TypeError
        If ``metric`` is neither a string nor a ``Metric``.
    ValueError
        If no metric has that name.

    Examples
    --------
    >>> [find_metric(x).name for x in ("True Positive Rate", "youdens-j", "LR-", "F1 score")]
    ['recall', 'informedness', 'lr_minus', 'f1']
    """
    if isinstance(metric, Metric):
        return metric
    if not isinstance(metric, str):
        hint = ' Name the formula: Metric("name", formula).' if isinstance(metric, Expr) else ""
        raise TypeError(
            f'metric must be a name such as "recall" or a Metric; got {metric!r}.{hint}'
        )
    return _find_metric_by_name(metric)


@lru_cache(256)
def _find_metric_by_name(name: str) -> Metric:
    normalized_name = normalize_metric_name(name)
    stem = normalized_name.removesuffix("score")
    if metric := _METRICS_BY_NAME.get(normalized_name) or _METRICS_BY_NAME.get(stem):
        return metric
    beta = re.fullmatch(r"f(\d*\.?\d+)", stem)
    if beta and not re.match(r"0\d", beta[1]):
        return CATALOGUE.get(f"f{float(beta[1]):g}") or fbeta(float(beta[1]))
    average = re.search("macro|micro|weighted", normalized_name)
    if (
        average
        and (base_metric := _METRICS_BY_NAME.get(stem.replace(average[0], "")))
        and base_metric.per_class
    ):
        raise ValueError(
            f"{name!r} combines a metric and an average. Pass {base_metric.name!r} with "
            f"average={average[0]!r}."
        )
    if "auc" in normalized_name or normalized_name in ("roc", "averageprecision"):
        raise ValueError(
            f"{name!r} needs scores, and a matrix has one threshold. Use "
            "ThresholdSweep(y_true, y_score).roc_auc or .average_precision or, on a matrix with "
            "y_score, compute_roc_auc or compute_average_precision."
        )
    if re.search(
        r"top(\d+|k)|acc(uracy)?(@|at)(\d+|k)|logloss|crossentropy|brier", normalized_name
    ):
        raise ValueError(
            f"{name!r} needs every class's score, and a matrix counts one prediction per sample. "
            "Pass y_score= to from_predictions, then call compute_top_k_accuracy, or "
            "compute_calibration for the log loss and the Brier score."
        )
    names = [
        alias.lower()
        for candidate in BUILTIN_METRICS.values()
        for alias in (candidate.name, *candidate.aliases)
    ]
    raise ValueError(
        f"Unknown metric {name!r}.{format_suggestion(name.lower(), names)} "
        f"The metrics are {format_list(CATALOGUE, str, len(CATALOGUE))}."
    )
