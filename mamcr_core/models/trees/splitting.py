"""The compiled search for a leaf's best split, from its rows' sums by column and code.

With G and H the sums of the gradients and hessians on each side, and λ the penalty, a split gains

    G_left² / (H_left + λ)  +  G_right² / (H_right + λ)  -  G² / (H + λ)

A derivative holds both in one complex number, G + iH, so that one instruction adds them.
"""

from typing import NamedTuple

import numpy as np

from mamcr_core.jit import helper
from mamcr_core.models.bits import ONE, WORD
from mamcr_core.models.trees.lanes import add_pair

LEVEL_PRIOR_ROWS = 10.0  # a level is ranked as if it had this many more rows with nothing to say
CHANCE_GAIN_A_LEVEL = 0.6  # what sorting levels by pure noise gains, in units of the gradients' dispersion
BARRED = 2  # a column's direction in a leaf, beside 1 for only rising, -1 for only falling, and 0 for free
NEARLY = 1 - 1e-9  # far beyond rounding


class Limits(NamedTuple):
    """What a split must respect."""

    least: float  # the least sum of hessians in a leaf
    a_row: float  # the hessian of a typical row
    penalty: float
    dispersion: float  # of the gradients


class Scratch(NamedTuple):
    """The working arrays of the search."""

    lefts: np.ndarray  # for each cell of a histogram, the derivative to the left of its cut
    scores: np.ndarray  # the score of each of those cuts
    order: np.ndarray  # a category's levels, sorted
    keys: np.ndarray  # what they are sorted by


def scratch_for(cells: int) -> Scratch:
    return Scratch(np.empty(cells, complex), np.empty(cells), np.empty(WORD, np.int64), np.empty(WORD))


@helper()
def build_histogram(
    codes: np.ndarray,
    derivatives: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    histogram: np.ndarray,
) -> None:
    """Sums the rows' derivatives by column and code. Each column's sums begin at its place in `starts`."""
    for cell in range(starts[len(columns)]):
        histogram[cell] = 0
    in_fours = len(rows) // 4 * 4
    for i in range(0, in_fours, 4):  # four rows share the looking up of a column
        a, b, c, d = rows[i], rows[i + 1], rows[i + 2], rows[i + 3]
        of_a, of_b, of_c, of_d = derivatives[a], derivatives[b], derivatives[c], derivatives[d]
        for place in range(len(columns)):
            column, start = columns[place], np.uint64(starts[place])
            at_a, at_b, at_c, at_d = codes[a, column], codes[b, column], codes[c, column], codes[d, column]
            add_pair(histogram, start + at_a, of_a)
            add_pair(histogram, start + at_b, of_b)
            add_pair(histogram, start + at_c, of_c)
            add_pair(histogram, start + at_d, of_d)
    for i in range(in_fours, len(rows)):
        row = rows[i]
        for place in range(len(columns)):
            add_pair(histogram, starts[place] + codes[row, columns[place]], derivatives[row])


@helper(inline="always")
def _score(derivative: complex, penalty: float) -> float:
    """Gives G² / (H + λ), which is twice the loss that a leaf's value saves."""
    return derivative.real * derivative.real / (derivative.imag + penalty)


@helper(inline="always")
def _goes_against(direction: int, left: complex, right: complex, penalty: float) -> bool:
    """Tells whether the values of a split's two sides would break a monotone constraint."""
    return direction * (left.real * (right.imag + penalty) - right.real * (left.imag + penalty)) < 0


@helper(fastmath=True)
def _screen(scratch: Scratch, cells: int, total: complex, limits: Limits) -> tuple[float, np.uint32, np.uint32]:
    """Gives just under the best score of any cut in `scratch.lefts`, and the first and last cells that reach it."""
    lefts, scores, top = scratch.lefts, scratch.scores, np.int64(0)
    for cell in range(cells):
        left = lefts[cell]
        right = total - left
        on_left, on_right = left.imag + limits.penalty, right.imag + limits.penalty
        score = (left.real * left.real * on_right + right.real * right.real * on_left) / (on_left * on_right)
        scores[cell] = score = score if (left.imag >= limits.least) & (right.imag >= limits.least) else 0.0
        bits = np.float64(score).view(np.int64)  # these sort alike, and their greatest is found by vectors
        top = bits if bits > top else top
    nearly, first, last = np.int64(top).view(np.float64) * NEARLY, np.uint32(cells), np.uint32(0)
    for cell in range(cells):
        reaches = scores[cell] > nearly
        first = min(first, np.uint32(cell) if reaches else np.uint32(cells))
        last = max(last, np.uint32(cell) if reaches else np.uint32(0))
    return nearly, first, last


@helper()
def best_split(
    ordered: np.ndarray,
    monotone: np.ndarray,
    histogram: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    scratch: Scratch,
    total: complex,
    limits: Limits,
) -> tuple[float, int, np.uint64, complex]:
    """Finds a leaf's best split. Gives its gain, its column's place, the codes that go left, and their sums.

    A number is cut between two bins, with its blanks on either side. A category's levels are sorted by G / H, and cut
    in that order. Codes that the leaf has not seen follow the larger side.
    """
    least, a_row, penalty, dispersion = limits
    best, best_place, best_bins, best_left = _score(total, penalty) * (1 + 1e-9) + 1e-12, -1, np.uint64(0), 0j
    if total.imag < 2 * least:
        return 0.0, best_place, best_bins, best_left
    # The numbers' cuts are first screened all at once, which the processor does several at a time.
    for place in range(len(columns)):
        left, blank = 0j, starts[place + 1] - ONE
        if ordered[columns[place]]:
            for cell in range(np.uint64(starts[place]), blank):
                left += histogram[cell]
                scratch.lefts[cell] = left
            direction = monotone[columns[place]]
            for cell in range(starts[place], blank if direction else 0):
                left = scratch.lefts[cell]
                if direction == BARRED or (cell + 1 < blank and _goes_against(direction, left, total - left, penalty)):
                    scratch.lefts[cell] = 0
        scratch.lefts[blank] = 0
    top, first, last = _screen(scratch, starts[len(columns)], total, limits)
    best, order, keys = max(best, top), scratch.order, scratch.keys
    for place in range(len(columns)):
        sums = histogram[starts[place] : starts[place + 1]]
        size, direction = len(sums), monotone[columns[place]]
        if direction == BARRED:
            continue
        if ordered[columns[place]]:
            blank = sums[size - 1]
            has_blanks = blank.imag > 1e-3 * a_row
            for blanks_left in range(starts[place + 1] <= first or starts[place] > last, 1 + has_blanks):
                left = blank if blanks_left else 0j
                for code in range(size - 1):
                    left += sums[code]
                    right = total - left
                    if left.imag < least:
                        continue
                    if right.imag < least:
                        break
                    if direction and code + 2 < size and _goes_against(direction, left, right, penalty):
                        continue  # the last cut, which parts only the blanks, is free
                    on_left, on_right = left.imag + penalty, right.imag + penalty
                    if left.real * left.real * on_right + right.real * right.real * on_left > best * on_left * on_right:
                        best, best_place, best_left = _score(left, penalty) + _score(right, penalty), place, left
                        with_blanks = blanks_left if has_blanks else left.imag > right.imag
                        best_bins = ((ONE << np.uint64(code + 1)) - ONE) | (
                            np.uint64(with_blanks) << np.uint64(size - 1)
                        )
            continue
        # No two sides score more than all the levels apart, each with its share of the penalty.
        present, apart, a_share = 0, 0.0, penalty / size
        for code in range(size):
            present += sums[code].imag > 1e-3 * a_row
            apart += _score(sums[code], a_share)
        by_chance = CHANCE_GAIN_A_LEVEL * max(present - 4, 0) * dispersion
        if apart - by_chance < best * NEARLY:
            continue
        present, unseen = 0, np.uint64(0)
        for code in range(size):
            if sums[code].imag <= 1e-3 * a_row:
                unseen |= ONE << np.uint64(code)
                continue
            key, at = sums[code].real / (sums[code].imag + LEVEL_PRIOR_ROWS * a_row), present
            while at and keys[at - 1] > key:
                keys[at], order[at] = keys[at - 1], order[at - 1]
                at -= 1
            keys[at], order[at] = key, code
            present += 1
        left, bins = 0j, np.uint64(0)
        for at in range(present - 1):
            left += sums[order[at]]
            bins |= ONE << np.uint64(order[at])
            right = total - left
            score = _score(left, penalty) + _score(right, penalty) - by_chance
            if left.imag >= least and right.imag >= least and score > best:
                best, best_place, best_left = score, place, left
                best_bins = bins | unseen if left.imag > right.imag else bins
    return (best - _score(total, penalty) if best_place >= 0 else 0.0), best_place, best_bins, best_left
