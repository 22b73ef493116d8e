import os

import matplotlib
import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from hypothesis import settings
from solutions import run_lesson

# The tests read a command's output as UTF-8, which a pipe on Windows would not be.
os.environ["PYTHONIOENCODING"] = "utf-8"
matplotlib.use("agg")
settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def write_notebook(tmp_path):
    """Write an unexecuted notebook from code cells, of which the first holds the parameters."""

    def write(name, *sources):
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        cells[0].metadata.tags = ["parameters"]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        path = tmp_path / f"{name}.ipynb"
        path.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
        return path

    return write


@pytest.fixture
def finite_differences():
    """Central differences of ``function()`` in each entry of an array that it reads."""

    def differentiate(function, point, step=1e-6):
        columns = []
        for index in np.ndindex(point.shape):
            centre = point[index]
            point[index] = centre + step
            above = np.array(function())
            point[index] = centre - step
            columns.append((above - function()) / (2 * step))
            point[index] = centre
        return np.reshape(columns, point.shape + columns[0].shape)

    return differentiate


@pytest.fixture
def run_cells(monkeypatch, tmp_path):
    """Run a notebook's code in this process, with other parameters, perhaps only in part."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))
    with matplotlib.rc_context():
        yield run_lesson
