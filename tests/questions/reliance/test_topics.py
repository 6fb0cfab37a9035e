"""Topics, what each is worth, and costs in the user's units."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support.audits import saved
from support.facts import facts, the
from support.planted import mixed
from support.problems import quick_audit
from topics import blocks, found_in, with_topics

from mamcr_core import InputError, audit, load
from mamcr_core.cli.parser import run_parser
from mamcr_core.data.samples import SAMPLES, load_sample
from mamcr_core.facts.enough import Droppable
from mamcr_core.facts.reliance import RivalReliance
from mamcr_core.facts.topics import LeadingTopics, TopicWorth
from mamcr_core.findings.topics import topics_of

QUICK = {"models": 20, "explainers": ["dalex", "shap"]}


def homes(rows=3000):
    """Size is worth 4 of the 5 that can be learnt, and place 1. Each has several measures."""
    rng = np.random.default_rng(0)
    size, place = rng.normal(size=(2, rows))
    measures = {"area": size, "rooms": size, "baths": size, "north": place, "east": place, "n1": 0, "n2": 0}
    frame = pd.DataFrame({name: each + 0.08 * rng.normal(size=rows) for name, each in measures.items()})
    return frame.assign(y=2 * size + place + rng.normal(size=rows))


@cache
def of_homes():
    return quick_audit(homes(), splits=None, **QUICK)


def test_each_topic_has_its_planted_worth_though_no_column_is_needed():
    found = of_homes()
    topics = found.topics.set_index(found.topics.features.map(lambda names: "+".join(sorted(names.split("; ")))))
    assert [*topics.index] == ["area+baths+rooms", "east+north", "n1+n2"] and "yes" not in {*found.ranges.needed}
    assert topics.needed.tolist() == ["yes", "yes", "no"] and topics.topic.iloc[2] == "the rest"
    assert topics.gap.tolist() == pytest.approx([0.8, 0.2, 0], abs=0.03)
    assert topics.alone.tolist() == pytest.approx([0.8, 0.2, 0], abs=0.03)
    assert topics.in_units.tolist() == pytest.approx([5**0.5 - 1, 2**0.5 - 1, 0], abs=0.06)
    answer = the(found, LeadingTopics)
    assert answer.is_ahead and answer.subject == tuple(topics.topic[:2])


def test_a_topics_range_is_searched_for_and_holds_every_good_model():
    for topic in topics_of(of_homes().findings)[:2]:
        finding = topic.finding
        assert any(path.features == topic.topic.key for path in of_homes().evidence.paths)
        assert 0 < finding.lower < finding.sampled_lower <= finding.sampled_upper < finding.upper


def test_a_saved_audit_keeps_its_topics_and_their_models():
    found, opened = of_homes(), load(of_homes().to_bytes())
    assert opened.topics.equals(found.topics)
    alone = opened.using(["north", "east"])
    assert alone == found.using(without=["area", "rooms", "baths", "n1", "n2"]) and opened.model(alone.name)


def test_planted_blocks_are_the_topics():
    tables = [each for each in map(blocks, range(20)) if len(each[0]) < 2500]
    topics = [found_in(with_topics(frame, model_class="logistic")) for frame, _ in tables]
    found = [block in each for (_, planted), each in zip(tables, topics, strict=True) for block in planted]
    assert len(found) > 20 and np.mean(found) >= 0.9


def test_a_date_shares_a_topic_with_its_weekday():
    rng, days = np.random.default_rng(0), pd.date_range("2020", periods=700)
    frame = pd.DataFrame({"date": days, "weekday": days.day_name(), "x": rng.normal(size=700)})
    y = 3 * (days.weekday > 4) + frame.x + rng.normal(size=700)
    assert {"date", "weekday"} in found_in(with_topics(frame.assign(y=y), model_class="logistic"))


def test_unrelated_columns_are_a_topic_each():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(800, 9))).add_prefix("x")
    y = frame.x0 + frame.x1 + frame.pop("x8")
    assert list(map(len, found_in(with_topics(frame.assign(y=y), model_class="logistic")))) == [1] * 8


@pytest.mark.parametrize("sample", ["churn", "wine", "heart", "diabetes", "cultivars"])
@pytest.mark.usually(0, 2)
def test_a_samples_named_topics_are_those_that_are_found(sample):
    table = load_sample(sample)
    found = with_topics(table, **SAMPLES[sample].choices.given, model_class="logistic")
    assert {frozenset(columns) for columns in table.topic_names.values()} <= set(found_in(found))
    assert sample not in ("churn", "wine") or found.evidence.units.nouns.rows != "rows"


def test_a_column_that_knows_nothing_gives_nothing_alone_also_where_the_best_model_is_unlucky():
    found = quick_audit(load_sample("churn"), "Churn", splits=None, models=3, explainers=["dalex"])
    assert found.using(["gender"]).gap == pytest.approx(1, abs=0.01)


def test_the_users_topics_rename_part_and_join_and_the_others_are_still_found():
    wanted = {"plan": ["ROOMS", "baths"], "all else": ["area", "n1"]}
    found = with_topics(homes(600), topics=wanted, model_class="logistic")
    names = {each.worth.name: set(each.worth.subject) for each in topics_of(found.findings)}
    assert (names.pop("plan"), names.pop("all else")) == ({"rooms", "baths"}, {"area", "n1"})
    assert sorted(map(sorted, names.values())) == [["east", "north"], ["n2"]]
    flags = run_parser().parse_args(["--out=x", "--topic", "plan=ROOMS,baths", "--topic", "all else=area,n1"])
    assert dict(flags.topics) == wanted


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"topics": {"a": ["area"], "b": ["area"]}}, "in two topics"),
        ({"topics": {"a": ["aera"]}}, "no column 'aera'"),
        ({"topics": {"a": []}}, "at least one feature"),
        ({"topics": ["area"]}, "a dict of lists"),
        ({"case_value": -3}, "over 0"),
    ],
)
def test_a_bad_topic_or_value_is_refused_with_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        audit(homes(100), "y", **options)


@pytest.mark.parametrize("rule", [{}, {"rate": 0.45}, {"select": "0", "rate": 0.25}])
def test_cases_missed_are_those_of_the_models_own_lists(rule):
    frame = homes(2000)
    frame["y"] = (np.random.default_rng(1).random(2000) < expit(frame.y - 1.5)) * 1
    found = with_topics(frame, model_class="logistic", splits=1, **rule)
    problem, cost = found.problem, found.evidence.cost_of[found.evidence.positions(["north", "east"])]
    code = int(rule.get("select", 1))
    rate = rule.get("rate", frame.y.mean())

    def caught(recipe):
        rows, chances = problem.by_row(0, problem.models(recipe))
        order = np.argsort(chances[:, 0] * (-1 if code else 1))
        return (problem.dataset.target[rows][order][: round(rate * len(rows))] == code).mean() * rate * 2000

    missed = caught(found.evidence.whole_fit.recipe) - caught(cost.recipe)
    loss = found.findings.cost(cost).in_units
    assert missed > 4 and loss.amount == pytest.approx(missed, abs=3) and loss.base == round(2000 * rate)


def test_among_several_classes_a_cost_counts_rows_that_are_classed_wrongly():
    loss = facts(saved("multiclass"), TopicWorth)[0].estimate.in_units
    assert (loss.unit, loss.base) == ("wrong", 400) and 0 < loss.amount < 400


def test_the_users_words_and_value_are_in_the_answer():
    words = {"row_name": "applicants", "selection_name": "checked", "case_name": "frauds", "case_value": 1000}
    answer = the(quick_audit(mixed(), **QUICK, **words), LeadingTopics)
    nouns = answer.estimate.in_units.nouns
    assert (nouns.rows, nouns.selected, nouns.cases, nouns.value) == tuple(words.values())


def test_what_can_be_dropped_spares_what_is_held_and_costs_what_that_set_does():
    found = of_homes()
    free, held = found.droppable(), found.droppable(held=["baths", "n1"])
    assert len(free.without) == 5 and set(the(found, Droppable).subject) == set(free.without)
    assert set(held.without) > {"area", "rooms", "n2"} and len(held.without) == 4
    assert held == found.using(without=held.without) and held.gap_high <= 0.05 and found.model(held.name)


def test_where_only_boosting_is_good_the_rivals_show_that_either_twin_will_do():
    rng = np.random.default_rng(0)
    a, b, slip, noise = rng.normal(size=(4, 1500))
    frame = pd.DataFrame({"a": a, "twin": a + 0.01 * slip, "b": b, "y": a * b + 0.5 * noise})
    fact = the(audit(frame, "y", jobs=1, splits=2, explainers=["dalex"]), RivalReliance)
    assert {column for column, *_ in fact.leanings} == {"a", "twin"}
    assert all(own > other + 0.3 for _, own, other in fact.leanings)
