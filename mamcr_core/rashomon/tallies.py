"""What a model's predictions come to in the user's units: true cases on a list, rows classed wrongly, or an error."""

from collections.abc import Sequence

import numpy as np

from mamcr_core.evaluation.decisions import DecisionRule
from mamcr_core.evaluation.rows import as_outputs
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.scoring import Predicted

SHORT_LISTS = 2.0 ** -np.arange(7, 14)


def list_shares(problem: Problem) -> np.ndarray:
    """Gives the shares of the rows at which lists are counted. Whole percents and each class's own are among them."""

    def find() -> np.ndarray:
        dataset = problem.dataset
        shares = [*SHORT_LISTS, *np.bincount(dataset.target, dataset.row_weights) / dataset.row_weights.sum()]
        return np.unique(np.round([*shares, *np.subtract(1, shares), *np.arange(101) / 100], 9))

    return problem.memoised("list shares", find)


def tally(problem: Problem, parts: Sequence[Predicted]) -> np.ndarray:
    """Sums over some held-out rows: their weight, their squared or class errors, and the true cases of each output.

    The cases are those on the list of each of `list_shares`, where every part's model ranks its own rows.
    """
    dataset, sums = problem.dataset, []
    for part in parts:
        weights, target = dataset.row_weights[part.rows], dataset.target[part.rows]
        truth = as_outputs(target, dataset.task, len(dataset.classes))
        errors = part.values.argmax(1) != target if dataset.classes else (part.values[:, 0] - target) ** 2
        outputs = range(truth.shape[1] if dataset.classes else 0)
        caught = (_caught(part.values[:, k], truth[:, k], weights, list_shares(problem)) for k in outputs)
        sums.append(np.concatenate([[weights.sum(), weights @ errors], *caught]))
    return np.sum(sums, 0)


def _caught(scores: np.ndarray, is_case: np.ndarray, weights: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Counts the true cases among each share of the highest scores. Equal scores share their cases evenly."""
    places = np.unique(-scores, return_inverse=True)[1]
    rows, cases = (np.append(0, np.bincount(places, each).cumsum()) for each in (weights, weights * is_case))
    return np.interp(shares * rows[-1], rows, cases)


def typical_error(sums: np.ndarray) -> float:
    """Gives the root mean squared error of a quantity's tally."""
    return float(np.sqrt(sums[1] / sums[0]))


def shortfall(problem: Problem, rule: DecisionRule, own: np.ndarray, reference: np.ndarray) -> tuple[float, ...]:
    """Sets a tally against the reference's on the same rows.

    For a quantity this gives the rise in the typical error. For classes it gives, as shares of the rows, the further
    errors of class and then the cases of the rule's output that each list misses.
    """
    if not problem.dataset.classes:
        return (typical_error(own) - typical_error(reference),)
    missed = (reference - own)[2:].reshape(-1, len(list_shares(problem)))[rule.output]
    return tuple((np.append(own[1] - reference[1], missed) / own[0]).round(8).tolist())
