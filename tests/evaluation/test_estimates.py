"""Errors from sums by unit, against formulas and coverage that are known beforehand."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from mamcr_core.evaluation.estimates import auc_of, mean_of


def test_copies_of_a_row_in_one_unit_tell_no_more_than_the_row():
    values, each = np.random.default_rng(0).normal(size=200), np.arange(200)
    once, often = mean_of(values, np.ones(200), each), mean_of(values.repeat(5), np.ones(1000), each.repeat(5))
    assert (once.value, once.error, once.units) == pytest.approx((values.mean(), values.std() / 200**0.5, 200))
    assert (often.value, often.error, often.units) == pytest.approx((once.value, once.error, 200))


def test_the_intervals_of_several_ratios_of_clustered_rows_hold_together():
    rng, units, missed = np.random.default_rng(0), np.arange(900) // 6, 0
    for _ in range(400):
        values, weights = np.exp(rng.normal(size=150)[units] / 2 + rng.normal(size=900) / 2), rng.uniform(1, 3, 900)
        means = [mean_of(values, weights, units, units % 4 == group) for group in range(4)]
        ratios = [(each / means[0]).positive_estimate(looks=3) for each in means[1:]]
        missed += any(not each.low < 1 < each.high for each in ratios)
    assert 0.01 < missed / 400 < 0.07


def test_an_auc_is_scikit_learns_and_its_error_is_the_jackknifes():
    rng, units = np.random.default_rng(0), np.arange(240) // 3
    truth, weights = rng.random(240) < 0.4, rng.uniform(1, 2, 240)
    scores = (truth + rng.normal(size=80)[units] + rng.normal(size=240)).round()
    found = auc_of(truth, scores, weights, units)
    without = [auc_of(*(each[units != unit] for each in (truth, scores, weights, units))).value for unit in range(80)]
    assert found.value == pytest.approx(roc_auc_score(truth, scores, sample_weight=weights))
    assert found.error == pytest.approx(np.std(without) * 79**0.5, rel=0.05)
