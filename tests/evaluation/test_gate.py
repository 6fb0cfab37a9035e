"""New rows beside a table whose every column is known."""

import numpy as np
import pandas as pd
import pytest
from support.problems import dataset_of

from mamcr_core import InputError
from mamcr_core.catalogue.wording import sentence
from mamcr_core.data.choices import Choices
from mamcr_core.data.other_tables import matching_names, read_like
from mamcr_core.data.prepare import prepare
from mamcr_core.data.reading import ReadOptions, read_table
from mamcr_core.data.samples import SAMPLES
from mamcr_core.data.table import from_frame
from mamcr_core.evaluation.gate import check_rows, check_typed_row
from mamcr_core.evaluation.preprocessing import learn_preprocessing
from mamcr_core.facts.new_rows import CellKind
from mamcr_core.facts.table import NoticeKind
from mamcr_core.run.spec import AuditSpec, Brought


def shops(rows, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "weight": [f"{each:.0f} kg" for each in rng.normal(80, 12, rows)],
            "discount": [f"{each:.1f}%" for each in rng.uniform(1, 60, rows)],
            "amount": rng.lognormal(8, 0.5, rows).round(),
            "gain": rng.lognormal(7, 1, rows).round(2) * (rng.random(rows) < 0.15),
            "shop": [f"Shop {each}" for each in rng.integers(40, size=rows)],
            "member": rng.choice(["yes", "no"], rows),
            "year": rng.integers(2015, 2020, rows),
            "day": (pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(365, size=rows), "D")).strftime(
                "%d/%m/%Y"
            ),
            "y": rng.integers(2, size=rows),
        }
    )


def number(cells):
    return cells.str.extract(r"([\d.]+)")[0].astype(float)


TABLE, NEW = shops(2000, 0), shops(500, 1)
SHARED = learn_preprocessing(dataset_of(TABLE))
CHURN = pd.read_csv(SAMPLES["churn"].path)
OF_CHURN = learn_preprocessing(dataset_of(CHURN[1000:], "Churn"))


def faults(frame, shared=SHARED, **options):
    return list(check_rows(from_frame(frame), shared, **options).faults)


def has(fact, **fields):
    """Tells whether a fact's fields have these values, or lie in these ranges."""
    return all(
        value.start <= getattr(fact, name) < value.stop if isinstance(value, range) else getattr(fact, name) == value
        for name, value in fields.items()
    )


WORDY = NEW.amount.astype(object).mask(NEW.index >= 50, "about 4073")
MONTH_FIRST = pd.to_datetime(NEW.day, dayfirst=True).dt.strftime("%m/%d/%Y")
POUNDS = (2.2 * number(NEW.weight)).map("{:.0f} lb".format)


@pytest.mark.parametrize(
    ("column", "cells", "kind", "is_grave", "more"),
    [
        ("weight", POUNDS, CellKind.OTHER_UNIT, True, {"count": 500, "found": "lb", "expected": "kg"}),
        (
            "weight",
            2.2 * number(NEW.weight),
            CellKind.LARGE,
            True,
            {"count": range(400, 500), "limit": range(100, 200)},
        ),
        ("discount", number(NEW.discount) / 100, CellKind.SMALL, True, {"count": 500}),
        ("gain", NEW.gain * 100, CellKind.LARGE, True, {"among_amounts": True, "rows": (NEW.gain > 0).sum()}),
        ("amount", np.nan, CellKind.BLANK, True, {"count": 500, "usual": 1 / 2000}),
        ("amount", NEW.amount.mask(NEW.index < 20), CellKind.BLANK, False, {"count": 20}),
        ("amount", WORDY, CellKind.UNREAD, True, {"count": 450, "holds": "number", "found": "about 4073"}),
        ("amount", NEW.amount.mask(NEW.index < 3, -999), CellKind.NEGATIVE, False, {"count": 3}),
        ("amount", NEW.amount.mask(NEW.index < 200, 0), CellKind.ZERO, True, {"count": 200}),
        ("shop", NEW.shop.str.replace(" ", "_"), CellKind.NEW_LABELS, True, {"count": 500}),
        ("shop", NEW.shop.mask(NEW.index < 7, "Kiosk"), CellKind.NEW_LABELS, False, {"count": 7, "found": "Kiosk"}),
        ("member", NEW.member.mask(NEW.index < 200, "Y"), CellKind.NEW_LABELS, True, {"count": 200}),
        ("member", NEW.member.mask(NEW.index < 200), CellKind.BLANK, True, {"count": 200}),
        ("day", MONTH_FIRST, CellKind.UNREAD, True, {"count": range(200, 400), "holds": "date"}),
    ],
)
def test_a_changed_column_is_named_with_the_cause_and_the_count(column, cells, kind, is_grave, more):
    (fault,) = faults(NEW.assign(**{column: cells}))
    assert has(fault, subject=(column,), cells=kind, is_grave=is_grave, **{"rows": 500} | more), fault
    assert fault.estimate.value == fault.count / fault.rows and column in sentence(fault)


@pytest.mark.parametrize(
    "frame",
    [
        NEW,
        NEW[:1],
        NEW.assign(member=NEW.member.mask(NEW.index == 0)),
        NEW[NEW.member == "yes"],
        NEW.nlargest(60, "amount"),
        NEW.assign(year=2021, day="05/06/2023", amount=(1.1 * NEW.amount).round()),
        NEW.assign(weight=number(NEW.weight), discount=number(NEW.discount), member=NEW.member.str.upper()),
        NEW.rename(columns=str.title).assign(more="text"),
    ],
)
def test_other_rows_of_the_same_kind_pass_quietly(frame):
    assert faults(frame) == []


@pytest.mark.parametrize(
    "query",
    ["tenure <= 6", "tenure > 65", "Contract == 'Two year'", "InternetService == 'No'", "SeniorCitizen == 1"],
)
def test_another_mix_of_customers_passes_quietly(query):
    assert faults(CHURN[:1000].query(query), OF_CHURN) == []


@pytest.mark.parametrize(
    ("column", "change", "fields"),
    [
        (
            "InternetService",
            lambda cells: cells.replace("Fiber optic", "Fibre optic"),
            {"found": "Fibre optic", "expected": "Fiber optic"},
        ),
        ("tenure", lambda cells: cells / 12, {"cells": CellKind.FRACTION}),
        ("tenure", lambda cells: cells // 12, {"cells": CellKind.AT_ODDS, "partner": "TotalCharges"}),
        ("tenure", lambda cells: cells * 30, {"cells": CellKind.LARGE, "limit": 90}),
        ("MonthlyCharges", lambda cells: cells * 100, {"cells": CellKind.WILD}),
    ],
)
def test_the_same_customers_in_other_words_or_units_are_refused(column, change, fields):
    found = faults(CHURN[:1000].assign(**{column: change(CHURN[column])}), OF_CHURN)
    assert any(has(fault, is_grave=True, **fields) for fault in found), found
    assert {fault.subject for fault in found} == {(column,)}


def test_a_flag_that_is_coded_from_1_is_told():
    (fault,) = faults(CHURN[:1000].assign(SeniorCitizen=CHURN.SeniorCitizen + 1), OF_CHURN)
    assert has(fault, heading="SeniorCitizen", cells=CellKind.LARGE, limit=1.25, count=CHURN.SeniorCitizen[:1000].sum())


def test_one_row_or_one_individual_is_told_but_not_refused():
    odd = NEW[:30].assign(shop="Kiosk", customer="a")
    assert [fault.is_grave for fault in faults(odd)] == [True]
    assert [fault.is_grave for fault in faults(odd, id_columns=["customer"]) + faults(odd[:1])] == [False, False]


def test_a_typed_value_is_compared_with_its_column():
    j = [feature.name for feature in OF_CHURN.features].index("tenure")
    (negative,), usual, (large,) = (
        check_typed_row(np.full(len(OF_CHURN.features), value), OF_CHURN, [j]).faults for value in (-50, 12, 200)
    )
    assert has(negative, subject=("tenure",), cells=CellKind.NEGATIVE, rows=1, usual=0)
    assert not usual and has(large, cells=CellKind.LARGE, limit=90, rows=1)


def test_a_respelt_dummy_is_not_taken_for_a_no():
    dummies = pd.get_dummies(pd.Series(np.resize(list("abcd"), 400)), prefix="zone", drop_first=True, dtype=int)
    shared = learn_preprocessing(dataset_of(dummies.assign(y=np.resize([0, 1, 1], 400))))
    assert faults(dummies.astype(bool), shared) == []
    blank, unknown = (faults(rows, shared)[0] for rows in (dummies.assign(zone_b=np.nan), dummies.replace(1, "x")))
    assert has(blank, subject=("zone",), headings=tuple(dummies), cells=CellKind.BLANK, count=400)
    assert has(unknown, subject=("zone",), cells=CellKind.NEW_LABELS, count=300)


@pytest.mark.parametrize(
    ("content", "decimal", "expected"),
    [
        (b"g;rate\na;1.125\nb;2.250\n", ".", 1.125),
        (b"g,rate\na,1.125\nb,2.250\n", ",", 1125),
        (b"g;rate\na;1,125\nb;0,5\n", ".", 1.125),
    ],
)
def test_the_tables_decimal_mark_holds_unless_the_cells_show_another(content, decimal, expected):
    shared = learn_preprocessing(dataset_of(pd.DataFrame({"rate": np.arange(100) / 11, "y": [0, 1] * 50})))
    assert check_rows(read_like(content, "new", ReadOptions(), decimal, ["rate"]), shared).values[0, 0] == expected


def test_a_new_file_is_read_with_the_tables_options_where_they_find_its_columns():
    text, asked = "цена;вес\n1;2\n3;4\n", ReadOptions(encoding="cp1251", delimiter=";")
    for content in (text.encode("cp1251"), text.replace(";", ",").encode()):
        assert read_like(content, "new", asked, ".", ["вес"]).columns == ("цена", "вес")


def test_names_match_in_any_case_and_spacing_unless_that_is_ambiguous():
    assert matching_names(["Customer ID", "a"], ["customerID", "A", "b"]) == {"customerID": "Customer ID", "A": "a"}
    assert matching_names(["a b", "a_b"], ["ab", "A-B"]) == {}


def with_held_out(first, held_out, **choices):
    spec = AuditSpec(from_frame(first), Choices("y", **choices), brought=Brought(held_out=held_out))
    table = spec.joined()
    return prepare(table, spec.choices), table.given_rows


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"weight": NEW.weight.str.replace("kg", "lb")}, "'weight' is in 'lb'"),
        ({"y": NEW.y + 1}, r"'y' has a label that the models do not know in 2\d\d of 500 rows"),
        ({"amount": NEW.amount / 1000}, "'amount' is .* another unit"),
    ],
)
def test_held_out_rows_pass_the_same_gate(changes, said):
    with pytest.raises(InputError, match=f"Held-out rows: {said}.*--keep"):
        with_held_out(TABLE, from_frame(NEW.assign(**changes)))


def test_a_kept_column_of_the_held_out_rows_is_only_told_of():
    dataset, _ = with_held_out(TABLE, from_frame(NEW.assign(shop="Kiosk")), keep=("shop",))
    (notice,) = (each for each in dataset.notices if each.severity == "caution")
    assert has(notice, kind=NoticeKind.HELD_OUT, columns=("shop",), rows=500) and "Kiosk" not in notice.text


def test_held_out_cells_in_another_notation_get_the_same_values():
    first = TABLE.assign(weight=number(TABLE.weight), member=TABLE.member == "yes")
    plain = NEW.assign(weight=number(NEW.weight), member=NEW.member == "yes")
    other = NEW.assign(member=1 * plain.member, discount=number(NEW.discount)).to_csv(index=False, sep=";", decimal=",")
    expected, found = (with_held_out(first, rows)[0] for rows in (from_frame(plain), read_table(other.encode(), "new")))
    assert found.fingerprint == expected.fingerprint
