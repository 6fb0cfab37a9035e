"""How many rows an audit can afford."""

import numpy as np

from mamcr_core.data.dataset import Dataset
from mamcr_core.evaluation.preprocessing import levels_kept

MOST_ROWS = 200_000
MOST_CELLS = 20_000_000  # rows x model columns x outputs
FEWEST_ROWS_KEPT = 10_000


def affordable_rows(dataset: Dataset) -> int:
    """How many rows an audit uses at most. More would cost time and memory, and barely move a result."""
    most_levels = levels_kept(dataset.features)
    columns = sum(min(len(f.levels), most_levels) if len(f.levels) > 2 else 1 for f in dataset.features)
    outputs = len(dataset.classes) if dataset.task == "multiclass" else 1
    return int(np.clip(MOST_CELLS // (columns * outputs), FEWEST_ROWS_KEPT, MOST_ROWS))
