"""Facts on the user's own model."""

from dataclasses import dataclass
from typing import Literal

from mamcr_core.facts.condition import Condition
from mamcr_core.facts.fact import Cost, Estimate, Fact, Outcome

Rank = Literal["ahead", "level", "good", "close", "outside", "guessing", "alone"]
PlaceInRange = Literal["unknown", "far below", "below", "inside", "above", "far above"]


@dataclass(frozen=True)
class ScoreFall:
    """A model's AUC, or its typical error, on two sets of rows. `loss` is how much worse it is on the second."""

    first: float
    second: float
    loss: Estimate
    ours: tuple[float, float]  # the same two figures for our best model


@dataclass(frozen=True)
class Period:
    """The held-out rows of one period, with the AUC or typical error of the user's model and of our best."""

    when: Condition
    rows: int
    scores: tuple[float, float] | None  # None where too few individuals have some class
    predicted: float
    observed: float


@dataclass(frozen=True)
class OverTime:
    """How the user's model does in each period, and in the earlier and the later half of the held-out rows."""

    column: str
    periods: tuple[Period, ...]
    halves: ScoreFall | None


@dataclass(frozen=True, kw_only=True)
class OwnStanding(Fact):
    """Where the user's model stands. The estimate is its gap from our best model, which is negative for a lead.

    The rank is "level" where luck can explain a good model's gap, and "close" where it can explain a gap beyond ε.
    It is "alone" where only the user's model beats guessing.
    """

    estimate: Cost
    rank: Rank
    whole: str  # what the gap is a share of
    is_far_ahead: bool = False  # so far that it may have seen the held-out rows


@dataclass(frozen=True, kw_only=True)
class OwnScores(Fact):
    """The held-out scores of the user's model, the subject, beside our best model's on the same rows."""

    scores: tuple[tuple[str, float, float], ...]  # each measure's label, its score and ours


@dataclass(frozen=True, kw_only=True)
class Miscalibration(Fact):
    """Most of the gap of the user's model lies in its calibration. The estimate is the gap that would be left."""

    estimate: Estimate
    epsilon: float
    would_be_good: bool
    has_many_classes: bool = False


@dataclass(frozen=True, kw_only=True)
class OwnReliance(Fact):
    """The θ of the user's model for a column, and where that lies among the good models'."""

    place: PlaceInRange  # "far" is beyond even the models built to test an extreme


@dataclass(frozen=True, kw_only=True)
class RelianceOutside(Fact):
    """The columns on which the user's model relies more, or less, than any good model."""

    is_more: bool
    first: tuple[float, float]  # of the first column: its θ, and the nearest of any good model


@dataclass(frozen=True, kw_only=True)
class CurveDeparture(Fact):
    """A column along which the user's model predicts what no good model does. The estimate is how far beyond them."""

    estimate: Estimate
    outcome: Outcome
    places: tuple[tuple[str, float, float], ...]  # a value as it is shown, its level there, and the typical one
    is_number: bool
    part: str = ""  # of a date


@dataclass(frozen=True, kw_only=True)
class BandCalibration(Fact):
    """The band in which the user's model misses the outcome most. It is found where luck cannot explain that."""

    outcome: Outcome
    band: int  # from 1
    bands: int
    predicted: float
    observed: float


@dataclass(frozen=True, kw_only=True)
class TrainingFall(Fact):
    """How much worse the user's model is on held-out rows than on its training rows. It is found where that is sure."""

    fall: ScoreFall
    has_classes: bool


@dataclass(frozen=True, kw_only=True)
class Drift(Fact):
    """How the user's model does in the later half of the rows by a time. It is found where that is surely worse."""

    fall: ScoreFall
    has_classes: bool


@dataclass(frozen=True, kw_only=True)
class ReversedDecisions(Fact):
    """The share of the decisions of the user's model that a typical good model would reverse, with its range.

    It is of all the rows, or of one segment of the subject.
    """

    estimate: Estimate
    segment: Condition | str | None = None  # a label where no one condition describes it
    rate: float | None = None  # the share of all the rows that each model selects


@dataclass(frozen=True, kw_only=True)
class MostReversed(Fact):
    """The segments in which the good models would reverse most decisions."""

    segments: tuple[ReversedDecisions, ...]


@dataclass(frozen=True, kw_only=True)
class OwnNote(Fact):
    """How the user's model was read or fed."""

    text: str  # as the audit recorded it
