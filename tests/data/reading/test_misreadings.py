"""Ordinary files that a reader could get wrong without a word."""

import datetime as dt
import io

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mamcr_core.catalogue import reading
from mamcr_core.data.choices import Choices
from mamcr_core.data.prepare import prepare
from mamcr_core.data.reading import ReadOptions, read_table
from mamcr_core.errors import InputError
from mamcr_core.facts.table import NoticeKind

X = np.random.default_rng(0).normal(size=60).round(2)
Y = np.arange(60) % 2


def dataset(content, **options):
    data = content.encode() if isinstance(content, str) else content
    return prepare(read_table(data, "file", ReadOptions(**options)), Choices("y"))


def column(found, name):
    j = found.feature_names.index(name)
    feature, values = found.features[j], found.values[:, j]
    return [feature.levels[int(code)] for code in values] if feature.is_category else values.tolist()


def told(found, kind):
    return [notice for notice in found.notices if notice.kind == kind]


def workbook(rows, change=lambda book: None):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(list(row))
    change(book)
    book.save(saved)
    return saved.getvalue()


def parquet(table, **options):
    saved = io.BytesIO()
    pq.write_table(table, saved, **options)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("first", "second", "rows"), [('"', '"', (10, 40)), ('"', '"', (10, 11)), ('"a', 'b"', (5, 6))]
)
def test_two_stray_quotation_marks_are_named(first, second, rows):
    cells = dict(zip(rows, (first, second), strict=True))
    text = "x,colour,y\n" + "".join(f"{X[i]},{cells.get(i, 'red')},{Y[i]}\n" for i in range(60))
    with pytest.raises(InputError, match=f"in row {rows[0] + 2} is closed only in row {rows[1] + 2}"):
        dataset(text)


def test_a_text_of_several_lines_is_one_cell_and_is_counted():
    notes = ["hello\nworld, again" if i == 7 else "fine" for i in range(60)]
    found = dataset(pd.DataFrame({"y": Y, "note": notes}).to_csv(index=False))
    assert column(found, "note") == notes
    assert [each.rows for each in told(found, NoticeKind.LAYOUT)] == [1]


def test_merged_cells_are_filled_but_a_merged_title_and_note_stay_outside():
    regions = [f"region {'ABC'[i // 20]}" for i in range(60)]

    def merge(book):
        for cells in ("A1:C1", "A3:A22", "A23:A42", "A43:A62", "A63:C63"):
            book.active.merge_cells(cells)

    rows = [["Sales by region"], ["region", "x", "y"], *zip(regions, X, Y, strict=True), ["Source: our shops"]]
    assert column(dataset(workbook(rows, merge)), "region") == regions


def test_a_hidden_sheet_is_read_only_when_it_is_named():
    def add_visible(book):
        visible = book.create_sheet("Current")
        for row in [["fresh", "z", "y"], *zip(X, -X, Y, strict=True)]:
            visible.append(row)
        book.active.sheet_state, book.active = "hidden", 1

    content = workbook([["stale", "z", "y"], *zip(X, -X, Y, strict=True)], add_visible)
    assert dataset(content).feature_names == ("fresh", "z")
    assert dataset(content, sheet="Sheet").feature_names == ("stale", "z")


def test_durations_are_hours():
    waits = [dt.timedelta(minutes=150 * i) for i in range(60)]
    hours = pytest.approx([2.5 * i for i in range(60)])
    assert column(dataset(workbook([["waited", "y"], *zip(waits, Y, strict=True)])), "waited") == hours
    for written in (
        list(map(str, waits)),
        pd.to_timedelta(waits),
        [f"{150 * i // 60}:{i % 2 * 3}0" for i in range(60)],
    ):
        assert column(dataset(pd.DataFrame({"waited": written, "y": Y}).to_csv(index=False)), "waited") == hours


@pytest.mark.parametrize("form", ["{},-", "€ {},–", "{}.-", "{},- €", "{},--"])
def test_a_dash_for_no_cents_is_a_price(form):
    prices = [100 + 7 * i for i in range(60)]
    text = pd.DataFrame({"price": map(form.format, prices), "y": Y}).to_csv(index=False)
    assert column(dataset(text), "price") == prices


@pytest.mark.parametrize(
    ("header", "body", "names"),
    [
        (
            "y,Travel?,,Age\nResponse,Bus,Bike,Response",
            "{y},{bus},{bike},{band}",
            ["Travel? Bus", "Travel? Bike", "Age"],
        ),
        ("y,Travel?,,Age\n,Bus,Bike,", "{y},{bus},{bike},{x}", ["Travel? Bus", "Travel? Bike", "Age"]),
        (
            "y,Travel?,,Age\nResponse,Bus,Bike,Open-Ended Response",
            "{y},{i},{x},{x}",
            ["Travel? Bus", "Travel? Bike", "Age"],
        ),
        (
            ",Before,,After,\ny,low,high,low,high",
            "{y},{x},{i},{x},{i}",
            ["Before low", "Before high", "After low", "After high"],
        ),
        ("y,score,score\n,mean,max", "{y},{x},{i}", ["score mean", "score max"]),
        ("y,Age\nResponse,Response", "{y},{band}", ["Age"]),
        ("Survey of May,,printed today\ny,a,b", "{y},{x},{i}", ["a", "b"]),
    ],
)
def test_two_header_rows_are_joined(header, body, names):
    cells = [
        {"y": "yes" if Y[i] else "no", "bus": "Bus" * (i % 3 > 0), "bike": "Bike" * (i % 5 > 1), "x": X[i], "i": i % 7}
        for i in range(60)
    ]
    rows = [body.format(**row, band="young" if row["x"] > 0 else "old") for row in cells]
    table = read_table("\n".join([header, *rows]).encode(), "file")
    assert (table.columns, len(table.frame)) == (("y", *names), 60)


@pytest.mark.parametrize("form", ["text", "often open", "int96"])
def test_a_date_for_never_is_blank_with_a_notice(form):
    every = 3 if form == "often open" else 10
    ends = [
        dt.datetime(9999, 12, 31) if i % every == 0 else dt.datetime(2020, 1, 1) + dt.timedelta(i) for i in range(60)
    ]
    table = pa.table({"end": pa.array(ends, pa.timestamp("us")), "y": Y})
    text = "end,y\n" + "".join(f"{end:%Y-%m-%d},{y}\n" for end, y in zip(ends, Y, strict=True))
    found = dataset(parquet(table, use_deprecated_int96_timestamps=True) if form == "int96" else text)
    days = [np.nan if i % every == 0 else 18_262 + i for i in range(60)]
    assert column(found, "end") == pytest.approx(days, nan_ok=True)
    assert [each.rows for each in told(found, NoticeKind.CELLS)] == [60 // every]


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY", "PLAIN"])
def test_parquet_text_is_read_in_any_encoding_and_in_lists(encoding):
    kinds = ["abc"[i % 3] for i in range(60)]
    table = pa.table({"kind": kinds, "tags": [["p", kind] for kind in kinds], "y": Y})
    found = dataset(parquet(table, row_group_size=25, use_dictionary=False, column_encoding={"kind": encoding}))
    assert column(found, "kind") == kinds and len(set(column(found, "tags"))) == 3


def test_unrelated_measurements_of_a_short_table_are_no_twins():
    frame = pd.DataFrame({"a": np.linspace(0.5, 9, 40), "b": np.sin(np.arange(40)), "y": Y[:40]})
    assert not told(dataset(frame.to_csv(index=False)), NoticeKind.TWINS)
    (twins,) = told(dataset(frame.assign(c=frame.a).to_csv(index=False)), NoticeKind.TWINS)
    assert twins.columns == ("a", "c")


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_typed_number_keeps_its_value_beside_decimal_commas(decimal):
    typed = [round(5.651 + i / 100, 3) for i in range(60)]
    rows = [[number, number if i % 9 == 0 else f"{i},5", f"{i},25", Y[i]] for i, number in enumerate(typed)]
    found = dataset(workbook([["typed", "mixed", "text", "y"], *rows]), decimal=decimal)
    assert column(found, "typed") == typed
    assert column(found, "mixed")[:2] == [5.651, 1.5]


def test_formulas_with_no_stored_value_are_named():
    rows = [[X[i], Y[i], f"=A{i + 2}*2"] for i in range(60)]
    assert dataset(workbook([["x", "y", "z"], *rows])).ignored == {"z": reading.uncalculated(60, first=1)}
    with pytest.raises(InputError, match="stores no value for its formulas"):
        dataset(workbook([["x", "z", "y"], *rows]))


def test_a_label_in_fullwidth_letters_is_the_same_label():
    found = dataset(pd.DataFrame({"c": ["red", "blue", "red", "ｒｅｄ"] * 15, "y": Y}).to_csv(index=False))
    assert found.features[0].levels == ("blue", "red")
