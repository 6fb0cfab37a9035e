"""Write a table in any supported form, and read the same table back."""

import csv
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mamcr_core.data.choices import Choices
from mamcr_core.data.columns.whole_table import typed_columns
from mamcr_core.data.reading import ReadOptions, read_table, sheet_names
from mamcr_core.errors import InputError

WORDS = ["red", "Zoë", "café", "O'Neil", "north-east", "Größe"]
PHRASES = ["New York", "a, b", "c; d", 'say "hi"', "x|y"]
NAMES = ["age", "Größe", "a*b", "=1+1", "price", "<b>x</b>", "T(°C)", "score", "net_worth"]


def random_table(rng, words=WORDS + PHRASES):
    """Columns as lists, with None for missing. The first is never missing and shows the decimal mark."""
    rows = int(rng.integers(25, 160))
    makers = [
        lambda: rng.normal(0, 5000, rows).round(2).tolist(),
        lambda: rng.integers(0, 3000, rows).tolist(),
        lambda: rng.integers(0, 2, rows).tolist(),
        lambda: rng.uniform(0, 4, rows).round(3).tolist(),
        lambda: rng.choice(rng.choice(words, 3, replace=False), rows).tolist(),
    ]
    names = rng.choice(NAMES, rng.integers(3, 9), replace=False).tolist()
    table = {names[0]: makers[0]()}
    for name in names[1:]:
        table[name] = [None if rng.random() < 0.05 else cell for cell in makers[rng.integers(5)]()]
    return table


def as_rows(table, rng, *, decimal=".", thousands="", blank=""):
    def written(cell, dress):
        if cell is None or isinstance(cell, str):
            return cell or blank
        return dress.format(f"{cell:,}".translate({ord(","): thousands, ord("."): decimal}))

    dresses = rng.choice(["{}", "{}", "{}", "{}%", "€{}"], len(table))
    return [list(map(written, row, dresses)) for row in zip(*table.values(), strict=True)]


def contents(table):
    columns, _ = typed_columns(table, Choices())
    return {
        name: [None if np.isnan(v) else column.levels[int(v)] if column.levels else v for v in column.values.tolist()]
        for name, column in columns.items()
    }


def numbered(table):
    return {f"column {j}": cells for j, cells in enumerate(table.values(), start=1)}


def read(text, **options):
    return contents(read_table(text.encode(), "t.csv", ReadOptions(**options)))


def workbook(**sheets):
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine="openpyxl") as writer:
        for name, rows in sheets.items():
            pd.DataFrame([dict(enumerate(row)) for row in rows]).to_excel(
                writer, sheet_name=name, header=False, index=False
            )
            for row in writer.sheets[name].iter_rows():
                for cell in row:
                    cell.data_type = cell.data_type.replace("f", "s")  # "=1+1" is a name here
    return file.getvalue()


@pytest.mark.parametrize("seed", [*range(60), 197, 598, 661])
def test_delimited_text_reads_back(seed):
    rng = np.random.default_rng(seed)
    table = random_table(rng)
    decimal, thousands = [(".", ""), (".", ","), (",", ""), (",", "."), (",", "\xa0")][rng.integers(5)]
    rows = as_rows(table, rng, decimal=decimal, thousands=thousands, blank=rng.choice(["", "NA", "?", "n/a"]))
    has_header = rng.random() < 0.8
    if rng.random() < 0.3:
        rows.insert(rng.integers(1, len(rows)), [""] * len(table))
    rows = [list(table)] * has_header + rows
    if rng.random() < 0.2:
        rows = [[f" {cell} " for cell in row] for row in rows]
    if rng.random() < 0.3:
        rows = [["", *row, ""] for row in rows]
    if rng.random() < 0.3:
        rows = [["Yearly report"], [], *rows]
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=str(rng.choice(list(",;\t|"))),
        lineterminator=str(rng.choice(["\n", "\r\n", "\r"])),
        quoting=csv.QUOTE_ALL if rng.random() < 0.2 else csv.QUOTE_MINIMAL,
    ).writerows(rows)
    data = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    assert contents(read_table(data, "t.csv")) == (table if has_header else numbered(table))


@pytest.mark.parametrize("seed", range(12))
def test_space_aligned_text_reads_back(seed):
    rng = np.random.default_rng(seed)
    gappy = seed % 2
    table = random_table(rng, [*WORDS, "New York"] if gappy else WORDS)
    rows = [list(table), *as_rows(table, rng, blank="" if gappy else "NA")]
    align = str.ljust if seed % 4 < 2 else str.rjust
    assert read("\n".join("".join(align(cell, 14) for cell in row) for row in rows)) == table


@pytest.mark.parametrize("seed", range(8))
def test_workbooks_and_parquet_read_back(seed):
    table = random_table(np.random.default_rng(seed))
    rows = [[None, *row] for row in [list(table), *zip(*table.values(), strict=True)]]
    data = workbook(Cover=[["Read me"], ["Made in", "May"]], Data=[["Yearly report"], []] * (seed % 2) + rows)
    assert contents(read_table(data, "t.xlsx")) == table
    assert contents(read_table(pd.DataFrame(table).to_parquet(), "t.parquet")) == table


BODY = "".join(f"{'uv'[i % 2]},{i}.5,{i * i}\n" for i in range(1, 7))
CLEAN = "kind,a,b\n" + BODY


@pytest.mark.parametrize(
    "text",
    [
        "sep=,\n" + CLEAN,
        "A title of many words above it\n" + CLEAN.replace(",", " "),
        CLEAN.replace(",", "\t").replace("\t2.5", "\t\t2.5"),
        "```csv\n" + CLEAN + "```\n",
        "Exported,2024-01-15\nRows,6\n\n" + CLEAN,
        "Who,Measures,\n" + CLEAN,
        "kind,a,b\n,kg,m\n" + BODY,
        CLEAN + "Total,24,91\n",
        CLEAN + ",24,91\n",
        CLEAN + "\nSource: our own survey\n",
        CLEAN.replace("v,4.5", "kind,a,b\nv,4.5"),
        "kind,a,b\n" + BODY.replace("\n", ",\n"),
        CLEAN.replace(",", ";").replace("\n", ";;,,\n") + ";;;;,,,\n",
        "".join(f"|{line}|\n" for line in ["kind,a,b", "---,---,---", *BODY.split()]).replace(",", "|"),
        CLEAN.replace(",", " ", 2).replace(",", "   ").replace(".5   ", ".5\t"),
    ],
)
def test_what_surrounds_a_table_is_not_data(text):
    assert read(text) == read(CLEAN)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("country,2019,2020\n" + BODY * 3, ["country", "2019", "2020"]),
        ("0,1,2\n5,6,7.5\n8,2,1\n", ["0", "1", "2"]),
        ("colour,size\nred,big\nblue,big\nred,small\n", ["colour", "size"]),
        ("red,big\nblue,big\nred,small\n", ["column 1", "column 2"]),
        ("1,?,3\n4,5,6\n7,8,9\n", ["column 1", "column 2", "column 3"]),
        ("a,b,\n1,5,6\n2,8,9\n", ["a", "b", "column 3"]),
        ("a,b,,\n1,5,,see note\n2,8,,\n3,9,,\n", ["a", "b", "column 3"]),
        ('"a" "b"\n"1" 5 6\n"2" 8 9\n', ["column 1", "a", "b"]),
        ("text,y\nit was very good,1\nnot at all good,0\nI like it lots,1\n", ["text", "y"]),
        (",a,b\n0,5,6\n1,8,9\n", ["column 1", "a", "b"]),
        ('"a","b"\n"1",5,6\n"2",8,9\n', ["column 1", "a", "b"]),
    ],
)
def test_a_header_is_told_from_data(text, names):
    assert list(read(text)) == names


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$1,200.50", "($3.00)", "-$4", "$-5"], [1200.5, -3, -4, -5]),
        (["1.200,5 €", "3 €", "−4,25 €"], [1200.5, 3, -4.25]),
        (["1'200", "1,23,456", "1.5e3", "１２"], [1200, 123456, 1500, 12]),
        (["12 kg", "3.5 kg", "4kg"], [12, 3.5, 4]),
        (["12 kg", "3 lb", "4 kg"], ["12 kg", "3 lb", "4 kg"]),
        (["10-19", "20-29", "30-39"], ["10-19", "20-29", "30-39"]),
    ],
)
def test_dressed_numbers(cells, numbers):
    assert read("n\ty\n" + "".join(f"{cell}\t1\n" for cell in cells))["n"] == numbers


def test_the_delimiter_and_other_columns_settle_an_ambiguous_number():
    assert read('a,b\n"1,234",1\n"2,500",2\n')["a"] == [1234, 2500]
    assert read("a;b\n1,234;1\n2,500;2\n")["a"] == [1.234, 2.5]
    assert read("a;b\n1,234;1.5\n2,500;2\n")["a"] == [1234, 2500]
    assert read("a;b\n1,234;1\n2,500;2\n", decimal=".")["a"] == [1234, 2500]


def test_each_guess_can_be_overridden():
    assert read(CLEAN, header=False)["column 1"][:2] == ["kind", "v"]
    assert list(read(BODY, header=True)) == ["v", "1.5", "1"]
    assert list(read("p,q,r\n" + CLEAN, header=2)) == ["kind", "a", "b"]
    assert list(read(CLEAN.replace(",", "~"), delimiter="~")) == ["kind", "a", "b"]
    assert read_table("имя,y\nа,1\nб,2\n".encode("cp1251"), "t", ReadOptions(encoding="cp1251")).columns[0] == "имя"
    book = workbook(First=[["a", "b"], [1, 2]], Second=[["c", "d"], [3, 4]])
    assert sheet_names(book) == ("First", "Second")
    assert [read_table(book, "t", ReadOptions(sheet=sheet)).columns for sheet in ("Second", 2)] == [("c", "d")] * 2


def test_the_options_as_used_read_the_same_table():
    data = "Report\n\nkind;a;b\n;kg;m\nu;1,5;2\nv;2,5;3\nu;3;4\n".encode("utf-16")
    table = read_table(data, "t")
    assert replace(table.options, encoding=None) == ReadOptions(delimiter=";", header=3, decimal=",")
    assert contents(read_table(data, "t", table.options)) == contents(table)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (("the kind a b\n" + BODY).replace(",", " ").encode(), "Row 1 has 4 values"),
        (b"a,b,y\n", "header but no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0", "picture"),
        (np.random.default_rng(0).bytes(2000), "not (hold )?text"),
        (b'[{"a": 1, "b": 2}]', "JSON"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"PAR1\0\0 cut short", "damaged"),
        ((CLEAN + 'u,"7,8\n' + BODY).encode(), "quotation mark in row 8"),
        ((CLEAN + "u,1,234.5,8\n" + BODY).encode(), "Row 8 has more cells"),
        ((CLEAN + BODY * 20 + "u,1,2,3,4,5,6,7\n").encode(), "Row 128 has 8 cells"),
        ((CLEAN + "u,8\n" + BODY).replace(",", " ").encode(), "Row 8 has 2 values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_table_names_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_table(data, "t.csv")


def test_a_missing_file_or_sheet_is_named(tmp_path):
    with pytest.raises(InputError, match="cannot be opened"):
        read_table(tmp_path / "absent.csv", "absent.csv")
    with pytest.raises(InputError, match="Its sheets are 'Only'"):
        read_table(workbook(Only=[["a"], [1]]), "t", ReadOptions(sheet="Other"))
