"""Whether a model's probabilities match the observed frequencies."""

import math
from functools import cached_property
from itertools import pairwise
from numbers import Integral
from typing import Any, Literal

import numpy as np
lazy from matplotlib.axes import Axes

from cmwidget._formatting import format_count, format_value
from cmwidget._migration import FORMAT, State
from cmwidget._typing import Label
from cmwidget._validation import validate_choice
from cmwidget.analysis.scored_rows import ScoredRows
from cmwidget.inputs.eager_frames import build_labelled_frame
from cmwidget.metrics.metric import Metric
from cmwidget.reporting.tables import Table
from cmwidget.stats import calibration
from cmwidget.stats.intervals import Interval, validate_level
lazy from cmwidget.analysis.matrix import ConfusionMatrix
lazy from cmwidget.plot.reliability import plot_reliability
lazy from cmwidget.widget.matrix import ConfusionMatrixWidget

MAX_BIN_COUNT = 200


class Calibration:
    """The reliability bins and proper scores from :meth:`ConfusionMatrix.compute_calibration`.

    Attributes
    ----------
    matrix : ConfusionMatrix
        The matrix of all bins together.
    pos_label : label or None
        The class whose probability is assessed, or ``None`` for the top label.
    ece : float
        The expected calibration error: the mean of ``|frequency - mean probability|`` over the
        bins, weighted by their sizes.
    bin_edges : ndarray
        Bin ``i`` holds the probabilities in ``(bin_edges[i], bin_edges[i + 1]]``. Bin 0 also
        includes its lower edge.
    bin_sizes, mean_probabilities, frequencies : ndarray
        For each bin: the number of samples or the sum of their weights, their mean probability,
        and the proportion that are correct, or that are ``pos_label``. Empty bins have NaN means.
    """

    def __init__(
        self,
        matrix: ConfusionMatrix,
        class_index: int | None,
        *,
        bin_count: int,
        strategy: calibration.BinStrategy,
        level: float,
    ) -> None:
        self.matrix, self.class_index = matrix, class_index
        self.strategy, self.level = strategy, level
        self.pos_label = None if class_index is None else matrix.labels[class_index]
        #: The keywords that give the same bins for another matrix or class.
        self.bin_options: State = {"bin_count": bin_count, "strategy": strategy, "level": level}
        self._rows = rows = ScoredRows.from_matrix(matrix, "compute_calibration")
        if class_index is None:
            self._probabilities, self._outcomes = rows.confidences, rows.actual == rows.predicted
        else:
            self._probabilities = rows.get_class_probabilities(class_index)
            self._outcomes = rows.actual == class_index
        self._bins = bins = calibration.compute_reliability_bins(
            self._probabilities,
            self._outcomes,
            rows.weights,
            bin_count=bin_count,
            strategy=strategy,
        )
        self.ece, self.bin_edges, self.bin_sizes = bins.ece, bins.edges, bins.sizes
        self.mean_probabilities, self.frequencies = bins.mean_probabilities, bins.frequencies
        #: The bin index of each counted row of the prediction table.
        self.row_bins = bins.row_bins

    @cached_property
    def brier_score(self) -> float:
        """The mean squared error of the probabilities: of ``pos_label``, or of all classes.

        It is NaN for the top label if ``y_score`` holds only the predicted class's probability.
        """
        rows = self._rows
        if self.class_index is not None:
            return calibration.compute_binary_brier_score(
                self._probabilities, self._outcomes, rows.weights
            )
        if rows.probabilities is None:
            return math.nan
        return calibration.compute_multiclass_brier_score(
            rows.probabilities, rows.actual, rows.weights
        )

    @cached_property
    def log_loss(self) -> float:
        """The mean negative log-probability of the outcome. It is NaN when ``brier_score`` is."""
        rows, probabilities = self._rows, self._probabilities
        if self.class_index is not None:
            of_outcome = np.where(self._outcomes, probabilities, 1 - probabilities.astype(float))
        elif rows.probabilities is not None:
            of_outcome = rows.probabilities.take_per_row(rows.actual)
        else:
            return math.nan
        return calibration.compute_log_loss(of_outcome, rows.weights, probabilities.dtype)

    @cached_property
    def intervals(self) -> tuple[Interval, ...]:
        """The confidence interval of each bin's frequency."""
        metric = "accuracy" if self.class_index is None else "prevalence"
        return tuple(
            self.get_matrix(index).interval(metric, level=self.level, pos_label=self.pos_label)
            for index in range(len(self.bin_sizes))
        )

    def get_matrix(self, bin_index: int) -> ConfusionMatrix:
        """Return the matrix of one bin, with its samples.

        Parameters
        ----------
        bin_index : int
            The bin, from 0 for the lowest probabilities. Negative values count from the end.

        Returns
        -------
        ConfusionMatrix

        Raises
        ------
        IndexError
            If there is no such bin.
        """
        bin_count = len(self.bin_sizes)
        if not isinstance(bin_index, Integral) or not -bin_count <= bin_index < bin_count:
            raise IndexError(
                f"bin_index must be an integer in [0, {bin_count - 1}]; got {bin_index!r}."
            )
        rows = np.flatnonzero(self.row_bins == int(bin_index) % bin_count)
        return self.matrix.from_prediction_table(self._rows.table.select_rows(rows))

    @property
    def bin_names(self) -> list[str]:
        """The range of each bin, with enough digits to distinguish the edges."""
        edges = self.bin_edges.tolist()
        digits = next(
            (n for n in range(3, 17) if len({f"{x:.{n}g}" for x in edges}) == len(set(edges))), 17
        )
        return [f"{low:.{digits}g}–{high:.{digits}g}" for low, high in pairwise(edges)]

    @property
    def subject(self) -> str:
        """What the probabilities are of: ``"the top label"``, or the name of ``pos_label``."""
        if self.class_index is None:
            return "the top label"
        return self.matrix.count_table.classes.format_class_name(self.class_index)

    @property
    def summary(self) -> str:
        """The ECE, Brier score and log loss as one line of text."""
        values = {"ECE": self.ece, "Brier score": self.brier_score, "log loss": self.log_loss}
        return ", ".join(
            f"{name} {format_value(value)}"
            for name, value in values.items()
            if math.isfinite(value)
        )

    @property
    def axis_labels(self) -> tuple[str, str]:
        """The names of the mean probability and of the frequency."""
        if self.class_index is None:
            return "confidence", "accuracy"
        return f"probability of {self.subject}", f"proportion of {self.subject}"

    def to_frame(self, backend: Literal["pandas", "polars", "pyarrow"] = "pandas") -> Any:
        """Return one row per bin: its edges, size, mean probability, frequency and interval."""
        lows, highs = np.array(self.intervals).T
        columns = {
            "lower_edge": self.bin_edges[:-1],
            "upper_edge": self.bin_edges[1:],
            "size": self.bin_sizes,
            "mean_probability": self.mean_probabilities,
            "frequency": self.frequencies,
            "frequency_low": lows,
            "frequency_high": highs,
        }
        return build_labelled_frame("bin", range(len(lows)), self.bin_names, columns, backend)

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the reliability diagram, with each bin's interval and size, and return the Axes."""
        x_label, y_label = self.axis_labels
        return plot_reliability(
            self._bins,
            np.array(self.intervals),
            title=f"Calibration of {self.subject}\n{self.summary}",
            x_label=x_label,
            y_label=f"{y_label}, with {100 * self.level:g}% interval",
            ax=ax,
        )

    def widget(self, metric: str | Metric = "accuracy", **options: Any) -> ConfusionMatrixWidget:
        """Return the interactive diagram, in which a click on a bin shows its matrix and samples.

        It takes the traits of :class:`ConfusionMatrixWidget`, such as ``bin_index``.
        """
        return self.matrix.widget(metric, calibration=self, **options)

    def build_table(self) -> Table:
        """Return the table of the nonempty bins that the text and HTML displays show."""
        rows = [
            [
                name,
                format_count(float(self.bin_sizes[index])),
                format_value(float(self.mean_probabilities[index])),
                format_value(float(self.frequencies[index])),
                "–" if interval.reason else "[{}, {}]".format(*map(format_value, interval)),
            ]
            for index, (name, interval) in enumerate(
                zip(self.bin_names, self.intervals, strict=True)
            )
            if self.bin_sizes[index]
        ]
        return Table(
            caption=f"Calibration of {self.subject}: {self.summary}",
            header=["bin", "size", *self.axis_labels, f"{100 * self.level:g}% interval"],
            sections=[rows],
            notes=list(filter(None, [self.matrix.count_table.note])),
        )

    def __getstate__(self) -> State:
        return {
            "format": FORMAT,
            "matrix": self.matrix,
            "class_index": self.class_index,
            "bin_count": self.bin_options["bin_count"],
            "strategy": self.strategy,
            "level": self.level,
        }

    def __setstate__(self, state: State) -> None:
        options = {name: state[name] for name in ("bin_count", "strategy", "level")}
        Calibration.__init__(self, state["matrix"], state["class_index"], **options)

    def __repr__(self) -> str:
        return self.build_table().to_text()

    def _repr_html_(self) -> str:
        return self.build_table().to_html()


def compute_calibration(
    self: ConfusionMatrix,
    bin_count: int = 15,
    *,
    pos_label: Label = None,
    top_label: bool = False,
    strategy: calibration.BinStrategy = "uniform",
    level: float = 0.95,
) -> Calibration:
    """Compare the predicted probabilities with the observed frequencies.

    It assesses the probability of the positive class if there is one, and otherwise that of the
    top label: each sample's predicted class. Logits are converted to probabilities.

    Parameters
    ----------
    bin_count : int, default 15
        The number of bins, from 1 to 200.
    pos_label : label, optional
        The class to assess against the rest.
    top_label : bool, default False
        Assess the top label although the matrix has a positive class.
    strategy : {"uniform", "quantile"}, default "uniform"
        Bins of equal width, or of equal size. Tied scores can merge quantile bins.
    level : float, default 0.95
        The confidence level of the bins' intervals.

    Returns
    -------
    Calibration
        With ``ece``, ``brier_score``, ``log_loss``, ``get_matrix``, ``plot`` and ``widget``.

    Raises
    ------
    ValueError
        If the matrix has no probabilities, or an option is invalid.

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix
    >>> cm = ConfusionMatrix.from_predictions([0, 1, 1, 0], [0, 1, 1, 1], y_score=[0.1] + [0.9] * 3)
    >>> cm.compute_calibration(bin_count=2).summary
    'ECE 0.200, Brier score 0.210, log loss 0.655'
    """
    is_integer = isinstance(bin_count, Integral) and not isinstance(bin_count, bool)
    if not is_integer or not 1 <= bin_count <= MAX_BIN_COUNT:
        raise ValueError(
            f"bin_count must be an integer in [1, {MAX_BIN_COUNT}]; got {bin_count!r}."
        )
    validate_choice("strategy", strategy, ("uniform", "quantile"))
    validate_level(level)
    classes = self.count_table.classes
    class_index = None if top_label else classes.positive_index
    if pos_label is not None:
        if top_label:
            raise ValueError(
                f"pos_label={pos_label!r} selects one class and top_label=True each sample's "
                "predicted class. Pass only one of them."
            )
        class_index = classes.get_index(pos_label, "pos_label")
    return Calibration(self, class_index, bin_count=int(bin_count), strategy=strategy, level=level)
