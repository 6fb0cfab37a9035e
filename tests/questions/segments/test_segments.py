"""Segments, periods and weak spots, on planted tables."""

import numpy as np
import pandas as pd
import pytest
from segments import audited, reported, table
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from support.planted import mixed, with_a_pair
from support.problems import quick_audit

from mamcr_core import InputError, load
from mamcr_core.questions.good_models.downloads import held_out_predictions

QUICK = {"models": 5, "explainers": ["dalex"], "splits": None}


@pytest.mark.parametrize("seed", range(5))
def test_nothing_is_reported_of_an_additive_truth(seed):
    assert not reported("nothing", seed)["anything"]


@pytest.mark.parametrize(("kind", "seed"), [("segment", 0), ("segment", 1), ("change", 2), ("change", 4)])
def test_a_feature_that_acts_only_in_some_rows_is_found_and_suggested(kind, seed):
    assert reported(kind, seed) == {"found": True, "suggested": True, "another": False}


def test_a_segments_score_and_cost_equal_those_worked_out_from_the_predictions():
    frame = mixed("regression", rows=900)
    found = quick_audit(frame, **QUICK)
    by_colour, fits = found.by("Colour").query("feature == 'weight'").set_index("segment"), found.evidence
    without = fits.cost_of[fits.positions(["weight"])]
    scores = [
        held_out_predictions(found.problem, fit)
        .groupby(frame.colour)
        .apply(lambda each: r2_score(each.actual, each.predicted))
        for fit in (fits.references[0], without)
    ]
    assert by_colour.rows.to_dict() == frame.colour.value_counts().to_dict()
    assert by_colour.score.to_dict() == pytest.approx(scores[0].to_dict())
    assert by_colour.break_even.to_dict() == pytest.approx((1 - scores[1] / scores[0]).to_dict(), abs=0.005)
    assert (by_colour.needed == "yes").all() and not by_colour.differs.any()


def test_opposite_slopes_are_named_first_also_in_a_saved_audit_without_rows():
    found = load(quick_audit(with_a_pair(), by="side", **QUICK).to_bytes())
    assert found.summary["segments"][0].startswith("dose acts one way where side is")
    assert found.by("side").equals(found.segments) and set(found.segments.query("differs").feature) == {"dose"}
    with pytest.raises(InputError, match="saved without them"):
        found.by("age")


def test_any_column_can_split_and_the_others_say_why_not():
    frame = table("nothing", 1, 800)[["a", "b", "region", "day", "y"]]
    frame["weekday"], frame["tiny"] = frame.day.dt.day_name(), np.where(frame.index < 12, "few", "many")
    frame["ticket_id"], frame["note"] = range(800), [f"a remark on case {n}" for n in range(800)]
    found = quick_audit(frame, ignore=["region", "weekday"], **QUICK)
    labels = {name: list(found.by(name).segment.unique()) for name in ("region", "day", "weekday", "a")}
    assert labels["region"] == ["east", "north", "south"] and labels["day"] == ["2020", "2021", "2022", "2023"]
    assert labels["weekday"][:2] == ["Monday", "Tuesday"] and [each[:4] for each in labels["a"]] == [
        "up t",
        *["over"] * 3,
    ]
    assert set(found.by("tiny").query("segment == 'few'").needed) != {"yes"}
    for name, cause in (
        ("ticket_id", "identif"),
        ("note", "cannot be split"),
        ("y", "target"),
        ("z", "no such column"),
    ):
        with pytest.raises(InputError, match=cause):
            found.by(name)
    stages = []
    with pytest.raises(InputError, match="cannot be split by 'note'"):
        quick_audit(frame, by="note", progress=stages.append)
    assert not stages


@pytest.mark.parametrize("seed", range(3))
def test_a_spot_where_the_outcome_is_chance_is_the_datas_fault(seed):
    worst = audited(table("weak spot", seed)).weak_spots.iloc[0]
    assert "w is over 1." in worst.segment and worst.whose == "every" and worst.ratio_low > 1.1


def test_a_weak_spot_has_its_planted_ratio_and_the_users_own_is_told_apart():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=6000), "shop": rng.choice([*"abcde"], 6000)})
    frame["y"] = 3 * frame.x + 3 * (frame.shop == "a") + np.where(frame.shop == "b", 2, 1) * rng.normal(size=6000)
    model = LinearRegression().fit(frame[["x"]][:3000], frame.y[:3000])
    spots = quick_audit(frame[:3000], model=model, held_out=frame[3000:], **QUICK).weak_spots.set_index("whose")
    assert spots.segment.to_dict() == {"every": "shop is “b”", "own": "shop is “a”"}
    assert spots.ratio_low["every"] < 4 < spots.ratio_high["every"] and spots.rows["every"] == (frame.shop == "b").sum()
