"""Facts on whether the findings hold with other rows and other explainers."""

from dataclasses import dataclass
from typing import Literal

from mamcr_core.facts.fact import Fact

Trial = Literal["cost by split", "use by split", "use by explainer"]
Source = Literal["model", "method", "split"]


@dataclass(frozen=True, kw_only=True)
class Wavering(Fact):
    """The columns whose cost or use changes from split to split, or when an explainer is left out."""

    trial: Trial
    trials: int  # splits or explainers
    columns: int  # that were compared
    threshold: float  # ε for a cost, and the materiality threshold for use


@dataclass(frozen=True, kw_only=True)
class SpreadSource(Fact):
    """What most often makes a column's importance vary most. The subject is the columns for which it does."""

    source: Source
    columns: int  # that the table has
