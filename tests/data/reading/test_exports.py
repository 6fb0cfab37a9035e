"""The quirks of office exports and of well-known public tables."""

import numpy as np
import pandas as pd
import pytest

from mamcr_core.catalogue import reading
from mamcr_core.data.choices import Choices
from mamcr_core.data.prepare import prepare
from mamcr_core.data.reading import read_table
from mamcr_core.data.table import from_frame
from mamcr_core.facts.table import Exclusion, NoticeKind
from mamcr_core.notices import Notice

RNG = np.random.default_rng(0)
ROWS = 150
FRAME = pd.DataFrame(
    {
        "region": np.repeat(["east", "north", "south"], ROWS // 3),
        "spend": RNG.integers(100, 900, ROWS),
        "visits": RNG.integers(1, 60, ROWS),
        "churn": RNG.choice(["no", "yes"], ROWS),
    }
)
HEADER, *LINES = FRAME.to_csv(index=False).splitlines()


def read(*lines):
    return read_table("\n".join(lines).encode(), "t.csv")


def total(label, rows=FRAME):
    return f"{label},{rows.spend.sum()},{rows.visits.sum()},"


def with_subtotals(*, above):
    for region, rows in FRAME.groupby("region"):
        lines, subtotal = [LINES[i] for i in rows.index], total(f"{region} Total", rows)
        yield from [subtotal, *lines] if above else [*lines, subtotal]


def prepared(**columns):
    return prepare(from_frame(FRAME.assign(**columns)), Choices("churn"))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([HEADER, *LINES, total("Total"), "* provisional", "Source: finance, 2024"], ("below", 3, 152)),
        ([HEADER, total("All regions"), *LINES], ("totals", 1, 2)),
        ([HEADER, *with_subtotals(above=False), total("Grand Total")], ("totals", 3, None)),
        ([HEADER, *with_subtotals(above=True)], ("totals", 3, None)),
        (["# saved on Monday, by hand, a, b", HEADER, *LINES], ("above", 1, 1)),
        ([HEADER, *LINES, "south,51"], ("broken", 1, 152)),
        ([HEADER, *LINES[:120], "south,7,no", *LINES[120:]], ("broken", 1, 122)),
    ],
)
def test_rows_that_are_no_data_are_skipped_with_a_notice(lines, expected):
    table = read(*lines)
    assert table.frame.equals(read(HEADER, *LINES).frame)
    why, rows, first = expected
    counted = [each for each in table.notices if (each.kind, each.rows) == (NoticeKind.ROWS_LEFT_OUT, rows)]
    assert counted and (first is None or counted[0].text == reading.skipped(why, rows, first))


def test_a_firm_called_total_is_data():
    assert len(read(HEADER, *LINES[:70], "Total,500,20,no", *LINES[70:]).frame) == ROWS + 1


def test_blanks_left_off_the_end_of_a_row_are_put_back_with_a_notice():
    before, after = [HEADER, *LINES[:120], '"two\nlines",1,2,no', ""], LINES[120:]
    trimmed, whole = read(*before, "south,500,7", *after), read(*before, "south,500,7,", *after)
    assert trimmed.frame.equals(whole.frame)
    assert trimmed.notices[1:] == (Notice(reading.padded(1, first=124), kind=NoticeKind.LAYOUT, rows=1),)
    assert [each.text for each in whole.notices] == [reading.line_breaks(1, first_line=122, further_lines=1)]


def test_lines_that_were_each_saved_as_one_cell_are_split():
    lines = FRAME.to_csv(index=False, sep=";", quoting=2).splitlines()
    wrapped = ['"{}"'.format(line.replace('"', '""')) for line in lines]
    assert read(*wrapped).frame.equals(read(HEADER, *LINES).frame)


def test_a_last_dot_makes_no_new_class():
    dotted = prepared(churn=FRAME.churn + np.where(np.arange(ROWS) < 30, ".", ""))
    assert dotted.fingerprint == prepared().fingerprint


@pytest.mark.parametrize(
    ("layout", "first", "last"),
    [
        ("%Y%m%dT%H%M%S", "2014", "2016"),
        ("%b-%y", "1955", "2005"),
        ("%d-%b-%y", "1928", "2005"),
        ("%d-%b-%y", "2015", "2055"),
    ],
)
def test_compact_dates_and_two_digit_years(layout, first, last):
    months = pd.date_range(first, last, freq="MS")
    dates = months[np.random.default_rng(1).integers(0, len(months), ROWS)]
    assert prepared(when=dates.strftime(layout)).values[:, -1].tolist() == (dates - pd.Timestamp(0)).days.tolist()


def test_a_few_numbers_beside_several_codes_are_labels():
    boats = [*map(str, range(1, 16)), "A", "B", "C"]
    assert sorted(prepared(boat=np.resize(boats, ROWS)).features[-1].levels) == sorted(boats)


def test_an_identifier_under_a_run_together_name_is_left_out():
    dataset = prepared(CLIENTNUM=np.random.default_rng(1).choice(10**8, ROWS))
    assert [(each.columns, each.reason) for each in dataset.notices] == [(("CLIENTNUM",), Exclusion.IDENTIFIER)]
