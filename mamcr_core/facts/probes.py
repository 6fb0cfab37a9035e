"""Facts on the tests that try to break the best model's score."""

from dataclasses import dataclass
from typing import Literal

from mamcr_core.facts.fact import Estimate, Fact
from mamcr_core.facts.table import Answer

ProbeKind = Literal["near-copies", "order", "label", "later", "given away"]


@dataclass(frozen=True, kw_only=True)
class ProbedScore(Fact):
    """A harder test surely lowers the best model's score. The estimate is the share of it that is lost."""

    estimate: Estimate
    probe: ProbeKind
    metric: str  # the most familiar one, in which the two scores are given
    label: str
    scores: tuple[float, float]  # under the usual test, and under the harder one
    is_applied: bool | None  # the findings follow the harder test. None where a still harder split took its place
    answers: tuple[Answer, ...] = ()  # the first reverses that
