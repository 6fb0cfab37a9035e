"""Models that were fed in ways that their files hardly tell: their own predictions, or a refusal with the cause."""

from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score, root_mean_squared_error
from sklearn.model_selection import GridSearchCV
from support.planted import labels

from mamcr_core import InputError
from mamcr_core.catalogue import own_model as say
from mamcr_core.facts.own_model import OwnScores
from mamcr_core.questions.own_model import answer, feeding
from mamcr_core.questions.own_model.feeding import check_model
from mamcr_core.questions.own_model.model_files import read_model

lightgbm, xgboost = pytest.importorskip("lightgbm"), pytest.importorskip("xgboost")
SMALL = {"n_estimators": 20, "n_jobs": 1, "verbosity": 0}
LGBM = SMALL | {"verbosity": -1, "min_data_per_group": 5}


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    x, z, city = rng.normal(size=700).round(3), rng.integers(4, size=700), rng.choice(["Kyiv", "Oslo", "Rome"], 700)
    y = labels(x + 2 * (z == 2) - (city == "Oslo"), rng)
    return pd.DataFrame({"x": x, "z": z, "city": pd.Categorical(city), "y": y})


def predictions(brought):
    return brought.ask(check_model)[0][:, 0]


def notes(brought):
    return brought.ask(lambda problem, own: own.own_class.notes)


def fitted(model, frame, **options):
    return model.fit(frame.drop(columns="y")[:500], frame.y[:500], **options)


def assert_its_own(found, model, frame):
    cells = frame.drop(columns="y")
    theirs = model.predict_proba(cells)[:, 1] if hasattr(model, "predict_proba") else model.predict(cells)
    np.testing.assert_allclose(predictions(found), theirs, atol=1e-6)


def bare(model):
    return read_model(bytes(model.get_booster().save_raw())).load()


@pytest.mark.parametrize("codes", [lambda z: z, lambda z: pd.Categorical(10 * z + 10, ordered=True)])
def test_lightgbm_with_categories_of_two_kinds(frame, feed, codes):
    frame = frame.assign(z=codes(frame.z))
    model = fitted(lightgbm.LGBMClassifier(**LGBM), frame, categorical_feature=["z", "city"])
    assert_its_own(feed(frame, model.booster_), model, frame)


@pytest.mark.parametrize("name", ["a b", " pad ", "a\tb"])
def test_lightgbms_spelling_of_a_name_is_undone_also_in_a_search(frame, feed, name):
    frame = frame.rename(columns={"x": name})
    model = fitted(GridSearchCV(lightgbm.LGBMClassifier(**LGBM), {"num_leaves": [4, 8]}, cv=2), frame)
    assert_its_own(feed(frame, model), model, frame)


def test_the_usual_scores_stand_beside_skill(frame, place):
    model, cells, truth = fitted(lightgbm.LGBMClassifier(**LGBM), frame), frame.iloc[500:, :3], frame.y[500:]
    found, chances = place(frame, model, splits=None), model.predict_proba(cells)[:, 1]
    (stated,) = (fact for fact in answer.facts(found.findings) if isinstance(fact, OwnScores))
    theirs = {
        "skill": found.summary["own_score"],
        "ROC AUC": roc_auc_score(truth, chances),
        "log loss": log_loss(truth, chances),
    }
    assert {label: its for label, its, _ in stated.scores} == pytest.approx(theirs, abs=1e-6) and stated.rows == 200


@pytest.mark.parametrize(
    "model",
    [
        xgboost.XGBRegressor(objective="reg:logistic", enable_categorical=True, **SMALL),
        lightgbm.LGBMRegressor(objective="cross_entropy", **LGBM),
        lightgbm.LGBMRegressor(objective=lambda truth, guess: (guess - truth, np.ones(len(truth))), **LGBM),
    ],
)
def test_a_share_and_a_custom_objective_are_regressions(frame, place, model):
    frame = frame.assign(y=1 / (1 + np.exp(-frame.x - frame.y - np.random.default_rng(0).normal(size=700))))
    found = place(frame, fitted(model, frame))
    np.testing.assert_allclose(found.problem.own[:, 0], model.predict(frame.iloc[:, :3]), atol=1e-6)
    error = root_mean_squared_error(frame.y[500:], model.predict(frame.iloc[500:, :3]))
    assert found.evidence.own_model.usual_scores["RMSE"][0] == pytest.approx(error, abs=1e-6)


def test_a_hinge_gives_no_probabilities(frame, place):
    model = fitted(xgboost.XGBClassifier(objective="binary:hinge", enable_categorical=True, **SMALL), frame)
    found = place(frame, bare(model))
    assert 0.05 < found.problem.own.min() < found.problem.own.max() < 0.95
    assert found.evidence.own_model.notes == (say.NO_PROBABILITIES,)


def test_what_was_a_blank_to_xgboost_is_used_or_asked_for(frame, feed):
    frame = frame.assign(x=frame.x.mask((frame.y == 1) & (frame.index % 3 == 0), -999)).drop(columns="city")
    model = fitted(xgboost.XGBClassifier(missing=-999, **SMALL), frame)
    assert_its_own(feed(frame, model), model, frame)
    with pytest.raises(InputError, match=r"taken -999 for a blank.*--scores"):
        feed(frame, bare(model))
    frame = frame.assign(x=frame.x.replace(-999, 0))
    model = xgboost.XGBClassifier(**SMALL).fit(sparse.csr_matrix(frame[["x", "z"]][:500]), frame.y[:500])
    with pytest.raises(InputError, match=r"taken 0 for a blank.*--scores"):
        feed(frame, model)


def test_xgboost_on_an_array_of_codes(frame, feed):
    frame = frame.drop(columns="city")
    model = xgboost.XGBClassifier(feature_types=["q", "c"], enable_categorical=True, **SMALL)
    found = feed(frame, bare(model.fit(frame[["x", "z"]].to_numpy()[:500], frame.y[:500])))
    assert predictions(found) == pytest.approx(model.predict_proba(frame[["x", "z"]].to_numpy())[:, 1], abs=1e-6)


def test_a_bare_booster_says_which_rounds_it_uses(frame, feed):
    cells, truth = frame[["x", "z"]], frame.y
    watched = [(xgboost.DMatrix(cells[400:500], truth[400:500]), "watched")]
    settings = {"objective": "binary:logistic", "nthread": 1}
    booster = xgboost.train(
        settings,
        xgboost.DMatrix(cells[:400], truth[:400]),
        99,
        evals=watched,
        early_stopping_rounds=9,
        verbose_eval=False,
    )
    found = feed(frame, booster)
    assert predictions(found) == pytest.approx(booster.predict(xgboost.DMatrix(cells)), abs=1e-6)
    assert notes(found) == [say.all_rounds_used(booster.num_boosted_rounds(), booster.best_iteration + 1)]


def test_an_offset_is_asked_for(frame, place, monkeypatch):
    rng = np.random.default_rng(1)
    exposure = rng.uniform(5, 40, 700).round(1)
    frame = frame[["x"]].assign(exposure=exposure, y=rng.poisson(exposure * np.exp(frame.x / 2)))
    with pytest.raises(InputError, match=r"need an offset.*--scores"):
        place(
            frame, fitted(lightgbm.LGBMRegressor(objective="poisson", **LGBM), frame, init_score=np.log(exposure[:500]))
        )
    # XGBoost puts the mean in the offset's place, so that nothing shows it.
    model = fitted(xgboost.XGBRegressor(objective="count:poisson", **SMALL), frame, base_margin=np.log(exposure[:500]))
    monkeypatch.setattr(feeding, "check_booster", check := Mock(wraps=feeding.check_booster))
    assert place(frame, model).evidence.own_model.notes == (say.NO_OFFSET,) and check.call_count == 1


def test_a_class_that_the_audit_left_out_is_no_stranger(frame, feed):
    frame = frame.drop(columns="city").assign(y=np.where(frame.index < 2, 7, frame.y))
    model = fitted(LogisticRegression(), frame)
    chances = model.predict_proba(frame[["x", "z"]])[2:, :2]
    assert predictions(feed(frame, model)) == pytest.approx(chances[:, 1] / chances.sum(1))


class Overconfident(LogisticRegression):
    def predict_proba(self, cells):
        return 3 * super().predict_proba(cells)


def test_what_is_refused_is_refused_before_any_work(frame, place):
    frame, stages = frame.drop(columns="city"), []
    with pytest.raises(InputError, match="does not add up to 1"):
        place(frame, fitted(Overconfident(), frame), progress=stages.append)
    assert not stages
    whole = fitted(lightgbm.LGBMClassifier(**LGBM), frame).booster_.model_to_string().encode()
    with pytest.raises(InputError, match="cut off before its end"):
        read_model(whole[: len(whole) // 2])


def test_labels_that_only_a_leading_space_parts_are_not_mixed_up(frame, feed):
    frame = frame.assign(city=frame.city.cat.rename_categories({"Kyiv": " Oslo"}))
    with pytest.raises(InputError, match="by a leading space alone"):
        feed(frame, fitted(lightgbm.LGBMClassifier(**LGBM), frame))
