"""The Otter plugin that grades a personalized submission as nbgrader does."""

import json
from dataclasses import asdict
from typing import override

from nbformat import NotebookNode, from_dict, v4
from otter.plugins import AbstractOtterPlugin  # type: ignore[import-untyped]
from otter.test_files import GradingResults  # type: ignore[import-untyped]
from otter.test_files.abstract_test import TestCase, TestCaseResult  # type: ignore[import-untyped]
from otter.test_files.exception_test import ExceptionTestFile  # type: ignore[import-untyped]

from cmwidget.coursework.cells import KERNELSPEC, AssignmentCell
from cmwidget.coursework.locked_cells import restore_locked_cells
from cmwidget.coursework.notebooks import build_cell_node
from cmwidget.coursework.otter_archive import OTTER_FORMAT_VERSION
from cmwidget.coursework.outcomes import Outcome, read_outcomes

#: nbgrader's default. Otter has no timeout of its own.
_CELL_TIMEOUT_SECONDS = 30
_TIMEOUT_CODE = """\
from cmwidget.coursework.cell_timeout import limit_cell_duration

limit_cell_duration(get_ipython(), {seconds})
"""
# Otter's last cell calls open(), which a student's variable may shadow.
_CLEANUP_CODE = "from builtins import open"


def _build_test_file(name: str, points: float, outcome: Outcome) -> ExceptionTestFile:
    case = TestCase(
        name=name, body="", hidden=True, points=points, success_message=None, failure_message=None
    )
    test_file = ExceptionTestFile(name, name, [case])
    message = f"{outcome.description} {outcome.detail}".strip()
    test_file.test_case_results = [
        TestCaseResult(test_case=case, message=message, passed=outcome.status == "right")
    ]
    return test_file


class OtterPlugin(AbstractOtterPlugin):
    """Run a student's tests inside the submission, and give their results to Otter.

    Each ``autograder.zip`` that ``python -m cmwidget.coursework`` writes registers this plugin,
    and configures it with that student's numbers and tests.
    """

    @override
    def before_execution(self, submission: NotebookNode) -> NotebookNode:
        """Return ``submission`` with its numbers, setup and tests restored.

        Raises
        ------
        ValueError
            If the archive has another format version.
        """
        config = self.plugin_config
        if config["version"] != OTTER_FORMAT_VERSION:
            raise ValueError(
                f"autograder.zip has format version {config['version']!r}, and this cmwidget "
                f"reads version {OTTER_FORMAT_VERSION}. Generate the assignment again."
            )
        for cell in submission.cells:
            # Otter skips cells and inserts checks according to these keys, and nbgrader does not.
            cell.metadata.pop("otter", None)
            cell.metadata.pop("tags", None)
            if cell.cell_type == "code":
                cell.outputs = []
        locked_cells = [
            build_cell_node(
                AssignmentCell(
                    kind=x["kind"], cell_id=x["id"], text=x["source"], points=x["points"]
                )
            )
            for x in config["locked_cells"]
        ]
        restore_locked_cells(submission, locked_cells, config["answer_ids"])
        timeout_code = _TIMEOUT_CODE.format(seconds=_CELL_TIMEOUT_SECONDS)
        submission.cells.insert(0, v4.new_code_cell(timeout_code))
        submission.cells.append(v4.new_code_cell(_CLEANUP_CODE))
        submission.metadata.kernelspec = from_dict(dict(KERNELSPEC))
        return submission

    @override
    def after_grading(self, results: GradingResults) -> None:
        """Add one test to ``results`` for each question, and the outcomes for the class report."""
        assert results.notebook is not None
        config, outcomes = self.plugin_config, read_outcomes(results.notebook.cells)
        results.clear_results()
        for cell in config["locked_cells"]:
            if cell["kind"] == "test":
                name = cell["id"].removeprefix("test-")
                results.results[name] = _build_test_file(name, cell["points"], outcomes[name])
        header = {key: config[key] for key in ("version", "assignment", "student")}
        results.set_output(
            json.dumps(header | {"outcomes": {name: asdict(x) for name, x in outcomes.items()}})
        )
