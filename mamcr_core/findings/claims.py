"""Claims about the good models' curves. Each says for itself whether a curve bears it out, and is counted by that."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from mamcr_core.explainers.effect_axes import Axis
from mamcr_core.findings.verdicts import GENERAL_USE
from mamcr_core.rashomon.fit import ROUNDING

# As shares of a curve's span.
STEADY = 0.25  # the most that a rising curve may fall back
DIP = 0.1  # a typical curve that comes back so far has a turning point. Half as far bears that out
LEVEL = 0.025  # points that lie so near to the top share it
APART = 0.25  # the gap that sets some labels apart from the others
TINY = 0.001  # of the typical curve's: less is no difference
MOST_NAMED = 4

Kind = Literal[
    "steady",  # it runs from the first of its points to the second
    "turns",  # its top lies among these neighbouring points, and clearly above both ends
    "apart",  # these points lie above all the others
    "pair",  # the first point lies above the second
    "small",  # its span is under the bound
]


@dataclass(frozen=True, eq=False)
class Curve:
    """Of one axis and one output. Each array has a value for each of the axis's labels."""

    axis: Axis
    output: int  # among several classes, the code of one
    lower: np.ndarray
    median: np.ndarray  # the typical curve: of the sampled members that respond to the feature at all
    upper: np.ndarray
    of_members: np.ndarray  # (good models, labels), the witnesses included
    observed: np.ndarray  # NaN where too few rows lie
    own: np.ndarray | None  # the user's model

    @cached_property
    def span(self) -> float:
        return float(np.ptp(self.median))


@dataclass(frozen=True, eq=False)
class Statement:
    """A `sign` of -1 turns the curve upside down, so that it falls or has a trough."""

    curve: Curve
    kind: Kind
    points: tuple[int, ...] = ()
    sign: int = 1
    bound: float = 0.0

    @cached_property
    def holds(self) -> np.ndarray:
        """For each good model."""
        curves, points, tiny = self.sign * self.curve.of_members, list(self.points), TINY * self.curve.span
        scale = curves[:, : self.curve.axis.in_order]
        match self.kind:
            case "steady":
                return (scale[:, -1] - scale[:, 0] > tiny) & (fall_of(scale) <= STEADY * np.ptp(scale, axis=1))
            case "turns":
                height = scale.max(1) - scale[:, [0, -1]].max(1)
                return (scale[:, points].max(1) == scale.max(1)) & (height > DIP / 2 * np.ptp(scale, axis=1) + tiny)
            case "apart":
                return curves[:, points].min(1) - np.delete(curves, points, 1).max(1) > tiny
            case "pair":
                return curves[:, points[0]] - curves[:, points[1]] > tiny
        return np.ptp(curves, axis=1) < self.bound

    @property
    def contrast(self) -> np.ndarray:
        """The weights of the points whose difference is its size."""
        typical, shares = self.sign * self.curve.median, np.array(self.curve.axis.shares) + 1e-12
        weights, scale = np.zeros(len(typical)), typical[: self.curve.axis.in_order]
        if self.kind == "apart":
            named = np.isin(range(len(typical)), self.points)
            return self.sign * shares * np.where(named, 1 / shares[named].sum(), -1 / shares[~named].sum())
        ends = {"steady": self.points[::-1], "pair": self.points}.get(self.kind) or (scale.argmax(), scale.argmin())
        weights[list(ends)] = self.sign, -self.sign
        return weights

    @property
    def size(self) -> float:
        """In the typical model."""
        return self.bound if self.kind == "small" else float(self.contrast @ self.curve.median)

    @property
    def hides_a_dip(self) -> bool:
        scale = self.sign * self.curve.median[: self.curve.axis.in_order]
        return self.kind == "steady" and bool(fall_of(scale) >= DIP * np.ptp(scale))

    @property
    def defies_the_rows(self) -> bool:
        """Whether the observed outcome goes the opposite way."""
        curve, known = self.curve, ~np.isnan(self.curve.observed)
        if self.kind == "small" or not known.any():
            return False
        if self.kind != "steady" and known[self.contrast != 0].all():
            return bool(self.contrast[known] @ curve.observed[known] < 0)
        return bool((np.array(curve.axis.shares) * curve.median)[known] @ curve.observed[known] < 0)


@dataclass(frozen=True, eq=False)
class Claim:
    """A model agrees when all of its statements hold."""

    statements: tuple[Statement, ...]

    @cached_property
    def agreeing(self) -> int:
        return int(np.all([each.holds for each in self.statements], 0).sum())

    @property
    def good_models(self) -> int:
        return len(self.statements[0].holds)

    @property
    def share(self) -> float:
        return self.agreeing / self.good_models

    @property
    def is_shared(self) -> bool:
        return self.share >= GENERAL_USE - ROUNDING


def fall_of(curves: np.ndarray) -> np.ndarray:
    """The furthest that each drops below what it had reached."""
    return (np.maximum.accumulate(curves, -1) - curves).max(-1)


def descriptions(curve: Curve) -> list[Statement]:
    """What is true of the typical curve, from the most telling to the plainest."""
    typical, count = curve.median, curve.axis.in_order
    scale = typical[:count]
    # A blank or an unranked label can outweigh the whole scale.
    if count < 2 or np.ptp(scale) < STEADY * curve.span:
        return [*_apart(curve), *[pair_of(curve, typical)] * (len(typical) > 2 or not curve.span)]
    found = [*_turning(curve)]
    sign = 1 if scale[-1] > scale[0] else -1
    if fall_of(sign * scale) <= STEADY * np.ptp(scale) and scale[-1] != scale[0]:
        found.append(Statement(curve, "steady", (0, count - 1), sign))
    return [*found, *[pair_of(curve, scale)] * (count > 2)]


def pair_of(curve: Curve, values: np.ndarray) -> Statement:
    return Statement(curve, "pair", (int(values.argmax()), int(values.argmin())))


def of_blanks(curve: Curve) -> Statement | None:
    """Where they lie well apart from the middle value."""
    axis, typical = curve.axis, curve.median
    if not axis.has_blank or abs(lead := typical[-1] - typical[axis.middle]) < STEADY * curve.span:
        return None
    return Statement(curve, "pair", (len(typical) - 1, axis.middle)[:: 1 if lead > 0 else -1])


def _turning(curve: Curve) -> Iterator[Statement]:
    """Around the typical top or bottom, as widely as it is level, and as nine in ten of the models put it."""
    scale = curve.median[: curve.axis.in_order]
    heights = {sign: (sign * scale).max() - (sign * scale)[[0, -1]].max() for sign in (1, -1)}
    sign = max(heights, key=heights.__getitem__)
    if heights[sign] < DIP * np.ptp(scale):
        return
    level = np.flatnonzero(sign * scale >= (sign * scale).max() - LEVEL * np.ptp(scale))
    turning = Statement(curve, "turns", tuple(range(1, len(scale) - 1)), sign).holds
    tops = (sign * curve.of_members[turning, : len(scale)]).argmax(1)
    wanted = GENERAL_USE * (len(turning) if turning.mean() >= GENERAL_USE else len(tops))
    first, last = int(level[0]), int(level[-1])
    while (narrow := Statement(curve, "turns", tuple(range(first, last + 1)), sign)).holds.sum() < wanted - ROUNDING:
        first, last = (first - 1, last) if (tops < first).sum() > (tops > last).sum() else (first, last + 1)
    # Of two humps of one height, no stretch can be named. Nor is a turn that most models lack worth naming.
    if narrow.holds.mean() >= 0.5 and np.ptp(scale[first : last + 1]) < np.ptp(scale) / 2:
        yield narrow


def _apart(curve: Curve) -> Iterator[Statement]:
    """The few labels beyond the widest gap. The top of a tie, or of an even spread, is not named."""
    typical, shares = curve.median, np.array(curve.axis.shares)
    order = np.argsort(typical, kind="stable")
    gaps, below = np.diff(typical[order]), np.arange(1, len(order))
    gaps[np.minimum(below, len(order) - below) > MOST_NAMED] = 0
    if gaps.max() >= APART * curve.span > 0:
        low, high = np.split(order, [gaps.argmax() + 1])
        sign = (
            -1 if len(low) < len(high) or (len(low) == len(high) and shares[low].sum() < shares[high].sum() / 4) else 1
        )
        yield Statement(curve, "apart", tuple(sorted((high if sign > 0 else low).tolist())), sign)
