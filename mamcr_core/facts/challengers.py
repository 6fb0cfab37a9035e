"""Facts on the challengers: models of one fold, which are judged as the very files that one takes home."""

from dataclasses import dataclass
from typing import Literal

from mamcr_core.facts.fact import Cost, Fact, Nouns

Role = Literal["own", "best", "simplest", "monotone", "unprotected", "fairer"]
# Where the interval of its gap holds ε, a model is "likely" if the gap is within ε, and else "unsure".
Goodness = Literal["good", "likely", "unsure", "not good"]


@dataclass(frozen=True)
class Figures:
    """What one model's predictions come to on some rows."""

    loss: float  # the log loss, or for a quantity the root mean squared error
    auc: float | None = None  # among several classes, the mean of each against the rest
    selected: int | None = None  # rows at its cut-off; None where no list was asked for
    cases: int | None = None  # the true cases among those


@dataclass(frozen=True, kw_only=True)
class JudgingRows(Fact):
    """The rows on which the challengers are compared."""

    rows: int
    is_given: bool  # they are the user's held-out rows
    helped_to_choose: bool
    cases: int | None = None
    nouns: Nouns


@dataclass(frozen=True, kw_only=True)
class Challenger(Fact):
    """One line of the table of challengers. The subject is its name, and the estimate its gap from the best one."""

    estimate: Cost
    role: Role
    model_class: str  # its label
    columns: tuple[str, ...] | None  # None for a column of scores
    figures: Figures
    goodness: Goodness
    more_cases: int | None = None  # than the user's model finds, or else than the best one does
    has_own: bool = False
    ratio: float | None = None  # the lower rate over the higher, where the protected groups differ most
    uses: tuple[str, ...] = ()  # the protected attributes that it reads
    trained_with: tuple[str, ...] = ()  # those that only its training read
    nouns: Nouns


@dataclass(frozen=True, kw_only=True)
class FileScore(Fact):
    """What the file of one model, the subject, scores on rows that it never saw."""

    rows: int
    figures: Figures
    is_given: bool
    saw_given: bool = False  # it was trained on some of the user's held-out rows
