"""What every exercise has, and what it must not show."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from solutions import exercises

from mlfound_utils.resources import NOTEBOOKS
from mlfound_utils.runner.catalogue import select
from mlfound_utils.runner.editions import code_blocks
from mlfound_utils.runner.notebook import tags

LESSONS = [notebook for notebook in select([]) if notebook.path.parent != NOTEBOOKS]
HEAD = r"### Exercise (\d)\. .+\n\n\*(Code|Proof|Experiment) · (?:★☆☆|★★☆|★★★) · (\d+) minutes\*\n"
HINT = r"\n<details><summary>Hint</summary>\n\n.{30,}\n\n</details>$"
# Without the second class, JupyterLab leaves no space around a block of code.
OPENING = '<details class="solution jp-RenderedHTMLCommon"><summary>Solution</summary>'
SOLUTION = OPENING + r"\n\n(.{100,})\n\n</details>"

pytestmark = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)


def head(exercise):
    number, kind, minutes = re.match(HEAD, exercise["question"].source).groups()
    return int(number), kind, int(minutes)


def of_kind(kind, lesson):
    return [exercise for exercise in exercises(lesson) if head(exercise)[1] == kind]


def test_two_hours_hold_two_functions_and_a_guided_proof(lesson):
    numbers, _, minutes = zip(*map(head, exercises(lesson)))
    assert numbers == tuple(range(1, len(numbers) + 1))
    assert 100 <= sum(minutes) <= 140
    assert len(of_kind("Code", lesson)) >= 2
    assert any("**(b)**" in proof["question"].source for proof in of_kind("Proof", lesson))


def test_an_exercise_has_its_cells_in_order_and_folded(lesson):
    for exercise in exercises(lesson):
        roles = [(role, cell.cell_type, tags(cell)) for role, cell in exercise.items()]
        middle = [("answer", "markdown", ["answer"])]
        if head(exercise)[1] == "Code":
            # Without raises-exception, a syntax error would stop Run All.
            middle = [
                ("answer", "code", ["answer", "raises-exception"]),
                ("feedback", "code", ["feedback", "hide-input", "raises-exception"]),
            ]
        question, solution = ("question", "markdown", []), ("solution", "markdown", ["solution"])
        assert roles == [question, *middle, solution]
        assert re.search(HINT, exercise["question"].source, flags=re.DOTALL)
        inside = re.fullmatch(SOLUTION, exercise["solution"].source, flags=re.DOTALL)[1]
        assert "</details>" not in inside


def test_a_solution_answers_every_part(lesson):
    for exercise in exercises(lesson):
        asked, answered = (
            set(re.findall(r"\*\*\([a-z]\)\*\*", exercise[role].source))
            for role in ("question", "solution")
        )
        assert asked <= answered


def test_a_solution_fills_in_the_stub_and_is_shown_nowhere_else(lesson):
    shown = "\n".join(cell.source for cell in lesson.content.cells if "solution" not in tags(cell))
    for exercise in of_kind("Code", lesson):
        stub, solution = exercise["answer"].source, code_blocks(exercise["solution"])[0]
        (blank,), (filled,) = ast.parse(stub).body, ast.parse(solution).body
        assert ast.get_docstring(blank) and not ast.get_docstring(filled)
        assert list(map(ast.unparse, blank.body[1:])) == ["raise NotImplementedError"]
        header, _, body = solution.partition("):\n")
        assert stub.startswith(header + "):\n")
        assert len(re.findall(rf"^(?:def {blank.name}\(|{blank.name} =)", shown, re.MULTILINE)) == 1
        lines = [line.strip() for line in body.splitlines()]
        assert sum(len(line) for line in lines if line in shown) < sum(map(len, lines)) / 2


def test_the_solutions_pass_ruff(lesson, tmp_path):
    cells = [cell for cell in lesson.content.cells if cell.cell_type == "code"]
    for exercise in exercises(lesson):
        cells += map(nbformat.v4.new_code_cell, code_blocks(exercise["solution"]))
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "solved.ipynb")
    options = ["--no-cache", tmp_path / "solved.ipynb"]
    for command in (["check", "--ignore", "F811"], ["format", "--diff"]):
        ruff = [sys.executable, "-m", "ruff", *command, *options]
        root = Path(__file__).parents[2]
        result = subprocess.run(ruff, cwd=root, capture_output=True, encoding="utf-8")
        assert result.returncode == 0, result.stdout
