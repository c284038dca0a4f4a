"""Slices: the combinations of column values where a metric is significantly worse."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from numbers import Integral
from typing import Any, Literal, TypedDict, override

import numpy as np

from cmwidget._formatting import format_count, format_plural, format_value
from cmwidget._typing import Array
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.analysis.search_results import (
    SearchResults,
    format_adjusted_p_value,
    open_feature_source,
    validate_alpha,
)
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.metrics.query import MetricQuery
from cmwidget.reporting.tables import Row
from cmwidget.stats.slicing.feature_source import Condition
from cmwidget.stats.slicing.objective import build_slice_objective
from cmwidget.stats.slicing.pruning import drop_explained
from cmwidget.stats.slicing.search import Finding, SliceSearch
from cmwidget.stats.slicing.significance import GroupedRows, Population
lazy from cmwidget.widget.matrix import ConfusionMatrixWidget


class SearchOptions(TypedDict):
    columns: Iterable[Any] | None
    max_depth: int
    min_size: int
    alpha: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Slice:
    """The samples that meet one condition on each of a few columns.

    Attributes
    ----------
    description : str
        The conditions, such as ``"region = north and age ≥ 60"``.
    columns : tuple
        The names of the columns in the conditions.
    size : int
        The number of its samples that the metric uses, which `min_size` bounds.
    value : float
        The metric in the slice.
    rest_value : float
        The metric in the other samples. A total, such as a cost, is scaled to the slice's weight.
    p_value : float
        The p-value against the other samples, adjusted for everything that was searched.
    indices : numpy.ndarray
        The indices in the input of all its samples. A lazy frame has none.
    matrix : ConfusionMatrix
        The matrix of all its samples, with the labels of the whole matrix.
    """

    description: str
    columns: tuple[Any, ...]
    size: int
    value: float
    rest_value: float
    p_value: float
    _select_rows: Callable[[], PredictionTable] = field(repr=False)

    @cached_property
    def matrix(self) -> ConfusionMatrix:
        return ConfusionMatrix.from_prediction_table(self._select_rows())

    @property
    def indices(self) -> Array:
        return self.matrix.predictions.select(sort="index").get_indices()


class Slices(SearchResults[Slice]):
    """The result of `ConfusionMatrix.find_slices`: a sequence of `Slice`, strongest evidence first.

    Attributes
    ----------
    summary : str
        What was tested and what was found.
    tested_count : int
        The number of slices that were tested.
    skipped_columns : mapping
        The reason for each column that was not searched.
    matrix : ConfusionMatrix
        The matrix that was searched.
    options : dict
        The `columns`, `max_depth`, `min_size` and `alpha` of the search.
    """

    def __init__(
        self,
        items: Sequence[Slice],
        *,
        matrix: ConfusionMatrix,
        query: MetricQuery,
        options: SearchOptions,
        tested_count: int = 0,
        skipped_columns: Mapping[Any, str] = frozendict(),
        empty_reason: str | None = None,
    ) -> None:
        super().__init__(items, tested_count=tested_count, skipped_columns=skipped_columns)
        self.matrix, self.query, self.options = matrix, query, options
        self._empty_reason = empty_reason

    @property
    @override
    def summary(self) -> str:
        query, min_size, alpha = self.query, self.options["min_size"], self.options["alpha"]
        term = f"{query.average} {query.metric.term}" if query.average else query.metric.term
        if query.per_class and query.positive_index is not None:
            term += f" for {self.matrix.display_labels[query.positive_index]}"
        comparison = "different" if query.metric.higher_is_better is None else "worse"
        if not self.tested_count:
            reason = self._empty_reason or (
                f"no column separates min_size={min_size} of the samples that it uses from "
                "the others"
            )
            return f"No slice was tested for {term}: {reason}."
        subject = f"{format_plural(len(self), 'slice') if self else 'No slice'}"
        return (
            f"{subject} {'have' if len(self) > 1 else 'has'} significantly {comparison} {term} "
            f"({self.tested_count:,} tested, family-wise error rate {alpha * 100:g}%)."
        )

    @property
    @override
    def header(self) -> Row:
        return ["slice", "size", self.query.name, "elsewhere", "adjusted p"]

    @override
    def format_row(self, item: Slice) -> Row:
        return [
            item.description,
            format_count(item.size),
            format_value(item.value),
            format_value(item.rest_value),
            format_adjusted_p_value(item.p_value),
        ]

    def to_frame(self, backend: Literal["pandas", "polars", "pyarrow"] = "pandas") -> Any:
        """Return one row for each slice.

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}
            The library of the frame.

        Returns
        -------
        data frame
            With the columns ``description``, ``size``, ``value``, ``rest_value`` and ``p_value``.
        """
        fields = {"size": int, "value": float, "rest_value": float, "p_value": float}
        return self._build_frame({"description": str, **fields}, backend)

    def widget(self, **options: Any) -> ConfusionMatrixWidget:
        """Return the interactive view, with the first slice open. A click opens another.

        Parameters
        ----------
        **options
            The traits of :class:`ConfusionMatrixWidget`, such as ``slice_index``.

        Returns
        -------
        ConfusionMatrixWidget
        """
        query = self.query
        defaults: dict[str, Any] = {"metric": query.metric, "average": query.average}
        if query.positive_index is not None:
            defaults["pos_label"] = self.matrix.labels[query.positive_index]
        defaults |= {"slices": self, "slice_index": 0 if self else None}
        return ConfusionMatrixWidget(self.matrix, **defaults | options)


def _validate_positive_integer(name: str, value: Any) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 1:
        raise ValueError(f"{name} must be an integer of at least 1; got {value!r}.")


def find_slices(
    matrix: ConfusionMatrix,
    query: MetricQuery,
    *,
    columns: Iterable[Any] | None = None,
    max_depth: int = 2,
    min_size: int = 30,
    alpha: float = 0.05,
) -> Slices:
    """Implement `ConfusionMatrix.find_slices`."""
    _validate_positive_integer("max_depth", max_depth)
    _validate_positive_integer("min_size", min_size)
    validate_alpha(alpha)
    table, count_table = matrix.predictions, matrix.count_table
    if isinstance(columns, Iterator):
        columns = list(columns)
    options = SearchOptions(columns=columns, max_depth=max_depth, min_size=min_size, alpha=alpha)
    build_slices = partial(Slices, matrix=matrix, query=query, options=options)
    objective = build_slice_objective(count_table, query)
    source = open_feature_source(table, count_table, objective.is_in_population, "find_slices")
    if not math.isfinite(objective.value):
        return build_slices([], empty_reason=f"it is {format_value(objective.value)} overall")
    features, errors = source.build_features(columns, min_size=min_size)
    skipped_columns = {name: str(error) for name, error in errors.items()}
    if np.ptp(objective.scores[objective.is_in_population]) == 0:
        reason = "every sample that it uses has the same effect on it"
        return build_slices([], skipped_columns=skipped_columns, empty_reason=reason)

    def is_worse(sign: int, cell_weights: Array) -> bool:
        # An undefined value does not contradict the test.
        difference = objective.evaluate(cell_weights) - objective.evaluate_complement(cell_weights)
        return not sign * difference <= 0

    def get_conditions(finding: Finding) -> list[Condition]:
        return [(features[index], condition) for index, condition in finding.conditions.items()]

    def count_memberships(members: Sequence[Finding]) -> GroupedRows:
        return source.count_memberships([get_conditions(finding) for finding in members])

    signs = {True: [-1], False: [1], None: [1, -1]}[query.metric.higher_is_better]
    rows, count_rows = source.count_population(), source.build_counter(features, max_depth)
    findings: list[Finding] = []
    for sign in signs:
        population = Population(rows, sign * objective.scores, objective.strata)
        search = SliceSearch(
            population, min_size=min_size, alpha=alpha, confirm=partial(is_worse, sign)
        )
        directed_findings, tested_count = search.find_all(
            [feature.membership for feature in features],
            count_rows,
            max_depth=max_depth,
            family_count=len(signs),
        )
        findings += drop_explained(directed_findings, population, count_memberships, alpha)

    def build_slice(finding: Finding) -> Slice:
        conditions = get_conditions(finding)
        return Slice(
            description=" and ".join(x.describe_condition(index) for x, index in conditions),
            columns=tuple(feature.name for feature, _ in conditions),
            size=finding.sample_count,
            value=objective.evaluate(finding.cell_weights),
            rest_value=objective.evaluate_complement(finding.cell_weights),
            p_value=math.exp(finding.log_p),
            _select_rows=partial(source.select_conditions, conditions),
        )

    return build_slices(
        [build_slice(x) for x in sorted(findings, key=lambda finding: finding.log_p)],
        tested_count=tested_count,
        skipped_columns=skipped_columns,
    )
