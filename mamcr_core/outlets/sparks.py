"""A curve that is small enough for a table's cell."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mamcr_core.findings.claims import Curve

WIDTH, HEIGHT, MARGIN = 72, 36, 3
MOST_DOTS = 8


@dataclass(frozen=True)
class Spark:
    """Points in a box of `WIDTH` by `HEIGHT`, which make a line or else are dots."""

    points: list[tuple[float, float]]
    is_line: bool


def points_shown(curve: Curve, most: int = MOST_DOTS) -> list[int]:
    """Gives the positions of a curve's points from left to right. Labels without an order go from the lowest."""
    axis = curve.axis
    if axis.kind != "category" or axis.ranked == len(axis.values):
        return list(range(len(axis.values)))
    order = np.argsort(curve.median, kind="stable").tolist()
    return order if len(order) <= most else order[: most // 2] + order[-most // 2 :]


def is_line(curve: Curve) -> bool:
    """Tells whether a curve runs along a scale with more than two values."""
    return len(points_shown(curve)) > MOST_DOTS or (curve.axis.kind != "category" and len(curve.axis.values) > 2)


def spark(curve: Curve, among: Sequence[Curve]) -> Spark:
    """Lays a curve out on the scale of the widest `among` those beside it, so that their sizes can be compared."""
    shown = points_shown(curve)
    heights, span = curve.median[shown], max(each.span for each in (curve, *among)) or 1.0
    along = np.array(curve.axis.values, float) if curve.axis.kind in ("number", "trend") else np.arange(len(shown))
    places = (along - along[0]) / (np.ptp(along) or 1) if is_line(curve) else (np.arange(len(shown)) + 0.5) / len(shown)
    lift = (1 - np.ptp(heights) / span) / 2
    x = MARGIN + (WIDTH - 2 * MARGIN) * places
    y = HEIGHT - MARGIN - (HEIGHT - 2 * MARGIN) * (lift + (heights - heights.min()) / span)
    return Spark(list(zip(x.round(1).tolist(), y.round(1).tolist(), strict=True)), is_line(curve))
