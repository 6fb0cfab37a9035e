"""Weak spots, on planted tables."""

import numpy as np
import pandas as pd
import pytest
from segments import audited, table
from sklearn.linear_model import LinearRegression
from support.problems import quick_audit

from mamcr_core.facts.weak_spots import NoWeakSpot
from mamcr_core.questions.weak_spots import answer

QUICK = {"models": 5, "explainers": ["dalex"], "splits": None}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.usually(0)
def test_a_spot_where_the_outcome_is_chance_is_found(seed):
    worst = answer.spots(audited(table("weak spot", seed)).findings)[0]
    assert any(each.column == "w" and 1 < (each.above or 0) < 2 for each in worst.where)
    assert worst.to_the_best is None and worst.estimate.low > 1.1


def test_a_weak_spot_has_its_planted_figures_and_the_users_own_is_told_apart():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=6000), "shop": rng.choice([*"abcde"], 6000)})
    frame["y"] = 50 + 3 * frame.x + 3 * (frame.shop == "a") + np.where(frame.shop == "b", 2, 1) * rng.normal(size=6000)
    model = LinearRegression().fit(frame[["x"]][:3000], frame.y[:3000])
    found = quick_audit(frame[:3000], model=model, held_out=frame[3000:], **QUICK)
    assert found.weak_spots.set_index("whose").segment.to_dict() == {"every": "shop is “b”", "own": "shop is “a”"}
    noisy, own = sorted(answer.spots(found.findings), key=lambda spot: spot.to_the_best or 0)
    assert noisy.estimate.low < 4 < noisy.estimate.high and noisy.rows == (frame.shop[:3000] == "b").sum()
    assert noisy.misses.errors == pytest.approx(np.array([2, 1]) * (2 / np.pi) ** 0.5, rel=0.08)
    assert noisy.misses.relative == pytest.approx(np.array(noisy.misses.errors) / 50.5, rel=0.02)
    assert noisy.misses.bias.low < 0 < noisy.misses.bias.high and own.misses.bias.low < -2.4 < own.misses.bias.high


@pytest.mark.parametrize("kind", ["rare counts", "counts", "prices"])
def test_errors_that_merely_grow_with_the_outcome_make_no_spot(kind):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.uniform(0.02, 1, 4000), "b": rng.integers(6, size=4000), "c": rng.normal(size=4000)})
    outcomes = {
        "rare counts": rng.poisson(0.6 * frame.a * np.exp(-0.5 * frame.b)),
        "counts": rng.poisson(1 + 30 * frame.a + 4 * frame.b),
        "prices": (10 + 100 * frame.a + 20 * frame.b) * rng.lognormal(0, 0.2, 4000),
    }
    found = quick_audit(frame.assign(y=outcomes[kind]), task="regression", **QUICK)
    assert [type(fact) for fact in answer.facts(found.findings)] == [NoWeakSpot]
