"""Facts on how good the models are, what they need and what they rely on."""

from dataclasses import dataclass
from typing import Literal

from mamcr_core.facts.effects import Effect
from mamcr_core.facts.fact import Cost, Fact, Needed, Outcome


@dataclass(frozen=True, kw_only=True)
class BestScore(Fact):
    """The best model's held-out score, in the most familiar measure that suits the target, which is the subject."""

    metric: str
    label: str
    guessing: float | None


@dataclass(frozen=True, kw_only=True)
class NoSkill(Fact):
    """No model surely beats guessing. The subject is the model classes that were searched."""


@dataclass(frozen=True, kw_only=True)
class StrongerClass(Fact):
    """A boosted model beats the classes that were searched by more than ε."""


@dataclass(frozen=True, kw_only=True)
class GoodModels(Fact):
    """How many good models were sampled, of which classes, and what makes one good."""

    epsilon: float
    label: str  # of the metric
    is_gain: bool  # the metric is a gain over guessing


@dataclass(frozen=True, kw_only=True)
class Threshold(Fact):
    """The score that a good model must reach, beside the best model's and that of guessing."""

    epsilon: float
    label: str
    is_loss: bool
    best: float
    guessing: float
    familiar: tuple[str, float] | None = None  # another measure of the best model, with its label


@dataclass(frozen=True, kw_only=True)
class HeldOut(Fact):
    """How many rows judged the models, and how they were chosen."""

    how: str  # as the audit recorded it
    weight: str | None = None


@dataclass(frozen=True, kw_only=True)
class Need(Fact):
    """Whether a good model can do without a column, or without all of several. Without a cost, none was tried."""

    estimate: Cost | None
    rows_to_settle: int | None = None

    @property
    def needed(self) -> Needed | None:
        return self.estimate.needed if self.estimate else None


@dataclass(frozen=True, kw_only=True)
class Needs(Fact):
    """The answer on need for the whole table. The subject is the needed columns, the costliest first."""

    close: tuple[str, ...] = ()  # all that may be needed
    one_of: tuple[tuple[str, ...], ...] = ()  # sets of which at least one column is needed
    lacks_rows: bool = False  # some close call has a wide interval
    is_tested: bool = True


@dataclass(frozen=True, kw_only=True)
class Use(Fact):
    """How many good models give a column at least the materiality threshold of their reliance."""

    relying: int
    materiality: float
    is_ignored_by_one: bool = False  # though it is needed


@dataclass(frozen=True, kw_only=True)
class Reliance(Fact):
    """A column's median θ, with its range over the good models and over those built to test the extremes."""

    extremes: tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Leaders(Fact):
    """The columns that the typical good model relies on most, with those effects that nine in ten share."""

    effects: tuple[Effect, ...] = ()
    materiality: float


@dataclass(frozen=True, kw_only=True)
class ClassesOutside(Fact):
    """The model classes in which no good model was found."""


@dataclass(frozen=True, kw_only=True)
class ClassConflict(Fact):
    """A column that most good models of some classes rely on, and few of others."""

    relied_on_by: tuple[str, ...]
    ignored_by: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Withheld(Fact):
    """Why nothing is said of use or reliance."""

    reason: Literal["no skill", "running", "unexplained", "few models"]
    explainers: tuple[tuple[str, str], ...] = ()  # each with the only models that it applies to, or "" if it failed


@dataclass(frozen=True, kw_only=True)
class Abstention(Fact):
    """An explainer, the subject, has no vote on some models."""

    count: int
    only_for: str = ""  # the models that it applies to
    error: str = ""


@dataclass(frozen=True, kw_only=True)
class Unconverged(Fact):
    """Some linear fits stopped short of their optimum."""


@dataclass(frozen=True, kw_only=True)
class NoisyEpsilon(Fact):
    """ε lies below the standard error of one model's gap, which is the estimate."""

    epsilon: float


@dataclass(frozen=True, kw_only=True)
class RivalReliance(Fact):
    """What two good models, the subject, rely on. The estimate is the share that they place alike."""

    own_place: int | None  # which of the two is the user's
    differ_most: bool  # no pair differs more
    # For each model, the column that it leans on beyond the other, with its θ and the other's. None if they agree.
    leanings: tuple[tuple[str, float, float], ...] = ()


@dataclass(frozen=True, kw_only=True)
class RivalLists(Fact):
    """On how many rows two good models, the subject, decide otherwise."""

    outcome: Outcome
    picks_highest: bool
