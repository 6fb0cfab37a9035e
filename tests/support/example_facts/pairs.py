from mamcr_core.facts.fact import Cost, Estimate, Status
from mamcr_core.facts.pairs import Interaction, Interactions, InteractionsLead, NoPair, UnscreenedFeatures

LARGE, CLOSE = Cost(0.31, 0.29, 0.34, 0.05, "yes"), Cost(0.061, 0.018, 0.123, 0.05, "close")
SMALL, UNSURE = Cost(0.02, 0.01, 0.035, 0.05, "no"), Cost(0.004, -0.003, 0.018, 0.05, "no")
NONE, BOTH = Cost(0, 0, 0, 0.05, "no"), ("dose", "sex")

EXAMPLES = [
    Interactions(estimate=LARGE, pairs=1),
    Interactions(estimate=CLOSE),
    Interactions(estimate=SMALL, pairs=2),
    Interactions(status=Status.NOT_FOUND, estimate=NONE),
    Interactions(status=Status.NOT_FOUND, estimate=UNSURE, trace=(("car age", ""), ("exposure", ""))),
    Interaction(subject=("ordered", "ordered"), estimate=LARGE, parts=("hour", "weekday")),
    Interaction(subject=BOTH, estimate=CLOSE, near_copies=(("title", ""),)),
    Interaction(subject=BOTH, estimate=SMALL),
    Interaction(subject=BOTH, status=Status.NOT_FOUND, estimate=UNSURE),
    InteractionsLead(estimate=Estimate.exactly(0.08)),
    UnscreenedFeatures(status=Status.NOT_FOUND, screened=200, left_out=84),
    NoPair(subject=("tenure",), status=Status.NOT_FOUND),
]
