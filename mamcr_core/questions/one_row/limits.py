"""What a person can change: which columns, and in which direction, within which range or to which labels."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from mamcr_core.data.dataset import Feature
from mamcr_core.errors import InputError
from mamcr_core.evaluation.decisions import place_among
from mamcr_core.findings.evidence import Evidence
from mamcr_core.text import quoted

SIGNS = {"any": 0, "up": 1, "down": -1}


@dataclass(frozen=True)
class Limit:
    """The values that one feature may take instead of a row's own."""

    sign: int = 0  # 1 for only higher ones, and -1 for only lower ones
    low: float = -np.inf
    high: float = np.inf
    values: tuple[float, ...] | None = None  # numbers, or the codes of labels

    @property
    def named(self) -> list[float]:
        """Lists the values that it names, which are worth a try whether or not they are common."""
        return [*filter(np.isfinite, (self.low, self.high)), *(self.values or ())]

    def allows(self, feature: Feature, old: float, new: float) -> bool:
        """Tells whether a row may go from one value to another. From a blank, no value is up or down."""
        is_ranked = len(feature.levels) <= 2 or max(old, new) < feature.ranked
        is_that_way = not self.sign or (is_ranked and self.sign * (new - old) > 0)
        return bool(is_that_way and self.low <= new <= self.high and (self.values is None or new in self.values))


def limits_of(
    evidence: Evidence, features: tuple[Feature, ...], only: Mapping[str, Any] | None, fixed: Collection[str] = ()
) -> dict[int, Limit]:
    """Checks what may change, and gives the limits by feature. Without `only`, all may but dates and protected ones."""
    protected = evidence.about.options.get("protected") or ()
    never = {*evidence.positions([*fixed, *protected]), *(j for j, each in enumerate(features) if each.is_date)}
    if only is None:
        return {j: Limit() for j in range(len(features)) if j not in never}
    if not isinstance(only, Mapping):
        raise InputError('Give what can change as a dict, such as {"amount": "down", "months": (6, 24)}.')
    limits = {}
    for name, wanted in only.items():
        (j,) = evidence.positions([name])
        if j in never:
            raise InputError(f"{quoted(name)} cannot change, since it is a date, protected or fixed.")
        limits[j] = _limit(features[j], wanted)
    return limits


def _limit(feature: Feature, wanted: Any) -> Limit:
    name = quoted(feature.name)
    if isinstance(wanted, str) and wanted in SIGNS:
        if SIGNS[wanted] and not feature.has_an_order:
            raise InputError(f"The labels of {name} have no order, so it cannot go {wanted}. Give a list of labels.")
        return Limit(SIGNS[wanted])
    if isinstance(wanted, range) and wanted.step == 1 and not feature.is_category:
        wanted = wanted.start, wanted.stop - 1
    given = list(wanted) if isinstance(wanted, Collection) and not isinstance(wanted, str) else [wanted]
    if feature.is_category:
        return Limit(values=tuple(float(place_among(feature.levels, str(each), name)) for each in given))
    if len(given) == 2 and not isinstance(wanted, set) and all(isinstance(it, Real | None) for it in given):
        low, high = (
            open_end if end is None else float(end) for end, open_end in zip(given, (-np.inf, np.inf), strict=True)
        )
        if low > high:
            raise InputError(f"The range of {name} must run from its lower end to its higher.")
        return Limit(low=low, high=high)
    if not all(isinstance(each, Real) for each in given):
        raise InputError(f"{name} is a number. Give 'any', 'up', 'down', a range such as (6, 24), or a set of values.")
    return Limit(values=tuple(map(float, given)))
