"""The sets of features, against every subset and against planted truth."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from support.planted import labels, mixed
from support.problems import need_in, problem_of, quick_audit

from mamcr_core import InputError, audit, load
from mamcr_core.data.samples import load_sample
from mamcr_core.rashomon.feature_sets import Known, as_set, minimal, within
from mamcr_core.rashomon.subset_search import _answer
from mamcr_core.run.core_stages import FURTHER_SETS, SET_STAGES

EVERY_SET = (*SET_STAGES, FURTHER_SETS)


def listed(result, kind):
    return {frozenset(names.split("; ")) for names in result.sets.features[result.sets.kind == kind]}


def named(findings, found):
    return [{findings.evidence.features[j] for j in each.features} for each in found]


def correlated(seed, count, rows=600):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, count)) @ (
        np.eye(count) + (rng.random((count, count)) < 0.2) * rng.normal(size=(count, count))
    )
    return pd.DataFrame(x).add_prefix("x").assign(y=x[:, :5] @ rng.normal(size=5) + rng.normal(size=rows))


def parts(rows=1500):
    rng = np.random.default_rng(0)
    a, b, c, noise = rng.normal(size=(4, rows)).round(3)
    frame = pd.DataFrame({"total": a + b, "part_1": a, "part_2": b, "other": c, "noise": noise})
    return frame.assign(y=labels(2 * (a + b) + 1.5 * c, rng))


@pytest.mark.parametrize("seed", range(30))
def test_what_is_known_is_complete_only_when_it_settles_every_set(seed):
    rng = np.random.default_rng(seed)
    truth = minimal(rng.integers(1, 64, 4).tolist())
    good = {each for each in range(64) if any(within(part, each) for part in truth)}
    tested = set(rng.choice(64, rng.integers(30, 65), replace=False).tolist())
    known = Known(6, sorted(tested & good), sorted(tested - good))
    settled = all(known.suffices(each) or known.falls_short(each) for each in range(64))
    assert known.is_complete == settled
    assert set(known.least_enough) <= set(truth)
    assert set(known.least_cuts) <= set(minimal(63 ^ each for each in set(range(64)) - good))


@pytest.mark.parametrize(("seed", "count"), [(0, 6), (1, 7), (2, 8), (3, 10)])
@pytest.mark.usually(0, 1)
def test_the_sets_equal_those_from_fitting_every_subset(seed, count):
    frame = correlated(seed, count)
    result = quick_audit(frame, models=2, explainers=["shap"], cache=False)
    dataset, (fold,) = result.problem.dataset, result.problem.plan.splits[0]
    penalty = 1 / result.evidence.models.records[0].recipe.settings["C"]
    x = (dataset.values - dataset.values[fold.training].mean(0)) / dataset.values[fold.training].std(0)
    y = dataset.target - dataset.target[fold.training].mean()

    def r2(kept):
        known, new = x[fold.training][:, kept], x[fold.held_out][:, kept]
        slopes = np.linalg.solve(known.T @ known + penalty * np.eye(len(kept)), known.T @ y[fold.training])
        return 1 - np.mean((new @ slopes - y[fold.held_out]) ** 2) / y[fold.held_out].var()

    everything, whole = 2**count - 1, r2(range(count))
    gaps = {
        as_set(kept): 1 - r2(list(kept)) / whole for n in range(count) for kept in combinations(range(count), n + 1)
    }
    best = {each: min(gap for part, gap in gaps.items() if within(part, each)) for each in gaps} | {0: 1}
    close = 0.01
    for epsilon in (0.05, 0.1):
        seen = result.at(epsilon)
        assert seen.findings.all_sets.is_complete
        enough, needed = (
            [as_set(result.evidence.positions(s)) for s in listed(seen, k)] for k in ("enough", "one_needed")
        )
        for each, gap in best.items():
            if abs(gap - epsilon) > close:
                assert any(within(part, each) for part in enough) == (gap < epsilon)
                assert not each or any(not cut & each for cut in needed) == (gap > epsilon)
        smallest = as_set(result.evidence.positions(seen.sets.features[0].split("; ")))
        assert everything not in needed and gaps.get(smallest, 0) <= epsilon + 1e-4
        assert smallest.bit_count() <= min(each.bit_count() for each, gap in gaps.items() if gap < epsilon - close)


def test_a_total_and_its_parts_stand_in_for_each_other():
    findings = need_in(parts(), stages=EVERY_SET)
    sets = findings.all_sets
    assert named(findings, sets.enough) == [{"total", "other"}, {"part_1", "part_2", "other"}]
    assert sorted(map(sorted, named(findings, sets.one_needed))) == [
        ["other"],
        ["part_1", "total"],
        ["part_2", "total"],
    ]
    assert named(findings, sets.stand_ins(findings.evidence.features.index("total"))) == [{"part_1", "part_2"}]
    assert sets.is_complete and all(each.is_sure for each in sets.enough + sets.one_needed)


def test_an_interaction_that_prices_cannot_see_is_found():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(3000, 6)), columns=[*"abcdef"]).assign(twin=lambda table: -table.a)
    findings = need_in(frame.assign(y=labels(4 * np.sign(frame.a * frame.b), rng)), stages=EVERY_SET)
    assert sorted(map(sorted, named(findings, findings.all_sets.enough))) == [["a", "b"], ["b", "twin"]]


def test_on_adult_marital_status_or_relationship_is_needed():
    findings = need_in(load_sample("adult").frame[:12_000], "income", stages=SET_STAGES)
    assert {"marital-status", "relationship"} in named(
        findings, filter(lambda cut: cut.is_sure, findings.sets.one_needed)
    )


def test_a_wide_search_ends_says_that_it_is_incomplete_and_allows_for_its_luck():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(150, 60))
    frame = pd.DataFrame(x).add_prefix("x").assign(y=x @ np.full(60, 0.3) + rng.normal(size=150))
    result = quick_audit(frame, splits=None, models=2, explainers=["shap"], cache=False)
    assert not result.sets.complete.any() and result.findings.all_sets.tried < 300
    assert not result.findings.sets.enough[0].is_sure


def test_any_set_can_be_tried_and_none_is_passed_off_as_searched():
    result = quick_audit(parts(), models=12, explainers=["shap"])
    assert result.using(["total", "other", "noise"]).gap < 0.01
    lone = result.using(["part_2", "noise"])
    assert lone.gap_low > 0.5 and lone.gap_low < lone.gap < lone.gap_high
    assert load(result.to_bytes(rows=True)).using(["noise", "part_2"]) == lone
    with pytest.raises(InputError, match="needs the table's rows"):
        load(result.to_bytes()).using(["noise", "part_1"])
    with pytest.raises(InputError, match="no feature 'colour'"):
        result.using(["colour"])

    result = quick_audit(
        correlated(0, 12).assign(y=lambda table: table.x0 + table.x1 + np.sin(np.arange(600))),
        models=12,
        explainers=["shap"],
    )
    spare = [f"x{j}" for j in (3, 5, 7, 11)]
    assert set(spare) <= set(result.good_models(without=spare).without[0].split("; "))
    assert result.good_models(without=[f"x{j}" for j in range(11)]).empty


def test_a_needed_feature_has_one_interval_in_the_ranges_and_in_the_sets():
    result = audit(mixed(), "y", models=10, explainers=["skater"], jobs=1)
    both = result.sets.query("kind == 'one_needed'").merge(result.ranges, left_on="features", right_on="feature")
    assert len(both) and (both.sure == (both.needed == "yes")).all()
    assert both.gap_low.equals(both.break_even_low) and both.gap_high.equals(both.break_even_high)


def test_prices_are_not_remembered_across_other_known_costs():
    problem = problem_of(pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=["a", "b", "y"]))
    _answer(problem, ("of", ([0],), [0.0, 0.0]))
    assert _answer(problem, ("of", ([0],), [1e4, 0.0])) == pytest.approx(1e4)
