"""A condition on rows: the one way to name a side, a segment, a group, a weak spot or a rule's test."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Condition:
    """The rows in which one column lies in an interval, has one of some values, or is blank.

    Exactly one of the three is given, unless its labels are all that is known. Several conditions in a tuple must all
    hold.
    """

    column: str
    above: float | None = None  # the interval is (above, up_to], and None leaves an end open
    up_to: float | None = None
    values: tuple[float, ...] = ()  # numbers, or the codes of labels
    labels: tuple[str, ...] = ()  # of the values, or the name of a date's interval; none for plain numbers
    is_blank: bool = False
    is_negated: bool = False
    is_date: bool = False  # then its numbers are days since 1970
    part: str = ""  # of a date, such as its weekday. Then its cells are the codes of that part

    def marks(self, cells: np.ndarray) -> np.ndarray:
        """Tells for each of the column's values whether it meets the condition. A blank meets only `is_blank`."""
        if self.is_blank:
            return np.isnan(cells) != self.is_negated
        if self.values:
            inside = np.isin(cells, self.values)
        else:
            inside = (cells > (-np.inf if self.above is None else self.above)) & (
                cells <= (np.inf if self.up_to is None else self.up_to)
            )
        return (inside != self.is_negated) & ~np.isnan(cells)
