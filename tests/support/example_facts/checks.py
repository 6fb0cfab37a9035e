from mamcr_core.facts.checks import Escape, OrderCheck, RangeCheck
from mamcr_core.facts.fact import Estimate

EXAMPLES = [
    RangeCheck(estimate=Estimate.exactly(1), models=14),
    RangeCheck(estimate=Estimate.exactly(0.972), models=30, expected=0.967),
    RangeCheck(subject=("age",), estimate=Estimate.exactly(0.98), models=14, escape=Escape("Linear", 0.14, 0, 0.11)),
    OrderCheck(estimate=Estimate.exactly(0.261), label="skill", rival=("SHAP", 0.263), is_within_noise=True),
    OrderCheck(estimate=Estimate.exactly(0.48), label="R²", rival=None),
]
