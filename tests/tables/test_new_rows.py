"""New rows reach a model as the rows that it learnt from did."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from mlfound_utils.comparison import Problem
from mlfound_utils.linear import LogisticRegression
from mlfound_utils.tables import Table

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def houses(rng):
    area = rng.uniform(30, 200, 90).round(1)
    return pd.DataFrame(
        {
            "Area": [f"{size} m2" for size in area],
            "Town": rng.choice(["Faro", "Évora", "None"], 90),
            "Zone": rng.choice(["020", "030", ""], 90),
            "Sold": rng.choice(["TRUE", "FALSE"], 90),
            "Tax": rng.uniform(500, 5000, 90).round(),
            "y": area + rng.normal(size=90),
        }
    )


@pytest.fixture
def problem(houses, pose):
    return pose(houses, categorical=["zone"])


SAVED = {
    "as it was": lambda rows: rows.to_csv(index=False),
    "reordered": lambda rows: rows.iloc[:, ::-1].to_csv(index=False),
    "upper case": lambda rows: rows.to_csv(index=False).upper().replace("M2", "m2"),
    "semicolons": lambda rows: rows.to_csv(index=False, sep=";").replace(".", ","),
    "other columns": lambda rows: rows.drop(columns="y").assign(z="1 x").to_csv(),
    "no unit": lambda rows: rows.to_csv(index=False, sep="\t").replace(" m2", ""),
}


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("n_rows", [1, 90])
def test_a_second_file_gives_the_inputs_of_the_first(form, n_rows, houses, problem, saved):
    new = problem.layout.read(saved(SAVED[form](houses[:n_rows]), name="new.csv"))
    assert new.index.tolist() == list(range(2, n_rows + 2))
    np.testing.assert_array_equal(problem.layout(new), problem.layout(problem.X[:n_rows]))


@pytest.mark.parametrize("options", [{}, {"dtype": str, "keep_default_na": False}])
def test_a_table_that_pandas_read_gives_the_same_inputs(options, houses, problem, saved):
    raw = pd.read_csv(saved(houses.to_csv(index=False)), **options).set_axis([7] * 90)
    inputs = pickle.loads(pickle.dumps(problem.layout))(raw)
    np.testing.assert_array_equal(inputs, problem.layout(problem.X))
    assert inputs["area"].tolist() == [float(text[:-3]) for text in houses["Area"]]
    assert pd.crosstab(inputs["town"].to_numpy(), houses["Town"]).gt(0).sum().tolist() == [1] * 3


def test_an_unseen_category_is_named_and_is_none_of_the_seen(houses, problem):
    with pytest.warns(UserWarning, match="'town'.*'Beja'"):
        inputs = problem.layout(houses[:1].assign(Town="Beja"))
    assert inputs["town"][0] not in problem.layout(problem.X)["town"].tolist()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: rows.drop(columns=["Town", "Tax"]), "named 'tax' or 'town'"),
        (lambda rows: rows.assign(Area="12 acres", Tax="low"), "(?s)'area', row 2.*'tax', row 2"),
        (lambda rows: rows.assign(Tax="1,250"), "'1,250' is ambiguous"),
        (lambda rows: rows[:0], "no rows"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(change, cause, houses, problem, saved):
    with pytest.raises(ValueError, match=cause) as error:
        problem.layout.read(saved(change(houses).to_csv(index=False), name="new.csv"))
    assert str(error.value).startswith("In new.csv")


def test_a_column_missing_by_hand_is_named(houses, problem):
    with pytest.raises(ValueError, match="'town'"):
        problem.layout(houses.drop(columns="Town"))


def test_strays_count_as_missing_where_the_user_said_numeric(houses, pose):
    with pytest.warns(UserWarning, match="'low'.*count as missing"):
        inputs = pose(houses, numeric=["tax"]).layout(houses.assign(Tax="low"))
    assert inputs["tax"].isna().all()


@pytest.mark.parametrize("labels", [["no", "yes"], [10, 9], [-0.5, 2]])
def test_rows_without_a_target_get_the_final_models_labels(labels, pose):
    y = np.array(labels * 30, dtype=object)
    y[[2, 5]] = None
    problem = pose({"town": ["Faro", "Beja"] * 30, "y": y})
    encode = OneHotEncoder(sparse_output=False)
    model = make_pipeline(FunctionTransformer(problem.layout), encode, LogisticRegression())
    said = problem.predict(model.fit(problem.X, problem.y), problem.table.features.loc[[2, 5]])
    assert said["prediction"].tolist() == labels and (said["probability"] > 0.9).all()


@pytest.mark.parametrize(
    ("learnt", "new", "value"),
    [("1.5", "1.250", 1.25), ("1,5", "1,250", 1.25), ("1,5", "1.250", None), ("3", "1,250", None)],
)
def test_a_new_number_follows_the_first_files_decimal_mark(learnt, new, value, saved):
    path = saved("x;y\n" + f"{learnt};1\n7;2\n" * 6)
    layout = Problem.pose(Table.read(path, "y")).layout
    path = saved(f"x\tz\n{new}\ta\n", name="new.csv")
    for read in (lambda: layout.read(path), lambda: layout(pd.DataFrame({"x": [new]}))):
        if value:
            assert read()["x"].tolist() == [value]
        else:
            with pytest.raises(ValueError, match="ambiguous"):
                read()
