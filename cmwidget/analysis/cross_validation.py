"""The out-of-fold matrix of an estimator, and the matrices of its folds.

A splitter can test a sample more than once. The default model of the prediction table holds each
sample's first prediction, so that no sample is counted twice. If there are repeats, the table also
has one model per round, a set of folds with disjoint test samples, which only ``by_fold`` reads.
"""

from collections.abc import Iterator, Mapping, Sequence
from copy import replace
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Unpack

import numpy as np
lazy from tqdm.auto import tqdm

from cmwidget._typing import Array, Label, ScoreType
from cmwidget.analysis import estimators
from cmwidget.analysis.abstention import restore_abstained
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.counts.tabulate import tabulate_predictions
from cmwidget.inputs.containers import get_column_names
from cmwidget.inputs.eager_frames import EagerFrameAdapter
from cmwidget.inputs.labels import parse_unique_labels
from cmwidget.inputs.options import InputOptions, validate_input_options
lazy from cmwidget.analysis.groups import Groups
lazy from cmwidget.analysis.matrix import ConfusionMatrix


@dataclass(frozen=True, kw_only=True, eq=False)
class _FoldOutput:
    test_indices: Array
    predictions: Array
    #: The classes of the fold's training samples, which name the columns of ``scores``.
    classes: list[Label]
    pos_label: Label
    scores: Array | None
    score_type: ScoreType | None


def from_cross_validation(
    cls: type[ConfusionMatrix],
    estimator: Any,
    X: Any,
    y: Any,
    *,
    cv: Any = 5,
    groups: Any = None,
    n_jobs: int | None = None,
    params: Mapping[str, Any] | None = None,
    **options: Unpack[InputOptions],
) -> ConfusionMatrix:
    """Fit a clone of ``estimator`` on each fold, and count the out-of-fold predictions.

    Each sample counts once, with the prediction of the first fold that tests it, so a splitter
    that repeats samples does not narrow any interval. :meth:`by_fold` has every fold. A sample that
    no fold tests, such as the start of a ``TimeSeriesSplit``, is not counted.

    Parameters
    ----------
    estimator : scikit-learn classifier
        It is not modified. Its probabilities, or else its decision function, give the scores.
    X, y : array-like
        The features and the labels. A data frame ``X`` is the default ``data``.
    cv : int, splitter or iterable of (train, test) indices, default 5
        An integer means ``StratifiedKFold`` or, with ``groups``, ``StratifiedGroupKFold``.
    groups : array-like or str, optional
        The group of each sample for the splitter, or the name of a column of ``data``. It is
        also the default ``cluster``, so intervals treat a group as the independent unit.
    n_jobs : int, optional
        The number of folds to fit in parallel; -1 uses every core.
    params : mapping, optional
        Parameters for ``estimator.fit``, such as ``{"sample_weight": weights}``.
    **options
        The options of :meth:`from_predictions`. Its ``sample_weight`` weights only the counts.

    Returns
    -------
    ConfusionMatrix
        With scores and samples. Indices are positions in ``X``.

    Raises
    ------
    TypeError
        If ``estimator`` is not a classifier.
    ValueError
        If ``cv`` gives no test sample, or a fold trains on a sample that it tests.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from cmwidget import ConfusionMatrix
    >>> X, y = [[0], [1], [2], [3], [7], [8], [9], [10]], [0, 0, 0, 0, 1, 1, 1, 1]
    >>> cm = ConfusionMatrix.from_cross_validation(GaussianNB(), X, y, cv=2)
    >>> cm.total, list(cm.by_fold())
    (8, ['fold 1', 'fold 2'])
    """
    from sklearn.base import is_classifier
    from sklearn.utils.parallel import Parallel, delayed

    validate_input_options(options)
    if not (hasattr(estimator, "__sklearn_tags__") and is_classifier(estimator)):
        raise TypeError(
            f"estimator must be a scikit-learn classifier; got {type(estimator).__name__}."
        )
    if options.get("data") is None and get_column_names(X) is not None:
        options["data"] = X
    y, groups = (_resolve_column(options.get("data"), *x) for x in ((y, "y"), (groups, "groups")))
    options.setdefault("cluster", groups)
    # Invalid labels or options must fail before the folds are fitted.
    row_count = tabulate_predictions(y, {None: y}, options).predictions.row_count

    splits = _build_splits(cv, X, y, groups, row_count)
    jobs = (delayed(_predict_fold)(estimator, X, y, split, params) for split in splits)
    outputs = Parallel(n_jobs=n_jobs, return_as="generator")(jobs)
    folds = list(tqdm(outputs, "Fitting folds", len(splits), delay=2, leave=False))
    return cls.from_prediction_table(_tabulate_folds(folds, y, row_count, options))


def by_fold(self: ConfusionMatrix) -> Groups:
    """Return the matrix of each fold of :meth:`from_cross_validation`, with its samples.

    Returns
    -------
    Groups
        ``{"fold 1": matrix, ...}``. Every matrix has all the classes.

    Raises
    ------
    ValueError
        If the matrix does not come from ``from_cross_validation``.
    """
    table, cutoff = restore_abstained(self).predictions, self.predictions.confidence_cutoff
    if table.get_model().fold_ids is None:
        raise ValueError(
            "by_fold requires a matrix from ConfusionMatrix.from_cross_validation. If you have "
            "the fold of each sample, pass it to by_group."
        )
    matrices = {}
    for model in [name for name in table.models if name is not None] or [None]:
        round_table = table.select_model(model)
        fold_ids = round_table.get_model().fold_ids
        assert fold_ids is not None
        for fold_id in np.unique(fold_ids[fold_ids >= 0]).tolist():
            fold_table = round_table.select_rows(np.flatnonzero(fold_ids == fold_id))
            matrix = self.from_prediction_table(fold_table)
            # Each round has its own confidences, so it abstains on different samples.
            matrices[fold_id] = matrix.filter_by_confidence(cutoff) if cutoff else matrix
    return Groups({f"fold {fold_id + 1}": matrices[fold_id] for fold_id in sorted(matrices)})


def _resolve_column(data: Any, value: Any, name: str) -> Any:
    if not isinstance(value, str):
        return value
    if data is None:
        raise TypeError(f"{name}={value!r} names a column, so pass data= too.")
    return EagerFrameAdapter(data).resolve_column(value, name)


def _build_splits(
    cv: Any, X: Any, y: Any, groups: Any, row_count: int
) -> list[tuple[Array, Array]]:
    from sklearn.model_selection import StratifiedGroupKFold, check_cv

    if groups is not None and (cv is None or isinstance(cv, Integral)):
        # check_cv would return StratifiedKFold, which ignores groups.
        cv = StratifiedGroupKFold(5 if cv is None else cv)
    row_indices = np.arange(row_count)
    splits: list[tuple[Array, Array]] = []
    for train, test in check_cv(cv, y, classifier=True).split(X, y, groups):
        if not len(test):
            continue
        train, test = row_indices[train], np.unique(row_indices[test])
        if len(overlap := test[np.isin(test, train)]):
            raise ValueError(
                f"Fold {len(splits) + 1} of cv trains on sample {overlap[0]} and also tests it, so "
                "its prediction is not out of fold. Pass disjoint train and test indices."
            )
        splits.append((train, test))
    if not splits:
        raise ValueError("cv gives no test samples. If it is a generator, it may be exhausted.")
    return splits


def _predict_fold(
    estimator: Any, X: Any, y: Any, split: tuple[Array, Array], params: Mapping[str, Any] | None
) -> _FoldOutput:
    from sklearn.model_selection import cross_validate

    outputs = []

    def record_output(fitted: Any, X_test: Any, y_test: Any) -> float:
        scores, score_type = None, None
        if hasattr(fitted, "predict_proba") or hasattr(fitted, "decision_function"):
            scores, score_type = estimators.compute_class_scores(fitted, X_test)
        rule = estimators.find_decision_rule(fitted)
        outputs.append(
            _FoldOutput(
                test_indices=split[1],
                predictions=np.asarray(fitted.predict(X_test)).ravel(),
                classes=parse_unique_labels(fitted.classes_, "classes_"),
                pos_label=None if rule is None else rule.pos_label,
                scores=None if scores is None else np.asarray(scores),
                score_type=score_type,
            )
        )
        return 0.0

    # cross_validate indexes X, precomputed kernels and params; its scorer receives the test rows.
    cross_validate(
        estimator,
        X,
        y,
        cv=[split],
        scoring=record_output,
        params=dict(params or {}),
        error_score="raise",
    )
    return outputs[0]


def _tabulate_folds(
    folds: Sequence[_FoldOutput], y: Any, row_count: int, options: InputOptions
) -> PredictionTable:
    classes = list(dict.fromkeys(label for fold in folds for label in fold.classes))
    fold_ids_by_model: dict[Label, Array] = {None: np.full(row_count, -1, np.int32)}
    for fold_id, fold in reversed(list(enumerate(folds))):
        fold_ids_by_model[None][fold.test_indices] = fold_id
    if len(rounds := _assign_rounds(folds, row_count)) > 1:
        fold_ids_by_model |= dict(enumerate(rounds))

    has_scores = all(fold.score_type == folds[0].score_type is not None for fold in folds)
    predictions, scores = {}, {}
    for model, fold_ids in fold_ids_by_model.items():
        predictions[model] = _merge_predictions(folds, fold_ids)
        if has_scores:
            scores[model] = _merge_scores(folds, fold_ids, classes)
    options = options.copy()
    options["score_type"] = options.get("score_type") or folds[0].score_type
    if options.get("pos_label") is None:
        options["pos_label"] = folds[0].pos_label
    table = tabulate_predictions(
        y, predictions, options, scores=scores, estimator_classes=classes
    ).predictions
    models = {
        name: replace(x, fold_ids=fold_ids_by_model[name]) for name, x in table.models.items()
    }
    table, is_tested = replace(table, models=models), fold_ids_by_model[None] >= 0
    return table if is_tested.all() else table.select_rows(np.flatnonzero(is_tested))


def _assign_rounds(folds: Sequence[_FoldOutput], row_count: int) -> list[Array]:
    """Return, for each round, the fold that tests each row, or -1."""
    rounds: list[Array] = []
    for fold_id, fold in enumerate(folds):
        fold_ids = next((ids for ids in rounds if (ids[fold.test_indices] < 0).all()), None)
        if fold_ids is None:
            rounds.append(fold_ids := np.full(row_count, -1, np.int32))
        fold_ids[fold.test_indices] = fold_id
    return rounds


def _iterate_fold_rows(
    folds: Sequence[_FoldOutput], fold_ids: Array
) -> Iterator[tuple[_FoldOutput, Array]]:
    """Yield each fold in ``fold_ids``, and the mask of its test samples that are assigned to it."""
    for fold_id in np.unique(fold_ids[fold_ids >= 0]).tolist():
        yield folds[fold_id], fold_ids[folds[fold_id].test_indices] == fold_id


def _merge_predictions(folds: Sequence[_FoldOutput], fold_ids: Array) -> Array:
    """Return each row's prediction. An untested row gets a placeholder that is never counted."""
    dtype = np.result_type(*{fold.predictions.dtype for fold in folds})
    predictions = np.full(len(fold_ids), folds[0].predictions[0], dtype)
    for fold, is_assigned in _iterate_fold_rows(folds, fold_ids):
        predictions[fold.test_indices[is_assigned]] = fold.predictions[is_assigned]
    return predictions


def _merge_scores(folds: Sequence[_FoldOutput], fold_ids: Array, classes: list[Label]) -> Array:
    """Return each row's scores. A class that the fold did not train on has the lowest score."""
    fold_scores = [fold.scores for fold in folds if fold.scores is not None]
    is_probability = folds[0].score_type == "probability"
    fill = 0 if is_probability else min(scores.min() for scores in fold_scores) - 1
    merged = np.full(
        (len(fold_ids), len(classes)), fill, np.result_type(fold_scores[0], np.float32)
    )
    column_by_label = {label: index for index, label in enumerate(classes)}
    for fold, is_assigned in _iterate_fold_rows(folds, fold_ids):
        assert fold.scores is not None
        columns = [column_by_label[label] for label in fold.classes]
        merged[np.ix_(fold.test_indices[is_assigned], columns)] = fold.scores[is_assigned]
    return merged
