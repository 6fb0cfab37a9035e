"""New rows beside a table whose every column is known."""

import re

import numpy as np
import pandas as pd
import pytest
from support.problems import dataset_of

from mamcr_core import InputError
from mamcr_core.data.choices import Choices
from mamcr_core.data.other_tables import matching_names, read_like
from mamcr_core.data.prepare import prepare
from mamcr_core.data.reading import ReadOptions, read_table
from mamcr_core.data.samples import SAMPLES
from mamcr_core.data.table import from_frame
from mamcr_core.evaluation.gate import check_rows, check_typed_row
from mamcr_core.evaluation.preprocessing import learn_preprocessing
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
    return [(each.notice.with_cells, each.is_grave) for each in check_rows(from_frame(frame), shared, **options).faults]


@pytest.mark.parametrize(
    ("column", "cells", "said", "is_grave"),
    [
        ("weight", (2.2 * number(NEW.weight)).map("{:.0f} lb".format), "is in 'lb' in 500 of 500 rows.*'kg'", True),
        ("weight", 2.2 * number(NEW.weight), r"is over 1\d\d in size in 4\d\d of 500 rows.*another unit", True),
        ("discount", number(NEW.discount) / 100, "is under .* in 500 of 500 rows", True),
        ("gain", NEW.gain * 100, r"is over .* of the \d+ rows in which it is not 0", True),
        ("amount", np.nan, "is blank in 500 of 500 rows, against hardly any in the table", True),
        ("amount", NEW.amount.mask(NEW.index < 20), "is blank in 20 of 500 rows", False),
        (
            "amount",
            NEW.amount.astype(object).mask(NEW.index >= 50, "about 4073"),
            "cannot be read as a number in 450 .*'about 4073'",
            True,
        ),
        ("amount", NEW.amount.mask(NEW.index < 3, -999), "is negative in 3 of 500 rows", False),
        ("amount", NEW.amount.mask(NEW.index < 200, 0), "is 0 in 200 of 500 rows", True),
        ("shop", NEW.shop.str.replace(" ", "_"), "do not know in 500 of 500 rows.*where the table has 'Shop", True),
        ("shop", NEW.shop.mask(NEW.index < 7, "Kiosk"), "do not know in 7 of 500 rows.*'Kiosk'", False),
        ("member", NEW.member.mask(NEW.index < 200, "Y"), "do not know in 200 of 500 rows", True),
        ("member", NEW.member.mask(NEW.index < 200), "is blank in 200 of 500 rows", True),
        (
            "day",
            pd.to_datetime(NEW.day, dayfirst=True).dt.strftime("%m/%d/%Y"),
            r"cannot be read as a date in [23]\d\d of 500",
            True,
        ),
    ],
)
def test_a_changed_column_is_named_with_the_cause_and_the_count(column, cells, said, is_grave):
    ((sentence, grave),) = faults(NEW.assign(**{column: cells}))
    assert re.match(f"'{column}' .*{said}", sentence) and grave == is_grave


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
    ("change", "said"),
    [
        (lambda rows: rows.replace("Fiber optic", "Fibre optic"), "'Fibre optic', where the table has 'Fiber optic'"),
        (lambda rows: rows.assign(tenure=rows.tenure / 12), "'tenure' is not a whole number"),
        (lambda rows: rows.assign(tenure=rows.tenure // 12), "'tenure' does not fit the row's 'TotalCharges'"),
        (lambda rows: rows.assign(tenure=rows.tenure * 30), "'tenure' is over 90 in size"),
        (lambda rows: rows.assign(MonthlyCharges=rows.MonthlyCharges * 100), "'MonthlyCharges' is over"),
    ],
)
def test_the_same_customers_in_other_words_or_units_are_refused(change, said):
    found = faults(change(CHURN[:1000]), OF_CHURN)
    assert any(said in sentence and is_grave for sentence, is_grave in found)
    assert len({sentence.split()[0] for sentence, _ in found}) == 1


def test_a_flag_that_is_coded_from_1_is_told():
    ((sentence, _),) = faults(CHURN[:1000].assign(SeniorCitizen=CHURN.SeniorCitizen + 1), OF_CHURN)
    assert sentence.startswith("'SeniorCitizen' is over 1.25 in size in 1")


def test_one_row_or_one_individual_is_told_but_not_refused():
    odd = NEW[:30].assign(shop="Kiosk", customer="a")
    assert [is_grave for _, is_grave in faults(odd)] == [True]
    assert [is_grave for _, is_grave in faults(odd, id_columns=["customer"]) + faults(odd[:1])] == [False, False]


def test_a_typed_value_is_compared_with_its_column():
    j = [feature.name for feature in OF_CHURN.features].index("tenure")
    said = {
        value: check_typed_row(np.full(len(OF_CHURN.features), value), OF_CHURN, [j]).sentences
        for value in (-50, 12, 200)
    }
    assert said[-50] == ["'tenure' is negative in this row, against none in the table."]
    assert said[12] == [] and "is over 90 in size in this row" in said[200][0]


def test_a_respelt_dummy_is_not_taken_for_a_no():
    dummies = pd.get_dummies(pd.Series(np.resize(list("abcd"), 400)), prefix="zone", drop_first=True, dtype=int)
    shared = learn_preprocessing(dataset_of(dummies.assign(y=np.resize([0, 1, 1], 400))))
    assert faults(dummies.astype(bool), shared) == []
    assert "'zone' is blank in 400 of 400 rows" in faults(dummies.assign(zone_b=np.nan), shared)[0][0]
    assert (
        "'zone' has a label that the models do not know in 300 of 400" in faults(dummies.replace(1, "x"), shared)[0][0]
    )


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
    table, rows = spec.joined()
    return prepare(table, spec.choices), rows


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
    assert notice.text.startswith("Held-out rows: 'shop' has a label") and "Kiosk" not in notice.text


def test_held_out_cells_in_another_notation_get_the_same_values():
    first = TABLE.assign(weight=number(TABLE.weight), member=TABLE.member == "yes")
    plain = NEW.assign(weight=number(NEW.weight), member=NEW.member == "yes")
    other = NEW.assign(member=1 * plain.member, discount=number(NEW.discount)).to_csv(index=False, sep=";", decimal=",")
    expected, found = (with_held_out(first, rows)[0] for rows in (from_frame(plain), read_table(other.encode(), "new")))
    assert found.fingerprint == expected.fingerprint
