"""A course directory, driven by the commands in the instructor's guide."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook

ASSIGNMENT_PATHS = sorted(Path(__file__).parents[2].glob("coursework/*.md"))
ROSTER = "id\n" + "".join(f"s00{n}\n" for n in range(1, 7))


class Course:
    structure = "{nbgrader_step}/{student_id}/{assignment_id}"

    def __init__(self, directory, guide, name):
        self.directory, self.name, self.root = directory, name, directory / "course"
        scripts = re.findall(r"```sh\n(.*?)```", guide, re.DOTALL)
        self.generate_script, self.grade_script, self.otter_script, self.report_script = (
            script.replace("metrics", name) for script in scripts
        )

    def run_shell(self, script, directory):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        process = subprocess.run(
            ["sh", "-ec", script],
            cwd=directory,
            env={**os.environ, "PATH": path},
            capture_output=True,
            text=True,
        )
        assert process.returncode == 0, process.stderr
        self.output = process.stdout + process.stderr

    def read_notebook(self, kind, student):
        return nbformat.read(self.root / kind / student / self.name / f"{self.name}.ipynb", 4)

    def submit_notebook(self, student, notebook):
        directory = self.root / self.structure.format(
            nbgrader_step="submitted", student_id=student, assignment_id=self.name
        )
        directory.mkdir(parents=True)
        nbformat.write(notebook, directory / f"{self.name}.ipynb")

    def make_solved_notebook(self, student, **answers):
        """Return the handout with the solutions inserted, except for ``answers``."""
        notebook, solution = (
            self.read_notebook("handouts", student),
            self.read_notebook("solutions", student),
        )
        for cell, solution_cell in zip(notebook.cells, solution.cells, strict=True):
            if (name := cell.id.removeprefix("answer-")) != cell.id:
                cell.source = (
                    f"{name} = {answers[name]}" if name in answers else solution_cell.source
                )
        return notebook

    def grade_submissions(self):
        self.run_shell(self.grade_script, self.root)
        with (self.root / "grades.csv").open() as file:
            return {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}

    def read_report_table(self, file_name):
        path = self.root / "reports" / self.name / file_name
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def read_report_page(self, file_name):
        return (self.root / "reports" / self.name / file_name).read_text(encoding="utf-8")

    def get_failed_questions(self, student):
        with Gradebook(f"sqlite:///{self.root}/gradebook.db") as gradebook:
            grades = gradebook.find_submission_notebook(self.name, self.name, student).grades
            return {x.name.removeprefix("test-") for x in grades if x.score < x.max_score}


def get_documented_points(guide, name):
    return float(re.search(rf"coursework/{name}.md`.*\| (\d+) \|", guide)[1])


def get_cell(notebook, cell_id):
    return next(cell for cell in notebook.cells if cell.id == cell_id)


def read_tree(directory):
    return {
        path.relative_to(directory).as_posix(): path.is_file() and path.read_bytes()
        for path in directory.rglob("*")
    }
