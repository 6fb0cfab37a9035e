"""MDI: a forest's mean decrease in impurity. It abstains for other models."""

from mamcr_core.explainers.base import Explainer

MDI = Explainer(
    "mdi",
    "MDI",
    "How much did splits on the feature help while a forest was grown? (Forests only.)",
    lambda subject: subject.model.impurity_importances(),
    only_for="forests",
)
