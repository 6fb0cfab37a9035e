"""Values so far from the rest that a single one, such as a typing slip, can blind a linear model to its column."""

import numpy as np

from mamcr_core.catalogue import table as say
from mamcr_core.data.dataset import Dataset
from mamcr_core.facts.table import NoticeKind
from mamcr_core.facts.thresholds import SPANS_TO_A_WILD_VALUE
from mamcr_core.notices import Notice


def fences(known: np.ndarray, spans: float) -> tuple[float, float]:
    """Gives the limits low - k w and high + k w, where k is `spans` and w = high - low spans the middle 98%."""
    tail = min(max(len(known) // 100, 1), (len(known) - 1) // 2)
    low, high = np.sort(known)[[tail, -1 - tail]] if len(known) else (0.0, 0.0)
    return (low - spans * (high - low), high + spans * (high - low)) if high > low else (-np.inf, np.inf)


def wild_value_notices(dataset: Dataset) -> tuple[Notice, ...]:
    """Gives one notice of the columns with a value beyond their fences, if any has one."""
    columns = {
        f.name: column for f, column in zip(dataset.features, dataset.values.T, strict=True) if not f.is_category
    }
    if dataset.task == "regression":
        columns[dataset.target_name] = dataset.target
    wild = []
    for name, column in columns.items():
        known = column[~np.isnan(column)]
        low, high = fences(known, SPANS_TO_A_WILD_VALUE)
        if ((known < low) | (known > high)).any():
            wild.append(name)
    text = say.wild_values(wild, are_capped=dataset.task != "regression")
    return (Notice(text, kind=NoticeKind.WILD_VALUES, columns=tuple(wild)),) if wild else ()
