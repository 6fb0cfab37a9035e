"""Seeded odd tables go through every public method, which may refuse them only with an `InputError`."""

import json
import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from support.column_types import TYPES

from mamcr_core import Audit, InputError, audit, load
from mamcr_core.outlets.terminal import terminal_text
from mamcr_core.questions.registry import TABLES

pytestmark = pytest.mark.filterwarnings("ignore::mamcr_core.InputWarning")
LABELS = [
    ["1h 30m", "2h 0m", "2h 15m", "3y 0m", "-10 to 0 m", "0k-0m"],
    ["\x1b[0m", "\x1b[31m1\x1b[0m", "{}", "%s", "$0-$50", "<b>"],
    ["0", "1", "2", "3+", "<1", "none"],
    ["NA", "EU", "AS", "na", " ", "-"],
    ["(blank)", "(a rare value)", "(other values)", "(rare values)", "(none of them)", "otherwise"],
]


def rare(usual, other, count):
    return lambda codes, rng: pd.Series(usual, range(len(codes)), object).mask(codes.argsort().argsort() < count, other)


# Each turns codes from 0 to 5 into cells.
ODD_TYPES = [
    *TYPES.values(),
    *(lambda codes, rng, labels=labels: np.array(labels)[codes] for labels in LABELS),
    *(rare(usual, other, count) for usual, other in ((0, 1), (None, 2.5), ("a", "b"), (None, "x")) for count in (3, 6)),
    lambda codes, rng: np.where(rng.random(len(codes)) < 0.9, np.nan, codes + rng.random(len(codes))),
    lambda codes, rng: (codes + rng.random(len(codes))) * 10.0 ** rng.choice([-200, -12, 12, 90]),
    lambda codes, rng: 1e9 + codes * 1e-3,
    lambda codes, rng: np.where(codes == 5, np.inf, codes * rng.lognormal(0, 4, len(codes))),
    lambda codes, rng: [f"label {each}" for each in codes * 12 + rng.integers(12, size=len(codes))],
    lambda codes, rng: [f"{each * 3}:{rng.integers(10, 60)}" for each in codes],
    lambda codes, rng: pd.Timestamp("2021-03-01", tz="UTC") + pd.to_timedelta(codes * 5 + np.arange(len(codes)), "h"),
    lambda codes, rng: pd.Series(pd.to_datetime(codes * 400, unit="D")).mask(rng.random(len(codes)) < 0.8),
    lambda codes, rng: pd.to_timedelta(codes, "D"),
    lambda codes, rng: [[each] for each in codes],
    lambda codes, rng: [f"{each * 10 + rng.integers(10)} kg" for each in codes],
]
NAMES = ["row", "share", "feature", "model", "a, b", "=1+1", "é" * 364, "0", "y ", "own", "value"]


def odd_table(seed):
    """Gives a table whose first column drives `y`, and some options for its audit."""
    rng = np.random.default_rng(seed)
    rows, count = int(rng.choice([24, 60, 150, 400])), int(rng.integers(1, 5))
    whose = np.arange(rows) // rng.choice([1, 1, 2, 6])
    codes = np.array([rng.integers(6, size=rows)[whose if rng.random() < 0.5 else slice(None)] for _ in range(count)])
    names = rng.choice(NAMES, count, replace=False).tolist()
    frame = pd.DataFrame({"x": rng.normal(size=rows).round(3)})
    for name, each in zip(names, codes, strict=True):
        frame[name] = ODD_TYPES[rng.integers(len(ODD_TYPES))](each, rng)
    signal = 2 * frame.x + codes[0] / 2 + frame.x * (codes[-1] > 2) + rng.normal(size=rows)
    frame["y"] = [
        signal > signal.quantile(rng.choice([0.5, 0.8])),
        pd.qcut(signal, 3, ["low", "mid", "top"]),
        signal * 10.0 ** rng.choice([0, 0, -25, 25]),
        rng.poisson(np.exp(signal / 4)),
    ][rng.integers(4)]
    if whose[1] == 0 and rng.random() < 0.7:
        frame["patient_id"] = whose
    if rng.random() < 0.2:
        frame["sample_weight"] = rng.exponential(size=rows)
    choices = {"protected": names[:1], "by": names[-1], "keep": names, "held_out": frame[::4], "rate": 0.1, "splits": 1}
    return frame, {name: value for name, value in choices.items() if rng.random() < 0.25}


def calls(result, frame, folder):
    """Gives the calls of each public member of `Audit`."""
    features, new = result.evidence.features, frame.drop(columns="y")
    rows = [1, "1", new[:1]]
    return {
        **{
            name: [lambda name=name: getattr(result, name)] for name in (*TABLES, "verdicts", "raw", "rivals", "charts")
        },
        "summary": [lambda: json.dumps(result.summary, allow_nan=False)],
        "at": [lambda: result.at(0).summary, lambda: result.at(0.1, explainers=["shap"])._repr_html_()],
        "plot": [result.plot, *(lambda name=name: result.plot("effect", name) for name in features)],
        "good_models": [lambda: result.good_models(without=features[:1])],
        "using": [
            lambda: result.using(features[-1:]),
            *(lambda name=name: result.model(result.using(monotone={name: "rises"}).name) for name in features),
        ],
        "model": [lambda name=name: model_calls(result.model(name), frame) for name in result.models.model[::7]],
        "by": [lambda name=name: result.by(name) for name in frame],
        "decide": [
            result.decide,
            *(lambda rows=rows: result.decide(rows) for rows in (new, new[:1], new.shift(9)[:9])),
        ],
        "reasons": [lambda row=row: result.reasons(row) for row in rows],
        "changes": [lambda row=row: result.changes(row) for row in rows],
        "droppable": [result.droppable, lambda: result.droppable(features[:1])],
        "slides": [lambda: result.slides(folder / "slides.pptx")],
        "memo": [lambda: result.memo(folder / "memo.docx")],
        "test_rows": [lambda: result.test_rows("challenger-best"), lambda: result.test_rows("reference-1")],
        "adverse_reasons": [lambda: result.adverse_reasons(favourable=(*result.evidence.about.classes, "high")[0])],
        "compare": [lambda: result.compare(result.at(0.01))],
        "again": [lambda: result.again(models=3, splits=1, model_class="logistic", jobs=1)],
        "save": [lambda: result.save(folder / "saved.mamcr", rows=True)],
        "export": [lambda: result.export(folder, rows=True)],
    }


def model_calls(model, frame):
    for name in ("predict", "predict_proba", "decide"):
        with suppress(InputError):
            assert not pd.isna(getattr(model, name)(frame)).any()
    for name in ("scorecard", "scorecard_html", "to_onnx"):
        with suppress(InputError):
            getattr(model, name)()


@pytest.mark.parametrize("seed", [*range(12), 16, 34])
@pytest.mark.usually(0, 1, 2)
def test_only_an_input_error_is_raised(seed, tmp_path):
    frame, options = odd_table(seed)
    try:
        result = audit(frame, "y", models=12, jobs=1, **options)
    except InputError:
        result = audit(frame[["x", "y"]], "y", models=12, jobs=1)
    for each in calls(result, frame, tmp_path).values():
        for call in each:
            with suppress(InputError):
                call()
    assert not re.search(r"\b(nan|inf)\b", terminal_text(result.findings) + result._repr_html_())
    assert load(result.to_bytes(rows=True)).verdicts == load(result.to_bytes()).verdicts == result.verdicts


def test_no_public_member_is_passed_over(tmp_path):
    frame = odd_table(0)[0][["x", "y"]]
    called = calls(audit(frame, "y", models=3, splits=1, model_class="logistic", jobs=1), frame, tmp_path)
    reached_through_others = {
        "of",
        "findings",
        "split",
        "spec_of_rows",
        "to_bytes",
        "problem",
        "inputs",
    }
    assert {name for name in vars(Audit) if name[0] != "_"} - called.keys() == reached_through_others
