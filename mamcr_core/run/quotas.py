"""How many members are sampled from each class."""

from math import ceil

from mamcr_core.findings.verdicts import FEWEST_MEMBERS
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.settings import Settings

FIRST_MEMBERS = 60
FEWEST_OF_A_QUOTA = 30
FRESH_MEMBERS = 50


def quotas(problem: Problem, settings: Settings, gaps: dict[str, float]) -> dict[str, int]:
    """Gives the most members to sample from each class, from its best's gap. One that is good at few ε gets few."""
    room = {name: 1 - max(gap, 0) / settings.max_epsilon for name, gap in gaps.items() if gap <= settings.max_epsilon}
    if settings.models is not None:
        return {name: len(range(i, settings.models, len(room))) for i, name in enumerate(room)}
    sharing = len(room) + 1 if len(problem.model_classes) > 1 else len(room)
    shares = {name: max(problem.model_classes[name].default_models // sharing, FEWEST_OF_A_QUOTA) for name in room}
    return {name: max(round(shares[name] * room[name]), FEWEST_MEMBERS) for name in room}


def first_quotas(problem: Problem, most: dict[str, int]) -> dict[str, int]:
    """Gives the numbers of members to start with, which are as a rule enough for the typical model."""
    return {
        name: min(quota, max(FIRST_MEMBERS // len(problem.model_classes), FEWEST_MEMBERS))
        for name, quota in most.items()
    }


def fresh_quotas(sampled: dict[str, int]) -> dict[str, int]:
    """Gives the members to add for the coverage check, which must not cost more than the ranges that it checks."""
    return {
        name: min(ceil(quota / 4), FRESH_MEMBERS * quota // sum(sampled.values())) for name, quota in sampled.items()
    }
