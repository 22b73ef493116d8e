"""`python tests`, which `make test` calls, on a miniature course with one fault at a time."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mlfound_utils.runner.execution import execute
from mlfound_utils.runner.notebook import Notebook
from mlfound_utils.runner.storage import save_in_place

ROOT = Path(__file__).parents[2]
TESTS = ["tests/__main__.py", "tests/course/test_stored_notebooks.py"]


@pytest.mark.parametrize(
    ("fault", "evidence"),
    [
        (None, "passed"),
        ("changed number", "mismatch 'stdout'"),
        ("broken claim", "test_every_claim_holds"),
        ("unexecuted", "test_it_was_executed_from_the_top"),
    ],
)
def test_each_fault_fails_the_tests(fault, evidence, write_notebook, tmp_path):
    for name in ("pyproject.toml", *TESTS):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    mark = "✗" if fault == "broken claim" else "✓"
    path = write_notebook("notebooks/lesson", "seed = 0", f"print('{mark} it is', 1 / 8)")
    if fault != "unexecuted":
        notebook = Notebook.read(path)
        save_in_place(execute(notebook, {}).result, notebook)
    if fault == "changed number":
        path.write_bytes(path.read_bytes().replace(b"0.125", b"0.126"))
    command = [sys.executable, "tests", "package", "notebooks", "--jobs", "0"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert (result.returncode == 0) == (fault is None), result.stdout
    assert evidence in result.stdout
