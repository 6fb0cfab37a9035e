"""The compiled loops that grow boosted trees on binned rows, best leaf first."""

from typing import NamedTuple

import numpy as np

from mamcr_core.jit import helper, njit
from mamcr_core.models.bits import WORD

ONE = np.uint64(1)
LEVEL_PRIOR_ROWS = 10.0  # a level is ranked as if it had this many more rows with nothing to say
CHANCE_GAIN_A_LEVEL = 0.6  # what sorting levels by pure noise gains, in units of the gradients' dispersion


class Lesson(NamedTuple):
    """The rows to learn from."""

    codes: np.ndarray  # uint8 (rows, columns)
    sizes: np.ndarray  # (columns,): how many codes each has
    ordered: np.ndarray  # (columns,)
    wanted: np.ndarray  # (outputs, rows): a standardised quantity, or 1 for the row's class
    weights: np.ndarray
    is_regression: bool


class Shape(NamedTuple):
    leaves: int
    rate: float
    leaf_share: float  # the least part of all curvature that a leaf holds
    row_share: float  # one row's part of it
    penalty: float


class Grown(NamedTuple):
    """Trees of one size, (outputs, rounds, ...). A child is a fork's number, or -1 less a leaf's."""

    forks: np.ndarray  # how many are in use; there is one leaf more
    column: np.ndarray
    left_bins: np.ndarray
    children: np.ndarray
    values: np.ndarray


def room_for(outputs: int, rounds: int, leaves: int) -> Grown:
    forks = (outputs, rounds, leaves - 1)
    return Grown(
        np.zeros((outputs, rounds), np.int64),
        np.zeros(forks, np.uint32),
        np.zeros(forks, np.uint64),
        np.zeros((*forks, 2), np.int64),
        np.zeros((outputs, rounds, leaves)),
    )


@helper(error_model="numpy")
def _count(
    codes: np.ndarray,
    slopes: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    histogram: np.ndarray,
) -> None:
    """Sum the rows' (gradient, curvature) by column and code. Each column's sums begin at its place in `starts`."""
    for cell in range(starts[len(columns)]):
        histogram[cell] = 0
    in_fours = len(rows) // 4 * 4
    for i in range(0, in_fours, 4):  # four rows share the looking up of a column
        a, b, c, d = rows[i], rows[i + 1], rows[i + 2], rows[i + 3]
        of_a, of_b, of_c, of_d = slopes[a], slopes[b], slopes[c], slopes[d]
        for place in range(len(columns)):
            column, start = columns[place], starts[place]
            histogram[start + codes[a, column]] += of_a
            histogram[start + codes[b, column]] += of_b
            histogram[start + codes[c, column]] += of_c
            histogram[start + codes[d, column]] += of_d
    for i in range(in_fours, len(rows)):
        for place in range(len(columns)):
            histogram[starts[place] + codes[rows[i], columns[place]]] += slopes[rows[i]]


@helper(error_model="numpy", inline="always")
def _worth(slope: complex, penalty: float) -> float:
    return slope.real**2 / (slope.imag + penalty)


@helper(error_model="numpy")
def _best_split(
    ordered: np.ndarray,
    histogram: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    order: np.ndarray,
    keys: np.ndarray,
    total: complex,
    least: float,
    a_row: float,
    penalty: float,
    dispersion: float,
) -> tuple[float, int, np.uint64, complex]:
    """The gain, the column's place, the codes that go left, and their sums. Unseen codes follow the larger side.

    `order` and `keys` are room to sort levels in.
    """
    best, best_place, best_bins, best_left = _worth(total, penalty) * (1 + 1e-9) + 1e-12, -1, np.uint64(0), 0j
    for place in range(len(columns) if total.imag >= 2 * least else 0):
        sums = histogram[starts[place] : starts[place + 1]]
        size = len(sums)
        if ordered[columns[place]]:
            blank = sums[size - 1]
            has_blanks = blank.imag > 1e-3 * a_row
            for blanks_left in range(1 + has_blanks):
                left = blank if blanks_left else 0j
                for code in range(size - 1):
                    left += sums[code]
                    right = total - left
                    if left.imag < least:
                        continue
                    if right.imag < least:
                        break
                    # Without dividing, which would take most of this loop's time.
                    on_left, on_right = left.imag + penalty, right.imag + penalty
                    if left.real**2 * on_right + right.real**2 * on_left > best * on_left * on_right:
                        best, best_place, best_left = _worth(left, penalty) + _worth(right, penalty), place, left
                        with_blanks = blanks_left if has_blanks else left.imag > right.imag
                        best_bins = ((ONE << np.uint64(code + 1)) - ONE) | (
                            np.uint64(with_blanks) << np.uint64(size - 1)
                        )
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
        by_chance, left, bins = CHANCE_GAIN_A_LEVEL * max(present - 4, 0) * dispersion, 0j, np.uint64(0)
        for at in range(present - 1):
            left += sums[order[at]]
            bins |= ONE << np.uint64(order[at])
            right = total - left
            worth = _worth(left, penalty) + _worth(right, penalty) - by_chance
            if left.imag >= least and right.imag >= least and worth > best:
                best, best_place, best_left = worth, place, left
                best_bins = bins | unseen if left.imag > right.imag else bins
    return (best - _worth(total, penalty) if best_place >= 0 else 0.0), best_place, best_bins, best_left


@helper(error_model="numpy")
def _part(codes: np.ndarray, column: int, left_bins: np.uint64, rows: np.ndarray, spare: np.ndarray) -> int:
    """Put the rows that go left first, in their order, and count them."""
    left = right = np.uint64(0)
    for row in rows:
        goes_left = (left_bins >> np.uint64(codes[row, column])) & ONE
        rows[left] = spare[right] = row
        left += goes_left
        right += ONE - goes_left
    for i in range(right):
        rows[left + np.uint64(i)] = spare[i]
    return np.int64(left)  # type: ignore[return-value]


@helper(error_model="numpy")
def _write_slopes(
    lesson: Lesson, state: np.ndarray, totals: np.ndarray, output: int, slopes: np.ndarray
) -> tuple[complex, float]:
    """Each row's (gradient, curvature) as one number. Gives their sum, and the sum of the squared gradients."""
    total, squares = 0j, 0.0
    for row in range(len(slopes)):
        if lesson.is_regression:
            predicted, curvature = state[output, row], 1.0
        else:
            predicted = state[output, row] / totals[row]
            curvature = predicted * (1 - predicted)
        error, weight = predicted - lesson.wanted[output, row], lesson.weights[row]
        slopes[row] = complex(weight * error, weight * curvature)
        total += slopes[row]
        squares += weight * error**2
    return total, squares


@njit(nogil=True, error_model="numpy")
def grow(
    lesson: Lesson, shape: Shape, offered: np.ndarray, state: np.ndarray, grown: Grown, first: int, last: int
) -> None:
    """Grow the rounds from `first` to before `last`, each on the columns that `offered[round]` marks.

    `state` is (outputs, rows): the predictions so far, or for classes their exponentials, which spares taking any.
    """
    outputs, n_rows = state.shape
    slopes, totals = np.empty(n_rows, np.complex128), np.empty(n_rows)
    rows, spare = np.empty(n_rows, np.uint32), np.empty(n_rows + 1, np.uint32)
    histograms = np.empty((shape.leaves, offered.shape[1] * WORD), np.complex128)
    every_column, starts = np.empty(offered.shape[1], np.uint32), np.empty(offered.shape[1] + 1, np.uint32)
    order, keys, starts[0] = np.empty(WORD, np.int64), np.empty(WORD), 0
    # For each leaf: its rows, its sums, the fork and side that lead to it, and its best split.
    spans, sums, parents = (
        np.empty((shape.leaves, 2), np.int64),
        np.empty(shape.leaves, np.complex128),
        np.empty((shape.leaves, 2), np.int64),
    )
    gains, places = np.empty(shape.leaves), np.empty(shape.leaves, np.int64)
    bins, lefts = np.empty(shape.leaves, np.uint64), np.empty(shape.leaves, np.complex128)
    for turn in range(first, last):
        count = 0
        for column in range(offered.shape[1]):
            every_column[count], starts[count + 1] = column, starts[count] + lesson.sizes[column]
            count += offered[turn, column]
        columns = every_column[:count]
        if not lesson.is_regression:
            for row in range(n_rows):
                totals[row] = outputs == 1
            for output in range(outputs):
                for row in range(n_rows):
                    totals[row] += state[output, row]
        for output in range(outputs):
            total, squares = _write_slopes(lesson, state, totals, output, slopes)
            least, a_row = total.imag * shape.leaf_share + 1e-9, total.imag * shape.row_share
            dispersion = squares / (total.imag + 1e-9)
            for row in range(n_rows):
                rows[row] = row
            spans[0, 0], spans[0, 1], sums[0], parents[0, 0] = 0, n_rows, total, -1
            _count(lesson.codes, slopes, rows, columns, starts, histograms[0])
            leaves, older, newer = 1, 0, 0
            while leaves < shape.leaves:
                for leaf in (older, newer):
                    gains[leaf], places[leaf], bins[leaf], lefts[leaf] = _best_split(
                        lesson.ordered,
                        histograms[leaf],
                        columns,
                        starts,
                        order,
                        keys,
                        sums[leaf],
                        least,
                        a_row,
                        shape.penalty,
                        dispersion,
                    )
                    if older == newer:
                        break
                older, newer, fork = 0, leaves, leaves - 1
                for leaf in range(1, leaves):
                    if gains[leaf] > gains[older]:
                        older = leaf
                if gains[older] <= 0:
                    break
                # The smaller side becomes the new leaf, and is counted. The larger is what remains.
                start, end, column = spans[older, 0], spans[older, 1], columns[places[older]]
                middle = start + _part(lesson.codes, column, bins[older], rows[start:end], spare)
                side = int(middle - start > end - middle)
                spans[newer, 0], spans[newer, 1] = (middle, end) if side else (start, middle)
                spans[older, 0], spans[older, 1] = (start, middle) if side else (middle, end)
                sums[newer] = sums[older] - lefts[older] if side else lefts[older]
                sums[older] -= sums[newer]
                grown.column[output, turn, fork], grown.left_bins[output, turn, fork] = column, bins[older]
                grown.children[output, turn, fork, side] = -1 - newer
                grown.children[output, turn, fork, 1 - side] = -1 - older
                if parents[older, 0] >= 0:
                    grown.children[output, turn, parents[older, 0], parents[older, 1]] = fork
                parents[older, 0], parents[older, 1], parents[newer, 0], parents[newer, 1] = fork, 1 - side, fork, side
                leaves += 1
                if leaves < shape.leaves and max(sums[older].imag, sums[newer].imag) >= 2 * least:
                    remaining, counted = histograms[older], histograms[newer]
                    _count(lesson.codes, slopes, rows[spans[newer, 0] : spans[newer, 1]], columns, starts, counted)
                    for cell in range(starts[count]):
                        remaining[cell] -= counted[cell]
            grown.forks[output, turn] = leaves - 1
            for leaf in range(leaves):
                step = -shape.rate * sums[leaf].real / (sums[leaf].imag + shape.penalty)
                if lesson.is_regression:
                    for row in rows[spans[leaf, 0] : spans[leaf, 1]]:
                        state[output, row] += step
                else:
                    step = min(max(step, -1.0), 1.0)  # a leaf of a rare class would take an enormous one
                    factor = np.exp(step)
                    for row in rows[spans[leaf, 0] : spans[leaf, 1]]:
                        state[output, row] *= factor
                grown.values[output, turn, leaf] = step
