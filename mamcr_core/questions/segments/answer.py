"""What differs between a split's segments, as facts and as a data frame.

Whatever pair surely helps is a difference here too, whether or not the screen sees it in a column's segments.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from mamcr_core.catalogue.segments import segment_label
from mamcr_core.facts.effects import CurveSpan
from mamcr_core.facts.fact import Cost, Estimate, Fact, Status
from mamcr_core.facts.segments import (
    DiffersBy,
    NoSegmentDifference,
    SegmentDifference,
    SegmentScores,
    UncertainSegments,
)
from mamcr_core.facts.thresholds import MOST_SUGGESTED, SMALL_SEGMENT, TELLING_DIFFERENCE
from mamcr_core.findings.claims import Curve
from mamcr_core.findings.effect_facts import span_of
from mamcr_core.findings.pairs import PAIRS
from mamcr_core.findings.parts import good_among, widest_output
from mamcr_core.findings.view import Findings
from mamcr_core.questions.segments.evidence import SPLITS, SUGGESTIONS, Difference, Segment, Split

COLUMNS = [
    *("segment", "rows", "score", "feature", "break_even", "break_even_low", "break_even_high", "needed", "differs"),
    *("score_low", "score_high", "lower", "median", "upper", "column"),
]


def _partners(findings: Findings) -> dict[str, list[int]]:
    """Gives for each column of a pair that surely helps the features that it is paired with."""
    found, partners = findings.measured(PAIRS), dict[str, list[int]]()
    for pair in found.helping if found else ():
        for one, other in (pair.features[::-1], pair.features):
            partners.setdefault(findings.whole.features[one], []).extend([other] if other != one else [])
    return partners


def _telling(findings: Findings, column: str, differences: tuple[Difference, ...]) -> list[Difference]:
    """Keeps the differences that are large enough at this ε, or that are of a pair which helps."""
    paired = _partners(findings).get(column, ())
    return [
        each for each in differences if each.worth > TELLING_DIFFERENCE * findings.epsilon or each.feature in paired
    ]


def changed_by(findings: Findings) -> dict[str, list[int]]:
    """Gives by column, the most telling first, the features whose effects change with it."""
    found, partners = findings.measured(SUGGESTIONS), _partners(findings)
    screened = {
        each.column: [one.feature for one in _telling(findings, each.column, each.differences)]
        for each in (found.columns if found else ())
    }
    both = {name: [*screened.get(name, ()), *partners.get(name, ())] for name in screened | partners}
    return {name: list(dict.fromkeys(features)) for name, features in both.items() if features}


def suggested(findings: Findings) -> list[DiffersBy]:
    """States the best splits, and any by time. Of near-copies, or of two that change each other, it names one."""
    names, kept, covered = findings.whole.features, list[DiffersBy](), set[str]()
    groups = [{names[j] for j in group} for group in findings.whole.groups]
    columns = findings.whole.preprocessing.features if findings.whole.preprocessing else ()
    times = {findings.whole.about.options.get("time"), *(each.name for each in columns if each.is_date)}
    for column, features in sorted(changed_by(findings).items(), key=lambda item: item[0] not in times):
        subject = tuple(names[j] for j in features)
        if set(subject) - covered and column not in covered:
            kept.append(DiffersBy(subject=subject, rows=findings.whole.held_out_rows, columns=(column,)))
            covered |= {column}.union(*(group for group in groups if column in group))
    return kept[: MOST_SUGGESTED + sum(each.columns[0] in times for each in kept)]


def suggestion_facts(findings: Findings) -> list[Fact]:
    """States the suggested splits, or else what the search for them tested."""
    if (found := findings.measured(SUGGESTIONS)) is None:
        return []
    if (said := suggested(findings)) or _partners(findings):  # two parts of one date make a pair, but no split
        return list(said)
    return [_none_found(findings, len(found.features), columns=found.searched)]


def of_feature(findings: Findings, feature: int) -> DiffersBy | NoSegmentDifference | None:
    """States the columns that a feature's effect changes with, or that none was found. None if none was looked for."""
    if (found := findings.measured(SUGGESTIONS)) is None:
        return None
    name = findings.whole.features[feature]
    if columns := tuple(column for column, features in changed_by(findings).items() if feature in features):
        return DiffersBy(subject=(name,), rows=findings.whole.held_out_rows, columns=columns)
    return _none_found(findings, int(feature in found.features), feature=name, columns=found.searched)


def _none_found(
    findings: Findings, tested: int, *, feature: str | None = None, column: str | None = None, columns: int = 1
) -> NoSegmentDifference:
    return NoSegmentDifference(
        subject=tuple(filter(None, (feature, column))),
        status=Status.NOT_FOUND,
        rows=findings.whole.held_out_rows,
        feature=feature,
        column=column,
        features=tested,
        columns=columns,
        in_log_odds=bool(findings.whole.about.classes),
    )


def differing(findings: Findings, split: Split) -> dict[int, SegmentDifference | DiffersBy]:
    """States by feature how it differs: in its effect, or by being surely needed in just some segments.

    Bands of a number do not count for need, since they take the spread out of whatever goes with that number.
    """
    evidence, epsilon = findings.whole, findings.epsilon

    def between(j: int, *two: Segment) -> SegmentDifference:
        costs = tuple(filter(None, (cost_in(findings, split, each, j) for each in two)))
        return SegmentDifference(
            subject=(evidence.features[j], split.column),
            rows=sum(each.rows for each in two),
            how="needed",
            where=(evidence.about.shown(two[0].where), evidence.about.shown(two[1].where)),
            costs=costs if len({cost.needed for cost in costs}) > 1 else (),
        )

    found = dict[int, SegmentDifference | DiffersBy]()
    for each in _telling(findings, split.column, split.differences):
        fact = between(each.feature, split.segments[each.stronger], split.segments[each.weaker])
        found[each.feature] = replace(fact, how=each.kind, part=each.part)
    scored = [each for each in split.segments if each.costs]
    for place, j in enumerate(split.features if scored and not split.is_banded else ()):
        gaps, reach = np.array(
            [(each.costs[place].gap, each.strictness * each.costs[place].error) for each in scored]
        ).T
        if (gaps - reach).max() > epsilon > (gaps + reach).min():
            found.setdefault(j, between(j, scored[(gaps - reach).argmax()], scored[(gaps + reach).argmin()]))
    for j in _partners(findings).get(split.column, ()):
        name, rows = evidence.features[j], evidence.held_out_rows
        found.setdefault(j, DiffersBy(subject=(name,), rows=rows, columns=(split.column,), is_only_a_pair=True))
    return found


def cost_in(findings: Findings, split: Split, segment: Segment, feature: int) -> Cost | None:
    """Gives the cost of doing without a feature within a segment, or None where the segment's score may be 0."""
    return segment.costs[split.features.index(feature)].cost_at(findings.epsilon) if segment.costs else None


def score_in(segment: Segment) -> Estimate | None:
    """Gives the best model's skill within a segment, or None where all its rows have one outcome."""
    return None if np.isnan(segment.score[0]) else Estimate(*segment.score)


def conclusions(findings: Findings, split: Split) -> list[Fact]:
    """States what differs between a split's segments, how well they are predicted, and which are uncertain."""
    shown, subject = findings.whole.about.shown, (split.column,)
    said: list[Fact] = [*differing(findings, split).values()] or [
        _none_found(findings, split.compared, column=split.column)
    ]
    small, large = ([each for each in split.segments if (each.rows < SMALL_SEGMENT) == way] for way in (True, False))
    if len(scored := sorted((each for each in large if each.costs), key=lambda each: each.score)) > 1:
        worst, best = scored[0], scored[-1]
        where, scores = (shown(worst.where), shown(best.where)), (Estimate(*worst.score), Estimate(*best.score))
        said.append(
            SegmentScores(
                subject=subject, rows=worst.rows + best.rows, where=where, scores=scores, segments=len(scored)
            )
        )
    for unsure in filter(None, (small, [each for each in large if not each.score[1] > 0])):
        said.append(
            UncertainSegments(
                subject=subject,
                status=Status.NOT_FOUND,
                rows=sum(each.rows for each in unsure),
                where=tuple(shown(each.where) for each in unsure),
                are_small=unsure is small,
            )
        )
    return said


def curves(findings: Findings, split: Split) -> dict[int, list[tuple[Segment, Curve, CurveSpan]]]:
    """Gives by feature its centred curve, and that curve's span, in each segment that is large enough."""
    every = [(each, part) for each in split.segments if each.rows >= SMALL_SEGMENT for part in each.curves]
    found = dict[int, list[tuple[Segment, Curve, CurveSpan]]]()
    for segment, part in every:
        j = part.axis.feature
        curve = part.curve(findings, split.models, widest_output([each for _, each in every if each.axis.feature == j]))
        span = CurveSpan(
            subject=(findings.whole.features[j], split.column),
            estimate=span_of(curve),
            rows=segment.rows,
            models=len(curve.of_members),
            outcome=findings.whole.about.outcome(curve.output),
        )
        found.setdefault(j, []).append((segment, curve, span))
    return found


def facts(findings: Findings) -> list[Fact]:
    """Lists the suggestions, and all that is stated of the splits that the audit holds."""
    said = suggestion_facts(findings)
    for split in findings.measured(SPLITS) or ():
        said += conclusions(findings, split)
        said += [span for drawn in curves(findings, split).values() for _, _, span in drawn]
    return said


def reliance_in(findings: Findings, split: Split, segment: Segment) -> np.ndarray:
    """Gives the least, the median and the most reliance among the good models asked, as (features, 3)."""
    return np.quantile(segment.reliance[good_among(findings, split.models)].astype(float), [0, 0.5, 1], 0).T.round(4)


def frame(findings: Findings, *splits: Split) -> pd.DataFrame:
    """Gives a line for each feature in each segment of these splits."""
    rows = []
    for split in splits:
        differs = differing(findings, split)
        for segment in split.segments:
            score, *bounds = segment.score
            for j, reliance in zip(split.features, reliance_in(findings, split, segment), strict=True):
                cost = cost_in(findings, split, segment, j)
                need = (cost.value, cost.low, cost.high, cost.needed) if cost else (*[np.nan] * 3, "close")
                about = segment_label(segment.where), segment.rows, score, findings.whole.features[j]
                rows.append((*about, *need, j in differs, *bounds, *reliance, split.column))
    return pd.DataFrame(rows, columns=COLUMNS)


def segments(findings: Findings) -> pd.DataFrame:
    """Gives the `frame` of the splits that the audit holds."""
    return frame(findings, *findings.measured(SPLITS) or ())
