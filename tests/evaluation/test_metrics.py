from functools import partial

import numpy as np
import pytest
from sklearn import metrics as theirs
from sklearn.dummy import DummyClassifier
from support.planted import mixed
from support.problems import LINEAR, TASKS, dataset_of, problem_of

from mamcr_core.errors import InputError
from mamcr_core.evaluation.metrics import METRICS, choose_metric, decide, familiar_metric, roc_aucs


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("name", [name for name in METRICS if name not in ("r2", "skill")])
def test_weighted_scores_equal_scikit_learns(name, classes):
    rng = np.random.default_rng(classes)
    target, weights = rng.integers(classes, size=300), rng.integers(1, 4, (3, 300)).astype(float)
    probabilities = rng.dirichlet(np.ones(classes), 20)[rng.integers(20, size=300)]  # with ties
    predicted = probabilities[:, 1:] if classes == 2 else probabilities
    average = "binary" if classes == 2 else "macro"
    function, given = {
        "accuracy": (theirs.accuracy_score, decide(predicted)),
        "balanced_accuracy": (theirs.balanced_accuracy_score, decide(predicted)),
        "f1": (partial(theirs.f1_score, average=average), decide(predicted)),
        "precision": (partial(theirs.precision_score, average=average), decide(predicted)),
        "recall": (partial(theirs.recall_score, average=average), decide(predicted)),
        "log_loss": (theirs.log_loss, probabilities),
        "roc_auc": (partial(theirs.roc_auc_score, multi_class="ovr"), predicted.squeeze()),
    }[name]
    expected = [function(target, given, sample_weight=row) for row in weights]
    assert METRICS[name].function(target, predicted, weights) == pytest.approx(expected)


@pytest.mark.parametrize("task", TASKS)
def test_skill_and_r2_equal_scikit_learns_also_with_weights_and_far_from_zero(task):
    frame = mixed(task).assign(sample_weight=np.random.default_rng(0).uniform(1, 9, 400))
    problem = problem_of(frame.assign(y=frame.y + 1e9) if task == "regression" else frame)
    training, rows = problem.fold(0).training, problem.fold(0).held_out
    predicted = problem.fit(LINEAR).predict(rows)
    if task == "regression":
        expected = theirs.r2_score(rows.target, predicted[:, 0], sample_weight=rows.weights)
    else:
        guess = DummyClassifier().fit(training.values, training.target, training.weights).predict_proba(rows.values)
        loss = partial(theirs.log_loss, rows.target, sample_weight=rows.weights)
        expected = 1 - loss(predicted.squeeze()) / loss(guess)
    assert problem.metric.score(rows, predicted) == pytest.approx(expected)
    assert rows.is_weighted and expected > 0.1


def test_a_gap_is_positive_for_the_worse_model():
    assert METRICS["accuracy"].gap(0.76, 0.8) == pytest.approx(0.05)
    assert METRICS["log_loss"].gap(0.55, 0.5) == pytest.approx(0.1)


def test_the_default_metric_follows_the_task_and_the_balance():
    frame = mixed()
    assert (choose_metric(dataset_of(frame)).name, familiar_metric(dataset_of(frame)).name) == ("skill", "accuracy")
    assert familiar_metric(dataset_of(frame.assign(y=frame.index % 10 == 3))).name == "roc_auc"
    assert choose_metric(dataset_of(mixed("regression"))).name == "r2"
    with pytest.raises(InputError, match="binary target"):
        choose_metric(dataset_of(frame), "r2")


@pytest.mark.parametrize("scale", [1, -40])
def test_the_areas_of_runs_with_ties_equal_scikit_learns(scale):
    rng = np.random.default_rng(0)
    target, scores, weights = rng.integers(2, size=300), scale * rng.integers(11, size=300) / 10, rng.random(300)
    runs = [slice(0, 40), slice(40, 300)]
    expected = [theirs.roc_auc_score(target[run], scores[run], sample_weight=weights[run]) for run in runs]
    assert roc_aucs(target, scores[:, None], weights, np.array([0, 40, 300])) == pytest.approx(expected, abs=1e-12)
