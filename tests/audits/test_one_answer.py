"""Under default settings and at any ε, a question has one answer, and "good" has one meaning."""

from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from support.facts import the
from support.planted import labels

from mamcr_core import audit
from mamcr_core.data.samples import SAMPLES
from mamcr_core.evaluation.metrics import cross_entropy
from mamcr_core.evaluation.rows import Rows
from mamcr_core.facts.enough import SmallestSet
from mamcr_core.facts.fact import Status
from mamcr_core.questions.enough.answer import what_if
from mamcr_core.questions.reliance.conclusions import headline, threshold
from mamcr_core.rashomon.table import FitTable

EPSILONS = np.linspace(0.005, 0.1, 20).tolist()
QUICK = {"jobs": 1, "cache": False}


def every_table(test):
    return pytest.mark.usually(0, 1, 2, 7)(pytest.mark.parametrize("seed", [*range(7), "compas"])(test))


def table(seed):
    """Of any task and 120 to 3,000 rows, with near-copies, a category, curves or an interaction, and maybe entities."""
    rng = np.random.default_rng(seed)
    rows, count = (120, 300, 700, 3000)[seed % 4], int(rng.integers(4, 7))
    x = rng.normal(size=(rows, count))
    x[:, -1] = x[:, 0] + rng.uniform(0.1, 0.6) * x[:, -1]
    frame = pd.DataFrame(x).add_prefix("x").assign(kind=rng.choice(list("abcd"), rows))
    signal = x[:, :3] @ (rng.exponential(0.5, 3) + np.array([1.5, 0.3, 0])) + rng.uniform(0, 1) * (frame.kind == "a")
    signal += (0, np.abs(x[:, 1]), x[:, 0] * x[:, 2])[int(rng.integers(3))]
    if seed % 5 == 2:
        frame["patient_id"] = 100 + rng.integers(rows // 5, size=rows)
    noisy = signal + rng.normal(size=rows)
    return frame.assign(
        y=(labels(signal, rng), noisy, np.array(list("pqr"))[np.digitize(noisy, [-0.5, 1.5])])[seed % 3]
    )


def run(seed, **options):
    if seed == "compas":
        return audit(SAMPLES[seed].path, **SAMPLES[seed].choices.given, **QUICK, **options)
    return audit(table(seed), "y", **QUICK, **options)


audited = cache(run)


def figures(found):
    return found.gap, found.gap_low, found.gap_high


def rest(result, *gone):
    return [name for name in result.evidence.features if name not in gone]


def some_sets(result, seed=0):
    every = [each for size in (2, 3) for each in combinations(result.evidence.features, size)]
    return [every[i] for i in np.random.default_rng(seed).permutation(len(every))[:8]]


@every_table
@pytest.mark.usually(0, 1)
def test_need_sets_groups_what_ifs_and_witnesses_give_the_same_figures_and_the_same_answer(seed):
    for epsilon in EPSILONS:
        seen = audited(seed).at(epsilon)
        need = pd.concat([seen.ranges.rename(columns={"feature": "features"}), seen.groups.dropna(how="all", axis=1)])
        asked = {frozenset(row.features.split("; ")): row for row in need.itertuples()}
        for gone, row in asked.items():
            found = seen.using(rest(seen, *gone))
            assert figures(found) == (row.break_even, row.break_even_low, row.break_even_high)
            assert (
                what_if(seen.findings, seen.answers.cost(seen.evidence.positions(gone))).estimate.needed == row.needed
            )
            lacking = seen.good_models(without=gone)
            assert bool(len(lacking)) == (row.needed == "no") or row.needed == "close"
            assert (found.gap in lacking.gap.tolist()) == (found.gap <= epsilon)
        for row in seen.sets.itertuples():
            named = set(row.features.split("; "))
            gone = frozenset(named if row.kind == "one_needed" else rest(seen, *named))
            if len(gone) < len(seen.evidence.features):
                assert figures(row) == figures(seen.using(rest(seen, *gone)))
            assert row.sure == (row.gap_low > epsilon if row.kind == "one_needed" else row.gap_high <= epsilon)
            if row.kind == "enough":
                allowed = {"no"} if row.sure else {"no", "close"}
                assert {each.needed for part, each in asked.items() if part <= gone} <= allowed
        listed = {frozenset(names.split("; ")) for names in seen.sets.query("kind == 'one_needed' and sure").features}
        assert {gone for gone, row in asked.items() if row.needed == "yes"} <= listed


@pytest.mark.parametrize("seed", [1, 2, "compas"])
@pytest.mark.usually(0)
def test_no_figure_depends_on_what_was_asked_before_or_on_the_widest_epsilon(seed):
    first, other = audited(seed), run(seed, max_epsilon=0.2, protected=[audited(seed).evidence.features[0]])
    asked = some_sets(first)
    answers = {gone: figures(other.using(rest(other, *gone))) for gone in asked[::-1]}
    for epsilon in EPSILONS:
        for name, columns in (("sets", ["kind", "gap", "gap_low", "gap_high", "sure"]), ("sizes", ["gap", "gap_high"])):
            assert getattr(first.at(epsilon), name)[columns].equals(getattr(other.at(epsilon), name)[columns])
        need = [each.at(epsilon).ranges.set_index("feature").filter(regex="break|needed") for each in (first, other)]
        assert need[0].sort_index().equals(need[1].sort_index())
    assert {gone: figures(first.using(rest(first, *gone))) for gone in asked} == answers
    protected = other.answers.cost((0,))
    assert (protected.gap, protected.low, protected.high) in {
        (each.fit.gap, each.fit.low, each.fit.high) for each in other.evidence.measured["protected"].comparison.models
    }


@every_table
def test_a_set_inherits_from_its_columns_and_no_cost_is_over_all_of_the_score(seed):
    result = audited(seed)
    before = result.ranges
    for gone in some_sets(result, 1):
        result.using(rest(result, *gone))
    result.sets  # noqa: B018 (the longer search adds its costs)
    for found in result.answers.further_fits():
        assert found.low <= found.gap <= found.high <= 1
        for column in (result.evidence.cost_of[j,] for j in found.without):
            assert found.gap >= column.low and found.high >= column.high
    assert result.at(0.05).ranges.equals(before)


@pytest.mark.parametrize("seed", [0, 2, 4, 5])
@pytest.mark.usually(0, 1)
def test_no_class_could_do_without_a_set_that_is_called_needed(seed):
    result, checked = audited(seed), 0
    known = result.answers._table
    table = FitTable(
        result.problem,
        lambda task, items, _: [task(result.problem, each) for each in items],
        known.reference,
        known.class_recipes,
    )
    for epsilon in EPSILONS:
        for needed in (each.fit for each in result.at(epsilon).findings.all_sets.one_needed if each.is_sure):
            for name, recipes in result.evidence.class_recipes.items():
                if result.evidence.class_gaps[name] <= epsilon:
                    assert not table.fits([[recipe.dropping(*needed.without) for recipe in recipes]])[0].is_good(
                        epsilon
                    )
                    checked += 1
    assert checked > 20


def test_a_date_that_only_trees_can_use_in_a_columns_place_leaves_no_false_pair():
    rng, hours = np.random.default_rng(0), np.arange(1800)
    warmth = -12 * np.cos(2 * np.pi * hours / 6 / 365) + rng.normal(0, 0.3, len(hours))
    frame = pd.DataFrame(
        {"step": hours % 1799 + rng.normal(0, 3, len(hours)), "warmth": warmth, "noise": rng.normal(size=len(hours))}
    )
    result = audit(frame.assign(y=0.3 * warmth + rng.normal(size=len(hours))), "y", keep=["step"], **QUICK)
    assert result.using(["step"]).gap < 0.05
    assert [set(names.split("; ")) for names in result.sets.query("kind == 'one_needed'").features] == [
        {"step", "warmth"}
    ]


@every_table
def test_there_is_one_reference_score_and_one_floor(seed):
    for epsilon in EPSILONS:
        seen = audited(seed).at(epsilon)
        members, reference = seen.good_models(), seen.evidence.reference_score
        assert seen.models.reference_score.tolist() == pytest.approx([reference] * len(seen.models))
        assert members.score.min() >= threshold(seen.findings).estimate.value


def test_no_good_model_of_compas_ignores_race():
    result = audited("compas")
    race = result.ranges.set_index("feature").loc["race_african_american"]
    assert race.break_even > 0.07 and race.lower > 0.02
    assert the(headline(result.findings), SmallestSet).status == Status.NOT_FOUND or "close" not in set(
        result.ranges.needed
    )


def test_sampled_members_and_the_ends_of_ranges_are_good_on_fresh_rows():
    beyond = {"sampled": [], "ends": []}
    for seed in range(8):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(45_000, 5))).add_prefix("x")
        frame["y"] = labels(frame.to_numpy() @ [0.9, 0.6, 0.4, 0.2, 0], rng)
        result, fresh = audit(frame[:5000], "y", **QUICK), frame[5000:]
        models = result.models

        rows = Rows(fresh[list(result.evidence.features)].to_numpy(), result.problem.encoder)

        def loss(name, result=result, rows=rows, fresh=fresh):
            return cross_entropy(fresh.y.to_numpy(), result.model(name).model.predict(rows).astype(float)).mean()

        best = loss("reference-1")
        gaps = {name: (loss(name) - best) / (np.log(2) - best) for name in models.model[models.member]}
        beyond["sampled"] += [gaps[name] > 0.075 for name in models.query("member and origin == 'sampled'").model]
        ends = (end for each in result.findings.features for end in (each.lower_model, each.upper_model))
        beyond["ends"] += [gaps[models.model[end]] > 0.075 for end in ends]
    assert np.mean(beyond["sampled"]) <= 0.03 and np.mean(beyond["ends"]) <= 0.1
