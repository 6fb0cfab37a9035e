"""Work that is done once."""

from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")


class Memoising:
    def memoised(self, key: object, work_out: Callable[..., Result], *arguments: Any) -> Result:
        """What the call gives, kept as long as this object. Unlike Python 3.11's `cached_property`, it never locks."""
        known = vars(self).setdefault("_known", {})
        if key not in known:
            known.setdefault(key, work_out(*arguments))  # of two threads, the first one's result stands
        return known[key]

    def forget(self) -> None:
        vars(self).pop("_known", None)
