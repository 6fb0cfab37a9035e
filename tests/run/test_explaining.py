from dataclasses import replace

import pytest
from support.planted import mixed
from support.problems import quick_audit

from mamcr_core.explainers.registry import EXPLAINERS


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("MAMCR_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def run(frame=None, **options):
    return quick_audit(mixed() if frame is None else frame, "y", **{"models": 15, "jobs": 1} | options)


def test_a_failing_explainer_shows_in_the_result_and_is_tried_again(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(EXPLAINERS, "sage", replace(EXPLAINERS["sage"], native=lambda _: 1 / 0))
        failed = run()
    assert any("SAGE failed" in notice and "division by zero" in notice for notice in failed.summary["notices"])
    mended = run()
    assert not mended.evidence.failures
    assert failed.theta.theta.tolist() == pytest.approx(
        mended.at(explainers=["lofo", "dalex", "skater", "shap"]).theta.theta.tolist()
    )
