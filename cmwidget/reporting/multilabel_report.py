"""A multilabel report: metrics by label, their averages, subset accuracy and Hamming loss."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
lazy from tqdm.auto import tqdm

from cmwidget._formatting import describe_case_variants, format_count, format_list, format_value
from cmwidget._migration import FORMAT, State, validate_format
from cmwidget._typing import Array
from cmwidget.counts.multilabel_table import MultilabelTable
from cmwidget.inputs.eager_frames import build_labelled_frame
from cmwidget.metrics import catalog
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.multilabel import (
    MULTILABEL_AVERAGES,
    MultilabelAverage,
    MultilabelQuery,
    build_multilabel_query,
    find_multilabel_metric,
    hamming_loss,
    subset_accuracy,
)
from cmwidget.metrics.query import MetricQuery, parse_zero_division
from cmwidget.reporting.json_values import encode_rows
from cmwidget.reporting.multilabel_explanation import MultilabelExplanation
from cmwidget.reporting.report import (
    Estimate,
    parse_metric_list,
    select_displayed_rows,
    validate_interval_options,
)
from cmwidget.reporting.tables import Table
from cmwidget.stats.multilabel import compute_multilabel_interval

_DEFAULT_METRICS = (catalog.precision, catalog.recall, catalog.f1)


class MultilabelReport:
    """Metrics for each label and their averages, as ``MultilabelMatrix.report`` returns them.

    It prints as aligned text, and displays as a table in Jupyter.

    Attributes
    ----------
    subset_accuracy, hamming_loss : float

    Examples
    --------
    >>> from cmwidget import MultilabelMatrix
    >>> ml = MultilabelMatrix.from_predictions([{"a", "b"}, {"b"}], [{"a"}, {"a", "b"}])
    >>> ml.report(["precision", "recall"])
                      Precision  Recall  Support
    a                     0.500   1.000        1
    b                     1.000   0.500        2
    <BLANKLINE>
    micro average         0.667   0.667        3
    macro average         0.750   0.750        3
    weighted average      0.833   0.667        3
    samples average       0.750   0.750        3
    <BLANKLINE>
    Subset accuracy 0.000.
    Hamming loss 0.500, against 0.750 for predicting no label.
    """

    def __init__(
        self,
        table: MultilabelTable,
        metrics: Iterable[str | Metric] | str | Metric | None = None,
        *,
        intervals: bool = False,
        level: float = 0.95,
        zero_division: float | None = None,
    ) -> None:
        validate_interval_options(intervals, level)
        metrics = _DEFAULT_METRICS if metrics is None else metrics
        self._metrics = [
            x for x in parse_metric_list(metrics, find_multilabel_metric) if x.per_class
        ]
        self._source, self._level = table, level if intervals else None
        self._zero_division = parse_zero_division(zero_division)
        self._estimates: dict[MultilabelQuery, Estimate] = {}
        self.subset_accuracy = self._build_query(subset_accuracy).evaluate(table.counts)
        self.hamming_loss = self._build_query(hamming_loss).evaluate(table.counts)

    def __getstate__(self) -> State:
        return {
            "format": FORMAT,
            "table": self._source.to_state(include_scores=False),
            "metrics": self._metrics or [subset_accuracy],
            "level": self._level,
            "zero_division": self._zero_division,
        }

    def __setstate__(self, state: State) -> None:
        validate_format(state)
        MultilabelReport.__init__(
            self,
            MultilabelTable.from_state(state["table"]),
            state["metrics"],
            intervals=state["level"] is not None,
            level=state["level"] or 0.95,
            zero_division=state["zero_division"],
        )

    def _build_query(
        self, metric: Metric, average: MultilabelAverage | None = None
    ) -> MultilabelQuery:
        classes = self._source.classes
        return build_multilabel_query(classes, metric, None, average, self._zero_division)

    def _get_estimate(self, query: MultilabelQuery) -> Estimate:
        if query not in self._estimates:
            table, level = self._source, self._level
            interval = None if level is None else compute_multilabel_interval(table, query, level)
            self._estimates[query] = Estimate(value=query.evaluate(table.counts), interval=interval)
        return self._estimates[query]

    @cached_property
    def _values(self) -> dict[Metric, Array]:
        counts, zero_division = self._source.counts.by_label, self._zero_division
        return {
            metric: MetricQuery(metric=metric, zero_division=zero_division).evaluate(counts)
            for metric in self._metrics
        }

    @cached_property
    def _support(self) -> Array:
        """The support of each label, then the total for each average."""
        counts = self._source.counts
        total = counts.select_labels(self._build_query(hamming_loss).label_indices).by_label.support
        support = np.append(counts.by_label.support, [total.sum()] * len(MULTILABEL_AVERAGES))
        return support.astype(np.int64 if counts.data.weights is None else float)

    def _get_row(self, row_index: int) -> list[Estimate]:
        """Return the estimates of a label or, after the labels, of an average."""
        label_count = self._source.counts.label_count
        if row_index >= label_count:
            average = MULTILABEL_AVERAGES[row_index - label_count]
            return [self._get_estimate(self._build_query(x, average)) for x in self._metrics]
        if self._level is None:
            return [Estimate(value=x[row_index], interval=None) for x in self._values.values()]
        return [
            self._get_estimate(
                MultilabelQuery(metric=x, label_index=row_index, zero_division=self._zero_division)
            )
            for x in self._metrics
        ]

    def _get_rows(self, row_indices: Iterable[int]) -> list[list[Estimate]]:
        if self._level is not None:
            row_indices = tqdm(row_indices, "Computing intervals", delay=2, leave=False)
        return list(map(self._get_row, row_indices))

    def _generate_notes(self) -> Iterator[str]:
        table = self._source
        suffix = "" if self._zero_division is None else f", and counted as {self._zero_division:g}"
        names_by_reason: dict[str, list[str]] = {}
        for metric in self._metrics:
            if indices := np.flatnonzero(np.isnan(metric.evaluate(table.counts.by_label))).tolist():
                names = format_list(indices, table.classes.format_class_name)
                yield f"{metric.title} is 0/0 for {names}{suffix}."
            for average in MULTILABEL_AVERAGES:
                query = self._build_query(metric, average)
                estimate, explanation = (
                    self._get_estimate(query),
                    MultilabelExplanation(table, query),
                )
                if math.isnan(estimate.value):
                    yield f"{explanation.sentence} {explanation.undefined_note}".strip()
                    continue
                if explanation.undefined_note:
                    yield f"{query.title}: {explanation.undefined_note}"
                if estimate.interval and estimate.interval.reason:
                    names_by_reason.setdefault(estimate.interval.reason, []).append(query.name)
        if any(math.isnan(estimate.value) for estimate in self._estimates.values()):
            yield "Pass zero_division=0 to count 0/0 as 0, as scikit-learn does."
        if self._level is not None:
            yield f"Brackets hold {100 * self._level:g}% intervals."
        for reason, query_names in names_by_reason.items():
            yield f"No interval for {format_list(query_names, str)}: {reason}."

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Why entries are undefined or have no interval, and what the averages exclude."""
        notice = describe_case_variants(self._source.classes.labels)
        return tuple(filter(None, [*self._generate_notes(), self._source.note, notice]))

    @property
    def _row_names(self) -> list[str]:
        return [*self._source.classes.names, *(f"{x} average" for x in MULTILABEL_AVERAGES)]

    @cached_property
    def _table(self) -> Table:
        indices = np.arange(self._source.counts.label_count)
        return self._build_table(
            *select_displayed_rows(self._values, self._support[indices], indices, "labels")
        )

    def _build_table(self, label_indices: Sequence[int], caption: str = "") -> Table:
        label_count, names = self._source.counts.label_count, self._row_names
        sections = [
            [
                [names[index], *map(str, row), format_count(self._support[index])]
                for index, row in zip(indices, self._get_rows(indices), strict=True)
            ]
            for indices in (label_indices, range(label_count, len(names)))
        ]
        loss_query = self._build_query(hamming_loss)
        baseline = catalog.prevalence.evaluate(loss_query.get_binary_counts(self._source.counts))
        return Table(
            caption=caption,
            header=["", *(metric.title for metric in self._metrics), "Support"],
            sections=sections if self._metrics else [],
            summary=[
                f"Subset accuracy {self._get_estimate(self._build_query(subset_accuracy))}.",
                f"Hamming loss {self._get_estimate(loss_query)}, against "
                f"{format_value(float(baseline))} for predicting no label.",
            ],
            notes=self.notes,
            layout="report",
        )

    def to_frame(self, backend: Literal["pandas", "polars", "pyarrow"] = "pandas") -> Any:
        """Return the unrounded values as a data frame.

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}, default "pandas"

        Returns
        -------
        DataFrame or Table
            One row per label and average. One column per metric, with ``_low`` and ``_high``
            columns if the report has intervals, then ``"support"``.

        Raises
        ------
        ValueError
            If ``backend`` is unknown.

        Examples
        --------
        >>> from cmwidget import MultilabelMatrix
        >>> ml = MultilabelMatrix.from_predictions([{"a", "b"}, {"b"}], [{"a"}, {"a", "b"}])
        >>> float(ml.report().to_frame().loc["b", "recall"])
        0.5
        """
        names, classes, columns = self._row_names, self._source.classes, {}
        rows = self._get_rows(range(len(names)))
        for metric, estimates in zip(self._metrics, zip(*rows, strict=True), strict=True):
            columns[metric.name] = np.array([estimate.value for estimate in estimates])
            if self._level is not None:
                low, high = np.array([estimate.interval for estimate in estimates]).T
                columns |= {f"{metric.name}_low": low, f"{metric.name}_high": high}
        index = [*classes.frame_index, *names[len(classes) :]]
        columns["support"] = self._support
        return build_labelled_frame("label", index, names, columns, backend)

    def to_markdown(self) -> str:
        """Return the report, with every label, in GitHub Flavored Markdown.

        Returns
        -------
        str

        Examples
        --------
        >>> from cmwidget import MultilabelMatrix
        >>> report = MultilabelMatrix.from_predictions([{"a", "b"}], [{"a"}]).report("recall")
        >>> "Recall" in report.to_markdown()
        True
        """
        return self._build_table(range(len(self._source.classes))).to_markdown()

    def to_html(self) -> str:
        """Return the report, with every label, as an HTML fragment.

        Returns
        -------
        str

        Examples
        --------
        >>> from cmwidget import MultilabelMatrix
        >>> report = MultilabelMatrix.from_predictions([{"a<b", "c"}], [{"c"}]).report("recall")
        >>> "a&lt;b" in report.to_html()
        True
        """
        return self._build_table(range(len(self._source.classes))).to_html()

    def to_latex(self) -> str:
        """Return the report, with every label, as LaTeX for the booktabs package.

        Returns
        -------
        str

        Examples
        --------
        >>> from cmwidget import MultilabelMatrix
        >>> report = MultilabelMatrix.from_predictions([{"a", "b"}], [{"a"}]).report("recall")
        >>> "tabular" in report.to_latex()
        True
        """
        return self._build_table(range(len(self._source.classes))).to_latex()

    def to_dict(self) -> dict[str, Any]:
        """Return the unrounded values as a dict that is valid JSON.

        Returns
        -------
        dict
            ``"classes"``, ``"averages"``, ``"overall"``, ``"level"`` and ``"notes"``, as in
            :meth:`Report.to_dict`.

        Examples
        --------
        >>> from cmwidget import MultilabelMatrix
        >>> report = MultilabelMatrix.from_predictions([{"a", "b"}], [{"a"}]).report("recall")
        >>> report.to_dict()["averages"]["samples"]
        {'support': 2, 'metrics': {'recall': {'value': 0.5}}}
        """
        classes, names = self._source.classes, [metric.name for metric in self._metrics]
        rows = [
            {
                "support": support,
                "metrics": dict(zip(names, map(Estimate.to_dict, row), strict=True)),
            }
            for support, row in zip(
                self._support.tolist(), self._get_rows(range(len(self._support))), strict=True
            )
        ]
        return {
            **encode_rows(rows, classes, range(len(classes)), MULTILABEL_AVERAGES),
            "overall": {
                metric.name: self._get_estimate(self._build_query(metric)).to_dict()
                for metric in (subset_accuracy, hamming_loss)
            },
            "level": self._level and float(self._level),
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        return self._table.to_text()

    def _repr_html_(self) -> str:
        return self._table.to_html()
