"""What a run keeps for this question."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.facts.condition import Condition
from mamcr_core.facts.segments import How
from mamcr_core.findings.evidence import Evidence, Measurement
from mamcr_core.findings.parts import PartCurves
from mamcr_core.rashomon.fit import Fit


@dataclass(frozen=True)
class Difference:
    """A feature that acts differently in some segments than in others, beyond chance."""

    feature: int
    worth: float  # what a segment's own curve would gain there at most, as a share of the best model's gain
    stronger: int  # the two segments that differ most
    weaker: int
    kind: How
    part: str = ""  # of the feature, if it is a date


@dataclass(frozen=True)
class Suggestion:
    column: str
    differences: tuple[Difference, ...]


@dataclass(frozen=True, eq=False)
class Suggestions:
    columns: tuple[Suggestion, ...]  # the most telling first
    searched: int  # columns
    features: tuple[int, ...]  # whose curves were compared

    def belongs_to(self, evidence: Evidence) -> bool:
        return evidence.has_features(each.feature for column in self.columns for each in column.differences)


@dataclass(frozen=True, eq=False)
class Segment:
    where: Condition
    rows: int  # held out
    score: tuple[float, float, float]  # the best model's skill against the segment's own mean, with its bounds
    costs: tuple[Fit, ...]  # for each of the split's features; none where the score may be 0
    strictness: float  # standard errors that allow for all the costs that are looked at
    reliance: np.ndarray  # (models, features)
    curves: tuple[PartCurves, ...]


@dataclass(frozen=True, eq=False)
class Split:
    column: str
    is_banded: bool
    features: tuple[int, ...]
    models: tuple[str, ...]
    segments: tuple[Segment, ...]
    differences: tuple[Difference, ...]
    compared: int  # features; none where there are not two segments large enough

    def belongs_to(self, evidence: Evidence) -> bool:
        count, places = len(self.features), range(len(self.segments))
        return (
            evidence.has_features(self.features)
            and set(self.models) <= set(evidence.position)
            and all(
                d.feature in self.features and d.stronger in places and d.weaker in places for d in self.differences
            )
            and all(len(each.costs) in (0, count) for each in self.segments)
            and all(each.reliance.shape == (len(self.models), count) for each in self.segments)
            and all(curves.belongs_to(evidence, self.models) for each in self.segments for curves in each.curves)
        )


SUGGESTIONS: Measurement[Suggestions] = Measurement("suggestions", Suggestions, check=Suggestions.belongs_to)
SPLITS: Measurement[tuple[Split, ...]] = Measurement(
    "segments", tuple[Split, ...], check=lambda splits, evidence: all(each.belongs_to(evidence) for each in splits)
)
