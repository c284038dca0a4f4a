"""Each group's difference and ratio to a reference group."""

from collections.abc import Iterator, Mapping, Sequence
from copy import replace
from functools import cached_property
from itertools import islice
from typing import Any, Literal

import numpy as np

from cmwidget._formatting import format_list, format_value
from cmwidget._migration import FORMAT, State, validate_format
from cmwidget._typing import Label
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.inputs.labels import format_label
from cmwidget.metrics.query import MetricQuery, build_query
from cmwidget.reporting.explanation import Explanation
from cmwidget.reporting.group_table import MAX_LISTED_GROUPS, build_group_frame, build_group_table
from cmwidget.reporting.report import Estimate
from cmwidget.reporting.tables import Table
from cmwidget.stats.gap_intervals import (
    IntervalEstimate,
    compute_difference_interval,
    compute_ratio_interval,
    estimate_correlation,
    is_small_group,
)
from cmwidget.stats.intervals import Interval, compute_interval, validate_level

_REFERENCE_REASON = "this is the reference group"


class Gap:
    """One group's value of a metric, relative to the reference group's.

    The intervals are computed on first use. If there is none, ``reason`` says why.

    Attributes
    ----------
    matrix : ConfusionMatrix
        The group's matrix.
    value, reference_value : float
    difference, ratio : float
        The group's value minus, and divided by, the reference's.
    interval, ratio_interval, value_interval : Interval
        The intervals of ``difference``, ``ratio`` and ``value``.
    is_small : bool
        Whether the group has under 30 samples, allowing for their weights, or under 30 clusters.

    Examples
    --------
    >>> cm = ConfusionMatrix.from_predictions([1] * 4, [1, 0, 1, 0], count=[90, 10, 60, 40])
    >>> cm.by_group(["a", "a", "b", "b"]).compute_gaps("recall", reference="a")["b"]
    difference -0.300 [-0.415, -0.177], ratio 0.667 [0.548, 0.793]
    """

    def __init__(
        self, matrix: ConfusionMatrix, query: MetricQuery, level: float, reference: Gap | None
    ) -> None:
        self.matrix, self._query, self._level, self._reference = matrix, query, level, reference
        # A copy does not keep its per-class counts, which would take groups × classes memory.
        self.value = float(query.evaluate(replace(matrix.count_table).counts))
        self.reference_value: float = reference.value if reference else self.value
        self.difference = self.value - self.reference_value
        with np.errstate(all="ignore"):
            self.ratio = float(np.divide(self.value, self.reference_value))
        self.is_small = is_small_group(matrix.count_table)

    @cached_property
    def value_interval(self) -> Interval:
        return compute_interval(replace(self.matrix.count_table), self._query, self._level, "auto")

    @cached_property
    def _intervals(self) -> tuple[Interval, Interval]:
        if (reference := self._reference) is None:
            return Interval.from_reason(_REFERENCE_REASON), Interval.from_reason(_REFERENCE_REASON)
        first, second = (
            IntervalEstimate(value=gap.value, interval=gap.value_interval)
            for gap in (self, reference)
        )
        correlation = estimate_correlation(
            replace(self.matrix.count_table), reference.matrix.count_table, self._query
        )
        return (
            compute_difference_interval(first, second, correlation),
            compute_ratio_interval(first, second, correlation),
        )

    @property
    def interval(self) -> Interval:
        return self._intervals[0]

    @property
    def ratio_interval(self) -> Interval:
        return self._intervals[1]

    def format_estimates(self) -> tuple[str, str]:
        """Return the difference and the ratio as text, each with its interval."""
        return (
            str(Estimate(value=self.difference, interval=self.interval)),
            str(Estimate(value=self.ratio, interval=self.ratio_interval)),
        )

    def __repr__(self) -> str:
        difference, ratio = self.format_estimates()
        return f"difference {difference}, ratio {ratio}{' (small group)' if self.is_small else ''}"


class Gaps(Mapping[Label, Gap]):
    """A mapping from each group to its :class:`Gap`, as :meth:`Groups.compute_gaps` returns it.

    It displays as a table. The reference is included, with a difference of 0 and no interval.

    Attributes
    ----------
    reference : label
        The reference group.

    Examples
    --------
    >>> cm = ConfusionMatrix.from_predictions([1, 1, 1], [1, 0, 1])
    >>> gaps = cm.by_group(["north", "north", "south"]).compute_gaps("recall")
    >>> gaps.reference, gaps["south"].ratio
    ('north', 2.0)
    """

    def __init__(
        self,
        matrices: Mapping[Label, ConfusionMatrix],
        key_names: Sequence[str],
        reference: Label,
        level: float,
        options: Mapping[str, Any],
    ) -> None:
        validate_level(level)
        self.reference, self._key_names = reference, key_names
        self._level, self._options = level, dict(options)
        self._query = query = build_query(matrices[reference].count_table.classes, **options)
        reference_gap = Gap(matrices[reference], query, level, None)
        self._gaps = {
            name: reference_gap if name == reference else Gap(matrix, query, level, reference_gap)
            for name, matrix in matrices.items()
        }
        self._count_tables = {name: matrix.count_table for name, matrix in matrices.items()}

    def __getitem__(self, group: Label) -> Gap:
        return self._gaps[group]

    def __iter__(self) -> Iterator[Label]:
        return iter(self._gaps)

    def __len__(self) -> int:
        return len(self._gaps)

    def to_frame(self, backend: Literal["pandas", "polars", "pyarrow"] = "pandas") -> Any:
        """Return the unrounded gaps as a data frame.

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}, default "pandas"

        Returns
        -------
        data frame
            One row per group. The columns are ``value``, ``difference`` and ``ratio``, each with
            its ``_low`` and ``_high``, then ``size`` and ``is_small``.

        Raises
        ------
        ValueError
            If ``backend`` is unknown.

        Examples
        --------
        >>> cm = ConfusionMatrix.from_predictions([1, 1, 1], [1, 0, 1])
        >>> cm.by_group(["a", "a", "b"]).compute_gaps("recall").to_frame()["difference"].tolist()
        [0.0, 0.5]
        """
        rows = [
            (x.value, *x.value_interval, x.difference, *x.interval, x.ratio, *x.ratio_interval)
            for x in self.values()
        ]
        names = [x + y for x in ("value", "difference", "ratio") for y in ("", "_low", "_high")]
        columns = dict(zip(names, np.transpose(rows), strict=True))
        return build_group_frame(self._count_tables, self._key_names, columns, backend)

    def _build_table(self) -> Table:
        rows, groups_by_reason = [], dict[str, list[Label]]()
        for name, gap in islice(self.items(), MAX_LISTED_GROUPS):
            is_reference = name == self.reference
            estimates = ("reference", "") if is_reference else gap.format_estimates()
            rows.append([format_value(gap.value), *estimates])
            if gap.interval.reason and not is_reference:
                groups_by_reason.setdefault(gap.interval.reason, []).append(name)
        notes = [f"Brackets hold {100 * self._level:g}% intervals, each for one comparison."]
        for reason, names in groups_by_reason.items():
            notes.append(f"No interval for {format_list(names, format_label)}: {reason}.")
        title = Explanation(self._count_tables[self.reference], self._query).title
        return build_group_table(
            self._count_tables,
            ["value", "difference", "ratio"],
            rows,
            caption=f"{title}, relative to {format_label(self.reference)}",
            notes=notes,
        )

    def __getstate__(self) -> State:
        return {
            "format": FORMAT,
            "matrices": {name: gap.matrix for name, gap in self.items()},
            "key_names": self._key_names,
            "reference": self.reference,
            "level": self._level,
            "options": self._options,
        }

    def __setstate__(self, state: State) -> None:
        validate_format(state)
        names = "matrices", "key_names", "reference", "level", "options"
        Gaps.__init__(self, *(state[name] for name in names))

    def __repr__(self) -> str:
        return self._build_table().to_text()

    def _repr_html_(self) -> str:
        return self._build_table().to_html()
