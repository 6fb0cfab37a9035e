import json
import threading
from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest
from support.figures import without_emphasis

from mamcr_core.dashboard import state
from mamcr_core.dashboard.server import turns
from mamcr_core.dashboard.server.visitors import VISITORS
from mamcr_core.errors import Cancelled


class Visitor:
    """One person's dashboard, without a browser."""

    def __init__(self, **query):
        self.app = AppTest.from_string("from mamcr_core.dashboard.server.app import main\nmain()", default_timeout=120)
        self.app.query_params.update(query)
        self.draw()

    @property
    def workspace(self):
        return VISITORS.workspace(self.app.session_state["browser_id"])

    @property
    def entry(self):
        return self.workspace.entries[self.app.session_state["view"].key]

    @property
    def text(self):
        blocks = [block.proto.body for block in self.app.get("html") if not block.proto.body.startswith("<style")]
        blocks += [
            json.loads(each.proto.json)["html"] for each in self.app.get("bidi_component") if "front" in each.proto.id
        ]
        return " ".join([*map(without_emphasis, blocks), *(alert.value for alert in self.app.info)])

    @property
    def charts(self):
        return self.app.get("plotly_chart")

    def draw(self):
        self.app.run()
        assert not self.app.exception
        return self

    def wait(self):
        """Until every run has ended."""
        self.draw()
        for entry in self.workspace.listed():
            for job in entry.jobs:
                job.wait()
        return self.draw()

    def go(self, stem):
        self.app.switch_page(state.page_path(stem))
        return self.draw()

    def press(self, label):
        next(button for button in self.app.button if button.label == label).click()
        return self.draw()

    def widget(self, kind, name):
        return next(
            each for each in getattr(self.app, kind) if (each.key or "").rpartition("-")[0] == name or each.key == name
        )

    def set(self, kind, name, value):
        self.widget(kind, name).set_value(str(value) if kind == "text_input" else value)
        return self.draw()

    def upload(self, name, content, position=0):
        self.app.file_uploader[position].upload(name, content)
        return self.draw()

    def audit(self, frame, models=30, name="table.csv"):
        self.go("data").upload(name, frame.to_csv(index=False).encode())
        self.set("selectbox", "target", "y").set("text_input", "setting_models", models)
        self.set("pills", "setting_model_classes", ["logistic"]).set("text_input", "setting_splits", 2)
        return self.press("Run the audit").go("overview")


@pytest.fixture
def arrive(monkeypatch):
    monkeypatch.setattr(state, "FIRST_SAMPLE", "compas")  # the quickest to audit
    yield Visitor
    VISITORS.expire(0)


@pytest.fixture
def visitor(arrive):
    return arrive().wait()


@pytest.fixture
def held_runs(monkeypatch):
    """Real runs pause once they have explained their sampled models, until cancelled or until `release` is set."""
    run_spec, reached, release = turns.run_spec, threading.Event(), threading.Event()

    def held(spec, control):
        def report(progress):
            control.on_progress(progress)
            while progress.fraction >= 0.5 and not release.wait(0.01):
                reached.set()
                if control.cancel.is_set():
                    raise Cancelled

        return run_spec(spec, replace(control, on_progress=report))

    monkeypatch.setattr(turns, "run_spec", held)
    yield reached, release
    release.set()
