"""Files as people save them: separators, headers, rows and the spelling of numbers."""

import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlfound_utils.tables import Table, read_table, write_table

CLEAN = "area,town,price\n50.5,Évora,1.25\n,Faro,-3\n72,,4e2\n"
SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "from R": '"area" "town" "price"\n"1" 50.5 "Évora" 1.25\n"2" NA Faro -3\n"3" 72 NA 400',
    "tabs": CLEAN.replace(",", "\t"),
    "quoted decimal commas": CLEAN.replace("50.5", '"50,5"').replace("1.25", '"1,25"'),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r").rstrip(),
    "quotes and spaces": CLEAN.replace("Faro", '"Faro"').replace(",", "\u00a0 , "),
    "upper-case header": CLEAN.replace("area,town,price", "AREA,Town,Price"),
    "empty rows and trailing separators": CLEAN.replace("\n", ",,\n\n,,,,\n"),
    "titles that name the target": "Price\nPrice, by town\n\n" + CLEAN,
    "a title with the other separator": "Price, 2020, by, town\n" + CLEAN.replace(",", ";"),
    **{marker: CLEAN.replace("\n,", f"\n{marker},") for marker in ["NA", "n/a", "None", "?", "-"]},
    "a missing label": CLEAN.replace(",,", ",NULL,"),
}


def one_column(name, values):
    return f"{name};price\n" + "".join(f"{value};1\n" for value in values)


@pytest.mark.parametrize("text", [CLEAN, *SAVED.values()], ids=["clean", *SAVED])
def test_a_file_as_people_save_it_gives_the_clean_result(text, saved):
    features, target = read_table(saved(text), "price")
    assert list(features.drop(columns="unnamed 1", errors="ignore")) == ["area", "town"]
    np.testing.assert_array_equal(features["area"], [50.5, np.nan, 72])
    assert features["town"].cat.categories[features["town"].cat.codes[:2]].tolist() == [
        "Évora",
        "Faro",
    ]
    assert features["town"].isna().tolist() == [False, False, True]
    pd.testing.assert_series_equal(target, pd.Series([1.25, -3, 400], name="price"))


@given(
    numbers=st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1),
    comma=st.booleans(),
)
def test_every_float_is_read_exactly(numbers, comma, tmp_path_factory):
    path, text = tmp_path_factory.getbasetemp() / "floats.csv", one_column("x", [0.5, *numbers])
    path.write_text(text.replace(".", ",") if comma else text, encoding="utf-8")
    assert read_table(path, "price")[0]["x"].tolist() == [0.5, *numbers]


@pytest.mark.parametrize(
    "values",
    [
        ["1", "twelve", "3"],
        ["1", "12 kg", "3"],
        ["1", "inf", "3"],
        ["1", "1e999", "3"],
        ["1 kg", "12 g", "3 kg"],
        ["1.25", "1,250", "3.5"],
        ["0.982", "1,250", "3.5"],
        ["1,25", "1.250", "3,5"],
        ["1.25", "2,5", "3.5"],
        ["980", "1.250", "2.100"],
        ["950", "1,250", "800"],
        ["", "1,250", "2,500"],
    ],
    ids=str,
)
def test_a_dirty_or_ambiguous_value_is_named_with_its_column_and_row(values, saved):
    with pytest.raises(ValueError) as error:
        read_table(saved("Title\n\n" + one_column("size", values)), "price")
    assert str(error.value).startswith(f"Column 'size', row 5: {values[1]!r}")


@pytest.mark.parametrize(
    ("values", "decimal"),
    [
        (["980", "1,250.0", "2,100,000.5"], None),
        (["980", "1.250,0", "2.100.000,5"], None),
        (["980", "1 250", "2 100 000,5"], None),
        (["980", "1'250", "2'100'000.5"], None),
        (["980", "1,250", "2100000.5"], "."),
        (["980", "1.250", "2100000,5"], ","),
        (["$980", "$1.250", "$2100000,5"], ","),
        (["$980", "$1,250", "$2100000.5"], None),
        (["980 €", "1.250 €", "2.100.000,50 €"], None),
    ],
    ids=str,
)
def test_thousands_are_read_where_the_values_or_the_user_show_the_mark(values, decimal, saved):
    features, _ = read_table(saved(one_column("x", values)), "price", decimal=decimal)
    assert features["x"].tolist() == [980, 1250, 2100000.5]


def test_a_point_that_may_group_thousands_is_ambiguous_beside_decimal_commas(saved):
    assert read_table(saved("a;price\n1.5;1.250\n"), "price")[1].tolist() == [1.25]
    with pytest.raises(ValueError, match=r"'1\.250' is ambiguous"):
        read_table(saved("a;price\n1,5;1.250\n"), "price")


def test_options_settle_what_the_file_leaves_open(saved):
    path = saved("a;term;notes;price\n1,250;36 months;1;1\n2,500;60 months;é;2\n", "cp1252")
    options = {"decimal": ",", "categorical": ["Term"], "columns": ["A", "term"]}
    table = Table.read(path, "PRICE", encoding="cp1252", **options)
    assert table.features.to_numpy().tolist() == [[1.25, "36 months"], [2.5, "60 months"]]
    assert (table.kinds["notes"], table.rows) == ("not chosen", [2, 3])
    with pytest.raises(ValueError, match=r"utf-8.*encoding"):
        Table.read(path, "price", **options)


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        *[
            ("when", [text] * 3, "date")
            for text in ["01/02/2024", "1.2.24", "2024-02-01T10:00", "1 Feb 2024", "Feb 1, 2024"]
        ],
        ("sale_date", ["20240201", "20240202", "20240301"], "date"),
        ("Customer ID", ["007", "007", "9"], "identifier"),
        ("PassengerId", ["1", "2", "3"], "identifier"),
        ("who", [f"u{n}" for n in range(30)], "identifier"),
        ("pain", ["none", "mild", "none"], "category"),
        ("sign", ["+", "-", "-"], "category"),
        ("class", ["1st", "2nd", "3rd"], "category"),
        ("age", ["10-19", "20-29", "10-19"], "category"),
    ],
)
def test_text_keeps_its_kind_and_its_spelling(name, values, kind, saved):
    table = Table.read(saved(one_column(name, values)), "price")
    assert table.kinds[name.lower()] == kind
    assert table.features[name.lower()].tolist() == values


def test_a_label_that_equals_the_targets_name_is_no_header(saved):
    assert read_table(saved(",x,y\n0,5,y\n1,6,n\n2,7,y\n"), "y")[1].tolist() == ["y", "n", "y"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Sales, 2020\nArea;Town;Cost\n1,5;a;2,5\n2,5;b;3,5\n", "are: 'Area', 'Town', 'Cost'"),
        ("a,price\n1,5,2\n", "Row 2 has 3 cells"),
        ("a,price\nx,581,94\ny,17,5\n", "Row 2 has 3 cells"),
        ('price,"a\n1,x\n2,"y\n3,z\n', "Row 1 opens a quotation mark"),
        ('a,price\n"1,2","2,447"\n', "'2,447' is ambiguous"),
        ("a,price\n1.5,1.547 €\n", "'1.547 €' is ambiguous"),
        ("a,price\n1,2\nSource: a survey\n", "Row 3 has 1 cells"),
        ('price,a\n1,"x\n2,y\n', "Row 2 opens a quotation mark"),
        ("a,price\nx,1\ny,2\nTotal,3\n", "Row 4 begins with 'Total'"),
        ("a,A,price\n1,2,3\n", "named 'a'"),
        ("a,price\n", "no rows"),
        ("\n", "empty"),
    ],
)
def test_a_broken_file_is_named(text, cause, saved):
    with pytest.raises(ValueError, match=cause):
        read_table(saved(text), "price")


def survey(rng, n_rows=60):
    columns = {"town": rng.choice(["Faro", "Beja"], n_rows), "area": rng.uniform(30, 200, n_rows)}
    return pd.DataFrame(columns | {"note": "ok", "price": rng.uniform(5, 50, n_rows)}).round(2)


@pytest.mark.parametrize("column", range(4))
@pytest.mark.parametrize("second", [11, 50, None])
@pytest.mark.parametrize("quoted", ['"', '"{}'])
def test_stray_quotes_never_merge_rows(column, second, quoted, rng, saved):
    rows = [line.split(",") for line in survey(rng).to_csv(index=False).splitlines()]
    for place in filter(None, [10, second]):
        rows[place][column] = quoted.format(rows[place][column])
    with pytest.raises(ValueError, match=r"^Row 11 .*quot"):
        read_table(saved("\n".join(map(",".join, rows))), "price")


@pytest.mark.parametrize(
    "note",
    ["two\nlines", "Rua Nova 1, 2nd floor,\nFaro, Portugal", '5" nail', "x" * 200_000],
    ids=lambda note: note[:9],
)
def test_a_cell_may_hold_lines_quotes_or_a_novel(note, rng, saved):
    frame = survey(rng).rename(columns={"town": "t" * 200_000})
    frame.loc[[3, 9], "note"] = note
    table = Table.read(saved(frame.to_csv(index=False)), "price")
    assert table.target.tolist() == frame["price"].tolist()
    assert table.features["note"][9] == " ".join(note.split())


@pytest.mark.parametrize(
    "ending",
    [
        "Total sales,{area},,{price}",
        ",{area},,{price}",
        "Summe,,,{price:.0f}",
        "All,115.2,,{price}",
        "Alle,{area},,{price}\nSource: a survey,,,",
        "Alle,{area},,{price}\nMean,115.2,,27.5",
        "Total,,,",
        "Alle,{area},,{price}\nAlle,{area},,{price}" + "\nFaro,50,ok," * 5,
    ],
)
def test_a_row_of_totals_is_known_by_its_values(ending, rng, saved):
    frame = survey(rng)
    text = frame.to_csv(index=False) + ending.format(**frame[["area", "price"]].sum().round(2))
    with pytest.raises(ValueError, match=r"Row 62 .* holds totals"):
        read_table(saved(text), "price")


def test_totals_are_known_at_the_top_and_of_either_sign(rng, saved):
    frame = pd.DataFrame(rng.normal(size=(60, 2)), columns=["x", "price"])
    with pytest.raises(ValueError, match=r"Row 2 .* holds totals"):
        read_table(saved(pd.concat([frame.sum().to_frame().T, frame]).to_csv(index=False)), "price")


@pytest.mark.parametrize(
    "price",
    [
        2.0 ** np.arange(20),
        np.arange(20) - 9.5,
        [0] * 19 + [1],
        [1, -1] * 9 + [1, 1],
        [*range(19), 900],
    ],
    ids=["doubling", "centred", "rare", "signs", "outlier"],
)
def test_data_that_resemble_totals_are_kept(price, rng, saved):
    frame = survey(rng, 20).assign(price=price)
    frame.loc[19, "town"] = "Total Recall"
    assert read_table(saved(frame.to_csv(index=False)), "price")[1].tolist() == list(price)


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("6,148,0,33.6,1\n1,85,2,26.6,0\n8,183,0,23.3,1\n", "1"),
        ("6;33,6;1,5\n1;26,6;0,5\n", "1,5"),
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n7.0,3.2,versicolor\n", "setosa"),
        ("low,small,good\nlow,big,bad\nhigh,small,good\n", "good"),
        ("a,price\n1,2\na,price\n3,4\n", "price"),
        ("1850,3,1990\n1720,2,1985\n", "1990"),
        ("$1850,a,$199\n$1720,b,$198\n", "$199"),
        ("0,0,1\n1,2,0\n", "1"),
    ],
)
def test_a_row_of_data_is_no_header(text, target, saved):
    with pytest.raises(ValueError, match="header"):
        read_table(saved(text), target)


@pytest.mark.parametrize("header", ["0,1,2,3,4,5", "a,b,c,d,2019,2020", "400,450,500,550,600,650"])
def test_numbers_can_be_names(header, saved):
    path = saved(f"{header}\n0,1,2,3,4,5.5\n1,0,7,3,2,6.5\n")
    assert read_table(path, header.split(",")[-1])[1].tolist() == [5.5, 6.5]


def test_a_name_may_be_one_of_its_columns_labels(saved):
    path = saved("smoker,male,age\nsmoker,female,30\nnever,male,40\n")
    assert read_table(path, "smoker")[1].tolist() == ["smoker", "never"]


def test_reviews_of_several_lines_are_no_stray_quotes(saved):
    frame = pd.DataFrame({"review": ["Good, cheap\nThanks, again", "Bad"], "mood": ["up", "down"]})
    assert read_table(saved(frame.to_csv(index=False)), "mood")[1].tolist() == ["up", "down"]


@pytest.mark.parametrize("separator", " ,;\t")
def test_a_header_one_cell_short_lies_above_row_names(separator, rng, saved):
    frame = survey(rng).set_axis(rng.choice(5000, 60, replace=False))
    text = frame.rename(index=str).to_csv(
        sep=separator, index_label=False, quoting=csv.QUOTE_NONNUMERIC
    )
    table = Table.read(saved(text), "price")
    assert table.target.tolist() == frame["price"].tolist()
    assert table.kinds["unnamed 1"] == "identifier" and "one cell short" in table.notes[0]


def test_a_file_past_the_limit_is_refused_unread(saved):
    with (path := saved("\xff", "latin-1")).open("r+b") as file:
        file.truncate(101_000_000)
    with pytest.raises(ValueError, match="limit is 100 MB"):
        read_table(path, "price")


def test_written_text_stays_text_and_numbers_stay_numbers(tmp_path):
    frame = pd.DataFrame({"=name": pd.Categorical(["=1+1", "<b>", None]), "x": [-1.5, 2, np.nan]})
    write_table(frame, tmp_path / "new" / "out.csv")
    with (tmp_path / "new" / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=name", "x"],
            ["'=1+1", "-1.5"],
            ["<b>", "2.0"],
            ["", ""],
        ]


@given(texts=st.lists(st.text('=\r\n",a '), min_size=1))
def test_any_text_is_written_as_one_cell(texts, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "texts.csv"
    write_table(pd.DataFrame({"text": texts, "n": 1}), path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert [row[0].removeprefix("'") for row in csv.reader(file)] == ["text", *texts]
