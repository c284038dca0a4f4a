"""Read the instructor's files, and detect edits to generated files."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from cmwidget._formatting import format_list


def read_text(path: Path) -> str:
    """Return the UTF-8 content of ``path``, without a byte order mark."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(
            f"{path} is not UTF-8 text. Save it as UTF-8: in a spreadsheet, as “CSV UTF-8”."
        ) from None


def compute_digest(content: bytes) -> str:
    """Return the hexadecimal SHA-256 of ``content``."""
    return hashlib.sha256(content).hexdigest()


def check_files_unmodified(
    root: Path, new_files: Mapping[str, bytes | None], digest_by_path: Mapping[str, str]
) -> None:
    """Raise ``FileExistsError`` if ``new_files`` would overwrite content that was not generated."""
    modified_paths = [
        path
        for path, content in new_files.items()
        if (root / path).exists()
        and (old_content := (root / path).read_bytes()) != content
        and compute_digest(old_content) != digest_by_path.get(path)
    ]
    if modified_paths:
        raise FileExistsError(
            f"Nothing was written, because these files in {root} have been edited or were not "
            f"generated here: {format_list(modified_paths, str)}. Move them away, and run the "
            "command again. To change an assignment, edit its Markdown source."
        )
