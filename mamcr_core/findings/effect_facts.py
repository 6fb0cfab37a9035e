"""Turns the claim about a feature's curves into the fact that every outlet shows."""

import numpy as np

from mamcr_core.facts.condition import Condition
from mamcr_core.facts.effects import Course, Effect, Place
from mamcr_core.facts.fact import Estimate, Status
from mamcr_core.facts.thresholds import TELLING_PART
from mamcr_core.findings.claims import Claim, Curve, quotable_points
from mamcr_core.findings.effects import FeatureCurves
from mamcr_core.findings.evidence import Evidence

ROUNDED_TO = 0.005  # the saved differences from the mean outcome have three digits


def effect_fact(evidence: Evidence, found: FeatureCurves) -> Effect:
    """States what the prediction does along a feature, with the levels, the size and the count of models."""
    main, axis, claims = found.main, found.main.axis, found.claims
    subject, outcome, models = (evidence.features[axis.feature],), evidence.about.outcome(main.output), main.of_members
    if not claims:
        is_flat = found.direction == "flat"
        return Effect(
            subject=subject,
            status=Status.RULED_OUT if is_flat else Status.NOT_FOUND,
            estimate=span_of(main) if is_flat else None,
            rows=evidence.about.rows_used,
            models=len(models),
            outcome=outcome,
            direction=found.direction,
            agreeing=int((np.ptp(models, axis=1) <= found.flat_below).sum()) if is_flat else 0,
        )
    widest = max(claims, key=lambda claim: np.ptp(claim.heights))
    curve, is_disputed = widest.curve, found.direction == "disputed"
    size = float(widest.contrast @ (curve.median if curve.levels is None else curve.levels))
    observed = widest.contrast[widest.contrast != 0] @ curve.observed[widest.contrast != 0]
    return Effect(
        subject=subject,
        status=Status.NOT_FOUND if is_disputed else Status.FOUND,
        estimate=_ranging(size, curve.of_members @ widest.contrast, is_chance=outcome.is_chance),
        rows=evidence.about.rows_used,
        models=len(models),
        outcome=outcome,
        direction=found.direction,
        courses=tuple(_course(evidence, claim) for claim in claims),
        agreeing=int(np.all([claim.holds for claim in claims], 0).sum()),
        opposed=int(widest.is_opposed_in(curve.of_members).sum()),
        can_be_reversed=curve.of_witnesses is not None and bool(widest.is_reversed_in(curve.of_witnesses).any()),
        part=axis.part,
        companions=tuple(evidence.features[j] for j in axis.companions),
        blank=_blank(evidence, widest),
        rows_differ=not (axis.side or is_disputed) and curve.levels is not None and bool(abs(observed - size) > size),
    )


def span_of(curve: Curve) -> Estimate:
    """Gives the distance from a curve's lowest point to its highest, with its range over the good models."""
    return _ranging(curve.span, np.ptp(curve.of_members, axis=1), is_chance=False)


def side_of(evidence: Evidence, curve: Curve) -> Condition | None:
    """Gives the condition on the rows that a curve is read on, if it is not read on all."""
    return curve.axis.side and evidence.about.shown(curve.axis.side)


def _ranging(typical: float, of_models: np.ndarray, *, is_chance: bool) -> Estimate:
    limit = 1 if is_chance else np.inf
    figures = typical, min(typical, of_models.min()), max(typical, of_models.max())
    return Estimate(*np.clip(figures, -limit, limit).tolist())


def _course(evidence: Evidence, claim: Claim) -> Course:
    is_whole = sum(map(len, claim.stops)) == len(claim.curve.median)
    rest = max(claim.stops, key=len) if is_whole and max(map(len, claim.stops)) > 2 else None
    places = tuple(_place(evidence, claim.curve, stop, is_rest=stop == rest) for stop in claim.stops)
    return Course(claim.shape, places, bool(claim.heights[1] > claim.heights[0]), side_of(evidence, claim.curve))


def _blank(evidence: Evidence, claim: Claim) -> Place | None:
    """Gives the place of the blanks, if they lie well apart from a scale's middle and can be quoted."""
    curve, axis, last = claim.curve, claim.curve.axis, len(claim.typical) - 1
    if claim.shape == "labels" or not axis.has_blank or axis.side or curve.levels is None:
        return None
    is_apart = abs(curve.median[last] - curve.median[axis.middle]) >= TELLING_PART * curve.span
    return _place(evidence, curve, (last,)) if is_apart and last in quotable_points(curve, curve.median) else None


def _place(evidence: Evidence, curve: Curve, points: tuple[int, ...], *, is_rest: bool = False) -> Place:
    axis, name, chosen = curve.axis, evidence.features[curve.axis.feature], list(points)
    shares, labels = np.array(axis.shares)[chosen], tuple(evidence.about.label(name, axis.labels[k]) for k in points)
    level = observed = None
    if curve.levels is not None:
        mean = evidence.outcome_means[evidence.effect_outputs.index(curve.output)]
        level, observed = (
            _as_level(float(np.average(each[chosen], weights=shares + 1e-12)), mean, evidence)
            for each in (curve.levels, mean + curve.observed)
        )
    return Place(
        labels,
        tuple((*axis.values, None)[k] for k in points),
        level,
        float(shares.sum()),
        None if axis.side else observed,
        is_number=axis.kind in ("number", "trend") and labels == tuple(axis.labels[k] for k in points),
        is_rest=is_rest,
    )


def _as_level(value: float, mean: float, evidence: Evidence) -> float | None:
    """Undoes the rounding that would put a level just below 0, or a chance just above 1."""
    if np.isnan(value):
        return None
    if evidence.about.classes:
        return min(max(value, 0.0), 1.0)
    return value if abs(value) > ROUNDED_TO * abs(value - mean) else 0.0
