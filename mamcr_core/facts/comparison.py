"""Facts on how two audits differ, or two classes of model."""

from dataclasses import dataclass

from mamcr_core.facts.fact import Fact


@dataclass(frozen=True, kw_only=True)
class NeedChange(Fact):
    """The columns on whose need two audits give different answers."""

    shared: int  # columns that both audits have
    tested: int  # of those, the ones whose need both tested
    unmatched: int  # columns of one audit only


@dataclass(frozen=True, kw_only=True)
class Divergence(Fact):
    """The column whose median θ differs most between two audits or two model classes. The estimate is by how much."""

    medians: tuple[float, float]
    classes: tuple[str, ...] = ()  # of those medians. Without them, they are the first audit's and the second's


@dataclass(frozen=True, kw_only=True)
class SameSettings(Fact):
    """Two audits differ in no setting that both hold."""

    unknown: tuple[str, ...] = ()  # the settings that one of them lacks
