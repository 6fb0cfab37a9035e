"""The parts of a date that come round again. With its trend, they make one feature."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mamcr_core.catalogue.exported import MONTHS, WEEKDAYS
from mamcr_core.data.anonymity import Individuals

HALF_A_SECOND = 0.5 / 86_400  # in days, so that rounding cannot put 17:00 into the hour before


@dataclass(frozen=True)
class DatePart:
    name: str
    labels: tuple[str, ...]
    days: float  # after which it comes round
    _code: Callable[[np.ndarray], np.ndarray]

    def codes(self, days: np.ndarray) -> np.ndarray:
        """Gives the code of each date's month, weekday or hour. A blank gets the code after the last label's."""
        blank = np.isnan(days)
        return np.where(blank, len(self.labels), self._code(np.where(blank, 0, days) + HALF_A_SECOND))

    def common_codes(self, days: np.ndarray, individuals: Individuals) -> tuple[int, ...]:
        """Gives the codes that enough individuals have."""
        return tuple(np.flatnonzero(individuals.enough_in(self.codes(days))[: len(self.labels)]).tolist())


def _month(days: np.ndarray) -> np.ndarray:
    return np.floor(days).astype(np.int64).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12


def _weekday(days: np.ndarray) -> np.ndarray:
    return (np.floor(days).astype(np.int64) + 3) % 7  # 1970 began on a Thursday


def _hour(days: np.ndarray) -> np.ndarray:
    return np.floor(days * 24).astype(np.int64) % 24


DATE_PARTS = {
    "month": DatePart("month", tuple(MONTHS.split()), 365, _month),
    "weekday": DatePart("weekday", tuple(WEEKDAYS.split()), 7, _weekday),
    "hour": DatePart("hour", tuple(map(str, range(24))), 1, _hour),
}


def parts_of(days: np.ndarray, individuals: Individuals) -> list[DatePart]:
    """Gives the parts that vary in these dates, and that come round within them."""
    known = days[~np.isnan(days)]
    span = np.ptp(known) if len(known) else 0
    return [part for part in DATE_PARTS.values() if span > part.days and len(part.common_codes(days, individuals)) > 1]
