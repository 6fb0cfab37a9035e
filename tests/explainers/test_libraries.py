"""Each native explainer against its library, on the same model and rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support.planted import labels, mixed
from support.problems import LINEAR, TASKS, problem_of, quick_audit

from mamcr_core.explainers import libraries as bridge
from mamcr_core.explainers.registry import explain
from mamcr_core.explainers.subjects import subject_of

dalex, lofo, sage, shap = map(pytest.importorskip, ["dalex", "lofo", "sage", "shap"])


@pytest.fixture
def whole_background(monkeypatch):
    monkeypatch.setattr(bridge, "BACKGROUND_ROWS", 10_000)


def discrete(task):
    frame = mixed(task, rows=240)
    return frame.assign(size=np.sign(frame["size"]), weight=frame.weight > 0, noise=frame.noise > 0)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.usually(1)
def test_exact_shap_equals_the_library(task, whole_background):
    subject = subject_of(problem_of(discrete(task)), LINEAR)
    assert subject.draws.coalitions.exact
    assert_allclose(explain(subject, "shap"), explain(subject, "shap", "libraries"), atol=1e-6)


@pytest.mark.parametrize("task", TASKS)
def test_exact_sage_equals_the_librarys_imputer_and_loss_over_every_order(task):
    from itertools import permutations

    subject = subject_of(problem_of(discrete(task)), LINEAR)
    values, target = bridge.every_row(subject.held_out)
    imputer = sage.MarginalImputer(bridge.prediction_function(subject), subject.training.values)
    loss = sage.utils.get_loss("mse" if task == "regression" else "cross entropy", reduction="mean")
    expected = np.zeros(4)
    for order in permutations(range(4)):
        kept = [np.tile(np.isin(range(4), order[:size]), (len(values), 1)) for size in range(5)]
        expected[list(order)] -= np.diff([loss(imputer(values, mask), target) for mask in kept]) / 24
    assert_allclose(explain(subject, "sage"), expected, atol=1e-6)


@pytest.mark.parametrize("task", TASKS)
def test_lofo_equals_the_library(task):
    metric = "r2" if task == "regression" else "log_loss"
    subject = subject_of(problem_of(mixed(task), metric=metric), replace(LINEAR, size=200))
    assert_allclose(explain(subject, "lofo"), explain(subject, "lofo", "libraries"), atol=1e-6)


def test_lofo_equals_the_library_refitting_scikit_learns_own_model():
    from sklearn.linear_model import LogisticRegression

    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(600, 4))
    problem = problem_of(pd.DataFrame(inputs).assign(y=labels(inputs @ [2, 1, 0.5, 0], rng)), metric="log_loss")
    split, names = problem.fold(0), list("abcd")
    frame = pd.DataFrame(split.encoder.encode(problem.dataset.values), columns=names).assign(y=problem.dataset.target)
    theirs = lofo.LOFOImportance(
        lofo.Dataset(frame, "y", names),
        "neg_log_loss",
        model=LogisticRegression(solver="newton-cholesky", tol=1e-12),
        cv=[(split.training_index, split.held_out_index)],
    ).get_importance()
    expected = theirs.set_index("feature").loc[names, "importance_mean"]
    assert_allclose(explain(subject_of(problem, LINEAR), "lofo"), expected, atol=1e-6)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(("name", "tolerance"), [("dalex", 0.08), ("shap", 0.02), ("sage", 0.08)])
def test_sampled_estimates_agree_within_sampling_error(task, name, tolerance, whole_background):
    subject = subject_of(problem_of(mixed(task, rows=800)), LINEAR)
    subject.draws.budget = 600_000
    assert not subject.draws.coalitions.exact
    theirs = explain(subject, name, "libraries")
    assert_allclose(explain(subject, name), theirs, atol=tolerance * theirs.max())


def test_the_libraries_engine_gives_the_same_audit_and_leaves_the_global_generator_alone():
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    options = {"models": 4, "preset": "paper", "jobs": 1}
    native, libraries = (
        quick_audit(discrete("binary"), "y", engine=name, **options) for name in ("native", "libraries")
    )
    assert not libraries.evidence.failures
    assert not np.array_equal(native.raw, libraries.raw)
    assert_allclose(libraries.theta.theta, native.theta.theta, atol=0.05)
    assert (np.random.get_state()[1] == before).all()  # noqa: NPY002


@pytest.mark.parametrize(("offset", "unit"), [(19_000, 0.01), (0, 1e-10)])
def test_the_librarys_shap_tells_close_numbers_apart(offset, unit, whole_background):
    frame = discrete("binary")
    subject = subject_of(problem_of(frame.assign(size=offset + unit * frame["size"])), LINEAR)
    assert_allclose(explain(subject, "shap"), explain(subject, "shap", "libraries"), atol=1e-6)
