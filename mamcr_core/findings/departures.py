"""Where the curves of the user's model leave those of the good models."""

import numpy as np

from mamcr_core.facts.fact import Estimate
from mamcr_core.facts.own_model import CurveDeparture
from mamcr_core.facts.thresholds import FLAT_CURVE, MOST_DEPARTURES, MOST_PLACES, TELLING_PART
from mamcr_core.findings.claims import Curve, quotable_points
from mamcr_core.findings.view import Findings


def departures(findings: Findings) -> list[CurveDeparture]:
    """States the curves that lie furthest beyond the range of all the good models, where that is telling."""
    return findings.memoised("departures", _departures, findings) if findings.whole.own_model else []


def _departures(findings: Findings) -> list[CurveDeparture]:
    curves = [each.main for each in findings.effects.values()]
    widest = max((curve.span for curve in curves), default=0.0)
    found = filter(None, (_departure(findings, curve, FLAT_CURVE * widest) for curve in curves))
    return sorted(found, key=lambda each: -each.estimate.value)[:MOST_DEPARTURES]


def _departure(findings: Findings, curve: Curve, least: float) -> CurveDeparture | None:
    """Quotes a curve where it lies furthest above and below the typical one, and at the ends of its scale."""
    own, axis, evidence = curve.own, curve.axis, findings.whole
    if own is None or curve.own_levels is None or curve.levels is None or axis.side:
        return None
    points = np.array(quotable_points(curve, curve.median), int)
    if len(points) < 2:
        return None
    beyond = np.maximum(own - curve.of_members.max(0), curve.of_members.min(0) - own)[points]
    if beyond.max() < max(least, TELLING_PART * np.ptp(curve.median[points])):
        return None
    apart, scale = (own - curve.median)[points], points[points < axis.in_order].tolist()
    quoted: list[int] = []
    for point in (*points[[beyond.argmax(), apart.argmax(), apart.argmin()]].tolist(), *scale[:1], *scale[-1:]):
        if len(quoted) < MOST_PLACES and all(abs(point - other) > len(scale) // (2 * MOST_PLACES) for other in quoted):
            quoted = sorted([*quoted, point])
    name = evidence.features[axis.feature]
    bounds = (0.0, 1.0) if evidence.about.classes else (-np.inf, np.inf)
    labels = [evidence.about.label(name, axis.labels[k]) for k in quoted]
    levels = (each[quoted].clip(*bounds).tolist() for each in (curve.own_levels, curve.levels))
    return CurveDeparture(
        subject=(name,),
        estimate=Estimate.exactly(beyond.max()),
        models=len(curve.of_members),
        outcome=evidence.about.outcome(curve.output),
        places=tuple(zip(labels, *levels, strict=True)),
        is_number=axis.kind in ("number", "trend") and labels == [axis.labels[k] for k in quoted],
        part=axis.part,
    )
