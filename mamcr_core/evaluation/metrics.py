"""Scores of predictions on weighted rows.

Each function takes `weights` as (rows,) or as (resamples, rows), and gives one score for each set of weights.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from mamcr_core.catalogue import splitting as say
from mamcr_core.data.dataset import Dataset, Task
from mamcr_core.errors import InputError
from mamcr_core.evaluation.rows import Examples
from mamcr_core.facts.challengers import Figures

Scorer = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
IMBALANCED_SHARE = 0.8
SMALLEST_PROBABILITY = 1e-12
STACKED_CELLS = 100_000


def decide(predicted: np.ndarray) -> np.ndarray:
    """Gives the code of each row's likeliest class, from its probabilities."""
    return (predicted[..., 0] > 0.5).astype(np.intp) if predicted.shape[-1] == 1 else predicted.argmax(-1)


def cross_entropy(target: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Gives each row's loss, -ln p(true class). `target` broadcasts against all but the last axis of `predicted`."""
    if predicted.shape[-1] == 1:
        losses = np.subtract(predicted[..., 0], target == 0, order="C")
    else:
        losses = np.ascontiguousarray(predicted[(*np.indices(predicted.shape[:-1], sparse=True), target)])
    np.maximum(np.abs(losses, out=losses), SMALLEST_PROBABILITY, out=losses)
    return np.negative(np.log(losses, out=losses), out=losses)


def squared_error(target: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return (predicted[..., 0] - target) ** 2


def weighted_mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.dot(weights, values.T) / weights.sum(-1)


def accuracy(target: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weighted_mean((decide(predicted) == target).astype(float), weights)


def log_loss(target: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weighted_mean(cross_entropy(target, predicted), weights)


def mean_squared_error(target: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weighted_mean(squared_error(target, predicted), weights)


def roc_auc(target: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Gives the area under the ROC curve.

    With several classes, it is the mean of each class present against the rest.
    """
    return roc_aucs(target, predicted, weights, np.array([0, len(target)]))[..., 0]


def roc_aucs(target: np.ndarray, predicted: np.ndarray, weights: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Gives the ROC AUC of each run of rows from one start to the next, on the last axis."""
    from mamcr_core.evaluation.auc import areas  # numba is slow to import, and a saved audit needs none

    if predicted.shape[-1] == 1:
        return areas(target == 1, predicted[:, 0], weights, starts)
    present = np.bincount(target).nonzero()[0]
    return np.mean([areas(target == k, predicted[:, k], weights, starts) for k in present], 0)


def figures_of(rows: Dataset, predicted: np.ndarray) -> Figures:
    """Scores the predictions for some rows by the measures that a model's owner will know."""
    scored = rows.target, predicted.astype(float), rows.row_weights
    if not rows.classes:
        return Figures(float(mean_squared_error(*scored)) ** 0.5)
    return Figures(float(log_loss(*scored)), float(roc_auc(*scored)))


def _from_counts(formula: Callable[..., np.ndarray], *, every_class: bool = False) -> Scorer:
    """Makes a scorer from a formula of a class's true positives, actual rows and predicted rows.

    It scores the positive class, or takes the mean over the classes present.
    """

    def scorer(target: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
        binary = predicted.shape[-1] == 1 and not every_class
        classes = np.array([1]) if binary else np.unique(target)
        actual, called = target[:, None] == classes, decide(predicted)[:, None] == classes
        return formula(weights @ (actual & called), weights @ actual, weights @ called).mean(-1)

    return scorer


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    return numerator / np.where(denominator > 0, denominator, np.inf)


balanced_accuracy = _from_counts(lambda hits, actual, called: _ratio(hits, actual), every_class=True)
recall = _from_counts(lambda hits, actual, called: _ratio(hits, actual))
precision = _from_counts(lambda hits, actual, called: _ratio(hits, called))
f1 = _from_counts(lambda hits, actual, called: _ratio(2 * hits, actual + called))


@dataclass(frozen=True)
class Metric:
    """A way to score predictions, and to compare two scores."""

    name: str
    label: str
    function: Scorer
    tasks: tuple[Task, ...] = ("binary", "multiclass")
    is_loss: bool = False
    reads_probabilities: bool = False  # so a model that is certain and wrong pays without bound

    @property
    def sign(self) -> int:
        """Gives the factor, 1 or -1, that makes a higher score a better one."""
        return -1 if self.is_loss else 1

    @property
    def reads_decisions(self) -> bool:
        """Tells whether it sees only the predicted class."""
        return self.name not in ("skill", "log_loss", "roc_auc", "r2")

    @property
    def whole(self) -> str:
        """Says what a gap, and so ε, is a share of."""
        return say.best_score(self.label)

    def score(self, rows: Examples, predicted: np.ndarray) -> float:
        return float(self.scores(rows, predicted, rows.weights))

    def score_each(self, rows: Examples, predictions: Iterable[np.ndarray]) -> np.ndarray:
        return np.array([self.score(rows, predicted) for predicted in predictions])

    def scores(self, rows: Examples, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Scores the predictions once for each line of weights."""
        return self.function(rows.target, predicted, weights)

    def mass(self, rows: Examples, weights: np.ndarray) -> np.ndarray:
        """Gives the weight of these rows' score, where it is pooled with other rows'."""
        return weights.sum(-1)

    def gap(self, score: np.ndarray | float, reference: np.ndarray | float) -> np.ndarray:
        """Gives how far a score falls short of the reference's: sign × (reference - score) / abs(reference)."""
        return self.sign * (reference - score) / np.maximum(np.abs(reference), 1e-12) + 0.0

    def beats(self, score: float, other: float) -> bool:
        return bool(self.sign * (score - other) > 1e-12)

    def baseline(self, training: Examples, held_out: Examples) -> float:
        """Gives the score of guessing without looking at any feature."""
        if self.name in ("precision", "recall", "f1"):
            # The majority guess scores 0 on these, which would let any model pass.
            if held_out.task == "multiclass":
                return 1 / len(np.unique(held_out.target))
            share = float(held_out.mean_target()[0])
            return 2 * share / (1 + share) if self.name == "f1" else share
        return self.score(held_out, np.tile(training.mean_target(), (len(held_out), 1)))


class Gain(Metric):
    """The share of guessing's loss that a model saves: 1 - loss(model) / loss(guessing). `function` is the loss."""

    @property
    def whole(self) -> str:
        return say.GAIN_OVER_GUESSING

    def scores(self, rows: Examples, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
        guessing = self._guessing(rows, weights)
        return np.where(guessing > 0, 1 - _ratio(self.function(rows.target, predicted, weights), guessing), 0.0)

    def score(self, rows: Examples, predicted: np.ndarray) -> float:
        return float(self._as_they_are(rows, predicted))

    def score_each(self, rows: Examples, predictions: Iterable[np.ndarray]) -> np.ndarray:
        waiting, scores = iter(predictions), list[float]()
        while stack := list(islice(waiting, 1 + STACKED_CELLS // (len(rows) * rows.n_outputs))):
            scores += self._as_they_are(rows, np.array(stack)).tolist()
        return np.array(scores)

    def mass(self, rows: Examples, weights: np.ndarray) -> np.ndarray:
        return self._guessing(rows, weights) * weights.sum(-1)

    def baseline(self, training: Examples, held_out: Examples) -> float:
        return 0.0

    def _as_they_are(self, rows: Examples, predicted: np.ndarray) -> np.ndarray:
        """Does what `scores` does, but faster, for the rows' own weights."""
        guessing = rows.memoised("loss of guessing", self.mass, rows, rows.weights)
        lost = row_loss(rows)(rows.target, predicted) @ rows.weights
        return 1 - lost / guessing if guessing > 0 else np.zeros_like(lost)

    def _guessing(self, rows: Examples, weights: np.ndarray) -> np.ndarray:
        return weighted_mean(rows.memoised("losses of guessing", losses_of_guessing, rows), weights)


def row_loss(rows: Examples) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Picks the loss of a single row that suits the task."""
    return squared_error if rows.task == "regression" else cross_entropy


def losses_of_guessing(rows: Examples) -> np.ndarray:
    """Gives each row's loss under the prediction that looks at no feature."""
    if rows.task == "regression":
        return (rows.guess - rows.target) ** 2
    # Not by `cross_entropy`, so that an audit that is all in the cache loads no compiled code.
    return -np.log(np.append(1 - rows.guess, rows.guess) if rows.task == "binary" else rows.guess)[rows.target]


METRICS = {
    metric.name: metric
    for metric in (
        Gain("skill", "skill", log_loss, reads_probabilities=True),
        Metric("accuracy", "accuracy", accuracy),
        Metric("roc_auc", "ROC AUC", roc_auc),
        Metric("balanced_accuracy", "balanced accuracy", balanced_accuracy),
        Metric("f1", "F1", f1),
        Metric("precision", "precision", precision),
        Metric("recall", "recall", recall),
        Metric("log_loss", "log loss", log_loss, is_loss=True, reads_probabilities=True),
        Gain("r2", "R²", mean_squared_error, tasks=("regression",)),
    )
}


def metrics_for(task: Task) -> list[str]:
    return [name for name, metric in METRICS.items() if task in metric.tasks]


def choose_metric(dataset: Dataset, name: str | None = None) -> Metric:
    """Gives the named metric, or the default for the task. One that does not suit the task raises `InputError`."""
    fitting = metrics_for(dataset.task)
    if name not in (None, *fitting):
        raise InputError(f"The metric {name!r} is not one for a {dataset.task} target. Use {', '.join(fitting)}.")
    return METRICS[name or fitting[0]]


def familiar_metric(dataset: Dataset) -> Metric:
    """Picks a metric that people know, to show beside skill.

    Accuracy says little where one class is most of the rows.
    """
    shares = np.bincount(dataset.target, dataset.row_weights) / dataset.row_weights.sum()
    return METRICS["roc_auc" if shares.max() > IMBALANCED_SHARE else "accuracy"]
