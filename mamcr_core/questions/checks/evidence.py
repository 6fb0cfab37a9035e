"""What a run keeps for this question."""

from dataclasses import dataclass

from mamcr_core.findings.evidence import Measurement


@dataclass(frozen=True)
class Inclusion:
    """The reference's held-out score when fitted on the first features of an order."""

    sizes: tuple[int, ...]
    scores: dict[str, tuple[float, ...]]  # by explainer, and "mamcr" for the θ of all that were computed
    orders: dict[str, tuple[int, ...]]


INCLUSION: Measurement[Inclusion] = Measurement("inclusion", Inclusion)
