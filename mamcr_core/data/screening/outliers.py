"""Values so far from the rest that a single one, such as a typing slip, can blind a linear model to its column."""

import numpy as np

from mamcr_core.data.dataset import Dataset
from mamcr_core.notices import Notice
from mamcr_core.text import quoted_listing

WILD_SPANS = 20


def fences(known: np.ndarray, spans: float) -> tuple[float, float]:
    """The limits that lie this many times the span of the middle 98% of the values beyond it."""
    tail = min(max(len(known) // 100, 1), (len(known) - 1) // 2)
    low, high = np.sort(known)[[tail, -1 - tail]] if len(known) else (0.0, 0.0)
    return (low - spans * (high - low), high + spans * (high - low)) if high > low else (-np.inf, np.inf)


def wild_value_notices(dataset: Dataset) -> tuple[Notice, ...]:
    columns = {
        f.name: column for f, column in zip(dataset.features, dataset.values.T, strict=True) if not f.is_category
    }
    if dataset.task == "regression":
        columns[dataset.target_name] = dataset.target
    wild = []
    for name, column in columns.items():
        known = column[~np.isnan(column)]
        low, high = fences(known, WILD_SPANS)
        if ((known < low) | (known > high)).any():
            wild.append(name)
    effect = "They can dominate a regression" if dataset.task == "regression" else "Their pull on the models is capped"
    notice = f"A few values of {quoted_listing(wild)} lie very far from the rest. {effect}; check that they are real."
    return (Notice(notice),) if wild else ()
