"""MAMCR: which features do the good models rely on, whichever model and explainer one picks?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mamcr_core.errors import InputError, InputWarning

if TYPE_CHECKING:
    from mamcr_core.api import Audit, audit, load

__all__ = ["Audit", "InputError", "InputWarning", "audit", "load"]


def __getattr__(name: str) -> Any:
    # On first use, so that worker processes and `mamcr --help` start without pandas.
    if name in __all__:
        return getattr(import_module("mamcr_core.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
