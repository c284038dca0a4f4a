"""The command-line interface that writes the class report and each student's feedback."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from cmwidget._formatting import format_list, format_plural
from cmwidget.coursework.command import exit_on_failure
lazy from cmwidget.coursework.grading_results import read_grading_results
lazy from cmwidget.coursework.report_files import write_report


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command with ``arguments``, which default to ``sys.argv[1:]``."""
    parser = argparse.ArgumentParser(
        prog="python -m cmwidget.coursework.report",
        description="After grading, write the class's mistakes and each student's feedback.",
    )
    parser.add_argument("course", type=Path, help="the course directory")
    parser.add_argument("assignment", help="the assignment's name, such as metrics")
    parser.add_argument(
        "--names", action="store_true", help="list the ids of the students who made each mistake"
    )
    parser.add_argument(
        "--grader", choices=["nbgrader", "otter"], help="whose results to read, if both have some"
    )
    options = parser.parse_args(arguments)
    output_directory = options.course / "reports" / options.assignment
    with exit_on_failure(parser):
        results = read_grading_results(options.course, options.assignment, options.grader)
        write_report(results, output_directory, include_names=options.names)
    if results.unknown_ids:
        print(
            f"warning: the report omits {format_list(results.unknown_ids)}: not on the roster. "
            "Rename each submission's directory to the student's id, and grade again.",
            file=sys.stderr,
        )
    print(
        f"{options.assignment}: {len(results.submissions):,} of "
        f"{format_plural(len(results.submission_by_student), 'student')} graded."
    )
    print(f"Open {output_directory / 'report.html'}")
    print(f"Send each student {output_directory / 'feedback'}/ID.html")


if __name__ == "__main__":
    main()
