"""CORELS's branch and bound: the rule list with the fewest errors plus a price for each rule.

Prefixes are explored a length at a time, pruned by the bounds of Angelino et al. (2017). Exploring them all at once
would spend a node limit on the shortest, so the first pass keeps only the most promising prefix of each length, and
each further pass keeps more. A pass that had to leave out nothing proves the best list optimal.
"""

from typing import NamedTuple

import numpy as np

from mamcr_core.jit import njit
from mamcr_core.models.rules.bits import BitTable, bit_table, tally

# Rows that meet the same conditions get the same prediction, so those outvoted among them are errors in any list.
NEGATIVE, POSITIVE, OUTVOTED_NEGATIVE, OUTVOTED_POSITIVE = range(4)
WIDENING = 4
SORTED_PER_PLACE = 6  # candidates sorted for each place in a level, since many prove to be symmetric
MOST_LEVEL_WORDS = 16_000_000  # 128 MB
IMPURITY_WEIGHT = 1.3
TOLERANCE = 1e-9

PREFIX = np.dtype(
    [
        ("parent", np.int32),  # position in the level before
        ("antecedent", np.int32),
        ("errors", np.int32),  # among the rows that the prefix captures
        ("negatives", np.int32),  # this and the next two: among the rows that it leaves
        ("positives", np.int32),
        ("outvoted", np.int32),
    ]
)


class Found(NamedTuple):
    antecedents: list[int]
    certified: bool


def equivalence_table(matches: np.ndarray, target: np.ndarray) -> BitTable:
    """The conditions' bit vectors, with rows grouped by their class and by whether they are outvoted."""
    packed = np.packbits(np.column_stack([matches, np.ones(len(matches), bool)]), axis=1)
    pattern = np.unique(np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]
    majority = 2 * np.bincount(pattern, target) >= np.bincount(pattern)
    return bit_table(matches, target + OUTVOTED_NEGATIVE * (target != majority[pattern]), 4)


def search(table: BitTable, *, price: float, max_nodes: int) -> Found:
    """`table` has a set of rows for each antecedent. `price` is in errors a rule; a node is one prefix evaluated."""
    state = _Search(table, price, max_nodes)
    widest = MOST_LEVEL_WORDS // len(table.everyone)
    width = 1
    while True:
        before = state.nodes_left
        if state.explore(width):
            return Found(state.best, certified=True)
        affordable = width * state.nodes_left // max(before - state.nodes_left, 1)
        wider = min(WIDENING * width, affordable, widest)
        if wider <= width:
            return Found(state.best, certified=False)
        width = wider


class _Search:
    def __init__(self, table: BitTable, price: float, max_nodes: int) -> None:
        self.table, self.price, self.nodes_left = table, price, max_nodes
        negatives, positives = table.sizes.reshape(2, 2).sum(0)
        self.root = np.array([(0, 0, 0, negatives, positives, table.sizes[OUTVOTED_NEGATIVE:].sum())], PREFIX)
        self.best: list[int] = []
        self.best_cost = float(min(negatives, positives))

    def explore(self, width: int) -> bool:
        """One pass, with at most `width` prefixes of each length. Whether it covered all that the bounds allow."""
        levels, uncaptured, complete = [self.root], self.table.everyone[None], True
        while len(levels[-1]):
            nodes = len(levels[-1]) * self.table.words.shape[1]
            if nodes > self.nodes_left:
                return False
            self.nodes_left -= nodes
            children, promise, cost, parent, antecedent = _branch(
                self.table, levels[-1], uncaptured, np.empty(nodes, PREFIX), len(levels), self.price, self.best_cost
            )
            if cost < self.best_cost:
                self.best_cost, self.best = cost, [*_trace(levels, parent), antecedent]
            shortlist = _smallest(promise, SORTED_PER_PLACE * width)
            kept, uncaptured, all_kept = _distinct(self.table.words, uncaptured, children[shortlist], width)
            complete &= all_kept and len(shortlist) == len(children)
            levels.append(children[shortlist[kept]])
        return complete


def _trace(levels: list[np.ndarray], position: int) -> list[int]:
    antecedents = []
    for level in levels[:0:-1]:
        antecedents.append(int(level["antecedent"][position]))
        position = level["parent"][position]
    return antecedents[::-1]


def _smallest(values: np.ndarray, count: int) -> np.ndarray:
    """Positions of the `count` smallest values, in order. The earlier wins a tie, on any processor."""
    limit = np.partition(values, count)[count] if len(values) > count else np.inf
    within = np.flatnonzero(values <= limit)
    return within[np.argsort(values[within], kind="stable")[:count]]


@njit()
def _branch(
    table: BitTable,
    parents: np.ndarray,
    uncaptured: np.ndarray,
    children: np.ndarray,
    length: int,
    price: float,
    best_cost: float,
) -> tuple[np.ndarray, np.ndarray, float, int, int]:
    """Add each antecedent to each parent. Returns the children worth extending, their promise, and the best list."""
    counts, promise = np.empty((4, table.words.shape[1]), np.int64), np.empty(len(children))
    n, best_parent, best_antecedent = 0, -1, -1
    for p in range(len(parents)):
        parent = parents[p]
        # The hierarchical bound: no list costs less than its prefix and the outvoted rows that the prefix leaves.
        if parent.errors + parent.outvoted + length * price >= best_cost - TOLERANCE:
            continue
        tally(table, uncaptured[p], np.int64(0), counts)
        for a in range(counts.shape[1]):
            negatives = counts[NEGATIVE, a] + counts[OUTVOTED_NEGATIVE, a]
            positives = counts[POSITIVE, a] + counts[OUTVOTED_POSITIVE, a]
            # The support bounds: a rule must capture, and get right, more rows than its price.
            if max(negatives, positives) <= price:
                continue
            errors = parent.errors + min(negatives, positives)
            negatives, positives = parent.negatives - negatives, parent.positives - positives
            outvoted = parent.outvoted - counts[OUTVOTED_NEGATIVE, a] - counts[OUTVOTED_POSITIVE, a]
            cost = errors + min(negatives, positives) + length * price
            if cost < best_cost - TOLERANCE:
                best_cost, best_parent, best_antecedent = cost, p, a
            # The lookahead bound: any longer list pays for one more rule.
            if errors + outvoted + (length + 1) * price < best_cost - TOLERANCE:
                child = children[n]
                child.parent, child.antecedent, child.errors = p, a, errors
                child.negatives, child.positives, child.outvoted = negatives, positives, outvoted
                # A guess at the final errors, from the Gini impurity of the rows left. It only orders the search.
                promise[n] = errors + max(outvoted, IMPURITY_WEIGHT * negatives * positives / (negatives + positives))
                n += 1
    return children[:n], promise[:n], best_cost, best_parent, best_antecedent


@njit()
def _distinct(
    words: np.ndarray, uncaptured: np.ndarray, children: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray, bool]:
    """The symmetry map: of prefixes that leave the same rows only the first, which has the fewest errors, is kept.

    Returns the positions of up to `width` children, the rows that they leave, and whether there was room for all.
    """
    room = min(width + 1, len(children))
    kept, left = np.empty(room, np.int64), np.empty((room, len(words)), np.uint64)
    seen = np.full(16 * room + 1, -1, np.int32)  # a clash of hashes costs only a prefix explored twice
    n = 0
    for c in range(len(children)):
        key = np.uint64(0)
        for w in range(len(words)):
            left[n, w] = uncaptured[children[c].parent, w] & ~words[w, children[c].antecedent]
            key = (key ^ left[n, w]) * np.uint64(0x9E3779B97F4A7C15)
            key ^= key >> np.uint64(32)
        slot = key % np.uint64(len(seen))
        same = seen[slot] >= 0
        for w in range(len(words)):
            same = same and left[seen[slot], w] == left[n, w]
        if not same:
            if n == width:
                return kept[:n], left[:n], False
            kept[n], seen[slot] = c, n
            n += 1
    return kept[:n], left[:n], True
