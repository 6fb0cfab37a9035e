"""Columns that give the target away, beside honest ones that look like them."""

import numpy as np
import pandas as pd
import pytest

from mamcr_core.data.choices import Choices
from mamcr_core.data.prepare import prepare
from mamcr_core.data.table import from_frame
from mamcr_core.notices import Severity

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
    return any(notice.severity == Severity.CAUTION and f"'{name}'" in notice.text for notice in dataset.notices)


@pytest.mark.parametrize(
    ("y", "leak", "reason"),
    [
        (Y, np.where(Y, REASONS, ""), "blank exactly where the target is '0'"),
        (Y, np.where(Y, DATES, ""), "blank exactly where the target is '0'"),
        (Y, np.where(Y, A + 1, 0), "zero or blank"),
        (A % 3, np.where(A % 3 == 2, NOISE, np.nan), "filled exactly where the target is '2'"),
        (Y, np.where(Y, "left", np.where(A % 2, "stayed", "joined")), "belongs to one class"),
        (NOISE, pd.cut(NOISE, [-9, -0.5, 0.5, 9], labels=["low", "mid", "high"]), "ranges"),
        (A % 6, A % 6 >= 4, "ranges"),
        (Y, np.where(np.r_[1 - Y[:2], Y[2:]], REASONS, ""), "in all but 2 rows"),
        (Y, np.where(np.r_[1 - Y[:7], Y[7:]], A + 1, 0), "in all but 7 rows"),
        (Y, np.r_[1 - Y[:3], Y[3:]], "in all but 3 rows"),
        (Y, np.where(Y, A % 365, 365), "usual value"),
        (NOISE, np.r_[A[:9], 1.19 * NOISE[9:]], "is the target in nearly every row"),
    ],
)
def test_a_finer_or_coarser_form_of_the_target_is_left_out_and_can_be_restored(y, leak, reason):
    assert reason in prepared(y, leak=leak).ignored["leak"]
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
def test_a_strong_predictor_stays_and_is_flagged(y, honest):
    dataset = prepared(y, honest=honest)
    assert not dataset.ignored
    assert flags(dataset, "honest")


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
