"""What holds of the facts of any audit, at any ε: they agree with each other, with the outlets and with the models."""

import html
import io
from collections import Counter
from dataclasses import fields, is_dataclass, replace
from functools import cache

import pandas as pd
import pytest
from claim_checker import Checker
from claims.asked import checks
from support.audits import KINDS, saved, table_of
from support.facts import facts, kinds_of_fact, the
from support.problems import smallest_change
from traits import generate

from mamcr_core import audit, load
from mamcr_core.catalogue.figures import cost_cell
from mamcr_core.document.blocks import Prose, figures_in
from mamcr_core.facts.effects import Disputes, Effect, Place
from mamcr_core.facts.enough import BestOfSize, Droppable, Replacements, SmallestSet
from mamcr_core.facts.fact import Cost, Estimate, Fact, Status
from mamcr_core.facts.one_row import DisputedRows, SharedList
from mamcr_core.facts.pairs import Interaction, Interactions
from mamcr_core.facts.reliance import GoodModels, Leaders, Need, Needs, NoSkill, Reliance, Use
from mamcr_core.facts.segments import NoSegmentDifference
from mamcr_core.facts.topics import TopicWorth
from mamcr_core.facts.weak_spots import NoWeakSpot, WeakSpot
from mamcr_core.outlets.report import report_html
from mamcr_core.outlets.terminal import terminal_text
from mamcr_core.questions.enough.answer import what_if
from mamcr_core.questions.good_models.answer import standing
from mamcr_core.questions.one_row.answer import vote
from mamcr_core.questions.one_row.panel import Panel
from mamcr_core.questions.one_row.reasons import reasons_for
from mamcr_core.questions.one_row.rows import find_rows
from mamcr_core.questions.question import Focus
from mamcr_core.questions.registry import QUESTIONS, facts_of

SEEDS = [11, 12, 13, 14, 15, 16]
EPSILONS = [0.005, 0.05, 0.1]
every_audit = pytest.mark.parametrize("name", [*KINDS, *SEEDS])
# The kinds that no prediction can settle, by what they rest on.
UNSETTLED = {
    "an explainer's values, which tests/explainers holds to the real libraries'": """abstention class_conflict
        divergence explainer_likeness first_place model_reliance order_check own_reliance range_check
        reliance reliance_outside rival_reliance row_against row_reasons
        spread_source top_half use wavering widest_range""",
    "fits that are not kept, whose answers their question's tests compare with planted truth": """curve_departure
        differs_by evener_model interaction interactions interactions_lead miscalibration no_skill noisy_epsilon refit
        probed_score segment_difference stand_in stronger_class""",
    "a search that found nothing, or its extent": """alternatives_tried models_asked no_evener_model no_pair no_ratios
        no_segment_difference no_weak_spot set_search unscreened_features""",
    "the table, the settings or the run": """filtered_models left_out model_origin need_change odd_cells own_note
        refusals same_settings shared_test table_note unconverged withheld""",
}


@cache
def made(name):
    if name in KINDS:
        return saved(name)
    return audit(generate(name, plain=False).frame, "y", jobs=1, models=40, full=True)


def parts_of(value):
    """Gives a value, and all that it holds."""
    inside = [getattr(value, each.name) for each in fields(value)] if is_dataclass(value) else value
    yield value
    for each in inside if is_dataclass(value) or isinstance(value, tuple) else ():
        yield from parts_of(each)


def contradictions(said):
    """Gives each fact that cannot be true beside the others."""
    parts = list(parts_of(tuple(said)))
    yield from (each for each in parts if isinstance(each, Estimate) and not each.low <= each.value <= each.high)
    for cost in (each for each in parts if isinstance(each, Cost)):
        if {"yes": cost.high <= cost.epsilon, "no": cost.high > cost.epsilon + 1e-9, "close": False}[cost.needed]:
            yield cost
    singular = Counter((each.kind, frozenset(each.subject)) for each in facts(said, Need | Use | Reliance | Effect))
    yield from (key for key, count in singular.items() if count > 1)
    if facts(said, NoSkill):
        yield from facts(said, Needs | Leaders | Effect | SmallestSet | Interaction | WeakSpot)
    yield from facts(said, NoWeakSpot) if facts(said, WeakSpot) else ()
    for rules in (_on_need, _on_counts, _on_effects, _on_pairs):
        yield from rules(said)


def _on_need(said):
    answers = {frozenset(each.subject): each.needed for each in facts(said, Need)}
    needed = [names for names, answer in answers.items() if answer == "yes"]
    for whole in facts(said, Needs):
        for names, answer in ((whole.subject, "yes"), (whole.close, "close")):
            if set(names) != {name for each in answers if len(each) == 1 and answers[each] == answer for name in each}:
                yield whole
        needed += map(set, whole.one_of)
    for enough in facts(said, SmallestSet | BestOfSize):
        if enough.estimate.needed == "no" and not all(names & set(enough.subject) for names in needed):
            yield enough
    topics = facts(said, TopicWorth)
    needed += [set(each.subject) for each in topics if each.standing == "needed"]
    for each in topics:  # a set costs no less than one of its columns
        if each.standing != "needed" and any(len(names) == 1 and names <= set(each.subject) for names in needed):
            yield each
    for each in facts(said, Droppable):
        if each.estimate.needed == "no" and any(names <= set(each.subject) for names in needed):
            yield each
    for each in facts(said, Replacements):
        if set(each.subject) in needed and any(way.cost.needed == "no" for way in each.ways):
            yield each
    yield from (each for each in facts(said, Effect) if set(each.subject) in needed and each.direction == "flat")


def _on_counts(said):
    for good in facts(said, GoodModels):
        yield from (each for each in facts(said, Use | Reliance | Effect | SharedList) if each.models != good.models)
    yield from (each for each in facts(said, Effect) if each.agreeing + each.opposed > each.models)
    yield from (each for each in facts(said, Effect) if each.courses and each.estimate.low < -1e-3 and not each.opposed)
    for shared in facts(said, SharedList):
        if shared.estimate.value + the(said, DisputedRows).estimate.value + shared.on_none != shared.rows:
            yield shared


def _on_effects(said):
    effects = facts(said, Effect)
    yield from (each for leaders in facts(said, Leaders) for each in leaders.effects if each not in effects)
    disputed = {each.subject[0] for each in effects if each.direction == "disputed"}
    yield from (each for each in facts(said, Disputes) if set(each.subject) != disputed)


def _on_pairs(said):
    pairs = [each for each in facts(said, Interaction) if each.status == Status.FOUND]
    for pair in pairs:
        whole = the(said, Interactions)
        if whole.status != Status.FOUND or pair.estimate.value > whole.estimate.value + 1e-9:
            yield pair
        yield from (each for each in facts(said, NoSegmentDifference) if each.column in (None, *pair.subject))
    for effect in (each for each in facts(said, Effect) if each.direction == "depends"):
        if {*effect.subject, effect.courses[0].where.column} not in [set(pair.subject) for pair in pairs]:
            yield effect


@every_audit
@pytest.mark.usually(0, 1, 2, 5, 6, 12)
def test_no_two_facts_contradict_each_other_and_each_level_is_one_that_the_outcome_can_take(name):
    dataset = made(name).problem.dataset
    least, most = (0, 1) if dataset.classes else (dataset.target.min(), dataset.target.max())
    for epsilon in EPSILONS:
        said = facts_of(made(name).at(epsilon).findings)
        places = [each for each in parts_of(tuple(said)) if isinstance(each, Place)]
        assert not list(contradictions(said))
        assert all(least <= each.level <= most for each in places)


def test_a_contradiction_is_seen():
    said = facts_of(saved("pairs").findings)
    needs, effect = the(said, Needs), facts(said, Effect)[0]
    for true, false in (
        (needs, replace(needs, subject=needs.subject[1:])),
        (effect, replace(effect, models=effect.models + 1)),
        (effect, replace(effect, estimate=Estimate(1, 2, 3))),
        (the(said, Interactions), replace(the(said, Interactions), status=Status.NOT_FOUND)),
        (the(said, GoodModels), NoSkill()),
    ):
        assert list(contradictions([false if each == true else each for each in said]))


@every_audit
@pytest.mark.usually(*range(len(KINDS) + 2))
def test_every_outlet_gives_the_same_figures(name):
    for epsilon in EPSILONS[:2]:
        result = made(name).at(epsilon)
        said, ranges = facts_of(result.findings), result.ranges.set_index("feature")
        parts = [(each.section, Focus()) for each in QUESTIONS.values()] + [
            (each.brief,) for each in QUESTIONS.values()
        ]
        blocks = [block for make, *focus in parts if make for block in make(result.findings, *focus)]
        shown = [each for block in blocks if isinstance(block, Prose) for each in block.said]
        shown += [each for figure in figures_in(blocks) for each in figure.chart.said]
        assert not [each for each in shown if isinstance(each, Fact) and each not in said]

        listed = pd.read_csv(io.StringIO(load(result.to_bytes()).facts.to_csv()), keep_default_na=False)
        assert listed.sentence.tolist() == result.facts.sentence.tolist()
        assert {*result.summary["headline"], *result.summary["reliance"]} <= set(listed.sentence)

        terminal, report = terminal_text(result.findings), html.unescape(report_html(result.findings))
        for need in (each for each in facts(said, Need) if len(each.subject) == 1 and each.estimate):
            line, cost = ranges.loc[need.subject[0]], need.estimate
            assert (line.break_even, line.break_even_low, line.break_even_high) == (cost.value, cost.low, cost.high)
            assert line.needed == cost.needed
            assert cost.needed != "yes" or (cost_cell(cost) in terminal and cost_cell(cost) in report)
        for each in (each for each in facts(said, Reliance) if len(each.subject) == 1):
            assert ranges.loc[each.subject[0]][["median", "lower", "upper"]].tolist() == [
                each.estimate.value,
                *each.extremes,
            ]


@pytest.mark.parametrize(
    "name", ["regression", "multiclass", "odd names", "pairs", "own model", "rule lists", "compas"]
)
def test_the_models_bear_out_each_fact(name):
    tally = Checker(saved(name), table_of(name)).check()
    assert not tally.false and len(tally.checked) > 10


def test_they_bear_out_what_is_stated_only_when_asked():
    result = saved("own model")
    panel, (row,) = Panel.of(result.findings, result.problem), find_rows(result.problem.dataset, {}, 7)
    shaped = result.answers.fit_named(result.using(["strong", "copy_a"], {"strong": "rises"}).name)
    asked = [
        vote(reasons_for(panel, row, None)),
        smallest_change(result, 7).fact,
        what_if(result.findings, shaped),
        standing(result.findings, result.evidence.references[0]),
    ]
    tally = Checker(result, table_of("own model"), row.position).check(asked)
    assert not tally.false and tally.checked.total() == len(asked)


@pytest.mark.parametrize("name", ["odd names", "pairs", "own model", "rule lists"])
def test_the_checker_sees_a_figure_that_is_wrong(name):
    checker, figures = Checker(saved(name), table_of(name)), {}
    kinds = """best_score cases_caught common_rate disputed_rows group_rate list_of_rules own_list own_standing
        reversed_decisions rival_lists selection_rule shared_list weak_spot"""
    for fact in (each for each in facts_of(checker.result.findings) if each.kind in kinds.split() and each.estimate):
        figures.setdefault(fact.kind, fact)
    for fact in figures.values():
        wrong = {each: 2 * getattr(fact.estimate, each) + 5 for each in ("value", "low", "high")}
        assert checker.check([replace(fact, estimate=replace(fact.estimate, **wrong))]).false, fact.kind
    assert len(figures) > 4


def test_each_kind_of_fact_is_checked_or_has_a_reason_not_to_be():
    unchecked = {Fact.kind.fget(kind.__new__(kind)) for kind in kinds_of_fact() if kind not in checks.registry}
    assert unchecked == {kind for kinds in UNSETTLED.values() for kind in kinds.split()}
