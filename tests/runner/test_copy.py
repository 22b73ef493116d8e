import re
import subprocess
import sys

import nbformat
import pytest
from click.testing import CliRunner

from mlfound_utils.resources import NOTEBOOKS
from mlfound_utils.runner.catalogue import notebooks_in
from mlfound_utils.runner.cli import main


def copy(*arguments):
    return CliRunner().invoke(main, ["copy", *map(str, arguments)])


def test_the_copy_is_the_course_and_spares_the_users_files(tmp_path):
    (tmp_path / "index.ipynb").write_text("my notes", encoding="utf-8")
    assert "Kept" in copy(tmp_path).output
    assert (tmp_path / "index.ipynb").read_text(encoding="utf-8") == "my notes"
    for source in set(notebooks_in(NOTEBOOKS)) - {NOTEBOOKS / "index.ipynb"}:
        assert (tmp_path / source.relative_to(NOTEBOOKS)).read_bytes() == source.read_bytes()


def test_the_students_edition_has_no_solution_and_needs_none(tmp_path):
    assert copy(tmp_path, "--without-solutions").exit_code == 0
    for source in notebooks_in(NOTEBOOKS):
        full = nbformat.read(source, as_version=4).cells
        ours = nbformat.read(tmp_path / source.relative_to(NOTEBOOKS), as_version=4).cells
        lesson = [cell for cell in full if "solution" not in cell.metadata.get("tags", [])]
        assert ours == lesson
        assert not any("<summary>Solution" in cell.source for cell in ours)
    undefined_names = ["ruff", "check", "--isolated", "--no-cache", "--select", "F821", tmp_path]
    assert subprocess.run([sys.executable, "-m", *undefined_names]).returncode == 0


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    result = copy(tmp_path / "file" / "course")
    assert (result.exit_code, "Cannot copy to" in result.output) == (1, True)


def test_it_names_the_kept_files_that_differ_and_no_others(tmp_path):
    copy(tmp_path)
    for name, change in [("index", {"source": "1 + 1"}), ("your-data", {"execution_count": 99})]:
        notebook = nbformat.read(tmp_path / f"{name}.ipynb", as_version=4)
        notebook.cells[1].update(change)
        nbformat.write(notebook, tmp_path / f"{name}.ipynb")
    edited, only_run, same, *_ = copy(tmp_path).output.splitlines()
    assert edited.endswith("index.ipynb, which differs from the packaged one.")
    assert "your-data.ipynb" in only_run and "only in outputs" in only_run
    assert f"the same as packaged: {len(notebooks_in(NOTEBOOKS)) - 2} of" in same


def test_solutions_that_stay_in_a_students_edition_are_named(tmp_path):
    copy(tmp_path / "full")
    lines = copy(tmp_path / "full", "--without-solutions").output.splitlines()
    assert "still holds solutions" in next(line for line in lines if "perceptron" in line)
    copy(tmp_path / "students", "--without-solutions")
    assert "differs" not in copy(tmp_path / "students", "--without-solutions").output


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))


def links_in(path):
    return set(re.findall(r"\]\(([^)]*\.ipynb)\)", path.read_text(encoding="utf-8")))


def test_chosen_lessons_come_with_a_note_and_link_only_to_each_other(tmp_path):
    output = copy(tmp_path, "svm", "perceptron", "svm").output
    svm, perceptron = "4-kernel-methods/svm.ipynb", "2-linear-models/perceptron.ipynb"
    assert (
        re.sub("['\"]", "", output)
        == f"Copied 2 notebooks. Begin with: jupyter lab {tmp_path / svm}\n"
    )
    assert files_in(tmp_path) == [perceptron, svm, "START-HERE.md"]
    assert "pip install" in (tmp_path / "START-HERE.md").read_text(encoding="utf-8")
    assert links_in(tmp_path / perceptron) == {f"../{svm}"}
    assert "*Read first:* least-squares," in (tmp_path / perceptron).read_text(encoding="utf-8")


@pytest.mark.parametrize(("system", "mark"), [("Windows", '"'), ("Darwin", "'"), ("Linux", "'")])
def test_a_printed_command_is_quoted_for_the_systems_shell(system, mark, tmp_path, monkeypatch):
    monkeypatch.setattr("platform.system", lambda: system)
    folder = tmp_path / "Q&A (week 1)"
    assert copy(folder, "index").output.endswith(f" lab {mark}{folder / 'index.ipynb'}{mark}\n")
    assert copy(folder, "svm", "--nbgrader").output.endswith(f" {mark}{folder.name}{mark}\n")


def test_a_later_lesson_links_to_the_earlier_and_changes_no_file(tmp_path):
    copy(tmp_path, "perceptron")
    (tmp_path / "START-HERE.md").write_text("my own note", encoding="utf-8")
    copy(tmp_path, "svm")
    assert links_in(tmp_path / "4-kernel-methods/svm.ipynb") == {
        "../2-linear-models/perceptron.ipynb"
    }
    assert "differs" not in copy(tmp_path).output
    assert (tmp_path / "START-HERE.md").read_text(encoding="utf-8") == "my own note"


def test_a_source_for_nbgrader_is_one_folder_whose_links_work(tmp_path):
    assert "source folder" in copy(tmp_path, "svm", "perceptron", "--nbgrader").output
    assert files_in(tmp_path) == ["START-HERE.md", "perceptron.ipynb", "svm.ipynb"]
    assert links_in(tmp_path / "perceptron.ipynb") == {"svm.ipynb"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["perceptron", "svn"], "No notebook 'svn'. Choose from: pac-learning"),
        (["--nbgrader", "--without-solutions"], "not both"),
    ],
)
def test_a_refused_copy_writes_nothing(tmp_path, arguments, cause):
    result = copy(tmp_path / "course", *arguments)
    assert (result.exit_code, cause in result.output) == (2, True)
    assert not (tmp_path / "course").exists()


def test_solutions_under_any_name_in_a_hand_out_are_named(tmp_path):
    copy(tmp_path, "svm")
    (tmp_path / "4-kernel-methods/svm.ipynb").rename(tmp_path / "mine.ipynb")
    copy(tmp_path, "ntk", "--nbgrader")
    output = copy(tmp_path, "kernels", "--without-solutions").output
    assert re.findall(r"(\w+)\.ipynb.*still holds solutions", output) == ["mine", "ntk"]


def test_a_lessons_name_in_the_place_of_the_folder_is_pointed_out(tmp_path):
    assert "mlfound copy DIR svm" in copy(tmp_path / "svm").output
    assert "taken as DIR" not in copy(tmp_path / "ntk", "ntk").output
