from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, false_negative_rate, false_positive_rate, selection_rate
from scipy.stats import binom
from sklearn.metrics import d2_log_loss_score
from support.audits import by_hand, record
from support.planted import labels, mixed
from support.problems import inline, problem_of, quick_audit

from mamcr_core import InputError
from mamcr_core.catalogue.protected import NAME_THE_FAVOURABLE, NOT_FAIRNESS
from mamcr_core.catalogue.wording import sentence
from mamcr_core.evaluation.groupings import grouping_of
from mamcr_core.facts.condition import Condition
from mamcr_core.facts.fact import Status
from mamcr_core.facts.protected import EvenerModel, GroupRate, NoEvenerModel, Remedy, Selection, StandIn
from mamcr_core.findings.fairer import differs
from mamcr_core.findings.protection import (
    PROTECTION,
    Comparison,
    Contender,
    Group,
    GroupRates,
    Protected,
    Protection,
    Treatment,
)
from mamcr_core.questions.good_models.downloads import held_out_predictions
from mamcr_core.questions.protected.answer import facts, in_short, protected, without_all
from mamcr_core.questions.protected.stand_ins import find_stand_ins
from mamcr_core.rashomon.reference import find_reference
from mamcr_core.run.problems import groupings_of
from mamcr_core.run.settings import Settings
from mamcr_core.run.treatment import Setup, treat


def stated(result, kind):
    return [fact for fact in facts(result.findings) if isinstance(fact, kind)]


def stand_ins_of(frame, group, **settings):
    """The AUC of each column that is named as a stand-in for one group of the column "group"."""
    problem = problem_of(frame, **settings)
    names = problem.dataset.feature_names
    grouping = grouping_of(problem.dataset, names.index("group"))
    _, alone = find_stand_ins(problem, (grouping, grouping.labels.index(group), (grouping.feature,)))
    return {names[j]: auc for j, auc in alone}


@pytest.fixture(scope="module")
def frame():
    """The outcome depends on the district, which stands in for the group."""
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=5000)
    district, skill, noise = rng.normal(size=(3, 5000))
    district += 2 * group
    outcome = labels(1.5 * (district - 1) + skill, rng)
    return pd.DataFrame(
        {"group": np.array(["A", "B"])[group], "district": district, "skill": skill, "noise": noise, "y": outcome}
    )


@pytest.fixture(scope="module")
def result(frame):
    return quick_audit(frame, "y", protected=["group"], models=20)


def test_the_attribute_costs_nothing_yet_its_proxy_keeps_the_difference(result):
    cost = without_all(result.findings)
    group = result.findings.measured(PROTECTION).stand_ins[0]
    assert cost.needed == "no" and cost.break_even_low <= 0.001 and abs(cost.break_even) < 0.005
    district = result.evidence.features.index("district")
    assert group.alone == ((district, pytest.approx(0.921, abs=0.02)),)  # Φ(2 / √2)
    table = result.protected.set_index(["measure", "may_use_protected"])
    assert table.loc["selection rate", False]["median"] > 0.45
    said = result.summary["protected"]
    dropped = stated(result, Remedy)[1]
    assert sentence(dropped) in said and dropped.estimate == cost.need.estimate
    assert said[-1] == NOT_FAIRNESS


def test_rates_equal_fairlearns_metric_frame_on_the_downloaded_predictions(frame, result):
    predictions = held_out_predictions(result.problem, result.evidence.models.records[0])
    chances, rate = predictions["probability of 1"], frame.y.mean()
    expected = MetricFrame(
        metrics={f.__name__: f for f in (selection_rate, false_positive_rate, false_negative_rate)},
        y_true=predictions.actual.astype(int),
        y_pred=chances > chances.quantile(1 - rate),
        sensitive_features=frame.group[predictions.row - 1].to_numpy(),
    ).by_group.to_numpy()
    ours = result.alternatives[result.alternatives.origin == "reference"]
    assert ours[["rate", "wrongly_favoured", "wrongly_refused"]].to_numpy() == pytest.approx(expected, abs=0.005)
    assert np.array(result.findings.measured(PROTECTION).attributes[0].models[0].rates) == pytest.approx(
        expected.T, abs=0.005
    )


def with_a_proxy(seed, rows):
    rng = np.random.default_rng(seed)
    age, (area, income, debt) = rng.integers(18, 60, rows), rng.normal(size=(3, rows))
    frame = pd.DataFrame({"age": age, "area": area - 1.5 * (age <= 25), "income": income, "debt": debt})
    return frame.assign(y=np.where(labels(0.7 * frame.area + 1.5 * income - debt + 1, rng), "approved", "denied"))


def test_the_named_alternative_holds_on_fresh_rows():
    options = {"protected": ["age"], "bands": {"age": 25}, "favourable": "approved", "rate": 0.6, "splits": None}
    found = quick_audit(with_a_proxy(0, 6000), models=12, explainers=["shap"], **options)
    young = found.alternatives[found.alternatives.group == "up to 25"]
    today, best, fresh = young.iloc[0], young[young.best].iloc[0], with_a_proxy(1, 60_000)
    assert (today.origin, today.reference_group, today.favourable) == ("reference", "over 25", "y = “approved”")
    assert best.ratio > today.ratio + 0.1 and best.gap <= 0.05 and "tilted" in best.changes
    skills = []
    for row in (today, best):
        model = found.model(row.model)
        chances = model.predict_proba(fresh)[:, list(model.classes_).index("approved")]
        approved = chances > np.quantile(chances, 0.4)
        assert row.ratio_low < approved[fresh.age <= 25].mean() / approved[fresh.age > 25].mean() < row.ratio_high
        skills.append(d2_log_loss_score(fresh.y == "approved", chances))
    assert "age" not in model.feature_names_in_
    assert 1 - skills[1] / skills[0] == pytest.approx(best.gap, abs=0.015)
    difference, evener, dropped = in_short(found.findings, 2)
    assert dropped.role == "dropped" and dropped.ratio < evener.estimate.value
    assert (difference.group.conditions, difference.worst_off) == ((Condition("age", up_to=25),), "group")
    assert (difference.rate, difference.estimate.value) == (today.rate, today.ratio)
    assert evener.estimate.value > today.ratio + 0.1 and evener.trained_with == ("age",)
    fairer_one = stated(found, Remedy)[2]
    assert (fairer_one.model, fairer_one.makeup.trained_with) == (best.model, ("age",))
    assert found.at(0.01).alternatives.gap.max() <= 0.01


def test_chance_is_called_chance_and_a_blank_is_no_group_to_name():
    rng = np.random.default_rng(3)
    a, sex = rng.normal(size=900), np.where(rng.random(900) < 0.1, None, rng.choice(["f", "m"], 900))
    found = quick_audit(
        pd.DataFrame({"a": a, "sex": sex, "y": labels(2 * a, rng)}), protected="sex", models=12, splits=None
    )
    difference, none = in_short(found.findings, 2)
    assert (difference.status, difference.role, none.reason) == (Status.NOT_FOUND, "compared", "no difference")
    assert {difference.group.label, difference.reference.label} == {"f", "m"} and len(stated(found, Remedy)) == 2
    assert found.alternatives.ratio_low.max() <= 1 <= found.alternatives.ratio_high.min()


def test_a_groups_luck_in_the_training_rows_is_not_called_a_difference():
    def is_false_alarm(seed):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame({"x": rng.normal(size=500), "group": rng.choice(["a", "b"], 500, p=[0.7, 0.3])})
        problem = problem_of(frame.assign(y=(0.7 * frame.x + rng.logistic(size=500) > 0).astype(int)), splits=5)
        setup = Setup(Settings().rule_for(problem.dataset), groupings_of(problem.dataset, Settings(protected="group")))
        found = treat(problem, (find_reference(problem, inline(problem)).reference, setup))
        return any(differs(Treatment(*each)) for each in found["groups"])

    # A test at 5% stays within this 99 times in 100. One at 10% does so 7 times in 100.
    assert sum(map(is_false_alarm, range(400))) <= binom.ppf(0.99, 400, 0.05)


def test_a_small_group_is_named_as_worst_off_with_its_stand_in():
    rng = np.random.default_rng(0)
    income, group = rng.normal(size=1500), rng.permutation(np.r_[["C"] * 27, rng.choice(["A", "B"], 1473)])
    district = np.where(group == "C", "east", rng.choice(["north", "south"], 1500))
    y = np.where((labels(2 * income + 1.5, rng) == 1) & (group != "C"), "approved", "denied")
    frame = pd.DataFrame({"income": income, "group": group, "district": district, "y": y})
    for options in ({"favourable": "approved"}, {}):
        found = quick_audit(
            frame, protected="group", models=12, splits=None, reference_groups={"group": "A"}, **options
        )
        worst = stated(found, GroupRate)[0]
        assert (worst.group.label, worst.rows, worst.is_small) == ("C", 27, True)
        assert worst.selection == Selection("y", options.get("favourable", "denied"))
        assert (worst.worst_off == "group") == bool(options) != (NAME_THE_FAVOURABLE in found.summary["protected"])
        assert [fact.alone[0] for fact in stated(found, StandIn) if fact.group.label == "C"] == [("district", 1)]


def test_a_stand_in_need_not_be_linear():
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 1500))
    frame = pd.DataFrame({"x": x, "z": z, "group": np.where(abs(x) > 1, "edge", "middle"), "y": labels(2 * z, rng)})
    assert stand_ins_of(frame, "edge") == {"x": pytest.approx(0.95, abs=0.05)}


def test_repeated_rows_of_a_few_people_make_no_stand_ins_of_noise():
    named = 0
    for seed in range(12):
        rng = np.random.default_rng(seed)
        people = pd.DataFrame(rng.normal(size=(60, 8))).add_prefix("x").assign(group=rng.choice(["a", "b"], 60))
        visits = people.assign(patient_id=[f"P{i}" for i in range(60)]).loc[np.arange(900) // 15]
        named += bool(stand_ins_of(visits.assign(dose=rng.normal(size=900), y=rng.integers(2, size=900)), "a"))
    assert named <= 1


@pytest.mark.parametrize(
    ("on_other_rows", "high", "verdict"),
    [
        ((0.9, 0.02), 0.04, "good"),
        ((0.9, 0.02), 0.09, "close call"),
        ((0.9, 0.073), 0.04, "too costly"),
        ((0.6, 0.02), 0.04, "does not hold"),
    ],
)
def test_a_model_is_called_good_only_where_no_figure_of_its_cost_is_over_epsilon(on_other_rows, high, verdict):
    def contender(fit, ratio, halves):
        treatments = (
            Treatment(0.6 * ratio, ratio, ratio - 0.05, ratio + 0.05, None, None),
            Treatment(0.6, 1, 1, 1, None, None),
        )
        return Contender(
            fit, "tilted", "", treatments, tuple(gap for _, gap in halves), tuple((each, 1) for each, _ in halves)
        )

    evenest = replace(record("evenest", 0.02, "alternative", without=(0,)), high=high)
    ratio, gap = on_other_rows
    models = (
        contender(record("reference", 0, "reference"), 0.7, [(0.7, 0), (0.7, 0)]),
        contender(evenest, 0.95, [(ratio, min(gap, 0.04)), (ratio, gap)]),
    )
    groups = Group(0, "a", 200, 0.5, "compared"), Group(0, "b", 300, 0.5, "reference")
    kept = Protection((Protected(0, ("a", "b"), (), ()),), (), Comparison("y", 0.5, groups, models))
    fact = in_short(by_hand(measured={PROTECTION.name: kept}), 1)[-1]
    assert isinstance(fact, EvenerModel) and (fact.verdict, fact.gap) == (verdict, pytest.approx(gap))
    assert (fact.status == Status.FOUND) == (verdict == "good")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"favourable": "maybe"}, "favourable outcome cannot be 'maybe'"),
        ({"rate": 70}, "between 0 and 1"),
        ({"bands": {"weight": "old"}}, "must be numbers"),
        ({"bands": {"weight": 900}}, "within its values"),
        ({"bands": {"size": 1}}, "not a protected attribute"),
        ({"reference_groups": {"weight": "pink"}}, "reference group of 'weight'"),
        ({"rate": 0.5, "cutoff": 0.5}, "not both"),
        ({"cutoff": 30}, "0.3 is 30%"),
        ({"cutoff": 1e-9}, "selects every row"),
    ],
)
def test_a_decision_that_cannot_be_made_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        quick_audit(mixed(), **{"protected": ["weight"]} | options)


def test_good_models_can_be_filtered(result):
    found = result.good_models(without=["group"], within=0.01)
    assert len(found) and found.without.str.contains("group").all()


@pytest.mark.parametrize("task", ["multiclass", "regression"])
def test_several_attributes_and_a_numeric_one_on_other_tasks(task):
    found = quick_audit(mixed(task), "y", protected=["colour", "weight"], models=20, splits=None)
    assert [
        len(attribute.groups)
        for attribute in sorted(found.findings.measured(PROTECTION).attributes, key=lambda a: len(a.groups))
    ] == [
        3,
        4,
    ]
    costs = found.ranges.set_index("feature").break_even
    assert without_all(found.findings).break_even > max(costs.colour, costs.weight) > 0
    assert set(found.protected.attribute) == {"colour", "weight"}


def test_an_attribute_that_was_left_out_is_named():
    with pytest.raises(InputError, match="'colour' cannot be used: it was left out"):
        quick_audit(mixed(), "y", protected=["colour"], ignore=["colour"])


def test_the_table_compares_good_models_with_and_without():
    models = tuple(
        GroupRates(record("", gap, without=without), (rates,))
        for without, gap, rates in [((), 0, (0.6, 0.2)), ((), 0, (0.5, 0.3)), ((), 0.09, (1, 0)), ((0,), 0, (0.4, 0.3))]
    )
    findings = by_hand(measured={PROTECTION.name: Protection((Protected(0, ("a", "b"), ("selection rate",), models),))})
    table = protected(findings)[["may_use_protected", "models", "lower", "upper"]].to_numpy(float)
    assert table == pytest.approx(np.array([[1, 2, 0.2, 0.4], [0, 1, 0.1, 0.1]]))


def test_groups_that_differ_only_in_combination_are_found():
    rng = np.random.default_rng(0)
    sex, race = rng.choice(["f", "m"], 3000), rng.choice(["p", "q"], 3000)
    area = rng.normal(size=3000) + 1.5 * ((sex == "f") == (race == "p"))
    frame = pd.DataFrame(
        {"sex": (sex == "f").astype(int), "race": race, "area": area, "y": labels(3 * (area - 0.75), rng)}
    )
    found = quick_audit(frame, protected=["sex", "race"], favourable="1", models=12, splits=None)
    rates = found.alternatives.query("origin == 'reference'").groupby("attribute").rate
    assert (rates.max() - rates.min()).to_dict() == pytest.approx({"sex": 0, "race": 0, "race and sex": 0.55}, abs=0.07)
    worst = in_short(found.findings, 1)[0]
    assert sorted(worst.subject) == ["race", "sex"] and worst.worst_off
    assert 0.2 <= min(worst.rate, worst.reference_rate) < 0.3
    assert worst.selection == Selection("y", "yes")
    assert {each.labels for each in (*worst.group.conditions, *worst.reference.conditions) if each.column == "sex"} <= {
        ("no",),
        ("yes",),
    }
    assert all(each.labels for each in worst.group.conditions)


def test_a_reference_group_that_is_never_selected_is_the_starkest_difference():
    rng = np.random.default_rng(0)
    group, x = rng.choice(["many", "few"], 900, p=[0.7, 0.3]), rng.normal(size=900)
    frame = pd.DataFrame({"group": group, "x": x, "y": labels(np.where(group == "few", 1 + x, -5), rng)})
    found = quick_audit(frame, protected="group", favourable="1", rate=0.15, keep=["group"], models=12, splits=None)
    difference, none, dropped = in_short(found.findings, 1)
    assert (difference.worst_off, difference.reference.label, difference.reference_rate) == ("reference", "many", 0)
    assert none.reason == "none good" and dropped.goodness == "not good"
    assert (found.alternatives.origin == "alternative").any()


def test_no_alternative_is_recommended_that_harms_another_group():
    """Without sex, every good model of this sample favours one sex more."""
    options = {"protected": ["age", "sex"], "bands": {"age": [40, 60]}, "favourable": "low", "models": 12}
    found = quick_audit(pd.read_csv("sample_data/diabetes.csv"), "progression", splits=None, **options)
    rates = found.alternatives.query("attribute == 'sex'").pivot_table("rate", "model", "group")
    losing = found.alternatives.query("harms and attribute == 'sex'")
    assert len(losing) and all(
        rates.loc[it.model, it.group] < rates.loc["reference-1", it.group] for it in losing.itertuples()
    )
    (none,) = stated(found, NoEvenerModel)
    assert (none.harmed.attributes, none.harmed.label, none.is_favourable) == (("sex",), losing.group.iloc[0], True)
    ratios = found.alternatives.assign(even=lambda lines: np.minimum(lines.ratio, 1 / lines.ratio))
    ratios = ratios.pivot_table("even", "model", ["attribute", "group"])
    losses = (ratios.loc["reference-1"] - ratios).max(axis=1)
    harming = set(found.alternatives.query("harms").model)
    assert harming == set(losses.index[losses > 0.05]) != set()
    assert not harming & set(found.alternatives.query("best").model)


@pytest.mark.parametrize(("task", "select", "favourable"), [("binary", "yes", "no"), ("regression", "high", "low")])
def test_naming_the_other_outcome_favourable_keeps_the_list_and_compares_groups_on_that(task, select, favourable):
    frame, options = mixed(task, rows=900), {"protected": ["colour"], "models": 12, "rate": 0.1}
    before = quick_audit(frame, **options)
    after = quick_audit(frame, select=select, favourable=favourable, **options)
    assert after.decide().equals(before.decide())
    selected, favoured = (each.alternatives.query("origin == 'reference'") for each in (before, after))
    assert favoured.rate.to_numpy() == pytest.approx(1 - selected.rate.to_numpy())
    assert favoured.favourable.str.contains(favourable).all()
    assert after.model("alternative-1").decide(frame).mean() == pytest.approx(0.1, abs=0.01)
