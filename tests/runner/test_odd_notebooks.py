"""Notebooks and surroundings as users have them."""

import json

import nbformat
import pytest
from click.testing import CliRunner

from mlfound_utils.runner.catalogue import select
from mlfound_utils.runner.cli import main
from mlfound_utils.runner.execution import execute
from mlfound_utils.runner.notebook import Notebook
from mlfound_utils.runner.parameters import inject

PLOT = "import matplotlib.pyplot as plt\nplt.plot([0, 1]); plt.show()"


def test_a_result_runs_again_with_the_parameters_it_was_given(run, write_notebook, tmp_path):
    claim = "print('✓' if size == 2 else '✗', size, label, output_dir)"
    lesson = write_notebook("lesson", "size = 2\nlabel = 'a'\noutput_dir = '.'", claim)
    assert run(lesson, "-p", "size", 3).returncode == 0
    again = run("build/lesson.ipynb", "--out", "again")
    assert (again.returncode, "✗ 3 a again" in again.stdout) == (0, True)
    assert "✗ 3 b third" in run("again", "-p", "label", "b", "--out", "third").stdout


def test_code_written_into_the_injected_cell_stays():
    source = "size = 1\nwidths = list(range(size))  # mine\nrate = [\n1]; size = 5"
    cell = nbformat.v4.new_code_cell(source, metadata={"tags": ["injected-parameters"]})
    inject([cell], {"size": 2, "rate": [0.5]})
    exec(cell.source, {}, values := {})
    assert values == {"size": 2, "widths": [0, 1], "rate": [0.5]}


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_the_summary_prints_on_a_console_without_the_cross(encoding, run, write_notebook):
    outcome = run(write_notebook("λ", "print('✗ a false claim')"), PYTHONIOENCODING=encoding)
    assert (outcome.returncode, "a false claim" in outcome.stdout) == (1, True)


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("ipython_config.py", "c.InlineBackend.figure_formats = {'svg'}"),
        ("ipython_kernel_config.py", "c.InlineBackend.figure_format = 'svg'"),
        ("ipython_config.py", "c.InteractiveShellApp.matplotlib = 'agg'"),
        ("startup/mine.ipy", "%config InlineBackend.figure_formats = ['pdf']"),
        (
            "startup/mine.py",
            "from matplotlib_inline.backend_inline import *\nset_matplotlib_formats('svg')",
        ),
    ],
)
def test_figures_do_not_depend_on_the_users_profile(name, setting, run, write_notebook, tmp_path):
    (tmp_path / "ipython/profile_default/startup").mkdir(parents=True)
    (tmp_path / "ipython/profile_default" / name).write_text(setting, encoding="utf-8")
    run(write_notebook("lesson", PLOT), IPYTHONDIR=str(tmp_path / "ipython"))
    assert (tmp_path / "build/lesson-figures/figure-01.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("%no_such_magic", "`%no_such_magic` not found"),
        ("%%no_such_magic\n1", "`%%no_such_magic` not found"),
        ("import matplotlib.pyplot as plt\nplt.title('$x_{$');", "ValueError"),
    ],
)
def test_a_failure_gives_its_reason_and_its_cell(source, reason, write_notebook):
    path = write_notebook("lesson", "size = 2", "1 / 0", "", source)
    notebook = Notebook.read(path)
    notebook.content.cells[1].metadata.tags = ["raises-exception"]
    error = execute(notebook, {"size": 3}).error
    assert "failed in code cell 4" in error
    assert reason in error and "ZeroDivisionError" not in error


def test_an_expected_exception_is_no_failure(write_notebook):
    notebook = Notebook.read(write_notebook("lesson", "size = 2", "1 / 0", "print('✓ after')"))
    notebook.content.cells[1].metadata.tags = ["raises-exception"]
    execution = execute(notebook, {})
    assert (execution.error, execution.held) == ("", ["✓ after"])
    assert [cell.execution_count for cell in execution.result.cells] == [1, 2, 3]


@pytest.mark.parametrize("line", ["%matplotlib inline", "!echo hello", "a = {[1]: 2}", "b = %pwd"])
def test_a_parameters_cell_may_hold_what_is_no_literal(line, write_notebook):
    assert Notebook.read(write_notebook("lesson", f"{line}\nsize = 2")).defaults == {"size": 2}


def test_a_syntax_error_among_the_parameters_names_the_cell(write_notebook):
    outcome = CliRunner().invoke(main, ["run", str(write_notebook("lesson", "size = = 2"))])
    assert outcome.exit_code == 2
    assert "cell tagged parameters" in outcome.output and "size = = 2" in outcome.output


def test_a_folder_runs_again_beside_its_results(run, write_notebook, tmp_path):
    write_notebook("lesson", "size = 2")
    # A result without a stamp, as the first release wrote them.
    write_notebook("results/lesson", "size = 1")
    for out in ("results", "results", "other"):
        assert run(".", "--out", out).returncode == 0
    assert [notebook.path for notebook in select([str(tmp_path)])] == [tmp_path / "lesson.ipynb"]


def test_a_source_in_the_out_folder_is_not_skipped_in_silence(run, write_notebook):
    write_notebook("week/lesson", "size = 2")
    assert "would replace" in run(".", "--out", "week").stderr


@pytest.mark.parametrize(("minor", "cell_id"), [(0, None), (4, None), (5, None), (5, "twice")])
def test_cells_without_an_id_of_their_own_give_the_same_bytes(
    minor, cell_id, run, write_notebook, tmp_path
):
    lesson = write_notebook("lesson", "size = 2", "pass", "pass")
    content = json.loads(lesson.read_text(encoding="utf-8")) | {"nbformat_minor": minor}
    for cell in content["cells"]:
        del cell["id"]
        cell.update({"id": cell_id} if cell_id else {})
    lesson.write_text(json.dumps(content), encoding="utf-8")
    for out in "ab":
        assert run(lesson, "-p", "size", 3, "--out", out).returncode == 0
    assert (tmp_path / "a/lesson.ipynb").read_bytes() == (tmp_path / "b/lesson.ipynb").read_bytes()
    nbformat.validate(json.loads((tmp_path / "a/lesson.ipynb").read_text(encoding="utf-8")))


def test_a_notebook_starts_with_nothing_imported_and_may_use_an_output_widget(write_notebook):
    first = "import sys\nassert not {'numpy', 'matplotlib'} & set(sys.modules)"
    widget = "import ipywidgets\nwith ipywidgets.Output():\n    print('inside')"
    assert execute(Notebook.read(write_notebook("lesson", first, widget)), {}).error == ""
