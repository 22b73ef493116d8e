"""The wheel, in an environment of its own outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_an_installed_wheel_carries_the_course_and_runs_it(tmp_path, monkeypatch):
    def run(*command, cwd=tmp_path):
        result = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    listing = run(sys.executable, "-m", "mlfound_utils", "list")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    # It brings its own pip, since an environment made by uv has none.
    venv.create(tmp_path / "env", symlinks=os.name != "nt", with_pip=True)
    paths = sysconfig.get_paths("venv", vars={"base": tmp_path / "env"})
    python, packages = shutil.which("python", path=paths["scripts"]), Path(paths["purelib"])
    run(python, "-m", "pip", "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl"))
    mlfound = shutil.which("mlfound", path=paths["scripts"])
    # The dependencies are borrowed, so that the test downloads nothing.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="locale")

    assert (tmp_path / "env/etc/jupyter/jupyter_server_config.d/mlfound.json").is_file()
    where = run(python, "-c", "from mlfound_utils.resources import DATA; print(DATA)")
    assert Path(where.strip()).is_relative_to(packages.resolve())
    assert run(mlfound, "list") == listing
    run(mlfound, "copy", "course", "--without-solutions")
    run(mlfound, "run", "course/2-linear-models/polynomialcurvefitting.ipynb", "index")
    assert (tmp_path / "build/polynomialcurvefitting-figures/figure-01.png").is_file()

    installed = packages / "mlfound_utils/notebooks/index.ipynb"
    before = installed.stat().st_mtime_ns
    for chosen in ([], ["index"], [installed]):
        refusal = subprocess.run([mlfound, "run", *chosen, "--in-place"], capture_output=True)
        assert (refusal.returncode, b"installed package" in refusal.stderr) == (2, True)
    assert installed.stat().st_mtime_ns == before
