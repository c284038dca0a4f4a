"""Build the autograder archive that ``otter run`` reads, for one student."""

import json
from collections.abc import Sequence
from io import BytesIO
from zipfile import ZipFile, ZipInfo

from cmwidget.coursework.cells import AssignmentCell
from cmwidget.coursework.locked_cells import insert_parameters
from cmwidget.coursework.record import Parameters

#: The version of the plugin's configuration, and of the outcomes that it adds to results.json.
OTTER_FORMAT_VERSION = 1
_PLUGIN = "cmwidget.coursework.OtterPlugin"


def get_otter_directory(student_id: str, assignment: str) -> str:
    """Return the directory of the student's archive and results, relative to the course."""
    return f"otter/{student_id}/{assignment}"


def build_otter_archive(
    cells: Sequence[AssignmentCell], assignment: str, student_id: str, parameters: Parameters
) -> bytes:
    """Return a zip file that configures `OtterPlugin` with the source notebook's ``cells``."""
    plugin_config = {
        "version": OTTER_FORMAT_VERSION,
        "assignment": assignment,
        "student": student_id,
        "answer_ids": [cell.cell_id for cell in cells if cell.kind == "answer"],
        "locked_cells": [
            {
                "id": cell.cell_id,
                "kind": cell.kind,
                "source": insert_parameters(cell.text, parameters),
                "points": cell.points,
            }
            for cell in cells
            if cell.kind in ("locked", "test")
        ],
    }
    config = {"logo": False, "plugins": [{_PLUGIN: plugin_config}]}
    with ZipFile(buffer := BytesIO(), "w") as archive:
        # ZipInfo's default timestamp is constant, so the content is deterministic.
        archive.writestr(ZipInfo("otter_config.json"), json.dumps(config, indent=1))
        # Otter requires this directory. The tests run as cells, as they do under nbgrader.
        archive.writestr(ZipInfo("tests/"), "")
    return buffer.getvalue()
