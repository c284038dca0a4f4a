"""One matrix for each group, fold or epoch."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, Literal

import numpy as np
lazy from matplotlib.axes import Axes

from cmwidget._formatting import format_list, format_suggestion, format_value
from cmwidget._migration import FORMAT, State, validate_format
from cmwidget._typing import Average, Label
from cmwidget.analysis.gaps import Gaps
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.counts import transforms
from cmwidget.counts.count_table import CountTable
from cmwidget.inputs.class_inference import merge_class_sets
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.labels import format_label, normalize_label
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.query import build_default_query, resolve_metric
from cmwidget.reporting.group_table import (
    MAX_LISTED_GROUPS,
    build_group_frame,
    build_group_table,
    format_group_cluster_note,
)
from cmwidget.reporting.report import parse_metrics
from cmwidget.stats.gap_intervals import is_small_group
lazy from cmwidget.plot.charts import GroupEstimate, plot_estimates
lazy from cmwidget.widget.groups import GroupsWidget

LARGEST_GROUP = sentinel("LARGEST_GROUP")


class Groups(dict[Label, ConfusionMatrix]):
    """A dict from each group to its :class:`ConfusionMatrix`, all with the same labels.

    :meth:`ConfusionMatrix.by_group` returns one. Create one directly for folds or epochs that were
    counted separately.

    Parameters
    ----------
    matrices : mapping
        Each group's matrix, in display order. The classes are aligned by label.

    Raises
    ------
    TypeError
        If ``matrices`` is not a nonempty mapping of matrices.
    ValueError
        If the matrices' labels or positive classes conflict.

    Examples
    --------
    >>> first = ConfusionMatrix.from_predictions(["a", "b"], ["a", "a"])
    >>> second = ConfusionMatrix.from_predictions(["a", "c"], ["a", "c"])
    >>> Groups({"fold 1": first, "fold 2": second})["fold 1"].labels
    ('a', 'b', 'c')
    """

    #: The columns that the groups are by. With several, each group is a tuple of their values.
    key_names: tuple[str, ...] = ("group",)

    def __init__(self, matrices: Mapping[Label, ConfusionMatrix]) -> None:
        values = list(matrices.values()) if isinstance(matrices, Mapping) else []
        if not values or not all(isinstance(matrix, ConfusionMatrix) for matrix in values):
            raise TypeError("Groups takes a mapping from each group's name to a ConfusionMatrix.")
        if isinstance(matrices, Groups):
            self.key_names = matrices.key_names
        # Class sets hash by identity, so the groups of one matrix give one entry.
        class_sets = list(dict.fromkeys(matrix.count_table.classes for matrix in values))
        if len(class_sets) == 1:
            super().__init__(matrices)
            return
        classes = merge_class_sets(class_sets)
        for name, matrix in matrices.items():
            self[name] = matrix._remap_classes(matrix.count_table.get_indices_in(classes), classes)

    def _iterate_copies(self) -> Iterator[tuple[Label, ConfusionMatrix]]:
        """Yield temporary matrices, so that no group keeps a cache with one entry per class."""
        for name, matrix in self.items():
            yield name, ConfusionMatrix.from_count_table(copy.replace(matrix.count_table))

    @property
    def _classes(self) -> ClassSet:
        return next(iter(self.values())).count_table.classes

    def get_count_tables(self) -> dict[Label, CountTable]:
        """Return each group's count table, on which the views are built.

        Examples
        --------
        >>> Groups({"a": ConfusionMatrix([[3, 1], [2, 2]])}).get_count_tables()["a"].total
        8
        """
        return {name: matrix.count_table for name, matrix in self.items()}

    def scores(self, metric: str | Metric, **options: Any) -> dict[Label, float]:
        """Return a metric's value in each group.

        Parameters
        ----------
        metric : str or Metric
        **options
            The options of :meth:`ConfusionMatrix.score`.

        Returns
        -------
        dict
            The value by group, which is NaN where it is undefined.

        Raises
        ------
        ValueError
            As in :meth:`ConfusionMatrix.score`.

        Examples
        --------
        >>> cm = ConfusionMatrix.from_predictions([1, 1, 1], [1, 0, 1])
        >>> cm.by_group(["north", "north", "south"]).scores("recall")
        {'north': 0.5, 'south': 1.0}
        """
        return {name: matrix.score(metric, **options) for name, matrix in self._iterate_copies()}

    def compute_gaps(
        self,
        metric: str | Metric | None = None,
        reference: Label = LARGEST_GROUP,
        *,
        level: float = 0.95,
        **options: Any,
    ) -> Gaps:
        """Return each group's difference and ratio to a reference group, with their intervals.

        Parameters
        ----------
        metric : str or Metric, optional
            By default accuracy, IoU for masks, or F1 for spans.
        reference : label, optional
            One of the groups. By default, the largest that is not the group of missing values.
        level : float, default 0.95
            The confidence level.
        **options
            The options of :meth:`ConfusionMatrix.score`.

        Returns
        -------
        Gaps

        Raises
        ------
        ValueError
            If ``reference`` is not a group, ``level`` is invalid, or as in
            :meth:`ConfusionMatrix.score`.

        Examples
        --------
        >>> cm = ConfusionMatrix.from_predictions([1, 1, 1], [1, 0, 1])
        >>> gaps = cm.by_group(["north", "north", "south"]).compute_gaps("recall", "south")
        >>> gaps["north"].difference, gaps["north"].is_small
        (-0.5, True)
        """
        reference = self._find_reference(reference)
        metric, options = resolve_metric(self._classes, metric, options)
        return Gaps(self, self.key_names, reference, level, {"metric": metric, **options})

    def _find_reference(self, reference: Any) -> Label:
        if reference is LARGEST_GROUP or (reference is None and None not in self):
            return max(self, key=lambda name: (name is not None, self[name].total))
        label = tuple(reference) if isinstance(reference, list) else normalize_label(reference)
        names = list(self)
        if label not in names:
            raise ValueError(
                f"reference={reference!r} is not one of the groups: {format_list(names)}."
                + format_suggestion(str(label), (x for x in names if isinstance(x, str)))
            )
        return names[names.index(label)]

    def to_frame(
        self,
        metrics: Iterable[str | Metric] | str | Metric | None = None,
        *,
        intervals: bool = False,
        level: float = 0.95,
        backend: Literal["pandas", "polars", "pyarrow"] = "pandas",
        **options: Any,
    ) -> Any:
        """Return several metrics side by side, with one row per group.

        Parameters
        ----------
        metrics : str, Metric or list of them, optional
            By default accuracy, IoU for masks, or F1 for spans.
        intervals : bool, default False
            Whether to add a ``_low`` and a ``_high`` column for each metric.
        level : float, default 0.95
            The confidence level.
        backend : {"pandas", "polars", "pyarrow"}, default "pandas"
        **options
            The options of :meth:`ConfusionMatrix.score`.

        Returns
        -------
        data frame
            A column for each metric, then ``size`` and ``is_small``. The groups are the pandas
            index or, in the other libraries, the first column.

        Raises
        ------
        ValueError
            If ``backend`` or ``level`` is invalid, or as in :meth:`ConfusionMatrix.score`.

        Examples
        --------
        >>> cm = ConfusionMatrix.from_predictions([1, 0, 1, 0], [1, 1, 0, 0])
        >>> cm.by_group(["a", "a", "b", "b"]).to_frame(["recall", "fpr"])["fpr"].tolist()
        [1.0, 0.0]
        """
        columns: dict[str, Any] = {}
        if metrics is None:
            metrics, options = resolve_metric(self._classes, None, options)
        for metric in parse_metrics(metrics, self._classes, reserved_names=("size", "is_small")):
            gaps = self.compute_gaps(metric, level=level, **options).values()
            columns[metric.name] = [gap.value for gap in gaps]
            if intervals:
                bounds = np.transpose([gap.value_interval for gap in gaps])
                columns[f"{metric.name}_low"], columns[f"{metric.name}_high"] = bounds
        return build_group_frame(self.get_count_tables(), self.key_names, columns, backend)

    def plot(
        self,
        metric: str | Metric | None = None,
        *,
        pos_label: Label = None,
        average: Average | None = None,
        labels: Iterable[Label] | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw a metric for each group, with its 95% interval and the group's size.

        Parameters
        ----------
        metric : str or Metric, optional
            By default accuracy, IoU for masks, or F1 for spans.
        pos_label, average, labels
            As in :meth:`ConfusionMatrix.score`.
        ax : Axes, optional
            By default, the Axes of a new pyplot figure.

        Returns
        -------
        Axes

        Raises
        ------
        ValueError
            As in :meth:`ConfusionMatrix.score`.

        Examples
        --------
        >>> cm = ConfusionMatrix.from_predictions([1, 1, 1], [1, 0, 1])
        >>> ax = cm.by_group(["north", "north", "south"]).plot("recall")  # doctest: +SKIP
        """
        options: dict[str, Any] = {"pos_label": pos_label, "average": average, "labels": labels}
        metric, options = resolve_metric(self._classes, metric, options)
        estimates = [
            GroupEstimate(
                name=format_label(name),
                sample_count=matrix.total,
                is_small=is_small_group(matrix.count_table),
                value=matrix.score(metric, **options),
                interval=matrix.interval(metric, **options),
            )
            for name, matrix in self._iterate_copies()
        ]
        title = next(iter(self.values())).explain(metric, **options).title
        return plot_estimates(
            estimates, title, ax, note=format_group_cluster_note(self.get_count_tables().values())
        )

    def collapse_hierarchy(
        self, level: int = 1, *, superclasses: Iterable[Label] | None = None
    ) -> Groups:
        """Merge the classes of every group into their superclasses.

        Parameters
        ----------
        level, superclasses
            As in :meth:`ConfusionMatrix.collapse_hierarchy`.

        Returns
        -------
        Groups

        Raises
        ------
        ValueError
            As in :meth:`ConfusionMatrix.collapse_hierarchy`.

        Examples
        --------
        >>> tree = {"pet": ["cat", "dog"]}
        >>> cm = ConfusionMatrix.from_predictions(["cat", "dog"], ["dog", "dog"], hierarchy=tree)
        >>> cm.by_group(["north", "south"]).collapse_hierarchy().scores("accuracy")
        {'north': 1.0, 'south': 1.0}
        """
        mapping = transforms.collapse_hierarchy(self._classes, level, superclasses)
        return Groups({name: matrix._remap_classes(*mapping) for name, matrix in self.items()})

    def widget(self, metric: str | Metric | None = None, **options: Any) -> GroupsWidget:
        """Show a metric for each group. A click on a group opens its matrix.

        Parameters
        ----------
        metric : str or Metric, optional
            The metric that is selected at first: by default accuracy, IoU for masks, F1 for spans.
        **options
            The traits of :class:`GroupsWidget`.

        Returns
        -------
        GroupsWidget

        Raises
        ------
        TypeError
            If an option is unknown.

        Examples
        --------
        >>> cm = ConfusionMatrix.from_predictions([1, 1, 1], [1, 0, 1])
        >>> cm.by_group(["north", "north", "south"]).widget("recall")  # doctest: +SKIP
        """
        return GroupsWidget(self, metric=metric, **options)

    def __getstate__(self) -> State:
        # Pickle stores the items of a dict subclass itself.
        return {"format": FORMAT, "key_names": self.key_names}

    def __setstate__(self, state: State) -> None:
        validate_format(state)
        self.key_names = state.get("key_names", Groups.key_names)

    def __repr__(self) -> str:
        matrices = islice(self._iterate_copies(), MAX_LISTED_GROUPS)
        query = build_default_query(self._classes)
        rows = [[format_value(float(query.evaluate(x.count_table.counts)))] for _, x in matrices]
        return build_group_table(self.get_count_tables(), [query.name], rows).to_text()
