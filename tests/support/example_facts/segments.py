from mamcr_core.facts.condition import Condition
from mamcr_core.facts.fact import Cost, Estimate, Status
from mamcr_core.facts.segments import (
    DiffersBy,
    NoSegmentDifference,
    SegmentDifference,
    SegmentScores,
    UncertainSegments,
)

NORTH, SOUTH = (Condition("region", values=(code,), labels=(name,)) for code, name in enumerate(["north", "south"]))
RARE = Condition("region", values=(0, 1), labels=("north", "south"), is_negated=True)
YEARS = tuple(Condition("sold", 18261 + 365 * k, 18626 + 365 * k, labels=(f"202{k}",), is_date=True) for k in (3, 0))
AGES = Condition("age", up_to=30), Condition("age", 45, 60)
COSTS = Cost(0.12, 0.08, 0.17, 0.05, "yes"), Cost(0.0, -0.01, 0.012, 0.05, "no")
SCORES = Estimate(0.07, 0.03, 0.11), Estimate(0.16, 0.14, 0.18)


def difference(how, where=(NORTH, SOUTH), **more):
    return SegmentDifference(subject=("price", where[0].column), how=how, where=where, **more)


def none(**tested):
    return NoSegmentDifference(status=Status.NOT_FOUND, **tested)


EXAMPLES = [
    difference("stronger", AGES),
    difference("opposite"),
    difference("absent", YEARS, costs=COSTS),
    difference("otherwise", (RARE, SOUTH)),
    difference("needed", costs=COSTS),
    DiffersBy(subject=("price", "discount"), columns=("region",)),
    DiffersBy(subject=("price",), columns=("region", "age")),
    DiffersBy(subject=("price",), columns=("sold",), is_only_a_pair=True),
    none(column="contract", features=18, in_log_odds=True),
    none(features=19, columns=19),
    none(feature="tenure", features=1, columns=19),
    none(feature="tenure", features=0),
    none(column="region", features=0),
    none(features=0, columns=0),
    SegmentScores(subject=("region",), where=(NORTH, SOUTH), scores=SCORES),
    SegmentScores(subject=("age",), where=AGES, scores=SCORES, segments=4),
    UncertainSegments(subject=("region",), status=Status.NOT_FOUND, where=(SOUTH, RARE), are_small=True),
    UncertainSegments(subject=("region",), status=Status.NOT_FOUND, where=(NORTH,), are_small=False),
]
