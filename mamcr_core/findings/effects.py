"""Which way each feature acts, across the good models."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from mamcr_core.explainers.sides import are_opposite
from mamcr_core.findings.claims import STEADY, TINY, Claim, Curve, Statement, descriptions, of_blanks, pair_of
from mamcr_core.findings.evidence import Evidence

Direction = Literal["rises", "falls", "bends", "differs", "depends", "flat", "disputed"]
FLAT = 0.15  # of the largest curve's span, and of the outcome's standard deviation
HEADROOM = 1.6  # over the widest of some small curves, whose spans are partly the luck of the rows drawn
MINORITY = 0.1  # of the models: fewer do not dispute a direction
NEAREST_RIVALS = 10


@dataclass(frozen=True, eq=False)
class Effect:
    """A feature's curves, and what can be claimed of the strongest."""

    curves: list[Curve]
    direction: Direction
    claims: Sequence[Claim]  # from the most telling. Of a dispute, one for each party

    @property
    def claim(self) -> Claim:
        return self.claims[0]

    @property
    def main(self) -> Curve:
        return self.claim.statements[0].curve

    @property
    def span(self) -> float:
        return max(each.curve.span for each in self.claim.statements)

    @property
    def shared(self) -> Claim | None:
        """The most telling claim that nine in ten good models bear out, and that hides no dip."""
        claims = (
            each for each in self.claims if each.is_shared and not any(said.hides_a_dip for said in each.statements)
        )
        return None if self.direction == "flat" else next(claims, None)

    @property
    def depends_on(self) -> int | None:
        return self.main.axis.side.feature if self.main.axis.side else None

    @property
    def dissenters(self) -> int:
        """The good models that put the typical curve's highest point below its lowest."""
        return int(Statement(self.main, "pair", pair_of(self.main, self.main.median).points[::-1]).holds.sum())


def effects_of(
    evidence: Evidence,
    members: np.ndarray,
    sampled: np.ndarray,
    furthest: Sequence[np.ndarray],
    relied_on: set[int],
    irreplaceable: set[int],
) -> dict[int, Effect]:
    """By feature. The envelope holds every member and the `furthest` curves.

    A feature that is `relied_on` has a direction however small its curve, and an `irreplaceable` one is moved alone.
    """
    curves = _curves(evidence, members, sampled, furthest)
    spans = (curve.span for each in curves.values() for curve in each if not curve.axis.companions)
    bound, effects = float(f"{FLAT * min(max(spans, default=0), evidence.outcome_spread or np.inf):.1g}"), {}
    for j, every in curves.items():
        own = [each for each in every if not each.axis.companions and not each.axis.side]
        together = [each for each in every if each.axis.companions]
        effect = _judged(own, bound, sampled[members], may_be_flat=j not in relied_on)
        if together and effect.direction != "flat" and (j not in irreplaceable or together[0].axis.is_tied):
            effect = _judged(together, bound, sampled[members], may_be_flat=j not in relied_on)
        effects[j] = _depending(own, [each for each in every if each.axis.side], bound) or effect
    return effects


def _curves(
    evidence: Evidence, members: np.ndarray, sampled: np.ndarray, furthest: Sequence[np.ndarray]
) -> dict[int, list[Curve]]:
    effects, own = evidence.models.effects, evidence.own_model.model.effects if evidence.own_model else None
    if effects is None or not sampled.any():
        return {}
    held, of_members = np.array([*effects[members], *furthest]), effects[members].astype(float)
    lower, upper, of_sampled = held.min(0).astype(float), held.max(0).astype(float), effects[sampled].astype(float)
    curves, start = dict[int, list[Curve]](), 0
    for axis in evidence.axes:
        points, start = slice(start, start + len(axis.labels)), start + len(axis.labels)
        for place, output in enumerate(evidence.effect_outputs):
            mine = None if own is None else own[0, points, place].astype(float)
            observed = np.array(axis.observed[place] if axis.observed else [None] * len(axis.labels), float)
            figures = lower[points, place], _typical(of_sampled[:, points, place]), upper[points, place]
            curves.setdefault(axis.feature, []).append(
                Curve(axis, output, *figures, of_members[:, points, place], observed, mine)
            )
    return curves


def _typical(curves: np.ndarray) -> np.ndarray:
    """A model that never met a rare value, or cannot set so few rows apart, says nothing of the size of its effect."""
    spans = np.ptp(curves, axis=1)
    responding = spans > TINY * spans.max()
    return np.median(curves[responding] if responding.mean() >= MINORITY else curves, 0)


def _judged(curves: list[Curve], bound: float, sampled: np.ndarray, *, may_be_flat: bool) -> Effect:
    main = max(curves, key=lambda curve: curve.span)
    typical = main.of_members[sampled]
    # Where two parties cancel, the median shows neither.
    pair = pair_of(main, main.median if main.span >= bound else typical[np.ptp(typical, axis=1).argmax()])
    lead = typical[:, pair.points[0]] - typical[:, pair.points[1]]
    if min((lead > bound).sum(), (lead < -bound).sum()) >= max(MINORITY * len(lead), 2):
        parties = Claim((pair,)), Claim((Statement(main, "pair", pair.points[::-1]),))
        return Effect(curves, "disputed", sorted(parties, key=lambda party: -party.agreeing))
    if not main.span or (may_be_flat and main.span < bound):
        widest = float(f"{HEADROOM * np.ptp(main.of_members, axis=1).max():.1g}")
        return Effect(curves, "flat", [Claim((Statement(main, "small", bound=max(bound, widest)),))])
    first, *others = descriptions(main)
    direction: Direction = "bends" if max(first.points) < main.axis.in_order and first.kind != "apart" else "differs"
    if first.kind == "steady":
        direction = "rises" if first.sign > 0 else "falls"
    claims, blanks = [Claim((each,)) for each in (first, *others)], of_blanks(main)
    if blanks and direction != "differs" and Claim((blanks,)).is_shared:
        claims = [Claim((first, blanks)), *claims]
    return Effect(curves, direction, claims)


def _depending(own: list[Curve], sided: list[Curve], bound: float) -> Effect | None:
    pairs = zip(sided[: len(sided) // 2], sided[len(sided) // 2 :], strict=True)
    both = max(pairs, key=lambda pair: min(each.span for each in pair), default=None)
    if both is None or min(each.span for each in both) <= bound:
        return None
    first, second = (each.median - each.median.mean() for each in both)
    claims = [Claim(each) for each in product(*map(descriptions, both))]
    claims = [each for each in claims if each.share >= 0.5]
    return Effect([*own, *sided], "depends", claims) if claims and are_opposite(first, second) else None


def against(effect: Effect) -> tuple[list[int], np.ndarray]:
    """Some points, and (ways, points): a curve for which any of these contrasts is positive fails the claim."""
    said, axis = effect.claim.statements[0], effect.main.axis
    typical, named = said.sign * effect.main.median, list(said.points)
    if effect.direction in ("flat", "disputed") or not axis.moves_alone:
        return [], np.empty((0, 0))
    if said.kind == "steady":
        unit, (earlier, later) = np.eye(axis.in_order), np.triu_indices(axis.in_order, 1)
        whole = unit[typical[: axis.in_order].argmax()] - unit[typical[: axis.in_order].argmin()]
        return list(range(axis.in_order)), said.sign * (unit[earlier] - unit[later] - STEADY * whole)
    if said.kind == "pair":
        return named, np.array([[-1.0, 1.0]])
    rivals = [
        k for k in np.argsort(-typical[: axis.in_order if said.kind == "turns" else None]).tolist() if k not in named
    ]
    held = (max if said.kind == "turns" else min)(named, key=lambda point: typical[point])
    unit = np.eye(1 + min(len(rivals), NEAREST_RIVALS))
    return [held, *rivals[:NEAREST_RIVALS]], said.sign * (unit[1:] - unit[0])
