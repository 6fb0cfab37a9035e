"""What a person can read of a fitted model."""

from msgspec import Struct, field


class Coefficient(Struct, frozen=True):
    term: str
    values: tuple[float, ...]  # for one of the user's own units; one for each output


class Rule(Struct, frozen=True):
    conditions: list[str]  # none in the last rule of a list
    predicts: int = field(name="class")
    support: float
    confidence: float
    lift: float
    captured: int  # training rows that it decides

    @property
    def text(self) -> str:
        return " and ".join(self.conditions) or "otherwise"


class Description(Struct, frozen=True, omit_defaults=True):
    coefficients: tuple[Coefficient, ...] = ()
    rules: tuple[Rule, ...] = ()
    certified: bool | None = None  # whether the search proved the rules best; None where it makes no such claim
