"""What a run keeps for this question."""

from dataclasses import dataclass

from mamcr_core.findings.evidence import Evidence, ExplainedModels, Measurement


@dataclass(frozen=True)
class Inclusion:
    """The reference's held-out score when fitted on the first features of an order."""

    sizes: tuple[int, ...]
    scores: dict[str, tuple[float, ...]]  # by explainer, and "mamcr" for the θ of all that were computed
    orders: dict[str, tuple[int, ...]]

    def belongs_to(self, evidence: Evidence) -> bool:
        return all(
            len(scores) == len(self.sizes) > 0 and evidence.has_features(self.orders[name])
            for name, scores in self.scores.items()
        )


INCLUSION: Measurement[Inclusion] = Measurement("inclusion", Inclusion, check=Inclusion.belongs_to)
# Members that take no part in the ranges.
FRESH: Measurement[ExplainedModels] = Measurement(
    "fresh", ExplainedModels, check=lambda fresh, evidence: evidence.has_axes_of(fresh)
)
