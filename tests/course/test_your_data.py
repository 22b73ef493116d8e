"""The your-data notebook, run as a user runs it, and the plumbing behind it."""

import csv
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import load_diabetes
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlfound_utils.comparison import OutOfFold, Problem, Subsampled, cross_validate
from mlfound_utils.linear import BayesianLinearRegression, LogisticRegression
from mlfound_utils.resources import DATA
from mlfound_utils.runner.catalogue import select
from mlfound_utils.tables import Table

PREDICTIONS, NEW_ROWS = "your-data-predictions.csv", "your-data-new-rows.csv"
(NOTEBOOK,) = select(["your-data"])
X = np.random.default_rng(1).normal(size=60)


def run(folder, *options, **parameters):
    settings = [word for pair in parameters.items() for word in ("-p", *map(str, pair))]
    command = [sys.executable, "-m", "mlfound_utils", "run", "your-data", *settings, *options]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def shown(folder, kind="text/plain"):
    cells = nbformat.read(folder / "your-data.ipynb", as_version=4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    bundles = [out.get("data") or {"text/plain": out.text} for out in outputs]
    return "\n".join(bundle.get(kind, "") for bundle in bundles)


def written(folder):
    with (folder / PREDICTIONS).open(encoding="utf-8-sig", newline="") as file:
        return pd.DataFrame(csv.DictReader(file))


def test_a_messy_regression_gives_a_prediction_for_each_row(tmp_path, rng):
    area, town = rng.uniform(30, 200, 150), rng.choice(["Faro", "Évora", "Braga"], 150)
    price = 1e200 * (area + 50 * (town == "Faro") + rng.normal(size=150))
    town[5], price[[0, 70]], area[9] = "Beja", np.nan, np.nan
    others = {"id": range(150), "sold": "2024-05-01", "floors": 1, "notes": "", "tax": price / 10}
    pd.DataFrame({"area": area, "town": town, **others, "Price": price}).to_csv(
        tmp_path / "my.csv", index=False
    )
    chosen = "area,town,id,sold,floors,notes"
    result = run(
        tmp_path, "--out", "out", path="my.csv", target="price", columns=chosen, kernel_rows=60
    )
    assert result.returncode == 0, result.stdout

    text = shown(tmp_path / "out")
    for phrase in [
        "Read 150 rows and 8 columns from my.csv.",
        "the target is missing: 2.",
        "The task is regression",
        "left out: it names rows",
        "left out: dates",
        "left out: constant",
        "left out: no values",
        "left out: not in columns",
        "Subsample: Gaussian process was fitted to 60",
        "The 95% intervals hold",
        "✓ every model could be fitted",
        "✓ the best model beats the baseline",
    ]:
        assert phrase in text
    lines = written(tmp_path / "out")
    assert lines["row"].tolist() == [str(row) for row in range(2, 152)]
    assert np.flatnonzero(lines["fold"] == "").tolist() == [0, 70]
    assert set(lines["fold"]) == {"", *"12345"}
    truth = 1e200 * (area + 50 * (town == "Faro"))
    assert np.abs(lines["prediction"].astype(float) - truth).drop([5, 9]).max() < 10e200


def test_names_and_labels_stay_text_in_a_classification(tmp_path, rng):
    x = rng.normal(size=120)
    labels = np.array(["$x_{$", "<b>", "=1+1"])[np.digitize(x, [-0.5, 0.5])]
    labels[3] = "日本"
    frame = pd.DataFrame({"<i>": x, "=2+2": rng.choice(["$", ""], 120), "$y_{$": labels})
    frame.to_csv(tmp_path / "my.csv", index=False)
    result = run(tmp_path, path="my.csv", target="$y_{$")
    assert result.returncode == 0, result.stdout

    text, html = shown(tmp_path / "build"), shown(tmp_path / "build", "text/html")
    assert "Warning: '<i>' alone predicts" in text and "✗ no column predicts" in text
    assert "The task is classification" in text and "hard to learn: '日本'" in text
    assert "✓ every model could be fitted" in text
    assert "&lt;b&gt;" in html and "<b>" not in html and "<i>" not in html
    assert len(list((tmp_path / "build/your-data-figures").iterdir())) == 4
    lines = written(tmp_path / "build")
    assert lines["actual"].tolist() == [label.replace("=", "'=") for label in labels]
    assert set(lines["prediction"]) == {"$x_{$", "<b>", "'=1+1"}
    assert np.mean(lines["actual"] == lines["prediction"]) > 0.9


@pytest.fixture
def houses(tmp_path, rng):
    area, town = rng.uniform(30, 200, 200), rng.choice(["Faro", "Évora", "Braga"], 200)
    price = 1000 * (area + 100 * (town == "Faro") + rng.normal(size=200))
    frame = pd.DataFrame(
        {"Noise": rng.normal(size=200), "Area": area, "Town": town, "Price": price}
    )
    frame.to_csv(tmp_path / "my.csv", index=False)
    return frame


def test_new_rows_are_predicted_to_a_file_of_their_own(houses, tmp_path):
    text = "For sale\n\nTOWN;agent;AREA;noise\nFaro;A;100,5;0\n\nBraga;B;50;0\nBeja;C;50;\n"
    (tmp_path / "new.csv").write_text(text, encoding="utf-8")
    result = run(tmp_path, path="my.csv", target="price", new_rows="new.csv")
    assert result.returncode == 0, result.stdout
    lines = pd.read_csv(tmp_path / "build" / NEW_ROWS)
    assert list(lines) == ["row", "prediction", "predictive_sd"][: lines.shape[1]]
    assert lines["row"].tolist() == [4, 6, 7]
    np.testing.assert_allclose(lines["prediction"][:2], [200_500, 50_000], atol=1000)
    assert 50_000 < lines["prediction"][2] < 150_000
    text = shown(tmp_path / "build")
    assert "'Beja'" in text and "e+0" not in text


def test_the_final_model_takes_a_raw_table_and_says_what_matters(houses, run_cells):
    lesson = run_cells(
        NOTEBOOK, {"path": "my.csv", "target": "price", "columns": "noise,area,town"}
    )
    model = pickle.loads(pickle.dumps(lesson["model"]))
    assert np.std(model.predict(houses.iloc[:, ::-1]) - houses["Price"]) < 1200
    # Shuffling a term of a sum leaves an error of √2 times its standard deviation.
    terms = {"area": houses["Area"], "town": 100 * (houses["Town"] == "Faro"), "noise": [0]}
    for name, term in terms.items():
        assert lesson["importance"][name] == pytest.approx(1414 * np.std(term), rel=0.15, abs=100)

    problem, bayesian = lesson["problem"], lesson["pipelines"]["Bayesian linear regression"]
    said = problem.predict(bayesian.fit(problem.X, problem.y), houses)
    np.testing.assert_allclose(said["predictive_sd"], 1000, rtol=0.15)


@pytest.mark.parametrize("n_rows", [31, 100, 442, 100_000])
@pytest.mark.parametrize(("coverage", "mark"), [(0.87, "✗"), (0.95, "✓")])
def test_intervals_that_hold_87_per_cent_fail(n_rows, coverage, mark, run_cells, capsys):
    (cell,) = [c.source for c in NOTEBOOK.content.cells if "Check the promises" in c.source]
    lesson = run_cells(NOTEBOOK, {}, until="setup(seed)")
    ones, stated = np.ones(n_rows), np.array([0.95])
    state = {"tested": "m", "regression": True, "unit": 1, "digits": "g", "misses": ones}
    state |= {"results": {"m": OutOfFold(ones)}, "offers": {"m": ones}, "stated": stated}
    noise = np.sqrt(stated * (1 - stated) / n_rows)
    exec(cell, lesson | state | {"observed": np.array([coverage]), "noise": noise})
    assert f"{mark} their coverage is within" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"output_dir": "my.csv/out"}, "output_dir must be a folder"),
        ({"new_rows": "absent.csv"}, "new_rows must be a file"),
        ({"new_rows": "short.csv"}, "No column is named 'town'"),
        ({"path": PREDICTIONS}, "would replace the input"),
        ({"new_rows": PREDICTIONS}, "would replace the input"),
        ({"new_rows": NEW_ROWS}, "would replace the input"),
    ],
)
def test_a_bad_file_or_folder_is_refused_before_any_fit(parameters, cause, houses, run_cells):
    for name in (PREDICTIONS, NEW_ROWS):
        houses.to_csv(name)
    houses.drop(columns="Town").to_csv("short.csv")
    settings = {"path": "my.csv", "target": "price", "output_dir": "."} | parameters
    with pytest.raises(ValueError, match=cause):
        run_cells(NOTEBOOK, settings, until="Table.read(")


def test_predictions_that_excel_holds_open_are_refused_before_any_fit(run_cells, monkeypatch):
    def held_open(path, *arguments, **options):
        if path.name == PREDICTIONS:
            raise PermissionError(13, "Permission denied")
        return usual(path, *arguments, **options)

    Path(PREDICTIONS).touch()
    usual = Path.open
    monkeypatch.setattr(Path, "open", held_open)
    with pytest.raises(ValueError, match="open in another program"):
        run_cells(NOTEBOOK, {"output_dir": "."}, until="Table.read(")


def test_a_file_past_the_limit_is_refused_and_nothing_is_written(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(101_000_000)
    result = run(tmp_path, path="big.csv", target="y")
    assert result.returncode == 1 and "the limit is 100 MB" in result.stdout
    assert list((tmp_path / "build").iterdir()) == []


@pytest.fixture
def pose(tmp_path):
    def from_columns(y, task="auto", n_folds=5, categorical=(), **columns):
        frame = pd.DataFrame((columns or {"x": np.resize(X, len(y))}) | {"y": y})
        frame.to_csv(tmp_path / "table.csv", index=False)
        table = Table.read(tmp_path / "table.csv", "y", categorical=categorical)
        return Problem.pose(table, task, n_folds=n_folds)

    return from_columns


def regressor(model):
    pipeline = make_pipeline(StandardScaler(), model)
    return TransformedTargetRegressor(pipeline, transformer=StandardScaler())


def test_the_default_table_is_scikit_learns_diabetes():
    expected = np.column_stack(load_diabetes(return_X_y=True, scaled=False))
    np.testing.assert_allclose(pd.read_csv(DATA / "diabetes.csv"), expected)


@pytest.mark.parametrize(
    ("y", "task", "classes"),
    [
        (X, "auto", []),
        (range(60), "auto", []),
        ([0.5, 1.5, 2.5] * 20, "auto", []),
        ([0, 1] * 30, "auto", [0, 1]),
        ([0, 1] * 30, "regression", []),
        ([10, -1, 2] * 20, "auto", [-1, 2, 10]),
        ([0.5, 1, 2.5] * 20, "classification", [0.5, 1, 2.5]),
        (["no", "yes"] * 30, "auto", ["no", "yes"]),
    ],
)
def test_the_task_follows_the_target_unless_it_is_given(y, task, classes, pose):
    assert repr(pose(y, task).classes) == repr(classes)


@pytest.mark.parametrize(
    ("y", "options", "cause"),
    [
        (X[:9], {}, "a value in 9 rows"),
        ([""] * 60, {}, "a value in 0 rows"),
        ([3] * 60, {}, "is always 3"),
        (["a"] * 60, {}, "is always 'a'"),
        (["a"] * 59 + ["b"], {}, "too few of them occur twice"),
        (X, {"task": "classification"}, "60 classes in 60 rows"),
        (["a", "b"] * 30, {"task": "regression"}, "holds categories"),
        (["2024-05-01", "2024-05-02"] * 30, {}, "holds dates"),
        (X, {"task": "guess"}, "task must be one of"),
        (X, {"id": range(60), "k": 1}, r"No column can serve.*'id'.*'k': constant"),
        (X[:19], {"c": [*"abcde", *[""] * 14]}, "like an identifier"),
        (X[:10], {f"x{j}": X[:10] for j in range(1001)}, "1,001 inputs"),
    ],
)
def test_a_table_that_allows_no_comparison_is_refused(y, options, cause, pose):
    with pytest.raises(ValueError, match=cause):
        pose(y, **options)


def test_a_tiny_table_gets_fewer_folds(pose):
    assert len(set(pose(X[:10], n_folds=20).folds)) == 10
    assert len(set(pose(list("aaabbbccde")).folds)) == 3


def test_many_classes_are_bounded(pose, rng):
    labels = [f"class {k}" for k in rng.integers(50, size=800)]
    problem = pose(labels)
    assert (len(problem.classes), problem.classes[-1]) == (30, "(other)")
    results, _ = cross_validate({"baseline": DummyClassifier()}, problem)
    assert problem.per_row(results["baseline"])["actual"].tolist() == labels


def test_out_of_fold_predictions_are_scikit_learns(pose, rng):
    problem, model = pose(X + rng.normal(size=60)), regressor(BayesianLinearRegression())
    expected = cross_val_predict(model, problem.X, problem.t, cv=PredefinedSplit(problem.folds))
    results, notes = cross_validate({"model": model}, problem)
    np.testing.assert_allclose(results["model"].prediction, expected)
    assert notes == []


def test_standard_deviations_are_in_the_targets_units(pose, rng):
    problem = pose(1000 * (5 + X + rng.normal(size=60)))
    model = regressor(Subsampled(BayesianLinearRegression(), 100))
    held = problem.folds == 0
    unscaled = BayesianLinearRegression().fit(problem.X[~held], problem.t[~held])
    np.testing.assert_allclose(
        cross_validate({"model": model}, problem)[0]["model"].std[held],
        unscaled.predict(problem.X[held], return_std=True)[1],
        rtol=1e-5,
    )


def test_a_class_that_training_lacks_has_probability_zero(pose):
    problem = pose(["a", *np.where(X[1:] > 0, "b", "c")])
    result = cross_validate({"model": LogisticRegression()}, problem)[0]["model"]
    assert result.probabilities[0, 0] == 0
    assert np.mean(result.prediction == problem.t) > 0.85


def test_a_model_that_fails_or_warns_is_reported_and_the_rest_go_on(pose):
    class Wary(DummyRegressor):
        def fit(self, X, y):
            warnings.warn("Careful.", stacklevel=1)
            return super().fit(X, y)

    models = {"broken": BayesianLinearRegression(prior_precision=-1), "wary": Wary()}
    results, notes = cross_validate({n: regressor(m) for n, m in models.items()}, pose(X))
    assert list(results) == ["wary"]
    assert notes[0].startswith("Left out broken, which failed: ValueError: prior_precision")
    assert notes[1:] == ["Warning from wary: Careful."]


def test_a_subsample_keeps_a_rare_class():
    y = np.arange(5000) == 4321
    model = Subsampled(DummyClassifier(), 50, random_state=0).fit(np.zeros((5000, 1)), y)
    assert len(set(model.rows_)) == 50 and 4321 in model.rows_
