"""The compiled loops that grow boosted trees on binned rows, best leaf first.

A leaf whose rows have the summed gradient G and hessian H takes Newton's step, -G / (H + λ), times the rate. Curvature
means a sum of hessians. A leaf's rows are a bit for each row, so that parting them takes one step for 64.
"""

import math
from typing import NamedTuple

import numpy as np

from mamcr_core.data.anonymity import FEWEST_INDIVIDUALS
from mamcr_core.jit import BARE, helper, njit
from mamcr_core.models.bits import ONE, WORD, first_bits, lowest_bit, popcount
from mamcr_core.models.trees.lanes import going_left
from mamcr_core.models.trees.splitting import BARRED, Limits, Scratch, best_split, build_histogram, scratch_for


class TrainingData(NamedTuple):
    """The rows to learn from."""

    codes: np.ndarray  # uint8 (rows, columns)
    by_column: np.ndarray  # the same, as `lanes.by_column` gives them
    sizes: np.ndarray  # (columns,): how many codes each has
    ordered: np.ndarray  # (columns,)
    y: np.ndarray  # (outputs, rows): a standardised quantity, or 1 for the row's class
    weights: np.ndarray
    individuals: np.ndarray  # whose each row is
    headcounts: np.ndarray  # how many individuals it stands for: several, where it merges equal rows of strangers
    is_regression: bool
    monotone: np.ndarray  # int8 (outputs, columns): 1 where it may only rise, and -1 only fall
    apart: np.ndarray  # bool (columns, columns): those that may not lie on one path. It is empty where all may


class TreeParameters(NamedTuple):
    """The settings under which each tree is grown."""

    leaves: int
    rate: float
    leaf_share: float  # the least part of all curvature that a leaf holds
    row_share: float  # one row's part of it
    penalty: float
    most_columns: int  # once the trees have tested so many, they keep to those


class Ensemble(NamedTuple):
    """Trees of one size, as arrays of (outputs, rounds, ...). A child is a split node's number, or -1 less a leaf's."""

    n_splits: np.ndarray  # how many are in use; there is one leaf more
    column: np.ndarray
    left_bins: np.ndarray
    children: np.ndarray
    values: np.ndarray
    covers: np.ndarray  # each leaf's share of its tree's curvature, as 255 times its root
    refused: np.ndarray  # by column: whether it had a leaf's best split, which left too few individuals on a side


class TreeWorkspace(NamedTuple):
    """What one tree needs while it grows."""

    derivatives: np.ndarray  # of each row
    totals: np.ndarray  # of each row's odds
    leaf_of: np.ndarray  # each row's
    every_row: np.ndarray
    some_rows: np.ndarray
    columns: np.ndarray  # those on offer
    starts: np.ndarray  # of their cells in a histogram
    met: np.ndarray  # the individuals that were counted on each side of a split
    # The rest are by leaf.
    histograms: np.ndarray
    as_numbers: np.ndarray  # the same memory
    members: np.ndarray
    sizes: np.ndarray
    sums: np.ndarray
    parents: np.ndarray  # the split node and side that lead to it
    gains: np.ndarray  # of its best split
    places: np.ndarray  # of that split's column, among those on offer
    bins: np.ndarray  # the codes that it sends left
    lefts: np.ndarray  # the sum of their derivatives
    factors: np.ndarray  # what it adds to a quantity, or multiplies the odds by
    monotone: np.ndarray  # of each column
    bounds: np.ndarray  # on its value


def empty_ensemble(outputs: int, rounds: int, leaves: int, columns: int) -> Ensemble:
    """Makes room for the trees of a whole fit."""
    n_splits = (outputs, rounds, leaves - 1)
    return Ensemble(
        np.zeros((outputs, rounds), np.int64),
        np.zeros(n_splits, np.uint32),
        np.zeros(n_splits, np.uint64),
        np.zeros((*n_splits, 2), np.int16),
        np.zeros((outputs, rounds, leaves)),
        np.zeros((outputs, rounds, leaves), np.uint8),
        np.zeros((outputs, rounds, columns), np.uint8),
    )


def workspace_for(data: TrainingData, leaves: int) -> tuple[TreeWorkspace, Scratch]:
    """Makes the working arrays for growing trees of so many leaves."""
    (rows, columns), cells = data.codes.shape, int(data.sizes.sum())
    histograms = np.empty((leaves, cells), complex)
    work = TreeWorkspace(
        derivatives=np.empty(rows, complex),
        totals=np.empty(rows),
        leaf_of=np.zeros(rows, np.uint8),
        every_row=np.arange(rows, dtype=np.uint32),
        some_rows=np.empty(rows, np.uint32),
        columns=np.empty(columns, np.uint32),
        starts=np.zeros(columns + 1, np.uint32),
        met=np.empty((2, FEWEST_INDIVIDUALS), np.int64),
        histograms=histograms,
        as_numbers=histograms.view(float),
        members=np.empty((leaves, data.by_column.shape[1] // WORD), np.uint64),
        sizes=np.empty(leaves, np.int64),
        sums=np.empty(leaves, complex),
        parents=np.empty((leaves, 2), np.int64),
        gains=np.empty(leaves),
        places=np.empty(leaves, np.int64),
        bins=np.empty(leaves, np.uint64),
        lefts=np.empty(leaves, complex),
        factors=np.empty(leaves),
        monotone=np.empty((leaves, columns), np.int8),
        bounds=np.empty((leaves, 2)),
    )
    return work, scratch_for(cells)


@helper()
def _leaves_too_few(data: TrainingData, column: int, work: TreeWorkspace, leaf: int) -> bool:
    """Tells whether the leaf's best split would leave under five individuals on a side."""
    members, on_left, on_right = work.members[leaf], 0, 0
    for word in range(len(members)):
        rows, left = members[word], going_left(data.by_column[column], word * WORD, work.bins[leaf])
        while rows:
            bit = lowest_bit(rows)
            rows &= rows - ONE
            if left >> np.uint64(bit) & ONE:
                on_left = _count_once(data, word * WORD + bit, work.met[0], on_left)
            else:
                on_right = _count_once(data, word * WORD + bit, work.met[1], on_right)
            if min(on_left, on_right) >= FEWEST_INDIVIDUALS:
                return False
    return True


@helper(inline="always")
def _count_once(data: TrainingData, row: int, met: np.ndarray, count: int) -> int:
    """Adds a row's individuals to the `count` that are listed in `met`, until the list is full."""
    if count >= len(met):
        return count
    for place in range(count):
        if met[place] == data.individuals[row]:
            return count
    for place in range(count, min(count + data.headcounts[row], len(met))):
        met[place] = data.individuals[row]
    return count + data.headcounts[row]


@helper()
def _partition(codes: np.ndarray, work: TreeWorkspace, older: int, newer: int) -> int:
    """Splits a leaf. The smaller side becomes the new leaf, with its rows listed in `some_rows`.

    It gives that side: 0 for left and 1 for right.
    """
    staying, leaving = work.members[older], work.members[newer]
    on_left = 0
    for word in range(len(staying)):
        leaving[word] = staying[word] & going_left(codes, word * WORD, work.bins[older])
        on_left += popcount(leaving[word])
    side = np.int64(2 * on_left > work.sizes[older])
    other_side, size = np.uint64(-side), np.uint64(0)
    for word in range(len(staying)):
        leaving[word] = rows = leaving[word] ^ (staying[word] & other_side)
        staying[word] ^= rows
        while rows:
            row = np.uint32(word * WORD + lowest_bit(rows))
            rows &= rows - ONE
            work.some_rows[size], work.leaf_of[row] = row, newer
            size += ONE
    work.sizes[newer] = size
    work.sizes[older] -= work.sizes[newer]
    return side  # type: ignore[return-value]


@helper()
def _write_derivatives(
    data: TrainingData, state: np.ndarray, y: np.ndarray, work: TreeWorkspace
) -> tuple[complex, float]:
    """Writes each row's gradient and hessian. Gives their sum, and the weighted sum of the squared errors."""
    total, squares = 0j, 0.0
    for row in range(len(state)):
        if data.is_regression:
            predicted, curvature = state[row], 1.0
        else:
            predicted = state[row] / work.totals[row]
            curvature = predicted * (1 - predicted)
        error, weight = predicted - y[row], data.weights[row]
        work.derivatives[row] = derivative = complex(weight * error, weight * curvature)
        total += derivative
        squares += weight * (error * error)
    return total, squares


@helper(inline="always")
def _value(work: TreeWorkspace, leaf: int, penalty: float) -> float:
    """Gives a leaf's value, -G / (H + λ), held within its monotone bounds."""
    free = -work.sums[leaf].real / (work.sums[leaf].imag + penalty)
    return min(max(free, work.bounds[leaf, 0]), work.bounds[leaf, 1])


@helper()
def _inherit_constraints(
    data: TrainingData, work: TreeWorkspace, older: int, newer: int, side: int, column: int, penalty: float
) -> None:
    """Passes a split leaf's constraints on. Each side of a monotone split keeps to its half of the range."""
    monotone, bounds = work.monotone, work.bounds
    for other in range(monotone.shape[1]):
        if len(data.apart) and data.apart[column, other]:
            monotone[older, other] = BARRED
        monotone[newer, other] = monotone[older, other]
    bounds[newer, 0], bounds[newer, 1] = bounds[older, 0], bounds[older, 1]
    if monotone[older, column] and ~work.bins[older] & first_bits(data.sizes[column] - 1):
        middle = (_value(work, older, penalty) + _value(work, newer, penalty)) / 2
        lower, higher = (older, newer) if (monotone[older, column] > 0) == (side > 0) else (newer, older)
        bounds[lower, 1] = bounds[higher, 0] = middle


@helper(inline="always")
def _grow_tree(
    data: TrainingData,
    work: TreeWorkspace,
    scratch: Scratch,
    columns: np.ndarray,
    limits: Limits,
    ensemble: Ensemble,
    at: tuple[int, int],
) -> int:
    """Grows one tree from a root whose sums are known, and gives its number of leaves.

    Only the smaller child of a split gets a histogram of its own rows. The larger one's is the parent's less that.
    """
    histograms, sums, parents, gains, starts = work.histograms, work.sums, work.parents, work.gains, work.starts
    children, n_rows = ensemble.children[at], len(work.derivatives)
    for word in range(work.members.shape[1]):
        work.members[0, word] = first_bits(n_rows - word * WORD)
    for column in range(ensemble.refused.shape[2]):
        ensemble.refused[at][column], work.monotone[0, column] = 0, data.monotone[at[0], column]
    work.bounds[0, 0], work.bounds[0, 1] = -np.inf, np.inf
    work.sizes[0], parents[0, 0] = n_rows, -1
    build_histogram(data.codes, work.derivatives, work.every_row, columns, starts, histograms[0])
    leaves, older, newer = 1, 0, 0
    while leaves < len(sums):
        for leaf in range(older, newer + 1, max(newer - older, 1)):
            gains[leaf], work.places[leaf], work.bins[leaf], work.lefts[leaf] = best_split(
                data.ordered, work.monotone[leaf], histograms[leaf], columns, starts, scratch, sums[leaf], limits
            )
        older = 0
        for leaf in range(leaves):
            if gains[leaf] > gains[older]:
                older = leaf
        if gains[older] <= 0:
            break
        column = columns[work.places[older]]
        if _leaves_too_few(data, column, work, int(older)):
            # The leaf tries its other columns. Left whole, it would be refused again in every round.
            work.monotone[older, column], ensemble.refused[at][column], newer = BARRED, 1, older
            continue
        newer, node = leaves, leaves - 1
        ensemble.column[at][node], ensemble.left_bins[at][node] = column, work.bins[older]
        # Without `int`, the literals above would have it compiled twice.
        side = _partition(data.by_column[column], work, int(older), int(newer))
        sums[newer] = sums[older] - work.lefts[older] if side else work.lefts[older]
        sums[older] -= sums[newer]
        _inherit_constraints(data, work, int(older), int(newer), side, column, limits.penalty)
        children[node, side], children[node, 1 - side] = -1 - newer, -1 - older
        if parents[older, 0] >= 0:
            children[parents[older, 0], parents[older, 1]] = node
        parents[older, 0], parents[older, 1], parents[newer, 0], parents[newer, 1] = node, 1 - side, node, side
        leaves += 1
        if leaves < len(sums) and max(sums[older].imag, sums[newer].imag) >= 2 * limits.least:
            build_histogram(
                data.codes, work.derivatives, work.some_rows[: work.sizes[newer]], columns, starts, histograms[newer]
            )
            remaining, counted = work.as_numbers[older], work.as_numbers[newer]
            for cell in range(2 * starts[len(columns)]):
                remaining[cell] -= counted[cell]
    return leaves


@njit(**BARE)
def grow(
    data: TrainingData,
    parameters: TreeParameters,
    work: TreeWorkspace,
    scratch: Scratch,
    offered: np.ndarray,
    tested: np.ndarray,
    state: np.ndarray,
    ensemble: Ensemble,
    first: int,
    last: int,
) -> None:
    """Grows the rounds from `first` to before `last`, each on the columns that `offered[round]` marks.

    A mark of 1 counts only once the trees keep to the columns that they have `tested`, and one of 2 counts before too.
    `state` is (outputs, rows): the predictions so far, or for classes the exponentials of the logits, which spares
    taking any.
    """
    (outputs, n_rows), starts, factors, leaf_of = state.shape, work.starts, work.factors, work.leaf_of
    for iteration in range(first, last):
        width = in_use = 0
        for column in range(len(tested)):
            in_use += tested[column]
        for column in range(offered.shape[1]):
            work.columns[width], starts[width + 1] = column, starts[width] + data.sizes[column]
            width += (
                offered[iteration, column] > 1
                if in_use < parameters.most_columns
                else offered[iteration, column] * tested[column] > 0
            )
        for cell in range(starts[width]):
            scratch.lefts[cell] = 0
        for row in range(n_rows):
            work.totals[row] = outputs == 1
        for output in range(outputs):
            for row in range(n_rows):
                work.totals[row] += state[output, row]
        for output in range(outputs):
            work.sums[0], squares = _write_derivatives(data, state[output], data.y[output], work)
            mass = work.sums[0].imag
            limits = Limits(
                mass * parameters.leaf_share + 1e-9,
                mass * parameters.row_share,
                parameters.penalty,
                squares / (mass + 1e-9),
            )
            leaves = _grow_tree(data, work, scratch, work.columns[:width], limits, ensemble, (output, iteration))
            ensemble.n_splits[output, iteration] = leaves - 1
            for node in range(leaves - 1):
                tested[ensemble.column[output, iteration, node]] = 1
            for leaf in range(leaves):
                step = parameters.rate * _value(work, leaf, parameters.penalty)
                factors[leaf] = step = np.float64(np.float32(step))  # as it is saved
                if not data.is_regression:
                    step = min(max(step, -1.0), 1.0)  # a leaf of a rare class would take an enormous one
                    factors[leaf] = math.exp(step)
                ensemble.values[output, iteration, leaf] = step
                ensemble.covers[output, iteration, leaf] = 255 * math.sqrt(abs(work.sums[leaf].imag) / (mass + 1e-9))
            for row in range(n_rows):
                if data.is_regression:
                    state[output, row] += factors[leaf_of[row]]
                else:
                    state[output, row] *= factors[leaf_of[row]]
            for row in range(n_rows):
                leaf_of[row] = 0
