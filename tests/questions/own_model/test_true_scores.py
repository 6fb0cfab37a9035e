"""Our figure for the user's model equals their own, however they read their file and whatever they fitted."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, log_loss, r2_score
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, SplineTransformer
from support.planted import labels, mixed
from support.problems import quick_audit

from mamcr_core import InputError, load
from mamcr_core.catalogue import own_model as say
from mamcr_core.facts.own_model import Miscalibration, OwnNote
from mamcr_core.findings.placement import placement
from mamcr_core.questions.own_model import answer, model_files
from mamcr_core.questions.own_model.model_files import read_model

QUICK = {"models": 4, "explainers": ["dalex"], "splits": None}


def placed(tmp_path, text, model, **options):
    header, *lines = text.splitlines()
    for name, part in (("a.csv", lines[:600]), ("b.csv", lines[600:])):
        (tmp_path / name).write_text("\n".join([header, *part]))
    return quick_audit(tmp_path / "a.csv", model=model, held_out=tmp_path / "b.csv", **QUICK | options)


def sides(frame):
    *names, target = frame
    return frame[names][:600], frame[target][:600], frame[names][600:], frame[target][600:]


def pipeline():
    text, numbers = (make_column_selector(**{side: "number"}) for side in ("dtype_exclude", "dtype_include"))
    columns = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), text), (SimpleImputer(), numbers))
    return make_pipeline(columns, LogisticRegression())


@pytest.mark.parametrize("separator", [",", ", "])
@pytest.mark.parametrize("reading", [{}, {"keep_default_na": False}, {"na_values": "?", "skipinitialspace": True}])
def test_it_gets_the_cells_that_it_learnt(tmp_path, separator, reading):
    rng = np.random.default_rng(0)
    job, vessels = rng.choice(["?", "None", "-", "clerk", "Clerk"], 900), rng.choice(["0", "1", "2", "?"], 900)
    x = rng.normal(size=900).round(2)
    y = labels(3 * np.isin(job, ["?", "Clerk"]) - 2 * (job == "None") + 2 * (vessels == "2") + x - 1, rng)
    lines = [("x", "job", "vessels", "y"), *zip(x, job, vessels, y, strict=True)]
    text = "\n".join(separator.join(map(str, line)) for line in lines)
    known, truth, new, outcome = sides(pd.read_csv(io.StringIO(text), **reading))
    model = pipeline().fit(known, truth)
    found = placed(tmp_path, text, model, metric="log_loss")
    assert found.summary["own_score"] == pytest.approx(log_loss(outcome, model.predict_proba(new)))
    assert not found.evidence.own_model.notes


@pytest.mark.filterwarnings("ignore::mamcr_core.InputWarning")
def test_cells_that_its_encoders_do_not_know_are_counted(tmp_path):
    frame = mixed(rows=900)
    frame.loc[700:706, "colour"] = "mauve"
    found = placed(tmp_path, frame.to_csv(index=False), pipeline().fit(*sides(frame)[:2]))
    assert found.evidence.own_model.notes == (say.unknown_cells({"colour": 7}),)


def test_its_own_threshold_counts_and_it_votes_on_a_row(tmp_path):
    frame = mixed(rows=900)
    known, truth, new, outcome = sides(frame)
    model = FixedThresholdClassifier(pipeline(), threshold=0.2).fit(known, truth)
    found = load(placed(tmp_path, frame.to_csv(index=False), model, metric="f1").to_bytes(rows=True))
    assert found.summary["own_score"] == pytest.approx(f1_score(outcome, model.predict(new), pos_label="yes"))
    assert found.evidence.rule.rate == pytest.approx((model.predict(new) == "yes").mean())
    assert found.evidence.rule.own_cutoff == pytest.approx(0.2, abs=0.005)
    assert 0 < found.reversals.reversed[0] < 0.1
    assert found.decide().own.tolist() == (model.predict(frame) == "yes").tolist()
    assert all(curve.own is not None for effect in found.findings.effects.values() for curve in effect.curves)


@pytest.mark.parametrize(
    "make",
    [
        lambda: GridSearchCV(pipeline(), {"logisticregression__C": [0.1, 1]}, scoring="roc_auc"),
        lambda: make_pipeline(make_column_transformer((SplineTransformer(), ["size"])), LogisticRegression()),
        lambda: HistGradientBoostingClassifier(max_iter=20),
    ],
)
def test_searches_splines_and_categorical_boosting_come_in_skops(tmp_path, make):
    frame = mixed(rows=900).astype({"colour": "category"})
    known, truth, new, outcome = sides(frame)
    model = make().fit(known, truth)
    found = placed(tmp_path, frame.to_csv(index=False), read_model(skops.io.dumps(model)).load(), metric="log_loss")
    assert found.summary["own_score"] == pytest.approx(log_loss(outcome, model.predict_proba(new)))


@pytest.mark.parametrize(
    ("saved", "cure"), [("1.6.0rc1", "pip install scikit-learn==1.6.0rc1"), ("1.3.2", "fit it again")]
)
def test_a_file_from_another_scikit_learn_names_both_versions_and_the_cure(tmp_path, saved, cure, in_this_process):
    frame = mixed(rows=900)
    source, older = zipfile.ZipFile(io.BytesIO(skops.io.dumps(pipeline().fit(*sides(frame)[:2])))), io.BytesIO()
    here = model_files.version("scikit-learn")
    with zipfile.ZipFile(older, "w") as archive:
        for name in source.namelist():
            content = source.read(name).replace(json.dumps(f'"{here}"').encode(), json.dumps(f'"{saved}"').encode())
            archive.writestr(name, content.replace(b'"coef_"', b'"old_coef_"'))
    with pytest.raises(InputError, match=f"saved with scikit-learn {saved}, and is run here with {here}.*{cure}"):
        placed(tmp_path, frame.to_csv(index=False), read_model(older.getvalue()))


@pytest.mark.parametrize(("task", "in_a_file"), [("binary", True), ("multiclass", False), ("regression", False)])
@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
@pytest.mark.usually(0)
def test_boosters_are_placed(tmp_path, library, task, in_a_file):
    boosting = pytest.importorskip(library)
    frame = mixed(task, rows=900).astype({"colour": "category"}).rename(columns={"size": "shoe size"})
    known, truth, new, outcome = sides(frame if task == "regression" else frame.assign(y=pd.factorize(frame.y)[0]))
    kind = {"lightgbm": "LGBM", "xgboost": "XGB"}[library] + ("Regressor" if task == "regression" else "Classifier")
    settings = {"n_estimators": 15, "n_jobs": 1, "verbosity": 0, "enable_categorical": True}
    model = getattr(boosting, kind)(**settings).fit(known, truth)
    booster = model.booster_ if library == "lightgbm" else model.get_booster()
    if in_a_file:
        booster.save_model(booster := tmp_path / "model.ubj")
    found = placed(tmp_path, frame.to_csv(index=False), booster, metric=None if task == "regression" else "log_loss")
    theirs = (
        r2_score(outcome, model.predict(new)) if task == "regression" else log_loss(outcome, model.predict_proba(new))
    )
    assert found.summary["own_score"] == pytest.approx(theirs, abs=1e-6)
    assert found.own_model.set_index("feature").theta.idxmax() == "shoe size"


def test_a_boosters_file_without_its_library_names_the_extra(monkeypatch):
    monkeypatch.setattr(model_files, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"needs lightgbm.*\[boosters\]"):
        read_model(b"tree\nversion=v4\nend of trees\n")


def scored(change):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 2600))
    frame = pd.DataFrame({"a": a, "b": b, "group": np.where(a > 0.5, "p", "q"), "y": labels(2 * a - b, rng)})
    return frame.assign(score=change(1 / (1 + np.exp(b - 2 * a))))


@pytest.mark.parametrize(
    ("change", "notes", "is_calibrated"),
    [
        (lambda p: p, [], True),
        (lambda p: 1 - p, [say.scores_fall("yes")], True),
        (lambda p: 600 + 40 * np.log(p / (1 - p)), [say.scores_are_no_chances("yes")], True),
        (lambda p: p**4 / (p**4 + (1 - p) ** 4), [], False),
    ],
)
def test_a_column_of_scores_is_enough(change, notes, is_calibrated):
    frame = scored(change)
    found = quick_audit(frame, scores="score", protected="group", metric="log_loss", **QUICK)
    standing, *stated = answer.facts(found.findings)
    assert [fact.text for fact in stated if isinstance(fact, OwnNote)] == notes and "score" not in found.verdicts
    assert (standing.rank in ("level", "ahead")) == is_calibrated == placement(found.findings).member
    assert any(isinstance(fact, Miscalibration) and fact.would_be_good for fact in stated) != is_calibrated
    assert found.alternatives.origin[0] == "own" and found.reversals.reversed[0] < 0.05
    if is_calibrated and not notes:
        assert found.summary["own_score"] == pytest.approx(log_loss(frame.y, frame.score))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda p: np.where(p > 0.5, "high", "low"), "'score' are not numbers"),
        (lambda p: np.where(np.arange(len(p)) == 6, np.nan, p), "in 1 row, starting at row 7"),
    ],
)
def test_scores_that_are_no_numbers_are_named(change, cause):
    with pytest.raises(InputError, match=cause):
        quick_audit(scored(change), scores="score", **QUICK)
