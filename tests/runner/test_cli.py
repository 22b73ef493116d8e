import json
import subprocess
import sys

import nbformat
import psutil
import pytest
from click.testing import CliRunner

from mlfound_utils.runner.cli import main

PARAMETERS = "size = 2\nrate = 0.5\nfast = True\nwidths = [1, 2]\nlabel = 'a'"
CLAIM = "print('✓' if size == 2 else '✗', 'the size is two')"
FIGURE = """
import matplotlib.pyplot as plt
from mlfound_utils.display import slider
def draw(slope=1):
    return plt.subplots()[1].axline((0, 0), slope=slope).figure
slider(draw, slope=range(3))
"""
# The worker is outside the kernel's group of processes, as all are on Windows.
WAIT_WITH_A_WORKER = """
import os, pathlib, subprocess, sys, time
sleep = [sys.executable, "-c", "import time; time.sleep(200)"]
for pid in (os.getpid(), subprocess.Popen(sleep, start_new_session=True).pid):
    pathlib.Path(f"{pid}.pid").touch()
time.sleep(200)
"""
# The signal arrives in another thread and so ends no wait, which is how Windows delivers Ctrl-C.
INTERRUPTED = """
import glob, signal, threading, time
from mlfound_utils.runner.cli import main
def interrupt():
    while len(glob.glob("*.pid")) < 4:
        time.sleep(0.1)
    signal.raise_signal(signal.{})
# A test run in the background inherits an ignored SIGINT.
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt, daemon=True).start()
main()
"""


def test_list_shows_notebooks_and_parameters():
    listing = CliRunner().invoke(main, ["list"]).output
    assert "polynomialcurvefitting\n    seed = 0\n    n_points = 20" in listing


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["perceptrom"], "perceptron"),
        (["-p", "sise", "1"], "fast, label, rate, size, widths"),
        (["-p", "size", "1.5"], "size of lesson must be a whole number"),
        (["-p", "rate", "nan"], "a finite number"),
        (["-p", "fast", "maybe"], "true or false"),
        (["-p", "widths", "[1, x]"], "a list, each item a whole number"),
        (["-p", "size", "3", "--in-place"], "takes no parameters"),
        (["--out", "."], "would replace"),
        (["--out", "notes.txt/results"], "Cannot write"),
        (["notes.txt"], "Cannot read"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(
    arguments, message, write_notebook, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("not a notebook", encoding="utf-8")
    lesson = write_notebook("lesson", PARAMETERS, "open('ran', 'w')")
    result = CliRunner().invoke(main, ["run", str(lesson), *arguments])
    assert result.exit_code == 2
    assert message in result.output
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lesson.ipynb", "notes.txt"]


def test_parameters_arrive_typed_and_a_claim_they_break_is_only_reported(
    run, write_notebook, tmp_path
):
    lesson = write_notebook(
        "lesson", PARAMETERS, "print([rate, fast, widths, label])", CLAIM, FIGURE
    )
    values = {"size": 3, "rate": "-1e-3", "fast": "false", "widths": "[4,5]", "label": "07 é"}
    settings = [word for item in values.items() for word in ("-p", *item)]
    result = run(lesson, *settings, "--out", "{odd} folder")
    assert result.returncode == 0
    assert "0/1" in result.stdout
    assert "lesson: ✗ the size is two" in result.stdout
    out = tmp_path / "{odd} folder"
    assert "[-0.001, False, [4, 5], '07 é']" in (out / "lesson.ipynb").read_text(encoding="utf-8")
    assert (out / "lesson-figures" / "figure-01.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("1 / 0", "bad failed in code cell 2:\n    1 / 0\n  ZeroDivisionError"),
        ("import sys; sys.exit(0)", "bad failed in code cell 2"),
        ("import os; os._exit(1)", "bad failed in code cell 2"),
        ("print('✗ a false claim')", "bad: ✗ a false claim"),
    ],
)
def test_a_failure_is_named_and_harms_nothing_else(source, message, run, write_notebook, tmp_path):
    bad = write_notebook("bad", PARAMETERS, source, "pass")
    earlier = write_notebook("build/bad", "earlier = True")
    before = earlier.read_bytes()
    result = run(bad, write_notebook("good", PARAMETERS, CLAIM), "-j", 1)
    assert result.returncode == 1
    assert message in result.stdout
    assert earlier.read_bytes() == before
    assert "✓ the size is two" in (tmp_path / "build/good.ipynb").read_text(encoding="utf-8")


def test_refreshing_twice_changes_no_byte(run, write_notebook):
    lesson = write_notebook("lesson", PARAMETERS, "print(1, flush=True); print(2)", FIGURE)
    assert run(lesson, "--in-place").returncode == 0
    first = lesson.read_bytes()
    assert run(lesson, "--in-place").returncode == 0
    assert lesson.read_bytes() == first
    assert b"image/png" in first
    assert b"widget" not in first


def test_a_kernel_registered_by_the_user_does_not_win(run, write_notebook, tmp_path, monkeypatch):
    spec = tmp_path / "jupyter/kernels/python3/kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text(
        json.dumps({"argv": ["false"], "display_name": "mine", "language": "python"}),
        encoding="utf-8",
    )
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    assert run(write_notebook("lesson", PARAMETERS)).returncode == 0


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("interruption", ["SIGINT", "SIGTERM"])
def test_an_interruption_leaves_the_sources_and_no_kernel(interruption, write_notebook, tmp_path):
    lessons = [write_notebook(name, PARAMETERS, WAIT_WITH_A_WORKER) for name in "abc"]
    before = [lesson.read_bytes() for lesson in lessons]
    command = [sys.executable, "-c", INTERRUPTED.format(interruption), "run", *lessons]
    process = subprocess.run([*command, "-j", "2", "--in-place"], cwd=tmp_path, timeout=120)
    assert process.returncode == 130
    assert [is_running(int(path.stem)) for path in tmp_path.glob("*.pid")] == [False] * 4
    assert [lesson.read_bytes() for lesson in lessons] == before


def test_a_run_gives_no_warning_of_its_own(run, write_notebook):
    outcome = run(write_notebook("lesson", PARAMETERS))
    assert (outcome.returncode, "Warning" in outcome.stderr) == (0, False)


def test_output_dir_follows_out_and_is_no_excuse_for_a_broken_claim(run, write_notebook, tmp_path):
    write = "open(f'{output_dir}/result.txt', 'w').close(); print('✗ broken')"
    assert run(write_notebook("lesson", "output_dir = '.'", write), "--out", "mine").returncode == 1
    assert (tmp_path / "mine" / "result.txt").exists()


def test_a_students_wrong_answer_is_no_broken_claim(run, write_notebook, tmp_path):
    lesson = write_notebook("lesson", "seed = 0", "print('✓ a claim')", "print('✗ an answer')")
    notebook = nbformat.read(lesson, as_version=4)
    notebook.cells[-1].metadata.tags = ["feedback"]
    nbformat.write(notebook, lesson)
    result = run(lesson)
    assert (result.returncode, "1/1" in result.stdout) == (0, True)
    assert "✗ an answer" in (tmp_path / "build/lesson.ipynb").read_text(encoding="utf-8")
