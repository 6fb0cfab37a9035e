"""Votes and attributions of real audits, against brute force."""

import json
from functools import cache
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier
from support.planted import mixed, oddly_named
from support.problems import CLASSES_AND_TASKS, TASKS, quick_audit

from mamcr_core.consensus.merge import merge
from mamcr_core.data.choices import Choices
from mamcr_core.data.prepare import prepare
from mamcr_core.data.table import from_frame
from mamcr_core.errors import Cancelled
from mamcr_core.evaluation.rows import Rows
from mamcr_core.models.base import Recipe
from mamcr_core.questions.one_row.answer import Disagreement, RowFindings
from mamcr_core.questions.one_row.charts import attribution_chart, vote_chart
from mamcr_core.questions.one_row.measure import collect_votes, explain_row, local_shap, shapley_plans
from mamcr_core.run.execution.control import Control
from mamcr_core.run.problems import pose
from mamcr_core.run.settings import Settings

FITS = [*CLASSES_AND_TASKS, (KNeighborsClassifier(), "binary")]


def audit_of(frame, **options):
    return quick_audit(frame, "y", explainers=["dalex"], models=25, jobs=1, cache=False, **options)


@cache
def audited(task):
    frame = mixed(task, rows=300)
    frame.loc[[0, 5], "y"] = None  # left out, so that positions and row numbers differ
    return frame, audit_of(frame, splits=None)


def fitted(frame, model_class):
    problem = pose(prepare(from_frame(frame), Choices(target="y")), Settings(model_classes=(model_class,), splits=1))
    [(name, found)] = problem.model_classes.items()
    return problem, problem.fit(Recipe(name, found.grid()[0])), problem.fold(0).held_out.take(np.array([3]))


def shapley_by_definition(model, row, background):
    d = background.shape[1]

    @cache
    def worth(kept):
        return model.predict(Rows(np.where(np.isin(range(d), list(kept)), row.values, background), row.encoder)).mean(0)

    orders, values = list(permutations(range(d))), np.zeros((d, row.n_outputs))
    for order in orders:
        for place, j in enumerate(order):
            values[j] += worth(frozenset(order[: place + 1])) - worth(frozenset(order[:place]))
    return values / len(orders), worth(frozenset())


@pytest.mark.parametrize(("model_class", "task"), FITS, ids=str)
def test_shap_of_a_small_table_is_exact(model_class, task):
    problem, model, row = fitted(mixed(task, rows=200), model_class)
    values, mean = local_shap(model, shapley_plans(problem, problem.fold(0).training, row))
    expected_values, expected_mean = shapley_by_definition(model, row, problem.fold(0).training.values)
    np.testing.assert_allclose(values, expected_values, atol=1e-6)
    np.testing.assert_allclose(mean, expected_mean, atol=1e-6)
    np.testing.assert_allclose(values.sum(0), model.predict(row)[0] - mean, atol=1e-6)


@pytest.mark.parametrize(("model_class", "task"), FITS, ids=str)
def test_sampled_shap_sums_to_the_prediction_less_the_backgrounds_mean(model_class, task):
    extra = pd.DataFrame(np.random.default_rng(1).normal(size=(200, 8))).add_prefix("extra")
    problem, model, row = fitted(mixed(task, rows=200).join(extra), model_class)
    plans = shapley_plans(problem, problem.fold(0).training, row)
    assert not plans[0].exact
    background = np.mean([model.predict(plan.background)[plan.donors].mean((0, 1)) for plan in plans], 0)
    values, mean = local_shap(model, plans)
    np.testing.assert_allclose(mean, background, atol=1e-4)
    np.testing.assert_allclose(values.sum(0), model.predict(row)[0] - background, atol=1e-4)


def test_sampled_shap_is_close_to_exact():
    frame = mixed(rows=6000).assign(more=np.random.default_rng(1).normal(size=6000))
    problem, model, row = fitted(frame, "boosting")
    plans = shapley_plans(problem, problem.fold(0).training, row)
    assert not plans[0].exact
    expected, _ = shapley_by_definition(model, row, problem.fold(0).training.values)
    np.testing.assert_allclose(local_shap(model, plans)[0], expected, atol=0.01)


@pytest.mark.parametrize("task", TASKS)
def test_disagreement_equals_a_count_made_row_by_row(task):
    frame, result = audited(task)
    problem, dataset = result.problem, result.problem.dataset
    votes = collect_votes(problem, result.evidence)
    for epsilon in (0.03, 0.1):
        findings, answers = result.at(epsilon).findings, {}
        for record, member in zip(findings.evidence.models.records, findings.members, strict=True):
            if member and record.origin in ("reference", "sampled"):
                for recipe, fold in zip(
                    problem.in_folds(record.recipe), problem.folds(record.recipe.split), strict=True
                ):
                    predictions = problem.fit(recipe).predict(Rows(dataset.values[fold.held_out_index], fold.encoder))
                    for number, p in zip(dataset.source_rows[fold.held_out_index] + 1, predictions, strict=True):
                        answer = {"binary": int(p[0] > 0.5), "multiclass": p.argmax(), "regression": p[0]}[task]
                        answers.setdefault(number, []).append(answer)
        found = Disagreement(votes, findings)
        table = found.table(1000)
        assert table.outcome.tolist() == frame.y[table.row - 1].tolist()
        if task == "regression":
            expected = {number: np.ptp(cast) for number, cast in answers.items() if len(cast) > 1}
            assert dict(zip(table.row, table.spread, strict=True)) == pytest.approx(expected, abs=1e-4)
        else:
            dissent = {n: 1 - np.bincount(cast).max() / len(cast) for n, cast in answers.items() if len(cast) > 1}
            flipping = {number: share for number, share in dissent.items() if share}
            assert dict(zip(table.row, table.dissent, strict=True)) == pytest.approx(flipping)
            assert 0 < found.flip_share == len(flipping) / len(dissent)


@pytest.mark.parametrize("task", TASKS)
def test_a_row_is_explained_by_the_members_that_never_saw_it(task):
    frame, result = audited(task)
    number = int(frame["size"].idxmax()) + 1
    evidence = explain_row(result.problem, result.evidence, number)
    row = RowFindings(evidence, result.at(0.1, rbo_p=0.5).findings)
    assert len(row.records) == result.at(0.1).findings.sampled.sum()  # each in the fold that holds the row out
    if task == "binary":
        (votes,) = collect_votes(result.problem, result.evidence).splits
        assert votes.votes[:, votes.rows == evidence.row].ravel().tolist() == (evidence.predicted[:, 0] > 0.5).tolist()
    assert all(record.gap <= 0.01 for record in RowFindings(evidence, result.at(0.01).findings).records)
    np.testing.assert_allclose(row.attributions[:, 0].sum(1), row.predicted - row.background_mean, atol=1e-6)
    np.testing.assert_array_equal(row.consensus.theta, merge(abs(row.attributions), p=0.5).theta)

    # The largest size of all raises the prediction more than anything else does, by both methods.
    size = row.attribution_table().query("feature == 'size'")
    assert row.dataset.feature_names[row.order[0]] == "size"
    assert float(size.value.iloc[0]) == pytest.approx(frame["size"].max())
    assert (size[["shap", "lime"]] > 0).all(axis=None)
    assert attribution_chart(row).sentence.startswith("size = ")
    dots = [x for trace in vote_chart(row).figure["data"] for x in trace["x"]]
    assert sorted(dots) == sorted(row.predicted)
    if task == "multiclass":
        low = RowFindings(evidence, row.findings, row.dataset.classes.index("low"))
        assert row.dataset.classes[row.towards] == "top"
        assert (low.attributions[:, :, row.order[0]] < 0).all()


def test_the_rule_that_fires_holds_for_the_row_and_gives_its_vote():
    frame = mixed(rows=300).drop(columns=["weight", "colour"])
    result = audit_of(frame, model_class=["corels", "cba"], splits=2, epsilon=0.1, metric="accuracy")
    for number in (1, 2, 3):
        row = RowFindings(explain_row(result.problem, result.evidence, number), result.findings)
        fired = row.fired_rules()
        assert fired.predicts.tolist() == [row.dataset.classes[code] for code in row.decisions] != []
        for record, found in zip(row.records, fired.rule, strict=True):
            tests = [" and ".join(rule.conditions).replace("≤", "<=") for rule in record.details.rules]
            assert found == 1 + [not test or frame.eval(test)[number - 1] for test in tests].index(True)


def test_charts_keep_users_text_inert():
    result = audit_of(oddly_named(rows=200).replace({"y": {"yes": "<i>yes</i>"}}), epsilon=0.1, splits=2)
    row = RowFindings(explain_row(result.problem, result.evidence, 1), result.findings)
    last = row.dataset.feature_names[row.order[-1]]
    drawn = json.dumps([vote_chart(row).figure, attribution_chart(row).figure], allow_nan=False)
    assert "&lt;b&gt;x&lt;/b&gt;" in drawn
    assert "<b>x</b>" not in drawn
    assert "<i>" not in drawn
    cut = attribution_chart(row, highlight=last, most=2)
    assert "2 of 4 features" in cut.sentence
    assert cut.figure["layout"]["yaxis"]["ticktext"][1].startswith(last.replace("<", "&lt;").replace(">", "&gt;"))


@pytest.mark.parametrize("work", [collect_votes, lambda problem, evidence, c: explain_row(problem, evidence, 2, c)])
def test_progress_is_reported_and_cancelling_stops_the_work(work):
    result, fractions = audited("binary")[1], []

    def watch(progress):
        fractions.append(progress.fraction)
        if len(fractions) == 2:
            control.cancel.set()

    control = Control(on_progress=watch)
    with pytest.raises(Cancelled):
        work(result.problem, result.evidence, control)
    assert len(fractions) == 2
    assert 0 == fractions[0] < fractions[1] < 1
