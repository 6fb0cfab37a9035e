"""Runs in the background: their states, and what is and is not computed again."""

from support import planted

from mamcr_core.catalogue.app import allowance
from mamcr_core.catalogue.splitting import GAIN_OVER_GUESSING
from mamcr_core.dashboard.server import specs, turns
from mamcr_core.dashboard.server.visitors import VISITORS
from mamcr_core.run.execution.cache import folder_of
from mamcr_core.run.execution.control import Control


def test_moving_controls_starts_no_run(visitor):
    job, evidence = visitor.entry.job, visitor.entry.audit.evidence
    visitor.set("slider", "epsilon", 2.0).set("pills", "explainers", ["shap"]).set("number_input", "materiality", 20.0)
    assert allowance(0.02, GAIN_OVER_GUESSING) in visitor.text
    assert visitor.entry.last_seen.findings.explainers == ("shap",)
    assert visitor.entry.last_seen.lens.materiality == 0.2
    visitor.set("pills", "explainers", ["lofo", "shap"])
    assert visitor.entry.job is job and visitor.entry.audit.evidence is evidence


def test_the_last_explainer_stays_ticked(visitor):
    assert "must stay ticked" in visitor.set("pills", "explainers", ["shap"]).set("pills", "explainers", []).text
    assert visitor.widget("pills", "explainers").value == ["shap"]


def test_ticking_a_new_explainer_adds_it(visitor):
    before = visitor.audit(planted.mixed()).wait().entry.audit
    after = visitor.set("pills", "explainers", ["shap", "lime"]).wait().entry.last_seen
    assert after.findings.explainers == ("shap", "lime")
    assert (after.raw[:, :5] == before.raw).all()


def test_a_run_shows_provisional_ranges_and_resumes_after_cancel(visitor, held_runs):
    reached, release = held_runs
    visitor.audit(planted.mixed())
    reached.wait(60)
    assert "Provisional" in visitor.draw().text and visitor.charts
    assert "The run was cancelled" in visitor.press("Cancel").wait().text
    assert visitor.workspace.entries["compas"].audit
    release.set()
    assert "How much models lean on it" in visitor.press("Resume").wait().text


def test_a_failed_run_keeps_the_earlier_result_and_shows_no_detail(visitor, monkeypatch):
    def fail(*_):
        raise RuntimeError("secret cell")

    monkeypatch.setattr(turns, "run_spec", fail)
    visitor.set("pills", "explainers", ["shap", "lime"]).wait()
    assert "The run failed" in visitor.text and "secret" not in visitor.text
    assert "matters most is" in visitor.text
    assert visitor.widget("pills", "explainers").value == ["shap"]
    assert "The run failed" not in visitor.press("Dismiss").text


def test_removing_a_table_removes_its_cache(visitor):
    folder = folder_of(visitor.audit(planted.mixed()).wait().workspace.cache_scope)
    assert folder.exists()
    visitor.go("data").press("Yes, remove it")
    assert not folder.exists()


def test_naming_the_favourable_outcome_leaves_the_list(visitor):
    visitor.audit(planted.mixed()).wait().go("one_row").wait().set("text_input", "rate", 0.1).wait().wait()
    before = visitor.entry.audit.decide()
    after = visitor.set("selectbox", "favourable", "no").wait().entry.audit
    assert after.evidence.about.options["favourable"] == "no" and after.decide().equals(before)


def test_forgetting_stops_the_run_and_spares_other_people(visitor, arrive, held_runs):
    reached, release = held_runs
    other = arrive().wait().audit(planted.mixed())
    reached.wait(60)
    job, space = visitor.audit(planted.mixed()).entry.job, visitor.workspace
    assert folder_of(space.cache_scope).exists()
    visitor.go("data").press("Yes, forget it all")
    job.wait()
    assert job.status == "cancelled"
    assert not folder_of(space.cache_scope).exists()
    assert list(space.entries) == ["compas"] and {upload.source for upload in space.uploads()} == {"compas"}
    release.set()
    assert "How much models lean on it" in other.wait().text
    assert folder_of(other.workspace.cache_scope).exists()


def test_an_idle_workspace_expires_with_its_cache(visitor):
    space = visitor.audit(planted.mixed()).wait().workspace
    VISITORS.expire(3600)
    assert space.uploads() and folder_of(space.cache_scope).exists()
    space.last_seen -= 3601
    VISITORS.expire(3600)
    assert not space.uploads() and not folder_of(space.cache_scope).exists()
    assert "That audit is not here" in visitor.draw().text


def test_a_full_server_refuses_uploads_and_drops_nothing(visitor, monkeypatch):
    visitor.audit(planted.mixed()).wait()
    monkeypatch.setenv("MAMCR_MEMORY_MB", "0.01")
    assert "as many tables and results as it may" in visitor.go("data").upload("more.csv", b"a,b\n1,2\n").text
    assert "more.csv" not in [upload.name for upload in visitor.workspace.uploads()] and visitor.entry.audit


def test_a_link_restores_a_samples_settings(visitor, arrive):
    visitor.go("data").set("selectbox", "source", "Sample: Heart disease").set("text_input", "setting_models", 20)
    visitor.set("text_input", "setting_seed", 7).set("text_input", "setting_splits", 1).press(
        "Run the audit"
    ).wait().set("slider", "epsilon", 8.0)
    guest = arrive(**visitor.app.query_params).wait()
    heart = specs.sample_spec("heart")
    assert guest.entry.spec == heart.with_settings(models=20, seed=7, splits=1)
    assert guest.entry.last_seen.ranges.equals(visitor.entry.last_seen.ranges)
    assert guest.entry.last_seen.lens.epsilon == 0.08


def test_one_row_waits_its_turn_and_counts_towards_the_memory(visitor, monkeypatch):
    monkeypatch.setenv("MAMCR_MOST_RUNS", "1")
    with turns.turn(Control()):
        assert "waiting for another run to finish" in visitor.go("one_row").text
    assert visitor.workspace.held_bytes == 0
    visitor.wait().wait()
    assert visitor.charts and visitor.workspace.held_bytes > 50_000
    monkeypatch.setenv("MAMCR_MEMORY_MB", "0.01")
    visitor.widget("text_input", "row").set_value("7")
    assert "as many tables and results as it may" in visitor.draw().text
