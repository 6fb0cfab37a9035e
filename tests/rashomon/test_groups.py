import numpy as np
import pandas as pd
import pytest
from scipy.stats.contingency import association as cramers_v
from support.problems import problem_of

from mamcr_core.rashomon.groups import association, find_groups


def test_association_is_pearsons_r_and_cramers_v():
    rng = np.random.default_rng(0)
    a, colour = rng.normal(size=4000), rng.choice(list("rgb"), 4000)
    shade = np.where(rng.random(4000) < 0.8, colour, rng.choice(list("rgb"), 4000))
    frame = pd.DataFrame({"a": a, "b": 0.6 * a + 0.8 * rng.normal(size=4000), "colour": colour, "shade": shade})
    problem = problem_of(frame.assign(y=rng.integers(2, size=4000)))
    names = problem.dataset.feature_names
    found = pd.DataFrame(association(problem.fold(0).training), names, names)
    assert found.a.b == pytest.approx(0.6, abs=0.03)
    assert found.colour.shade == pytest.approx(cramers_v(pd.crosstab(colour, shade).to_numpy()), abs=0.03)
    assert found.a.colour < 0.06


def test_a_chain_is_not_one_group():
    assert find_groups(np.array([[1, 0.9, 0.3], [0.9, 1, 0.8], [0.3, 0.8, 1]])) == [(0, 1)]
