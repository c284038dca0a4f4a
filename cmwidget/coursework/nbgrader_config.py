"""Read a course's nbgrader configuration, and register the submission preprocessor in it."""

import json
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory  # type: ignore[import-untyped]
from traitlets.config import Application

from cmwidget.coursework.files import read_text

# nbgrader loads this file in addition to nbgrader_config.py, which stays the instructor's.
_CONFIG_FILE = "nbgrader_config.json"
_PREPROCESSOR = "cmwidget.coursework.RestoreCells"
_SANITIZE_PREPROCESSORS = (
    "nbgrader.preprocessors.ClearOutput",
    "nbgrader.preprocessors.DeduplicateIds",
    "nbgrader.preprocessors.OverwriteKernelspec",
    _PREPROCESSOR,
    "nbgrader.preprocessors.CheckCellMetadata",
)


class NbgraderConfig:
    """The configuration that nbgrader loads when it runs in ``course_directory``.

    The paths that it returns follow ``directory_structure``, relative to ``course_directory``.
    """

    def __init__(self, course_directory: Path) -> None:
        self._root = course_directory.resolve()
        application = Application(raise_config_file_errors=True)
        try:
            application.load_config_file(
                "nbgrader_config", [str(self._root), *jupyter_config_path()]
            )
        except Exception as error:
            raise ValueError(
                f"The nbgrader_config file of {course_directory} raised {type(error).__name__}: "
                f"{error}. Fix it and generate again."
            ) from error
        self._config = application.config
        self._layout = CourseDirectory(config=self._config, root=str(self._root))

    def _format_path(self, step: str, student_id: str, assignment: str, file_name: str) -> str:
        path = Path(self._layout.format_path(step, student_id, assignment), file_name)
        return path.relative_to(self._root, walk_up=True).as_posix()

    def get_source_path(self, assignment: str) -> str:
        """Return the path of the assignment's source notebook."""
        step = self._layout.source_directory
        return self._format_path(step, ".", assignment, f"{assignment}.ipynb")

    def get_submission_pattern(self, assignment: str) -> str:
        """Return a glob that matches the assignment's submitted notebooks."""
        return self._format_path(self._layout.submitted_directory, "*", assignment, "*.ipynb")

    def get_autograded_path(self, student_id: str, assignment: str) -> str:
        """Return the path of the student's executed notebook."""
        step = self._layout.autograded_directory
        return self._format_path(step, student_id, assignment, f"{assignment}.ipynb")

    def get_gradebook_location(self) -> tuple[str, str]:
        """Return the gradebook's database URL and course id."""
        return self._layout.db_url, self._layout.course_id

    def build_files(self) -> dict[str, bytes]:
        """Return the file that registers the preprocessor, or no file if it is registered."""
        if "sanitize_preprocessors" in self._config.Autograde:
            if "RestoreCells" in repr(self._config.Autograde.sanitize_preprocessors):
                return {}
            raise ValueError(
                "The nbgrader configuration sets Autograde.sanitize_preprocessors. In that list, "
                f"replace OverwriteCells with {_PREPROCESSOR!r}, and generate again."
            )
        path = self._root / _CONFIG_FILE
        settings = json.loads(read_text(path)) if path.exists() else {}
        settings.setdefault("Autograde", {})["sanitize_preprocessors"] = _SANITIZE_PREPROCESSORS
        return {_CONFIG_FILE: (json.dumps(settings, indent=1) + "\n").encode()}
