"""One multilabel matrix for each group, fold or epoch."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

lazy from matplotlib.axes import Axes

from cmwidget._formatting import format_count, format_value
from cmwidget._migration import FORMAT, State, validate_format
from cmwidget._typing import Label
from cmwidget.analysis.groups import Groups
from cmwidget.analysis.multilabel import MultilabelMatrix
from cmwidget.inputs.labels import format_label
from cmwidget.metrics.metric import Metric
from cmwidget.reporting.tables import Table
lazy from cmwidget.plot.charts import GroupEstimate, plot_estimates
lazy from cmwidget.widget.multilabel import MultilabelWidget

_MAX_LISTED_GROUPS = 30


class MultilabelGroups(dict[Label, MultilabelMatrix]):
    """A dict from each group to its :class:`MultilabelMatrix`, as ``by_group`` returns it.

    Parameters
    ----------
    matrices : mapping
        Each group's matrix, in display order.

    Raises
    ------
    TypeError
        If ``matrices`` is not a nonempty mapping of multilabel matrices.
    ValueError
        If their labels differ.

    Examples
    --------
    >>> ml = MultilabelMatrix.from_predictions([{"a", "b"}, {"b"}], [{"a"}, {"b"}])
    >>> ml.by_group(["north", "south"])
    group  size  micro F1  subset accuracy
    north     1     0.667            0.000
    south     1     1.000            1.000
    """

    def __init__(self, matrices: Mapping[Label, MultilabelMatrix]) -> None:
        values = list(matrices.values()) if isinstance(matrices, Mapping) else []
        if not values or not all(isinstance(matrix, MultilabelMatrix) for matrix in values):
            raise TypeError("matrices must map each group's name to a MultilabelMatrix.")
        if any(matrix.labels != values[0].labels for matrix in values):
            raise ValueError("The matrices have different labels. Give them the same labels=.")
        super().__init__(matrices)

    def scores(self, metric: str | Metric, **options: Any) -> dict[Label, float]:
        """Return a metric's value in each group.

        Parameters
        ----------
        metric, **options
            As in :meth:`MultilabelMatrix.score`.

        Returns
        -------
        dict
            The value by group, which is NaN where it is undefined.

        Raises
        ------
        ValueError
            As in :meth:`MultilabelMatrix.score`.

        Examples
        --------
        >>> ml = MultilabelMatrix.from_predictions([{"a", "b"}, {"b"}], [{"a"}, {"b"}])
        >>> ml.by_group(["north", "south"]).scores("recall", average="micro")
        {'north': 0.5, 'south': 1.0}
        """
        return {name: matrix.score(metric, **options) for name, matrix in self.items()}

    def get_groups(self, label: Label) -> Groups:
        """Return one label's 2 × 2 matrix in each group, for its gaps and its widget.

        Parameters
        ----------
        label : label

        Returns
        -------
        Groups

        Raises
        ------
        ValueError
            If ``label`` is unknown.

        Examples
        --------
        >>> ml = MultilabelMatrix.from_predictions([{"a", "b"}, {"b"}], [{"a"}, {"b"}])
        >>> ml.by_group(["north", "south"]).get_groups("b").scores("recall")
        {'north': 0.0, 'south': 1.0}
        """
        return Groups({name: matrix.get_matrix(label) for name, matrix in self.items()})

    def plot(
        self, metric: str | Metric = "subset_accuracy", *, ax: Axes | None = None, **options: Any
    ) -> Axes:
        """Draw a metric for each group, with its 95% interval and the group's size.

        Parameters
        ----------
        metric, **options
            As in :meth:`MultilabelMatrix.score`.
        ax : Axes, optional
            By default, the Axes of a new pyplot figure.

        Returns
        -------
        Axes

        Raises
        ------
        ValueError
            As in :meth:`MultilabelMatrix.score`.

        Examples
        --------
        >>> ml = MultilabelMatrix.from_predictions([{"a", "b"}, {"b"}], [{"a"}, {"b"}])
        >>> ax = ml.by_group(["north", "south"]).plot("f1", average="micro")  # doctest: +SKIP
        """
        estimates = [
            GroupEstimate(
                name=format_label(name),
                sample_count=matrix.total,
                value=matrix.score(metric, **options),
                interval=matrix.interval(metric, **options),
            )
            for name, matrix in self.items()
        ]
        title = next(iter(self.values())).explain(metric, **options).title
        return plot_estimates(estimates, title, ax)

    def widget(self, metric: str | Metric = "f1", **options: Any) -> MultilabelWidget:
        """Show a metric for each group. A click on a group opens its labels.

        Parameters
        ----------
        metric : str or Metric, default "f1"
            The metric that is selected at first.
        **options
            The traits of :class:`MultilabelWidget`.

        Returns
        -------
        MultilabelWidget

        Raises
        ------
        TypeError
            If an option is unknown.

        Examples
        --------
        >>> ml = MultilabelMatrix.from_predictions([{"a", "b"}, {"b"}], [{"a"}, {"b"}])
        >>> ml.by_group(["north", "south"]).widget()  # doctest: +SKIP
        """
        return MultilabelWidget(self, metric=metric, **options)

    def __getstate__(self) -> State:
        # Pickle stores the items of a dict subclass itself.
        return {"format": FORMAT}

    def __setstate__(self, state: State) -> None:
        validate_format(state)

    def __repr__(self) -> str:
        rows = [
            [
                format_label(name),
                format_count(matrix.total),
                format_value(matrix.score("f1", average="micro")),
                format_value(matrix.score("subset_accuracy")),
            ]
            for name, matrix in islice(self.items(), _MAX_LISTED_GROUPS)
        ]
        notes = [f"and {len(self) - len(rows):,} more"] if len(self) > len(rows) else []
        header = ["group", "size", "micro F1", "subset accuracy"]
        return Table(header=header, sections=[rows], notes=notes).to_text()
