from support.example_facts.effects import LEAVING, PRICE

from mamcr_core.catalogue.own_model import NO_REFIT
from mamcr_core.facts.condition import Condition
from mamcr_core.facts.fact import Cost, Estimate, Status
from mamcr_core.facts.own_model import (
    BandCalibration,
    CurveDeparture,
    Drift,
    Miscalibration,
    MostReversed,
    OwnNote,
    OwnReliance,
    OwnScores,
    OwnStanding,
    RelianceOutside,
    ReversedDecisions,
    ScoreFall,
    TrainingFall,
)

exactly = Estimate.exactly


def standing(rank, gap, low, high, needed="close", rows=300, **more):
    cost = Cost(gap, low, high, 0.05, needed)
    return OwnStanding(estimate=cost, rows=rows, rank=rank, whole="the best model's gain over guessing", **more)


def reversed_where(column, segment, share):
    return ReversedDecisions(subject=(column,), estimate=Estimate(share, 0.1, 0.3), rows=65, segment=segment)


YOUNG = reversed_where("age", Condition("age", up_to=25), 0.22)
RENTING = reversed_where("housing", Condition("housing", values=(1,), labels=("rents",)), 0.19)
RARE = reversed_where("purpose", "(rare values)", 0.17)

EXAMPLES = [
    standing("level", -0.045, -0.187, 0.156),
    standing("level", 0, -0.01, 0.02, "no", rows=None),
    standing("ahead", -0.03, -0.045, -0.008, "no", rows=20_000),
    standing("ahead", -0.4, -0.5, -0.26, "no", is_far_ahead=True),
    standing("good", 0.03, 0.02, 0.044, "no", rows=20_000),
    standing("close", 0.08, -0.01, 0.21),
    standing("outside", 0.3, 0.22, 0.41, "yes"),
    standing("guessing", 1.1, 0.9, 1.4, "yes"),
    standing("alone", -2, -5, 2, is_far_ahead=True),
    OwnScores(subject=("LightGBM",), scores=(("skill", 0.233, 0.223), ("ROC AUC", 0.8197, 0.8104))),
    Miscalibration(estimate=exactly(-0.002), epsilon=0.05, would_be_good=True),
    Miscalibration(estimate=exactly(0.09), epsilon=0.05, would_be_good=False, has_many_classes=True),
    *(
        OwnReliance(subject=("age",), estimate=exactly(theta), place=place)
        for place, theta in (("far below", 0), ("below", 0.02), ("inside", 0.05), ("above", 0.09), ("far above", 0.2))
    ),
    OwnReliance(subject=("age",), status=Status.NOT_FOUND, place="unknown"),
    RelianceOutside(subject=("age", "amount"), models=58, is_more=True, first=(0.031, 0.012)),
    RelianceOutside(subject=("savings",), models=58, is_more=False, first=(0.004, 0.021)),
    ReversedDecisions(estimate=Estimate(0.135, 0.09, 0.18), models=58, rate=0.62),
    ReversedDecisions(estimate=exactly(0.04), models=1),
    YOUNG,
    MostReversed(segments=(YOUNG, RENTING, RARE)),
    OwnNote(text=NO_REFIT),
    CurveDeparture(
        subject=("amount",),
        estimate=exactly(0.08),
        outcome=LEAVING,
        places=(("1,000", 0.33, 0.26), ("3,000", 0.22, 0.29), ("12,000", 0.5, 0.44)),
        is_number=True,
    ),
    CurveDeparture(
        subject=("sold",),
        estimate=exactly(12_000),
        outcome=PRICE,
        places=(("May", 251_300, 214_100), ("July", 198_200, 209_900)),
        is_number=False,
        part="month",
    ),
    BandCalibration(rows=60, outcome=LEAVING, band=5, bands=5, predicted=0.81, observed=0.6),
    BandCalibration(status=Status.NOT_FOUND, rows=60, outcome=PRICE, band=2, bands=10, predicted=1520, observed=1490),
    TrainingFall(fall=ScoreFall(0.945, 0.816, Estimate(0.129, 0.07, 0.19), (0.822, 0.813)), has_classes=True),
    Drift(subject=("sold",), fall=ScoreFall(41.2, 44.9, Estimate(3.7, -2, 9.4), (43.0, 43.4)), has_classes=False),
]
