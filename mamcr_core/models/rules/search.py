"""CORELS's branch and bound: the rule list with the fewest errors plus a price for each rule.

A list d of K rules costs R(d) = errors(d) + price × K, which is the objective times the number of rows. A prefix p is
a list's first rules, without a default rule, and it captures the rows that they match. Rows that meet the same
conditions are equivalent: every list treats them alike, so those of the minority class are outvoted, and always errors.
With e(p) the errors among the captured rows and b(p) the outvoted rows that are left, the bounds of Angelino et al.
(2017) prune the search:

- Hierarchical, with equivalent points: a list that starts with p has R ≥ e(p) + b(p) + price × K(p).
- Lookahead: a list that goes on after p has R ≥ e(p) + b(p) + price × (K(p) + 1).
- Accurate support: each rule of an optimal list is right on more than `price` of the rows that it captures.
- Symmetry: of the prefixes of one length that capture the same rows, only that with the least e(p) need go on.

Prefixes are explored a length at a time. Exploring them all at once would spend a node limit on the shortest, so each
pass is a beam search: the first keeps only the most promising prefix of each length, and each further pass keeps more.
A pass that had to leave out nothing certifies that the best list is optimal.
"""

from typing import NamedTuple

import numpy as np

from mamcr_core.jit import njit
from mamcr_core.models.rules.bits import BitTable, bit_table, tally

# The groups of rows in an equivalence table.
NEGATIVE, POSITIVE, OUTVOTED_NEGATIVE, OUTVOTED_POSITIVE = range(4)
WIDENING = 4  # of the beam, from one pass to the next
SORTED_PER_PLACE = 6  # candidates sorted for each place in a level, since many prove to be symmetric
MOST_LEVEL_WORDS = 16_000_000  # 128 MB
IMPURITY_WEIGHT = 1.3  # in a prefix's promise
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
    """The best list's antecedents in order, and whether it is proved optimal."""

    antecedents: list[int]
    certified: bool


def equivalence_table(matches: np.ndarray, target: np.ndarray) -> BitTable:
    """Packs the conditions into bit vectors, with rows grouped by their class and by whether they are outvoted."""
    packed = np.packbits(np.column_stack([matches, np.ones(len(matches), bool)]), axis=1)
    pattern = np.unique(np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]
    majority = 2 * np.bincount(pattern, target) >= np.bincount(pattern)
    return bit_table(matches, target + OUTVOTED_NEGATIVE * (target != majority[pattern]), 4)


def search(table: BitTable, *, price: float, max_nodes: int) -> Found:
    """Finds the list with the least cost, in ever wider passes, until one is complete or the nodes run out.

    `table` has a set of rows for each antecedent. `price` is in errors for each rule. A node is one prefix evaluated.
    """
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
    """The best list so far, whose cost is the upper bound, and the nodes that may still be spent."""

    def __init__(self, table: BitTable, price: float, max_nodes: int) -> None:
        self.table, self.price, self.nodes_left = table, price, max_nodes
        negatives, positives = table.sizes.reshape(2, 2).sum(0)
        self.root = np.array([(0, 0, 0, negatives, positives, table.sizes[OUTVOTED_NEGATIVE:].sum())], PREFIX)
        self.best: list[int] = []
        self.best_cost = float(min(negatives, positives))

    def explore(self, width: int) -> bool:
        """Makes one pass with at most `width` prefixes of each length, and tells whether it left none out."""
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
    """Gives the antecedents of a prefix in the last level, by following its parents back to the root."""
    antecedents = []
    for level in levels[:0:-1]:
        antecedents.append(int(level["antecedent"][position]))
        position = level["parent"][position]
    return antecedents[::-1]


def _smallest(values: np.ndarray, count: int) -> np.ndarray:
    """Gives the positions of the `count` smallest values, in order. The earlier wins a tie, on any processor."""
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
    """Extends each parent by each antecedent, which gives prefixes of this `length`.

    Gives the children that no bound prunes and their promise (lower is better). Then come the least cost so far, and
    the parent and antecedent of its list, which are -1 where no child improved on `best_cost`.
    """
    counts, promise = np.empty((4, table.words.shape[1]), np.int64), np.empty(len(children))
    n, best_parent, best_antecedent = 0, -1, -1
    for p in range(len(parents)):
        parent = parents[p]
        # The lookahead bound again, since the best cost may have fallen after the parent was made.
        if parent.errors + parent.outvoted + length * price >= best_cost - TOLERANCE:
            continue
        tally(table, uncaptured[p], np.int64(0), counts)
        for a in range(counts.shape[1]):
            negatives = counts[NEGATIVE, a] + counts[OUTVOTED_NEGATIVE, a]
            positives = counts[POSITIVE, a] + counts[OUTVOTED_POSITIVE, a]
            # The accurate support bound: a rule must get more rows right than its price.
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
    """Applies the symmetry bound: of prefixes that leave the same rows, it keeps the first, with the fewest errors.

    Gives the positions of up to `width` children, the rows that they leave, and whether there was room for all.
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
