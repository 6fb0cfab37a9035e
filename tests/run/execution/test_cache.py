import pickle
import sqlite3
from contextlib import closing

import pytest
from support.planted import mixed
from support.problems import quick_audit

from mamcr_core.errors import Cancelled
from mamcr_core.models.linear.logistic import Linear
from mamcr_core.run import explaining
from mamcr_core.run.execution import workers
from mamcr_core.run.execution.cache import Cache, folder_of, forget


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("MAMCR_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def recording(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments, **more: calls.append(arguments) or original(*arguments, **more))
    return calls


def run(frame=None, **options):
    return quick_audit(mixed() if frame is None else frame, "y", **{"models": 15, "jobs": 1, "full": True} | options)


def execute(statement, *values):
    with closing(sqlite3.connect(next(folder_of("any").parent.glob("*/cache.db")))) as database, database:
        database.execute(statement, values)


def test_a_repeat_and_another_epsilon_fit_nothing(monkeypatch):
    first = run()
    fits = recording(monkeypatch, Linear, "fit")
    assert run().to_bytes() == first.to_bytes()
    assert run(epsilon=0.08).ranges.equals(first.at(0.08).ranges)
    assert not fits


def test_a_new_explainer_is_computed_alone(monkeypatch):
    run(explainers=["lofo", "shap"])
    calls = recording(monkeypatch, explaining, "explain")
    run(explainers=["lofo", "shap", "lime"])
    assert {name for _, name, _ in calls} == {"lime"}
    calls.clear()
    added = run(explainers=["lofo", "shap", "sage"])  # it also steers the search for the ends
    assert {name for subject, name, _ in calls if not subject.recipe.leaning} == {"sage"}
    assert added.to_bytes() == run(explainers=["lofo", "shap", "sage"], cache=False).to_bytes()


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"metric": "f1"},
        {"splits": 2},
        {"skater_method": "prediction-variance"},
        {"max_epsilon": 0.2},
        {"positive": "no"},
        {"frame": mixed().replace({"red": "green"})},
    ],
)
def test_a_change_never_gets_the_old_numbers(change):
    first, changed = run(), run(**change)
    assert changed.to_bytes() == run(**change, cache=False).to_bytes() != first.to_bytes()


def test_a_new_engine_version_computes_again(monkeypatch):
    run()
    monkeypatch.setattr(workers, "engine_version", lambda: "another")
    fits = recording(monkeypatch, Linear, "fit")
    run()
    assert fits


@pytest.mark.parametrize(
    "damage",
    [
        lambda database: database.write_bytes(b"garbage" * 999),
        lambda database: database.write_bytes(database.read_bytes()[:9000]),
        lambda database: database.write_bytes(database.read_bytes().replace(b"0.1", b"0.9")),
        lambda _: execute("UPDATE Cache SET value = (SELECT value FROM Cache LIMIT 1)"),
        lambda _: execute("UPDATE Settings SET value = 'nonsense'"),
    ],
)
def test_a_damaged_cache_means_computing_again(root, damage):
    first = run()
    damage(next(root.glob("*/cache.db")))
    assert run().to_bytes() == first.to_bytes()


def test_an_unwritable_cache_means_computing_again(root, caplog):
    root.write_text("a file in the folder's place")
    assert run().to_bytes() == run(cache=False).to_bytes()
    assert caplog.text.count("cache cannot be used") == 1


def test_a_pickle_in_the_cache_is_never_loaded(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    with closing(Cache("scope")) as cache:
        cache.set("key", [1])
        assert cache.get("key") == [1]
        execute("UPDATE Cache SET mode = 4, value = ?", pickle.dumps(Trap()))
        assert cache.get("key") is None
    assert not (tmp_path / "sprung").exists()


def test_folders_are_private_and_forgetting_removes_one_alone():
    for scope in ("mine", "theirs"):
        Cache(scope).close()
    assert folder_of("mine").stat().st_mode & 0o077 == 0
    forget("mine")
    assert (folder_of("mine").exists(), folder_of("theirs").exists()) == (False, True)


def test_a_stopped_run_shows_ranges_so_far_and_resumes(monkeypatch):
    monkeypatch.setattr(workers, "BATCH_SECONDS", 0.005)
    calls, seen = recording(monkeypatch, explaining, "explain"), []

    def stop_midway(progress):
        if progress.so_far and len(progress.so_far.models) >= 8:
            seen.append(progress.so_far)
            raise Cancelled

    with pytest.raises(Cancelled):
        run(progress=stop_midway)
    resumed, both = run(), len(calls)
    assert resumed.to_bytes() == run(cache=False).to_bytes()
    assert len(calls) == 2 * both  # nothing was explained twice
    assert seen[0].ranges.upper.notna().all() and seen[0].ranges.used.isna().all()
