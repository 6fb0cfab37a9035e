"""Columns that give the target away, beside honest ones that look like them."""

import numpy as np
import pandas as pd
import pytest
from probes import probed

from mamcr_core.data.choices import Choices
from mamcr_core.data.column_roles import target_of
from mamcr_core.data.columns.whole_table import typed_columns
from mamcr_core.data.prepare import prepare
from mamcr_core.data.screening.leaks import gives_away
from mamcr_core.data.table import from_frame
from mamcr_core.facts.table import Exclusion
from mamcr_core.notices import Severity, real_columns_left_out

ROWS = 400
RNG = np.random.default_rng(0)
Y = RNG.integers(0, 2, ROWS)
A, B = RNG.integers(0, 900, (2, ROWS))
NOISE = RNG.normal(size=ROWS)
REASONS = RNG.choice(["price", "moved", "support"], ROWS)
DATES = pd.to_datetime(19000 + A, unit="D").strftime("%Y-%m-%d")


def prepared(y, choices=None, **columns):
    frame = pd.DataFrame({"other": np.random.default_rng(1).normal(size=ROWS), **columns, "y": y})
    return prepare(from_frame(frame), choices or Choices("y"))


def flags(dataset, name):
    return any(notice.severity == Severity.CAUTION and name in notice.columns for notice in dataset.notices)


@pytest.mark.parametrize(
    ("y", "leak", "reason"),
    [
        (Y, np.where(Y, REASONS, ""), Exclusion.LEAK),
        (Y, np.where(Y, DATES, ""), Exclusion.LEAK),
        (Y, np.where(Y, A + 1, 0), Exclusion.LEAK),
        (A % 3, np.where(A % 3 == 2, NOISE, np.nan), Exclusion.LEAK),
        (Y, np.where(Y, "left", np.where(A % 2, "stayed", "joined")), Exclusion.LEAK),
        (NOISE, pd.cut(NOISE, [-9, -0.5, 0.5, 9], labels=["low", "mid", "high"]), Exclusion.LEAK),
        (A % 6, A % 6 >= 4, Exclusion.LEAK),
        (Y, np.where(np.r_[1 - Y[:2], Y[2:]], REASONS, ""), Exclusion.LIKELY_LEAK),
        (Y, np.where(np.r_[1 - Y[:7], Y[7:]], A + 1, 0), Exclusion.LIKELY_LEAK),
        (Y, np.r_[1 - Y[:3], Y[3:]], Exclusion.LIKELY_LEAK),
        (Y, np.where(Y, A % 365, 365), Exclusion.LEAK),
        (NOISE, np.r_[A[:9], 1.19 * NOISE[9:]], Exclusion.LIKELY_LEAK),
    ],
)
def test_a_finer_or_coarser_form_of_the_target_is_left_out_and_can_be_restored(y, leak, reason):
    dataset = prepared(y, leak=leak)
    (fact,) = real_columns_left_out(dataset.notices, dataset.ignored)
    assert (fact.subject, fact.reason) == (("leak",), reason)
    assert flags(prepared(y, Choices("y", keep=("leak",)), leak=leak), "leak")


@pytest.mark.parametrize(
    ("y", "honest"),
    [
        (Y, np.where(np.r_[1 - Y[:14], Y[14:]], REASONS, "")),
        (NOISE > 0, NOISE),
        (20 * Y + NOISE, Y),
        (10 * (A % 4) + B % 5, A % 4),
    ],
)
def test_a_strong_predictor_stays_and_a_probe_asks_about_it(y, honest):
    found = probed(pd.DataFrame({"other": np.random.default_rng(5).normal(size=len(y)), "honest": honest, "y": y}))
    assert "honest" in found.evidence.features
    assert found.probes.query("matters")[["probe", "columns"]].to_numpy().tolist() == [["given away", "honest"]]


@pytest.mark.parametrize(
    ("y", "leak", "expected"),
    [
        (Y, np.where(Y, REASONS, ""), ("blank", "0", 0)),
        (Y, np.where(Y, DATES, ""), ("blank", "0", 0)),
        (Y, np.where(Y, A + 1, 0), ("zero", "0", 0)),
        (A % 3, np.where(A % 3 == 2, NOISE, np.nan), ("filled", "2", 0)),
        (Y, np.where(Y, "left", np.where(A % 2, "stayed", "joined")), (None, "", 0)),
        (Y, np.where(np.r_[1 - Y[:2], Y[2:]], REASONS, ""), ("blank", "0", 2)),
        (Y, np.where(np.r_[1 - Y[:7], Y[7:]], A + 1, 0), ("zero", "0", 7)),
        (Y, np.r_[1 - Y[:3], Y[3:]], (None, "", 3)),
        (Y, np.where(Y, A % 365, 365), ("usual", "0", 0)),
    ],
)
def test_the_cells_that_give_a_class_away_are_found_with_their_slips(y, leak, expected):
    table, choices = from_frame(pd.DataFrame({"leak": leak, "y": y})), Choices("y")
    assert gives_away(typed_columns(table, choices)[0]["leak"], target_of(table, choices)) == expected


def test_rare_positives_with_labels_of_their_own_are_no_evidence():
    y = np.arange(ROWS) < 12
    assert not prepared(y, town=np.where(y, [f"t{i}" for i in range(ROWS)], REASONS)).ignored


def test_the_parts_of_a_total_are_left_out():
    assert list(prepared(A + B, casual=A, registered=B).ignored) == ["casual", "registered"]
    assert list(prepared(A + B, Choices("y", cut=900), casual=A, registered=B).ignored) == ["casual", "registered"]


def test_parts_stay_when_nothing_else_would():
    dataset = prepare(from_frame(pd.DataFrame({"a": A, "b": B, "y": A + B})), Choices("y"))
    assert dataset.feature_names == ("a", "b")
    assert flags(dataset, "a")


def test_another_exact_formula_is_flagged_and_a_noisy_one_is_not():
    exact, noisy = prepared(2 * A - B + 5, a=A, b=B), prepared(A + B + 5 * NOISE, a=A, b=B)
    assert not exact.ignored
    assert not noisy.ignored
    assert (flags(exact, "a"), flags(exact, "b"), flags(exact, "other")) == (True, True, False)
    assert not flags(noisy, "a")
