"""The main view: a matrix, its metrics, and the samples in its cells."""

from typing import Any, override

from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.plot.matrix import get_default_figure_width
from cmwidget.widget.base import BaseWidget
from cmwidget.widget.panel import Panel, StaticLayout
from cmwidget.widget.panels.cell_features import CellFeaturesPanel
from cmwidget.widget.panels.classes import ClassesPanel
from cmwidget.widget.panels.counts import CountsPanel
from cmwidget.widget.panels.downloads import DownloadsPanel
from cmwidget.widget.panels.editing import EditingPanel
from cmwidget.widget.panels.heatmap import HeatmapPanel
from cmwidget.widget.panels.hierarchy import HierarchyPanel
from cmwidget.widget.panels.interval import IntervalPanel
from cmwidget.widget.panels.label_issues import LabelIssuesPanel
from cmwidget.widget.panels.metrics import MetricsPanel
from cmwidget.widget.panels.probabilities import ProbabilitiesPanel
from cmwidget.widget.panels.review import ReviewPanel
from cmwidget.widget.panels.samples import SamplesPanel
from cmwidget.widget.panels.settings import SettingsPanel
from cmwidget.widget.panels.slices import SlicesPanel
from cmwidget.widget.panels.viewport import ViewportPanel
from cmwidget.widget.probability_traits import PROBABILITY_OPTION_NAMES
from cmwidget.widget.review_traits import REVIEW_OPTION_NAMES, ReviewTraits
from cmwidget.widget.sample_filter import SampleFilterTraits
from cmwidget.widget.slice_traits import SliceTraits
from cmwidget.widget.traits import MATRIX_OPTION_NAMES, MatrixTraits

#: The panels that every view with metrics has. A view adds a heatmap panel and its own.
COMMON_PANELS: tuple[type[Panel], ...] = (
    ClassesPanel,
    CountsPanel,
    MetricsPanel,
    SettingsPanel,
    ViewportPanel,
    DownloadsPanel,
    SamplesPanel,
)
#: The static figure of the calibration and abstention views.
PROBABILITY_LAYOUT = StaticLayout(
    size_inches=(10.2, 5.2),
    rectangles={
        HeatmapPanel: (0.01, 0.015, 0.48, 0.97),
        ProbabilitiesPanel: (0.58, 0.1, 0.4, 0.79),
    },
)


def get_heatmap_layout(widget: MatrixTraits) -> StaticLayout:
    """Return the layout of a figure that holds only the widget's heatmap."""
    rows, _ = widget.viewport.get_axis_bins()
    width = get_default_figure_width(rows.bin_count)
    return StaticLayout(
        size_inches=(width, width + 0.4), rectangles={HeatmapPanel: (0.015, 0.015, 0.97, 0.97)}
    )


class ConfusionMatrixWidget(SampleFilterTraits, SliceTraits, ReviewTraits, BaseWidget):
    """A clickable confusion matrix. Every parameter is a trait: set it, observe it or link it.

    Parameters
    ----------
    matrix : ConfusionMatrix
        Setting it updates the view, and keeps the other traits where they remain valid.
    metric : str or Metric, optional
        The highlighted metric. By default accuracy, IoU for masks, or F1 for spans.
    metrics : list of Metric, optional
        Custom metrics to offer beside the built-in ones.
    pos_label : label, optional
        By default the matrix's positive class, or else the first that is not background.
    average : {None, "macro", "weighted", "micro"}
        Average a per-class metric over the classes. It does not apply to a cost.
    normalize : {None, "true", "pred", "all"}
        Show proportions of each row, each column or the total.
    selected : list of (actual, predicted)
        The selected cells, as labels.
    order : {"labels", "name", "support", "metric", "similarity"}
        The order of the classes in the heatmap.
    zoom : (actual, predicted), optional
        The cell at the center of a window on a large matrix.
    pooled : bool, default False
        Show the most confused classes, and pool the rest.
    hide_diagonal : bool, default False
        Leave the correct predictions out of the heatmap.
    folded : list of superclasses
        Show each as one class. ``matrix`` is then the folded form of the matrix that was set.
    editable : bool, default False
        Let the user change the counts, which sets ``matrix``.
    slices : Slices, optional
        The listed result of ``find_slices``. Setting ``matrix`` or ``folded`` discards it.
    slice_index : int, optional
        The open slice, whose matrix ``matrix`` then is.
    view : {"matrix", "calibration", "abstention"}
        The last two require probabilities. In them, ``matrix`` is a subset of ``source_matrix``.
    calibration : Calibration, optional
        The bins of the calibration view. By default ``source_matrix.compute_calibration()``.
    bin_index : int, optional
        The selected bin. Setting it opens the calibration view.
    cutoff : float, default 0
        The confidence below which the model abstains. Setting it opens the abstention view.
    show_abstained : bool, default False
        Show the samples below ``cutoff`` instead of the others.
    corrections : mapping, optional
        The correct label of each relabelled sample, by position in the input.
    excluded : list of int, optional
        The positions of the samples that the review left out.
    corrections_path : str or path-like, optional
        A JSON Lines file from which the review is loaded, and to which each decision is appended.

    Attributes
    ----------
    source_matrix : ConfusionMatrix
        The matrix that was last assigned, before any bin or cutoff.
    explanation : Explanation
        The explanation of the selected metric.
    selected_indices : ndarray
        The input positions of the listed samples, with the table's filters and order.
    selected_rows : data frame
        The same samples as rows of ``data``.
    sample_query : object
        The sample table's ``search_text``, ``filters``, ``sort_column`` and ``is_descending``.
    corrected_matrix : ConfusionMatrix
        ``matrix`` with ``corrections`` applied, and without the ``excluded`` samples.

    Raises
    ------
    ValueError, TypeError
        If an option is unknown or a trait's value is invalid. The widget is then unchanged.

    Examples
    --------
    >>> cm = ConfusionMatrix([[11, 3], [2, 9]], labels=["cat", "not cat"])
    >>> w = cm.widget("precision")
    >>> w.pos_label = "not cat"
    >>> w
    precision = 9/12 = 0.750 (positive class: not cat)
    """

    view_name = "matrix"
    panel_types = (
        *COMMON_PANELS,
        HeatmapPanel,
        IntervalPanel,
        EditingPanel,
        HierarchyPanel,
        ProbabilitiesPanel,
        SlicesPanel,
        CellFeaturesPanel,
        LabelIssuesPanel,
        ReviewPanel,
    )
    option_names = (
        "matrix",
        "folded",
        *MATRIX_OPTION_NAMES,
        "editable",
        "slices",
        "slice_index",
        *PROBABILITY_OPTION_NAMES,
        *REVIEW_OPTION_NAMES,
    )
    input_name = "matrix"

    def __init__(self, matrix: ConfusionMatrix, **options: Any) -> None:
        super().__init__(matrix=matrix, **options)

    @override
    def prepare_matrix(self, matrix: ConfusionMatrix) -> ConfusionMatrix:
        return matrix if self._is_updating_subset else self.fold_input(matrix)

    @override
    def get_input_matrices(self) -> list[ConfusionMatrix]:
        return [self._unfolded_input]

    @override
    def get_static_layout(self) -> StaticLayout:
        return get_heatmap_layout(self) if self.view == "matrix" else PROBABILITY_LAYOUT

    def __repr__(self) -> str:
        return f"{self.describe_subset()}{self.explanation!r}"
