"""Which way each feature acts across the good models: their curves, and the claim that is made of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mamcr_core.evaluation.metrics import Gain
from mamcr_core.facts.effects import Direction
from mamcr_core.facts.thresholds import FLAT_CURVE, GENERAL_USE, LUCKY_CURVE, OPPOSITE_CURVES, WEAKER_SIDE
from mamcr_core.findings.claims import TINY, Claim, Curve, claim_about
from mamcr_core.findings.evidence import Evidence

Reaches = Sequence[tuple[np.ndarray, np.ndarray]]  # some models' curves, and how far each point can be moved
MINORITY = round(1 - GENERAL_USE, 9)


@dataclass(frozen=True, eq=False)
class FeatureCurves:
    """All of a feature's curves, the one that tells most, and what is claimed of it."""

    curves: list[Curve]
    main: Curve
    direction: Direction
    claims: Sequence[Claim] = ()  # one for each side where it depends; none where it is flat or unclear
    flat_below: float = 0.0

    def shown(self, output: int | None = None) -> list[Curve]:
        """Picks the curves to draw. Where it depends on another feature, that of all the rows is a mere mixture."""
        alike = [curve for curve in self.curves if bool(curve.axis.side) == bool(self.main.axis.side)]
        return [curve for curve in alike if curve.output == (self.main.output if output is None else output)]


class Roles(NamedTuple):
    """What need and use have shown of the features, by their positions."""

    relied_on: set[int]  # these are not called flat, however small their curves
    helping: set[int]  # their cost is surely over 0, so their curves are no luck
    irreplaceable: set[int]  # these are moved without their near-copies


def effects_of(
    evidence: Evidence, members: np.ndarray, sampled: np.ndarray, furthest: Reaches, roles: Roles
) -> dict[int, FeatureCurves]:
    """Reads each feature's curves. Their envelope holds every member and the `furthest` curves."""
    curves = _curves(evidence, members, sampled, furthest)
    spans = (curve.span for each in curves.values() for curve in each if not curve.axis.companions)
    bound, effects = FLAT_CURVE * min(max(spans, default=0), evidence.outcome_spread or np.inf), {}
    for j, every in curves.items():
        own = [each for each in every if not each.axis.companions and not each.axis.side]
        together = [each for each in every if each.axis.companions]
        luck = 0 if j in roles.helping else _luck(evidence)
        effect = _judged(own, bound, luck, may_be_flat=j not in roles.relied_on)
        if together and effect.direction != "flat" and (j not in roles.irreplaceable or together[0].axis.is_tied):
            effect = _judged(together, bound, luck, may_be_flat=j not in roles.relied_on)
        effects[j] = _depending(own, [each for each in every if each.axis.side], bound) or effect
    return effects


def against(effect: FeatureCurves) -> dict[int, float]:
    """Weighs some points so that their sum is positive for a curve that goes the other way. Empty without a claim."""
    if not effect.claims or effect.direction == "disputed" or not effect.main.axis.moves_alone:
        return {}
    trend = effect.claims[0].trend
    return {point: -weight for point, weight in enumerate((trend / np.abs(trend).sum()).tolist()) if weight}


def are_opposite(first: np.ndarray, second: np.ndarray) -> bool:
    """Tells whether two centred curves point opposite ways, and neither is slight beside the other."""
    weaker, stronger = sorted(float(np.linalg.norm(each)) for each in (first, second))
    return weaker > WEAKER_SIDE * stronger and float(first @ second) < OPPOSITE_CURVES * weaker * stronger


def _curves(evidence: Evidence, members: np.ndarray, sampled: np.ndarray, furthest: Reaches) -> dict[int, list[Curve]]:
    """Cuts the models' effects into a curve for each axis and output, and lists those by feature."""
    effects, own = evidence.models.effects, evidence.own_model.model.effects if evidence.own_model else None
    if effects is None or not sampled.any():
        return {}
    # The good models come first, then the witnesses, the searched fits and the user's model.
    every = np.array(
        [
            *effects[sampled],
            *effects[members & ~sampled],
            *(curves for curves, _ in furthest),
            *(() if own is None else own),
        ],
        float,
    )
    good, found, drawn = int(sampled.sum()), int(members.sum()), int(members.sum()) + len(furthest)
    curves, start = dict[int, list[Curve]](), 0
    for axis in evidence.axes:
        points, start = slice(start, start + len(axis.labels)), start + len(axis.labels)
        shares = np.array(axis.shares) / max(sum(axis.shares), 1e-300)
        for place, output in enumerate(evidence.effect_outputs):
            values = every[:, points, place]
            centred = values - (means := values @ shares)[:, None]
            typical, levels = _typical(centred[:good]), None
            if evidence.has_levels:
                # Held between the models' own predictions, it is a level that the outcome can take.
                levels = (typical + np.median(means[:good])).clip(values[:good].min(0), values[:good].max(0))
                levels += evidence.outcome_means[place]
            observed = np.array(axis.observed[place] if axis.observed else [None] * len(axis.labels), float)
            searched = zip(centred[found:drawn], furthest, strict=True)
            edges = [each + sign * reach[points, place] for each, (_, reach) in searched for sign in (-1, 1)]
            band, mine = np.array([*centred[:found], *edges]), None if own is None else centred[-1]
            of_models = band.min(0), typical, band.max(0), centred[:good]
            curve = Curve(axis, output, *of_models, observed, mine, band[good:found], levels, evidence.about.rows_used)
            if own is not None and evidence.has_levels:
                curve = replace(curve, own_levels=values[-1] + evidence.outcome_means[place])
            curves.setdefault(axis.feature, []).append(curve)
    return curves


def _typical(curves: np.ndarray) -> np.ndarray:
    """Gives the median curve. A model that never met a rare value says nothing of its effect, so it is left out."""
    spans = np.ptp(curves, axis=1)
    responding = spans > TINY * spans.max()
    return np.median(curves[responding] if responding.mean() >= MINORITY else curves, 0)


def _luck(evidence: Evidence) -> float:
    """Gives the root mean square that a curve of noise can reach: a few times σ / √n, with σ the residuals' spread."""
    explained = evidence.reference_score if isinstance(evidence.metric, Gain) else 0
    return LUCKY_CURVE * (evidence.outcome_spread or 0) * (max(1 - explained, 0) / evidence.about.rows_used) ** 0.5


def _judged(curves: list[Curve], bound: float, luck: float, *, may_be_flat: bool) -> FeatureCurves:
    """Gives the direction of the widest of a feature's curves. A span under `bound` is flat."""
    main = max(curves, key=lambda curve: curve.span)
    # Where two parties cancel, the median shows neither.
    widest = main.median if main.span >= bound else main.of_members[np.ptp(main.of_members, axis=1).argmax()]
    if claim := claim_about(main, widest):
        sizes = main.of_members @ claim.contrast
        if min((sizes > bound).sum(), (sizes < -bound).sum()) >= max(MINORITY * len(sizes), 2):
            majority = widest if (sizes > 0).sum() >= (sizes < 0).sum() else -widest
            stops = claim.stops[claim.heights.argmin()], claim.stops[claim.heights.argmax()]
            ordered = stops if majority is widest else stops[::-1]
            return FeatureCurves(curves, main, "disputed", [Claim(main, "labels", ordered, majority)])
    claim = claim_about(main)
    if not main.span or (may_be_flat and (np.ptp(claim.heights) if claim else main.span) < bound):
        return FeatureCurves(curves, main, "flat", flat_below=bound)
    if claim is None or np.average(main.median**2, weights=main.axis.shares) ** 0.5 < luck:
        return FeatureCurves(curves, main, "unclear")
    return FeatureCurves(curves, main, _direction_of(claim), [claim])


def _direction_of(claim: Claim) -> Direction:
    if claim.shape == "labels":
        return "differs"
    if claim.shape == "uneven" or len(claim.stops) > 2:
        return "bends"
    return "rises" if claim.heights[1] > claim.heights[0] else "falls"


def _depending(own: list[Curve], sided: list[Curve], bound: float) -> FeatureCurves | None:
    """Gives the curves on the two sides of another feature, if most good models have them point opposite ways."""
    pairs = zip(sided[: len(sided) // 2], sided[len(sided) // 2 :], strict=True)
    both = max(pairs, key=lambda pair: min(each.span for each in pair), default=None)
    if both is None or min(each.span for each in both) <= bound:
        return None
    claims = [claim for claim in map(claim_about, both) if claim]
    if len(claims) < 2 or (claims[0].holds & claims[1].holds).mean() < 0.5:
        return None
    first, second = (each.median - each.median.mean() for each in both)
    return FeatureCurves([*own, *sided], both[0], "depends", claims) if are_opposite(first, second) else None
