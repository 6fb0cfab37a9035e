"""Ways to bring a model, from the cheapest: only fed, or placed by a small audit."""

import pytest
from support.problems import quick_audit

from mamcr_core.data.prepare import prepare
from mamcr_core.keywords import read_keywords
from mamcr_core.questions.own_model import adapter
from mamcr_core.questions.own_model.measure import STAGE
from mamcr_core.run.execution.backends import Inline
from mamcr_core.run.problems import make_problem


@pytest.fixture
def adopt():
    """Takes a model through the checks that come before an audit."""

    def adopted(source, **options):
        spec, *_ = read_keywords(source, {"target": "y"} | options)
        table = spec.joined()
        return STAGE.adopt(
            spec, table, make_problem(prepare(table, spec.choices), spec.settings.resolved(), table.given_rows)
        )

    return adopted


@pytest.fixture
def in_files(tmp_path):
    """Writes a frame's first 500 rows and the others as CSV files."""

    def written(frame):
        frame[:500].to_csv(tmp_path / "a.csv", index=False)
        frame[500:].to_csv(tmp_path / "b.csv", index=False)
        return tmp_path / "a.csv", tmp_path / "b.csv"

    return written


@pytest.fixture
def feed(adopt, in_files):
    def fed(frame, model):
        training, held_out = in_files(frame)
        return adopt(training, model=model, held_out=held_out)

    return fed


@pytest.fixture
def place(in_files):
    def placed(frame, model, **options):
        training, held_out = in_files(frame)
        return quick_audit(training, model=model, held_out=held_out, **{"models": 3, "explainers": ["dalex"]} | options)

    return placed


@pytest.fixture
def in_this_process(monkeypatch):
    """Spares the seconds that a file's own process takes to start, where that process is not what is tested."""
    monkeypatch.setattr(adapter, "Processes", lambda problem, *_: Inline(problem))
