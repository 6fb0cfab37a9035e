"""Work that is done once."""

from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")


class Memoising:
    """Lets an object keep results under keys. A key must hold all else that its result depends on."""

    def memoised(self, key: object, work_out: Callable[..., Result], *arguments: Any) -> Result:
        """Gives the call's result, and keeps it. Unlike Python 3.11's `cached_property`, it never locks."""
        known = vars(self).setdefault("_known", {})
        if key not in known:
            known.setdefault(key, work_out(*arguments))  # of two threads, the first one's result stands
        return known[key]

    def forget(self) -> None:
        """Drops all that was kept."""
        vars(self).pop("_known", None)
