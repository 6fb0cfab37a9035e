"""A suggested change is small, possible, and turns the decision, also in models that were not asked."""

from functools import cache

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from support.planted import labels
from support.problems import asked_about, quick_audit, smallest_change

from mamcr_core.facts.one_row import Cell


@cache
def loans(rows=3000):
    """Income matters most. `pay` nearly repeats it, and only a home's owner can have a mortgage."""
    rng = np.random.default_rng(0)
    income, debt, noise = rng.normal(size=(3, rows))
    home, sex = rng.choice(["owns", "rents"], rows), rng.choice(["f", "m"], rows)
    mortgage = np.where((home == "owns") & (rng.random(rows) < 0.5), "yes", "no")
    logit = 2 * income - 0.7 * debt + 2 * (sex == "m") + 1.5 * (mortgage == "yes") - 1.4
    numbers = {"income": 50 + 10 * income, "pay": 4 + income + rng.normal(size=rows) / 10, "debt": debt, "noise": noise}
    return pd.DataFrame(numbers).round(2).assign(home=home, mortgage=mortgage, sex=sex, y=labels(logit, rng))


@cache
def audited(seed=0):
    return quick_audit(loans(), protected="sex", explainers=["dalex"], models=40, splits=None, seed=seed)


def changed(result, place, **options):
    found = result.changes(place + 1, **options)
    return found, loans().iloc[[place]].assign(**dict(zip(found.feature, found.to, strict=True)))


def test_changes_hold_in_the_good_models_of_another_seed():
    result, other, held = audited(), audited(1), []
    listed = result.decide()
    for place in listed.index[listed.selected_by != "some"][:25]:
        found, row = changed(result, place)
        if len(found):
            turned = abs(result.decide(row).share.iloc[0] - listed.share[place])
            assert turned >= 0.9 and np.isclose(turned, found.share[0])
            assert not {"sex", "noise"} & set(found.feature)
            assert (row.home.iloc[0], row.mortgage.iloc[0]) != ("rents", "yes")
            assert abs((row.income.iloc[0] - 50) / 10 - (row.pay.iloc[0] - 4)) < 1
            held.append(abs(other.decide(row).share.iloc[0] - listed.share[place]))
    assert len(held) >= 20 and np.mean(held) >= 0.9


def test_a_change_counts_only_the_models_that_it_turns():
    result = audited()
    listed = result.decide()
    for place in listed.index[listed.share.between(0.3, 0.7)][:4]:
        panel, row = asked_about(result, int(place) + 1)
        fact, (found, cells) = smallest_change(result, row.position + 1).fact, changed(result, place)
        before, after = (
            np.array([result.model(fit.name).decide(each)[0] for fit in panel.fits])
            for each in (loans().iloc[[place]], cells)
        )
        to_turn = before == fact.is_selected
        assert 0.5 <= to_turn.mean() <= 0.7 and fact.models == to_turn.sum()
        assert fact.turned == (after != before)[to_turn].sum() >= 0.9 * fact.models
        assert found.share[0] == fact.estimate.value == fact.turned / fact.models
        assert (after != fact.is_selected).mean() >= 0.9


def test_a_change_is_stated_with_the_values_names_and_listed_with_the_tables_own():
    rng = np.random.default_rng(0)
    member, noise = rng.integers(2, size=400), rng.normal(size=400)
    result = quick_audit(
        pd.DataFrame({"member": member, "noise": noise, "y": labels(6 * member - 3, rng)}),
        models=5,
        explainers=["dalex"],
    )
    found = smallest_change(result, int(result.decide().share.idxmax()) + 1)
    assert found.fact.steps == ((Cell("member", "yes", is_label=True), Cell("member", "no", is_label=True)),)
    assert found.frame[["from", "to"]].astype(float).to_numpy().tolist() == [[1, 0]]


def test_a_row_near_the_edge_needs_a_small_change_and_a_fixed_one_has_none():
    result = audited()
    listed = result.decide()
    place = listed.index[listed.share.between(0.2, 0.4)][0]
    found, row = changed(result, place, fixed=["home", "mortgage", "income", "pay"])
    assert list(found.feature) == ["debt"] and 0 < loans().debt[place] - row.debt.iloc[0] < 1.5
    assert result.changes(int(loans().income.idxmin()) + 1, fixed=["income", "pay"]).empty


def test_the_change_turns_the_users_model_too():
    frame, columns = loans(), ["income", "debt"]
    model = LogisticRegression().fit(frame[columns][:2000], frame.y[:2000])
    result = quick_audit(frame[:2000], model=model, held_out=frame[2000:], explainers=["dalex"], models=20, splits=None)
    turned = 0
    for place in range(12):
        found, row = changed(result, place)
        turned += model.predict(row[columns])[0] != model.predict(frame[columns])[place]
        assert found.empty or model.predict(row[columns])[0] != model.predict(frame[columns])[place]
    assert turned >= 10
