from mamcr_core.facts.comparison import Divergence, NeedChange, SameSettings
from mamcr_core.facts.fact import Estimate, Status

EXAMPLES = [
    NeedChange(subject=("contract", "age"), shared=18, tested=18, unmatched=1),
    NeedChange(status=Status.NOT_FOUND, shared=19, tested=19, unmatched=0),
    NeedChange(status=Status.NOT_FOUND, shared=6, tested=0, unmatched=2),
    NeedChange(status=Status.NOT_FOUND, shared=0, tested=0, unmatched=25),
    Divergence(subject=("contract",), estimate=Estimate.exactly(0.13), medians=(0.21, 0.34)),
    Divergence(
        subject=("age",), estimate=Estimate.exactly(0.2), medians=(0.3, 0.1), classes=("Random forest", "Linear")
    ),
    SameSettings(),
    SameSettings(status=Status.NOT_FOUND, unknown=("Good models to sample", "Groups of features")),
]
