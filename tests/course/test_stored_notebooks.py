"""What nbval does not see: it accepts a stored ✗, and a notebook that was never executed."""

import ast
import re
from pathlib import Path

import nbformat
import pytest

FOLDER = Path(__file__).parents[2] / "notebooks"
NOTEBOOKS = sorted(set(FOLDER.rglob("*.ipynb")) - set(FOLDER.rglob(".ipynb_checkpoints/*")))
LESSONS = [path for path in NOTEBOOKS if path.parent != FOLDER]


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def cells(path, kind="code", tag=None):
    found = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == kind]
    return [cell for cell in found if tag is None or tag in cell.metadata.get("tags", [])]


def outputs(path):
    return [output for cell in cells(path) for output in cell.outputs]


def printed(path):
    return "".join(output.get("text", "") for output in outputs(path))


@each(NOTEBOOKS)
def test_it_was_executed_from_the_top(path):
    counts = [cell.execution_count for cell in cells(path)]
    assert counts == list(range(1, len(counts) + 1)), "run make refresh"


@each(NOTEBOOKS)
def test_every_claim_holds(path):
    assert re.findall("^✗.*", printed(path), flags=re.MULTILINE) == []


@each(NOTEBOOKS)
def test_it_stores_no_error_warning_path_or_widget(path):
    assert [out for out in outputs(path) if "ename" in out or out.get("name") == "stderr"] == []
    assert not re.search(r"(^|\s)/\w+/", printed(path))
    assert "application/vnd.jupyter.widget" not in path.read_text(encoding="utf-8")


@each(NOTEBOOKS)
def test_its_links_lead_somewhere(path):
    prose = "\n".join(cell.source for cell in cells(path, "markdown"))
    links = re.findall(r"\]\(([\w./-]+\.(?:ipynb|md))", prose)
    assert [link for link in links if not (path.parent / link).exists()] == []


@each(LESSONS)
def test_a_lesson_has_its_parts(path):
    (parameters,) = cells(path, tag="parameters")
    assignments = ast.parse(parameters.source).body
    assert "seed" in {line.targets[0].id: ast.literal_eval(line.value) for line in assignments}
    assert "✓" in printed(path)
    assert any("slider(" in cell.source for cell in cells(path))
    solutions = cells(path, tag="solution")
    assert len(solutions) >= 2
    assert all(cell.metadata.jupyter.source_hidden for cell in solutions)
    assert path.stat().st_size < 1.5e6
    assert f"/{path.name})" in (FOLDER / "index.ipynb").read_text(encoding="utf-8")
