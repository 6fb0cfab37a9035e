"""Sets of rows as bit vectors, and the one counting loop that screening, mining and search share."""

from typing import NamedTuple

import numpy as np

from mamcr_core.jit import njit
from mamcr_core.models.bits import WORD, popcount


class BitTable(NamedTuple):
    """Several sets of rows, each as a bit vector.

    Rows are grouped, by class say, and each group starts a new word, so one pass counts every group.
    """

    words: np.ndarray  # uint64 (words, sets of rows)
    everyone: np.ndarray  # uint64 (words,): the set of all rows
    group: np.ndarray  # (words,): the group of each word's rows
    sizes: np.ndarray  # rows in each group


def bit_table(matches: np.ndarray, groups: np.ndarray, n_groups: int) -> BitTable:
    """Packs `matches`, which is bool (rows, sets of rows), into a table. `groups` holds each row's group."""
    sizes = np.bincount(groups, minlength=n_groups)
    group = np.repeat(np.arange(n_groups), -(-sizes // WORD))
    words, everyone = _pack(matches, groups, WORD * np.searchsorted(group, np.arange(n_groups)), len(group))
    return BitTable(words, everyone, group, sizes)


def pack(matches: np.ndarray) -> np.ndarray:
    """Packs bool (rows, sets of rows) into uint64 (words, sets of rows), with row i at bit i."""
    return bit_table(matches, np.zeros(len(matches), np.int64), 1).words


@njit()
def tally(table: BitTable, rows: np.ndarray, first: int | np.int64, counts: np.ndarray) -> None:
    """Fills `counts[group, s]` with how many of `rows` lie in set s, for each s from `first` on."""
    counts[:, first:] = 0
    for w in range(len(rows)):
        word = rows[w]
        if word:
            sets, out = table.words[w, first:], counts[table.group[w], first:]
            for s in range(len(sets)):
                out[s] += popcount(word & sets[s])


@njit()
def narrow(words: np.ndarray, rows: np.ndarray, conjunction: np.ndarray) -> np.ndarray:
    """Gives those of `rows` that lie in every set of the conjunction, which is padded with -1."""
    kept = rows.copy()
    for s in conjunction:
        if s >= 0:
            for w in range(len(kept)):
                kept[w] &= words[w, s]
    return kept


@njit()
def _pack(matches: np.ndarray, groups: np.ndarray, slots: np.ndarray, n_words: int) -> tuple[np.ndarray, np.ndarray]:
    """Gives a table's `words` and `everyone`. `slots` holds each group's next free bit, and is used up."""
    words, everyone = np.zeros((n_words, matches.shape[1]), np.uint64), np.zeros(n_words, np.uint64)
    for row in range(len(matches)):
        w, bit = divmod(slots[groups[row]], WORD)
        slots[groups[row]] += 1
        everyone[w] |= np.uint64(1) << np.uint64(bit)
        for s in range(matches.shape[1]):
            words[w, s] |= np.uint64(matches[row, s]) << np.uint64(bit)
    return words, everyone
