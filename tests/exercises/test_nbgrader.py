"""The source for nbgrader, through the real one with no configuration."""

import csv
import os
import shutil
import subprocess
import sys
import sysconfig

import nbformat
import pytest
from click.testing import CliRunner
from nbgrader.api import Gradebook
from solutions import exercises, lessons

from mlfound_utils.runner.cli import main
from mlfound_utils.runner.editions import code_blocks


@pytest.fixture(autouse=True)
def activated(monkeypatch):
    """nbgrader looks for alembic on the path."""
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)


def nbgrader(course, *arguments):
    command = [sys.executable, "-m", "nbgrader", *arguments]
    result = subprocess.run(command, cwd=course, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr


def release(course, *names):
    result = CliRunner().invoke(main, ["copy", str(course / "source/ps1"), *names, "--nbgrader"])
    assert result.output.replace('"', "").endswith(f"{course}: nbgrader generate_assignment ps1\n")
    nbgrader(course, "generate_assignment", "ps1")


def cells_of(path):
    return {cell.id: cell for cell in nbformat.read(path, as_version=4).cells}


def test_the_release_of_the_whole_course_has_every_stub_and_no_solution(tmp_path):
    release(tmp_path)
    assert (tmp_path / "release/ps1/START-HERE.md").is_file()
    for lesson in lessons():
        source, released = (
            cells_of(tmp_path / f"{folder}/ps1/{lesson.name}.ipynb")
            for folder in ("source", "release")
        )
        for exercise in exercises(lesson):
            answer, stub = exercise["answer"], released[exercise["answer"].id].source
            assert exercise["solution"].id not in released
            assert "<summary>Hint" in released[exercise["question"].id].source
            if answer.cell_type == "markdown":
                assert stub == "YOUR ANSWER HERE"
                continue
            blank = "# YOUR CODE HERE\n    raise NotImplementedError()"
            assert stub == answer.source.replace("raise NotImplementedError", blank)
            _, body = code_blocks(exercise["solution"])[0].split("):\n", 1)
            assert f"### BEGIN SOLUTION\n{body}\n    ### END" in source[answer.id].source


def submit(course, student, changes):
    path = course / f"submitted/{student}/ps1/perceptron.ipynb"
    shutil.copytree(course / "release/ps1", path.parent)
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        cell.source = changes.get(cell.id, cell.source)
    nbformat.write(notebook, path)


@pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")
def test_right_half_right_and_blank_get_full_partial_and_no_marks(tmp_path):
    release(tmp_path, "perceptron")
    right = {id: c.source for id, c in cells_of(tmp_path / "source/ps1/perceptron.ipynb").items()}
    unnormalised = right["exercise-3-answer"].replace("(n_epochs * len(t))", "len(t)")
    submit(tmp_path, "right", right)
    submit(tmp_path, "half", right | {"exercise-3-answer": unnormalised})
    submit(tmp_path, "blank", {})
    submit(tmp_path, "broken", {"exercise-2-answer": "def f(:", "exercise-3-feedback": "pass"})
    nbgrader(tmp_path, "autograde", "ps1")

    def marks():
        nbgrader(tmp_path, "export")
        with (tmp_path / "grades.csv").open(encoding="utf-8") as file:
            return {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}

    assert marks() == {"right": 4, "half": 2, "blank": 0, "broken": 0}
    with Gradebook(f"sqlite:///{tmp_path}/gradebook.db") as book:
        assert not book.find_submission("ps1", "blank").needs_manual_grade
        grades = book.find_submission_notebook("perceptron", "ps1", "right").grades
        proofs = [grade for grade in grades if grade.needs_manual_grade]
        assert {grade.name: grade.max_score for grade in proofs} == {
            "exercise-1-answer": 1,
            "exercise-4-answer": 3,
        }
        for grade in proofs:
            grade.manual_score = grade.max_score
        book.db.commit()
        assert book.find_assignment("ps1").max_score == 8
    assert marks()["right"] == 8
    nbgrader(tmp_path, "generate_feedback", "ps1", "--student", "half")
    page = (tmp_path / "feedback/half/ps1/perceptron.html").read_text(encoding="utf-8")
    assert "✗ three passes" in page
