"""The explainers by name, and the one way to call them."""

import numpy as np

from mamcr_core.catalogue.progress import MDI_ASKS
from mamcr_core.explainers.base import Explainer, Subject
from mamcr_core.explainers.dalex import DALEX
from mamcr_core.explainers.lime.explainer import LIME
from mamcr_core.explainers.lofo import LOFO
from mamcr_core.explainers.sage import SAGE
from mamcr_core.explainers.shap import SHAP
from mamcr_core.explainers.skater import SKATER

# A forest measures its mean decrease in impurity while it grows, so MDI needs no module of its own.
MDI = Explainer("mdi", "MDI", MDI_ASKS, lambda subject: subject.model.impurity_importances(), only_for="forests")
EXPLAINERS = {explainer.name: explainer for explainer in (LOFO, DALEX, SKATER, SHAP, SAGE, MDI, LIME)}
DEFAULT_EXPLAINERS = ("lofo", "dalex", "skater", "shap", "sage")
ENGINES = ("native", "libraries")
ROUNDING_ERROR = 1e-12


def explain(subject: Subject, name: str, engine: str = "native", **options: object) -> np.ndarray | None:
    """Gives one importance a feature, or None where the explainer does not apply to the model."""
    explainer = EXPLAINERS[name]
    method = explainer.library if engine == "libraries" and explainer.library else explainer.native
    result = method(subject, **options)
    if result is None:
        return None
    importances = np.array(result, float)
    if not np.isfinite(importances).all():
        raise FloatingPointError("it gave values that are not finite")
    # Shares would blow rounding error up into a finding.
    unit = (
        min(1.0, subject.held_out.memoised("variance", subject.held_out.target.var)) if subject.is_regression else 1.0
    )
    importances[np.abs(importances) < ROUNDING_ERROR * unit] = 0
    importances[list(subject.recipe.without)] = 0
    return importances
