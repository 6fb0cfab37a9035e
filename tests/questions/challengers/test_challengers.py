"""Each downloaded file gives the figures beside it, and knows nothing of the user's held-out outcomes."""

import hashlib
import io
import json
import subprocess
import sys
from datetime import date
from functools import cache

import docx
import numpy as np
import pandas as pd
import pytest
from claim_checker import Checker
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import log_loss, roc_auc_score
from support.facts import facts, the
from support.planted import labels, planted
from support.problems import quick_audit

from mamcr_core import InputError, load
from mamcr_core.catalogue import validation as say
from mamcr_core.facts.challengers import Challenger, JudgingRows
from mamcr_core.facts.fact import Status
from mamcr_core.facts.own_model import BandCalibration, CurveDeparture, Drift, TrainingFall
from mamcr_core.facts.protected import EvenerModel, Remedy
from mamcr_core.outlets.brief import brief_html
from mamcr_core.outlets.validation import checks
from mamcr_core.questions.good_models.downloads import file_test

TRAINING = 700
ELSEWHERE = """
import json, sys
sys.modules["mamcr_core"] = None
import numpy, onnxruntime
results = []
for file, cells in json.load(sys.stdin):
    session = onnxruntime.InferenceSession(file)
    kinds = {each.name: object if "string" in each.type else float for each in session.get_inputs()}
    outputs = session.run(None, {name: numpy.array(cells[name], kind) for name, kind in kinds.items()})[0]
    results.append([outputs.tolist(), session.get_modelmeta().custom_metadata_map])
print(json.dumps(results))
"""


def loans(task, seed=0, rows=1100):
    """`area` stands in for being young, `branch` has too many labels for a column each, and `noise` says nothing."""
    rng = np.random.default_rng(seed)
    age, (area, income, noise), branch = (
        rng.integers(18, 50, rows),
        rng.normal(size=(3, rows)),
        rng.integers(60, size=rows),
    )
    frame = pd.DataFrame({"age": age, "area": area - 1.5 * (age <= 25), "income": income, "noise": noise})
    signal = 0.7 * frame.area + 1.5 * income + income**2 / 3 + np.sin(branch) / 2
    noisy = signal + rng.normal(size=rows)
    targets = {
        "binary": np.where(labels(signal, rng), "repaid", "lost"),
        "multiclass": np.array(["lost", "late", "repaid"])[np.digitize(noisy, [-1, 0.5])],
        "regression": noisy,
    }
    return frame.round(3).assign(branch=[f"b{each}" for each in branch], y=targets[task])


def audit_of(frame, task, *, is_given, **options):
    options = {"protected": ["age"], "bands": {"age": 25}, "rate": 0.6, "keep": ["branch"]} | options
    options |= {"favourable": "high" if task == "regression" else "repaid", "models": 4, "explainers": ["dalex"]}
    parts = {"frame": frame[:TRAINING], "held_out": frame[TRAINING:]} if is_given else {"frame": frame}
    return quick_audit(**parts, **{"model_class": ["logistic", "additive", "boosting"]} | options)


@cache
def audited(task, is_given):
    return audit_of(loans(task), task, is_given=is_given)


@pytest.mark.parametrize("is_given", [True, False])
@pytest.mark.parametrize("task", ["binary", "regression", "multiclass"])
@pytest.mark.usually(0, 1, 2, 3)
def test_each_file_gives_the_figures_beside_it_without_mamcr(task, is_given, tmp_path):
    frame, result = loans(task), audited(task, is_given)
    table, without_rows = result.challengers.set_index("model", drop=False), load(result.to_bytes())
    assert {"best", "simplest", "monotone", "unprotected", "fairer"} == set(table.role)
    assert without_rows.challengers.equals(result.challengers)
    names = [*table.model, "reference-1", result.models.model.iloc[-1], result.using(["income"]).name]
    rows = {name: frame.iloc[result.test_rows(name).row - 1] for name in names}
    for name in names:
        (tmp_path / name).write_bytes((without_rows if name in table.index else result).model(name).to_onnx())
        assert not is_given or rows[name].index.tolist() == frame.index[TRAINING:].tolist()
    asked = json.dumps([(str(tmp_path / name), rows[name].to_dict("list")) for name in names])
    found = subprocess.run([sys.executable, "-c", ELSEWHERE], input=asked, capture_output=True, text=True, check=True)
    for name, (outputs, about) in zip(names, json.loads(found.stdout), strict=True):
        outputs, truth, classes = np.array(outputs), rows[name].y.to_numpy(), json.loads(about["classes"])
        said = file_test(result.answers.evidence, result.problem, result.answers.fit_named(name), {})[0].figures
        if classes:
            auc = np.mean([roc_auc_score(truth == each, outputs[:, k]) for k, each in enumerate(classes)])
            assert (auc, log_loss([*map(classes.index, truth)], outputs)) == pytest.approx(
                (said.auc, said.loss), abs=1e-4
            )
        else:
            assert np.mean((outputs - truth) ** 2) ** 0.5 == pytest.approx(said.loss, abs=1e-4)
        if name in table.index:
            line, is_young = table.loc[name], rows[name].age.to_numpy() <= 25
            selected = (outputs[:, classes.index(about["selects"])] if classes else outputs) >= float(about["cutoff"])
            cases = truth == "repaid" if classes else truth > np.quantile(truth, 0.4)
            rates = selected[is_young].mean(), selected[~is_young].mean()
            assert line["log_loss" if classes else "rmse"] == pytest.approx(said.loss)
            assert (line.selected, line.cases) == (selected.sum(), cases[selected].sum())
            assert line.ratio == pytest.approx(min(rates) / max(rates), abs=1e-4)
            assert not classes or line.auc == pytest.approx(auc, abs=1e-4)


def files_of(result):
    names = [*result.challengers.model, *result.models.model[:3], *result.sets.model[:1]]
    return {name: result.model(name).to_onnx() for name in names}


@pytest.mark.parametrize(("task", "splits"), [("binary", 1), ("binary", None), ("regression", 1), ("multiclass", 1)])
@pytest.mark.usually(0, 2)
def test_other_held_out_outcomes_change_no_file(task, splits):
    frame = loans(task)
    before = audited(task, True) if splits else audit_of(frame, task, is_given=True, splits=None)
    # Now the noise gives them away, and the other class is the commoner one.
    outcomes = frame.y[TRAINING:].sort_values().replace({"repaid": "lost", "lost": "repaid"}).to_numpy()
    frame.loc[frame.noise[TRAINING:].sort_values().index, "y"] = outcomes
    after = audit_of(frame, task, is_given=True, splits=splits)
    assert files_of(after) == files_of(before)
    assert not after.challengers.iloc[:, 4].equals(before.challengers.iloc[:, 4])


def test_many_classes_get_no_monotone_challenger():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(900, 8))).add_prefix("x")
    codes = (frame.to_numpy() @ rng.normal(size=(8, 9)) + rng.gumbel(size=(900, 9))).argmax(1)
    result = quick_audit(frame.assign(y=[f"kind {code}" for code in codes]))
    assert "best" in set(result.challengers.role) and "monotone" not in set(result.challengers.role)


def test_each_role_is_what_it_says():
    result, fresh = audited("binary", True), loans("binary", 1)
    lines = result.challengers.set_index("role")
    assert "noise" not in lines.features["simplest"] and lines["columns"]["simplest"] < 5
    assert lines.ratio["fairer"] > lines.ratio["unprotected"] and lines.trained_with["fairer"] == "age"
    assert all("age" not in result.model(lines.model[role]).feature_names_in_ for role in ("unprotected", "fairer"))
    monotone = result.model(lines.model["monotone"])
    with pytest.warns():
        along = [monotone.predict_proba(fresh.assign(income=value)) for value in np.linspace(-4, 4, 17)]
    assert (np.diff(along, axis=0)[..., list(monotone.classes_).index("repaid")] > -1e-6).all()
    assert the(result, JudgingRows).is_given and not the(result, JudgingRows).helped_to_choose
    assert the(audited("binary", False), JudgingRows).helped_to_choose


@pytest.mark.parametrize("is_given", [True, False])
@pytest.mark.parametrize("epsilon", [0.01, 0.05, 0.1])
def test_a_remedy_has_one_ratio_and_one_cost_and_is_called_good_only_within_epsilon(is_given, epsilon):
    result = audited("binary", is_given).at(epsilon)
    remedies = {each.role: each for each in facts(result, Remedy)}
    assert list(remedies) == ["today", "dropped", "fairer"] and remedies["today"].uses == ("age",)
    for each in (*remedies.values(), *facts(result, Challenger)):
        assert each.goodness not in ("good", "likely") or each.estimate.value <= epsilon
    for evener in (each for each in facts(result, EvenerModel) if each.estimate):
        assert (evener.estimate.value, evener.gap) in [(each.ratio, each.estimate.value) for each in remedies.values()]
    if is_given:
        lines = result.challengers.set_index("role").loc[["best", "unprotected", "fairer"]]
        assert [(it.ratio, it.estimate.value) for it in remedies.values()] == list(
            zip(lines.ratio, lines.gap, strict=True)
        )


def test_held_out_rows_of_one_class_are_refused():
    frame = planted(300)
    with pytest.raises(InputError, match="all have the same class"):
        quick_audit(frame[:200], held_out=frame[200:].query("y == 1"), keep=["y"])


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """A function that is too sure, bends in `b` where the truth does not, and fails once the truth changes in May."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("faulty")
    frame = pd.DataFrame(rng.normal(size=(2400, 3)).round(3), columns=["a", "<b>b</b>", "c"])
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(240, size=2400), "D")
    is_late = (frame.day >= "2024-05-01") & (frame.index >= 1200)
    frame["y"] = labels(np.where(is_late, 0.3, 2) * frame.a + frame.c, rng)
    frame[:1200].to_csv(folder / "training.csv", index=False)

    def model(rows):
        return 1 / (1 + np.exp(-4 * rows.a - 2 * rows.c - 2 * (rows["<b>b</b>"] ** 2 - 1)))

    options = {"models": 20, "explainers": ["dalex"], "split_by": "row"}
    return quick_audit(folder / "training.csv", model=model, held_out=frame[1200:], **options), folder, frame


def test_planted_faults_are_found_and_come_first(faulty):
    result, _, frame = faulty
    assert the(result, Drift).status == the(result, BandCalibration).status == Status.FOUND
    (bend,) = facts(result, CurveDeparture, "<b>b</b>")
    assert np.ptp([own for _, own, _ in bend.places]) > 0.25 and np.ptp([ours for *_, ours in bend.places]) < 0.1
    made = checks(result.findings)
    assert [each.title for each in made][:2] == [say.DRIFT, say.CALIBRATION]
    assert [each.is_amiss for each in made] == sorted((each.is_amiss for each in made), reverse=True)
    bands = result.calibration.query("model == 'your model'")
    assert bands.rows.sum() == 1200 and bands.rows @ bands.observed == pytest.approx(frame.y[1200:].sum())
    assert not Checker(result, frame).check(facts(result, Drift | BandCalibration | TrainingFall | Challenger)).false
    page = brief_html(result.findings)
    assert page.index("How well does your model") < page.index("What predicts") and "<b>b</b>" not in page


def test_the_true_model_has_no_fault_and_a_deep_forest_falls_from_its_training_rows():
    frame, quick = planted(1500), {"models": 12, "explainers": ["dalex"]}

    def truth(rows):
        return 1 / (1 + np.exp(-2.5 * rows.strong - rows.copy_a - rows.copy_b))

    result = quick_audit(frame[:900], model=truth, held_out=frame[900:], **quick)
    assert not {say.CALIBRATION, say.TRAINING, say.WEAK_SPOTS} & {
        it.title for it in checks(result.findings) if it.is_amiss
    }
    forest = RandomForestClassifier(10, random_state=0).fit(frame.iloc[:900, :-1], frame.y[:900])
    fall = the(quick_audit(frame[:900], model=forest, held_out=frame[900:], **quick), TrainingFall)
    assert fall.status == Status.FOUND and fall.fall.first > 0.99 > fall.fall.ours[0]


def text_of(path):
    document = docx.Document(io.BytesIO(path.read_bytes()))
    cells = (cell.text for table in document.tables for row in table.rows for cell in row.cells)
    return "\n".join([*(each.text for each in document.paragraphs), *cells])


def test_the_memo_has_the_findings_the_tables_the_date_and_the_hashes_also_from_a_saved_audit(faulty):
    result, folder, _ = faulty
    result.memo(folder / "memo.docx")
    load(result.to_bytes()).memo(folder / "again.docx")
    text = text_of(folder / "memo.docx")
    assert text == text_of(folder / "again.docx")
    assert text.index(say.DRIFT) < text.index(say.CALIBRATION) < text.index(say.YOUR_OPINION)
    assert all(f"{auc:.4f}" in text for auc in result.challengers.auc) and "<b>b</b>" in text
    assert hashlib.sha256((folder / "training.csv").read_bytes()).hexdigest() in text
    assert f"{date.today():%B %Y}" in text and say.NO_OPINION in text
    with pytest.raises(InputError, match="is an input"):
        result.memo(folder / "training.csv")


def test_a_memo_needs_no_model(tmp_path):
    audited("regression", True).memo(tmp_path / "memo.docx")
    assert "The fairer one" in text_of(tmp_path / "memo.docx")
