"""Audits to draw: one worked by hand, and small real ones of every kind."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from support.planted import mixed, oddly_named, planted, with_a_pair
from support.problems import quick_audit

from mamcr_core import audit, load
from mamcr_core.data.samples import SAMPLES, load_sample
from mamcr_core.findings.evidence import About, Evidence, ExplainedModels, SplitRecord
from mamcr_core.findings.lens import Lens
from mamcr_core.findings.view import Findings
from mamcr_core.models.base import Recipe
from mamcr_core.rashomon.fit import Fit

ABOUT = About(
    name="By hand",
    fingerprint="0" * 64,
    rows=100,
    rows_used=100,
    target="y",
    task="binary",
    classes=("no", "yes"),
    metric="accuracy",
    model_classes=("logistic",),
    max_epsilon=0.1,
    seed=0,
    split_by="row",
    split_sentence="Rows are split at random.",
    weight=None,
    familiar_metric=None,
    options={},
    ignored={},
    notices=(),
    versions={},
)


def record(name, gap, origin="sampled", reference=0.8, **recipe):
    figures = reference * (1 - gap), reference, gap, 0.02, gap - 0.03, gap + 0.05
    return Fit(Recipe("logistic", **recipe), *figures, True, training_rows=75, name=name, origin=origin)


def cost(features, gap, reach=0.01, split_gaps=None, beats_baseline=True):
    scores = {split: 0.8 * (1 - each) for split, each in enumerate(split_gaps or (gap,))}
    figures = 0.8 * (1 - gap), 0.8, gap, reach / 1.645, gap - reach, gap + reach
    return Fit(Recipe("logistic", without=features), *figures, beats_baseline, scores)


def explained(records, shares):
    """Both explainers give these shares, so θ equals them."""
    return ExplainedModels(tuple(records), np.repeat(np.array(shares, float)[:, None], 2, 1))


def by_hand(epsilon=0.05, **changes):
    """Features are stored as (low, high, nil). Models 0 to 10 are sampled: `high` runs from 60% to 80% as their gap
    runs from 0 to 4%. Model 11 does without `high` at a gap of 3%, 12 leans on it (95%), and 13 has a gap of 8%."""
    high = [*np.linspace(0.6, 0.8, 11), 0, 0.95, 0.3]
    records = [
        *(record(f"sampled-{i}", 0.004 * i, "sampled" if i else "reference") for i in range(11)),
        record("without-1", 0.03, "without", without=(1,)),
        record("leaning-1", 0.02, "leaning"),
        record("sampled-far", 0.08),
    ]
    evidence = Evidence(
        about=ABOUT,
        features=("low", "high", "nil"),
        explainers=("lofo", "shap"),
        splits=(SplitRecord(75, 25, 0.8, 0.016, 0.5),),
        has_skill=True,
        models=explained(records, [(1 - share, share, 0) for share in high]),
        measured={"fresh": explained([record("in", 0.01), record("out", 0.01)], [(0.3, 0.7, 0), (0.1, 0.9, 0)])},
        costs=(cost((1,), 0.03),),
    )
    return Findings(replace(evidence, **changes), Lens(epsilon))


def two_features(raw, splits=1, split_gaps=None, fresh=()):
    """Features a and b, with `raw` from Dalex and SHAP. `split_gaps` adds a witness without a."""

    def sampled(values):
        records = [record(f"m{i}", 0, split=i % splits) for i in range(len(values))]
        return ExplainedModels(tuple(records), np.reshape(np.array(values, float), (-1, 2, 2)))

    models, costs = sampled(raw), ()
    if split_gaps:
        witness = record("w", float(np.mean(split_gaps)), "without", without=(0,))
        models = ExplainedModels((*models.records, witness), np.concatenate([models.raw, [[[0, 1], [0, 1]]]]))
        costs = (cost((0,), witness.gap, split_gaps=split_gaps),)
    return by_hand(
        features=("a", "b"),
        explainers=("dalex", "shap"),
        splits=by_hand().evidence.splits * splits,
        models=models,
        measured={"fresh": sampled(fresh)},
        costs=costs,
    )


def wide(count=200):
    rng = np.random.default_rng(0)
    names = tuple(f"how much the household spent on item {i} in the last twelve months" for i in range(count))
    models = explained([record(f"sampled-{i}", 0.003 * i) for i in range(12)], rng.dirichlet(np.ones(count), 12))
    return by_hand(features=names, models=models, measured={"fresh": models}, costs=())


def real(kind):
    return saved(kind).findings


@cache
def saved(kind):
    """Opens one of the shared audits. Whichever test process first asks for it makes and saves it."""
    path = Path(os.environ["MAMCR_TEST_AUDITS"], f"{kind}.mamcr")
    if not path.exists():
        _made(kind).save(path, rows=True)
    return load(path)


def table_of(kind):
    """Gives the table of a shared audit, with any held-out rows at its end."""
    if kind == "compas":
        return load_sample(kind).frame
    if kind == "odd names":
        return oddly_named().assign(**{"2019": np.arange(400) % 7, "</script>": np.arange(400) % 5})
    if kind in ("regression", "multiclass"):
        return mixed(kind)
    if kind == "no skill":
        rng = np.random.default_rng(0)
        return pd.DataFrame({"a": rng.normal(size=300), "b": rng.normal(size=300), "y": rng.integers(2, size=300)})
    if kind == "one feature":
        return planted(600)[["strong", "y"]]
    if kind == "own model":
        days = pd.to_timedelta(np.random.default_rng(1).integers(365, size=900), "D")
        return planted(900).assign(day=pd.Timestamp("2024-01-01") + days)
    return with_a_pair() if kind == "pairs" else planted(500)


def _made(kind):
    if kind == "compas":
        return audit(load_sample(kind), **SAMPLES[kind].choices.given, jobs=1, cache=False, full=True)
    frame, quick = table_of(kind), {"models": 30, "jobs": 1, "cache": False, "full": True}
    if kind == "own model":
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression().fit(frame.iloc[:600, :4], frame.y[:600])
        return quick_audit(frame[:600], "y", model=model, held_out=frame[600:], **quick)
    options = {
        "odd names": {"protected": ["=1+1"], "groups": [["<b>x</b>", "a*b*c"]], "splits": 3},
        "regression": {"protected": ["colour"], "splits": 2},
        "multiclass": {"protected": ["colour"], "splits": 2},
        "no skill": {"protected": ["a"]},
        "pairs": {"by": "side", "model_class": "additive", "splits": None},
        "one feature": {"splits": 1},
        "rule lists": {"model_class": "corels", "explainers": ["shap"], "splits": 1, "models": 12},
        "paper": {"preset": "paper"},
        "log loss": {"metric": "log_loss", "splits": 1, "explainers": ["shap"]},
        "two classes": {
            "model_class": ["logistic", "forest"],
            "explainers": ["shap", "mdi"],
            "splits": 1,
            "models": 16,
            "metric": "accuracy",
        },
    }
    return quick_audit(frame, "y", **quick | options[kind])


KINDS = [
    "odd names",
    "regression",
    "multiclass",
    "no skill",
    "one feature",
    "pairs",
    "own model",
    "paper",
    "log loss",
    "two classes",
    "rule lists",
    "compas",
]
