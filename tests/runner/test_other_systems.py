"""Files as Windows and macOS treat them. Other systems get an imitation."""

import os
import stat
from base64 import b64encode
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import nbformat
import pandas as pd
import pytest
from click import UsageError
from click.testing import CliRunner

from mlfound_utils.runner import cli, destinations
from mlfound_utils.runner.catalogue import notebooks_in, select
from mlfound_utils.runner.storage import save_result
from mlfound_utils.tables import write_table


@pytest.fixture(params=["open", "read-only"])
def lock(request, monkeypatch):
    """Put a file beyond being replaced or removed."""
    held, replace, unlink = set(), os.replace, os.unlink

    def check(path):
        if os.path.exists(path) and (
            Path(path) in held or not os.stat(path).st_mode & stat.S_IWUSR
        ):
            raise PermissionError(13, "Access is denied")

    def lock_file(path):
        if request.param == "read-only":
            path.chmod(0o444)
        elif os.name == "nt":
            files.enter_context(path.open("rb"))
        else:
            held.add(path)

    monkeypatch.setattr(os, "replace", lambda new, old: check(old) or replace(new, old))
    monkeypatch.setattr(os, "unlink", lambda path, **rest: check(path) or unlink(path, **rest))
    with ExitStack() as files:
        yield lock_file


@pytest.fixture
def ignoring_case(tmp_path, monkeypatch):
    """Any spelling finds a file whose name is in lower case. As on macOS, resolve keeps it."""
    top, status, access = str(tmp_path), os.stat, os.access

    def lower(path):
        return top + str(path).removeprefix(top).lower() if str(path).startswith(top) else path

    monkeypatch.setattr(os, "stat", lambda path, **rest: status(lower(path), **rest))
    monkeypatch.setattr(os, "access", lambda path, mode, **rest: access(lower(path), mode, **rest))


def invoke(*arguments):
    return CliRunner().invoke(cli.main, list(map(str, arguments)))


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_table_that_cannot_be_replaced_is_saved_beside_it(lock, tmp_path):
    (path := tmp_path / "out.csv").write_bytes(b"old")
    lock(path)
    for number in (1, 2):
        with pytest.raises(PermissionError, match=rf"another program.*new-{number}\.csv.*close"):
            write_table(pd.DataFrame({"x": [number]}), path)
    assert files_in(tmp_path) == {
        "out.csv": b"old",
        "out.new-1.csv": "x\r\n1\r\n".encode("utf-8-sig"),
        "out.new-2.csv": "x\r\n2\r\n".encode("utf-8-sig"),
    }


def test_a_result_that_cannot_be_replaced_stops_no_other(lock, write_notebook, tmp_path):
    lessons = [write_notebook(name, "print(6 * 7)") for name in "ab"]
    lock(write_notebook("out/a", "print(6 * 7)"))
    with patch("signal.signal"):
        outcome = invoke("run", *lessons, "-j", 1, "--out", tmp_path / "out")
    assert (outcome.exit_code, "a.new-1.ipynb" in outcome.output) == (1, True)
    has_run = {name: rb'"42\n"' in content for name, content in files_in(tmp_path / "out").items()}
    assert has_run == {"a.ipynb": False, "a.new-1.ipynb": True, "b.ipynb": True}
    assert [path.name for path in notebooks_in(tmp_path / "out")] == ["a.ipynb", "b.ipynb"]


def test_a_pdf_that_cannot_be_replaced_or_removed_stops_no_other(lock, tmp_path):
    def save(names, pdf):
        data = {"image/png": "QQ==", "application/pdf": b64encode(pdf).decode()}
        cells = [nbformat.v4.new_code_cell(metadata={"name": name}) for name in names]
        for cell in cells:
            cell.outputs = [nbformat.v4.new_output("display_data", data)]
        list(save_result(nbformat.v4.new_notebook(cells=cells), "", tmp_path / "x.ipynb", pdf=True))

    save("abc", b"old")
    folder = tmp_path / "x-figures"
    lock(folder / "a.pdf")
    lock(folder / "b.pdf")
    with pytest.raises(PermissionError, match=r"a\.pdf is out of date.*\n.*b\.new-1\.pdf"):
        save("bc", b"new")
    pdfs = {name: content for name, content in files_in(folder).items() if ".pdf" in name[1:]}
    assert pdfs == {"a.pdf": b"old", "b.pdf": b"old", "b.new-1.pdf": b"new", "c.pdf": b"new"}


@pytest.mark.usefixtures("ignoring_case")
class TestAnotherSpelling:
    def test_does_not_lead_among_the_sources(self, write_notebook, tmp_path, monkeypatch):
        lesson = write_notebook("sources/lesson", "seed = 0")
        monkeypatch.setattr(destinations, "NOTEBOOKS", lesson.parent)
        for command in (["copy"], ["run", lesson, "--out"]):
            assert "among the course's sources" in invoke(*command, tmp_path / "Sources/a").output
        assert "would replace" in invoke("run", lesson, "--out", tmp_path / "SOURCES").output

    def test_does_not_give_two_notebooks_one_result(self, write_notebook, tmp_path):
        one, other = write_notebook("a/lesson", "seed = 0"), write_notebook("b/lesson", "seed = 0")
        capital = write_notebook("b/Lesson", "seed = 0")
        with pytest.raises(UsageError, match="the same result"):
            select([str(one), str(capital)])
        assert len(select([str(other), str(capital)])) == 1

    def test_of_out_does_not_make_sources_of_its_results(self, write_notebook, tmp_path):
        lesson, _ = write_notebook("lesson", "seed = 0"), write_notebook("out/lesson", "seed = 1")
        assert [found.path for found in select([str(tmp_path)], tmp_path / "OUT")] == [lesson]

    def test_of_my_course_gets_no_copy_inside_it(self, tmp_path, monkeypatch):
        (tmp_path / "my-course").mkdir()
        monkeypatch.setattr(Path, "cwd", lambda: tmp_path / "My-Course")
        with patch.object(cli, "_copy") as copy, patch.object(cli, "open_lab"):
            invoke("lab")
        assert copy.call_args.args[0] == tmp_path / "My-Course"
