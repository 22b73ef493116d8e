"""No command loses what a user wrote."""

import os
from pathlib import Path
from unittest.mock import patch

import nbformat
import pytest
from click.testing import CliRunner

from mlfound_utils.files import replace_file
from mlfound_utils.resources import NOTEBOOKS
from mlfound_utils.runner import cli, destinations
from mlfound_utils.runner.copying import copy_course
from mlfound_utils.runner.notebook import STAMP, Notebook
from mlfound_utils.runner.storage import save_result

ROOT = Path(__file__).parents[2]


def edit(path, change):
    notebook = nbformat.read(path, as_version=4)
    change(notebook)
    nbformat.write(notebook, path)


def add_note(notebook):
    notebook.cells.append(nbformat.v4.new_markdown_cell("my note"))


def result(source="size = 2", images=()):
    outputs = [nbformat.v4.new_output("display_data", {"image/png": image}) for image in images]
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source, outputs=outputs)])


def test_a_run_over_an_edited_copy_names_its_backup_and_which_file_ran(run, tmp_path):
    copy_course(tmp_path)
    edit(tmp_path / "index.ipynb", add_note)
    edited = (tmp_path / "index.ipynb").read_bytes()
    outcome = run("index", "--out", ".")
    assert outcome.returncode == 0
    assert "kept as index.backup-1.ipynb" in outcome.stdout
    assert (tmp_path / "index.backup-1.ipynb").read_bytes() == edited
    assert str(NOTEBOOKS / "index.ipynb") in outcome.stdout
    assert "not your" not in outcome.stdout


def test_a_name_inside_a_copy_mentions_the_local_notebook(run, tmp_path):
    copy_course(tmp_path)
    from_a_chapter = run("index", cwd=tmp_path / "2-linear-models").stdout
    assert f"not your {Path('../index.ipynb')}" in from_a_chapter
    assert "and not your index.ipynb" in run("index", "--in-place").stderr


def test_answers_that_passed_through_a_result_survive_another_notebooks_run(
    run, write_notebook, tmp_path
):
    assert run(write_notebook("index", "answer = 42"), "--out", "done").returncode == 0
    (tmp_path / "done/index.ipynb").replace(tmp_path / "index.ipynb")
    assert run("index", "--out", ".").returncode == 0
    assert "answer = 42" in (tmp_path / "index.backup-1.ipynb").read_text(encoding="utf-8")


def test_no_command_writes_among_the_sources(write_notebook, tmp_path, monkeypatch):
    monkeypatch.setattr(destinations, "NOTEBOOKS", tmp_path / "sources")
    for command in (["copy"], ["run", str(write_notebook("mine", "answer = 42")), "--out"]):
        outcome = CliRunner().invoke(cli.main, [*command, str(tmp_path / "sources/week")])
        assert (outcome.exit_code, "among the course's sources" in outcome.output) == (2, True)
    assert not (tmp_path / "sources").exists()


def test_in_place_keeps_the_outputs_of_a_skipped_cell(run, write_notebook):
    lesson, output = (
        write_notebook("lesson", "1 / 0"),
        nbformat.v4.new_output("stream", text="a day's work"),
    )
    edit(
        lesson, lambda n: n.cells[0].update(outputs=[output], metadata={"tags": ["skip-execution"]})
    )
    assert run(lesson, "--in-place").returncode == 0
    assert Notebook.read(lesson).content.cells[0].outputs == [output]


@pytest.mark.parametrize(
    "change",
    [
        add_note,
        lambda notebook: notebook.cells[0].update(source="size = 3"),
        lambda notebook: notebook.cells[0].metadata.update(slideshow={"slide_type": "slide"}),
        lambda notebook: notebook.metadata.update(title="Week 3"),
    ],
    ids=["note", "code", "slide", "title"],
)
def test_each_edit_of_a_result_gets_a_private_backup_of_its_own(change, tmp_path):
    path = tmp_path / "lesson.ipynb"
    list(save_result(result(), "mine", path))
    path.chmod(0o600)
    private = path.stat().st_mode
    for number in (1, 2):
        edit(path, change)
        edited, backup = path.read_bytes(), tmp_path / f"lesson.backup-{number}.ipynb"
        assert list(save_result(result(), "mine", path)) == [(path, backup)]
        assert backup.read_bytes() == edited
        assert backup.stat().st_mode == path.stat().st_mode == private


@pytest.mark.parametrize("content", [b"", b"{}", b"[1]", b"\xff", b'{"nbformat": 4, "cells": [1]}'])
def test_a_damaged_notebook_is_backed_up_too(content, tmp_path):
    (tmp_path / "lesson.ipynb").write_bytes(content)
    ((_, backup),) = save_result(result(), "mine", tmp_path / "lesson.ipynb")
    assert backup.read_bytes() == content


def test_an_unedited_result_needs_no_backup(tmp_path):
    path = tmp_path / "lesson.ipynb"
    list(save_result(result("size = 1", ["QQ==", "Qg=="]), "mine", path))
    edit(path, lambda notebook: notebook.cells[0].metadata.update(scrolled=True))
    assert list(save_result(result("size = 2", ["Qw=="]), "mine", path)) == []
    assert [figure.read_bytes() for figure in tmp_path.glob("lesson-figures/*")] == [b"C"]
    # As the first release wrote it.
    edit(path, lambda notebook: notebook.metadata.pop(STAMP))
    assert list(save_result(result("size = 2"), "mine", path)) == []


def test_a_figure_that_was_drawn_on_is_backed_up(tmp_path):
    path, folder = tmp_path / "lesson.ipynb", tmp_path / "lesson-figures"
    list(save_result(result(images=["QQ==", "Qg=="]), "mine", path))
    for name in ("figure-01.png", "figure-02.png", "poster.png"):
        (folder / name).write_text(f"my {name}", encoding="utf-8")
    assert len(list(save_result(result(images=["QQ=="]), "mine", path))) == 2
    assert {file.name: file.read_text(encoding="utf-8") for file in folder.iterdir()} == {
        "figure-01.png": "A",
        "figure-01.backup-1.png": "my figure-01.png",
        "figure-02.backup-1.png": "my figure-02.png",
        "poster.png": "my poster.png",
    }


@pytest.mark.parametrize(
    ("action", "left"),
    [("write_text('saved')", "saved"), ("unlink()", None)],
)
def test_a_notebook_changed_during_in_place_is_left_alone(action, left, run, write_notebook):
    lesson = write_notebook("lesson", "from pathlib import Path", f"Path('lesson.ipynb').{action}")
    outcome = run(lesson, "--in-place")
    assert (outcome.returncode, "changed during the run" in outcome.stdout) == (1, True)
    assert (lesson.read_text(encoding="utf-8") if lesson.exists() else None) == left


def test_in_place_writes_through_a_link(run, write_notebook, tmp_path):
    lesson, link = write_notebook("lesson", "print(6 * 7)"), tmp_path / "week/lesson.ipynb"
    link.parent.mkdir()
    try:
        link.symlink_to(lesson)
    except OSError:
        pytest.skip("Windows lets only an administrator or a developer make a link")
    assert run("week", "--in-place").returncode == 0
    assert link.is_symlink()
    assert Notebook.read(lesson).content.cells[0].outputs[0].text == "42\n"


@pytest.mark.skipif(os.name == "nt", reason="a file has no mode on Windows")
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_mode(mode, tmp_path):
    path = tmp_path / "private.csv"
    path.touch()
    path.chmod(mode)
    replace_file(path, b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", mode)


def test_lab_opens_a_working_copy_that_git_ignores_and_never_resets_it(tmp_path, monkeypatch):
    def lab(start):
        monkeypatch.chdir(start)
        with patch("jupyterlab.labapp.main") as server, patch.dict(os.environ):
            outcome = CliRunner().invoke(cli.main, ["lab", "--port", "9"])
        _, root, first, *options = server.call_args.kwargs["argv"]
        assert (outcome.exit_code, options) == (0, ["--port", "9"])
        return Path(root).resolve(), Path(first).resolve(), outcome.output

    root, first, _ = lab(tmp_path)
    assert (root, first) == (tmp_path / "my-course", root / "index.ipynb")
    assert "/my-course/" in (ROOT / ".gitignore").read_text(encoding="utf-8").split()
    edit(first, add_note)
    for start in (tmp_path, root, root / "2-linear-models"):
        *opened, said = lab(start)
        assert opened == [root, first] and "index.ipynb, which differs" in said
    assert "my note" in first.read_text(encoding="utf-8")
