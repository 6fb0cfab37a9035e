from support.example_facts.effects import LEAVING

from mamcr_core.facts.enough import BestOfSize, Constraint, Replacement, Replacements, SetSearch, SmallestSet, WhatIf
from mamcr_core.facts.fact import Cost, Status

SURE, CLOSE = Cost(0.02, 0.01, 0.035, 0.05, "no"), Cost(0.044, 0.02, 0.07, 0.05, "close")
KEPT = "contract", "tenure", "internet service"


def what_if(cost, beats_guessing=True, **more):
    model = {"model": "additive-using-1.2.3", "model_class": "Additive", "label": "skill", "score": 0.27}
    return WhatIf(subject=KEPT, estimate=cost, beats_guessing=beats_guessing, outcome=LEAVING, **model, **more)


def replacements(*ways, needed="no", is_in_every_set=False):
    return Replacements(subject=("tenure",), ways=ways, needed=needed, is_in_every_set=is_in_every_set)


EXAMPLES = [
    SmallestSet(subject=KEPT, estimate=SURE, columns=19),
    SmallestSet(subject=KEPT, estimate=SURE, columns=3),
    SmallestSet(subject=KEPT, estimate=CLOSE, columns=19, is_longer_search=True),
    SmallestSet(subject=KEPT, estimate=CLOSE, columns=19, safer=(*KEPT, "payment method")),
    SmallestSet(subject=KEPT, estimate=CLOSE, columns=19, safer=(*KEPT[:2], "monthly charges", "tech support")),
    BestOfSize(subject=KEPT, estimate=CLOSE),
    replacements(Replacement(("total charges",), (), SURE), Replacement(("age", "plan"), ("contract",), CLOSE)),
    replacements(needed="yes", is_in_every_set=True),
    replacements(needed="close", is_in_every_set=True),
    replacements(),
    SetSearch(status=Status.RULED_OUT, models=31, enough=1),
    SetSearch(status=Status.NOT_FOUND, models=140, enough=7),
    what_if(SURE, constraints=(Constraint("tenure", False), Constraint("senior", True, ("no", "yes")))),
    what_if(CLOSE),
    what_if(Cost(0.3, 0.25, 0.36, 0.05, "yes")),
    what_if(Cost(1, 0.9, 1, 0.05, "yes"), beats_guessing=False),
]
