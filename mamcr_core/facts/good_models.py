"""Facts on how many models are good, and on any one of them."""

from dataclasses import dataclass

from mamcr_core.facts.fact import Estimate, Fact


@dataclass(frozen=True, kw_only=True)
class GoodCount(Fact):
    """How many of the sampled models are good at one ε."""

    models: int
    sampled: int
    epsilon: float


@dataclass(frozen=True, kw_only=True)
class FilteredModels(Fact):
    """How many of the good models pass a reader's filters."""

    models: int
    passing: int


@dataclass(frozen=True, kw_only=True)
class ModelStanding(Fact):
    """The held-out score of one model, the subject, beside the best model's. The estimate is what it gives up."""

    estimate: Estimate
    model_class: str
    label: str  # of the metric
    score: float
    best: float
    epsilon: float


@dataclass(frozen=True, kw_only=True)
class ModelOrigin(Fact):
    """How one model, the subject, was made. The rows are those that it was trained on, if not all."""

    origin: str  # as in `Fit`
    split: int  # from 1
    columns: tuple[str, ...] = ()  # that it lacks, or was pushed on
    way: str = ""  # of the push


@dataclass(frozen=True, kw_only=True)
class ModelReliance(Fact):
    """The θ that one model gives a column."""

    estimate: Estimate
    model: str
    is_leading: bool = False
    heaviest: tuple[str, ...] = ()  # the explainers that weigh most in it, where not all weigh alike


@dataclass(frozen=True, kw_only=True)
class Refit(Fact):
    """A model that was not kept, the subject, was fitted again. The estimate is its new score."""

    estimate: Estimate
    label: str  # of the metric
    recorded: float | None
