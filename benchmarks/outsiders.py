"""Good models that other libraries fit, judged and explained on an audit's own folds."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import lightgbm
import numpy as np
import xgboost
from sklearn.linear_model import ElasticNet, LogisticRegression

from mamcr_core import Audit
from mamcr_core.consensus.merge import merge
from mamcr_core.evaluation.rows import Examples, Rows
from mamcr_core.explainers.registry import explain
from mamcr_core.explainers.subjects import subject_of
from mamcr_core.models.base import ModelClass, Recipe
from mamcr_core.models.fitted import Model
from mamcr_core.rashomon.problem import Problem

TRIES, KEPT = 14, 4  # of each library


@dataclass
class Fitted(Model):
    estimator: Any
    columns: np.ndarray

    def predict(self, rows: Rows) -> np.ndarray:
        design = rows.design[:, self.columns]
        if not hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict(design).astype(float)[:, None]
        chances = self.estimator.predict_proba(design).astype(float)
        return chances[:, 1:] if chances.shape[1] == 2 else chances


class Library(ModelClass):
    """The models of another library. A recipe's seed draws their settings."""

    coalition_budget = 250_000

    def __init__(self, name: str) -> None:
        self.name = name

    def fit(self, training: Examples, recipe: Recipe) -> Model:
        rng, columns = np.random.default_rng(recipe.seed), training.encoder.columns_without(recipe.without)
        is_quantity, features = training.task == "regression", len(training.encoder.features)
        favour = rng.uniform(0.2, 1, features) ** rng.integers(2)  # half of the boosters penalise features
        favour, rows = favour[training.encoder.owner[columns]], len(training)
        depth, rate = int(rng.integers(1, 4 if rows < 1000 else 8)), rng.uniform(0.05, 0.15)
        trees = {"learning_rate": rate, "n_estimators": int(rng.uniform(4, 16) / rate), "random_state": recipe.seed}
        trees |= {"colsample_bytree": rng.uniform(0.3, 1), "subsample": rng.uniform(0.6, 1), "n_jobs": 1}
        if self.name == "lightgbm":
            kind = lightgbm.LGBMRegressor if is_quantity else lightgbm.LGBMClassifier
            estimator = kind(**trees, num_leaves=2**depth, subsample_freq=1, feature_contri=list(favour), verbose=-1)
        elif self.name == "xgboost":
            kind = xgboost.XGBRegressor if is_quantity else xgboost.XGBClassifier
            estimator = kind(
                **trees, max_depth=depth, max_bin=64, reg_lambda=10 ** rng.uniform(0, 1.5), feature_weights=favour
            )
        elif is_quantity:
            estimator = ElasticNet(
                alpha=training.target.std() * 10 ** rng.uniform(-3.5, -1), l1_ratio=rng.choice([0.99, 1])
            )
        else:
            lasso = {"l1_ratio": 1, "solver": "liblinear"} if training.n_classes == 2 and rng.integers(2) else {}
            estimator = LogisticRegression(C=10 ** rng.uniform(-2, 2), random_state=0, **lasso)
        with warnings.catch_warnings(action="ignore"):
            return Fitted(
                estimator.fit(training.design[:, columns], training.target, sample_weight=training.weights), columns
            )


def outsiders_theta(audit: Audit) -> np.ndarray:
    """Gives the θ of (good outsiders, features). Each is judged in one CV repeat, and explained in one split."""
    assert audit.problem
    classes = {name: Library(name) for name in ("lightgbm", "xgboost", "scikit-learn")}
    problem, evidence, raw = replace(audit.problem, model_classes=dict(classes)), audit.evidence, []
    splits = problem.plan.cv_repeat(0)
    best = np.mean([evidence.splits[split].reference_score for split in splits])
    for name in classes:
        good = (seed for seed in range(TRIES) if _score(problem, name, seed) >= (1 - audit.lens.epsilon) * best)
        for _, seed in zip(range(KEPT), good, strict=False):
            folds = problem.in_folds(Recipe(name, split=splits[seed % len(splits)], seed=seed))
            subjects = [subject_of(problem, recipe) for recipe in folds]
            raw.append(np.mean([[explain(each, method) for method in evidence.explainers] for each in subjects], 0))
    return merge(np.array(raw)).theta if raw else np.empty((0, problem.n_features))


def _score(problem: Problem, name: str, seed: int) -> float:
    recipes = (Recipe(name, split=split, seed=seed) for split in problem.plan.cv_repeat(0))
    return float(
        np.mean([problem.score(each.split, problem.predictions(each.split, problem.models(each))) for each in recipes])
    )
