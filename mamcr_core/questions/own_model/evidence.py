"""What a run keeps for this question, beside `Evidence.own_model`."""

from dataclasses import dataclass

from mamcr_core.facts.condition import Condition
from mamcr_core.findings.evidence import Evidence, Measurement


@dataclass(frozen=True)
class Stratum:
    """The held-out rows with one label of a feature, or in one of its bands."""

    feature: int
    label: str
    rows: int
    condition: Condition | None = None  # None where no one condition describes it


@dataclass(frozen=True)
class Reversed:
    """The shares of the user's model's decisions that one sampled model would make otherwise."""

    model: str
    share: float
    by_segment: tuple[float | None, ...]


@dataclass(frozen=True)
class Reversals:
    """How many of the decisions of the user's model some sampled models would reverse, in all and by segment."""

    outcome: str | None  # that is selected; None where the decision is one of several classes
    rate: float
    segments: tuple[Stratum, ...]
    models: tuple[Reversed, ...]

    def belongs_to(self, evidence: Evidence) -> bool:
        """Tells whether a record that was read from a file fits the rest of the audit."""
        return evidence.has_features(each.feature for each in self.segments) and all(
            each.model in evidence.position and len(each.by_segment) == len(self.segments) for each in self.models
        )


REVERSALS: Measurement[Reversals] = Measurement("reversals", Reversals, check=Reversals.belongs_to)
