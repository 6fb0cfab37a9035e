"""CBA's classifier builder M1 (Liu, Hsu and Ma, 1998): rules in order of precedence, pruned by database coverage.

For a class association rule A → k, support = n(A and k) / N and confidence = n(A and k) / n(A).
"""

import numpy as np

from mamcr_core.jit import njit
from mamcr_core.models.bits import popcount
from mamcr_core.models.rules.bits import BitTable, narrow


def ranked_rules(counts: np.ndarray, *, fewest_rows: int, min_confidence: float) -> tuple[np.ndarray, np.ndarray]:
    """Gives the conjunction and the class of each rule with enough support and confidence, in order of precedence.

    `counts` is (conjunctions, classes). Precedence goes by confidence, then by support, and then by the order of
    mining, which has the short rules first.
    """
    confidence = counts / counts.sum(1, keepdims=True)
    conjunction, label = np.nonzero((counts >= fewest_rows) & (confidence >= min_confidence))
    order = np.lexsort([-counts[conjunction, label], -confidence[conjunction, label]])
    return conjunction[order], label[order]


@njit()
def prune(table: BitTable, conjunctions: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Gives the positions of the ranked rules that M1 keeps.

    A rule is kept if it is right on a row that no earlier rule covers, and then covers all the rows that it matches.
    After each, total errors = the kept rules' errors + (uncovered rows - those of their majority class), since a
    default rule would decide the rest. The list is cut at the first minimum of that total.
    """
    uncovered, left = table.everyone.copy(), table.sizes.copy()
    kept = np.empty(len(labels), np.int64)
    n_kept, errors, best_length, fewest_errors = 0, 0, 0, left.sum() + 1
    for rule in range(len(labels)):
        if left[labels[rule]] == 0 or not _right_on_any(table, uncovered, conjunctions[rule], labels[rule]):
            continue
        for w, covered in enumerate(narrow(table.words, uncovered, conjunctions[rule])):
            uncovered[w] ^= covered
            left[table.group[w]] -= popcount(covered)
            errors += popcount(covered) * (table.group[w] != labels[rule])
        kept[n_kept] = rule
        n_kept += 1
        total = errors + left.sum() - left.max()
        if total < fewest_errors:
            best_length, fewest_errors = n_kept, total
        if errors >= fewest_errors:  # errors only grow, so no longer list can do better
            break
    return kept[:best_length]


@njit(inline="always")
def _right_on_any(table: BitTable, uncovered: np.ndarray, conjunction: np.ndarray, label: int) -> bool:
    """Tells whether a conjunction matches an uncovered row of this class."""
    for w in range(len(uncovered)):
        if table.group[w] == label and uncovered[w]:
            rows = uncovered[w]
            for condition in conjunction:
                if condition >= 0:
                    rows &= table.words[w, condition]
            if rows:
                return True
    return False
