"""Whole audits of tables whose truth is known."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.tree import DecisionTreeClassifier
from support.facts import facts, the
from support.planted import labels, mixed, planted, xor
from support.problems import TASKS, need_in, quick_audit

from mamcr_core import InputError, audit
from mamcr_core.evaluation import preprocessing
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.facts.reliance import Abstention, ClassesOutside, Needs, NoSkill, StrongerClass
from mamcr_core.models.base import GamClass
from mamcr_core.models.registry import MODEL_CLASSES, model_class
from mamcr_core.questions.reliance.conclusions import class_facts, headline


@pytest.fixture(scope="module")
def result():
    return quick_audit(planted(), "y", jobs=1)


@pytest.mark.parametrize(("rows", "seed"), [(4000, 0), (2000, 2), (10_000, 3)])
@pytest.mark.usually(1)
def test_the_planted_verdicts(rows, seed):
    found = audit(planted(rows, seed), "y", jobs=1, models=45)
    ranges = found.ranges.set_index("feature")
    assert (found.verdicts["strong"], found.verdicts["noise"]) == ("essential", "minor")
    assert ranges.lower.strong > 0
    assert ranges.lower.copy_a == ranges.lower.copy_b == 0
    assert [(set(row.features.split("; ")), row.verdict) for row in found.groups.itertuples()] == [
        ({"copy_a", "copy_b"}, "essential")
    ]
    assert list(map(set, the(headline(found.findings), Needs).one_of)) == [{"copy_a", "copy_b"}]


def test_ranges_only_widen_as_epsilon_grows(result):
    views = [result.at(epsilon).ranges.set_index("feature").sort_index() for epsilon in np.linspace(0, 0.1, 11)]
    for narrow, wide in pairwise(views):
        assert (wide[["lower", "sampled_lower"]] <= narrow[["lower", "sampled_lower"]]).all(axis=None)
        assert (wide[["upper", "sampled_upper"]] >= narrow[["upper", "sampled_upper"]]).all(axis=None)
    assert (views[-1].sampled_upper > views[1].sampled_upper).any()


def test_there_are_60_sampled_members_where_no_share_is_in_doubt_and_their_gaps_fill_the_range(result):
    models = result.at(0.1).models
    sampled = models[models.origin.isin(["reference", "sampled"])]
    assert len(sampled) == sampled.member.sum() == 60
    assert np.histogram(sampled.gap, [0, 0.02, 0.05, 0.1])[0].min() >= 3


def test_neither_column_order_nor_workers_change_a_number(result):
    first, other = (
        audit(frame, "y", models=12, jobs=jobs, cache=False)
        for frame, jobs in ((mixed(), 1), (mixed().iloc[:, ::-1], 2))
    )
    assert other.to_bytes() == first.to_bytes()
    assert not np.array_equal(quick_audit(planted(), seed=1).raw[0], result.raw[0])


@pytest.mark.parametrize("task", TASKS)
def test_every_task_finds_the_driver_with_one_importance_a_column(task):
    found = audit(mixed(task, rows=1000), "y", models=30, splits=2, jobs=1, explainers=list(EXPLAINERS))
    assert found.summary["task"] == task
    assert found.ranges.feature.tolist()[::3] == ["size", "noise"]
    assert found.verdicts["size"] == "essential"
    assert not found.evidence.failures and np.isfinite(found.raw[:, :5]).all()


@pytest.mark.parametrize(
    "metric", ["accuracy", "log_loss", "f1", "precision", "recall", "balanced_accuracy", "roc_auc"]
)
@pytest.mark.usually(0, 3)
def test_every_metric_finds_the_driver(metric):
    assert quick_audit(planted(), "y", metric=metric, models=40).verdicts["strong"] == "essential"


@pytest.mark.parametrize("name", [name for name in MODEL_CLASSES if not isinstance(model_class(name), GamClass)])
@pytest.mark.usually(1, 3)
def test_each_class_finds_exactly_the_two_features_of_an_xor(name):
    found = quick_audit(xor(), "y", model_class=name, models=20, splits=1, jobs=1)
    assert {feature for feature, verdict in found.verdicts.items() if verdict == "essential"} == {"a", "b"}
    assert np.isfinite(found.raw).all()


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.usually(0, 1, 6, 7)
def test_logistic_regression_cannot_beat_guessing_on_an_xor(seed, binary):
    found = quick_audit(xor(seed=seed) > 0 if binary else xor(seed=seed), "y")
    assert set(found.verdicts.values()) == {"unclear"}
    assert found.findings.obstacle.reason == "no skill"
    assert not found.models.member.any()
    assert list(map(type, headline(found.findings))) == [NoSkill, StrongerClass]


def test_a_mixed_set_names_the_class_without_a_good_model_and_takes_any_estimator():
    tree = DecisionTreeClassifier(min_samples_leaf=10)
    found = quick_audit(
        xor(2000), "y", model_class=["logistic", tree], models=40, splits=1, explainers=["shap", "mdi"], jobs=1
    )
    assert set(found.good_models().model_class) == {"DecisionTreeClassifier"}
    assert facts(class_facts(found.findings), ClassesOutside, "Linear")


def test_a_class_that_does_not_fit_the_task_is_refused():
    with pytest.raises(InputError, match="corels fits binary targets, and this one is regression"):
        quick_audit(mixed("regression"), "y", model_class="corels")


def test_mdi_abstains_visibly_for_other_models():
    found = quick_audit(mixed(), "y", models=20, explainers=["shap", "mdi"])
    assert the(found, Abstention, "MDI").count == found.findings.good_models
    assert found.theta.equals(found.at(explainers=["shap"]).theta)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.usually(0, 4, 8)
def test_a_target_that_nothing_predicts_gets_no_verdict(task, seed):
    found = need_in(mixed(task, seed=seed).assign(y=mixed(task, seed=99).y))
    assert isinstance(headline(found)[0], NoSkill)
    assert set(found.verdicts.values()) == {"unclear"}


def test_a_random_category_of_200_levels_ranks_below_the_driver():
    rng = np.random.default_rng(0)
    driver = rng.normal(size=3000)
    frame = pd.DataFrame(
        {"shop": [f"s{n}" for n in rng.integers(200, size=3000)], "driver": driver, "y": labels(2 * driver, rng)}
    )
    found = quick_audit(frame, "y", models=50)
    assert found.ranges.feature.tolist() == ["driver", "shop"]
    assert found.verdicts["driver"] == "essential" != found.verdicts["shop"]


@pytest.mark.parametrize("metric", [None, "accuracy"])
@pytest.mark.usually(0)
def test_with_rare_positives_always_no_is_never_a_good_model(metric):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(5000, 2)), columns=["driver", "noise"])
    found = quick_audit(frame.assign(y=labels(2 * frame.driver - 5.6, rng)), "y", models=50, metric=metric, splits=None)
    assert found.summary["metric"] == (metric or "skill")
    assert found.good_models(without=["driver"]).empty
    assert found.verdicts["driver"] == ("unclear" if metric else "essential")


def test_a_class_of_five_rows_gives_finite_values():
    frame = mixed("multiclass")
    frame.loc[:4, "y"] = "rare"
    found = audit(frame, "y", models=12, splits=2, jobs=1)
    assert len(found.summary["classes"]) == 4
    assert np.isfinite(found.raw).all()


@pytest.mark.parametrize("row", range(3))
def test_one_wild_cell_does_not_hide_the_driver(row):
    frame = mixed(rows=1000)
    frame.loc[row, "size"] = 3.7e8
    found = quick_audit(frame, "y", models=30)
    assert (found.ranges.feature[0], found.verdicts["size"]) == ("size", "essential")
    assert any("'size' lie very far" in notice for notice in found.summary["notices"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", TASKS)
def test_a_tiny_table_in_tiny_units_gives_finite_figures(task):
    frame = mixed(task, rows=24)
    found = audit(frame.assign(size=frame["size"] * 1e-200), "y", models=10, jobs=1)
    assert np.isfinite([found.evidence.noise, found.evidence.reference_score]).all()


def test_a_single_feature_is_essential():
    found = quick_audit(mixed()[["size", "y"]], "y", models=30)
    assert found.verdicts == {"size": "essential"}
    assert found.ranges.lower[0] == 1


def test_the_size_features_of_breast_cancer_are_needed_together_but_not_singly():
    frame = load_breast_cancer(as_frame=True).frame
    size = {name for name in frame if any(word in name for word in ("radius", "perimeter", "area"))}
    found = quick_audit(frame, "target", models=50, explainers=["shap"], epsilon=0.02, max_epsilon=0.05, splits=None)
    (group,) = [row for row in found.groups.itertuples() if size <= set(row.features.split("; "))]
    assert group.verdict == "essential"
    assert "essential" not in found.ranges.set_index("feature").verdict[list(size)].tolist()


def test_categories_are_grouped_with_their_twins_and_groups_can_be_named():
    frame = mixed().assign(shade=lambda table: table.colour.where(table.index % 20 > 0, "red") + "ish")
    assert [set(names.split("; ")) for names in quick_audit(frame, "y", models=20).groups.features] == [
        {"colour", "shade"}
    ]
    assert quick_audit(frame, "y", models=20, groups=[["weight", "size"]]).groups.features.tolist() == ["size; weight"]


def test_subsampling_is_stated(monkeypatch):
    monkeypatch.setattr(preprocessing, "MOST_ROWS", 1000)
    summary = quick_audit(planted(), "y", models=10).summary
    assert (summary["rows"], summary["rows_used"]) == (4000, 1000)
    assert "The audit used a random sample of 1,000 of the 4,000 rows." in summary["notices"]


def test_the_paper_preset_takes_the_best_held_out_score_and_claims_no_necessity():
    found = quick_audit(planted(1000), "y", preset="paper")
    models = found.models
    assert (found.summary["epsilon"], len(found.summary["splits"])) == (0.1, 1)
    assert len(models) == models.member.sum() == 200
    assert models.score[0] == models.score.max()
    assert set(models.origin) == {"reference", "sampled"}
    assert not {"essential", "replaceable"} & set(found.verdicts.values())


def test_the_paper_preset_checks_its_ranges_also_where_the_ordinary_model_falls_out_of_the_set():
    frame = planted(160, 1).join(pd.DataFrame(np.random.default_rng(0).normal(size=(160, 20))).add_prefix("x"))
    found = quick_audit(frame, preset="paper")
    on_all_rows = [fit for fit in found.evidence.rejected if fit.recipe.size is None]
    assert on_all_rows[0].gap > 0.1 and "coverage" in found.charts
