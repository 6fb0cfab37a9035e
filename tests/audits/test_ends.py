"""The ranges end where the good models do, at every ε, and each end is a real model."""

from dataclasses import replace
from functools import cache

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from scipy.optimize import minimize
from sklearn.metrics import d2_log_loss_score, r2_score
from support.facts import effect_of
from support.planted import labels, mixed, planted
from support.problems import TASKS

from mamcr_core import Audit, InputError, audit, load
from mamcr_core.consensus.merge import merge
from mamcr_core.explainers.registry import explain
from mamcr_core.explainers.subjects import subject_of
from mamcr_core.models.base import ModelClass
from mamcr_core.questions.checks.answer import coverage
from mamcr_core.questions.checks.charts import coverage_chart
from mamcr_core.questions.dispersion.answer import dispersion
from mamcr_core.questions.good_models.downloads import held_out_predictions, with_models

QUICK = {"jobs": 1, "cache": False}
SLOPES = np.array([1.0, -0.3, 0.5, 0.6])
COVARIANCE = 0.4 ** np.abs(np.subtract.outer(range(4), range(4)))
IN_THE_POPULATION = {
    "shap": np.abs,
    "sage": lambda slopes: (slopes * (COVARIANCE @ (2 * SLOPES - slopes))).clip(0),
}


@cache
def linear(*explainers, unit=1.0):
    rng = np.random.default_rng(0)
    x = rng.multivariate_normal(np.zeros(4), COVARIANCE, 20_000)
    frame = pd.DataFrame(x).add_prefix("x").assign(y=unit * (x @ SLOPES + 0.5 * rng.normal(size=len(x))))
    return audit(frame, "y", model_class="logistic", explainers=explainers or None, **QUICK)


def exact_end(importances, feature, sign, epsilon):
    def share(slopes):
        return importances(slopes)[feature] / max(importances(slopes).sum(), 1e-12)

    def room(slopes):
        return epsilon - (slopes - SLOPES) @ COVARIANCE @ (slopes - SLOPES) / (SLOPES @ COVARIANCE @ SLOPES)

    starts = SLOPES + 0.05 * np.random.default_rng(0).normal(size=(5, 4))
    found = [minimize(lambda b: -sign * share(b), b, constraints={"type": "ineq", "fun": room}).x for b in starts]
    return sign * max(sign * share(slopes) for slopes in found if room(slopes) > -1e-5)


@pytest.mark.parametrize("explainer", IN_THE_POPULATION)
@pytest.mark.parametrize("epsilon", [0.02, 0.035, 0.05, 0.075, 0.1])
def test_the_ranges_are_the_exact_ones(explainer, epsilon):
    ranges, covered = linear(explainer).at(epsilon).ranges.set_index("feature"), []
    for feature in (0, 2, 3):  # SAGE gives the other next to nothing
        low, high = (exact_end(IN_THE_POPULATION[explainer], feature, sign, epsilon) for sign in (-1, 1))
        ours = ranges.loc[f"x{feature}"]
        covered.append((min(ours.upper, high) - max(ours.lower, low)) / (high - low))
        assert ours.upper - ours.lower <= 1.25 * (high - low)
    assert min(covered) >= 0.8 and np.median(covered) >= 0.9


@pytest.mark.parametrize("epsilon", [0.02, 0.05, 0.1])
def test_the_bands_are_the_exact_ones(epsilon):
    room = epsilon * SLOPES @ COVARIANCE @ SLOPES
    for feature, curve in linear("shap").at(epsilon).effects.groupby("feature"):
        values, j = curve.value.astype(float), int(feature[1])
        exact = 2 * np.abs(values - values @ curve.share) * np.sqrt(room * np.linalg.inv(COVARIANCE)[j, j])
        assert (curve.upper - curve.lower).to_numpy() == pytest.approx(exact.to_numpy(), rel=0.1, abs=0.02)


def test_a_labels_band_reaches_as_far_as_that_label_alone_can_be_moved():
    rng = np.random.default_rng(0)
    codes, effects = rng.integers(8, size=8000), np.linspace(-1, 1, 8)
    frame = pd.DataFrame({"shop": np.array(list("abcdefgh"))[codes], "x": rng.normal(size=8000)})
    frame["y"] = effects[codes] + frame.x + 0.3 * rng.normal(size=8000)
    curve = audit(frame, "y", **QUICK).effects.query("feature == 'shop'")
    exact = 2 * np.sqrt(0.05 * (1 + effects.var()) * 7)  # the other seven make up for it
    assert (curve.upper - curve.lower).to_numpy() == pytest.approx(exact, rel=0.15)


def test_the_targets_unit_changes_no_end():
    usual, tiny = (linear("shap", unit=unit).ranges for unit in (1.0, 2.0**30))
    assert tiny[["lower", "upper"]].to_numpy() == pytest.approx(usual[["lower", "upper"]].to_numpy(), abs=2e-3)


def test_the_ends_move_at_every_step_of_epsilon_and_nothing_is_fitted(monkeypatch):
    result = linear()
    monkeypatch.setattr(ModelClass, "build", None)
    curves, j = dispersion(result.findings), result.evidence.features.index("x0")
    assert (np.diff(curves.upper[1:, j]) > 0).all() and (np.diff(curves.lower[1:, j]) < 0).all()
    for step, epsilon in enumerate(curves.epsilons):
        seen = result.at(epsilon)
        theta = seen.findings.consensus.theta[seen.models.member]
        assert np.array_equal([theta.min(0), theta.max(0)], [curves.lower[step], curves.upper[step]])
        assert seen.findings.good_models == curves.good_models[step] and len(seen.raw) == len(seen.models)


def test_between_the_explained_steps_the_figures_are_those_of_the_real_explainers():
    for epsilon in (0.01, 0.03, 0.08):
        findings = linear().at(epsilon).findings
        for place, fit in enumerate(findings.evidence.models.records):
            if fit.origin == "leaning":
                subject = subject_of(linear().problem, fit.recipe)
                theta = merge(np.array([[explain(subject, name) for name in findings.explainers]])).theta[0]
                assert findings.consensus.theta[place] == pytest.approx(theta, abs=0.01)


@pytest.mark.parametrize("name", ["logistic", "additive", "boosting"])
@pytest.mark.parametrize("task", TASKS)
@pytest.mark.usually(0, 4, 8)
def test_each_end_is_a_member_that_scores_as_stated_and_is_handed_on_without_rows(name, task):
    frame = mixed(task, 2000)
    result = audit(frame, "y", model_class=name, models=20, **QUICK).at(0.035)
    opened, evidence, size = load(result.to_bytes()), result.findings.evidence, result.findings.features[0]
    assert size.lower < size.sampled_lower and size.upper > size.sampled_upper
    assert opened.ranges.equals(result.ranges)
    for fit in (evidence.models.records[end] for end in (size.lower_model, size.upper_model)):
        assert (fit.origin, fit.recipe.model_class) == ("leaning", name) and 0.02 < fit.gap <= 0.035
        found = held_out_predictions(result.problem, with_models(evidence, fit)).set_index("row")
        predicted = found.filter(regex="^predicted$" if task == "regression" else "^probability")
        score = (r2_score if task == "regression" else d2_log_loss_score)(found.actual, predicted.squeeze())
        assert score == pytest.approx(fit.split_scores[fit.recipe.split], abs=2e-3)
        rows, model = (
            frame.iloc[result.problem.fold(fit.recipe.split, fit.recipe.fold).held_out_index],
            opened.model(fit.name),
        )
        ours = model.predict(rows)[:, None] if task == "regression" else model.predict_proba(rows)
        assert ours[:, -1] == pytest.approx(predicted.loc[rows.index + 1].to_numpy()[:, -1], abs=1e-5)
        session = onnxruntime.InferenceSession(model.to_onnx())
        cells = {
            each.name: rows[each.name].to_numpy(object if "string" in each.type else float)
            for each in session.get_inputs()
        }
        assert session.run(None, cells)[0].ravel() == pytest.approx(ours.ravel(), abs=1e-4)


@pytest.mark.parametrize(
    "options",
    [
        {"entity": "patient_id"},
        {"time": "day"},
        {"time": "day", "split_by": "future"},
        {"weight": "w"},
        {"metric": "roc_auc"},
    ],
    ids=str,
)
@pytest.mark.usually(0, 2)
def test_both_ends_are_found_under_every_plan(options):
    frame = planted(4000).assign(patient_id=np.arange(4000) // 10, day=pd.date_range("2000-01-01", periods=4000))
    frame = frame.assign(w=np.arange(4000) % 3 + 1.0)[[*planted(9), *set(options.values()) - {"future", "roc_auc"}]]
    result = audit(frame, "y", model_class="logistic", models=20, **options, **QUICK)
    (group,) = result.findings.groups
    for finding in (next(each for each in result.findings.features if each.name == "strong"), group):
        models = result.models.assign(theta=result.findings.consensus.theta[:, finding.features].sum(1))
        pushed = models[models.leans_on == result.evidence.names(tuple(sorted(finding.features)))]
        assert pushed.member.all() and np.ptp(pushed.theta) > 0.15
        assert finding.lower <= pushed.theta.min() < finding.median < pushed.theta.max() <= finding.upper


def test_the_folds_of_a_wide_table_may_move_other_features():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame({f"n{j}": rng.integers(2 + j % 7, size=400) for j in range(40)})
    result = audit(mixed().join(noise), "y", model_class="boosting", models=2, explainers=["lofo", "skater"], **QUICK)
    assert len({len(direction) for direction in result.evidence.paths[0].directions}) > 1
    assert {"most", "least", "against"} <= set(result.models.way)
    assert load(result.to_bytes()).model(result.models.model.iloc[-1]).predict_proba(mixed().join(noise)).shape == (
        400,
        2,
    )
    assert coverage(result.findings)


def test_a_model_that_goes_against_an_effect_is_searched_for():
    rng = np.random.default_rng(0)
    flag, level = rng.integers(2, size=12_000), rng.normal(size=12_000)
    frame = pd.DataFrame({"flag": flag, "level": level, "y": labels(3 * flag - 1.5 + 0.24 * level, rng)})
    result = audit(frame, "y", **QUICK)
    unsearched = Audit.of(replace(result.evidence, paths=()), result.lens)
    level, before = effect_of(result, "level"), effect_of(unsearched, "level")
    assert (level.direction, level.opposed, level.agreeing) == ("rises", before.opposed, before.agreeing)
    assert level.can_be_reversed and not before.can_be_reversed and not effect_of(result, "flag").can_be_reversed
    name = result.models.query("member and way == 'against' and leans_on == 'level'").model.iloc[-1]
    low, high = (result.model(name).predict_proba(frame.assign(level=at))[:, 1].mean() for at in (-2, 2))
    assert high < low


def test_the_coverage_check_fails_without_the_search():
    result = load(linear().to_bytes())
    unsearched = Audit.of(replace(result.evidence, paths=()), result.lens).findings
    checked = coverage(result.findings)
    assert {fit.origin for fit in checked.models} == {"outsider"} and checked.covered == 1
    assert coverage(unsearched).covered < 0.9 and "escapes furthest" in coverage_chart(unsearched).sentence


def test_more_models_are_sampled_only_where_a_share_is_in_doubt():
    def sampled(effect):
        rng = np.random.default_rng(1)
        frame = pd.DataFrame(rng.normal(size=(6000, 2)), columns=["strong", "weak"])
        frame["y"] = frame.strong + effect * frame.weak + rng.normal(size=6000)
        result = audit(frame, "y", model_class="logistic", explainers=["shap"], **QUICK)
        return result.models.origin.isin(["sampled", "reference"]).sum()

    assert sampled(0.6) == 60
    assert max(map(sampled, np.arange(0, 0.2, 0.02))) > 60


def test_a_damaged_path_is_refused():
    evidence, path = linear().evidence, linear().evidence.paths[0]
    for damage in ({"start": "nobody"}, {"scores": ()}, {"explained": (99,)}, {"raw": path.raw[:, 1:]}):
        with pytest.raises(InputError, match="damaged"):
            load(Audit.of(replace(evidence, paths=(replace(path, **damage),)), linear().lens).to_bytes())
    opened = load(Audit.of(replace(evidence, paths=(replace(path, directions=("AAAA",)),)), linear().lens).to_bytes())
    with pytest.raises(InputError, match="damaged"):
        opened.model("leaning-1.1")
