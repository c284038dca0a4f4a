import re
import shutil

import pytest

from cmwidget.coursework.__main__ import main
from tests.coursework.course import ROSTER, Course


@pytest.fixture(scope="session")
def guide(pytestconfig):
    return (pytestconfig.rootpath / "docs/teaching.md").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def example_source(guide):
    """Return the example assignment in the instructor's guide."""
    return re.search(r"````markdown\n(.*?)````", guide, re.DOTALL)[1]


@pytest.fixture
def create_course(tmp_path, guide, example_source, pytestconfig):
    def create_course(name, structure=None, *, with_nbgrader=True):
        shutil.copytree(pytestconfig.rootpath / "coursework", tmp_path / "coursework")
        (tmp_path / "coursework/screening.md").write_text(example_source)
        (tmp_path / "roster.csv").write_text(ROSTER)
        course = Course(tmp_path, guide, name)
        course.root.mkdir()
        (course.root / "secret.txt").write_text("the tests' secret")
        if structure:
            course.structure = structure
            setting = f"c.CourseDirectory.directory_structure = {structure!r}"
            (course.root / "nbgrader_config.py").write_text(setting)
        if with_nbgrader:
            course.run_shell(course.generate_script, tmp_path)
        else:
            paths = [tmp_path / f"coursework/{name}.md", tmp_path / "roster.csv", course.root]
            main(list(map(str, paths)))
        return course

    return create_course
