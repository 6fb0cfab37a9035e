"""Which rows are used, which are held out, and which go into a subset."""

import numpy as np

from mamcr_core.data.dataset import Dataset, Task
from mamcr_core.evaluation.encoding import levels_kept

HELD_OUT_SHARE = 0.25
POOLED_SPLITS = 5
ENOUGH_HELD_OUT = 1000
ENOUGH_HELD_OUT_MINORITY = 100
MOST_ROWS = 200_000
MOST_CELLS = 20_000_000  # rows x model columns x outputs
FEWEST_ROWS_KEPT = 10_000


def default_splits(dataset: Dataset) -> int:
    """One split where its held-out part is large enough to trust; otherwise several, to be pooled."""
    rows = len(dataset.target)
    minority = rows if dataset.task == "regression" else rows - np.bincount(dataset.target).max()
    enough = rows * HELD_OUT_SHARE >= ENOUGH_HELD_OUT and minority * HELD_OUT_SHARE >= ENOUGH_HELD_OUT_MINORITY
    return 1 if enough else POOLED_SPLITS


def folds(target: np.ndarray, task: Task, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Disjoint parts of the rows, each with its share of every class, or of the target's range."""
    shuffled = rng.permutation(len(target))
    order = shuffled[np.argsort(target[shuffled], kind="stable")]
    fold = np.arange(len(target)) % count
    if task == "regression":  # or the same fold would always get the largest of each run
        runs = np.tile(np.arange(count), (len(target) // count + 1, 1))
        fold = rng.permuted(runs, axis=1).ravel()[: len(target)]
    return [np.sort(order[fold == k]) for k in range(count)]


def held_out_parts(dataset: Dataset, splits: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """The held-out rows of each split. Several splits hold out every row once, so their errors are independent."""
    count = splits if splits > 1 else round(1 / HELD_OUT_SHARE)
    return tuple(folds(dataset.target, dataset.task, count, rng)[:splits])


def stratified_subset(
    target: np.ndarray, task: Task, size: int, rng: np.random.Generator, at_least: int = 2
) -> np.ndarray:
    """About `size` positions, with each class in proportion but never below `at_least` of its rows."""
    if task == "regression":
        return np.sort(rng.choice(len(target), min(size, len(target)), replace=False))
    drawn = []
    for code, count in enumerate(np.bincount(target)):
        wanted = min(count, max(at_least, round(size * count / len(target))))
        drawn.append(np.flatnonzero(target == code)[rng.choice(count, wanted, replace=False)])
    return np.sort(np.concatenate(drawn))


def affordable_rows(dataset: Dataset) -> int:
    """How many rows an audit uses at most. More would cost time and memory, and barely move a result."""
    most_levels = levels_kept(dataset.features)
    columns = sum(min(len(f.levels), most_levels) if len(f.levels) > 2 else 1 for f in dataset.features)
    outputs = len(dataset.classes) if dataset.task == "multiclass" else 1
    return int(np.clip(MOST_CELLS // (columns * outputs), FEWEST_ROWS_KEPT, MOST_ROWS))
