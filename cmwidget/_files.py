"""Write a set of files atomically."""

import shutil
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory


def _remove_empty_directory(directory: Path) -> None:
    with suppress(OSError):
        directory.rmdir()


def _create_directory(directory: Path, rollback: ExitStack) -> None:
    if not directory.is_dir():
        _create_directory(directory.parent, rollback)
        # Registered first, because an interrupt can arrive between the two statements.
        rollback.callback(_remove_empty_directory, directory)
        directory.mkdir()


def write_files_atomically(
    root: Path, files: Mapping[str, bytes | None], *, private_path: str | None = None
) -> None:
    """Write ``files`` in order, and roll back on any exception.

    A content of ``None`` deletes the file. ``private_path`` gets mode 600, and any other file
    that exists keeps its mode.
    """
    with ExitStack() as root_rollback:
        _create_directory(root, root_rollback)
        # Staging inside root makes each move a rename, so no file is ever partially written.
        with (
            TemporaryDirectory(prefix=".generating-", dir=root) as staging_directory,
            ExitStack() as rollback,
        ):
            for index, (path, content) in enumerate(files.items()):
                target = root / path
                old_content = target.read_bytes() if target.exists() else None
                if old_content == content:
                    continue
                staged = Path(staging_directory, f"{index}.new")
                _create_directory(target.parent, rollback)
                if old_content is None:
                    rollback.callback(target.unlink, missing_ok=True)
                else:
                    backup = staged.with_suffix(".old")
                    backup.write_bytes(old_content)
                    shutil.copymode(target, backup)
                    rollback.callback(backup.replace, target)
                if content is None:
                    target.unlink()
                    continue
                staged.touch(0o600 if path == private_path else 0o666)
                if old_content is not None and path != private_path:
                    shutil.copymode(target, staged)
                staged.write_bytes(content)
                staged.replace(target)
            rollback.pop_all()
        root_rollback.pop_all()
