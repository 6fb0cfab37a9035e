"""Groups of strongly associated features, which can stand in for one another."""

from math import ceil

import numpy as np

from mamcr_core.evaluation.rows import Examples
from mamcr_core.facts.thresholds import GROUP_ASSOCIATION, UNEXPLAINED_IN_A_FUNCTION
from mamcr_core.rashomon.problem import Problem

ASSOCIATION_ROWS = 5000
TIE_ROWS = 600


def near_copies(problem: Problem) -> list[tuple[int, ...]]:
    """Finds the groups: clusters of associated features, joined wherever one number is a function of another."""

    def find() -> list[tuple[int, ...]]:
        links = ties(problem).copy()
        for group in find_groups(association(problem.fold(0).training)):
            links[group[0], group] = True
        labels = np.arange(len(links))
        for first, second in np.argwhere(links):
            labels[labels == labels[second]] = labels[first]
        groups = sorted(tuple(np.flatnonzero(labels == label).tolist()) for label in np.unique(labels))
        return [group for group in groups if len(group) > 1]

    return problem.memoised("near copies", find)


def ties(problem: Problem) -> np.ndarray:
    """Marks the pairs of numbers in which one is a function of the other, such as its square or sine.

    With the rows sorted by one, half the mean squared step in the other's ranks estimates the variance that no function
    of the first explains (von Neumann's ratio).
    """

    def find() -> np.ndarray:
        dataset = problem.dataset
        values = dataset.values[problem.rng("ties").permutation(len(dataset.target))[:TIE_ROWS]]
        numbers = [j for j, each in enumerate(dataset.features) if not each.is_category and not each.is_date]
        ranks = np.array([np.unique(values[:, j], return_inverse=True)[1] for j in numbers], np.float32)
        ranks = ranks.reshape(-1, len(values)).T
        found, spread = np.zeros((problem.n_features,) * 2, bool), ranks.var(0)
        for place, j in enumerate(numbers):
            # In the order of the one, the other hardly changes from row to row.
            steps = np.diff(ranks[np.argsort(ranks[:, place], kind="stable")], axis=0)
            found[j, numbers] = (
                np.einsum("ij,ij->j", steps, steps) / len(steps) < 2 * UNEXPLAINED_IN_A_FUNCTION * spread
            )
        np.fill_diagonal(found, False)
        return found | found.T

    return problem.memoised("ties", find)


def association(rows: Examples) -> np.ndarray:
    """Measures how closely each pair of features goes together, from 0 to 1.

    It is the root of the mean squared canonical correlation of their columns. That is |Pearson's r| for two numbers,
    the correlation ratio for a number and a category, and Cramér's V for two categories. What chance alone gives to
    many levels is taken off, as in adjusted R².
    """
    design = rows.design[:: ceil(len(rows) / ASSOCIATION_ROWS)].astype(float)
    design -= design.mean(0)
    bases = [_orthonormal(design[:, _value_columns(rows, j)]) for j in range(len(rows.encoder.features))]
    widths = np.array([basis.shape[1] for basis in bases])
    starts = np.cumsum(widths) - widths
    stacked = np.hstack(bases)
    cosines = stacked.T @ stacked
    squared = np.add.reduceat(np.add.reduceat(cosines**2, starts, 0), starts, 1)
    # Averaged over the narrower side, so that one shared level (such as "blank") does not tie two categories.
    explained = squared / np.minimum.outer(widths, widths)
    chance = np.minimum(np.maximum.outer(widths, widths) / max(len(design) - 1, 1), 0.99)
    return np.sqrt(np.clip((explained - chance) / (1 - chance), 0, 1))


def _value_columns(rows: Examples, feature: int) -> np.ndarray:
    columns = np.flatnonzero(rows.encoder.owner == feature)
    return columns if rows.encoder.features[feature].is_category else columns[:1]  # not a number's flag for blanks


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    left, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    real = sizes > 1e-4
    return left[:, real] if real.any() else np.zeros((len(columns), 1))


def find_groups(strength: np.ndarray) -> list[tuple[int, ...]]:
    """Clusters features by average linkage, for as long as the mean association of two clusters is strong."""
    groups = [[feature] for feature in range(len(strength))]
    between = strength.copy()
    np.fill_diagonal(between, -np.inf)
    while between.max() >= GROUP_ASSOCIATION:
        a, b = np.unravel_index(between.argmax(), between.shape)
        between[a] = between[:, a] = np.average(between[[a, b]], 0, [len(groups[a]), len(groups[b])])
        between[b] = between[:, b] = -np.inf
        groups[a], groups[b] = groups[a] + groups[b], []
    return [tuple(sorted(group)) for group in groups if len(group) > 1]
