import json
import os
import re
import shutil
import signal
from pathlib import Path

import nbformat
import pytest

from cmwidget.coursework import submitted_numbers
from cmwidget.coursework.__main__ import main
from tests.coursework.course import read_tree

HANDOUT_PATH = "handouts/s001/screening/screening.ipynb"


@pytest.fixture
def course_directory(tmp_path):
    return tmp_path / "course"


@pytest.fixture
def run_command(tmp_path, course_directory, example_source, capsys):
    """Return a function that runs the command and returns its error message, if any."""

    def run_command(
        *options,
        source=example_source,
        roster="id\ns001\ns002\n",
        output_directory=course_directory,
    ):
        (tmp_path / "screening.md").write_bytes(source.encode())
        (tmp_path / "roster.csv").write_text(roster)
        try:
            main(
                [
                    str(tmp_path / "screening.md"),
                    str(tmp_path / "roster.csv"),
                    str(output_directory),
                    *options,
                ]
            )
        except SystemExit:
            return capsys.readouterr().err

    return run_command


def test_same_secret_gives_identical_files(run_command, course_directory, tmp_path, example_source):
    assert run_command() is None
    (tmp_path / "other").mkdir()
    (tmp_path / "other/secret.txt").write_bytes((course_directory / "secret.txt").read_bytes())
    assert (
        run_command(
            output_directory=tmp_path / "other",
            source="\ufeff" + example_source.replace("\n", "\r\n"),
        )
        is None
    )
    assert read_tree(tmp_path / "other") == read_tree(course_directory)


def test_secret_is_stored_in_one_private_file(run_command, course_directory):
    run_command()
    secret = (course_directory / "secret.txt").read_bytes().strip()
    assert [k for k, text in read_tree(course_directory).items() if text and secret in text] == [
        "secret.txt"
    ]
    assert os.name == "nt" or (course_directory / "secret.txt").stat().st_mode & 0o077 == 0


def test_handout_contains_no_private_data(run_command, course_directory, example_source):
    run_command(source=example_source.replace("counts = draw", "private = 123456\ncounts = draw"))
    text = (course_directory / HANDOUT_PATH).read_text()
    nbformat.validate(nbformat.reads(text, 4))
    assert "require_number(npv" in text
    for private in ("cm.tn", "HIDDEN", "SOLUTION", "grade(", "draw", "123456", "s002"):
        assert private not in text


def test_students_keep_their_numbers_until_a_redraw(run_command, course_directory, example_source):
    def get_counts():
        return submitted_numbers(course_directory / "autograded/S1/screening")["counts"]

    run_command()
    before, wider_source = get_counts(), example_source.replace("(30, 90)", "(100, 200)")
    assert (
        run_command(
            source=wider_source.replace("# Screening", "# Tests"), roster="id\nS001\ns003\n"
        )
        is None
    )
    assert get_counts() == before
    assert "# Tests" in (course_directory / HANDOUT_PATH).read_text()
    assert sorted(x.name for x in (course_directory / "handouts").iterdir()) == [
        "s001",
        "s002",
        "s003",
    ]
    assert "--redraw" in run_command(
        source=example_source.replace("counts = ", "x = ").replace("(counts", "(x")
    )
    assert run_command("--redraw", source=wider_source) is None
    assert get_counts()[0][0] >= 100


@pytest.mark.parametrize("options", [(), ("--redraw",)])
def test_modified_file_aborts_generation(run_command, course_directory, options):
    run_command()
    (course_directory / HANDOUT_PATH).write_text("my notes")
    before = read_tree(course_directory)
    assert HANDOUT_PATH in run_command(*options, roster="id\ns003\ns001\n")
    assert read_tree(course_directory) == before
    (course_directory / HANDOUT_PATH).unlink()
    assert run_command(*options) is None


def test_unrecorded_file_is_not_overwritten(run_command, course_directory):
    (course_directory / HANDOUT_PATH).parent.mkdir(parents=True)
    (course_directory / HANDOUT_PATH).write_text("mine")
    assert "not generated here" in run_command()
    assert (course_directory / HANDOUT_PATH).read_text() == "mine"


@pytest.mark.parametrize("course_exists", [False, True])
def test_write_failure_is_rolled_back(
    run_command, course_directory, example_source, monkeypatch, course_exists
):
    if course_exists:
        run_command()
    before, write_bytes = read_tree(course_directory.parent / "course"), Path.write_bytes

    def write_or_fail(path, content):
        if content.startswith(b'{\n "version"'):
            raise OSError("No space left on device")
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", write_or_fail)
    assert "No space" in run_command(
        source=example_source + "\nThe end.", roster="id\ns001\ns003\n"
    )
    assert read_tree(course_directory) == before
    assert course_directory.exists() == course_exists


@pytest.mark.parametrize(
    ("old", "new", "expected_text"),
    [
        ("python answer npv", "python", "line 19: after “python”"),
        ("python answer npv", "", "line 19: start a block"),
        ("python answer npv", "pyhton answer npv", "line 19: start a block"),
        ("python answer npv", "python answer ppv", "must define 'ppv'"),
        ("python answer npv", "python answer cm", "is already defined"),
        ("python answer npv", "python show", "expected a"),
        ("cm\n~~~", "cm", "still open"),
        ("hidden points=2", "hidden points=0", "more than 0 points"),
        ("points=2 lesson=5", "points=2 lesson=five", "lesson=N"),
        ("hidden points=2 lesson=5", "show", "block is missing"),
        ("npv = cm", "### BEGIN SOLUTION\nnpv = cm", "in pairs"),
        ("npv = cm", "npv = = cm", "line 20"),
        ("cm.tn + cm.fn", "cm.tn + cm.fp", "AssertionError: That is specificity"),
        ("counts = draw", "import numpy\ncounts = numpy.eye(2)\ndraw", "plain numbers"),
        ("exercises.value", "import sys; print(1, file=sys.stderr)\nexercises.value", "stderr"),
    ],
)
def test_invalid_source_writes_nothing(
    run_command, course_directory, example_source, old, new, expected_text
):
    assert old in example_source
    assert expected_text in run_command(source=example_source.replace(old, new))
    assert not course_directory.exists()


def test_invalid_record_or_student_is_reported(run_command, course_directory):
    run_command()
    with pytest.raises(LookupError, match="not on the roster"):
        submitted_numbers(course_directory / "autograded/s009/screening")
    with pytest.raises(FileNotFoundError, match="personal copy"):
        submitted_numbers(course_directory / "release/screening")
    (course_directory / "records/screening.json").write_text(json.dumps({"version": 2}))
    assert "version 2" in run_command()
    (course_directory / "records/screening.json").write_text("{")
    assert "corrupt" in run_command()


def test_every_redraw_gives_new_numbers(run_command, course_directory):
    history = []
    for options in [(), ("--redraw",), ("--redraw",)]:
        assert run_command(*options) is None
        history.append(str(submitted_numbers(course_directory / "autograded/s001/screening")))
    assert len(set(history)) == 3


def test_redraw_is_rejected_after_a_submission(run_command, course_directory):
    run_command()
    shutil.copytree(course_directory / "handouts/s001", course_directory / "submitted/s001")
    assert "never saw" in run_command("--redraw")


@pytest.mark.parametrize(
    ("pattern", "replacement", "expected"),
    [
        (r'(?<!")npv', "cleared", "no answer named 'cleared'"),
        (r"\bcm\b", "matrix", "no longer defines 'cm'"),
        (r"\Z", "~~~python answer n\nn = 1\n~~~\n~~~python hidden points=1\nassert n\n~~~", "'n'"),
    ],
)
def test_change_that_fails_existing_handouts_is_rejected(
    run_command, course_directory, example_source, pattern, replacement, expected
):
    run_command()
    before, changed = read_tree(course_directory), re.sub(pattern, replacement, example_source)
    assert expected in run_command(source=changed)
    assert read_tree(course_directory) == before
    assert run_command("--redraw", source=changed) is None


@pytest.mark.parametrize(
    "path", ["autograded/screening/s002", "s002/autograded/screening", "screening/graded/S2/work"]
)
def test_numbers_are_found_in_any_directory_structure(run_command, course_directory, path):
    run_command()
    stored = json.loads((course_directory / "records/screening.json").read_text())["students"][
        "s002"
    ]
    assert repr(submitted_numbers(course_directory / path)["counts"]) == stored["counts"]


def test_existing_nbgrader_settings_are_kept(run_command, course_directory):
    course_directory.mkdir()
    path = course_directory / "nbgrader_config.json"
    path.write_text('{"Autograde": {"sanitize_preprocessors": []}}')
    assert "replace OverwriteCells" in run_command()
    path.write_text('{"Execute": {"timeout": 90}}')
    assert run_command() is None
    assert json.loads(path.read_text())["Execute"] == {"timeout": 90}


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_interrupt_is_rolled_back(
    run_command, course_directory, example_source, monkeypatch, signal_number
):
    run_command()
    before, replace = read_tree(course_directory), Path.replace

    def replace_and_interrupt(path, target):
        replace(path, target)
        if path.suffix == ".new" and target.name == "autograder.zip":
            signal.raise_signal(signal_number)

    monkeypatch.setattr(Path, "replace", replace_and_interrupt)
    # A shell starts a background job with SIGINT ignored.
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        message = run_command(source=example_source + "\nThe end.", roster="id\ns001\ns003\n")
    finally:
        signal.signal(signal.SIGINT, previous_handler)
    assert "Interrupted" in message
    assert read_tree(course_directory) == before


def test_otter_archives_follow_the_source_for_every_recorded_student(
    run_command, course_directory, example_source
):
    run_command()
    assert run_command(source=example_source.replace("=2", "=7"), roster="id\ns003\n") is None
    for student_id in ("s001", "s002", "s003"):
        content = (course_directory / f"otter/{student_id}/screening/autograder.zip").read_bytes()
        counts = submitted_numbers(course_directory / f"autograded/{student_id}/screening")[
            "counts"
        ]
        assert b'"points": 7.0' in content
        assert repr(counts).encode() in content
