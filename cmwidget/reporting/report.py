"""A report: metrics by class, their averages, and accuracy against a baseline."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
lazy from scipy.special import betainc
lazy from tqdm.auto import tqdm

from cmwidget._formatting import (
    describe_case_variants,
    format_count,
    format_list,
    format_p_value,
    format_plural,
    format_value,
)
from cmwidget._migration import FORMAT, State, migrate_report
from cmwidget._typing import Array, Average, Label
from cmwidget.counts.cluster_cells import subtract_weights
from cmwidget.counts.count_table import CountTable
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.eager_frames import build_labelled_frame
from cmwidget.metrics import catalog
from cmwidget.metrics.applicability import find_inapplicable_reason, validate_metric
from cmwidget.metrics.coefficients import find_largest_class
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.query import AVERAGES, MetricQuery, parse_zero_division
from cmwidget.metrics.segmentation import MASK_METRICS, get_titled_metric
from cmwidget.metrics.undefined_reasons import (
    find_undefined_reason,
    format_average_note,
    format_selection_note,
)
from cmwidget.reporting.json_values import encode_estimate, encode_number, encode_rows
from cmwidget.reporting.tables import Table
from cmwidget.stats.intervals import (
    UNKNOWN_SIZE_REASON,
    Interval,
    compute_interval,
    compute_proportion_intervals,
    validate_level,
)
from cmwidget.stats.sign_flip import compute_sign_flip_p_value

_DEFAULT_METRICS = (catalog.precision, catalog.recall, catalog.specificity, catalog.f1)
#: A report of more classes displays only the ``_WORST_CLASS_COUNT`` with the worst values.
_MAX_CLASS_COUNT = 50
_WORST_CLASS_COUNT = 20


@dataclass(frozen=True, kw_only=True, slots=True)
class Estimate:
    """A value, and its interval if intervals were requested."""

    value: float
    interval: Interval | None

    def to_dict(self) -> dict[str, Any]:
        return encode_estimate(self.value, *(self.interval or ()))

    def __str__(self) -> str:
        if self.interval is None or self.interval.reason:
            return format_value(self.value)
        low, high = self.interval
        return f"{format_value(self.value)} [{format_value(low)}, {format_value(high)}]"


class Report:
    """Metrics for each class and their averages, as ``ConfusionMatrix.report`` returns them.

    It prints as aligned text, and displays as a table in Jupyter.

    Attributes
    ----------
    accuracy : float
        NaN for a matrix of spans, as is ``baseline``.
    baseline : float
        The accuracy of always predicting the largest class.
    p_value : float or None
        The exact one-sided binomial test that ``accuracy`` exceeds ``baseline``. With clusters,
        the sign-flip test of each cluster's gain over the baseline.
    p_value_reason : str or None
        Why ``p_value`` is ``None``.
    notes : tuple of str
        Why entries are undefined or have no interval, and which samples were excluded.

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix
    >>> ConfusionMatrix([[11, 3], [2, 9]], labels=["cat", "dog"]).report(["precision", "recall"])
                      Precision  Recall  Support
    cat                   0.846   0.786       14
    dog                   0.750   0.818       11
    <BLANKLINE>
    macro average         0.798   0.802       25
    weighted average      0.804   0.800       25
    micro average         0.800   0.800       25
    <BLANKLINE>
    Accuracy 0.800, against 0.560 for always predicting cat (one-sided p = 0.0112).
    """

    def __init__(
        self,
        count_table: CountTable,
        metrics: Iterable[str | Metric] | str | Metric | None = None,
        *,
        intervals: bool = False,
        level: float = 0.95,
        zero_division: float | None = None,
        labels: Iterable[Label] | None = None,
    ) -> None:
        validate_interval_options(intervals, level)
        classes = count_table.classes
        selected_metrics = parse_metrics(metrics, classes)
        self._selected_indices = None if labels is None else classes.get_indices(labels, "labels")
        #: The classes that have a row.
        self._class_indices = np.array(self._selected_indices or range(len(classes)))
        if labels is None and not classes.has_true_negatives:
            self._class_indices = np.delete(self._class_indices, classes.background_indices)
        self.count_table = count_table
        self._level = level if intervals else None
        self._zero_division = parse_zero_division(zero_division)
        self._class_metrics = [metric for metric in selected_metrics if metric.per_class]
        self._matrix_metrics = [metric for metric in selected_metrics if not metric.per_class]
        self._memo: dict[str, Array] = {}
        self._estimates: dict[tuple[Metric, int | None, Average | None], Estimate] = {}
        # Evaluated eagerly, so that an inapplicable metric raises here instead of on display.
        self._values = {
            metric: self._build_query(metric).evaluate(count_table.counts, self._memo)
            for metric in selected_metrics
        }
        self.accuracy = self.baseline = math.nan
        if classes.has_true_negatives:
            self.accuracy = float(catalog.accuracy.evaluate(count_table.counts))
            self.baseline = float(catalog.no_information_rate.evaluate(count_table.counts))

    def __getstate__(self) -> State:
        labels = self.count_table.classes.labels
        return {
            "format": FORMAT,
            "count_table": self.count_table.to_state(),
            "metrics": list(self._values),
            "level": self._level,
            "zero_division": self._zero_division,
            "labels": self._selected_indices and [labels[i] for i in self._selected_indices],
        }

    def __setstate__(self, state: State) -> None:
        state = migrate_report(state)
        Report.__init__(
            self,
            CountTable.from_state(state["count_table"]),
            state["metrics"],
            intervals=state["level"] is not None,
            level=state["level"] or 0.95,
            zero_division=state["zero_division"],
            labels=state["labels"],
        )

    @property
    def p_value_reason(self) -> str | None:
        """Why :attr:`p_value` is ``None``, or ``None`` if the test applies."""
        if not self.count_table.total:
            return "the matrix is empty"
        if not self.count_table.classes.has_true_negatives:
            return "a matrix of spans has no accuracy"
        if self.count_table.cells.has_integer_counts or self.count_table.clusters:
            return None
        if self.count_table.squared_counts is None:
            return UNKNOWN_SIZE_REASON
        return "the test counts samples, and these are weighted"

    @cached_property
    def p_value(self) -> float | None:
        """The one-sided test that the accuracy exceeds the baseline."""
        if self.p_value_reason:
            return None
        if clusters := self.count_table.clusters:
            tp, fn, *_ = clusters.regions.select_class(find_largest_class(self.count_table))
            gains = subtract_weights(clusters.count_correct(), tp + fn)
            return compute_sign_flip_p_value(gains, is_one_sided=True)
        counts = self.count_table.counts
        if not (correct_count := counts.count_correct()):
            return 1.0
        return float(betainc(correct_count, counts.count_incorrect() + 1, self.baseline))

    def _build_query(
        self, metric: Metric, class_index: int | None = None, average: Average | None = None
    ) -> MetricQuery:
        return MetricQuery(
            metric=metric,
            positive_index=class_index,
            average=average,
            zero_division=self._zero_division,
            classes=self.count_table.classes,
            class_indices=self._selected_indices,
        )

    def _get_estimate(
        self, metric: Metric, class_index: int | None = None, average: Average | None = None
    ) -> Estimate:
        if self._level is None and class_index is not None and average is None:
            return Estimate(value=float(self._values[metric][class_index]), interval=None)
        if (key := (metric, class_index, average)) not in self._estimates:
            query, count_table, level = self._build_query(*key), self.count_table, self._level
            interval = (
                None if level is None else compute_interval(count_table, query, level, "auto")
            )
            value = float(query.evaluate(count_table.counts, self._memo))
            self._estimates[key] = Estimate(value=value, interval=interval)
        return self._estimates[key]

    @cached_property
    def _support(self) -> Array:
        return self.count_table.counts.support.astype(self.count_table.cells.values.dtype)

    @cached_property
    def _averaged_support(self) -> float:
        """The support of the classes in the averages."""
        if (selection := self._build_query(catalog.recall, average="macro").selection) is None:
            return self.count_table.total
        return self._support[selection.get_mask(self.count_table.class_count)].sum().item()

    def _generate_summary(self) -> Iterator[str]:
        count_table = self.count_table
        if count_table.total and count_table.classes.has_true_negatives:
            test_result = (
                f"no test: {self.p_value_reason}"
                if self.p_value is None
                else f"one-sided {format_p_value(self.p_value)}"
            )
            class_name = count_table.classes.format_class_name(find_largest_class(count_table))
            yield (
                f"Accuracy {self._get_estimate(catalog.accuracy)}, against "
                f"{format_value(self.baseline)} for always predicting {class_name} ({test_result})."
            )
        if count_table.total and catalog.HIERARCHY_METRICS[0] not in self._matrix_metrics:
            yield from self._generate_superclass_summary()
        for metric in self._matrix_metrics:
            if (metric.name, metric.key) != (catalog.accuracy.name, catalog.accuracy.key):
                yield f"{metric.title} {self._get_estimate(metric)}."

    def _generate_superclass_summary(self) -> Iterator[str]:
        superclass_accuracy, *error_rates = catalog.HIERARCHY_METRICS
        if find_inapplicable_reason(superclass_accuracy, self.count_table.classes):
            return
        within, across = (
            format_count(self._get_estimate(metric).value * self.count_table.total)
            for metric in error_rates
        )
        yield (
            f"Superclass accuracy {self._get_estimate(superclass_accuracy)}. Errors: {within} "
            f"within a superclass, {across} across superclasses."
        )

    def _generate_undefined_notes(self, metric: Metric) -> Iterator[str]:
        """Yield one note per cause of undefined values, for all the classes that share it."""
        count_table, memo = self.count_table, self._memo
        suffix = "" if self._zero_division is None else f", and counted as {self._zero_division:g}"
        if not metric.per_class:
            if reason := find_undefined_reason(
                self._build_query(metric).expr, count_table, None, memo
            ):
                yield f"{metric.title} is undefined{suffix}: {reason}."
            return
        indices_by_cause: dict[tuple[bool, ...], list[int]] = {}
        is_undefined = np.isnan(metric.evaluate(count_table.counts, memo))
        for index in self._class_indices[is_undefined[self._class_indices]].tolist():
            is_empty = tuple(not region[index] for region in count_table.counts.regions)
            indices_by_cause.setdefault(is_empty, []).append(index)
        format_name = count_table.classes.format_class_name
        for index, *other_indices in indices_by_cause.values():
            reason = find_undefined_reason(metric, count_table, index, memo)
            note = f"{metric.title} is undefined for {format_name(index)}{suffix}: {reason}."
            if other_indices:
                note += f" Likewise for {format_list(other_indices, format_name)}."
            yield note
        for average in AVERAGES:
            query = self._build_query(metric, average=average)
            note = format_average_note(query, count_table, memo) if indices_by_cause else ""
            if math.isnan(self._get_estimate(metric, average=average).value):
                if not indices_by_cause:
                    reason = find_undefined_reason(query.expr, count_table, None, memo)
                    note = f"It is so because {reason}."
                yield f"{query.title} is undefined. {note}".strip()
            elif note:
                yield f"{query.title}: {note}"

    def _generate_interval_notes(self) -> Iterator[str]:
        if self._level is None:
            return
        queries = [
            self._build_query(metric, average=average)
            for metric in self._class_metrics
            for average in AVERAGES
        ]
        accuracy = [catalog.accuracy] if self.count_table.classes.has_true_negatives else []
        queries += map(self._build_query, dict.fromkeys([*accuracy, *self._matrix_metrics]))
        names_by_reason: dict[str, list[str]] = {}
        for query in queries:
            estimate = self._get_estimate(query.metric, average=query.average)
            if estimate.interval and estimate.interval.reason and not math.isnan(estimate.value):
                names_by_reason.setdefault(estimate.interval.reason, []).append(query.name)
        if UNKNOWN_SIZE_REASON in names_by_reason:
            yield f"No intervals: {UNKNOWN_SIZE_REASON}."
            return
        yield f"Brackets hold {100 * self._level:g}% intervals."
        for reason, names in names_by_reason.items():
            yield f"No interval for {format_list(names, str)}: {reason}."

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Why entries are undefined or have no interval, and which samples were excluded."""
        if self.count_table.total:
            notes = [*self._generate_undefined_notes(metric) for metric in self._values]
        else:
            notes = ["Nothing is defined: the matrix is empty."]
        notes += self._generate_interval_notes()
        average_query = self._build_query(catalog.recall, average="macro")
        notes.append(format_selection_note(average_query, self.count_table.classes))
        label_notice = describe_case_variants(self.count_table.classes.labels)
        return tuple(filter(None, [*notes, self.count_table.note, label_notice]))

    def _format_row(
        self, name: str, support: float, class_index: int | None, average: Average | None
    ) -> list[str]:
        estimates = [
            self._get_estimate(metric, class_index, average) for metric in self._class_metrics
        ]
        return [name, *map(str, estimates), format_count(support)]

    @cached_property
    def _table(self) -> Table:
        values = {metric: self._values[metric] for metric in self._class_metrics}
        return self._build_table(
            *select_displayed_rows(values, self._support, self._class_indices, "classes")
        )

    def _build_table(self, class_indices: Iterable[int], caption: str = "") -> Table:
        names, total = self.count_table.classes.names, self._averaged_support
        sections = []
        if self._class_metrics:
            if self._level is not None:
                class_indices = tqdm(class_indices, "Computing intervals", delay=2, leave=False)
            class_rows = [
                self._format_row(names[index], self._support[index], index, None)
                for index in class_indices
            ]
            average_rows = [
                self._format_row(f"{average} average", total, None, average) for average in AVERAGES
            ]
            sections = [class_rows, average_rows]
        return Table(
            caption=caption,
            header=["", *(metric.title for metric in self._class_metrics), "Support"],
            sections=sections,
            summary=list(self._generate_summary()),
            notes=self.notes,
            layout="report",
        )

    def _compute_class_bounds(self, metric: Metric, level: float) -> tuple[Array, Array]:
        count_table = self.count_table
        if bounds := compute_proportion_intervals(count_table, self._build_query(metric), level):
            return bounds
        # Classes with equal counts have equal draws, so compute each distinct interval once.
        squared_counts = count_table.squared_counts or count_table.counts
        keys = np.column_stack([*count_table.counts.regions, *squared_counts.regions])
        if count_table.clusters:
            keys = np.arange(count_table.class_count)
        _, indices, inverse = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        intervals = [self._get_estimate(metric, index).interval for index in indices.tolist()]
        low, high = np.array(intervals)[inverse.ravel()].T
        return low, high

    def _build_columns(self, metric: Metric, row_count: int) -> dict[str, Array]:
        class_count = len(self._class_indices)
        values, low, high = np.full((3, row_count), np.nan)
        if metric.per_class:
            values[:class_count] = self._values[metric][self._class_indices]
            if self._level is not None:
                low[:class_count], high[:class_count] = (
                    bounds[self._class_indices]
                    for bounds in self._compute_class_bounds(metric, self._level)
                )
            estimates = {
                row_index: self._get_estimate(metric, average=average)
                for row_index, average in enumerate(AVERAGES, start=class_count)
            }
        else:
            estimates = {row_count - 1: self._get_estimate(metric)}
        for row_index, estimate in estimates.items():
            values[row_index] = estimate.value
            if estimate.interval is not None:
                low[row_index], high[row_index] = estimate.interval
        if self._level is None:
            return {metric.name: values}
        return {metric.name: values, f"{metric.name}_low": low, f"{metric.name}_high": high}

    def to_frame(self, backend: Literal["pandas", "polars", "pyarrow"] = "pandas") -> Any:
        """Return the unrounded values as a data frame.

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}, default "pandas"

        Returns
        -------
        DataFrame or Table
            One row per class and average and, for whole-matrix metrics, a last row ``"overall"``.
            One column per metric, with ``_low`` and ``_high`` columns if the report has
            intervals, then ``"support"``.

        Raises
        ------
        ValueError
            If ``backend`` is unknown.

        Examples
        --------
        >>> from cmwidget import ConfusionMatrix
        >>> frame = ConfusionMatrix([[3, 1], [2, 2]], labels=["cat", "dog"]).report().to_frame()
        >>> float(frame.loc["cat", "recall"])
        0.75
        """
        classes, class_indices = self.count_table.classes, self._class_indices.tolist()
        summary_supports = [self._averaged_support] * len(AVERAGES)
        summary_names = [f"{average} average" for average in AVERAGES]
        if self._matrix_metrics:
            summary_names.append("overall")
            summary_supports.append(self.count_table.total)
        names = [*(classes.names[i] for i in class_indices), *summary_names]
        columns = {**self._build_columns(metric, len(names)) for metric in self._values}
        columns["support"] = np.append(self._support[class_indices], summary_supports)
        index = [*(classes.frame_index[i] for i in class_indices), *summary_names]
        return build_labelled_frame("class", index, names, columns, backend)

    def to_markdown(self) -> str:
        r"""Return the report, with every class, as a GitHub Flavored Markdown table and its notes.

        Returns
        -------
        str

        Examples
        --------
        >>> from cmwidget import ConfusionMatrix
        >>> report = ConfusionMatrix([[3, 1], [2, 2]], labels=["a|b", "c"]).report("recall")
        >>> print(report.to_markdown().splitlines()[2])
        | a\|b             |  0.750 |       4 |
        """
        return self._build_table(self._class_indices.tolist()).to_markdown()

    def to_html(self) -> str:
        """Return the report, with every class, as an HTML fragment.

        Returns
        -------
        str

        Examples
        --------
        >>> from cmwidget import ConfusionMatrix
        >>> report = ConfusionMatrix([[3, 1], [2, 2]], labels=["a<b", "c"]).report("recall")
        >>> "a&lt;b" in report.to_html()
        True
        """
        return self._build_table(self._class_indices.tolist()).to_html()

    def to_latex(self) -> str:
        r"""Return the report, with every class, as a LaTeX ``tabular`` and its notes.

        It needs the booktabs package. Class names outside the Latin script need LuaLaTeX or
        XeLaTeX, and a font that has them.

        Returns
        -------
        str

        Examples
        --------
        >>> from cmwidget import ConfusionMatrix
        >>> report = ConfusionMatrix([[3, 1], [2, 2]], labels=["50%", "c"]).report("recall")
        >>> print(report.to_latex().splitlines()[4])
        50\% & 0.750 & 4 \\
        """
        return self._build_table(self._class_indices.tolist()).to_latex()

    def to_dict(self) -> dict[str, Any]:
        """Return the unrounded values as a dict that is valid JSON.

        Returns
        -------
        dict
            ``"classes"`` is a list, each item with its ``"label"``, ``"name"``, ``"support"``
            and ``"metrics"``. ``"averages"`` has a ``"support"`` and ``"metrics"`` for each
            average, and ``"overall"`` has the whole-matrix metrics. Each metric is
            ``{"value": x}``, with ``"interval": [low, high]`` or ``None`` if the report has
            intervals. The other keys are ``"total"``, ``"baseline"``, ``"p_value"``, ``"level"``
            and ``"notes"``. JSON has no NaN or infinity: they are ``None`` and ``"Infinity"``.

        Examples
        --------
        >>> from cmwidget import ConfusionMatrix
        >>> report = ConfusionMatrix([[3, 1], [2, 2]], labels=["cat", "dog"]).report("recall")
        >>> report.to_dict()["classes"][0]
        {'label': 'cat', 'name': 'cat', 'support': 4, 'metrics': {'recall': {'value': 0.75}}}
        """
        classes, class_indices = self.count_table.classes, self._class_indices.tolist()
        supports = self._support[class_indices].tolist() + [self._averaged_support] * len(AVERAGES)
        columns = {x.name: self._build_columns(x, len(supports)) for x in self._class_metrics}
        rows = [
            {
                "support": support,
                "metrics": {
                    name: encode_estimate(*(column[index] for column in metric_columns.values()))
                    for name, metric_columns in columns.items()
                },
            }
            for index, support in enumerate(supports)
        ]
        accuracy = [catalog.accuracy] if classes.has_true_negatives else []
        overall = (*accuracy, *self._matrix_metrics)
        return {
            **encode_rows(rows, classes, class_indices, AVERAGES),
            "overall": {x.name: self._get_estimate(x).to_dict() for x in overall},
            "total": self.count_table.total,
            "baseline": encode_number(self.baseline),
            "p_value": self.p_value,
            "level": self._level and float(self._level),
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        return self._table.to_text()

    def _repr_html_(self) -> str:
        return self._table.to_html()


def validate_interval_options(intervals: bool, level: float) -> None:
    """Check the ``intervals`` and ``level`` options of a report."""
    validate_level(level)
    if not isinstance(intervals, bool | np.bool_):
        raise TypeError(
            f"intervals={intervals!r} must be True or False. Pass the confidence as level=."
        )


def parse_metrics(
    metrics: Iterable[str | Metric] | str | Metric | None,
    classes: ClassSet,
    reserved_names: Sequence[str] = ("support",),
) -> list[Metric]:
    """Return the distinct metrics that the ``metrics`` option names."""
    if metrics is None:
        defaults = MASK_METRICS if classes.sample_unit == "pixel" else _DEFAULT_METRICS
        metrics = [x for x in defaults if not find_inapplicable_reason(x, classes)]
    selected_metrics = parse_metric_list(metrics, catalog.find_metric, reserved_names)
    for metric in selected_metrics:
        validate_metric(metric, classes)
    return [get_titled_metric(metric, classes) for metric in selected_metrics]


def parse_metric_list(
    metrics: Iterable[str | Metric] | str | Metric,
    find_metric: Callable[[str | Metric], Metric],
    reserved_names: Sequence[str] = ("support",),
) -> list[Metric]:
    """Return one or more metrics, without repeats, whose names can be a report's columns."""
    if isinstance(metrics, str) or not isinstance(metrics, Iterable):
        metrics = [metrics]
    selected_metrics = list(dict.fromkeys(map(find_metric, metrics)))
    if not selected_metrics:
        raise ValueError('metrics is empty. Pass at least one, such as ["precision", "recall"].')
    names = [*reserved_names, *(metric.name for metric in selected_metrics)]
    if duplicate := next((name for name in names if names.count(name) > 1), None):
        raise ValueError(
            f"{format_plural(names.count(duplicate), 'column')} would be called {duplicate!r}. "
            'Rename one with Metric("another name", metric).'
        )
    return selected_metrics


def select_displayed_rows(
    values: Mapping[Metric, Array], support: Array, class_indices: Array, plural_noun: str
) -> tuple[Sequence[int], str]:
    """Return those of ``class_indices`` to display, and a caption if some are omitted."""
    if len(class_indices) <= _MAX_CLASS_COUNT or not values:
        return class_indices.tolist(), ""
    if candidates := [metric for metric in values if metric.higher_is_better is not None]:
        metric = next((item for item in candidates if item.key == catalog.f1.key), candidates[0])
        sort_keys = values[metric] if metric.higher_is_better else -values[metric]
        sort_keys = np.where(np.isnan(sort_keys), -np.inf, sort_keys)
        criterion = f"{'lowest' if metric.higher_is_better else 'highest'} {metric.term}"
    else:
        sort_keys, criterion = -support, "most samples"
    order = np.lexsort((-support, sort_keys, support == 0))
    order = order[np.isin(order, class_indices)]
    caption = (
        f"The {_WORST_CLASS_COUNT} of {len(class_indices):,} {plural_noun} with the {criterion}. "
        "The averages and to_frame() cover all of them."
    )
    return order[:_WORST_CLASS_COUNT].tolist(), caption
