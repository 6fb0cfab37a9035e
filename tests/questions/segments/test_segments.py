"""Segments and periods, on planted tables."""

import numpy as np
import pandas as pd
import pytest
from segments import reported, table
from sklearn.metrics import r2_score
from support.planted import labels, mixed, with_a_pair
from support.problems import dataset_of, quick_audit

from mamcr_core import InputError, load
from mamcr_core.evaluation.segments import variables_of
from mamcr_core.facts.fact import Status
from mamcr_core.facts.segments import NoSegmentDifference
from mamcr_core.questions.good_models.downloads import held_out_predictions
from mamcr_core.questions.segments import answer

QUICK = {"models": 5, "explainers": ["dalex"], "splits": None}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.usually(0)
def test_nothing_is_reported_of_an_additive_truth(seed):
    assert not reported("nothing", seed)["anything"]


@pytest.mark.parametrize(("kind", "seed"), [("segment", 0), ("segment", 1), ("change", 2), ("change", 4)])
@pytest.mark.usually(0)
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
    first = answer.conclusions(found.findings, found.split("side"))[0]
    assert (first.subject, first.how) == (("dose", "side"), "opposite")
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


def test_where_the_outcome_is_a_coin_toss_a_feature_has_no_effect_and_not_the_opposite_one():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=2000), "b": rng.normal(size=2000), "ward": rng.choice([*"pqrs"], 2000)})
    frame["y"] = labels(np.where(frame.ward == "s", 0, 4 * frame.a + 2 * frame.b), rng)
    found = quick_audit(frame, ignore=["ward"], **QUICK)
    said = answer.differing(found.findings, found.split("ward")).values()
    assert {(fact.subject[0], fact.how, *fact.where[1].labels) for fact in said} == {
        (name, "absent", "s") for name in "ab"
    }


def test_a_denial_says_what_was_tested_and_a_segments_curves_are_centred():
    found = quick_audit(mixed(rows=600).assign(tiny=np.where(np.arange(600) < 12, "few", "many")), **QUICK)
    tested, untested = (answer.conclusions(found.findings, found.split(name))[0] for name in ("colour", "tiny"))
    assert isinstance(tested, NoSegmentDifference) and (tested.features, tested.in_log_odds) == (4, True)
    assert (untested.status, untested.features) == (Status.NOT_FOUND, 0)
    for _, curve, span in answer.curves(found.findings, found.split("colour"))[found.evidence.features.index("size")]:
        assert curve.of_members @ curve.axis.shares == pytest.approx(0, abs=1e-6)
        assert 0.5 < span.estimate.low <= span.estimate.value <= span.estimate.high <= 1


def test_each_segments_condition_marks_its_rows():
    frame = table("nothing", 1, 800)[["a", "day", "y"]].assign(shop=[f"shop {n % 15}" for n in range(800)])
    dataset = dataset_of(frame.mask(np.outer(np.arange(800) % 16 == 0, [True, True, False, True])))
    for variable in variables_of(dataset):
        conditions, codes = variable.segments(dataset, np.arange(800))
        assert len(conditions) == {"a": 5, "day": 5, "shop": 14}[variable.about.name]
        assert all((dataset.rows_where(each) == (codes == code)).all() for code, each in enumerate(conditions))
