"""Facts on how the ranges grow with ε."""

from dataclasses import dataclass
from typing import NamedTuple

from mamcr_core.facts.fact import Fact


class RangeAt(NamedTuple):
    """A column's least and greatest θ at one ε."""

    epsilon: float
    lower: float
    upper: float


@dataclass(frozen=True, kw_only=True)
class WidestRange(Fact):
    """The column whose range is longest at the widest ε or, given a start, has grown most since then.

    The estimate is that length, or that growth. There is no subject if no range grows.
    """

    end: RangeAt
    start: RangeAt | None = None
