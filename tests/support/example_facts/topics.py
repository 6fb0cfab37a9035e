from dataclasses import replace

from mamcr_core.facts.enough import Droppable
from mamcr_core.facts.fact import Cost, Estimate, InUnits, Nouns, Status
from mamcr_core.facts.topics import LeadingTopics, TopicWorth

MISSED = InUnits("missed", 21.3, 1869, Nouns("customers", "called", "leavers"))
NEEDED = Cost(0.28, 0.25, 0.33, 0.05, "yes", MISSED)
LITTLE, NOTHING = Cost(0.02, 0.01, 0.04, 0.05, "no", MISSED), Cost(0.0, -0.01, 0.01, 0.05, "no")
CLOSE, UNSURE = Cost(0.06, 0.02, 0.1, 0.05, "close"), Cost(0.03, -0.02, 0.1, 0.05, "close")
ALONE, NONE = Estimate(0.6, 0.55, 0.65), Status.NOT_FOUND


def worth(cost, alone=ALONE, **more):
    return TopicWorth(subject=("contract", "months"), name="loyalty", estimate=cost, alone=alone, **more)


def leading(loss, **more):
    return LeadingTopics(subject=("loyalty", "price"), estimate=replace(NEEDED, in_units=loss), is_ahead=True, **more)


EXAMPLES = [
    *map(worth, (NEEDED, LITTLE, CLOSE, UNSURE, None)),
    worth(NOTHING, stand_in="price"),
    worth(NOTHING, Estimate(0, 0, 0.01)),
    leading(MISSED),
    leading(replace(MISSED, nouns=Nouns(value=400))),
    leading(InUnits("wrong", 10, 178), leant_on="colour"),
    leading(InUnits("error", 44_210, 126_300)),
    leading(None),
    LeadingTopics(subject=("loyalty", "price"), estimate=NEEDED),
    LeadingTopics(subject=("loyalty",), status=NONE, estimate=NOTHING, alone=0.74),
    LeadingTopics(subject=("age",), status=NONE, estimate=CLOSE, alone=0.5, are_columns=True),
    Droppable(subject=("gender", "partner"), estimate=LITTLE, columns=19),
    Droppable(subject=("gender",), status=NONE, estimate=UNSURE, columns=19),
    Droppable(status=NONE, estimate=NOTHING, columns=19, held=2),
]
