"""Which way each feature acts, across the good models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from mamcr_core.explainers.effect_axes import Axis
from mamcr_core.findings.evidence import Evidence

Direction = Literal["rises", "falls", "bends", "differs", "flat", "disputed"]
SHAPES: tuple[Direction, ...] = ("rises", "falls", "bends")
WIGGLE = 0.3  # a move against a curve's way that is under this share of it is no bend
MINORITY = 0.1  # of the models: fewer neither dispute a direction nor make a feature act


@dataclass(frozen=True, eq=False)
class Curve:
    """Of one axis and one output. Each array has a value for each of the axis's labels."""

    axis: Axis
    output: int  # among several classes, the code of one
    lower: np.ndarray
    median: np.ndarray
    upper: np.ndarray
    of_relying: np.ndarray  # (the sampled members that rely on the feature, labels)
    of_all_relying: np.ndarray  # the same, with the witnesses
    own: np.ndarray | None  # the user's model

    @cached_property
    def typical(self) -> np.ndarray:
        """The median of those that rely on it, if any do."""
        return np.median(self.of_relying, 0) if len(self.of_relying) else self.median

    @property
    def size(self) -> float:
        return float(np.array(self.axis.shares) @ self.typical**2) ** 0.5


@dataclass(frozen=True, eq=False)
class Effect:
    """A feature's curves, and what the strongest of them says."""

    curves: list[Curve]
    main: Curve
    direction: Direction
    agreeing: int = 0  # the good models that rely on it, and whose own curve does what the typical one does
    sides: tuple[int, int] = (0, 0)  # those whose curve rises and falls, or orders the outer two labels each way


def effects_of(
    evidence: Evidence, members: np.ndarray, sampled: np.ndarray, relies: np.ndarray, furthest: Sequence[np.ndarray]
) -> dict[int, Effect]:
    """By feature. `relies` is (models, features). The envelope holds every member and the `furthest` curves."""
    effects, own = evidence.models.effects, evidence.own_model.model.effects if evidence.own_model else None
    if effects is None or not sampled.any():
        return {}
    held = np.array([*effects[members], *furthest])
    summary = np.array([held.min(0), np.median(effects[sampled], 0), held.max(0)], float)
    curves, start = dict[int, list[Curve]](), 0
    for axis in evidence.axes:
        points, start = slice(start, start + len(axis.labels)), start + len(axis.labels)
        relying = effects[sampled & relies[:, axis.feature], points].astype(float)
        every = effects[members & relies[:, axis.feature], points].astype(float)
        if len(relying) < MINORITY * sampled.sum():
            relying = relying[:0]
        for place, output in enumerate(evidence.effect_outputs):
            mine = None if own is None else own[0, points, place].astype(float)
            lower, median, upper = summary[:, points, place]
            curves.setdefault(axis.feature, []).append(
                Curve(axis, output, lower, median, upper, relying[..., place], every[..., place], mine)
            )
    return {feature: _judged(each) for feature, each in curves.items()}


def shapes(curves: np.ndarray) -> np.ndarray:
    """For each curve, the position of its shape in `SHAPES`."""
    rise = (curves - np.minimum.accumulate(curves, -1)).max(-1)
    fall = (np.maximum.accumulate(curves, -1) - curves).max(-1)
    return np.where(fall < WIGGLE * rise, 0, np.where(rise < WIGGLE * fall, 1, 2))


def _judged(curves: list[Curve]) -> Effect:
    main = max(curves, key=lambda curve: curve.size)
    sampled, every = (_sides(main, each) for each in (main.of_relying, main.of_all_relying))
    if not len(main.of_relying) or not np.ptp(main.of_relying, axis=1).any():
        return Effect(curves, main, "flat", sides=every)
    direction = SHAPES[int(shapes(main.typical[: len(main.axis.values)]))] if is_ordered(main) else "differs"
    opposed = min(sampled) >= max(MINORITY * len(main.of_relying), 2) and 2 * sum(sampled) >= len(main.of_relying)
    agreeing = (_claims(main, main.of_all_relying) == _claims(main, main.typical)) & (
        np.ptp(main.of_all_relying, axis=1) > 0
    )
    return Effect(curves, main, "disputed" if opposed else direction, int(agreeing.sum()), every)


def is_ordered(curve: Curve) -> bool:
    return curve.axis.kind in ("number", "trend") and not only_blanks_act(curve)


def _sides(main: Curve, curves: np.ndarray) -> tuple[int, int]:
    if is_ordered(main):
        found = shapes(curves[:, : len(main.axis.values)])
        return int((found == 0).sum()), int((found == 1).sum())
    lead = curves[:, main.typical.argmax()] - curves[:, main.typical.argmin()]
    return int((lead > 0).sum()), int((lead < 0).sum())


def _claims(main: Curve, curves: np.ndarray) -> np.ndarray:
    """For each curve, a code for what would be said of it: its shape and where it turns, or its highest label."""
    ordered = curves[..., : len(main.axis.values)]
    if only_blanks_act(main):
        return curves[..., -1] > ordered.mean(-1)
    if not is_ordered(main):
        return curves.argmax(-1)
    found, peaks = shapes(ordered), peaks_inside(ordered)
    return np.where(found < 2, found, 2 + peaks + 2 * np.where(peaks, ordered.argmax(-1), ordered.argmin(-1)))


def against(effect: Effect) -> np.ndarray:
    """(ways, labels): a curve for which any of these contrasts is positive does not do what the typical one does."""
    curve, count = effect.main, len(effect.main.axis.values)
    points, ordered = np.eye(len(curve.typical)), curve.typical[:count]
    if effect.direction in ("flat", "disputed") or curve.axis.kind not in ("number", "category"):
        return points[:0]
    if only_blanks_act(curve):
        return np.sign(ordered.mean() - curve.typical[-1]) * (points[-1:] - points[:count].mean(0))
    if effect.direction == "differs":
        return np.delete(points, curve.typical.argmax(), 0) - points[curve.typical.argmax()]
    sign = 1 if effect.direction == "rises" or (effect.direction == "bends" and peaks_inside(ordered)) else -1
    top, bottom = (sign * ordered).argmax(), (sign * ordered).argmin()
    if effect.direction == "bends":
        return sign * (np.delete(points[:count], top, 0) - points[top])
    earlier, later = np.triu_indices(count, 1)
    return sign * (points[earlier] - points[later] - WIGGLE * (points[top] - points[bottom]))


def peaks_inside(curves: np.ndarray) -> np.ndarray:
    """Whether each is more of an arch than of a U."""
    ends = (curves[..., 0] + curves[..., -1]) / 2
    return curves.max(-1) - ends > ends - curves.min(-1)


def only_blanks_act(curve: Curve) -> bool:
    typical = curve.typical
    return curve.axis.has_blank and bool(np.ptp(typical[:-1]) < WIGGLE * abs(typical[-1] - typical[:-1].mean()))
