"""What must not change a result, and what a result says of itself."""

import shutil

import numpy as np
import pandas as pd
import pytest
from support.planted import labels, mixed
from support.problems import quick_audit

from mamcr_core.models.linear.logistic import Linear
from mamcr_core.models.trees.forest import Forest
from mamcr_core.run.versions import PACKAGE_ROOT, engine_version

QUICK = {"explainers": ["lofo", "shap"], "jobs": 1, "cache": False}


@pytest.mark.parametrize("seconds", [1e-9, 1e3])
def test_a_guess_at_the_time_changes_no_result(monkeypatch, seconds):
    expected = quick_audit(mixed(), "y", models=12, splits=3, **QUICK).to_bytes()
    monkeypatch.setattr(Linear, "fit_seconds", lambda *_: seconds)
    assert quick_audit(mixed(), "y", models=12, splits=3, **QUICK).to_bytes() == expected


def test_a_further_class_changes_nothing_about_a_models_importances(monkeypatch):
    monkeypatch.setattr(Forest, "coalition_budget", 1000)
    alone, beside = (
        quick_audit(mixed(), "y", model_class=classes, models=4, metric="accuracy", **QUICK)
        for classes in ("logistic", ["logistic", "forest"])
    )
    place = [record.recipe for record in beside.evidence.models.records].index(alone.evidence.models.records[0].recipe)
    np.testing.assert_array_equal(beside.raw[place], alone.raw[0])


def test_training_rows_are_those_used_where_a_class_is_rare():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(3000, 2)), columns=["a", "b"])
    found = quick_audit(frame.assign(y=labels(3 * frame.a - 7, rng)), "y", models=30, metric="roc_auc", **QUICK)
    recipes = [record.recipe for record in found.findings.evidence.models.records]
    used = [len(found.problem.training(recipe)) for recipe in recipes]
    assert found.models.training_rows.tolist() == used
    assert any(recipe.size and recipe.size != rows for recipe, rows in zip(recipes, used, strict=True))


def test_the_caches_key_follows_the_engines_source_wherever_it_lies(tmp_path):
    root = shutil.copytree(PACKAGE_ROOT, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    version = engine_version.__wrapped__
    seen = [version(root)]
    assert seen == [engine_version()]
    for name in (
        "dashboard/state.py",
        "findings/view.py",
        "questions/enough/charts.py",
        "questions/checks/section.py",
    ):
        (root / name).write_text("")
    assert version(root) == seen[0]
    (root / "new_folder").mkdir()
    for name in (
        "evaluation/metrics.py",
        "facts/condition.py",
        "models/trees/kernels.py",
        "questions/checks/measure.py",
        "new_folder/a.py",
    ):
        (root / name).write_text("changed = True")
        assert version(root) not in seen
        seen.append(version(root))
