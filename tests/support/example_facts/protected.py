"""Hand-made facts on protected attributes: one for each kind, and for each branch of its wording."""

from dataclasses import replace
from math import inf

from mamcr_core.facts.condition import Condition
from mamcr_core.facts.fact import Cost, Estimate, Status
from mamcr_core.facts.protected import (
    AlternativesTried,
    CommonRate,
    Disparity,
    EvenerModel,
    GroupOfRows,
    GroupRate,
    Makeup,
    NoEvenerModel,
    NoRatios,
    Remedy,
    Selection,
    StandIn,
)

NOT_FOUND = Status.NOT_FOUND
TO_25, OVER_25 = Condition("age", up_to=25), Condition("age", above=25)
FEMALE, MALE = (Condition("sex", values=(code,), labels=(label,)) for code, label in enumerate(["female", "male"]))
YOUNG, OLDER = GroupOfRows(("age",), "up to 25", (TO_25,)), GroupOfRows(("age",), "over 25", (OVER_25,))
YOUNG_WOMEN = GroupOfRows(("age", "sex"), "up to 25, female", (TO_25, FEMALE))
OLDER_MEN = GroupOfRows(("age", "sex"), "over 25, male", (OVER_25, MALE))
REPAID = Selection("outcome", "repaid")

RATE = GroupRate(
    subject=("age",),
    estimate=Estimate(0.74, 0.56, 0.94),
    rows=65,
    model="your model",
    origin="own",
    selection=REPAID,
    group=YOUNG,
    role="compared",
    rate=0.49,
    reference=OLDER,
    reference_rate=0.66,
    outcome_rate=0.58,
)
UNSURE = replace(RATE, status=NOT_FOUND, estimate=Estimate(0.92, 0.7, 1.15), rate=0.61)
STAND_IN = StandIn(
    subject=("age",), estimate=Estimate.exactly(0.81), group=YOUNG, alone=(("years employed", 0.74), ("housing", 0.68))
)
DISPARITY = Disparity(
    subject=("age",),
    estimate=Estimate(0.17, 0.11, 0.22),
    models=24,
    measure="selection rate",
    is_rate=True,
    may_use_protected=True,
    highest=(OLDER, 0.66),
    lowest=(YOUNG, 0.49),
)
EVENER = EvenerModel(
    subject=("age",), estimate=Estimate.exactly(0.91), ratio_today=0.74, gap=0.021, epsilon=0.05, verdict="good"
)
TILTED = Remedy(
    subject=("age",),
    estimate=Cost(0.044, -0.02, 0.13, 0.05, "close"),
    role="fairer",
    model="alternative-12",
    origin="alternative",
    makeup=Makeup("Linear", ("age",), tilt=2.0, trained_with=("age",)),
    ratio=0.93,
    group=YOUNG,
    goodness="likely",
)
NONE = NoEvenerModel(subject=("age",), status=NOT_FOUND, reason="none evener")

EXAMPLES = [
    CommonRate(estimate=Estimate.exactly(0.623), selection=REPAID),
    CommonRate(estimate=Estimate.exactly(0.5), selection=Selection("progression", "low", is_class=False)),
    CommonRate(estimate=Estimate.exactly(0.623), selection=Selection(None, "outcome = “repaid”")),
    RATE,
    replace(RATE, worst_off="group"),
    replace(RATE, origin="reference", rows=27, is_small=True, worst_off="group", another_is_lower=True),
    replace(RATE, estimate=Estimate(inf, 12.4, inf), reference_rate=0.0, worst_off="reference"),
    replace(RATE, subject=("age", "sex"), group=YOUNG_WOMEN, reference=OLDER_MEN),
    UNSURE,
    replace(UNSURE, model="alternative-12", origin="alternative", is_widest=True),
    replace(UNSURE, estimate=None, group=GroupOfRows(("age",), "(blank)"), role="unnamed", rows=12, is_small=True),
    replace(UNSURE, estimate=None, group=OLDER, role="reference", rate=0.66),
    NoRatios(subject=("age",), status=NOT_FOUND),
    STAND_IN,
    replace(STAND_IN, group=GroupOfRows(("age",), "")),
    replace(STAND_IN, status=NOT_FOUND, alone=()),
    DISPARITY,
    replace(DISPARITY, measure="false negative rate", may_use_protected=False),
    replace(DISPARITY, measure="selection rate of late", of_class="late"),
    replace(DISPARITY, measure="mean prediction", is_rate=False, estimate=Estimate(12.3, 9.1, 15.8)),
    EVENER,
    replace(EVENER, gap=-0.002, trained_with=("age", "sex")),
    replace(EVENER, status=NOT_FOUND, verdict="close call", gap=0.044),
    replace(EVENER, status=NOT_FOUND, verdict="too costly", gap=0.073, trained_with=("age",)),
    replace(EVENER, status=NOT_FOUND, verdict="does not hold", estimate=Estimate.exactly(0.75)),
    replace(EVENER, status=NOT_FOUND, verdict="unchecked", estimate=None, gap=None),
    *(replace(NONE, reason=reason) for reason in ("all protected", "no difference", "none good", "none evener")),
    replace(NONE, reason="harms", harmed=YOUNG_WOMEN, is_favourable=True),
    replace(NONE, reason="harms", harmed=YOUNG),
    TILTED,
    replace(TILTED, estimate=Cost(0.073, 0.01, 0.14, 0.05, "close"), goodness="unsure"),
    replace(TILTED, role="today", origin="own", makeup=None, ratio=0.74, uses=("age",)),
    replace(
        TILTED,
        estimate=Cost(0.082, 0.061, 0.11, 0.05, "yes"),
        role="dropped",
        makeup=Makeup("Linear", ("age",)),
        goodness="not good",
    ),
    AlternativesTried(models=21, searches=(("dropped", 3), ("stand-ins", 5), ("members", 4), ("tilted", 9))),
]
