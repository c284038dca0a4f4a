"""A clickable confusion matrix that shows which cells make each metric."""

from cmwidget._migration import register_legacy_classes
lazy from cmwidget.analysis.abstention import RiskCoverageCurve
lazy from cmwidget.analysis.calibration import Calibration
lazy from cmwidget.analysis.comparison import Comparison, compare
lazy from cmwidget.analysis.gaps import Gap, Gaps
lazy from cmwidget.analysis.groups import Groups
lazy from cmwidget.analysis.matrix import ConfusionMatrix
lazy from cmwidget.analysis.multilabel import MultilabelMatrix
lazy from cmwidget.analysis.multilabel_comparison import MultilabelComparison
lazy from cmwidget.analysis.multilabel_groups import MultilabelGroups
lazy from cmwidget.analysis.scorers import make_scorer
lazy from cmwidget.analysis.sweep import ThresholdSweep
lazy from cmwidget.analysis.sweep_groups import SweepGroups
lazy from cmwidget.widget.comparison import ComparisonWidget
lazy from cmwidget.widget.explore import explore
lazy from cmwidget.widget.groups import GroupsWidget
lazy from cmwidget.widget.matrix import ConfusionMatrixWidget
lazy from cmwidget.widget.multilabel import MultilabelWidget
lazy from cmwidget.widget.prevalence import PrevalenceWidget
lazy from cmwidget.widget.sweep_groups import SweepGroupsWidget
lazy from cmwidget.widget.threshold import ThresholdWidget

lazy from . import exercises, metrics

__version__ = "0.1.0"
__all__ = [
    "Calibration",
    "Comparison",
    "ComparisonWidget",
    "ConfusionMatrix",
    "ConfusionMatrixWidget",
    "Gap",
    "Gaps",
    "Groups",
    "GroupsWidget",
    "MultilabelComparison",
    "MultilabelGroups",
    "MultilabelMatrix",
    "MultilabelWidget",
    "PrevalenceWidget",
    "RiskCoverageCurve",
    "SweepGroups",
    "SweepGroupsWidget",
    "ThresholdSweep",
    "ThresholdWidget",
    "compare",
    "exercises",
    "explore",
    "make_scorer",
    "metrics",
]

register_legacy_classes()
