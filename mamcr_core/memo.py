"""Work that is done once."""

from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")


class Memoising:
    def memoised(self, key: object, work_out: Callable[..., Result], *arguments: Any) -> Result:
        """What the call gives, kept for as long as this object is."""
        known = vars(self).setdefault("_known", {})
        if key not in known:
            known[key] = work_out(*arguments)
        return known[key]

    def forget(self) -> None:
        vars(self).pop("_known", None)
