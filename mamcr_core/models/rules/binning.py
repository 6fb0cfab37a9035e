"""Features become conditions, learnt from training rows; the most promising are kept where there are too many."""

from dataclasses import dataclass
from math import floor, log10

import numpy as np

from mamcr_core.data.anonymity import Individuals
from mamcr_core.data.dataset import Feature
from mamcr_core.evaluation.preprocessing import Preprocessing, levels_kept
from mamcr_core.evaluation.rows import Examples
from mamcr_core.jit import njit
from mamcr_core.models.rules.bits import BitTable, bit_table, tally
from mamcr_core.models.rules.conditions import AT_MOST, BLANK, EQUAL, UNEQUAL, Item, matches

SAMPLE_ROWS = 4096


@dataclass(frozen=True, eq=False)
class Training:
    """The rows that a rule list is learnt from, and the limits that an audit sets on its rules."""

    values: np.ndarray  # (rows, features): numbers, NaN where blank, or category codes
    target: np.ndarray  # class codes
    n_classes: int
    features: tuple[Feature, ...]
    without: tuple[int, ...] = ()
    shared: Preprocessing | None = None  # an audit's: then only its cuts and levels are tested, so no row is given away
    individuals: Individuals | None = None  # an audit's: then each rule must decide enough of them

    @classmethod
    def of(cls, examples: Examples, without: tuple[int, ...]) -> "Training":
        """Gives an audit's training rows, of which the features in `without` may not be tested."""
        encoder = examples.encoder
        return cls(
            examples.values,
            examples.target,
            examples.n_classes,
            encoder.features,
            without,
            encoder.preprocessing,
            examples.individuals,
        )


def candidate_conditions(training: Training, *, bins: int, most: int | None, unequal: bool) -> list[Item]:
    """Gives the conditions that rules may use: both sides of each split, in the order of their features.

    Of more than `most`, those with the highest merit are kept. `unequal` allows tests that rule out one level.
    """
    values, target, features = training.values, training.target, training.features
    if len(values) > SAMPLE_ROWS:
        sample = np.random.default_rng(0).choice(len(values), SAMPLE_ROWS, replace=False)
        values, target = values[sample], target[sample]
    most_levels = levels_kept(features)
    splits = []
    for j in sorted(set(range(len(features))) - set(training.without)):
        if features[j].is_category:
            levels = _level_splits(j, training.values[:, j], len(features[j].levels), most_levels)
            splits += [each for each in levels if not training.shared or int(each.value) not in features[j].rare]
        else:
            edges = np.array([*training.shared.numbers[j].cuts, np.inf, np.nan]) if training.shared else None
            splits += _number_splits(j, training.values[:, j], values[:, j], target, bins, edges)
    both_sides = [(split, split.opposite(features[split.feature])) for split in splits]
    sides = [[side for side in both if unequal or side.kind != UNEQUAL] for both in both_sides]
    sizes = np.array([len(both) for both in sides])
    if most is not None and sizes.sum() > most:
        table = bit_table(matches(splits, values), target, training.n_classes)
        best_first = np.argsort(-_merits(table), kind="stable")
        sides = [sides[i] for i in np.sort(best_first[np.cumsum(sizes[best_first]) <= most])]
    return [side for both in sides for side in both]


def _level_splits(feature: int, codes: np.ndarray, n_levels: int, most_levels: int) -> list[Item]:
    """Gives a test for each of a category's commonest levels that some rows have and others lack."""
    counts = np.bincount(codes.astype(np.intp))
    commonest = np.argsort(-counts, kind="stable")[: 1 if n_levels == 2 else most_levels]
    return [Item(feature, EQUAL, float(code)) for code in np.sort(commonest) if 0 < counts[code] < len(codes)]


def _number_splits(
    feature: int, column: np.ndarray, sample: np.ndarray, target: np.ndarray, bins: int, edges: np.ndarray | None
) -> list[Item]:
    """Gives a number's cuts, and a test for blanks if it has some.

    It is cut at the quantiles, at the median, and where the Gini purity is highest, which may be far out in a tail.
    With `edges`, each value counts as the next of them, and each cut is one.
    """
    if edges is not None:
        sample = edges[np.searchsorted(edges, sample)]
    splits = [Item(feature, BLANK)] if 0 < np.isnan(column).sum() < len(column) else []
    known = ~np.isnan(sample)
    distinct, position = np.unique(sample[known], return_inverse=True)
    if len(distinct) <= bins:
        gaps = set(range(len(distinct) - 1))
    else:
        n_classes = target.max() + 1
        counts = np.bincount(target[known] * len(distinct) + position, minlength=n_classes * len(distinct))
        running = counts.reshape(n_classes, -1).cumsum(1)
        below, above = running[:, :-1], running[:, -1:] - running[:, :-1]
        n_below = below.sum(0)
        purity = (below**2).sum(0) / n_below + (above**2).sum(0) / (len(position) - n_below)
        wanted = len(position) * np.append(np.arange(1, bins) / bins, 0.5)
        gaps = {purity.argmax(), *np.abs(n_below - wanted[:, None]).argmin(1)}
    between = [distinct[gap : gap + 2].tolist() for gap in sorted(gaps)]
    cuts = [short_number(low, high) if edges is None else low for low, high in between]
    return [Item(feature, AT_MOST, cut) for cut in cuts] + splits


def short_number(low: float, high: float) -> float:
    """Finds a number of few digits in [low, high), so that a threshold can be shown exactly as it is applied."""
    coarsest = -1 - floor(log10(max(abs(low), abs(high))))
    for digits in range(coarsest, coarsest + 18):
        for candidate in (round(low / 2 + high / 2, digits), round(low, digits)):
            if low <= candidate < high:
                return candidate
    return low


@njit()
def _merits(table: BitTable) -> np.ndarray:
    """Gives for each split the most Gini purity that it adds, alone or to any other split.

    The purity of a partition is Σ over its cells of (Σₖ nₖ²) / n, where nₖ of a cell's n rows have class k. That is
    the number of rows less their Gini impurity. Two splits make four cells, and only such pairs reveal XOR.
    """
    n_classes, n_splits = len(table.sizes), table.words.shape[1]
    inside, both = np.empty((n_classes, n_splits), np.int64), np.empty((n_classes, n_splits), np.int64)
    tally(table, table.everyone, np.int64(0), inside)
    alone, merits = np.empty(n_splits), np.zeros(n_splits)
    squares, sizes = np.empty(4), np.empty(4)
    unsplit = 0.0
    for size in table.sizes:
        unsplit += size * size / table.sizes.sum()
    for a in range(n_splits - 1, -1, -1):
        tally(table, table.words[:, a].copy(), a, both)
        for b in range(a, n_splits):
            squares[:], sizes[:] = 0.0, 0.0
            for k in range(n_classes):
                only_a, only_b = inside[k, a] - both[k, b], inside[k, b] - both[k, b]
                for cell, count in enumerate((both[k, b], only_a, only_b, table.sizes[k] - inside[k, a] - only_b)):
                    squares[cell] += count * count
                    sizes[cell] += count
            purity = 0.0
            for cell in range(4):
                purity += squares[cell] / max(sizes[cell], 1.0)
            if a == b:
                alone[a], merits[a] = purity, purity - unsplit
            else:
                merits[a], merits[b] = max(merits[a], purity - alone[b]), max(merits[b], purity - alone[a])
    return merits
