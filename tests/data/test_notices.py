"""Notices and left-out columns, as facts."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.problems import dataset_of

from mamcr_core import load
from mamcr_core.catalogue.wording import sentence
from mamcr_core.data.dataset import spellings_of
from mamcr_core.facts.table import Exclusion, LeftOut, NoticeKind, TableNote
from mamcr_core.notices import notes_of, real_columns_left_out

ROWS = 200
RNG = np.random.default_rng(0)
LEFT = RNG.integers(2, size=ROWS)
FRAME = pd.DataFrame(
    {
        "customer_id": [f"C{row}" for row in range(ROWS)],
        "spend": np.where(np.arange(ROWS) < 9, np.nan, RNG.normal(size=ROWS)),
        "branch": RNG.choice(["north", "south"], ROWS),
        "country": "Norway",
        "stayed": 1 - LEFT,
        "message": [f"we wrote about parcel {row} again" for row in range(ROWS)],
        "refund": np.where(LEFT, RNG.uniform(1, 9, ROWS), np.nan),
        "y": LEFT,
    }
)
DATASET = dataset_of(FRAME, ignore=["branch"])


def test_each_left_out_column_is_one_fact_with_its_reason():
    facts = notes_of(DATASET.notices, DATASET.ignored)
    assert [(*fact.subject, fact.reason) for fact in facts if isinstance(fact, LeftOut)] == [
        ("customer_id", Exclusion.IDENTIFIER),
        ("branch", Exclusion.CHOSEN),
        ("country", Exclusion.CONSTANT),
        ("stayed", Exclusion.COPY_OF_THE_TARGET),
        ("message", Exclusion.FREE_TEXT),
        ("refund", Exclusion.LEAK),
    ]
    notes = [(fact.topic, fact.subject) for fact in facts if isinstance(fact, TableNote)]
    assert notes == [(NoticeKind.BLANKS, ("spend",))] and len(set(facts)) == len(facts)


def test_only_real_columns_are_missed_and_a_leak_can_be_brought_back():
    stayed, message, refund = real_columns_left_out(DATASET.notices, DATASET.ignored)
    assert (*stayed.subject, *message.subject, *refund.subject) == ("stayed", "message", "refund")
    assert [(each.option, each.columns) for each in refund.answers] == [("keep", ("refund",))]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_audit_that_saved_only_texts_still_shows_them(version):
    about = load(Path(__file__).parents[1] / "fixtures" / f"version-{version}.mamcr").evidence.about
    *notes, left_out = notes_of(about.notices, {"id": "row numbers"})
    assert list(map(sentence, notes)) == [notice.text for notice in about.notices]
    assert (left_out.reason, left_out.why) == (Exclusion.UNKNOWN, "row numbers")


def test_a_truth_value_is_also_its_digit():
    assert spellings_of("TRUE") == spellings_of("1") == {"true", "1", "1.0"}
    assert spellings_of("False") == {"false", "0", "0.0"} and spellings_of("Yes") == {"yes"}
