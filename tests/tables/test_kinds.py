"""What a column's values make of it, and how the user overrules that."""

import numpy as np
import pandas as pd
import pytest

from mlfound_utils.tables import Table

N = 120
rng = np.random.default_rng(0)
X, Y = rng.normal(size=(2, N))
AMOUNTS = rng.choice(np.arange(1000, 9999), N, replace=False)


def repeated(*labels):
    return np.resize(labels, N)


def with_strays(values, *strays):
    return [*map(str, values[:5]), *strays, *map(str, values[5 + len(strays) :])]


LABELS = [
    ["<=50K", ">50K"],
    ["1Fam", "2fmCon", "Duplex"],
    ["1Story", "2Story"],
    ["36 months", "60 months"],
    ["0", "1", "2", "3+"],
    ["2", "4", "more"],
    ["0-4", "5-9", "10-14", "15-19"],
    ["10-19", "11-20"],
    ["1. Never", "2. Married"],
    ["Market 1", "Market 2", "Junior 2"],
    ["1.2.3", "1.2.4", "2.0.1"],
    ["May", "June"],
    ["1/2", "2/2"],
    [f"{10**k:,}+" for k in range(8)],
    [f"{k}th" for k in range(4, 34)],
    [f"Level {k}" for k in range(30)],
]


@pytest.mark.parametrize("labels", LABELS, ids=lambda labels: labels[-1])
def test_repeated_labels_are_categories_whatever_their_digits(labels, pose):
    problem = pose({"c": repeated(*labels), "y": repeated(*labels)[::-1]})
    assert problem.categories == ["c"] and set(problem.classes) == set(labels)


@pytest.mark.parametrize("name", ["amount paid", "valid", "index", "no", "row", "date", "id count"])
def test_a_name_alone_discards_no_numbers(name, pose):
    assert pose({name: AMOUNTS, "x": X, "y": Y}).X[name].tolist() == AMOUNTS.tolist()


LEFT_OUT = {
    "id": AMOUNTS,
    "shop_id": repeated(1, 2, 3),
    "CustomerId": AMOUNTS,
    "parcel": [f"{k:06}" for k in AMOUNTS],
    "ticket": [f"PC {k}" if place % 4 == 0 else k for place, k in enumerate(AMOUNTS)],
    "seat": [f"{k // 6}{'ABCDEF'[k % 6]}" for k in range(N)],
    "version": [f"1.{k // 9}.{k % 9}" for k in range(N)],
    "remark": [f"{k} of them came late to the party" for k in AMOUNTS],
    "order": range(1, N + 1),
    "one twice": [1, *range(1, N)],
    "index": repeated(*range(70)),
    "rownames": np.sort(AMOUNTS),
    "hashed": [f"#{k}" for k in range(N)],
    "countdown": range(N, 0, -1),
    "shuffled": rng.permutation(N),
    "with gaps, in two runs": np.roll(np.sort(rng.choice(N + 30, N, replace=False)), 40),
    "sold": pd.date_range("2024-01-01", periods=N).strftime("%d/%m/%Y"),
    "day": pd.date_range("2024-01-01", periods=N).strftime("%Y%m%d"),
}


@pytest.mark.parametrize("name", LEFT_OUT)
def test_codes_counters_and_dates_are_left_out_until_the_user_keeps_them(name, pose):
    columns, tidy = {name: LEFT_OUT[name], "x": X, "y": Y}, name.lower()
    problem = pose(columns)
    (note,) = [note for note in problem.notes if repr(tidy) in note]
    assert list(problem.X) == ["x"] and note.startswith("Left out")
    assert pose(columns, categorical=name).categories == [tidy]
    if name not in ("version", "remark", "sold"):
        assert "numeric" in note and pose(columns, numeric=[name]).numbers == [tidy, "x"]


@pytest.mark.parametrize(
    "values", [range(1900, 1900 + N), np.sort(AMOUNTS), np.arange(N) / 4, np.arange(N) % 24]
)
def test_years_sorted_amounts_and_hours_count_no_rows(values, pose):
    assert pose({"v": values, "x": X, "y": Y}).numbers == ["v", "x"]


def test_a_counter_stays_if_it_is_the_only_input(pose):
    others = {"name": [f"n{k}" for k in AMOUNTS], "constant": 1}
    assert pose({"": range(N), "height": range(58, 58 + N), **others, "y": Y}).numbers == ["height"]
    assert pose({"step": range(N), "x": X, "y": Y}, columns=["step"]).numbers == ["step"]


@pytest.mark.parametrize(
    ("form", "unit"),
    [
        ("{} kg", "kg"),
        ("${}", "$"),
        ("{}%", "%"),
        ("{} m2", "m2"),
        ("EUR {}", "EUR"),
        ("{}°C", "°C"),
    ],
)
def test_one_unit_throughout_is_dropped_with_a_note(form, unit, pose):
    values = X.round(1)
    text = [form.format(value) for value in values]
    problem = pose({"v": text, "y": text})
    assert problem.X["v"].tolist() == problem.t.tolist() == values.tolist()
    assert f"Dropped the unit {unit!r} from 'v'" in " ".join(problem.notes)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (["0", "0", "0", "$4.99", "$0.99"], [0, 0, 0, 4.99, 0.99]),
        ([f"Rs.{k}" for k in (450, 700)], [450, 700]),
        (["1 hr", *[f"{k} hrs" for k in range(2, 8)]], range(1, 8)),
        ([f"{k} kg/m^2" for k in range(8)], range(8)),
    ],
)
def test_units_as_people_write_them(text, values, pose):
    assert pose({"v": repeated(*text), "y": Y}).X["v"].tolist() == repeated(*values).tolist()


DIRTY = {
    "word": with_strays(AMOUNTS, "twelve"),
    "censored": with_strays(X, "<0.5", "<0.5", "see note"),
    "signs": with_strays(AMOUNTS, *[f"{k}-" for k in range(40)]),
    "units": with_strays([f"{k} kg" for k in AMOUNTS], "300 g"),
}


def test_every_dirty_quantity_is_named_in_one_message(pose):
    with pytest.raises(ValueError) as error:
        pose(DIRTY | {"doubt": repeated("980", "1,250"), "x": X, "y": Y})
    *faults, remedies = str(error.value).splitlines()
    places = [f"Column {name!r}, row 7" for name in DIRTY] + ["Column 'doubt', row 3"]
    assert [fault.split(":")[0] for fault in faults] == places
    assert "numeric" in remedies and "categorical" in remedies and "decimal" in faults[-1]


def test_numeric_makes_gaps_of_strays_and_says_so(pose):
    columns = DIRTY | {"children": repeated("0", "1", "2", "3+"), "level": repeated("L 1", "L 2")}
    problem = pose(columns | {"y": Y}, numeric=",".join(columns))
    assert problem.X.isna().sum().tolist() == [1, 3, 40, 1, N / 4, 0]
    assert problem.X.loc[1].tolist() == [AMOUNTS[1], X[1], AMOUNTS[1], AMOUNTS[1], 1, 2]
    assert "'censored', row 7: '<0.5' is a stray value (3 in all)" in " ".join(problem.notes)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"numeric": ["town"]}, "Column 'town', row 2"),
        ({"numeric": ["x"], "categorical": ["X"]}, "both numeric and categorical"),
        ({"numeric": ["z"]}, "Each of numeric"),
    ],
)
def test_an_impossible_override_is_refused(options, cause, pose):
    with pytest.raises(ValueError, match=cause):
        pose({"town": repeated("Faro", "Beja"), "x": X, "y": Y}, **options)


def test_categorical_keeps_the_label_na_but_not_among_numbers(pose):
    regions = {"x": X, "y": repeated("EU", "NA", "APAC", "")}
    assert "name the target in categorical" in pose(regions).notes[0]
    problem = pose(regions, categorical=["y"])
    assert (problem.classes, len(problem.t)) == (["APAC", "EU", "NA"], 90)
    assert pose({"x": X, "y": repeated("1", "NA", "2")}, categorical=["y"]).classes == ["1", "2"]


def test_a_counter_is_still_read_as_numbers(saved):
    table = Table.read(saved(pd.DataFrame({"x": X, "y": Y}).to_csv(index_label="step")), "y")
    assert table.kinds["step"] == "identifier" and table.features["step"].tolist() == [*range(N)]
