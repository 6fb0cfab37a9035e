"""What differs between a split's segments, in sentences and as a data frame."""

import numpy as np
import pandas as pd

from mamcr_core.findings.parts import good_among
from mamcr_core.findings.view import Findings
from mamcr_core.findings.wording import cost_in_prose
from mamcr_core.questions.segments.evidence import SPLITS, SUGGESTIONS, Difference, Segment, Split, Suggestion
from mamcr_core.rashomon.fit import Fit
from mamcr_core.text import counted, listing, percent

WORTH_NAMING = 0.25  # of ε. A feature that is worth ε in half of the rows and nothing in the rest gains this
SMALL_SEGMENT = 100
MOST_SUGGESTED = 2
COLUMNS = [
    *("segment", "rows", "score", "feature", "break_even", "break_even_low", "break_even_high", "needed", "differs"),
    *("score_low", "score_high", "lower", "median", "upper", "column"),
]
HOW = {
    "stronger": "acts more strongly {} than {}",
    "opposite": "acts one way {}, and the opposite way {}",
    "otherwise": "acts otherwise {} than {}",
    "needed": "is needed {}, and not {}",
}


def material(findings: Findings, differences: tuple[Difference, ...]) -> list[Difference]:
    return [each for each in differences if each.worth > WORTH_NAMING * findings.epsilon]


def suggested(findings: Findings) -> list[Suggestion]:
    """Of near-copies, and of two columns that each change the other's effect, only the first."""
    found, kept, features = findings.measured(SUGGESTIONS), list[Suggestion](), findings.whole.features
    groups, covered = [{features[j] for j in group} for group in findings.whole.groups], set[str]()
    for each in found.columns if found else ():
        named = {features[one.feature] for one in material(findings, each.differences)}
        if named - covered and each.column not in covered:
            kept.append(each)
            covered |= {each.column}.union(*(group for group in groups if each.column in group))
    return kept[:MOST_SUGGESTED]


def suggestion_sentences(findings: Findings) -> list[str]:
    found, features = findings.measured(SUGGESTIONS), findings.whole.features
    if found is None:
        return []
    said = [
        f"Split by {each.column}: the effect of "
        f"{listing([features[one.feature] for one in material(findings, each.differences)])} differs with it."
        for each in suggested(findings)
    ]
    return said or [
        f"We tried splits by {counted(found.searched, 'column')}. In none does a feature surely act otherwise."
    ]


def differing(findings: Findings, split: Split) -> dict[int, tuple[Segment, Segment]]:
    """By feature, the segments where it matters most and least.

    Either it acts otherwise in them, or it is surely needed in one and surely not in the other. Bands of a number
    do not count for that, since they take the spread out of whatever goes with it.
    """
    segments, epsilon = split.segments, findings.epsilon
    found = {
        each.feature: (segments[each.stronger], segments[each.weaker]) for each in material(findings, split.differences)
    }
    for place, j in enumerate(split.features if (scored := [each for each in segments if each.costs]) else ()):
        gaps, errors = np.array(
            [(each.costs[place].gap, each.strictness * each.costs[place].error) for each in scored]
        ).T
        if not split.is_banded and (gaps - errors).max() > epsilon > (gaps + errors).min():
            found.setdefault(j, (scored[(gaps - errors).argmax()], scored[(gaps + errors).argmin()]))
    return found


def cost_in(split: Split, segment: Segment, feature: int) -> Fit | None:
    return segment.costs[split.features.index(feature)] if segment.costs else None


def sentences(findings: Findings, split: Split) -> list[str]:
    """What really differs comes first."""
    features, epsilon = findings.whole.features, findings.epsilon

    kinds, said = {each.feature: each.kind for each in material(findings, split.differences)}, []
    for j, two in differing(findings, split).items():
        first, second = f"where {split.column} is “{two[0].label}”", f"where it is “{two[1].label}”"
        said.append(f"{features[j]} {HOW[kinds.get(j, 'needed')].format(first, second)}.")
        costs = [cost for each in two if (cost := cost_in(split, each, j))]
        if len({cost.need(epsilon) for cost in costs}) > 1:
            one, other = (cost_in_prose(cost, epsilon) for cost in costs)
            said.append(f"Doing without it costs {one} in the first, and {other} in the second.")
    said = said or [f"No feature surely matters otherwise in one segment of {split.column} than in another."]
    large = sorted(
        (each for each in split.segments if each.rows >= SMALL_SEGMENT and each.costs), key=lambda each: each.score
    )
    if len(large) > 1:
        low, high = (f"{percent(each.score[0])} (“{each.label}”)" for each in (large[0], large[-1]))
        said.append(f"Within a segment, the best model saves between {low} and {high} of the loss of guessing.")
    if unsure := [f"“{each.label}”" for each in split.segments if each.rows < SMALL_SEGMENT or not each.costs]:
        said.append(
            f"Little can be said of {listing(unsure, 6)}: the rows are few, or the model does not surely beat guessing."
        )
    return said


def reliance_in(findings: Findings, split: Split, segment: Segment) -> np.ndarray:
    """(features, 3): the least, the median and the most."""
    return np.quantile(segment.reliance[good_among(findings, split.models)].astype(float), [0, 0.5, 1], 0).T.round(4)


def frame(findings: Findings, *splits: Split) -> pd.DataFrame:
    rows = []
    for split in splits:
        differs = differing(findings, split)
        for segment in split.segments:
            score, *bounds = segment.score
            for j, reliance in zip(split.features, reliance_in(findings, split, segment), strict=True):
                cost = cost_in(split, segment, j)
                need = (
                    (cost.gap, cost.low, cost.high, cost.need(findings.epsilon)) if cost else (*[np.nan] * 3, "close")
                )
                about = segment.label, segment.rows, score, findings.whole.features[j]
                rows.append((*about, *need, j in differs, *bounds, *reliance, split.column))
    return pd.DataFrame(rows, columns=COLUMNS)


def segments(findings: Findings) -> pd.DataFrame:
    return frame(findings, *findings.measured(SPLITS) or ())
