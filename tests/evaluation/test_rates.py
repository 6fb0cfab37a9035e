import numpy as np
import pytest

from mamcr_core.evaluation.decisions import DecisionRule
from mamcr_core.evaluation.rates import effective_rows, ratio_interval


def test_rows_that_tie_share_the_rate_and_shrinking_changes_nothing():
    predicted, rule = np.array([[0.9], [0.5], [0.5], [0.5], [0.1]]), DecisionRule("yes", 1, 0, 1, 0.5)
    assert rule.decisions(predicted, np.ones(5)).tolist() == [1, 0.5, 0.5, 0.5, 0]
    assert rule.decisions(0.3 + predicted / 100, np.ones(5)).tolist() == [1, 0.5, 0.5, 0.5, 0]
    assert DecisionRule("no", 0, 0, -1, 0.2).decisions(predicted, np.ones(5)).tolist() == [0, 0, 0, 0, 1]


@pytest.mark.parametrize(("sizes", "rows_a_unit"), [((27, 900), 1), ((400, 500), 1), ((40, 60), 10)])
def test_with_no_true_difference_about_one_interval_in_twenty_misses(sizes, rows_a_unit):
    rng, misses = np.random.default_rng(0), 0
    for _ in range(2000):
        figures = []
        for size in sizes:
            marks, units = (np.repeat(each, rows_a_unit) for each in (rng.random(size) < 0.6, np.arange(size)))
            figures += [marks.mean(), effective_rows(marks, np.ones(len(marks)), units)]
        low, high = ratio_interval(*figures, comparisons=1)
        misses += not low <= 1 <= high
    assert 0.03 < misses / 2000 < 0.065


def test_a_rate_of_zero_has_wilsons_upper_bound():
    assert ratio_interval(0, 27, 0.5, 1e9, 1) == pytest.approx((0, 3.8415 / 30.8415 / 0.5), abs=1e-3)
