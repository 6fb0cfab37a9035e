"""The pairs with which the errors of an additive model go, among all that can be made of many features."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import chdtrc

from mamcr_core.data.screening.variance import glance
from mamcr_core.evaluation.rows import Rows
from mamcr_core.models.base import Term
from mamcr_core.models.linear.pairs import WAVES, Waves
from mamcr_core.models.trees.bins import CodeBins
from mamcr_core.rashomon.fit import Features
from mamcr_core.rashomon.row_losses import RowLosses

MOST_CELLS = 20_000  # rows times outputs
CHANCE = 0.01  # that any pair passes by luck
MOST_SUSPECTS = 60
SAME = 0.7  # of their waves, for two terms to be near-copies
Sets = tuple[tuple[Term, ...], ...]


def suspected_pairs(
    losses: RowLosses, features: Sequence[int], groups: Sequence[Features]
) -> dict[Sets, tuple[Term, Term]]:
    """Those that pass a score test, of their smoothest product or of all. The strongest come first.

    Each stands for two sets: its terms with their near-copies, which could otherwise take its place.
    """
    problem, outputs = losses.problem, list(losses.problem.dataset.outputs_shown)
    places = np.sort(glance(len(losses.rows), max(MOST_CELLS // len(outputs), MOST_CELLS // 4)))
    rows, weights = Rows(problem.dataset.values[losses.rows[places]], problem.encoder), losses.weights[places]
    errors = (losses.truth - losses.predictions(losses.additive))[places][:, outputs]
    terms = [term for term in dict.fromkeys(problem.encoder.derived(CodeBins).terms) if term.feature in features]
    waves = Waves(rows, weights, terms)
    padded = (np.pad(each, ((0, 0), (0, WAVES - each.shape[1]))) for each in (waves.of(rows, term) for term in terms))
    design, shape = np.hstack(list(padded), dtype=np.float32), (len(terms), WAVES) * 2
    squares, tests = design**2, []
    for error in (weights[:, None] * (errors - np.average(errors, 0, weights)) / errors.std()).T.astype(np.float32):
        sums, variances = (design.T * error) @ design, (squares.T * error**2) @ squares
        tests.append((sums**2 / np.where(variances > 0, variances, 1)).reshape(shape))
    statistics, counts = np.array(tests, float), np.array([waves.tables[term].shape[1] for term in terms])
    # The classes' errors add up to 0, so the best of their tests stands for all.
    whole, smoothest, freedom = (
        statistics.sum((2, 4)).max(0),
        statistics[:, :, 0, :, 0].max(0),
        np.outer(counts, counts),
    )
    first, second = np.triu_indices(len(terms), 1)

    def passes(one: Any, other: Any, inflation: float = 1.0) -> Any:
        tested = (1, smoothest[one, other]), (freedom[one, other].clip(1), whole[one, other])
        chances = np.minimum(*(chdtrc(count, statistic / inflation) for count, statistic in tested))
        return chances * 2 * len(outputs) * len(first) < CHANCE

    strength, units = (whole - freedom)[first, second].round(2), problem.plan.units_of(losses.rows[places])
    strongest = sorted(np.flatnonzero(passes(first, second)), key=lambda k: -strength[k])[:MOST_SUSPECTS]
    overlaps = (((design.T * (weights / weights.sum()).astype(np.float32)) @ design) ** 2).reshape(shape).sum((1, 3))
    is_copy, place = (
        overlaps >= SAME * np.maximum.outer(counts, counts).clip(1),
        {term: k for k, term in enumerate(terms)},
    )
    for group in groups:
        members = [place[Term(j)] for j in group if Term(j) in place]
        is_copy[np.ix_(members, members)] = True
    found: dict[Sets, tuple[Term, Term]] = {}
    for both in ([first[k], second[k]] for k in strongest):
        products = waves.products(rows, [(terms[both[0]], terms[both[1]])])
        if not passes(both[0], both[1], _inflation(products * (weights * errors[:, 0])[:, None], units)):
            continue
        sets = (np.union1d(np.flatnonzero(is_copy[one] & ~is_copy[other]), [one]) for one, other in (both, both[::-1]))
        found.setdefault(
            tuple(sorted(tuple(terms[each] for each in side) for side in sets)), (terms[both[0]], terms[both[1]])
        )
    return found


def _inflation(scores: np.ndarray, units: np.ndarray) -> float:
    """How much more the sums vary than if the rows of one entity or period did not err together."""
    centred = scores - scores.mean(0)
    return max(1.0, float(sum((np.bincount(units, each) ** 2).sum() for each in centred.T) / (centred**2).sum()))
