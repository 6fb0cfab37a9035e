"""Ordinary ways to prepare a table for a model: each gets the model's own predictions, or a cure that works."""

import re

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from support.planted import labels
from support.problems import quick_audit

from mamcr_core import InputError
from mamcr_core.catalogue import own_model as say
from mamcr_core.data.samples import SAMPLES
from mamcr_core.questions.own_model.feeding import check_model
from mamcr_core.questions.own_model.model_files import read_model

lightgbm, xgboost = pytest.importorskip("lightgbm"), pytest.importorskip("xgboost")
BOOSTERS = {
    "lightgbm": lambda: lightgbm.LGBMClassifier(n_estimators=20, n_jobs=1, verbosity=-1, min_data_per_group=5),
    "xgboost": lambda: xgboost.XGBClassifier(n_estimators=20, n_jobs=1),
}


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "senior": rng.integers(2, size=700),
            "months": rng.integers(72, size=700),
            "charge": rng.normal(60, 20, 700).round(2),
            "pay by": rng.choice(["Bank (auto)", "Cheque", "None", "Card, <5"], 700),
            "tier": rng.integers(1, 4, 700),
        }
    )
    signal = frame.senior - frame.months / 18 + frame.charge / 30 + 2 * (frame["pay by"] == "None") - (frame.tier == 2)
    return frame.assign(y=labels(signal, rng))


def assert_its_own(found, model, inputs):
    np.testing.assert_allclose(found.problem.own[:, 0], model.predict_proba(inputs)[:, 1], atol=1e-6)


def assert_fed(brought, model, inputs):
    np.testing.assert_allclose(brought.ask(check_model)[0][:, 0], model.predict_proba(inputs)[:, 1], atol=1e-6)


def own_file(model):
    is_lightgbm = hasattr(model, "booster_")
    return read_model(
        model.booster_.model_to_string().encode() if is_lightgbm else bytes(model.get_booster().save_raw())
    )


@pytest.mark.parametrize("library", BOOSTERS)
def test_a_pipeline_that_ends_in_a_booster_comes_in_skops_and_is_never_fitted(frame, place, library, in_this_process):
    encoder = make_column_transformer((OneHotEncoder(), ["pay by", "tier"]), remainder="passthrough")
    model = make_pipeline(encoder, BOOSTERS[library]()).fit(frame.iloc[:500, :-1], frame.y[:500])
    with pytest.raises(InputError, match=r"takes 10 unnamed columns.*pipeline.*skops"):
        place(frame, own_file(model[-1]).load())
    found = place(frame, read_model(skops.io.dumps(model)), explainers=["lofo", "dalex"])
    assert_its_own(found, model, frame.iloc[:, :-1])
    assert found.evidence.own_model.notes == (say.NO_REFIT,)


@pytest.mark.parametrize("options", [{}, {"drop_first": True}, {"dummy_na": True, "columns": ["pay by", "tier"]}])
@pytest.mark.parametrize("library", [*BOOSTERS, "scikit-learn"])
def test_dummies_are_made_again_from_the_tables_own_columns(frame, place, library, options):
    frame.loc[::9, "pay by"] = np.nan
    dummies = pd.get_dummies(frame.drop(columns="y"), **options).rename(columns=lambda name: re.sub("[,<]", "", name))
    model = BOOSTERS.get(library, lambda: LogisticRegression(max_iter=999))().fit(dummies[:500], frame.y[:500])
    found = place(frame, own_file(model).load() if library in BOOSTERS else model)
    assert_its_own(found, model, dummies)
    assert found.own_model.set_index("feature").theta["pay by"] > 0.1 and not found.evidence.own_model.notes
    assert found.decide(frame[:50]).own.tolist() == model.predict(dummies[:50]).astype(bool).tolist()


def test_a_dummy_that_no_row_has_is_0_and_a_made_column_is_asked_for(frame, place):
    dummies = pd.get_dummies(frame.drop(columns="y")).assign(**{"pay by_Cash": False})
    model = LogisticRegression(max_iter=999).fit(dummies[:500], frame.y[:500])
    assert_its_own(found := place(frame, model), model, dummies)
    assert found.evidence.own_model.notes == (say.unseen_dummies(["pay by_Cash"]),)
    for name in ("months_log", "months_2", "tier2"):
        with pytest.raises(InputError, match=f"needs '{name}', which the table does not offer"):
            place(frame, model.fit(dummies.assign(**{name: np.log1p(frame.months)})[:500], frame.y[:500]))


def test_the_rounding_of_least_squares_is_no_reliance_on_a_dummy():
    churn = pd.read_csv(SAMPLES["churn"].path).drop(columns=["customerID", "TotalCharges"])[:1500]
    dummies = pd.get_dummies(churn.drop(columns="tenure"))
    dummies.insert(12, "Contract_Weekly", False)
    model = LinearRegression().fit(dummies[:1000], churn.tenure[:1000])
    found = quick_audit(churn[:1000], "tenure", model=model, held_out=churn[1000:], models=3, explainers=["dalex"])
    np.testing.assert_allclose(found.problem.own[:, 0], model.predict(dummies), atol=1e-4)


@pytest.mark.parametrize("scale", [1, -1, 100])
@pytest.mark.parametrize("library", [*BOOSTERS, "scikit-learn"])
def test_a_made_column_that_is_named_like_a_dummy_is_not_fed_as_0(frame, feed, library, scale):
    dummies = pd.get_dummies(frame.drop(columns="y")).rename(columns=lambda name: re.sub("[,<]", "", name))
    dummies.insert(0, "pay by_Cash", False)
    model = BOOSTERS.get(library, lambda: LogisticRegression(max_iter=999))().fit(dummies[:500], frame.y[:500])
    assert_fed(feed(frame, own_file(model).load() if library in BOOSTERS else model), model, dummies)
    dummies.insert(0, "pay by_rate", scale * frame.groupby("pay by").y.transform("mean"))
    model.fit(dummies[:500], frame.y[:500])
    with pytest.raises(InputError, match=r"needs 'pay.by_rate', which the table does not offer"):
        feed(frame, own_file(model).load() if library in BOOSTERS else model)


class NamesLikeCatBoost:
    """CatBoost's models keep their names under this attribute, and count no columns once loaded from a file."""

    n_features_in_ = 0

    def __init__(self, cells, target):
        self.feature_names_, self.inner = list(cells), LogisticRegression().fit(cells.to_numpy(), target)
        self.classes_ = self.inner.classes_

    def predict(self, cells):
        return self.inner.predict(np.asarray(cells))

    def predict_proba(self, cells):
        return self.inner.predict_proba(np.asarray(cells))


def test_columns_go_by_the_models_names_and_not_by_the_tables_order(frame, feed):
    cells = frame[["months", "charge", "senior"]]
    model = NamesLikeCatBoost(cells[:500], frame.y[:500])
    assert_fed(feed(frame, model), model, cells)


@pytest.mark.parametrize("make", [LogisticRegression, *BOOSTERS.values()])
def test_a_model_without_names_is_refused_until_the_order_is_its_own(frame, place, make):
    order = ["months", "charge", "senior"]
    model = make().fit(frame[order][:500].to_numpy(), frame.y[:500])
    with pytest.raises(InputError, match="Put the table's columns in the order in which it was fitted"):
        place(frame[["senior", "months", "charge", "y"]], model)
    assert_its_own(found := place(frame[[*order, "y"]], model), model, frame[order].to_numpy())
    assert found.evidence.own_model.notes == (say.columns_by_order(order),)


@pytest.mark.parametrize("seed", range(3))
def test_a_booster_with_heavy_positives_is_not_taken_for_a_sparse_one(seed, adopt):
    churn = pd.read_csv(SAMPLES["churn"].path).drop(columns=["customerID", "TotalCharges"])
    thinned = pd.concat([churn[churn.Churn == "No"], churn[churn.Churn == "Yes"].sample(270, random_state=seed)])
    thinned = thinned.sample(frac=1, random_state=seed, ignore_index=True)
    dummies = pd.get_dummies(thinned.drop(columns="Churn"))
    model = xgboost.XGBClassifier(scale_pos_weight=19, max_depth=3, learning_rate=0.1, n_jobs=1)
    model.fit(dummies[:4000], thinned.Churn[:4000] == "Yes")
    assert_fed(adopt(thinned[:4000], target="Churn", model=model, held_out=thinned[4000:]), model, dummies)


def test_lightgbms_file_says_which_of_like_columns_is_the_category(frame, feed):
    rng = np.random.default_rng(1)
    answer = pd.Series(rng.choice([True, False, None], 700)).astype("category")
    cells = pd.DataFrame({"answer": answer, "flag": frame.senior > 0, "band": pd.Categorical(rng.integers(1, 5, 700))})
    target = labels(np.where(answer.isna(), -1, 2 * answer.isin([True])) + cells.flag - 2 * (cells.band == 2), rng)
    model = BOOSTERS["lightgbm"]().fit(cells[:500], target[:500])
    for given in (model, own_file(model).load()):
        assert_fed(feed(cells.assign(y=target), given), model, cells)


def test_a_hazard_ratio_is_no_prediction(frame, feed):
    frame = frame[["months", "charge"]].assign(y=1 + frame.months * np.random.default_rng(0).exponential(size=700))
    model = xgboost.XGBRegressor(objective="survival:cox", n_estimators=5).fit(frame.iloc[:500, :2], frame.y[:500])
    with pytest.raises(InputError, match="gives a hazard ratio"):
        feed(frame, model)
