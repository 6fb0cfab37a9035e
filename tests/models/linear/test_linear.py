from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression, Ridge
from support.facts import facts
from support.planted import mixed
from support.problems import LINEAR, TASKS, problem_of, quick_audit

from mamcr_core.evaluation import encoding
from mamcr_core.explainers.subjects import subject_of
from mamcr_core.facts.reliance import Unconverged
from mamcr_core.models.base import Leaning
from mamcr_core.models.fitted import Model
from mamcr_core.models.linear import glm, logistic
from mamcr_core.questions.reliance.conclusions import cautions
from mamcr_core.run.problems import preprocessing_for


def scikit_learn_predictions(problem, recipe):
    training, held_out = problem.training(recipe), problem.fold(0).held_out
    columns = training.encoder.columns_without(recipe.without)
    inputs, tested = training.design[:, columns].astype(float), held_out.design[:, columns]
    if training.task == "regression":
        return Ridge(1 / recipe.settings["C"]).fit(inputs, training.target).predict(tested)[:, None]
    fitted = LogisticRegression(C=recipe.settings["C"], solver="newton-cg", tol=1e-10).fit(inputs, training.target)
    return fitted.predict_proba(tested)[:, -training.n_outputs :]


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    "changes",
    [{}, {"settings": {"C": 0.05}}, {"size": 25, "settings": {"C": 10.0}}, {"without": (1,)}, {"without": (0, 2)}],
)
def test_a_fit_and_its_drop_one_refits_equal_scikit_learns(task, changes):
    problem, recipe = problem_of(mixed(task)), replace(LINEAR, **changes)
    subject = subject_of(problem, recipe)
    assert_allclose(subject.predicted, scikit_learn_predictions(problem, recipe), atol=2e-4)
    variants = [recipe.dropping(j) for j in range(4) if j not in recipe.without]
    refits = subject.model_class.predict_variants(subject.model, subject.training, recipe, variants, subject.held_out)
    for variant, predicted in zip(variants, refits, strict=True):
        assert_allclose(predicted, scikit_learn_predictions(problem, variant), atol=2e-4, rtol=1e-5)


@pytest.mark.parametrize("task", TASKS)
def test_the_forms_for_large_problems_reach_the_same_fit(task, monkeypatch):
    monkeypatch.setattr(encoding, "SINGLE_PRECISION_CELLS", 0)
    monkeypatch.setattr(logistic, "SINGLE_PRECISION_CELLS", 0)
    problem, recipe = problem_of(mixed(task, rows=4000)), LINEAR.dropping(1)
    expected = scikit_learn_predictions(problem, recipe)
    assert_allclose(subject_of(problem, recipe).predicted, expected, atol=0.01 * expected.std())


@pytest.mark.parametrize("task", TASKS)
def test_summed_terms_give_what_made_up_rows_give(task):
    subject = subject_of(problem_of(mixed(task)), LINEAR)
    model, draws = subject.model, subject.draws
    assert_allclose(subject.coalition_means, Model.predict_coalitions(model, draws.coalitions), atol=2e-6)
    assert_allclose(subject.swapped, Model.predict_swapped(model, draws.rows, draws.swaps), atol=1e-10)


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_huge_logits_do_not_overflow(task):
    subject = subject_of(problem_of(mixed(task)), replace(LINEAR, leaning=Leaning(0, 60.0)))
    assert_allclose(
        subject.coalition_means, Model.predict_coalitions(subject.model, subject.draws.coalitions), atol=1e-4
    )


def test_leaning_with_no_direction_widens_a_term_and_fits_the_rest():
    problem = problem_of(mixed("regression"))
    feature, training = problem.dataset.feature_names.index("size"), problem.fold(0).training
    own = training.encoder.owner == feature
    free, pushed = problem.fit(LINEAR), problem.fit(replace(LINEAR, leaning=Leaning(feature, 1.5)))
    assert pushed.slopes[0, own] == pytest.approx(
        free.slopes[0, own] + 1.5 * training.target.std() / training.design[:, own].std()
    )
    gradient = (pushed.predict(training)[:, 0] - training.target) @ training.design + pushed.slopes[0]
    assert_allclose(gradient[~own] / np.abs(gradient[own]), 0, atol=1e-4)


def test_coefficients_read_in_the_users_units():
    frame = mixed("regression", rows=4000)
    described = problem_of(frame.assign(size=frame["size"] * 100)).fit(LINEAR).describe()
    by_term = {row.term: row.values[0] for row in described.coefficients}
    assert by_term["size"] == pytest.approx(0.2, rel=0.03)
    assert by_term["colour = red"] - by_term["colour = blue"] == pytest.approx(15, rel=0.1)


def test_encoding_never_sees_the_target_nor_a_row_that_no_fold_trains_on():
    problem = problem_of(mixed())
    dataset, held_out = problem.dataset, problem.plan.held_out_rows
    values = dataset.values.copy()
    values[held_out, dataset.feature_names.index("size")] += 100
    changed = replace(dataset, values=values, target=1 - dataset.target)
    assert preprocessing_for(changed, problem.plan) == problem.preprocessing
    assert preprocessing_for(changed, problem_of(mixed(), splits=None).plan) != problem.preprocessing


def test_a_refit_that_does_not_converge_is_made_afresh_and_a_fit_that_does_not_is_named(monkeypatch):
    problem = problem_of(mixed())
    subject, variants = subject_of(problem, LINEAR), [LINEAR.dropping(j) for j in range(4)]
    monkeypatch.setattr(glm, "MAX_STEPS", 0)
    refits = subject.model_class.predict_variants(subject.model, subject.training, LINEAR, variants, subject.held_out)
    for variant, predicted in zip(variants, refits, strict=True):
        assert_allclose(predicted, scikit_learn_predictions(problem, variant), atol=2e-4)
    monkeypatch.undo()
    assert not list(cautions(quick_audit(mixed(), models=12, cache=False).at(0.1).findings))
    monkeypatch.setattr(glm, "MAX_HESSIANS", 1)
    monkeypatch.setattr(glm, "FIRST_STEPS", 2)
    assert facts(cautions(quick_audit(mixed(), models=12, cache=False).findings), Unconverged)
