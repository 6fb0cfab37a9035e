"""Facts on how the explainers rank the columns, and how far they agree."""

from dataclasses import dataclass

from mamcr_core.facts.fact import Estimate, Fact


@dataclass(frozen=True, kw_only=True)
class FirstPlace(Fact):
    """The column that some voters most often rank first. The estimate is how often: the mean, least and most."""

    estimate: Estimate
    voters: tuple[str, ...]  # explainers, ways to merge them, or model classes
    are_classes: bool = False


@dataclass(frozen=True, kw_only=True)
class TopHalf(Fact):
    """The columns that some explainers usually rank in the top half and others do not, the most disputed first."""

    columns: int  # that the table has
    # For the first: the explainers that put it there most and least often, each with its share of the good models.
    sides: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True, kw_only=True)
class ExplainerLikeness(Fact):
    """The two explainers that rank most alike. The estimate is the mean, least and greatest RBO over all pairs."""

    estimate: Estimate
    furthest: tuple[str, ...]  # the two that rank least alike
