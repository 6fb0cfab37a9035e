"""What a run keeps for this question."""

from dataclasses import dataclass
from typing import Literal

from mamcr_core.facts.condition import Condition
from mamcr_core.facts.weak_spots import Misses
from mamcr_core.findings.evidence import Measurement


@dataclass(frozen=True)
class Spot:
    """Some rows with large losses. Its figures come from the rows that did not choose it."""

    where: tuple[Condition, ...]
    rows: int  # of all that are held out
    ratio: tuple[float, float, float]  # of its mean loss to that of the other rows, with bounds
    whose: Literal["every", "own"]
    to_the_best: float = 1.0  # the user's model's loss there, over the best model's
    misses: Misses | None = None


@dataclass(frozen=True)
class Spots:
    spots: tuple[Spot, ...]  # the worst first


SPOTS: Measurement[Spots] = Measurement("weak_spots", Spots)
