"""The classes, scores and decision threshold of a fitted scikit-learn style estimator."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from cmwidget._formatting import format_list
from cmwidget._typing import Label, ScoreType
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.counts.tabulate import Tabulation, tabulate_predictions
from cmwidget.counts.thresholding import apply_threshold, get_swept_scores, tabulate_scores
from cmwidget.inputs.columns import encode_column
from cmwidget.inputs.containers import get_column_names
from cmwidget.inputs.eager_frames import EagerFrameAdapter
from cmwidget.inputs.labels import normalize_label, parse_unique_labels
from cmwidget.inputs.options import InputOptions, validate_input_options
from cmwidget.inputs.scores import fit_threshold


@dataclass(frozen=True, kw_only=True)
class DecisionRule:
    """The settings of a ``FixedThresholdClassifier`` or a ``TunedThresholdClassifierCV``."""

    pos_label: Label
    #: ``None`` for the default of the response method.
    threshold: float | None
    uses_decision_function: bool


def _iterate_delegates(estimator: Any) -> Iterator[Any]:
    """Yield ``estimator``, then each wrapped estimator whose output it returns unchanged."""
    while estimator is not None:
        yield estimator
        # Not getattr, which FrozenEstimator forwards to the estimator that it wraps.
        attributes = getattr(estimator, "__dict__", {})
        names = ["best_estimator_", "final_estimator_"]
        if "estimators_" not in attributes:
            names.append("estimator_")
        if type(estimator).__name__ in ("FrozenEstimator", "FixedThresholdClassifier"):
            names.append("estimator")
        last_step = estimator[-1] if {"steps", "memory"} <= attributes.keys() else None
        estimator = next((attributes[name] for name in names if name in attributes), last_step)


def find_decision_rule(estimator: Any) -> DecisionRule | None:
    """Return the threshold settings of ``estimator`` or of an estimator that it wraps, if any."""
    for delegate in _iterate_delegates(estimator):
        attributes = getattr(delegate, "__dict__", {})
        threshold = attributes.get("best_threshold_", attributes.get("threshold"))
        if threshold is None or "response_method" not in attributes:
            continue
        pos_label = attributes.get("pos_label")
        if "_curve_scorer" in attributes:
            # TunedThresholdClassifierCV exposes its positive class only through its scorer.
            pos_label = delegate._curve_scorer._get_pos_label()
        return DecisionRule(
            pos_label=normalize_label(delegate.classes_[1] if pos_label is None else pos_label),
            threshold=None if threshold == "auto" else float(threshold),
            uses_decision_function=delegate.response_method == "decision_function",
        )
    return None


def _is_outlier_detector(estimator: Any) -> bool:
    get_tags = getattr(estimator, "__sklearn_tags__", None)
    return get_tags is not None and get_tags().estimator_type == "outlier_detector"


def _validate_outlier_labels(y: Any, data: Any) -> None:
    column = encode_column(
        EagerFrameAdapter(data).resolve_column(y, "y")
        if isinstance(y, str) and data is not None
        else y,
        "y",
    )
    labels = [normalize_label(column.values[code]) for code in np.unique(column.codes).tolist()]
    if not set(labels) <= {-1, 1, None}:
        raise ValueError(
            f"The estimator is an outlier detector, which predicts -1 for outliers and 1 for "
            f"inliers, and y holds {format_list(labels)}. Map y to those labels, as in "
            "np.where(is_outlier, -1, 1), and pass pos_label=-1 to make outliers positive."
        )


def resolve_estimator_options(
    estimator: Any, X: Any, y: Any, options: InputOptions
) -> tuple[InputOptions, list[Label] | None]:
    """Return ``options`` with the estimator's defaults, and its classes if it has any."""
    if not hasattr(estimator, "predict"):
        raise TypeError(
            f"The estimator must be a fitted classifier, and {type(estimator).__name__} has no "
            "predict method. For labels that you already have, use from_predictions."
        )
    validate_input_options(options)
    options = options.copy()
    if options.get("data") is None and get_column_names(X) is not None:
        options["data"] = X
    if options.get("pos_label") is None and (rule := find_decision_rule(estimator)) is not None:
        options["pos_label"] = rule.pos_label
    classes = getattr(estimator, "classes_", None)
    if classes is None and _is_outlier_detector(estimator):
        _validate_outlier_labels(y, options.get("data"))
        classes = [-1, 1]
    return options, None if classes is None else parse_unique_labels(classes, "classes_")


def compute_class_scores(estimator: Any, X: Any) -> tuple[Any, ScoreType]:
    """Return a score matrix with a column for each class, and its ``score_type``."""
    rule = find_decision_rule(estimator)
    if hasattr(estimator, "predict_proba") and not (rule and rule.uses_decision_function):
        return estimator.predict_proba(X), "probability"
    if not hasattr(estimator, "decision_function"):
        raise TypeError(
            f"{type(estimator).__name__} has neither predict_proba nor decision_function, "
            "so it has no threshold. Use ConfusionMatrix.from_estimator."
        )
    scores = np.asarray(estimator.decision_function(X))
    if scores.ndim == 1:
        # A single column is the score of the second class.
        return np.column_stack([-scores, scores]), "decision"
    # With 3 classes, one-vs-one and one-vs-rest both return 3 columns.
    if any(
        getattr(delegate, "decision_function_shape", None) == "ovo"
        for delegate in _iterate_delegates(estimator)
    ):
        raise ValueError(
            'With decision_function_shape="ovo" each score is for a pair of classes, not for one. '
            'Set it to "ovr".'
        )
    return scores, "decision"


def tabulate_estimator(
    estimator: Any, X: Any, y: Any, y_score: Any, options: InputOptions
) -> Tabulation:
    """Count the predictions of ``estimator``, with its probabilities unless ``y_score`` is set."""
    options, classes = resolve_estimator_options(estimator, X, y, options)
    if y_score is None and hasattr(estimator, "predict_proba"):
        y_score, options["score_type"] = estimator.predict_proba(X), "probability"
    elif y_score is not None and options.get("column_labels") is not None:
        classes = None
    scores = {} if y_score is None else {None: y_score}
    return tabulate_predictions(
        y, {None: estimator.predict(X)}, options, scores=scores, estimator_classes=classes
    )


def tabulate_estimator_scores(
    estimator: Any, X: Any, y: Any, options: InputOptions
) -> PredictionTable:
    """Return the sweep table of the scores of ``estimator``, at its own decision threshold."""
    options, classes = resolve_estimator_options(estimator, X, y, options)
    y_score, score_type = compute_class_scores(estimator, X)
    options["score_type"] = options.get("score_type") or score_type
    table = tabulate_scores(y, y_score, options, classes)
    assert table.classes.positive_index is not None
    pos_label, scores = table.classes.labels[table.classes.positive_index], get_swept_scores(table)
    threshold = scores.threshold
    if (rule := find_decision_rule(estimator)) is not None and rule.threshold is not None:
        is_same_class = rule.pos_label == pos_label
        threshold = rule.threshold if is_same_class else 2 * threshold - rule.threshold
    if classes is not None and len(classes) == 2:
        predicted = encode_column(estimator.predict(X), "predict(X)")
        is_positive_code = np.array([normalize_label(x) == pos_label for x in predicted.values])
        threshold = fit_threshold(scores.values, is_positive_code[predicted.codes], threshold)
    return apply_threshold(table, threshold)
