"""Ranks, a share of a new file, adverse reasons, and changes within limits, all against a model that is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support.planted import labels
from support.problems import quick_audit

from mamcr_core import InputError, load

WEIGHTS = {"income": 1.5, "savings": 1.0, "debt": -1.2, "young": -0.8}


def terms(rows):
    return rows[list(WEIGHTS)] * pd.Series(WEIGHTS)


def log_odds(rows):
    return terms(rows).sum(axis=1) + rows.home.map({"owns": 1.5, "free": 0.5, "rents": 0})


def applicants(seed, rows):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 4)).round(2), columns=["income", "savings", "debt", "noise"])
    frame = frame.assign(young=rng.integers(2, size=rows), home=rng.choice(["owns", "free", "rents"], rows))
    return frame.assign(y=np.where(labels(log_odds(frame), rng), "repaid", "lost"))


@pytest.fixture(scope="module")
def result():
    options = {"favourable": "repaid", "cutoff": 0.6, "protected": ["young"], "models": 12, "explainers": ["dalex"]}
    return quick_audit(
        applicants(0, 3000), model=lambda rows: expit(log_odds(rows)), held_out=applicants(1, 300), **options
    )


def test_the_list_ranks_by_the_users_model_and_takes_a_share_of_a_new_file(result):
    new = applicants(2, 400)
    listed = result.decide(new, rate=0.1)
    assert listed.score.to_numpy() == pytest.approx(expit(log_odds(new)))
    assert sorted(listed["rank"]) == list(range(1, 401)) and listed.sort_values("rank").score.is_monotonic_decreasing
    assert (listed.own == (listed["rank"] <= 40)).all() and listed.share.sum() == pytest.approx(40)
    assert load(result.to_bytes()).decide(new).score.corr(listed.score) > 0.99
    with pytest.raises(InputError, match="between 0 and 1"):
        result.decide(new, rate=10)


def test_adverse_reasons_are_the_worst_terms_of_just_the_refused_rows(result):
    new = applicants(2, 400)
    with pytest.warns(UserWarning, match="a reason is protected: young"):
        found = result.adverse_reasons(new)
    assert found.index.tolist() == new.index[expit(log_odds(new)) < 0.6].tolist()
    every = terms(new).assign(home=log_odds(new) - terms(new).sum(axis=1))
    below = (every.mean() - every).loc[found.index]
    reasons = found.filter(like="reason_")
    for row, names in reasons.iterrows():
        sizes = below.loc[row, [name for name in names if name]].to_numpy()
        assert sizes[0] > below.loc[row].max() - 0.2 and (sizes > -0.15).all() and (np.diff(sizes) < 0.2).all()
    assert ((found.protected == "young") == (reasons == "young").any(axis=1)).all()
    assert (new.young[found.index[found.protected == "young"]] == 1).all()


def test_no_one_is_called_refused_until_the_outcome_is_named_or_by_another_model_than_the_one_that_decides(result):
    plain = quick_audit(applicants(0, 500), select="lost", models=6, explainers=["dalex"])
    with pytest.raises(InputError, match="Name the outcome"):
        plain.adverse_reasons()
    found, listed = plain.adverse_reasons(favourable="repaid"), plain.decide()
    assert (found.reason_1 != "").all() and listed.share[found.row - 1].mean() > 0.8
    with pytest.raises(InputError, match="yours cannot be asked"):
        load(result.to_bytes(rows=True)).adverse_reasons()


ROW = pd.DataFrame([{"income": 0.01, "savings": 0.01, "debt": 0.3, "noise": 0.1, "young": 0, "home": "rents"}])


def test_three_ways_differ_and_each_turns_the_decision(result):
    found = result.changes(ROW, ways=3)
    ways = [dict(zip(lines.feature, lines.to, strict=True)) for _, lines in found.groupby("way")]
    assert len({frozenset(each) for each in ways}) == 3 and "way" not in result.changes(ROW)
    assert all(expit(log_odds(ROW.assign(**each)))[0] >= 0.6 for each in ways)


def test_a_change_keeps_to_its_limits(result):
    assert result.changes(ROW, only={"debt": "up", "income": "down", "home": ["free"]}).empty
    found = result.changes(ROW, only={"income": (None, 0.4), "home": ["free"], "debt": "up"}, ways=3)
    changed = found.set_index("feature").to
    assert set(changed.index) == {"income", "home"} and changed.home == "free" and 0 < changed.income <= 0.4


@pytest.mark.parametrize(
    ("only", "cause"),
    [
        ({"young": "down"}, "cannot change"),
        ({"home": "up"}, "have no order"),
        ({"home": ["castle"]}, "cannot be 'castle'"),
        ({"debt": (2, 1)}, "lower end"),
        ({"debt": "less"}, "is a number"),
        (["debt"], "as a dict"),
    ],
)
def test_a_limit_that_cannot_be_is_named(result, only, cause):
    with pytest.raises(InputError, match=cause):
        result.changes(ROW, only=only)
