"""Where the user's own model stands, as facts and as data frames."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from mamcr_core.facts.condition import Condition
from mamcr_core.facts.fact import Estimate, Fact, Status
from mamcr_core.facts.own_model import (
    BandCalibration,
    Drift,
    Miscalibration,
    MostReversed,
    OwnNote,
    OwnReliance,
    OwnScores,
    OwnStanding,
    Rank,
    RelianceOutside,
    ReversedDecisions,
    ScoreFall,
    TrainingFall,
)
from mamcr_core.facts.thresholds import GAP_FROM_CALIBRATION, TELLING_MISS
from mamcr_core.findings.challengers import CHALLENGERS
from mamcr_core.findings.departures import departures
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
    """States where the user's model stands, with its scores, and whether that is down to its calibration."""
    own, placed = findings.evidence.own_model, placement(findings)
    if own is None or placed is None:
        return []
    found = _standing(findings, own, placed), _scores(findings, own, placed), _miscalibration(findings, own, placed)
    return [each for each in found if each]


def in_sentences(findings: Findings) -> list[Fact]:
    """Lists the facts on the user's model that are read as sentences, its standing first."""
    if findings.evidence.own_model is None:
        return []
    found = [
        *standing(findings),
        *_reliances_outside(findings),
        *departures(findings),
        band_calibration(findings),
        training_fall(findings),
        drift(findings),
        *_reversal_facts(findings),
        *notes(findings),
    ]
    return [each for each in found if each]


def notes(findings: Findings) -> list[OwnNote]:
    """States how the model was read and fed."""
    return [OwnNote(text=note) for note in findings.whole.own_model.notes] if findings.whole.own_model else []


def band_calibration(findings: Findings) -> BandCalibration | None:
    """States the band whose outcomes lie furthest from the model's predictions, in units of what luck can do."""
    tested, evidence = findings.measured(CHALLENGERS), findings.whole
    bands = [band for each in tested.of_kind("own") for band in each.bands] if tested else []
    if not (bands and evidence.rule):
        return None
    least = TELLING_MISS * (evidence.outcome_spread or 0)
    misses = [abs(each.observed - each.predicted) / (max(each.reach, least) or 1) for each in bands]
    band = bands[worst := int(np.argmax(misses))]
    miss = band.predicted - band.observed
    return BandCalibration(
        status=Status.FOUND if misses[worst] > 1 else Status.NOT_FOUND,
        estimate=Estimate(miss, miss - band.reach, miss + band.reach),
        rows=band.rows,
        outcome=evidence.about.outcome(evidence.rule.output),
        band=worst + 1,
        bands=len(bands),
        predicted=band.predicted,
        observed=band.observed,
    )


def training_fall(findings: Findings) -> TrainingFall | None:
    """States the model's score on its training rows and on the held-out ones."""
    own, has_classes = findings.whole.own_model, bool(findings.whole.about.classes)
    if own is None or (fall := own.fall) is None:
        return None
    return TrainingFall(status=_is_sure(fall), estimate=fall.loss, rows=own.rows, fall=fall, has_classes=has_classes)


def drift(findings: Findings) -> Drift | None:
    """States the model's score in the earlier and the later half of the held-out rows."""
    own, has_classes = findings.whole.own_model, bool(findings.whole.about.classes)
    if own is None or own.over_time is None or (fall := own.over_time.halves) is None:
        return None
    subject = (own.over_time.column,)
    return Drift(
        subject=subject, status=_is_sure(fall), estimate=fall.loss, rows=own.rows, fall=fall, has_classes=has_classes
    )


def _is_sure(fall: ScoreFall) -> Status:
    return Status.FOUND if fall.loss.low > 0 else Status.NOT_FOUND


def leaning(findings: Findings) -> list[RelianceOutside]:
    """States on which columns the model relies more than any good model, if there are any."""
    return [each for each in _reliances_outside(findings) if each.is_more]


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


def _reliances_outside(findings: Findings) -> Iterator[RelianceOutside]:
    """States the columns beyond each end of the good models' range, the furthest first.

    The user's model is explained on other rows than they are. So it must also lie beyond the range as moved by those
    rows, which our best model shows.
    """
    own, placed = findings.whole.own_model, placement(findings)
    if own is None or placed is None:
        return
    typical = np.array([each.median for each in sorted(findings.features, key=lambda it: it.features)])
    moved = 0 if own.beside is None else np.nan_to_num(findings.consensus_of(own.beside).theta[0] - typical)
    views = placed, replace(placed, theta=placed.theta - moved)
    for is_more, side in ((True, ("above", "far above")), (False, ("below", "far below"))):
        outside = [each for each in findings.features if all(view.reliance(each).place in side for view in views)]
        shares = {
            each.name: (float(placed.theta[each.features[0]]), each.sampled_upper if is_more else each.sampled_lower)
            for each in outside
        }
        if names := tuple(sorted(shares, key=lambda name: -abs(shares[name][0] - shares[name][1]))):
            models = int(findings.sampled.sum())
            yield RelianceOutside(subject=names, models=models, is_more=is_more, first=shares[names[0]])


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
