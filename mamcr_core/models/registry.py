"""The model classes by name. Each is imported on first use, since most bring scikit-learn or numba with them."""

from pkgutil import resolve_name
from typing import Any

from mamcr_core.errors import InputError
from mamcr_core.models.base import ModelClass

# name: (label, where it is defined)
MODEL_CLASSES = {
    "logistic": ("Linear", "linear.logistic:Linear"),
    "forest": ("Random forest", "trees.forest:Forest"),
    "boosting": ("Gradient boosting", "trees.boosting:Boosting"),
    "mlp": ("Neural network", "mlp.network:Mlp"),
    "corels": ("CORELS rule list", "rules.corels:Corels"),
    "cba": ("CBA rule list", "rules.cba:Cba"),
}
ALIASES = {"linear": "logistic", "ridge": "logistic"}


def model_class(wanted: Any) -> ModelClass:
    """The class of that name, or the class made from a scikit-learn-compatible estimator."""
    if not isinstance(wanted, str):
        return resolve_name("mamcr_core.models.estimator:EstimatorClass")(wanted)
    name = ALIASES.get(wanted, wanted)
    if name not in MODEL_CLASSES:
        raise InputError(f"There is no model class {wanted!r}. Use {', '.join(MODEL_CLASSES)}.")
    return resolve_name(f"mamcr_core.models.{MODEL_CLASSES[name][1]}")()


def class_label(name: str) -> str:
    return MODEL_CLASSES[name][0] if name in MODEL_CLASSES else name
