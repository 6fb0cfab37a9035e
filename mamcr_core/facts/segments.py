"""Facts on what differs between segments of the rows."""

from dataclasses import dataclass
from typing import Literal

from mamcr_core.facts.condition import Condition
from mamcr_core.facts.fact import Cost, Estimate, Fact

# How a feature's curve in one part of the rows compares with its curve in another, where it may be "absent".
How = Literal["stronger", "opposite", "absent", "otherwise"]


@dataclass(frozen=True, kw_only=True)
class SegmentDifference(Fact):
    """A feature, the first subject, that matters differently in two segments of the second."""

    how: How | Literal["needed"]
    where: tuple[Condition, Condition]  # the segment in which it matters more comes first
    part: str = ""  # of the feature, if it is a date
    costs: tuple[Cost, ...] = ()  # of doing without it in each, where the answers on need differ


@dataclass(frozen=True, kw_only=True)
class DiffersBy(Fact):
    """Some features, the subject, whose effects change with each of some columns."""

    columns: tuple[str, ...]
    is_only_a_pair: bool = False  # the pairs show it, but the segments that are on view do not


@dataclass(frozen=True, kw_only=True)
class NoSegmentDifference(Fact):
    """What a comparison of segments looked at, where it found nothing."""

    feature: str | None = None  # the one that was asked about
    column: str | None = None  # the one that the rows were split by
    features: int  # whose curves were compared. With none, nothing was tested
    columns: int = 1
    in_log_odds: bool = False


@dataclass(frozen=True, kw_only=True)
class SegmentScores(Fact):
    """The segments in which the best model saves the least and the most of the loss of guessing."""

    where: tuple[Condition, Condition]
    scores: tuple[Estimate, Estimate]
    segments: int = 2  # that were scored


@dataclass(frozen=True, kw_only=True)
class UncertainSegments(Fact):
    """Segments of which little can be said."""

    where: tuple[Condition, ...]
    are_small: bool  # or else the best model does not surely beat guessing in them
