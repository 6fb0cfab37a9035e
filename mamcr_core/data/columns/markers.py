"""Numbers that stand for "missing", such as -999 among ages."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np

from mamcr_core.data.columns.parse import FEW_VALUES, Column
from mamcr_core.text import number_label

_NINES = re.compile(r"-99+(\.9+)?|999+(\.9+)?")
_ROUND = re.compile(r"-9|-[1-9]00+|-(77|88)[78]*")
_FAR = 3  # times the width of the real values


def find_markers(columns: Mapping[str, Column]) -> dict[str, float]:
    """A marker is a telltale number well apart from the column's other values.

    A loss of 100 can be real, so a number that is only somewhat apart counts when other columns share it.
    """
    suspects = {name: found for name, column in columns.items() if (found := _suspect(column))}
    sharing = Counter(marker for marker, _ in suspects.values())
    certain = {marker for marker, sure in suspects.values() if sure}
    return {name: marker for name, (marker, _) in suspects.items() if marker in certain or sharing[marker] > 2}


def _suspect(column: Column) -> tuple[float, bool] | None:
    """The column's possible marker, and whether the column alone makes it certain."""
    if column.kind != "number" or column.distinct < 3:
        return None
    for extreme in (float(np.nanmin(column.values)), float(np.nanmax(column.values))):
        nines = bool(_NINES.fullmatch(number_label(extreme)))
        if not nines and not _ROUND.fullmatch(number_label(extreme)):
            continue
        marked = column.values == extreme
        rest = column.values[~marked]
        low, high = float(np.nanmin(rest)), float(np.nanmax(rest))
        if extreme > high:
            if extreme > 5 * max(abs(high), abs(low)) and marked.sum() > 1:
                return extreme, True
            continue
        far = low - extreme > _FAR * (high - low)
        if far or low >= 0:
            return extreme, nines or bool(far and marked.sum() > 2 and column.distinct > FEW_VALUES)
    return None
