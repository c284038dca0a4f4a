"""``records/NAME.json``: each student's parameters, and the digest of each generated file."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from cmwidget.exercises.student_ids import normalize_student_id

FORMAT_VERSION = 1
#: The ``repr`` of each drawn value by name. Unlike JSON, it preserves tuples and integer keys.
type Parameters = dict[str, str]


@dataclass(frozen=True, kw_only=True)
class AssignmentRecord:
    """What has been generated for one assignment."""

    parameters_by_student: dict[str, Parameters] = field(default_factory=dict)
    #: The SHA-256 of each file, by its path relative to the course directory.
    digest_by_path: dict[str, str] = field(default_factory=dict)

    @cached_property
    def _id_by_normalized_id(self) -> dict[str, str]:
        return {normalize_student_id(x): x for x in self.parameters_by_student}

    def find_student_id(self, student_id: str) -> str | None:
        """Return the recorded spelling of ``student_id``, or ``None`` if it is not recorded."""
        return self._id_by_normalized_id.get(normalize_student_id(student_id))

    def serialize(self) -> bytes:
        """Return the content of the record's file."""
        content = {
            "version": FORMAT_VERSION,
            "students": self.parameters_by_student,
            "files": self.digest_by_path,
        }
        return (json.dumps(content, indent=1) + "\n").encode()


def get_record_path(assignment: str) -> str:
    """Return the record's path relative to the course directory."""
    # Not under source/, whose files nbgrader copies to the students.
    return f"records/{assignment}.json"


def read_record(path: Path) -> AssignmentRecord:
    """Read a record. Raise ``FileNotFoundError`` or ``ValueError``, with the remedy."""
    try:
        content = json.loads(path.read_bytes())
        if (version := content["version"]) == FORMAT_VERSION:
            return AssignmentRecord(
                parameters_by_student=dict(content["students"]),
                digest_by_path=dict(content["files"]),
            )
    except FileNotFoundError:
        raise FileNotFoundError(
            f"{path} is missing, and grading needs the numbers in it. Restore it from a backup."
        ) from None
    except ValueError, KeyError, TypeError:
        raise ValueError(
            f"{path} is corrupt. Restore it from a backup. If --redraw was never used, you can "
            "instead move it away and generate again with the same source and secret."
        ) from None
    raise ValueError(
        f"{path} has format version {version!r}, and this cmwidget reads version "
        f"{FORMAT_VERSION}. Use the cmwidget that wrote it."
    )
