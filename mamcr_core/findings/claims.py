"""What can be claimed of a feature's typical curve, and which good models bear that out.

Every claim has one form: the curve passes some stops, and moves up and down by turns from each to the next. A rise has
two stops, a U has three, and a contrast of labels has two groups. A model agrees if it makes every move.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mamcr_core.explainers.effect_axes import Axis
from mamcr_core.facts.effects import Shape
from mamcr_core.facts.thresholds import A_HANDFUL, MOST_PLACES, RARE_LABEL, SMALLEST_ARM, TAIL_ROWS, TELLING_PART

TINY = 0.001  # of the typical curve's span: less is rounding
MOST_POINTS = 34  # all those of a number, with its blank


@dataclass(frozen=True, eq=False)
class Curve:
    """The good models' curves on one axis, for one output. Each has a value at each point, and averages 0."""

    axis: Axis
    output: int  # among several classes, the code of one
    lower: np.ndarray
    median: np.ndarray  # the typical curve: of the good models that respond to the feature at all
    upper: np.ndarray
    of_members: np.ndarray  # (good models, points)
    observed: np.ndarray  # NaN where too few rows lie
    own: np.ndarray | None  # the user's model
    of_witnesses: np.ndarray | None = None
    levels: np.ndarray | None = None  # the typical curve as mean predictions
    rows: float = np.inf  # that the axis's shares are of
    own_levels: np.ndarray | None = None  # the curve of the user's model as mean predictions

    @cached_property
    def span(self) -> float:
        return float(np.ptp(self.median))


@dataclass(frozen=True, eq=False)
class Claim:
    """The stops of a curve. Each is one of its points, or several labels that are averaged by their rows."""

    curve: Curve
    shape: Shape
    stops: tuple[tuple[int, ...], ...]
    typical: np.ndarray  # the curve whose moves are claimed

    @cached_property
    def weights(self) -> np.ndarray:
        """Gives the matrix (stops, points) that turns a curve into its values at the stops."""
        shares = np.array(self.curve.axis.shares) + 1e-12
        weights = np.array([np.isin(range(len(shares)), stop) * shares for stop in self.stops])
        return weights / weights.sum(1, keepdims=True)

    @cached_property
    def heights(self) -> np.ndarray:
        return self.weights @ self.typical

    @cached_property
    def moves(self) -> np.ndarray:
        """Gives the contrasts (moves, points) that are all positive for a curve which agrees."""
        return np.sign(np.diff(self.heights))[:, None] * np.diff(self.weights, axis=0)

    @cached_property
    def contrast(self) -> np.ndarray:
        """Gives the weights of the highest stop less the lowest, whose difference is the claim's size."""
        return self.weights[self.heights.argmax()] - self.weights[self.heights.argmin()]

    @cached_property
    def holds(self) -> np.ndarray:
        """Tells for each good model whether it agrees."""
        return (self.curve.of_members @ self.moves.T > TINY * np.ptp(self.typical)).all(1)

    @cached_property
    def trend(self) -> np.ndarray:
        """Gives the weights that turn a curve into its covariance with the typical one, over the rows.

        Only the points that count most take part, since a search has to ask about each.
        """
        shares = np.array(self.curve.axis.shares)
        shares[np.argsort(-shares * np.abs(self.typical), kind="stable")[MOST_POINTS:]] = 0
        return shares * (self.typical - np.average(self.typical, weights=shares))

    def is_opposed_in(self, curves: np.ndarray) -> np.ndarray:
        """Tells for each curve whether it puts the highest stop below the lowest."""
        return curves @ self.contrast < -TINY * np.ptp(self.typical)

    def is_reversed_in(self, curves: np.ndarray) -> np.ndarray:
        """Tells for each curve whether it goes the other way: between the stops, and over the rows as a whole."""
        return self.is_opposed_in(curves) & (curves @ self.trend < 0)


def claim_about(curve: Curve, typical: np.ndarray | None = None) -> Claim | None:
    """Describes the typical curve, or another one, on the points that can be quoted. None if it is level there."""
    typical = curve.median if typical is None else typical
    points = quotable_points(curve, typical)
    if len(points) < 2 or np.ptp(typical[points]) <= TINY * np.ptp(typical):
        return None
    scale = [point for point in points if point < curve.axis.in_order]
    # A blank or an unranked label can outweigh the whole scale.
    if len(scale) > 1 and np.ptp(typical[scale]) >= TELLING_PART * np.ptp(typical[points]):
        return _along(curve, typical, scale)
    return Claim(curve, "labels", _two_groups(typical, points), typical)


def quotable_points(curve: Curve, typical: np.ndarray) -> list[int]:
    """Leaves out the points that have too few rows to quote an effect at.

    Those are a scale's tails, unless they hold a telling part of the curve; a tail or a rare label whose own rows are a
    handful, or lie on the other side of the mean; and a label that belongs to another column.
    """
    axis, shares = curve.axis, np.array(curve.axis.shares)
    is_borne_out = (typical * curve.observed >= 0) & (shares * curve.rows > A_HANDFUL)  # NaN compares as false
    kept = (shares >= RARE_LABEL) | is_borne_out
    kept[list(axis.borrowed)] = False
    if count := axis.in_order:
        scale, shares = typical[:count], shares[:count] / shares[:count].sum()
        low, high = (int((each.cumsum() < TAIL_ROWS).sum()) for each in (shares, shares[::-1]))
        body = scale[low : count - high]
        beyond = np.maximum(scale - body.max(), body.min() - scale)
        kept[:count] = (beyond >= TELLING_PART * np.ptp(scale)) & is_borne_out[:count]
        kept[low : count - high] = True
    return np.flatnonzero(kept).tolist()


def _along(curve: Curve, typical: np.ndarray, scale: list[int]) -> Claim:
    """Finds the turns of a scale. Arms that are small, or that most models lack, are merged away, smallest first."""
    stops, least = _extremes(typical, scale), SMALLEST_ARM * np.ptp(typical[scale])
    while len(stops) > 2:
        arms = np.diff(typical[stops])
        is_shared = (np.diff(curve.of_members[:, stops], axis=1) * arms > 0).mean(0) > 0.5
        if is_shared.all() and np.abs(arms).min() >= least:
            break
        arm = int(np.where(is_shared & (np.abs(arms) >= least), np.inf, np.abs(arms)).argmin())
        # An outer arm loses its turn, and an inner one both of its turns.
        gone = {arm, arm + 1} - {0, len(stops) - 1}
        stops = _extremes(typical, [stop for place, stop in enumerate(stops) if place not in gone])
    if len(stops) > MOST_PLACES or np.ptp(typical[stops]) < np.ptp(typical[scale]) / 2:
        ends = scale[typical[scale].argmin()], scale[typical[scale].argmax()]
        return Claim(curve, "uneven", tuple((end,) for end in ends), typical)
    return Claim(curve, "along", tuple((stop,) for stop in stops), typical)


def _extremes(typical: np.ndarray, points: Sequence[int]) -> list[int]:
    """Keeps the first and the last of some points, and those between at which the curve turns."""
    steps = np.sign(np.diff(typical[points]))
    moving = np.flatnonzero(steps)
    turns = moving[:-1][np.diff(steps[moving]) != 0] + 1
    return [points[0], *(points[turn] for turn in turns), points[-1]]


def _two_groups(typical: np.ndarray, points: list[int]) -> tuple[tuple[int, ...], ...]:
    """Parts labels at their widest gap, the lower group first. Without a telling gap, it gives the two extremes."""
    order = np.array(points)[np.argsort(typical[points], kind="stable")]
    gaps, below = np.diff(typical[order]), np.arange(1, len(order))
    gaps[np.minimum(below, len(order) - below) > MOST_PLACES] = 0
    if gaps.max() < TELLING_PART * np.ptp(typical[points]):
        return (int(order[0]),), (int(order[-1]),)
    return tuple(tuple(sorted(group.tolist())) for group in np.split(order, [gaps.argmax() + 1]))
