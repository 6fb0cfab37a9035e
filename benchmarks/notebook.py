"""The peer: an expert's audit of one LightGBM model, as a whole process. It imports nothing of MAMCR's.

python benchmarks/notebook.py TABLE.parquet TASK, where the target is the last column and labels are categories.
"""

import sys
import warnings

import lightgbm
import numpy as np
import pandas as pd
import shap
from sklearn.inspection import permutation_importance
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split

warnings.simplefilter("ignore")
table, is_regression = pd.read_parquet(sys.argv[1]), sys.argv[2] == "regression"
features, target = table.iloc[:, :-1], table.iloc[:, -1]
kind = lightgbm.LGBMRegressor if is_regression else lightgbm.LGBMClassifier
scoring = "r2" if is_regression else "neg_log_loss"


def fitted(rows: pd.DataFrame) -> lightgbm.LGBMModel:
    return kind(n_jobs=1, verbose=-1, random_state=0).fit(rows, target[rows.index])


def loss(model: lightgbm.LGBMModel, rows: pd.DataFrame) -> float:
    truth = target[rows.index].to_numpy()
    if is_regression:
        return float(np.mean((model.predict(rows) - truth) ** 2))
    return float(-np.log(model.predict_proba(rows)[np.arange(len(rows)), truth]).mean())


folds = list((KFold if is_regression else StratifiedKFold)(5, shuffle=True, random_state=0).split(features, target))
losses = {}
for dropped in [None, *features]:
    kept = features.drop(columns=dropped or [])
    losses[dropped] = np.mean([loss(fitted(kept.iloc[training]), kept.iloc[held_out]) for training, held_out in folds])

# shap's interventional TreeExplainer cannot follow LightGBM's splits on categories, so they become their codes.
coded = features.apply(lambda column: column.cat.codes if column.dtype == "category" else column).astype(float)
training, held_out = train_test_split(coded, random_state=0, stratify=None if is_regression else target)
model = fitted(training)
shuffled = permutation_importance(model, held_out, target[held_out.index], scoring=scoring, random_state=0)
explainer = shap.TreeExplainer(model, shap.sample(training, 100, random_state=0))
values = explainer.shap_values(coded.sample(min(1000, len(coded)), random_state=0), check_additivity=False)
print(losses, shuffled.importances_mean, np.abs(values).mean(0))
