from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mamcr_core.data.anonymity import Individuals
from mamcr_core.evaluation.knots import round_cuts, round_knots, round_quantiles, roundest


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(43_217.55, 51_002.1, 50_000), (0.27, 0.33, 0.3), (41, 47, 45), (41.2, 43.9, 43), (-3, 8, 0), (7, 7, 7)],
)
def test_the_roundest_number(low, high, expected):
    assert roundest(np.array([low]), np.array([high])).tolist() == [expected]


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [("2019-08-17", "2020-03-02", "2020-01-01"), ("2019-08-17", "2019-09-20", "2019-09-01")],
)
def test_the_roundest_date(first, last, expected):
    low, high, day = (np.array([each], "datetime64[D]").astype(float) for each in (first, last, expected))
    assert roundest(low, high, is_date=True) == day


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(0, 2**32), st.integers(1, 3000), st.floats(0, 0.99), st.integers(2, 63), st.sampled_from([1, 4, 30]))
def test_no_knot_cut_or_quantile_is_a_rare_value_and_each_has_five_individuals_on_either_side(
    seed, rows, zeros, pieces, visits
):
    rng = np.random.default_rng(seed)
    whose = np.arange(rows) if visits == 1 else rng.integers(rows // visits + 1, size=rows)
    own = rng.lognormal(10, 1, rows) * (rng.random(rows) > zeros)
    values = own[whose] * rng.lognormal(0, rng.choice([0, 0.01, 1]), rows)  # fixed, steady or changing
    individuals = Individuals(None if visits == 1 else whose)

    def people(marks):
        return len(set(whose[marks]))

    knots = round_knots(values, individuals, pieces, tail=rng.choice([0, 0.005]))
    cuts = round_cuts(values, individuals, pieces)
    for edges in (knots, cuts, round_quantiles(values, individuals, [0.25, 0.5, 0.75])):
        assert all(people(values >= edge) >= 5 and not 0 < people(values == edge) < 5 for edge in edges)
        assert all(people((low < values) & (values <= high)) >= 5 for low, high in pairwise([-1, *edges]))
    assert len(knots) <= pieces + 1 and len(cuts) < pieces and all(people(values > cut) >= 5 for cut in cuts)


def test_quantiles_are_those_of_the_rows_however_often_an_individual_repeats_a_value():
    values, whose = np.tile([0.0] * 16 + [1, 2, 3, 4], 30), np.arange(30).repeat(20)
    assert round_quantiles(values, Individuals(whose), [0.5, 0.875]).tolist() == [0, 2]


def test_a_value_that_most_rows_share_leaves_the_rest_their_knots():
    knots = round_knots(np.concatenate([np.zeros(9000), np.arange(1, 1001.0)]), Individuals(), 10)
    assert (len(knots), knots[0]) == (11, 0) and knots[-1] > 950 and np.diff(knots).max() <= 150


def test_a_short_scale_keeps_its_common_values_and_is_cut_between_them():
    values = np.repeat([0.0, 1, 2, 3, 17], [90, 80, 70, 60, 1])
    assert round_knots(values, Individuals(), 12).tolist() == [0, 1, 2, 3]
    assert round_cuts(values, Individuals(), 24).tolist() == [0.5, 1.5, 2.5]
