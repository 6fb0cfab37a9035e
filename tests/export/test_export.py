"""A model gives the same predictions in the audit, from the user's columns, from its scorecard and from its file."""

import json
import re
import subprocess
import sys
from functools import cache

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from scipy.special import expit, logit, softmax
from sklearn.inspection import permutation_importance
from sklearn.utils.validation import check_is_fitted
from support.column_types import FORMATS, TYPES, read_again, saved, typed_table
from support.planted import labels, mixed, oddly_named
from support.problems import TASKS, quick_audit

from mamcr_core import InputError, load
from mamcr_core.evaluation.rows import Rows
from mamcr_core.export.estimator import AuditedModel
from mamcr_core.questions.good_models.downloads import held_out_predictions

# As docs/models.md says, in a process that cannot import MAMCR.
pytestmark = pytest.mark.filterwarnings("ignore::mamcr_core.InputWarning")  # the new rows are odd on purpose
ELSEWHERE = """
import json, sys
sys.modules["mamcr_core"] = None
import numpy, onnxruntime
cells, results = json.load(sys.stdin), []
for file in sys.argv[1:]:
    session = onnxruntime.InferenceSession(file)
    kinds = {each.name: object if "string" in each.type else float for each in session.get_inputs()}
    inputs = {name: numpy.array(cells[name], kind) for name, kind in kinds.items()}
    results.append(session.run(None, inputs)[0].tolist())
print(json.dumps(results))
"""


def table(task, seed, rows):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "income (€)": np.where(rng.random(rows) < 0.1, np.nan, rng.lognormal(size=rows)),
            "age": np.where(rng.random(rows) < 0.05, -999, rng.integers(18, 80, rows)),
            "children": rng.integers(5, size=rows),
            "job": rng.choice(np.array(["clerk", "cook", "pilot", None]), rows),
            "owner": rng.choice(["yes", "no"], rows),
            "when": pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 20_000, rows), "h"),
        }
    )
    signal = (
        np.log(frame["income (€)"].fillna(3)) + (frame.job == "cook") + (frame.children == 2) - (frame.owner == "no")
    )
    signal += (
        (frame.when.dt.weekday == 5) + np.sin(frame.when.dt.month) + (frame.when.dt.hour < 6) + (frame.age > 50) - 1
    )
    noisy = signal + rng.normal(size=rows)
    y = {
        "binary": labels(signal, rng),
        "multiclass": np.array([*"abc"])[np.digitize(noisy, [0, 1])],
        "regression": noisy,
    }
    return frame.assign(y=y[task])


@cache
def audited(task):
    frame = table(task, 0, 900)
    frame.loc[3, "job"] = "astronaut"
    classes = ["logistic", "additive", "boosting"]
    options = {"models": 3, "explainers": ["dalex"], "rename": {"age": "Age"}, "split_by": "row", "cache": False}
    return frame, quick_audit(frame, model_class=classes, **options)


def of_class(task, name, *without):
    result = audited(task)[1]
    model = result.problem.fit(result.evidence.class_recipes[name][0].dropping(*without))
    return AuditedModel(name, model, result.problem.encoder, result.evidence.about, without)


def strangers(task):
    frame = table(task, 1, 200)
    frame.loc[:9, ["job", "owner", "children", "when"]] = ["judge", None, 9, pd.NaT]
    frame.loc[10:14, ["job", "income (€)", "children"]] = ["astronaut", 1e6, np.nan]
    return frame


def predictions(model, frame):
    return model.predict_proba(frame) if hasattr(model, "classes_") else model.predict(frame)


@pytest.mark.parametrize("task", TASKS)
def test_a_model_predicts_from_the_users_own_columns(task):
    frame, result = audited(task)
    ours = held_out_predictions(result.problem, result.evidence.models.records[0])
    model, rows = load(result.to_bytes()).model("reference-1"), frame.iloc[ours.row - 1, ::-1]
    assert predictions(model, rows).reshape(len(rows), -1)[:, -1] == pytest.approx(ours.iloc[:, -1].to_numpy())
    assert model.predict(rows.map(str, na_action="ignore")).tolist() == pytest.approx(
        ours.predicted.astype(model.predict(rows).dtype).tolist()
    )
    with pytest.raises(InputError, match="needs 'age'"):
        model.predict(rows.drop(columns="age"))
    with pytest.raises(InputError, match="no model 'mine'"):
        result.model("mine")


@pytest.mark.parametrize("task", TASKS)
def test_its_file_predicts_alike_without_mamcr(task, tmp_path):
    pytest.importorskip("onnxruntime")
    result, frame = audited(task)[1], strangers(task)
    models = [of_class(task, name) for name in ("logistic", "additive", "boosting")]
    models += [of_class(task, "boosting", 0, 2, 3, 5), result.model(result.using(["Age", "when"]).name)]
    for number, model in enumerate(models):
        (tmp_path / f"{number}.onnx").write_bytes(content := model.to_onnx())
        assert b"astronaut" not in content
    days = (frame.when - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)
    cells = frame.fillna({"job": "", "owner": ""}).assign(when=days).to_dict("list")
    command = [sys.executable, "-c", ELSEWHERE, *sorted(map(str, tmp_path.iterdir()))]
    printed = subprocess.run(command, input=json.dumps(cells), capture_output=True, text=True, check=True).stdout
    for model, theirs in zip(models, json.loads(printed), strict=True):
        assert np.array(theirs) == pytest.approx(predictions(model, frame), abs=1e-7, rel=1e-7)


def by_the_card(card, row):
    """The sum of one class's lines for a row's own cells, as docs/models.md says."""
    total = card.points[card["when"] == "always"].sum()
    for feature, lines in card.rename(columns={"from": "start"}).groupby("feature"):
        cell, blank = row[feature], lines[lines["when"] == "is blank"]
        if blank.empty:
            fitting = lines[lines.value == ("" if pd.isna(cell) else str(cell))]
            total += (fitting if len(fitting) else lines[lines["when"] == "is anything else"]).points.sum()
            continue
        is_date = isinstance(cell, pd.Timestamp)
        if pd.isna(cell) or (not is_date and f"{cell:g}" in str(blank.value.item()).split("; ")):
            total += blank.points.item()
            continue
        words = [cell.month_name(), cell.day_name(), str(cell.hour)] if is_date else [f"{cell:g}"]
        number = cell.timestamp() / 86_400 if is_date else cell
        (line,) = lines[lines.per_unit.notna() & ~(number < lines.start) & ~(number >= lines.below)].itertuples()
        total += (
            line.points + line.per_unit * (number - line.counted_from) + lines.points[lines.value.isin(words)].sum()
        )
    return total


@pytest.mark.parametrize("name", ["logistic", "additive"])
def test_a_scorecard_adds_up_to_the_log_odds(name):
    model, frame = of_class("binary", name), strangers("binary")[:30].fillna({"owner": "no"})
    totals = [by_the_card(model.scorecard(), row) for _, row in frame.iterrows()]
    assert expit(totals) == pytest.approx(model.predict_proba(frame)[:, 1], abs=1e-9)
    with pytest.raises(InputError, match="Only a linear or additive"):
        of_class("binary", "boosting").scorecard()


def by_onnx(model, frame):
    session, inputs = onnxruntime.InferenceSession(model.to_onnx()), {}
    for each in session.get_inputs():
        cells = frame[each.name]
        if "string" in each.type:
            inputs[each.name] = np.array(["" if pd.isna(cell) else str(cell) for cell in cells], object)
        elif cells.dtype.kind == "M":
            inputs[each.name] = ((cells - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy()
        else:
            inputs[each.name] = cells.astype(float).to_numpy()
    return session.run(None, inputs)[0], session.get_modelmeta().custom_metadata_map


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.usually(0, 1, 2)
def test_the_file_and_the_card_read_cells_of_every_type_as_the_model_does(seed, tmp_path):
    rng, task, form = np.random.default_rng(seed), TASKS[seed % 3], FORMATS[seed % len(FORMATS)]
    frame = typed_table(rng, task, rng.choice(list(TYPES), 8, replace=False))
    frame["code"] = rng.choice(["01", "02", "03", "unbekannt", "--", "N/a", "Zürich", "Zu\u0308rich"], len(frame))
    frame["amount"] = np.where(rng.random(len(frame)) < 0.1, 99, rng.integers(80, 120, len(frame)))
    source, classes = saved(frame, tmp_path / f"table.{form}"), ["logistic", "additive", "boosting"]
    options = {"missing": ["99", "unbekannt"], "models": 3, "explainers": ["dalex"], "split_by": "row"}
    result, cells = quick_audit(source, model_class=classes, **options), read_again(source, frame)
    for name in classes:
        fitted = result.problem.fit(result.evidence.class_recipes[name][0])
        model = AuditedModel(name, fitted, result.problem.encoder, result.evidence.about, ())
        ours = predictions(model, cells)
        in_the_audit = fitted.predict(Rows(result.problem.dataset.values, result.problem.encoder))
        np.testing.assert_allclose(ours.reshape(len(cells), -1)[:, -1], in_the_audit[:, -1], atol=1e-6)
        np.testing.assert_allclose(by_onnx(model, cells)[0], ours, atol=1e-6)
        if name != "boosting":
            cards = [card for _, card in model.scorecard().groupby("class")]
            sums = np.array([[by_the_card(card, row) for card in cards] for row in cells[:12].to_dict("records")])
            linked = {
                "binary": expit(np.hstack([-sums, sums])),
                "multiclass": softmax(sums, 1),
                "regression": sums.ravel(),
            }
            np.testing.assert_allclose(linked[task], ours[:12], atol=1e-6)


def test_infinity_is_a_blank_in_the_file_too():
    frame = strangers("binary").assign(**{"income (€)": np.resize([np.inf, -np.inf, np.nan, 1], 200)})
    for model in (of_class("binary", name) for name in ("logistic", "boosting")):
        np.testing.assert_allclose(by_onnx(model, frame)[0], model.predict_proba(frame), atol=1e-7)


@pytest.mark.parametrize("favourable", ["yes", "no"])
def test_the_cutoff_goes_home_with_the_model(favourable):
    frame = oddly_named(rows=600)
    model = load(quick_audit(frame, models=3, rate=0.25, favourable=favourable).to_bytes()).model("reference-1")
    decided, card, (chances, described) = model.decide(frame), model.scorecard(), by_onnx(model, frame)
    assert decided.mean() == pytest.approx(0.25, abs=0.005) and described["selects"] == favourable
    column = json.loads(described["classes"]).index(favourable)
    assert ((chances[:, column] >= float(described["cutoff"])) == decided).all()
    totals = np.array([by_the_card(card, row) for row in frame[:60].to_dict("records")])
    assert ((totals >= card.cutoff_points[0]) == (decided[:60] == (favourable == "yes"))).all()
    page, side = model.scorecard_html(), "more" if favourable == "yes" else "less"
    assert f"at a total of {100 * card.cutoff_points[0]:.0f} or {side}" in page
    assert "&lt;b&gt;x&lt;/b&gt;" in page and "<b>x" not in page


@pytest.mark.parametrize("spelt", [{True: 1, False: 0}, {True: "Yes", False: "No"}])
def test_joined_dummies_are_read_from_the_tables_own_columns(spelt):
    rng = np.random.default_rng(0)
    region = rng.integers(4, size=600)
    frame = pd.DataFrame({f"region_{code}": pd.Series(region == code).map(spelt) for code in (1, 2, 3)})
    result = quick_audit(frame.assign(x=rng.normal(size=600), y=region + 0.1 * rng.normal(size=600)), models=3)
    model, frame = load(result.to_bytes()).model("reference-1"), frame.assign(x=0.0)
    assert model.predict(frame) == pytest.approx(region, abs=0.05)
    inputs = {name: frame[name].to_numpy(object if isinstance(frame[name][0], str) else float) for name in frame}
    assert onnxruntime.InferenceSession(model.to_onnx()).run(None, inputs)[0] == pytest.approx(model.predict(frame))
    card = model.scorecard().query("feature != 'x' or when == 'is in range'")
    points = card.query("when != 'is'").points.sum() + sum(
        line.points * (frame[line.feature].astype(str) == line.value)
        for line in card.query("when == 'is'").itertuples()
    )
    assert points.to_numpy() == pytest.approx(model.predict(frame))


@pytest.mark.parametrize("name", ["logistic", "additive"])
def test_a_person_who_follows_the_printed_card_gets_the_models_points(name):
    frame = mixed(rows=1500).drop(columns="weight")
    model = quick_audit(frame, model_class=name, models=3).model("reference-1")
    page = model.scorecard_html()
    boxes = {
        re.search("<th>(.*?)<", box)[1]: dict(re.findall("<td>(.*?)</td><td>(.*?)</td>", box))
        for box in page.split("<table>")[1:]
    }
    totals = float(re.search(r"Start with (-?\d+)", page)[1]) + frame.colour.map(boxes.pop("colour")).astype(float)
    for feature, lines in boxes.items():
        values, points = np.array([line for line in lines.items() if line[0][-1].isdigit()], float).T
        below, above = (float(each) / float(when.split()[1]) for when, each in lines.items() if "each" in when)
        totals += np.interp(frame[feature], values, points)
        totals += below * (values[0] - frame[feature]).clip(0) + above * (frame[feature] - values[-1]).clip(0)
    assert totals.to_numpy() == pytest.approx(100 * logit(model.predict_proba(frame)[:, 1]), abs=5)


def test_a_printed_card_keeps_the_digits_that_a_large_offset_needs():
    frame = mixed("regression").eval("y = 1013 + y / 100")
    model = quick_audit(frame, models=3, rate=0.1).model("reference-1")
    printed = re.search(r"at a total of ([\d,.]+) or more", model.scorecard_html())[1]
    assert float(printed.replace(",", "")) == pytest.approx(model.cutoff, abs=frame.y.std() / 100)


def test_scikit_learns_tools_take_it_for_a_fitted_model():
    frame = mixed()
    model = quick_audit(frame, models=3).model("reference-1")
    check_is_fitted(model)
    found = permutation_importance(model, frame.drop(columns="y"), frame.y, scoring="roc_auc", random_state=0)
    assert frame.columns[found.importances_mean.argmax()] == "size"
