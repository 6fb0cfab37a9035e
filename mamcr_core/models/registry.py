"""The model classes by name. Each is imported on first use, since most bring scikit-learn or numba with them."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from mamcr_core.errors import InputError
from mamcr_core.models.base import ModelClass


@dataclass(frozen=True)
class Listed:
    """What must be known of a class without importing it."""

    label: str
    place: str  # "module:class", below `mamcr_core.models`
    gives_rules: bool = False
    packages: tuple[str, ...] = ()  # further distributions whose versions can change its models


MODEL_CLASSES = {
    "logistic": Listed("Linear", "linear.logistic:Linear"),
    "additive": Listed("Additive", "linear.additive:Additive"),
    "forest": Listed("Random forest", "trees.forest:Forest"),
    "boosting": Listed("Gradient boosting", "trees.boosting:Boosting"),
    "mlp": Listed("Neural network", "network:Mlp"),
    "corels": Listed("CORELS rule list", "rules.corels:Corels", gives_rules=True),
    "cba": Listed("CBA rule list", "rules.cba:Cba", gives_rules=True),
}
RULE_CLASSES = tuple(name for name, listed in MODEL_CLASSES.items() if listed.gives_rules)
DEFAULT_CLASSES = ("logistic", "additive", "boosting")
CHALLENGER = "boosting"  # fitted all the same where the user leaves it out
ALIASES = {"linear": "logistic", "ridge": "logistic"}


def model_class(wanted: Any) -> ModelClass:
    """Gives the class of that name, or makes one from a scikit-learn-compatible estimator."""
    if not isinstance(wanted, str):
        return resolve_name("mamcr_core.models.estimator:EstimatorClass")(wanted)
    name = ALIASES.get(wanted, wanted)
    if name not in MODEL_CLASSES:
        raise InputError(f"There is no model class {wanted!r}. Use {', '.join(MODEL_CLASSES)}.")
    return resolve_name(f"mamcr_core.models.{MODEL_CLASSES[name].place}")()


def class_label(name: str) -> str:
    """Gives the name under which a class is shown."""
    return MODEL_CLASSES[name].label if name in MODEL_CLASSES else name
