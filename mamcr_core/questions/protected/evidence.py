"""What a run keeps for this question."""

from dataclasses import dataclass

from mamcr_core.findings.evidence import Measurement


@dataclass(frozen=True)
class GroupRates:
    """How one model treats the groups of a protected attribute, on its held-out rows."""

    may_use_protected: bool  # False where every protected column was dropped from its recipe
    gap: float
    beats_baseline: bool
    rates: tuple[tuple[float | None, ...], ...]  # (measures, groups); None where a group has too few rows


@dataclass(frozen=True)
class Protected:
    feature: int
    groups: tuple[str, ...]
    measures: tuple[str, ...]
    models: tuple[GroupRates, ...]
    proxy_auc: float | None  # how well all unprotected features together tell the groups apart
    proxies: tuple[tuple[int, float], ...]  # the same for each feature alone, best first


PROTECTED: Measurement[tuple[Protected, ...]] = Measurement("protected", tuple[Protected, ...])
