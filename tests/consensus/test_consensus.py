import numpy as np
import pytest
from numpy.testing import assert_allclose

from mamcr_core.consensus.merge import bounds, merge, shares
from mamcr_core.consensus.ranks import borda, in_top, rbo, rbo_of_overlaps

# Extrapolated RBO against "abcdef" at p = 0.9 and p = 0.5, as the rbo package gives it.
RECORDED = {
    "abcdef": (1.0, 1.0),
    "bacdef": (0.9, 0.5),
    "abcdfe": (0.986878, 0.99375),
    "cabfde": (0.823653, 0.353125),
    "fedcba": (0.679428, 0.0875),
    "abcxyz": (0.660286, 0.95625),
}


def values_of(order):
    return np.array([-order.index(letter) for letter in "abcdef"], float)


@pytest.mark.parametrize(("order", "expected"), RECORDED.items())
def test_rbo_matches_the_recorded_table(order, expected):
    overlaps = np.array([len(set(order[:depth]) & set("abcdef"[:depth])) for depth in range(1, 7)])
    for p, value in zip((0.9, 0.5), expected, strict=True):
        assert rbo_of_overlaps(overlaps, p=p) == pytest.approx(value, abs=1e-6)
        if "x" not in order:
            assert rbo(values_of("abcdef"), values_of(order), p=p) == pytest.approx(value, abs=1e-6)


def test_rbo_gives_a_tie_half_of_the_top_place():
    # Overlaps 0.5, 2, 3: 0.1 x (0.5 + 0.9 + 0.81) + 0.729
    assert rbo(np.array([3.0, 2, 1]), np.array([2.0, 2, 1])) == pytest.approx(0.95)
    assert rbo(np.array([2.0, 2, 0]), np.array([5.0, 5, 1])) == pytest.approx(1)


@pytest.mark.parametrize("levels", [2, 6, 1000])
def test_rbo_with_ties_equals_its_definition(levels):
    first, second = np.random.default_rng(levels).integers(levels, size=(2, 3000, 12)).astype(float)
    overlaps = np.minimum(*(in_top(values, np.arange(1, 13)) for values in (first, second))).sum(1)
    assert_allclose(rbo(first, second, p=0.8), rbo_of_overlaps(overlaps, p=0.8))


def test_borda_splits_points_among_ties_and_skips_abstentions():
    votes = np.array([[4, 3, 2, 1], [0.5, 0.5, 0, 0], [1, 1, 1, 7], [np.nan] * 4])
    assert_allclose(borda(votes), [3 + 2.5 + 1, 2 + 2.5 + 1, 1 + 0.5 + 1, 0 + 0.5 + 3])


def test_shares_drop_negatives_and_abstain_without_a_positive():
    assert_allclose(shares(np.array([[3.0, -5, 1], [0, -1, -2]])), [[0.75, 0, 0.25], [np.nan] * 3])


def test_theta_worked_by_hand():
    raw = np.array([[[6.0, 3, 1], [50, 40, 10], [0.2, 0.8, -0.1], [0, 0, -1]]])
    merged = merge(raw, p=0.9)
    assert_allclose(merged.borda, [[5, 4, 0]])
    assert_allclose(merged.similarity, [[1, 1, 0.9, np.nan]])
    assert_allclose(merged.theta, [np.array([0.6 + 0.5 + 0.18, 0.3 + 0.4 + 0.72, 0.2]) / 2.9])


def test_a_model_on_which_all_abstain_is_left_out_of_the_range():
    theta = merge(np.array([[[1.0, 3]], [[-1, 0]], [[1, 1]]])).theta
    assert_allclose(bounds(theta), [[0.25, 0.5], [0.5, 0.75]])


@pytest.mark.parametrize("seed", range(20))
def test_neither_column_order_nor_units_change_theta(seed):
    rng = np.random.default_rng(seed)
    raw = rng.integers(-1, 4, (8, 5, 7)).astype(float)  # many ties
    order = rng.permutation(7)
    theta = merge(raw).theta
    assert_allclose(merge(raw[..., order] * rng.uniform(0.01, 100, (1, 5, 1))).theta, theta[:, order])
    assert_allclose(theta.sum(1), 1)
