"""The compiled loops that grow boosted trees on binned rows, best leaf first.

A leaf's rows are a bit for each row, so that parting them takes one step for 64.
"""

import math
from typing import NamedTuple

import numpy as np

from mamcr_core.data.limits import FEWEST_NAMED_ROWS
from mamcr_core.jit import BARE, helper, njit
from mamcr_core.models.bits import ONE, WORD, first_bits, lowest_bit, popcount
from mamcr_core.models.trees.lanes import going_left
from mamcr_core.models.trees.splitting import BARRED, Limits, Scratch, best_split, count, scratch_for


class Lesson(NamedTuple):
    """The rows to learn from."""

    codes: np.ndarray  # uint8 (rows, columns)
    by_column: np.ndarray  # the same, as `lanes.by_column` gives them
    sizes: np.ndarray  # (columns,): how many codes each has
    ordered: np.ndarray  # (columns,)
    wanted: np.ndarray  # (outputs, rows): a standardised quantity, or 1 for the row's class
    weights: np.ndarray
    counts: np.ndarray  # how many equal rows each stands for
    is_regression: bool
    ways: np.ndarray  # int8 (outputs, columns): 1 where it may only rise, and -1 only fall
    apart: np.ndarray  # bool (columns, columns): those that may not lie on one path. It is empty where all may


class Shape(NamedTuple):
    leaves: int
    rate: float
    leaf_share: float  # the least part of all curvature that a leaf holds
    row_share: float  # one row's part of it
    penalty: float
    most_columns: int  # once the trees have tested so many, they keep to those


class Grown(NamedTuple):
    """Trees of one size, (outputs, rounds, ...). A child is a fork's number, or -1 less a leaf's."""

    forks: np.ndarray  # how many are in use; there is one leaf more
    column: np.ndarray
    left_bins: np.ndarray
    children: np.ndarray
    values: np.ndarray
    covers: np.ndarray  # each leaf's share of its tree's curvature, as 255 times its root
    refused: np.ndarray  # by column: whether a leaf stayed whole since its best split, on that one, left too few rows


class Bench(NamedTuple):
    """What one tree needs while it grows."""

    slopes: np.ndarray  # of each row
    totals: np.ndarray  # of each row's odds
    leaf_of: np.ndarray  # each row's
    every_row: np.ndarray
    some_rows: np.ndarray
    columns: np.ndarray  # those on offer
    starts: np.ndarray  # of their cells in a histogram
    # The rest are by leaf.
    histograms: np.ndarray
    as_numbers: np.ndarray  # the same memory
    members: np.ndarray
    sizes: np.ndarray
    sums: np.ndarray
    parents: np.ndarray  # the fork and side that lead to it
    gains: np.ndarray  # of its best split,
    places: np.ndarray  # the column's among those on offer,
    bins: np.ndarray  # the codes that go left,
    lefts: np.ndarray  # and their sums
    factors: np.ndarray
    ways: np.ndarray  # of each column
    bounds: np.ndarray  # on its value


def room_for(outputs: int, rounds: int, leaves: int, columns: int) -> Grown:
    forks = (outputs, rounds, leaves - 1)
    return Grown(
        np.zeros((outputs, rounds), np.int64),
        np.zeros(forks, np.uint32),
        np.zeros(forks, np.uint64),
        np.zeros((*forks, 2), np.int16),
        np.zeros((outputs, rounds, leaves)),
        np.zeros((outputs, rounds, leaves), np.uint8),
        np.zeros((outputs, rounds, columns), np.uint8),
    )


def bench_for(lesson: Lesson, leaves: int) -> tuple[Bench, Scratch]:
    (rows, columns), cells = lesson.codes.shape, int(lesson.sizes.sum())
    histograms = np.empty((leaves, cells), complex)
    bench = Bench(
        slopes=np.empty(rows, complex),
        totals=np.empty(rows),
        leaf_of=np.zeros(rows, np.uint8),
        every_row=np.arange(rows, dtype=np.uint32),
        some_rows=np.empty(rows, np.uint32),
        columns=np.empty(columns, np.uint32),
        starts=np.zeros(columns + 1, np.uint32),
        histograms=histograms,
        as_numbers=histograms.view(float),
        members=np.empty((leaves, lesson.by_column.shape[1] // WORD), np.uint64),
        sizes=np.empty(leaves, np.int64),
        sums=np.empty(leaves, complex),
        parents=np.empty((leaves, 2), np.int64),
        gains=np.empty(leaves),
        places=np.empty(leaves, np.int64),
        bins=np.empty(leaves, np.uint64),
        lefts=np.empty(leaves, complex),
        factors=np.empty(leaves),
        ways=np.empty((leaves, columns), np.int8),
        bounds=np.empty((leaves, 2)),
    )
    return bench, scratch_for(cells)


@helper()
def _leaves_too_few(lesson: Lesson, column: int, bench: Bench, leaf: int) -> bool:
    """Whether its best split would leave under five rows on a side. A few unsure rows can hold much curvature."""
    members, on_left, on_right = bench.members[leaf], 0, 0
    for word in range(len(members)):
        rows, left = members[word], going_left(lesson.by_column[column], word * WORD, bench.bins[leaf])
        while rows:
            bit = lowest_bit(rows)
            rows &= rows - ONE
            if left >> np.uint64(bit) & ONE:
                on_left += lesson.counts[word * WORD + bit]
            else:
                on_right += lesson.counts[word * WORD + bit]
            if min(on_left, on_right) >= FEWEST_NAMED_ROWS:
                return False
    return True


@helper()
def _part(codes: np.ndarray, bench: Bench, older: int, newer: int) -> int:
    """The smaller side becomes the new leaf, with its rows listed in `some_rows`. Gives that side: 1 for right."""
    staying, leaving = bench.members[older], bench.members[newer]
    on_left = 0
    for word in range(len(staying)):
        leaving[word] = staying[word] & going_left(codes, word * WORD, bench.bins[older])
        on_left += popcount(leaving[word])
    side = np.int64(2 * on_left > bench.sizes[older])
    other_side, size = np.uint64(-side), np.uint64(0)
    for word in range(len(staying)):
        leaving[word] = rows = leaving[word] ^ (staying[word] & other_side)
        staying[word] ^= rows
        while rows:
            row = np.uint32(word * WORD + lowest_bit(rows))
            rows &= rows - ONE
            bench.some_rows[size], bench.leaf_of[row] = row, newer
            size += ONE
    bench.sizes[newer] = size
    bench.sizes[older] -= bench.sizes[newer]
    return side  # type: ignore[return-value]


@helper()
def _write_slopes(lesson: Lesson, state: np.ndarray, wanted: np.ndarray, bench: Bench) -> tuple[complex, float]:
    """Gives their sum, and the sum of the squared gradients."""
    total, squares = 0j, 0.0
    for row in range(len(state)):
        if lesson.is_regression:
            predicted, curvature = state[row], 1.0
        else:
            predicted = state[row] / bench.totals[row]
            curvature = predicted * (1 - predicted)
        error, weight = predicted - wanted[row], lesson.weights[row]
        bench.slopes[row] = slope = complex(weight * error, weight * curvature)
        total += slope
        squares += weight * (error * error)
    return total, squares


@helper(inline="always")
def _value(bench: Bench, leaf: int, penalty: float) -> float:
    free = -bench.sums[leaf].real / (bench.sums[leaf].imag + penalty)
    return min(max(free, bench.bounds[leaf, 0]), bench.bounds[leaf, 1])


@helper()
def _hand_down(lesson: Lesson, bench: Bench, older: int, newer: int, side: int, column: int, penalty: float) -> None:
    """The constraints of the leaf that was just split. Each side of a monotone split keeps to its half of the range."""
    ways, bounds = bench.ways, bench.bounds
    for other in range(ways.shape[1]):
        if len(lesson.apart) and lesson.apart[column, other]:
            ways[older, other] = BARRED
        ways[newer, other] = ways[older, other]
    bounds[newer, 0], bounds[newer, 1] = bounds[older, 0], bounds[older, 1]
    if ways[older, column] and ~bench.bins[older] & first_bits(lesson.sizes[column] - 1):
        middle = (_value(bench, older, penalty) + _value(bench, newer, penalty)) / 2
        lower, higher = (older, newer) if (ways[older, column] > 0) == (side > 0) else (newer, older)
        bounds[lower, 1] = bounds[higher, 0] = middle


@helper(inline="always")
def _grow_tree(
    lesson: Lesson,
    bench: Bench,
    scratch: Scratch,
    columns: np.ndarray,
    limits: Limits,
    grown: Grown,
    at: tuple[int, int],
) -> int:
    """From a root whose sums are known. Gives the number of leaves."""
    histograms, sums, parents, gains, starts = bench.histograms, bench.sums, bench.parents, bench.gains, bench.starts
    children, n_rows = grown.children[at], len(bench.slopes)
    for word in range(bench.members.shape[1]):
        bench.members[0, word] = first_bits(n_rows - word * WORD)
    for column in range(grown.refused.shape[2]):
        grown.refused[at][column], bench.ways[0, column] = 0, lesson.ways[at[0], column]
    bench.bounds[0, 0], bench.bounds[0, 1] = -np.inf, np.inf
    bench.sizes[0], parents[0, 0] = n_rows, -1
    count(lesson.codes, bench.slopes, bench.every_row, columns, starts, histograms[0])
    leaves, older, newer = 1, 0, 0
    while leaves < len(sums):
        for leaf in range(older, newer + 1, max(newer - older, 1)):
            gains[leaf], bench.places[leaf], bench.bins[leaf], bench.lefts[leaf] = best_split(
                lesson.ordered, bench.ways[leaf], histograms[leaf], columns, starts, scratch, sums[leaf], limits
            )
        older, newer, fork = 0, leaves, leaves - 1
        while True:
            for leaf in range(leaves):
                if gains[leaf] > gains[older]:
                    older = leaf
            if gains[older] <= 0 or not _leaves_too_few(lesson, columns[bench.places[older]], bench, int(older)):
                break
            gains[older], grown.refused[at][columns[bench.places[older]]] = 0, 1
        if gains[older] <= 0:
            break
        grown.column[at][fork], grown.left_bins[at][fork] = columns[bench.places[older]], bench.bins[older]
        # Without `int`, the literals above would have it compiled twice.
        side = _part(lesson.by_column[columns[bench.places[older]]], bench, int(older), int(newer))
        sums[newer] = sums[older] - bench.lefts[older] if side else bench.lefts[older]
        sums[older] -= sums[newer]
        _hand_down(lesson, bench, int(older), int(newer), side, columns[bench.places[older]], limits.penalty)
        children[fork, side], children[fork, 1 - side] = -1 - newer, -1 - older
        if parents[older, 0] >= 0:
            children[parents[older, 0], parents[older, 1]] = fork
        parents[older, 0], parents[older, 1], parents[newer, 0], parents[newer, 1] = fork, 1 - side, fork, side
        leaves += 1
        if leaves < len(sums) and max(sums[older].imag, sums[newer].imag) >= 2 * limits.least:
            count(lesson.codes, bench.slopes, bench.some_rows[: bench.sizes[newer]], columns, starts, histograms[newer])
            remaining, counted = bench.as_numbers[older], bench.as_numbers[newer]
            for cell in range(2 * starts[len(columns)]):
                remaining[cell] -= counted[cell]
    return leaves


@njit(**BARE)
def grow(
    lesson: Lesson,
    shape: Shape,
    bench: Bench,
    scratch: Scratch,
    offered: np.ndarray,
    tested: np.ndarray,
    state: np.ndarray,
    grown: Grown,
    first: int,
    last: int,
) -> None:
    """Grow the rounds from `first` to before `last`, each on the columns that `offered[round]` marks.

    A mark of 1 counts only once the trees keep to the columns that they have `tested`, and one of 2 counts before too.
    `state` is (outputs, rows): the predictions so far, or for classes their exponentials, which spares taking any.
    """
    (outputs, n_rows), starts, factors, leaf_of = state.shape, bench.starts, bench.factors, bench.leaf_of
    for turn in range(first, last):
        width = in_use = 0
        for column in range(len(tested)):
            in_use += tested[column]
        for column in range(offered.shape[1]):
            bench.columns[width], starts[width + 1] = column, starts[width] + lesson.sizes[column]
            width += (
                offered[turn, column] > 1 if in_use < shape.most_columns else offered[turn, column] * tested[column] > 0
            )
        for cell in range(starts[width]):
            scratch.lefts[cell] = 0
        for row in range(n_rows):
            bench.totals[row] = outputs == 1
        for output in range(outputs):
            for row in range(n_rows):
                bench.totals[row] += state[output, row]
        for output in range(outputs):
            bench.sums[0], squares = _write_slopes(lesson, state[output], lesson.wanted[output], bench)
            mass = bench.sums[0].imag
            limits = Limits(
                mass * shape.leaf_share + 1e-9, mass * shape.row_share, shape.penalty, squares / (mass + 1e-9)
            )
            leaves = _grow_tree(lesson, bench, scratch, bench.columns[:width], limits, grown, (output, turn))
            grown.forks[output, turn] = leaves - 1
            for fork in range(leaves - 1):
                tested[grown.column[output, turn, fork]] = 1
            for leaf in range(leaves):
                step = shape.rate * _value(bench, leaf, shape.penalty)
                factors[leaf] = step = np.float64(np.float32(step))  # as it is saved
                if not lesson.is_regression:
                    step = min(max(step, -1.0), 1.0)  # a leaf of a rare class would take an enormous one
                    factors[leaf] = math.exp(step)
                grown.values[output, turn, leaf] = step
                grown.covers[output, turn, leaf] = 255 * math.sqrt(abs(bench.sums[leaf].imag) / (mass + 1e-9))
            for row in range(n_rows):
                if lesson.is_regression:
                    state[output, row] += factors[leaf_of[row]]
                else:
                    state[output, row] *= factors[leaf_of[row]]
            for row in range(n_rows):
                leaf_of[row] = 0
