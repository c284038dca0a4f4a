"""The command-line interface that generates an assignment."""

import argparse
import shlex
from collections.abc import Sequence
from pathlib import Path

from cmwidget._formatting import format_list, format_plural
from cmwidget.coursework.command import exit_on_failure
from cmwidget.coursework.roster import read_roster
from cmwidget.coursework.source_parser import read_source
lazy from cmwidget.coursework.generate import generate_assignment


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command with ``arguments``, which default to ``sys.argv[1:]``."""
    parser = argparse.ArgumentParser(
        prog="python -m cmwidget.coursework",
        description="Generate each student's notebook, its solution, and each grader's tests.",
    )
    parser.add_argument("source", type=Path, help="the assignment, such as coursework/metrics.md")
    parser.add_argument("roster", type=Path, help="a CSV file with a column of student ids")
    parser.add_argument("course", type=Path, help="the course directory; created if absent")
    parser.add_argument("--column", help="the header of the roster's id column")
    parser.add_argument(
        "--redraw",
        action="store_true",
        help="draw new numbers for students who have some, which invalidates their handouts",
    )
    options = parser.parse_args(arguments)
    with exit_on_failure(parser):
        source = read_source(options.source)
        student_ids = read_roster(options.roster, options.column)
        reused_count = generate_assignment(
            source, student_ids, options.course, redraw=options.redraw
        )
    print(
        f"{source.name}: {format_plural(source.total_points, 'point')}, "
        f"{format_plural(len(student_ids), 'student')} ({format_list(student_ids, str)})."
    )
    if reused_count:
        print(
            f"{format_plural(reused_count, 'student')} kept the numbers that they had. See "
            "--redraw."
        )
    print(f"Hand out {options.course / 'handouts'}/ID/{source.name}.")
    print(f"For Otter, use {options.course / 'otter'}/ID/{source.name}/autograder.zip.")
    print("For nbgrader, register the tests:")
    print(f"  cd {shlex.quote(str(options.course))}")
    print(f"  nbgrader generate_assignment {source.name} --force")


if __name__ == "__main__":
    main()
