"""Programs written against a release keep working, and what it stored still opens."""

import json
import lzma
import pickle
import runpy
import warnings
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import InconsistentVersionWarning

from mlfound_utils import display
from mlfound_utils.runner.catalogue import select

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/interface.json"))
today = SimpleNamespace(**runpy.run_path(str(HERE / "record.py")))

#: Less work for the slow notebooks, with every cell still run.
LIGHTER = {
    "generative-models": {"n_repeats": 3, "n_splits": 2},
    "logisticregression": {"n_repeats": 2, "epochs": 10},
    "polyfitsgd": {"n_datasets": 10, "epochs": 500},
    "nnet-reg": {"n_repeats": 2, "deep_epochs": 100, "shallow_epochs": 100, "wide_epochs": 10},
    "nnet-class": {"n_repeats": 2, "epochs": 5},
    "nnet-overfitting": {"n_repeats": 2, "n_images": 100},
    "nnet-bayesian": {"n_repeats": 3},
    "ntk": {"n_repeats": 3, "widths": [16, 32, 64]},
    "generalization": {"n_repeats": 3, "n_images": 100, "epochs": 10},
}


def interface(release):
    return json.loads((release / "interface.json").read_text(encoding="utf-8"))


def unpacked(path):
    return lzma.decompress(path.read_bytes())


def stored(release):
    with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
        return pickle.loads(unpacked(release / "models.pickle.xz"))


each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


@each_release
def test_every_public_name_still_takes_its_arguments(release):
    released = {name: then for name, then in interface(release).items() if ":" in name}
    assert len(released) > 100
    for name, then in released.items():
        now = today.arguments(today.find(name))
        if then is not None:
            positional = [argument for argument in then if "POSITIONAL" in argument[1]]
            assert now[: len(positional)] == positional, name
            assert [argument for argument in then if argument not in now] == [], name
            added = [argument for argument in now if argument not in then]
            assert all(default or "VAR" in kind for _, kind, default in added), name


@each_release
def test_every_command_flag_and_make_target_remains(release):
    for command, options in interface(release)["commands"].items():
        assert set(options) <= set(today.commands()[command])
    assert set(interface(release)["make"]) <= set(today.make_targets())


@each_release
def test_every_notebook_keeps_its_name_and_parameters(release):
    for name, parameters in interface(release)["notebooks"].items():
        (notebook,) = select([name])
        kinds = {key: type(notebook.defaults[key]) for key in parameters}
        assert kinds == {key: type(default) for key, default in parameters.items()}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("release", "name"),
    [(release, name) for release in RELEASES for name in interface(release)["notebooks"]],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_copied_notebook_still_runs(release, name, run_cells, monkeypatch, capsys):
    sources = json.loads(unpacked(release / "notebook-code.json.xz"))[name]
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    cells[0].metadata.tags = ["parameters"]
    # Drawing without rendering makes the same calls in a fraction of the time.
    monkeypatch.setattr(display, "slider", lambda draw, **choices: draw())
    run_cells(SimpleNamespace(content=SimpleNamespace(cells=cells)), LIGHTER.get(name, {}))
    printed = capsys.readouterr().out
    assert "✓" in printed
    if name not in LIGHTER:
        assert [line for line in printed.splitlines() if line.startswith("✗ ")] == []
    if name == "your-data":
        columns = list(pd.read_csv("build/your-data-predictions.csv"))
        assert columns == ["row", "actual", "prediction", "fold", "predictive_sd"]


each_stored = pytest.mark.parametrize(
    "case",
    [case for release in RELEASES for case in stored(release)],
    ids=lambda case: type(case["model"]).__name__,
)


@each_stored
def test_a_pickled_model_loads_and_says_the_same(case):
    said = today.answers(case["model"], case["inputs"])
    assert case["answers"]
    for name, then in case["answers"].items():
        np.testing.assert_allclose(said[name], then, rtol=1e-9, atol=1e-12, err_msg=name)


@pytest.mark.filterwarnings("ignore")
@each_stored
def test_fitting_again_gives_every_attribute_of_the_release(case):
    model = pickle.loads(pickle.dumps(case["model"]))
    again = [model.fit(*case["data"]), clone(model).fit(*case["data"])] if case["data"] else [model]
    for fitted in again:
        assert set(case["answers"]) <= set(today.answers(fitted, case["inputs"]))
