"""Columns that look like an entity, dummies or one label, and are none."""

import numpy as np
import pandas as pd

from mamcr_core.data.choices import Choices
from mamcr_core.data.prepare import prepare
from mamcr_core.data.table import from_frame

ROWS = 600


def read(rng, **columns):
    frame = pd.DataFrame({"size": rng.normal(size=ROWS), **columns, "y": rng.normal(size=ROWS)})
    return prepare(from_frame(frame, "table"), Choices("y"))


def test_a_monthly_figure_with_a_comma_is_a_feature_beside_the_real_entity():
    rng = np.random.default_rng(0)
    who, when = rng.integers(32, size=ROWS), rng.integers(40, size=ROWS)
    orders = [f"{each:,}" for each in rng.integers(100_000, 400_000, 40)[when]]
    dataset = read(rng, ID=who + 1, orders=orders, month=when % 12, met=rng.integers(80, 100, 40)[when])
    assert dataset.entities.name == "ID" and "orders" in dataset.feature_names


def test_free_text_that_sometimes_repeats_is_no_entity():
    rng = np.random.default_rng(0)
    words = ["we", "would", "rather", "not", "say", "what", "was", "wrong", "with", "the", "room", "on", "that", "day"]
    why = [" ".join(rng.choice(words, 9)) if rng.random() < 0.9 else f"reason {rng.integers(8)}" for _ in range(ROWS)]
    dataset = read(rng, why=why)
    assert dataset.entities is None and "why" in dataset.ignored


def test_a_question_that_is_skipped_after_a_yes_is_no_dummy_of_the_first():
    rng = np.random.default_rng(0)
    owns = rng.integers(2, size=ROWS)
    questions = {
        "Is your home your own?": owns,
        "Is your rent high?": np.where(owns, np.nan, rng.integers(2, size=ROWS)),
    }
    assert set(questions) < set(read(rng, **questions).feature_names)


def test_two_usual_labels_that_differ_by_an_inner_capital_stay_two():
    rng = np.random.default_rng(0)
    sound = rng.choice(["hid", "hId", "hed", "Hed"], ROWS)
    assert len(read(rng, sound=sound).features[1].levels) == 3


def test_a_saved_index_that_starts_again_is_left_out():
    dataset = read(np.random.default_rng(0), **{"Unnamed: 0": np.arange(ROWS) % 50})
    assert dataset.feature_names == ("size",) and dataset.entities is None


def test_numbers_with_a_unit_are_no_entity_whatever_their_heading():
    rng = np.random.default_rng(0)
    dataset = read(rng, Engine=[f"{each} CC" for each in rng.integers(800, 3000, 60)[rng.integers(60, size=ROWS)]])
    assert dataset.entities is None and "Engine" in dataset.feature_names
