"""The choices that change how a finished audit is seen."""

from dataclasses import dataclass

from mamcr_core.errors import InputError
from mamcr_core.options import Record, option


@dataclass(frozen=True)
class Lens(Record):
    """How the result is seen (each can be changed afterwards, without computing)"""

    epsilon: float = option(
        0.05,
        "ε",
        "What a good model may give up: by default, this share of the best model's gain over guessing.",
        metavar="E",
    )
    explainers: tuple[str, ...] | None = None  # None for all that were computed
    rbo_p: float = option(
        0.9, "RBO's p", "The lower it is, the more the top places count when two rankings are compared.", metavar="P"
    )
    materiality: float = option(
        0.05, "Materiality threshold", "The θ from which a model is said to rely on a feature.", metavar="T"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.epsilon < 1:
            raise InputError(f"ε is a share of the best score, from 0 to below 1 (0.05 is 5%), not {self.epsilon:g}.")
        for label, value in (("RBO's p", self.rbo_p), ("The materiality threshold", self.materiality)):
            if not 0 < value < 1:
                raise InputError(f"{label} must lie between 0 and 1, not {value:g}.")
