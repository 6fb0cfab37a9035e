"""The good models: their scores, and a table to filter."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from mamcr_core.catalogue.glossary import TERMS
from mamcr_core.dashboard import controls, downloads, model_card, rule_lists, state
from mamcr_core.dashboard.background import computed
from mamcr_core.dashboard.controls import renew
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.document.blocks import terms
from mamcr_core.errors import InputError
from mamcr_core.findings.wording import cost_in_prose
from mamcr_core.models.registry import class_label
from mamcr_core.questions.enough.answer import what_if
from mamcr_core.questions.good_models import answer
from mamcr_core.questions.good_models.section import section
from mamcr_core.questions.question import Focus
from mamcr_core.questions.reliance.conclusions import class_facts, threshold
from mamcr_core.text import listing

COLUMNS = {
    "model": "Model",
    "model_class": "Model class",
    "score": "Score",
    "gap": show.percent_column("Gap", TERMS["gap"]),
    "without": st.column_config.TextColumn("Without", width=150),
    "leans_on": st.column_config.TextColumn("Pushed on", width=150),
    "way": st.column_config.TextColumn("Which way", help="To rely on it most or least, or against its usual effect."),
    "training_rows": "Training rows",
    "split": "Split",
    "settings": "Settings",
}


def leave_out(names: list[str]) -> None:
    state.change_features("without", evidence.positions(names) or None)


def come_within(percentage: float | None) -> None:
    if percentage is not None and not 0 <= percentage <= 100:
        raise InputError("Give a percentage, from 0 to 100.")
    state.change_detail("within", None if percentage is None else f"{percentage:g}")


audit = state.current_audit()
findings = audit.findings
evidence, audit_key = findings.evidence, state.current_entry().key
show.title("Rashomon set", "The good models: all those that predict nearly as well as the best one.")
if evidence.has_skill and controls.tabs({"models": "Good models", "rules": "Rule lists"}) == "rules":
    rule_lists.draw(findings)
    st.stop()
show.text(threshold(findings), *class_facts(findings))
render(section(findings, Focus()))

show.heading("Is there a good model that suits you?")
if not findings.members.any():
    state.stop_with("There is no good model at this ε. Widen it, or check the target and the settings.", "data")
with st.container(horizontal=True, vertical_alignment="bottom"):
    absent = state.features_in("without", range(len(evidence.features))) or ()
    without, names = [evidence.features[j] for j in absent], sorted(evidence.features, key=str.casefold)
    controls.pick("Without", "without", names, without, leave_out, audit_key, placeholder="Any features")
    within = pd.to_numeric(state.detail("within") or "", errors="coerce")
    nearness = within / 100 if 0 <= within <= 100 else None
    label, shown = "Within (% of the best model)", None if nearness is None else float(within)
    controls.number_or_none(label, "within", shown, come_within, audit_key, placeholder="ε", width=200)
    kinds_of = {None: "Any"} | {name: class_label(name) for name in evidence.about.model_classes}
    of_class = state.detail("of_class") if state.detail("of_class") in kinds_of else None
    if len(kinds_of) > 2:
        controls.select("Of class", "of_class", kinds_of, of_class, partial(state.change_detail, "of_class"), width=200)

models = answer.good_models(findings, without=absent, within=nearness)
if 0 < len(absent) < len(evidence.features) and (models.empty or audit.problem or absent in evidence.cost_of):
    if cost := computed(("cost", absent), partial(audit.answers.cost, absent), "Searching without these"):
        if models.empty and not answer.good_models(findings, within=nearness, among=[cost]).empty:
            show.note(what_if(findings, cost))
            downloads.model_buttons(audit, cost)
            st.stop()
        show.text(f"Doing without {listing(without)} costs {cost_in_prose(cost, findings.epsilon)}.")
    elif models.empty:
        st.stop()
if of_class:
    models = models[models.model_class == of_class]
if models.empty:
    show.note("None of the good models found passes these filters. Loosen one, or widen ε.")
else:
    positions = [evidence.position[name] for name in models.model]
    grid = controls.shown("members", owner=findings.whole)

    def show_ticked_model(ticked: Any) -> None:
        for row in ticked.selection.rows:
            model_card.ask_for(positions[row])
        renew("members")

    show.text(f"{len(models)} of {findings.members.sum()} good models pass, witnesses included. Tick one to see it.")
    score = st.column_config.NumberColumn(f"Score ({evidence.metric.label})", format="%.3f")
    show.table(
        answer.in_words(models),
        "good_models",
        column_order=list(COLUMNS),
        columns=COLUMNS | {"score": score},
        key=grid.key,
        on_select=grid.on_change(show_ticked_model),
        selection_mode="single-row",
    )
show.csv_button(lambda: answer.models(findings), "models", "Download all models as CSV, good or not")
render([terms("sampled", "witness")])
model_card.open_if_asked()
