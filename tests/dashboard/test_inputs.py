"""Links, edits of the table of columns, and server-side settings."""

import numpy as np
import pytest
from support import planted

from mamcr_core.catalogue.app import allowance
from mamcr_core.catalogue.splitting import GAIN_OVER_GUESSING
from mamcr_core.dashboard.forms.table_form import edited
from mamcr_core.dashboard.server.launch import serve
from mamcr_core.data.choices import Choices
from mamcr_core.data.prepare import describe_columns, prepare
from mamcr_core.data.table import from_frame
from mamcr_core.errors import InputError


@pytest.mark.parametrize(
    "query",
    [
        {"sample": "iris"},
        {"sample": "compas", "explainers": "shap,tea"},
        {"sample": "compas", "epsilon": "five"},
        {"sample": "compas", "epsilon": "5"},
        {"sample": "compas", "settings": '{"seed":'},
        {"sample": "compas", "settings": '{"colour":1}'},
        {"sample": "compas", "settings": '{"models":0}'},
    ],
)
def test_a_bad_link_says_so_and_shows_compas(arrive, query):
    visitor = arrive(**query)
    assert "The link could not be followed" in visitor.text
    assert "matters most is clean record" in visitor.wait().text


def test_a_link_beyond_the_audit_is_cut_down_to_it(arrive):
    visitor = arrive(sample="compas", epsilon="0.5", feature="99", explainers="shap,lime")
    assert "reaches only ε = 10%, which is shown in place of 50%. This audit has not computed LIME" in visitor.text
    assert allowance(0.1, GAIN_OVER_GUESSING) in visitor.wait().text
    assert visitor.widget("pills", "explainers").value == ["shap"]


def test_the_link_to_an_upload_holds_none_of_its_names(visitor):
    visitor.audit(planted.mixed()).wait().set("selectbox", "highlight", "colour")
    assert set(visitor.app.query_params) == {"audit", "feature"}
    assert "colour" not in str(visitor.app.query_params)


def test_edits_of_the_columns_become_choices():
    table, choices = from_frame(planted.mixed().assign(id=range(400))), Choices("y")
    infos = describe_columns(table, choices)
    assert infos[5].role == "ignored"
    edits = {0: {"shown_as": "Height"}, 1: {"shown_as": None}, 3: {"role": "left out"}, 5: {"role": "feature"}}
    dataset = prepare(table, Choices(**edited(choices, infos, edits)))
    assert dataset.feature_names == ("Height", "weight", "colour", "id")
    assert edited(choices, infos, {2: {"role": "target"}, 4: {"role": "feature"}})["target"] == "colour"
    assert edited(choices, infos, {4: {"role": "left out"}})["target"] is None


def test_a_bad_server_setting_is_refused_before_serving(monkeypatch):
    monkeypatch.setenv("MAMCR_KEEP_HOURS", "a day")
    with pytest.raises(InputError, match="MAMCR_KEEP_HOURS must be a positive number"):
        serve(None, False, None, [])


def test_entity_time_and_weight_are_roles():
    table, choices = from_frame(planted.patients().assign(visit=range(1200), size=2.0)), Choices("y")
    infos = describe_columns(table, choices)
    row = {info.name: place for place, info in enumerate(infos)}
    assert infos[row["patient_id"]].role == "entity"
    edits = {row["clinic"]: {"role": "entity"}, row["visit"]: {"role": "time"}, row["size"]: {"role": "weight"}}
    choices = Choices(**edited(choices, infos, edits))
    assert (choices.entity, choices.time, choices.weight) == ("clinic", "visit", "size")
    back = edited(choices, describe_columns(table, choices), {row["clinic"]: {"role": "feature"}})
    assert (back["entity"], back["keep"], back["time"]) == (None, ("clinic",), "visit")


def test_one_click_answers_a_question_about_a_column(visitor):
    frame = planted.mixed()
    frame["refund"] = np.where((frame.y == "yes") != (frame.index < 4), frame.index + 1, 0)
    assert "Is it known before the outcome?" in visitor.audit(frame).wait().text
    assert "refund" not in visitor.entry.audit.verdicts
    assert "refund" in visitor.press("Yes, known before").wait().entry.audit.verdicts
    assert "known before the outcome" not in visitor.text
