from dataclasses import replace

from mamcr_core.facts.fact import Estimate
from mamcr_core.facts.good_models import FilteredModels, GoodCount, ModelOrigin, ModelReliance, ModelStanding, Refit

STANDING = ModelStanding(
    subject=("sampled-7",),
    estimate=Estimate.exactly(0.031),
    model_class="Additive",
    label="skill",
    score=0.281,
    best=0.29,
    epsilon=0.05,
)
RELIANCE = ModelReliance(subject=("contract",), estimate=Estimate.exactly(0.345), model="sampled-7")
REFIT = Refit(subject=("sampled-7",), estimate=Estimate.exactly(0.2794), label="skill", recorded=0.2812)
EXAMPLES = [
    *(GoodCount(models=good, sampled=90, epsilon=0.05) for good in (58, 90, 1, 0)),
    GoodCount(models=1, sampled=1, epsilon=0.05),
    *(FilteredModels(models=58, passing=passing) for passing in (58, 12, 0)),
    STANDING,
    replace(STANDING, estimate=Estimate.exactly(0), score=0.293),
    ModelOrigin(subject=("reference-2",), origin="reference", split=2),
    ModelOrigin(subject=("sampled-7",), origin="sampled", split=1, rows=4200),
    ModelOrigin(subject=("sampled-8",), origin="sampled", split=1),
    ModelOrigin(subject=("without-3",), origin="without", split=1, columns=("contract",)),
    *(
        ModelOrigin(subject=("leaning-4.9",), origin="leaning", split=1, columns=("contract",), way=way)
        for way in ("most", "least", "against")
    ),
    RELIANCE,
    replace(RELIANCE, is_leading=True, heaviest=("SHAP",)),
    replace(RELIANCE, is_leading=True, heaviest=("Dalex", "SHAP")),
    REFIT,
    replace(REFIT, recorded=None),
]
