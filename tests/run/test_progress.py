"""What a run tells before it ends, and how its cost follows the table's width."""

from types import SimpleNamespace

import joblib
import numpy as np
import pandas as pd
import psutil
import pytest
from support.planted import mixed
from support.problems import inline, problem_of

from mamcr_core import audit
from mamcr_core.cli import main
from mamcr_core.rashomon.reference import find_reference
from mamcr_core.run.execution import workers
from mamcr_core.run.execution.forecast import Forecast
from mamcr_core.run.settings import Settings
from mamcr_core.run.timing import forecast


def wide(rows, features):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, features))).add_prefix("x")
    return frame.assign(y=frame.x0 + 0.7 * frame.x1 + rng.normal(size=rows))


def test_need_comes_first_and_is_final_and_the_classes_fill_in_together(monkeypatch):
    monkeypatch.setattr(workers, "BATCH_SECONDS", 0.001)
    seen = []
    result = audit(mixed(), "y", models=30, jobs=1, cache=False, progress=lambda status: seen.append(status.so_far))
    known = [each for each in seen if each]
    assert seen[0] is None and known[0].models.empty and known[0].ranges["median"].isna().all()
    final = result.ranges.set_index("feature").needed.to_dict()
    assert final["size"] == "yes"
    assert all(each.ranges.set_index("feature").needed.to_dict() == final for each in known[::10])
    early = next(each for each in known if len(each.evidence.models) >= 12)
    assert set(early.models.model_class) == set(result.models.query("origin == 'sampled'").model_class)
    assert early.models.model_class.nunique() > 1 and not early.sets.empty


def test_the_terminal_gives_the_estimate_and_then_what_is_needed_before_any_explaining(tmp_path, capsys):
    wide(400, 3).to_csv(table := tmp_path / "table.csv", index=False)
    main(["run", str(table), "--target", "y", "--out", str(tmp_path / "out"), "--models", "12", "--jobs", "1"])
    told = capsys.readouterr().err
    assert told.index("It should take") < told.index("needs x0 and x1") < told.index("Explaining")


def test_a_long_run_names_what_to_cut():
    problem = problem_of(wide(50_000, 100), model_classes=("logistic", "additive", "boosting"))
    said = forecast(problem, Settings(models=600).resolved()).in_words(1)
    assert "leave out LOFO (about" in said and "search only the logistic class (" in said
    assert "shorten" not in Forecast(60, (("use one split", 0.2),)).in_words(1)
    assert "about 3 days" in Forecast(3 * 86_400).in_words(1)


@pytest.mark.parametrize(("asked", "free", "jobs"), [(None, 99, 8), (-1, 99, 16), (None, 7, 3), (-1, 1, 1), (5, 1, 5)])
def test_workers_fit_the_free_memory_unless_a_number_is_named(monkeypatch, asked, free, jobs):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 16)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=free * 1e9))
    monkeypatch.setattr(f"{Forecast.__module__}.CGROUP_LIMITS", ())
    assert Forecast(100, worker_bytes=2e9).jobs(asked) == jobs


@pytest.mark.parametrize(("limit", "jobs"), [("max\n", 8), (f"{50 * 10**9}\n", 2), ("1000\n", 1)])
def test_workers_fit_a_container(monkeypatch, tmp_path, limit, jobs):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 16)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1e12))
    (tmp_path / "memory.max").write_text(limit)
    monkeypatch.setattr(f"{Forecast.__module__}.CGROUP_LIMITS", (tmp_path / "absent", tmp_path / "memory.max"))
    assert Forecast(100, worker_bytes=20e9).jobs(None) == jobs


def test_the_estimate_grows_once_large_boosted_models_are_known_to_be_the_good_ones():
    x = np.random.default_rng(0).uniform(-1, 1, (3000, 4))
    frame = pd.DataFrame(x).add_prefix("x").assign(y=np.sin(4 * x[:, 0] * x[:, 1]) + x[:, 2] * x[:, 3])
    problem = problem_of(frame, model_classes=("logistic", "additive", "boosting"), splits=None)
    before = forecast(problem, Settings()).seconds
    assert forecast(problem, Settings(), find_reference(problem, inline(problem))).seconds > 1.5 * before


def test_a_wide_table_shares_witnesses_yet_every_idle_feature_has_one():
    result = audit(wide(1500, 70), "y", model_class="logistic", models=12, splits=2, explainers=["skater"], jobs=1)
    origins = result.models.origin.value_counts()
    assert origins["leaning"] <= 3 * 20 and origins["without"] <= 25
    idle = [each for each in result.findings.features if each.name not in ("x0", "x1")]
    assert all(each.lower == 0 and each.witness is not None for each in idle)
    assert {result.evidence.features[j] for path in result.evidence.paths for j in path.features} >= {"x0", "x1"}
