"""The good models: their scores, and a table to filter."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from mamcr_core.catalogue import good_models as say
from mamcr_core.dashboard import controls, downloads, model_card, rule_lists, state
from mamcr_core.dashboard.again import other_splits
from mamcr_core.dashboard.background import computed
from mamcr_core.dashboard.controls import renew
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.widgets import focus_controls
from mamcr_core.document.blocks import terms
from mamcr_core.errors import InputError
from mamcr_core.models.registry import class_label
from mamcr_core.questions.enough.answer import what_if
from mamcr_core.questions.good_models import answer
from mamcr_core.questions.good_models.section import section
from mamcr_core.questions.question import Focus
from mamcr_core.questions.record import section as record
from mamcr_core.questions.reliance import section as reliance
from mamcr_core.questions.reliance.conclusions import class_facts, threshold

COLUMNS = {
    "model": "Model",
    "model_class": "Model class",
    "score": "Score",
    "gap": show.percent_column("Gives up", say.GIVES_UP_HELP),
    "origin": "How made",
    "without": st.column_config.TextColumn("Without", width=150),
    "leans_on": st.column_config.TextColumn("Pushed on", width=150),
    "way": st.column_config.TextColumn("Which way", help=say.WAY_HELP),
    "training_rows": "Training rows",
    "split": "Split",
    "settings": "Settings",
}


def leave_out(names: list[str]) -> None:
    """Filters the table to the models that lack these features."""
    state.change_features("without", evidence.positions(names) or None)


def come_within(percentage: float | None) -> None:
    """Filters the table to the models that give up at most this much."""
    if percentage is not None and not 0 <= percentage <= 100:
        raise InputError("Give a percentage, from 0 to 100.")
    state.change_detail("within", None if percentage is None else f"{percentage:g}")


def every_range() -> None:
    """Draws each feature's range, how the models were judged, and the tables of need."""
    chart, chart_place = controls.shown("ranges", owner=findings.whole), st.container()

    def show_clicked_model(clicked: Any) -> None:
        for point in clicked.selection.points:
            if ends := point.get("customdata"):
                model_card.ask_for(*map(int, ends.values() if isinstance(ends, dict) else ends))
        renew("ranges")  # drops the selection, so that the same end can be clicked again

    focus = focus_controls(findings, classes=True)
    with chart_place:
        render(reliance.ranges(findings, focus), {"ranges": (chart.key, chart.on_change(show_clicked_model))})
    render([*reliance.opening(findings), *reliance.basis(findings)])
    other_splits(state.current_entry(), audit)
    render([*reliance.reasons(findings, focus), *record.brief(findings), record.limits()])
    model_card.open_if_asked()


audit = state.current_audit()
findings = audit.findings
evidence, audit_key, titled = findings.evidence, state.current_entry().key, state.words().plain
show.title(*say.TITLE)
tab = controls.tabs(say.TABS) if evidence.has_skill else None
if tab == "rules":
    rule_lists.draw(findings)
    st.stop()
if tab == "ranges":
    every_range()
    st.stop()
show.text(threshold(findings), *class_facts(findings))
render(section(findings, Focus()))

show.heading(say.FILTERS)
if not findings.members.any():
    state.stop_with(say.NO_MEMBERS, "data")
with st.container(horizontal=True, vertical_alignment="bottom"):
    absent = state.features_in("without", range(len(evidence.features))) or ()
    without = [evidence.features[j] for j in absent]
    names = sorted(evidence.features, key=lambda name: titled(name).casefold())
    controls.pick("Without", "without", names, without, leave_out, audit_key, placeholder="Any features")
    within = pd.to_numeric(state.detail("within") or "", errors="coerce")
    nearness = within / 100 if 0 <= within <= 100 else None
    shown = None if nearness is None else float(within)
    controls.number_or_none(say.WITHIN, "within", shown, come_within, audit_key, placeholder="ε", width=200)
    kinds_of = {None: "Any"} | {name: class_label(name) for name in evidence.about.model_classes}
    of_class = state.detail("of_class") if state.detail("of_class") in kinds_of else None
    if len(kinds_of) > 2:
        controls.select("Of class", "of_class", kinds_of, of_class, partial(state.change_detail, "of_class"), width=200)

models = answer.good_models(findings, without=absent, within=nearness)
if 0 < len(absent) < len(evidence.features) and (models.empty or audit.problem or absent in evidence.cost_of):
    if cost := computed(("cost", absent), partial(audit.answers.cost, absent), say.SEARCHING):
        if models.empty and not answer.good_models(findings, within=nearness, among=[cost]).empty:
            show.note(what_if(findings, cost))
            downloads.model_files(audit, cost)
            st.stop()
        show.text(findings.need_of(absent, cost))
    elif models.empty:
        st.stop()
if of_class:
    models = models[models.model_class == of_class]
if models.empty:
    show.note(say.NONE_PASSES)
else:
    positions = [evidence.position[name] for name in models.model]
    grid = controls.shown("members", owner=findings.whole)

    def show_ticked_model(ticked: Any) -> None:
        for row in ticked.selection.rows:
            model_card.ask_for(positions[row])
        renew("members")

    passing = answer.passing(findings, models)
    show.text(passing, say.ALSO_BUILT if len(models) > passing.passing else None, say.TICK_ONE)
    score = st.column_config.NumberColumn(f"Score ({evidence.metric.label})", format="%.3f")
    show.table(
        answer.in_words(models, titled),
        "good_models",
        column_order=list(COLUMNS),
        columns=COLUMNS | {"score": score},
        key=grid.key,
        on_select=grid.on_change(show_ticked_model),
        selection_mode="single-row",
    )
show.csv_button(lambda: answer.models(findings), "models", say.DOWNLOAD_ALL)
render([terms("sampled", "witness")])
model_card.open_if_asked()
