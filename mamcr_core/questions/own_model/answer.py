"""Where the user's own model stands, as facts and as data frames."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mamcr_core.facts.condition import Condition
from mamcr_core.facts.fact import Estimate, Fact, Status
from mamcr_core.facts.own_model import (
    Miscalibration,
    MostReversed,
    OwnNote,
    OwnReliance,
    OwnScores,
    OwnStanding,
    Rank,
    RelianceOutside,
    ReversedDecisions,
)
from mamcr_core.facts.thresholds import GAP_FROM_CALIBRATION
from mamcr_core.findings.evidence import About, OwnModel
from mamcr_core.findings.placement import Placement, placement
from mamcr_core.findings.rule_facts import only_some_asked
from mamcr_core.findings.view import Findings
from mamcr_core.questions.own_model.evidence import REVERSALS, Reversed, Stratum

SEGMENTS_NAMED, SEGMENTS_LISTED = 3, 6


def facts(findings: Findings) -> list[Fact]:
    """Lists all that is stated of the user's model, in sentences and in tables."""
    return [*in_sentences(findings), *listed_reversals(findings)[1:], *reliances(findings)]


def standing(findings: Findings) -> list[Fact]:
    """States where the user's model stands, any fault in its calibration, and how often it would be reversed."""
    own, placed = findings.evidence.own_model, placement(findings)
    if own is None or placed is None:
        return []
    found = _standing(findings, own, placed), _miscalibration(findings, own, placed), *listed_reversals(findings)[:1]
    return [each for each in found if each]


def in_sentences(findings: Findings) -> list[Fact]:
    """Lists the facts on the user's model that are read as sentences, its standing first."""
    own, placed = findings.evidence.own_model, placement(findings)
    if own is None or placed is None:
        return []
    found = [
        _standing(findings, own, placed),
        _miscalibration(findings, own, placed),
        _scores(findings, own, placed),
        *_reversal_facts(findings),
        *_reliances_outside(findings, placed),
        *(OwnNote(text=note) for note in own.notes),
    ]
    return [each for each in found if each]


def _standing(findings: Findings, own: OwnModel, placed: Placement) -> OwnStanding:
    rank, gap = _rank(findings, placed), placed.record.cost_at(findings.epsilon)
    return OwnStanding(
        subject=(placed.record.name,),
        status=Status.NOT_FOUND if rank in ("level", "close") else Status.FOUND,
        estimate=gap,
        rows=own.rows,
        rank=rank,
        whole=findings.evidence.metric.whole,
        is_far_ahead=rank == "alone" or (rank == "ahead" and gap.value < -findings.epsilon),
    )


def _rank(findings: Findings, placed: Placement) -> Rank:
    record = placed.record
    if not record.beats_baseline:
        return "guessing"
    if not findings.evidence.has_skill:
        return "alone"
    if not placed.member:
        return "outside" if record.need(findings.epsilon) == "yes" else "close"
    return "ahead" if record.high < 0 else "good" if record.low > 0 else "level"


def _miscalibration(findings: Findings, own: OwnModel, placed: Placement) -> Miscalibration | None:
    left, gap = own.recalibrated_gap, placed.record.gap
    if placed.member or left is None or not findings.evidence.has_skill or gap - left <= GAP_FROM_CALIBRATION * gap:
        return None
    return Miscalibration(
        subject=(placed.record.name,),
        estimate=Estimate.exactly(left),
        rows=own.rows,
        epsilon=findings.epsilon,
        would_be_good=left <= findings.epsilon,
        has_many_classes=findings.evidence.about.task == "multiclass",
    )


def _scores(findings: Findings, own: OwnModel, placed: Placement) -> OwnScores:
    record, label = placed.record, findings.evidence.metric.label
    usual = ((name, its, ours) for name, (its, ours) in own.usual_scores.items() if name != label)
    return OwnScores(
        subject=(record.recipe.model_class,),
        estimate=Estimate.exactly(record.score),
        rows=own.rows,
        scores=((label, record.score, record.reference_score), *usual),
    )


def reliances(findings: Findings) -> list[OwnReliance]:
    """States the θ of the user's model for each feature, the largest first, where it and the good models have one."""
    placed = placement(findings)
    if placed is None or np.isnan(placed.theta).any() or not findings.sampled.any():
        return []
    return [placed.reliance(each) for each in sorted(findings.features, key=lambda it: -placed.theta[it.features[0]])]


def _reliances_outside(findings: Findings, placed: Placement) -> list[RelianceOutside]:
    places = {finding.name: placed.reliance(finding).place for finding in findings.features}
    return [
        RelianceOutside(subject=names, models=int(findings.sampled.sum()), is_more=is_more)
        for is_more, side in ((True, ("above", "far above")), (False, ("below", "far below")))
        if (names := tuple(name for name, place in places.items() if place in side))
    ]


def own_model(findings: Findings) -> pd.DataFrame:
    """Where the reliance of the user's own model lies in each range."""
    placed, lines = placement(findings), []
    if placed and not np.isnan(placed.theta).all():
        lines = [
            (each.name, placed.theta[each.features[0]], placed.place(each), each.lower, each.upper, each.median)
            for each in findings.features
        ]
    return pd.DataFrame(lines, columns=["feature", "theta", "place", "lower", "upper", "median"])


def _reversed(findings: Findings) -> list[tuple[Stratum | None, ReversedDecisions]]:
    """States the reversals of all the rows, and then of each segment, the most reversed first."""
    found, evidence = findings.measured(REVERSALS), findings.evidence
    models: list[Reversed] = [it for it in found.models if findings.good[evidence.position[it.model]]] if found else []
    if found is None or not models:
        return []

    def spread(shares: list[float]) -> Estimate:
        return Estimate(float(np.median(shares)), min(shares), max(shares))

    segments = []
    for place, part in enumerate(found.segments):
        if shares := [share for each in models if (share := each.by_segment[place]) is not None]:
            name = evidence.features[part.feature]
            segment = _segment(evidence.about, name, part)
            fact = ReversedDecisions(
                subject=(name,), estimate=spread(shares), rows=part.rows, models=len(shares), segment=segment
            )
            segments.append((part, fact))
    whole = ReversedDecisions(
        estimate=spread([each.share for each in models]), models=len(models), rate=found.rate if found.outcome else None
    )
    return [(None, whole), *sorted(segments, key=lambda each: -each[1].estimate.value)]


def _segment(about: About, column: str, part: Stratum) -> Condition | str:
    """Gives a segment's condition with its value's name, or else its label."""
    label, condition = about.label(column, part.label), part.condition
    if condition is None:
        return label
    return replace(condition, labels=(label,)) if label != part.label else condition


def listed_reversals(findings: Findings) -> list[ReversedDecisions]:
    """States the reversals of all the rows, of the segments with most, and of every protected group."""
    protected = set(findings.evidence.about.options.get("protected") or ())
    every = enumerate(fact for _, fact in _reversed(findings))
    return [fact for place, fact in every if place <= SEGMENTS_LISTED or protected.intersection(fact.subject)]


def _reversal_facts(findings: Findings) -> list[Fact | None]:
    if not (listed := listed_reversals(findings)):
        return []
    whole, most = listed[0], tuple(each for each in listed[1 : SEGMENTS_NAMED + 1] if each.estimate.value)
    columns = tuple(dict.fromkeys(each.subject[0] for each in most))
    return [
        whole,
        MostReversed(subject=columns, models=whole.models, segments=most) if most else None,
        only_some_asked(findings, whole.models or 0),
    ]


def reversals(findings: Findings) -> pd.DataFrame:
    """The share of its decisions that the typical good model would reverse: in all, and in each part of the rows."""
    lines = [
        (*((fact.subject[0], part.label) if part else ("", "(all rows)")), fact.rows, fact.estimate.value)
        for part, fact in _reversed(findings)
    ]
    return pd.DataFrame(lines, columns=["feature", "group", "rows", "reversed"]).astype({"rows": "Int64"})
