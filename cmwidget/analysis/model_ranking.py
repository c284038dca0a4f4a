"""The models of a comparison in the order of a metric, with a paired test of every two."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, Literal, overload, override

import numpy as np
lazy from tqdm.auto import tqdm

from cmwidget._formatting import format_p_value, format_plural, format_value
from cmwidget._typing import Average, Label
from cmwidget.inputs.eager_frames import build_labelled_frame
from cmwidget.inputs.labels import format_label
from cmwidget.metrics.catalog import accuracy, error_rate
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.query import build_query
from cmwidget.reporting.report import Estimate
from cmwidget.reporting.tables import Table
from cmwidget.stats.intervals import Interval
from cmwidget.stats.multiplicity import adjust_holm
lazy from cmwidget.analysis.comparison import Comparison

#: With more models, a display omits the tests, whose number grows with the square.
MAX_DISPLAYED_GRID_SIZE = 12


@dataclass(frozen=True, kw_only=True)
class RankedModel:
    """One row of a :class:`ModelRanking`.

    Attributes
    ----------
    model : str
    rank : int
        1 for the best. Equal values share a rank, and undefined values come last.
    value : float
    interval : Interval
    """

    model: Label
    rank: int
    value: float
    interval: Interval


@dataclass(frozen=True, kw_only=True)
class PairedTest:
    """The test of two models of a :class:`ModelRanking`, adjusted for all its pairs.

    Attributes
    ----------
    difference : float
        The value of the higher-ranked model minus that of the lower-ranked one.
    is_significant : bool
    p_value : float or None
        For accuracy and error rate: McNemar's p-value, adjusted by Holm's method.
    interval : Interval or None
        For other metrics: the paired interval of ``difference``, adjusted by Bonferroni's method.
    """

    difference: float
    is_significant: bool
    p_value: float | None = None
    interval: Interval | None = None

    @property
    def evidence(self) -> str:
        """The adjusted p-value or interval as text."""
        if self.interval is None:
            return format_p_value(self.p_value or 0)
        return (
            "no test"
            if self.interval.reason
            else "[{}, {}]".format(*map(format_value, self.interval))
        )


class ModelRanking(Sequence[RankedModel]):
    """The result of :meth:`Comparison.rank_models`: a :class:`RankedModel` each, the best first.

    Examples
    --------
    >>> from cmwidget import compare
    >>> models = {"a": [1, 0, 0], "b": [1, 1, 0], "c": [1, 1, 1]}
    >>> ranking = compare([1, 1, 1], models, count=[70, 28, 2]).rank_models()
    >>> ranking[0].model, ranking.tests["c", "a"].is_significant, ranking.tests["c", "b"].p_value
    ('c', True, 0.5)
    """

    def __init__(
        self,
        comparison: Comparison,
        metric: str | Metric,
        *,
        pos_label: Label,
        average: Average | None,
        level: float,
    ) -> None:
        self._comparison, self._level = comparison, level
        self._options: dict[str, Any] = {"pos_label": pos_label, "average": average}
        self._matrix = next(iter(comparison.matrices.values()))
        query = build_query(self._matrix.count_table.classes, metric, pos_label, average)
        self._metric = query.metric
        if self._metric.higher_is_better is None:
            raise ValueError(
                f"{query.title} is neither good nor bad, so it ranks no models. Pass another "
                'metric, such as "accuracy".'
            )
        values = {x: cm.score(metric, **self._options) for x, cm in comparison.matrices.items()}
        sign = -1 if self._metric.higher_is_better else 1
        sort_keys = {
            x: (math.isnan(v), 0 if math.isnan(v) else sign * v) for x, v in values.items()
        }
        self._rows = [
            RankedModel(
                model=model,
                rank=1 + sum(key < sort_keys[model] for key in sort_keys.values()),
                value=values[model],
                interval=comparison.matrices[model].interval(metric, level=level, **self._options),
            )
            for model in sorted(values, key=sort_keys.__getitem__)
        ]

    @overload
    def __getitem__(self, index: int) -> RankedModel: ...

    @overload
    def __getitem__(self, index: slice) -> Sequence[RankedModel]: ...

    @override
    def __getitem__(self, index: int | slice) -> RankedModel | Sequence[RankedModel]:
        return self._rows[index]

    @override
    def __len__(self) -> int:
        return len(self._rows)

    @property
    def title(self) -> str:
        """The metric's title, with its class or average."""
        return self._matrix.explain(self._metric, **self._options).title

    @property
    def _uses_mcnemar(self) -> bool:
        return self._metric.key in (accuracy.key, error_rate.key)

    @cached_property
    def tests(self) -> frozendict[tuple[Label, Label], PairedTest]:
        """The :class:`PairedTest` of each ``(higher, lower)`` pair of models, by rank.

        If no two models differ, the chance that any test is significant is at most ``1 - level``.
        """
        differences = {(x.model, y.model): x.value - y.value for x, y in combinations(self, 2)}
        keys = tqdm(differences, "Testing pairs", delay=2, leave=False)
        pairs = (self._comparison.get_pair(lower, higher) for higher, lower in keys)
        alpha = 1 - self._level
        results: list[dict[str, Any]]
        if self._uses_mcnemar:
            p_values = adjust_holm(np.array([pair.p_value for pair in pairs])).tolist()
            results = [{"p_value": p, "is_significant": p <= alpha} for p in p_values]
        else:
            level = 1 - alpha / len(differences)
            intervals = (x.interval(self._metric, level=level, **self._options) for x in pairs)
            results = [{"interval": x, "is_significant": x[0] > 0 or x[1] < 0} for x in intervals]
        return frozendict(
            (key, PairedTest(difference=difference, **result))
            for (key, difference), result in zip(differences.items(), results, strict=True)
        )

    @property
    def test_method(self) -> str:
        """A sentence that says how the pairs are tested."""
        pairs = format_plural(math.comb(len(self), 2), "pair")
        if self._uses_mcnemar:
            return f"McNemar’s p-values are adjusted for {pairs} by Holm’s method."
        level = f"{100 * self._level:g}%"
        return f"Paired {level} intervals are adjusted for {pairs} by Bonferroni’s method."

    def to_frame(self, backend: Literal["pandas", "polars", "pyarrow"] = "pandas") -> Any:
        """Return a row for each model, with its ``rank``, ``value``, ``low`` and ``high``.

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}, default "pandas"

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> from cmwidget import compare
        >>> compare([1, 0], {"a": [1, 1], "b": [1, 0]}).rank_models().to_frame()["rank"].to_dict()
        {'b': 1, 'a': 2}
        """
        low, high = np.transpose([row.interval for row in self])
        columns = {
            "rank": np.array([row.rank for row in self]),
            "value": np.array([row.value for row in self]),
            "low": low,
            "high": high,
        }
        models = [row.model for row in self]
        return build_labelled_frame(
            "model", models, list(map(format_label, models)), columns, backend
        )

    def _build_tables(self) -> list[Table]:
        reasons = dict.fromkeys(row.interval.reason for row in self if row.interval.reason)
        notes = [f"Brackets hold {100 * self._level:g}% intervals."]
        notes += [f"No interval where {reason}." for reason in reasons]
        notes += filter(None, [self._matrix.count_table.note, self._matrix.label_notice])
        rows = [
            [format_label(x.model), str(x.rank), str(Estimate(value=x.value, interval=x.interval))]
            for x in self
        ]
        table = Table(header=["model", "rank", self.title], sections=[rows], notes=notes)
        return [table] if len(self) > MAX_DISPLAYED_GRID_SIZE else [table, self._build_grid()]

    def _build_grid(self) -> Table:
        def format_test(higher: RankedModel, lower: RankedModel) -> str:
            if (test := self.tests.get((higher.model, lower.model))) is None:
                return ""
            marker = " *" if test.is_significant else ""
            return f"{format_value(test.difference)}, {test.evidence}{marker}"

        rows = [[format_label(x.model), *(format_test(x, y) for y in self[1:])] for x in self[:-1]]
        return Table(
            header=["row − column", *(format_label(x.model) for x in self[1:])],
            sections=[rows],
            notes=[f"* marks a significant difference. {self.test_method}"],
        )

    def __repr__(self) -> str:
        return "\n\n".join(table.to_text() for table in self._build_tables())

    def _repr_html_(self) -> str:
        return "".join(table.to_html() for table in self._build_tables())
