"""One threshold sweep for each group."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, Literal

lazy from matplotlib.axes import Axes

from cmwidget._formatting import format_list, format_value
from cmwidget._migration import FORMAT, State, validate_format
from cmwidget._typing import Average, Label
from cmwidget.analysis.groups import Groups
from cmwidget.analysis.sweep import ThresholdSweep, parse_threshold
from cmwidget.counts.count_table import CountTable
from cmwidget.inputs.labels import format_label
from cmwidget.metrics.metric import Metric
from cmwidget.reporting.group_table import MAX_LISTED_GROUPS, build_group_frame, build_group_table
from cmwidget.stats.threshold_search import build_sweep_query
lazy from cmwidget.plot.group_curves import plot_group_curves
lazy from cmwidget.widget.sweep_groups import SweepGroupsWidget


class SweepGroups(dict[Label, ThresholdSweep]):
    """A dict from each group to its sweep, as :meth:`ThresholdSweep.by_group` returns it.

    Examples
    --------
    >>> sweep = ThresholdSweep([0, 1, 0, 1], [0.2, 0.9, 0.6, 0.4])
    >>> sites = sweep.by_group(["north", "north", "south", "south"])
    >>> sites["south"].roc_auc, sites.at(0.5).scores("fpr")
    (0.0, {'north': 0.0, 'south': 1.0})
    """

    def __init__(self, sweeps: Mapping[Label, ThresholdSweep], key_names: Sequence[str]) -> None:
        super().__init__(sweeps)
        self.key_names = tuple(key_names)

    @property
    def default_threshold(self) -> float:
        """The default threshold of the sweep that was split.

        Examples
        --------
        >>> ThresholdSweep([0, 1], [10, 30]).by_group(["a", "b"]).default_threshold
        20.0
        """
        return next(iter(self.values())).default_threshold

    def at(self, threshold: float | Mapping[Label, float]) -> Groups:
        """Return each group's matrix at a threshold.

        Parameters
        ----------
        threshold : float or mapping
            One threshold, or one for each group.

        Returns
        -------
        Groups

        Raises
        ------
        ValueError
            If a threshold is not a number, or the mapping lacks a group.

        Examples
        --------
        >>> sites = ThresholdSweep([1, 1], [0.9, 0.4]).by_group(["north", "south"])
        >>> sites.at({"north": 0.5, "south": 0.3}).scores("recall")
        {'north': 1.0, 'south': 1.0}
        """
        thresholds = threshold if isinstance(threshold, Mapping) else dict.fromkeys(self, threshold)
        if missing_groups := [name for name in self if name not in thresholds]:
            raise ValueError(
                f"threshold has no entry for {format_list(missing_groups)}. Give each group one."
            )
        groups = Groups({name: sweep.at(thresholds[name]) for name, sweep in self.items()})
        groups.key_names = self.key_names
        return groups

    def find_best_thresholds(
        self, metric: str | Metric = "f1", **options: Any
    ) -> dict[Label, float]:
        """Return each group's own best threshold, which :meth:`at` accepts.

        Parameters
        ----------
        metric : str or Metric, default "f1"
        **options
            The options of :meth:`ThresholdSweep.best_threshold`.

        Returns
        -------
        dict

        Raises
        ------
        ValueError
            As in :meth:`ThresholdSweep.best_threshold`, with the name of the group.

        Examples
        --------
        >>> sweep = ThresholdSweep([0, 1, 0, 1], [0.2, 0.9, 0.1, 0.4])
        >>> sweep.by_group(["north", "north", "south", "south"]).find_best_thresholds("f1")
        {'north': 0.9, 'south': 0.4}
        """
        thresholds = {}
        for name, sweep in self.items():
            try:
                thresholds[name] = sweep.best_threshold(metric, **options)
            except ValueError as error:
                raise ValueError(f"In the group {name!r}: {error}") from None
        return thresholds

    def _get_count_tables(self) -> dict[Label, CountTable]:
        return self.at(self.default_threshold).get_count_tables()

    def to_frame(self, backend: Literal["pandas", "polars", "pyarrow"] = "pandas") -> Any:
        """Return each group's ``roc_auc``, ``average_precision``, ``size`` and ``is_small``.

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}, default "pandas"

        Returns
        -------
        data frame

        Raises
        ------
        ValueError
            If ``backend`` is unknown.

        Examples
        --------
        >>> sweep = ThresholdSweep([0, 1, 0, 1], [0.2, 0.9, 0.6, 0.4])
        >>> sweep.by_group(["a", "a", "b", "b"]).to_frame()["roc_auc"].tolist()
        [1.0, 0.0]
        """
        columns = {
            "roc_auc": [sweep.roc_auc for sweep in self.values()],
            "average_precision": [sweep.average_precision for sweep in self.values()],
        }
        return build_group_frame(self._get_count_tables(), self.key_names, columns, backend)

    def plot(
        self,
        chart: str | Metric = "roc",
        *,
        threshold: float | None = None,
        average: Average | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw one curve for each group.

        Parameters
        ----------
        chart : {"roc", "pr"}, str or Metric, default "roc"
            Any other value is a metric, which is drawn against the threshold.
        threshold, average, ax
            As in :meth:`ThresholdSweep.plot`.

        Returns
        -------
        Axes

        Raises
        ------
        ValueError
            If ``chart`` is unknown, or ``threshold`` is not a number.

        Examples
        --------
        >>> sweep = ThresholdSweep([0, 1, 0, 1], [0.2, 0.9, 0.6, 0.4])
        >>> ax = sweep.by_group(["a", "a", "b", "b"]).plot("fpr")  # doctest: +SKIP
        """
        x_metric, y_metric = {"roc": ("fpr", "recall"), "pr": ("recall", "precision")}.get(
            str(chart), (None, chart)
        )
        return plot_group_curves(
            {format_label(name): sweep.sorted_scores for name, sweep in self.items()},
            None if x_metric is None else build_sweep_query(x_metric, average),
            build_sweep_query(y_metric, average, next(iter(self.values())).predictions.classes),
            None if threshold is None else parse_threshold(threshold),
            ax,
        )

    def widget(self, metric: str | Metric = "accuracy", **options: Any) -> SweepGroupsWidget:
        """Show a metric for each group, at a threshold that can be dragged.

        Parameters
        ----------
        metric : str or Metric, default "accuracy"
            The metric that is selected at first.
        **options
            The traits of :class:`SweepGroupsWidget`.

        Returns
        -------
        SweepGroupsWidget

        Raises
        ------
        TypeError
            If an option is unknown.

        Examples
        --------
        >>> ThresholdSweep([0, 1], [0.2, 0.7]).by_group(["a", "b"]).widget("fpr")  # doctest: +SKIP
        """
        return SweepGroupsWidget(self, metric=metric, **options)

    def __getstate__(self) -> State:
        # Pickle stores the items of a dict subclass itself.
        return {"format": FORMAT, "key_names": self.key_names}

    def __setstate__(self, state: State) -> None:
        validate_format(state)
        self.key_names = state["key_names"]

    def __repr__(self) -> str:
        rows = [
            [format_value(sweep.roc_auc), format_value(sweep.average_precision)]
            for sweep in islice(self.values(), MAX_LISTED_GROUPS)
        ]
        header = ["ROC AUC", "average precision"]
        return build_group_table(self._get_count_tables(), header, rows).to_text()
