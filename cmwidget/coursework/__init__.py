"""Graded assignments with each student's own numbers. Run ``python -m cmwidget.coursework -h``."""

# Generated courses refer to these names by this path.
from cmwidget.coursework.submission import submitted_numbers
lazy from cmwidget.coursework.otter_plugin import OtterPlugin
lazy from cmwidget.coursework.preprocessor import RestoreCells

__all__ = ["OtterPlugin", "RestoreCells", "submitted_numbers"]
