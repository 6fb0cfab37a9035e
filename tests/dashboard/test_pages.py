"""Every page on every kind of audit."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from support import planted
from support.problems import quick_audit

from mamcr_core.dashboard.server.specs import sample_spec
from mamcr_core.questions.registry import PAGES

STEMS = [page.stem for page in PAGES]
CHARTED = ("stability", "rashomon_set", "explainers", "enough", "effects")


def every_page(visitor):
    return {stem: (visitor.go(stem).text, len(visitor.charts)) for stem in STEMS}


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
@pytest.mark.usually(0, 2)
def test_each_task_has_its_charts(visitor, task):
    visitor.audit(planted.mixed(task)).wait()
    assert visitor.entry.audit.evidence.about.task == task
    assert "How much models lean on it" in visitor.text
    visitor.go("protected").app.multiselect[0].set_value(["colour"])
    visitor.press("Check these").wait()
    shown = every_page(visitor)
    assert [stem for stem in (*CHARTED, "protected") if not shown[stem][1]] == []
    assert "not thereby fair" in shown["protected"][0]
    for tab in ("agreement", "merging"):
        assert visitor.go("explainers").set("button_group", "tab", tab).charts

    visitor.app.session_state["asked_model"] = (0, (0,))
    assert "It is the best model, as fitted in split 1" in visitor.go("overview").text
    assert "A coefficient is the change" in visitor.text


def test_without_skill_every_page_says_so(visitor):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=400), "b": rng.normal(size=400), "y": rng.integers(2, size=400)})
    shown = every_page(visitor.audit(frame).wait())
    for stem in ("overview", "stability", "protected", "explainers", "segments", "enough", "effects"):
        assert "beats guessing" in shown[stem][0]


def test_a_saved_audit_without_rows_says_what_needs_them(visitor):
    saved = quick_audit(planted.mixed(), "y", models=30, epsilon=0.07, explainers=["lofo", "shap"])
    visitor.go("saved").upload("board.mamcr", saved.to_bytes())
    assert visitor.widget("slider", "epsilon").value == 7
    assert visitor.widget("pills", "explainers").options == ["LOFO", "SHAP"]
    assert "The first is table: y (saved), and the second is COMPAS" in visitor.text
    shown = every_page(visitor)
    assert all(shown[stem][1] for stem in CHARTED)
    assert "saved without them" in shown["one_row"][0]


def test_a_damaged_saved_audit_is_refused(visitor):
    assert "damaged, or is not a saved audit" in visitor.go("saved").upload("broken.mamcr", b"PK nonsense").text
    assert visitor.entry.title == "COMPAS"


def test_explainers_that_all_abstain_leave_a_hint(visitor):
    visitor.audit(planted.mixed()).wait().set("pills", "explainers", ["mdi"]).wait()
    shown = every_page(visitor)
    for text, _ in shown.values():
        assert "Nothing was explained: MDI applies to" in text
    visitor.go("stability").set("segmented_control", "tab", "epsilon")
    assert "0% to 0%" not in visitor.text + str([chart.proto.spec for chart in visitor.charts])


def test_the_paper_preset_starts_at_its_own_epsilon(visitor):
    visitor.go("data").set("text_input", "setting_models", 30).set("toggle", "setting_preset", True)
    shown = every_page(visitor.press("Run the audit").wait())
    assert "At most 10% of the best model's accuracy" in shown["overview"][0]
    assert "The paper preset cannot check" in shown["protected"][0]


def test_good_models_are_filtered(visitor):
    visitor.go("rashomon_set").set("multiselect", "without", ["sex_male"])
    models = visitor.app.dataframe[0].value
    assert len(models) and models.without.str.contains(r"\bmale\b").all()
    visitor.set("multiselect", "without", ["no_prior_offenses"]).set("text_input", "within", 1.0)
    assert "clean record is needed. Dropping only it costs 29.3%" in visitor.wait().text
    assert "None of the good models found passes" in visitor.set("multiselect", "without", ["sex_male"]).text


def test_a_link_restores_the_filters_and_a_model_stays_chosen_while_it_is_good(visitor, arrive):
    visitor.go("rashomon_set").set("multiselect", "without", ["sex_male"]).set("text_input", "within", 4.5)
    other = arrive(**dict(visitor.app.query_params)).wait().go("rashomon_set")
    assert (other.widget("multiselect", "without").value, other.widget("text_input", "within").value) == (
        ["sex_male"],
        "4.5",
    )
    visitor.go("explainers").set("segmented_control", "tab", "merging").set("selectbox", "model", "reference-2")
    assert visitor.set("slider", "epsilon", 2.0).widget("selectbox", "model").value == "reference-2"


def test_a_further_explainer_makes_no_other_audit_and_what_was_ticked_comes_back(visitor, arrive):
    usual = visitor.widget("pills", "explainers").value
    visitor.set("pills", "explainers", [*usual, "mdi"]).wait()
    link = dict(visitor.app.query_params)
    visitor.set("pills", "explainers", usual).set("selectbox", "audit", "Diabetes progression").wait()
    assert visitor.set("selectbox", "audit", "COMPAS").widget("pills", "explainers").value == usual
    assert visitor.workspace.open(sample_spec("compas")) is visitor.entry
    stranger = arrive(**link).wait()
    assert stranger.entry.title == "COMPAS" and "mdi" in stranger.widget("pills", "explainers").value


def test_a_feature_has_its_story_and_either_rival_can_be_swapped(arrive):
    visitor = arrive(sample="compas", swap="on", disputed="on").wait().wait()
    first, second = visitor.entry.audit.rivals
    assert f"decide differently on {len(visitor.app.dataframe[0].value):,} of" in visitor.text
    other = next(each for each in visitor.widget("selectbox", "second").options if not each.startswith(f"{second}:"))
    visitor.set("selectbox", "second", other)
    assert (
        visitor.widget("selectbox", "first").value.startswith(f"{first}:")
        and visitor.widget("selectbox", "second").value == other
    )
    told = arrive(sample="compas", story=str(visitor.entry.audit.evidence.features.index("sex_male"))).wait().wait()
    for part in (
        "The story of male",
        "Dropping only it costs",
        "go from 0%",
        "How does male act?",
        "act together",
        "for everyone",
    ):
        assert part in told.text


def test_edited_groups_are_tested(visitor):
    visitor.audit(planted.planted(1500)).wait().go("stability")
    assert visitor.app.multiselect[0].value == ["copy_a", "copy_b"]
    visitor.app.multiselect[0].set_value(["noise"])
    assert "at least two features" in visitor.press("Test these groups").text
    visitor.app.multiselect[0].set_value(["noise", "strong"])
    visitor.press("Test these groups").wait()
    assert visitor.entry.audit.groups[["features", "verdict"]].values.tolist() == [["strong; noise", "essential"]]


def test_an_uploaded_model_is_placed(visitor):
    frame = planted.planted(1500)
    training, held_out = frame[:1000], frame[1000:]
    model = LogisticRegression().fit(training.drop(columns="y"), training.y)
    visitor.audit(training).wait().go("your_model")
    assert "not a skops file" in visitor.upload("model.pkl", b"\x80\x04junk").text
    visitor.upload("model.skops", skops.io.dumps(model))
    visitor.upload("short.csv", held_out.drop(columns="strong").to_csv(index=False).encode(), 1)
    assert "Held-out rows: They lack" in visitor.text
    visitor.upload("cents.csv", held_out.assign(noise=100 * held_out.noise).to_csv(index=False).encode(), 1)
    assert "No model can be judged from “cents.csv”" in visitor.text and "noise" in visitor.text
    visitor.upload("held.csv", held_out.to_csv(index=False).encode(), 1).press("Place my model").wait()
    chances = model.predict_proba(held_out.drop(columns="y"))
    skill = 1 - log_loss(held_out.y, chances) / log_loss(held_out.y, np.full(len(held_out), training.y.mean()))
    assert visitor.entry.audit.facts.set_index("kind").estimate["own_scores"] == pytest.approx(skill, abs=5e-4)
    assert f"Its log loss is {log_loss(held_out.y, chances):.4g}" in visitor.text
    visitor.go("data").set("selectbox", "setting_metric", "accuracy").press("Run the audit").wait().go("your_model")
    assert f"Its accuracy is {model.score(held_out.drop(columns='y'), held_out.y):.4g}" in visitor.text


def test_a_workbooks_sheet_and_a_cut_are_chosen(visitor):
    book = io.BytesIO()
    with pd.ExcelWriter(book, engine="openpyxl") as writer:
        planted.planted(300).to_excel(writer, sheet_name="old", index=False)
        planted.mixed("regression").to_excel(writer, sheet_name="new", index=False)
    visitor.go("data").upload("book.xlsx", book.getvalue()).set("selectbox", "sheet", "new")
    assert "predict a quantity" in visitor.set("selectbox", "target", "y").text
    assert visitor.widget("selectbox", "setting_metric").options == ["Automatic", "R²"]
    visitor.set("selectbox", "setting_metric", "R²").set("text_input", "cut", 100.0)
    visitor.set("text_input", "setting_models", 12).set("text_input", "setting_splits", 1)
    visitor.press("Run the audit").wait()
    about = visitor.entry.audit.evidence.about
    assert (about.classes, about.metric) == (("< 100", ">= 100"), "skill")


def test_bad_input_on_the_data_page_names_its_cause(visitor):
    assert "The file is a PDF document" in visitor.go("data").upload("report.csv", b"%PDF-1.7").text
    visitor.upload("table.csv", planted.mixed("regression").assign(same=1).to_csv(index=False).encode())
    assert "has only one value" in visitor.set("selectbox", "target", "same").text
    visitor.set("selectbox", "target", "y").set("pills", "setting_model_classes", ["corels"])
    assert "this one is regression" in visitor.text
    assert "at least one explainer and one model class" in visitor.set("pills", "setting_model_classes", []).text
    assert "must lie between 0 and 1" in visitor.set("number_input", "setting_max_epsilon", 150.0).text


def test_a_setting_that_no_longer_fits_is_set_aside_in_words(visitor):
    visitor.go("data").set("pills", "setting_model_classes", ["forest"]).set("toggle", "setting_preset", True)
    assert "Model classes: your choice (forest) is set aside, since the paper preset" in visitor.text
    assert "set aside" not in visitor.set("toggle", "setting_preset", False).text


def test_held_out_rows_are_read_as_the_table_was(visitor):
    def saved(frame):
        return f"first,second,third,fourth,fifth\n{frame.to_csv(index=False)}".encode()

    visitor.go("data").upload("a.csv", saved(planted.planted(300))).set("text_input", "header", 2)
    visitor.set("selectbox", "target", "y").set("text_input", "setting_models", 12).set(
        "text_input", "setting_splits", 1
    ).press("Run the audit").wait()
    visitor.go("your_model").upload("b.csv", saved(planted.planted(100, seed=1)), 1)
    assert visitor.workspace.held_out.table.asked.header == 2
    assert "b.csv: 100 rows" in visitor.text


def test_the_split_is_stated_and_one_click_changes_it(visitor):
    visitor.audit(planted.patients(signal=True), models=12).wait()
    assert "Rows are split by &#x27;patient_id&#x27;" in visitor.text
    visitor.go("rashomon_set").set("button_group", "tab", "ranges").press("Split by row instead").wait()
    assert "Rows are split at random." in visitor.text and "fall on both sides of a split" in visitor.text
    assert visitor.entry.audit.summary["split_by"] == "row"


def test_models_of_an_earlier_release_are_fitted_again_and_say_so(visitor):
    old = (Path(__file__).parents[1] / "fixtures/version-1-mixed.mamcr").read_bytes()
    assert "An earlier release saved this audit" in visitor.go("saved").upload("old.mamcr", old).go("overview").text
    assert visitor.go("one_row").wait().wait().charts
    records = visitor.entry.audit.evidence.models.records
    visitor.app.session_state["asked_model"] = ([each.recipe.model_class for each in records].index("boosting"), (0,))
    assert "so its recipe was fitted again with today" in visitor.go("overview").text
    visitor.app.session_state["asked_model"] = ([each.recipe.model_class for each in records].index("boosting"), (0,))
    visitor.press("Audit the saved rows again").wait().wait()
    assert visitor.entry.audit.summary["metric"] == "skill" and "How much models lean on it" in visitor.text


def test_a_saved_audits_rows_can_be_audited_under_another_rule_and_a_typed_row_outlasts_the_tab(visitor):
    saved = quick_audit(planted.mixed(), "y", models=12, explainers=["dalex"]).to_bytes(rows=True)
    visitor.go("saved").upload("board.mamcr", saved).go("one_row").wait().wait()
    visitor.set("text_input", "rate", 0.1).wait().wait().wait()
    assert visitor.entry.audit.evidence.rule.rate == 0.1
    size = visitor.entry.audit.evidence.features.index("size")
    visitor.set("toggle", "new_row", True).set("text_input", f"cell_{size}", -50)
    assert [*visitor.entry.typed.values()] == [{size: -50}] and "mamcr-warning" in visitor.text
