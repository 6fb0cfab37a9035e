"""Facts on the two checks of the audit itself."""

from dataclasses import dataclass
from typing import NamedTuple

from mamcr_core.facts.fact import Estimate, Fact


class Escape(NamedTuple):
    """A fresh model's θ that lies outside its range."""

    model_class: str
    theta: float
    lower: float
    upper: float


@dataclass(frozen=True, kw_only=True)
class RangeCheck(Fact):
    """The share of the fresh models' θ that lies inside the ranges. The subject is the column of the furthest miss."""

    estimate: Estimate
    models: int
    expected: float | None = None  # by chance alone, where they were sampled as the others were
    escape: Escape | None = None


@dataclass(frozen=True, kw_only=True)
class OrderCheck(Fact):
    """The mean score as columns are added in MAMCR's order, beside that of the best explainer's order."""

    estimate: Estimate
    label: str  # of the metric
    rival: tuple[str, float] | None
    is_within_noise: bool = False
