"""Facts on topics: sets of columns that tell much the same about the outcome."""

from dataclasses import dataclass
from typing import Literal

from mamcr_core.facts.fact import Cost, Estimate, Fact

Standing = Literal["needed", "may be needed", "too few rows", "adds a little", "replaceable", "adds nothing"]


@dataclass(frozen=True, kw_only=True)
class TopicWorth(Fact):
    """What is lost without a topic, and what it gives alone. Its subject is its columns, the most telling first."""

    name: str
    estimate: Cost | None
    alone: Estimate | None = None  # the share of the best model's gain that a model with only this topic keeps
    stand_in: str | None = None  # the topic that a good model without this one turns to most

    @property
    def standing(self) -> Standing | None:
        """Says what is known of it. None where its cost was not measured."""
        if (cost := self.estimate) is None:
            return None
        if cost.needed != "no":
            return "needed" if cost.needed == "yes" else "may be needed" if cost.low > 0 else "too few rows"
        if cost.low > 0:
            return "adds a little"
        return "replaceable" if self.alone and self.alone.low > cost.epsilon else "adds nothing"


@dataclass(frozen=True, kw_only=True)
class LeadingTopics(Fact):
    """The answer to "what predicts it?". The subject names the needed topics.

    Where there is none, it names the dearest close call, or else the topic that tells most alone.
    """

    estimate: Cost  # of the first
    is_ahead: bool = False  # it surely costs more than the next
    alone: float | None = None  # what the first gives by itself
    leant_on: str | None = None  # the topic that the typical good model relies on most, where that is not among them
    are_columns: bool = False  # every topic is one column
