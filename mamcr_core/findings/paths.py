"""Paths from an ordinary fit to the edge of the set. Each has a member for every step of ε."""

from dataclasses import dataclass, field
from math import ceil

import numpy as np

from mamcr_core.models.base import Way
from mamcr_core.rashomon.fit import Features

FEWEST_STEPS, LONGEST_STEP = 20, 0.005


def epsilon_steps(widest: float) -> np.ndarray:
    """Gives the values of ε at which its slider stops, from 0."""
    step = min(LONGEST_STEP, widest / FEWEST_STEPS)
    return np.minimum(np.arange(ceil(round(widest / step, 9)) + 1) * step, widest).round(12)


@dataclass(frozen=True, eq=False)
class Path:
    """The good models along one direction from a fit.

    Every step is scored. A few are explained, and the importances and curves of the others lie between theirs.
    """

    start: str  # the name of the fit
    features: Features
    way: Way
    directions: tuple[str, ...]  # as in `Leaning`
    pushes: tuple[float, ...]  # of each step, rising
    epsilons: tuple[float, ...]  # its gap and its penalty
    scores: tuple[float, ...]
    split_scores: tuple[float, ...]  # on the held-out rows of the fit's own split
    explained: tuple[int, ...] = ()  # which steps; the last is one
    raw: np.ndarray = field(default_factory=lambda: np.empty(0))  # (those steps, explainers, features)
    effects: np.ndarray = field(default_factory=lambda: np.empty(0))

    def between(self, at_start: np.ndarray, measured: np.ndarray) -> np.ndarray:
        """Gives values for every step, from those of the start and of the explained steps.

        It interpolates in the push by Lagrange's polynomial, and holds each value between the two measured ones beside
        it.
        """
        pushes = np.array(self.pushes)
        knots, known = np.append(0, pushes[list(self.explained)]), np.concatenate([at_start[None], measured])
        others = ~np.eye(len(knots), dtype=bool)
        spans = np.where(others, knots[:, None] - knots, 1)
        weights = np.where(others, (pushes[:, None, None] - knots) / spans, 1).prod(-1)
        after = np.searchsorted(knots, pushes)
        beside = known[after - 1], known[after]
        values = np.tensordot(weights, known, 1).clip(np.minimum(*beside), np.maximum(*beside))
        values[list(self.explained)] = measured
        return values.astype(measured.dtype)
