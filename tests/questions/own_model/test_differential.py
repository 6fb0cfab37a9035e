"""Over random column types, formats, libraries and objectives, our predictions are the model's own."""

import re
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, StandardScaler
from support.column_types import FORMATS, TYPES, read_again, saved, typed_table
from support.problems import TASKS

from mamcr_core.data.reading import ReadOptions, read_with_fitting
from mamcr_core.evaluation.rows import Rows
from mamcr_core.keywords import table_of
from mamcr_core.questions.own_model.feeding import check_model
from mamcr_core.questions.own_model.model_files import read_model

lightgbm, xgboost = pytest.importorskip("lightgbm"), pytest.importorskip("xgboost")
TRAINING = 350
OBJECTIVES = [
    *(("sklearn", name, "binary") for name in ("linear", "forest", "boosting")),
    *(("sklearn", name, task) for name in ("linear", "boosting") for task in ("multiclass", "regression")),
    *(("lightgbm", name, "binary") for name in ("binary", "cross_entropy", "cross_entropy_lambda")),
    *(("lightgbm", name, "multiclass") for name in ("multiclass", "multiclassova")),
    *(("lightgbm", name, "regression") for name in ("regression", "huber", "poisson", "tweedie", "gamma")),
    *(("xgboost", name, "binary") for name in ("binary:logistic", "binary:logitraw", "reg:logistic")),
    *(("xgboost", name, "multiclass") for name in ("multi:softprob", "multi:softmax")),
    *(("xgboost", name, "regression") for name in ("reg:squarederror", "count:poisson", "reg:gamma")),
    *((library, "", task) for library in ("catboost", "onnx", "function") for task in TASKS),
]


def for_boosters(frame):
    """What their owners must do first: truth values become numbers, and text categories."""
    truths = [name for name in frame if "bool" in name and frame[name].dtype == object]
    frame = frame.astype(dict.fromkeys(truths, float))
    return frame.astype(dict.fromkeys(frame.select_dtypes(["object", "string"]), "category"))


def in_scikit_learn(name, task, cells, target):
    if name == "boosting":
        cells = for_boosters(cells)
        model = (HistGradientBoostingRegressor if task == "regression" else HistGradientBoostingClassifier)(max_iter=8)
    else:
        dates, numbers = (list(cells.select_dtypes(kind)) for kind in ("datetime", "number"))
        rest = [each for each in cells if each not in dates + numbers and each != "nullable bool"]
        numbers = [each for each in cells if each not in dates + rest]
        coded = OrdinalEncoder(encoded_missing_value=-1) if name == "forest" else OneHotEncoder()
        days = FunctionTransformer(lambda frame: frame.apply(lambda column: column.dt.dayofyear / 100))
        steps = (coded, rest), (make_pipeline(SimpleImputer(), StandardScaler()), numbers), (days, dates)
        last = Ridge() if task == "regression" else LogisticRegression()
        model = make_pipeline(make_column_transformer(*steps), RandomForestClassifier(5) if name == "forest" else last)
    model.fit(cells[:TRAINING], target[:TRAINING])
    return model, model.predict(cells) if task == "regression" else model.predict_proba(cells)


def in_lightgbm(name, task, cells, target):
    cells, settings = (
        for_boosters(cells),
        {"objective": name, "verbosity": -1, "num_threads": 1, "min_data_per_group": 5},
    )
    settings |= {"num_class": 3} if task == "multiclass" else {}
    booster = lightgbm.train(settings, lightgbm.Dataset(cells[:TRAINING], target[:TRAINING]), 8)
    outputs = booster.predict(cells)
    outputs = 1 - np.exp(-outputs) if name == "cross_entropy_lambda" else outputs
    outputs = outputs / outputs.sum(1, keepdims=True) if name == "multiclassova" else outputs
    return read_model(booster.model_to_string().encode()).load(), outputs


def in_xgboost(name, task, cells, target):
    cells, settings = for_boosters(cells), {"objective": name, "nthread": 1}
    settings |= {"num_class": 3} if task == "multiclass" else {}
    booster = xgboost.train(settings, xgboost.DMatrix(cells[:TRAINING], target[:TRAINING], enable_categorical=True), 8)
    link = {"binary:logitraw": expit, "multi:softmax": lambda margins: softmax(margins, 1)}.get(name)
    outputs = booster.predict(xgboost.DMatrix(cells, enable_categorical=True), output_margin=link is not None)
    return read_model(bytes(booster.save_raw())).load(), link(outputs) if link else outputs


def in_catboost(name, task, cells, target):
    catboost, cells = pytest.importorskip("catboost"), for_boosters(cells)
    labelled = [each for each in cells.select_dtypes("category") if cells[each].notna().all()]
    cells = cells[[*labelled, *cells.select_dtypes(["number", "bool"])]]
    cells = cells.astype({each: float for each in cells if each not in labelled})
    kind = catboost.CatBoostRegressor if task == "regression" else catboost.CatBoostClassifier
    model = kind(8, cat_features=labelled, thread_count=1, verbose=False, allow_writing_files=False)
    model.fit(cells[:TRAINING], target[:TRAINING])
    with TemporaryDirectory() as folder:
        model.save_model(path := Path(folder, "model.cbm"))
        return read_model(path).load(), model.predict(cells) if task == "regression" else model.predict_proba(cells)


def in_onnx(name, task, cells, target):
    """An input for each column, and for two classes the chances as a list of dicts."""
    skl2onnx = pytest.importorskip("skl2onnx")
    numbers = cells.select_dtypes("number").astype(float)
    texts = [each for each in ("text", "non-ASCII", "ordered labels") if each in cells]
    cells = numbers.join(cells[texts].astype(str).astype(object)).rename(columns=lambda it: re.sub(r"\W", "_", it))
    count = numbers.shape[1]
    scaled = make_pipeline(SimpleImputer(), StandardScaler()), list(cells)[:count]
    model = make_pipeline(
        make_column_transformer(scaled, (OneHotEncoder(sparse_output=False), list(cells)[count:])),
        Ridge() if task == "regression" else LogisticRegression(),
    ).fit(cells[:TRAINING], target[:TRAINING])
    types = skl2onnx.common.data_types
    inputs = [
        (it, (types.FloatTensorType if k < count else types.StringTensorType)([None, 1])) for k, it in enumerate(cells)
    ]
    options = {} if task != "multiclass" else {"zipmap": False}
    content = skl2onnx.convert_sklearn(model, initial_types=inputs, options=options).SerializeToString()
    return read_model(content).load(), model.predict(cells) if task == "regression" else model.predict_proba(cells)


def as_a_function(name, task, cells, target):
    model, outputs = in_scikit_learn("linear", task, cells, target)
    return model.predict if task == "regression" else model.predict_proba, outputs


@pytest.mark.parametrize("seed", range(len(FORMATS) * len(OBJECTIVES)))
@pytest.mark.usually(*(k + k % len(FORMATS) * len(OBJECTIVES) for k in range(len(OBJECTIVES))))
def test_an_ordinary_model_predicts_here_as_at_home(seed, tmp_path, adopt):
    rng, (library, objective, task) = np.random.default_rng(seed), OBJECTIVES[seed % len(OBJECTIVES)]
    form, takes_dates = FORMATS[seed // len(OBJECTIVES) % len(FORMATS)], objective in ("linear", "forest")
    frame = typed_table(rng, task, rng.choice([name for name in TYPES if takes_dates or name != "date"], 6, False))
    parts = {"all": frame, "training": frame[:TRAINING], "held": frame[TRAINING:], "new": frame[-40:].iloc[:, -2::-1]}
    whole, training, held_out, new = (saved(part, tmp_path / f"{name}.{form}") for name, part in parts.items())
    cells = read_again(whole, frame)
    fit = {"sklearn": in_scikit_learn, "lightgbm": in_lightgbm, "xgboost": in_xgboost}
    fit |= {"catboost": in_catboost, "onnx": in_onnx, "function": as_a_function}
    model, theirs = fit[library](objective, task, cells.drop(columns="y"), cells.y)
    theirs = theirs.reshape(len(frame), -1)[:, -(3 if task == "multiclass" else 1) :]

    close = dict.fromkeys(["atol", "rtol"], 1e-5 if library == "onnx" else 1e-6)  # that file has single precision
    brought = adopt(training, model=model, held_out=held_out, split_by="row")
    np.testing.assert_allclose(brought.ask(check_model)[0], theirs, **close)
    assert len(brought.problem.dataset.features) == 6
    from_features = brought.ask(lambda problem, own: own.predict(Rows(problem.dataset.values, problem.encoder)))
    if not {"spellings", "marker", "text marker"} & set(frame):  # whose cells are more than the features' values
        np.testing.assert_allclose(from_features, theirs, **close)
    on_new_rows = brought.predict(table_of(new, partial(read_with_fitting, options=ReadOptions())))
    np.testing.assert_allclose(on_new_rows, theirs[-40:], **close)
