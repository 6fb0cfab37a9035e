from mamcr_core.facts.agreement import ExplainerLikeness, FirstPlace, TopHalf
from mamcr_core.facts.fact import Estimate, Status

EXAMPLES = [
    FirstPlace(subject=("contract",), estimate=Estimate(0.8, 0.62, 0.97), models=58, voters=("LOFO", "Dalex", "SHAP")),
    FirstPlace(subject=("contract",), estimate=Estimate.exactly(1), models=58, voters=("the Borda vote", "θ")),
    FirstPlace(subject=("age",), estimate=Estimate.exactly(0.7), models=20, voters=("Linear",), are_classes=True),
    TopHalf(subject=("total charges", "partner"), models=58, columns=19, sides=(("SHAP", 0.93), ("LOFO", 0.21))),
    TopHalf(status=Status.NOT_FOUND, models=58, columns=19),
    ExplainerLikeness(subject=("Dalex", "SHAP"), estimate=Estimate(0.84, 0.71, 0.95), furthest=("LOFO", "SHAP")),
    ExplainerLikeness(subject=("LOFO", "SHAP"), estimate=Estimate.exactly(0.71), furthest=("LOFO", "SHAP")),
]
