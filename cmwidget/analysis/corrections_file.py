"""The append-only JSON Lines file of review decisions. docs/samples.md specifies the format."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from cmwidget._typing import Label
from cmwidget.analysis.fingerprint import Fingerprint, encode_label
from cmwidget.inputs.class_set import ClassSet

FORMAT_NAME = "cmwidget-corrections"
FORMAT_VERSION = 1
_HEADER_PREFIX = json.dumps({"format": FORMAT_NAME}).removesuffix("}").encode()

type DecisionKind = Literal["relabel", "confirm", "exclude"]


@dataclass(frozen=True, kw_only=True)
class Decision:
    kind: DecisionKind
    #: The correct label, for ``"relabel"``.
    label: Label = None


#: By source index. ``None`` clears a decision.
type DecisionChanges = Mapping[int, Decision | None]


def _parse_line(line: bytes) -> Any:
    """Return the JSON value of ``line``, or ``None`` if it is torn."""
    try:
        return json.loads(line)
    except ValueError:
        return None


class CorrectionsFile:
    """The file at ``path``, for the samples of ``fingerprint``. The first decision creates it."""

    def __init__(self, path: Path, fingerprint: Fingerprint, classes: ClassSet) -> None:
        self.path, self._fingerprint = path, fingerprint
        self._label_by_value = {encode_label(label): label for label in classes.labels}
        #: The number of lines that `read_decisions` skipped because they are not JSON.
        self.torn_line_count = 0

    def _build_error(self, problem: str, remedy: str = "Pass another path.") -> ValueError:
        return ValueError(f"corrections_path={self.path.name!r} {problem}. {remedy}")

    def _read_header(self, file: Any) -> int:
        """Validate the header, and return its line number, or 0 if there is none yet."""
        for line_number, line in enumerate(file, 1):
            header = _parse_line(line)
            if isinstance(header, dict) and header.get("format") == FORMAT_NAME:
                self._validate_header(header)
                return line_number
            if not _HEADER_PREFIX.startswith(line.strip()[: len(_HEADER_PREFIX)]):
                raise self._build_error("is not a corrections file")
        return 0

    def _validate_header(self, header: dict[str, Any]) -> None:
        if header.get("version") != FORMAT_VERSION:
            problem = f"has format version {header.get('version')!r}, not {FORMAT_VERSION}"
            raise self._build_error(problem, "Upgrade cmwidget.")
        try:
            fingerprint = Fingerprint(
                sample_count=int(header["sample_count"]),
                label_digest=header["label_digest"],
                content_digests=dict(header["content_digests"]),
            )
        except KeyError, TypeError, ValueError:
            raise self._build_error("has an invalid header") from None
        if difference := self._fingerprint.describe_difference(fingerprint):
            remedy = "Pass the data that it was made for, or another path."
            raise self._build_error(f"was made for other data: {difference}", remedy)

    def _parse_record(self, record: Any, line_number: int) -> tuple[int, Decision | None]:
        match record:
            case {"index": int(index)} if not 0 <= index < self._fingerprint.sample_count:
                pass
            case {"index": int(index), "decision": "clear"}:
                return index, None
            case {"index": int(index), "decision": "confirm" | "exclude" as kind}:
                return index, Decision(kind=kind)
            case {
                "index": int(index),
                "decision": "relabel",
                "label": str() | int() | float() | None,
            }:
                if (value := record["label"]) not in self._label_by_value:
                    problem = f"has the unknown label {value!r} on line {line_number}"
                    raise self._build_error(problem, "List that class in labels=.")
                return index, Decision(kind="relabel", label=self._label_by_value[value])
        problem = f"has an invalid record on line {line_number}"
        raise self._build_error(problem, "Correct or remove that line.")

    def read_decisions(self) -> dict[int, Decision]:
        """Return the last decision on each sample. Raise ``ValueError`` for an unusable file."""
        if self.path.is_dir():
            raise self._build_error("is a directory", "Pass a file, such as 'fixes.jsonl'.")
        if not self.path.parent.is_dir():
            raise self._build_error("is in a directory that does not exist", "Create it first.")
        if not self.path.exists():
            return {}
        decisions: dict[int, Decision | None] = {}
        with self.path.open("rb") as file:
            for line_number, line in enumerate(file, self._read_header(file) + 1):
                if (record := _parse_line(line)) is None:
                    self.torn_line_count += bool(line.strip())
                elif isinstance(record, dict) and record.get("format") == FORMAT_NAME:
                    # Concatenated files, or two kernels that started the file together.
                    self._validate_header(record)
                else:
                    index, decision = self._parse_record(record, line_number)
                    decisions[index] = decision
        return {index: decision for index, decision in decisions.items() if decision}

    def append_changes(self, changes: DecisionChanges, previous: Mapping[int, Decision]) -> None:
        """Write ``changes`` through to the disk. A new or deleted file also gets ``previous``."""
        with self.path.open("a+b") as file:
            file.seek(0)
            records: list[dict[str, Any]] = []
            if not self._read_header(file):
                records, changes = [self._build_header()], {**previous, **changes}
            time = datetime.now(UTC).isoformat(timespec="seconds")
            for index, decision in changes.items():
                record = {"index": index, "decision": decision.kind if decision else "clear"}
                if decision and decision.kind == "relabel":
                    record["label"] = encode_label(decision.label)
                records.append(record | {"time": time})
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            # A torn last line must not absorb the next record.
            separator = "" if file.read(1) in (b"", b"\n") else "\n"
            file.write((separator + "".join(json.dumps(x) + "\n" for x in records)).encode())
            file.flush()
            os.fsync(file.fileno())

    def _build_header(self) -> dict[str, Any]:
        return {
            "format": FORMAT_NAME,
            "version": FORMAT_VERSION,
            "sample_count": self._fingerprint.sample_count,
            "label_digest": self._fingerprint.label_digest,
            "content_digests": dict(self._fingerprint.content_digests),
        }
