"""The pages' hints, which the browser test does not reach."""

from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest
from support.planted import mixed, patients, xor
from support.problems import quick_audit

SCRIPT = """
import runpy
import streamlit as st
from mamcr_core.dashboard import state

if "view" not in st.session_state:
    key = state.workspace().keep("kept", st.session_state.audit).key
    st.session_state.view = state.View(key, details={"tab": "rules"})
runpy.run_path(state.page_path(st.session_state.stem))
"""


@pytest.fixture(autouse=True)
def no_links(monkeypatch):
    """A page drawn on its own has no others to link to."""
    monkeypatch.setattr("streamlit.page_link", lambda *_, **__: None)
    monkeypatch.setattr("mamcr_core.dashboard.background.PATIENCE_SECONDS", 60)


def audit_of(frame, **options):
    return quick_audit(frame, "y", explainers=["dalex"], models=20, cache=False, **options)


def drawn(stem, result):
    app = AppTest.from_string(SCRIPT, default_timeout=120)
    app.session_state.stem, app.session_state.audit = stem, result
    assert not app.run().exception
    return app


def test_without_rows_the_rules_are_shown_and_one_row_says_why_not():
    saved = replace(audit_of(xor(400), model_class="corels"), problem=None)
    assert "saved without them" in drawn("one_row", saved).info[0].value
    rules = drawn("rashomon_set", saved)
    assert any("otherwise" in block.proto.body for block in rules.get("html"))
    assert set(saved.rules[saved.rules.model == "reference-1"].groupby("model").rows_decided.sum()) == {300}
    assert len(rules.get("plotly_chart")) == 2


def row_box(app):
    return next(box for box in app.text_input if box.key.startswith("row-"))


def test_regression_has_no_rules_and_shows_no_other_row_than_the_one_asked_for():
    result = audit_of(mixed("regression"))
    assert "this target is a number" in drawn("rashomon_set", result).info[0].value
    app = drawn("one_row", result)
    assert row_box(app).value == f"row {app.dataframe[0].value.Row[0]}"
    row_box(app).set_value("17").run()
    assert "predict for row 17?" in str([block.proto.body for block in app.get("html")])
    row_box(app).set_value("nobody").run()
    assert app.session_state.message == "Give the number of a row." and row_box(app).value == "row 17"


def test_rows_that_share_an_id_can_each_be_chosen_and_show_their_values_in_words():
    frame = patients(signal=True, count=100, visits=3).assign(smoker=[0, 1] * 150).drop(columns="clinic")
    app = drawn("one_row", audit_of(frame))
    row_box(app).set_value("102").run()
    _, _, picker = app.selectbox  # the first two are the rule's
    assert picker.options == [f"102 (row {number})" for number in (4, 5, 6)] and picker.value == picker.options[0]
    assert app.dataframe[1].value.smoker.tolist() == ["yes", "no", "yes"]
    picker.set_value(picker.options[2]).run()
    assert app.session_state.view.details["row"] == "row 6" and app.selectbox[2].value == picker.options[2]
    app.toggle[-1].set_value(True).run()
    assert not app.exception and [(box.options, box.value) for box in app.selectbox[3:]] == [(["no", "yes"], "yes")]


def test_features_may_share_a_name_with_the_tables_own_columns():
    frame = mixed("multiclass").rename(columns={"size": "Row", "weight": "Good models that select it"})
    listed = drawn("one_row", audit_of(frame)).dataframe[0].value
    assert listed["Row (feature)"].tolist() == frame.Row[listed.Row - 1].tolist()


def test_rule_lists_stay_readable_where_none_reaches_the_set():
    result = audit_of(mixed(rows=2000), model_class=["logistic", "corels"])
    assert "corels" not in set(result.good_models().model_class) and len(result.rules)
    app = drawn("rashomon_set", result)
    assert any("no rule list that is a good model at this ε" in block.proto.body for block in app.get("html"))
    assert len(app.get("plotly_chart")) == 2
