import io
import pickle

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.svm import LinearSVC
from support.facts import facts
from support.planted import mixed
from support.problems import TASKS, quick_audit

from mamcr_core import InputError, load
from mamcr_core.catalogue import own_model as say
from mamcr_core.cli import main
from mamcr_core.facts.own_model import RelianceOutside
from mamcr_core.findings.placement import placement
from mamcr_core.questions.own_model.model_files import read_model


def fitted(training, estimator=None, numbers=("size", "weight", "noise"), target=None):
    columns = make_column_transformer((OneHotEncoder(), ["colour"]), (SimpleImputer(), list(numbers)))
    pipeline = make_pipeline(columns, LogisticRegression() if estimator is None else estimator)
    return pipeline.fit(training.drop(columns="y"), training.y if target is None else target)


def parts(task="binary"):
    frame = mixed(task, rows=1200).assign(customer_id=np.arange(1200))
    return frame[:800], frame[800:]


@pytest.mark.parametrize("task", TASKS)
def test_an_ordinary_pipeline_is_a_member_and_lies_inside_the_ranges(task):
    training, held_out = parts(task)
    model = fitted(training, Ridge() if task == "regression" else None)
    found = quick_audit(
        training, "y", model=model, held_out=held_out, models=60, metric=None if task == "regression" else "accuracy"
    )
    placed = placement(found.findings)
    assert placed.record.score == pytest.approx(model.score(held_out.drop(columns="y"), held_out.y))
    assert placed.member
    assert not placed.notes
    assert not facts(found, RelianceOutside)
    assert load(found.to_bytes()).own_model.equals(found.own_model)


def test_a_model_without_the_driver_is_outside_the_set_and_below_its_range():
    training, held_out = parts()
    found = quick_audit(
        training, "y", model=fitted(training, numbers=["weight", "noise"]), held_out=held_out, models=30
    )
    assert not placement(found.findings).member
    assert found.own_model.set_index("feature").loc["size", ["theta", "place"]].tolist() == [
        pytest.approx(0, abs=0.01),
        "below the range",
    ]


@pytest.mark.parametrize("coded_as_one", ["yes", "no"])
def test_coded_labels_and_a_model_without_probabilities(coded_as_one):
    training, held_out = parts()
    model = fitted(training, LinearSVC(), target=(training.y == coded_as_one).astype(int))
    found = quick_audit(training, "y", model=model, held_out=held_out, models=20, metric="accuracy")
    assert placement(found.findings).record.score == pytest.approx(model.score(held_out, held_out.y == coded_as_one))
    assert np.isfinite(found.evidence.own_model.model.raw).all()


def test_what_cannot_be_audited_is_named():
    training, held_out = parts()
    for model, options, message in [
        (fitted(training), {"held_out": None}, "held_out"),
        (fitted(training), {"ignore": ["size"]}, "relies on 'size', which the audit left out"),
        (LogisticRegression(), {}, "not fitted"),
        (fitted(training, Ridge(), target=training["size"]), {}, "not a classifier"),
        (fitted(training, target=training.y + "!"), {}, "classes"),
    ]:
        with pytest.raises(InputError, match=message):
            quick_audit(training, "y", model=model, models=10, **{"held_out": held_out} | options)


def test_a_skops_forest_with_files_from_the_command_line(tmp_path):
    training, held_out = parts()
    model = fitted(training, RandomForestClassifier(10, random_state=0))
    skops.io.dump(model, tmp_path / "model.skops")
    training.to_csv(tmp_path / "a.csv", index=False)
    held_out.to_csv(tmp_path / "b.csv", index=False)
    files = [tmp_path / "a.csv", "--held-out", tmp_path / "b.csv", "--own-model", tmp_path / "model.skops"]
    options = "--target y --models 10 --metric accuracy --model-class logistic --splits 1 --jobs 1"
    assert main(["run", *map(str, files), *options.split(), "--out", str(tmp_path)]) == 0
    assert placement(load(tmp_path / "audit.mamcr").findings).record.score == pytest.approx(
        model.score(held_out, held_out.y)
    )
    assert pd.read_csv(tmp_path / "own_model.csv").set_index("feature").theta.idxmax() == "size"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: pickle.dumps(LogisticRegression()), "never opened"),
        (lambda: skops.io.dumps(FunctionTransformer(np.load)), "not trusted"),
        (lambda: skops.io.dumps(FunctionTransformer(io.open)), "not trusted"),
        (lambda: skops.io.dumps(CountVectorizer(input="filename")), "not trusted"),
    ],
)
def test_only_trusted_skops_files_are_opened(content, message):
    with pytest.raises(InputError, match=message):
        read_model(content())


def test_by_skill_a_model_without_probabilities_is_not_charged_for_certainty():
    training, held_out = parts()
    placed = placement(
        quick_audit(training, model=fitted(training, LinearSVC()), held_out=held_out, models=12).findings
    )
    assert 0.15 < placed.record.score < 0.5
    assert placed.notes == (say.NO_PROBABILITIES,)
