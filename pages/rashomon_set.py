"""The good models: their scores, and a table to filter."""

from functools import partial
from typing import Any

import streamlit as st

from mamcr_core.dashboard import controls, downloads, model_card, rule_lists, state
from mamcr_core.dashboard.background import computed
from mamcr_core.dashboard.controls import renew
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.document.blocks import terms
from mamcr_core.document.glossary import TERMS
from mamcr_core.findings.wording import cost_with_span
from mamcr_core.models.registry import class_label
from mamcr_core.questions.enough.answer import what_if
from mamcr_core.questions.good_models import answer
from mamcr_core.questions.good_models.section import section
from mamcr_core.questions.question import Focus
from mamcr_core.questions.reliance.sentences import good_model, kinds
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

audit = state.current_audit()
findings = audit.findings
evidence, audit_key = findings.evidence, state.current_entry().key
show.title("Rashomon set", "The good models: all those that predict nearly as well as the best one.")
if evidence.has_skill and controls.tabs({"models": "Good models", "rules": "Rule lists"}) == "rules":
    rule_lists.draw(findings)
    st.stop()
show.text(good_model(findings), *kinds(findings))
render(section(findings, Focus()))

show.heading("Is there a good model that suits you?")
if not findings.members.any():
    state.stop_with("There is no good model at this ε. Widen it, or check the target and the settings.", "data")
with st.container(horizontal=True, vertical_alignment="bottom"):
    without = st.multiselect(
        "Without", sorted(evidence.features, key=str.casefold), placeholder="Any features", key=f"without_{audit_key}"
    )
    within = st.number_input(
        "Within (% of the reference)", 0.0, value=None, step=0.5, format="%g", placeholder="ε", width=200, key="within"
    )
    classes = []
    if len(evidence.about.model_classes) > 1:
        classes = st.multiselect("Of class", evidence.about.model_classes, format_func=class_label, placeholder="Any")

absent, nearness = evidence.positions(without), None if within is None else within / 100
models = answer.good_models(findings, without=absent, within=nearness)
if 0 < len(absent) < len(evidence.features) and (models.empty or audit.problem or absent in evidence.cost_of):
    if cost := computed(("cost", absent), partial(audit.answers.cost, absent), "Searching without these"):
        if models.empty and not answer.good_models(findings, within=nearness, among=[cost]).empty:
            show.note(" ".join(what_if(findings, cost)))
            downloads.model_buttons(audit, cost)
            st.stop()
        show.text(f"Doing without {listing(without)} costs {cost_with_span(cost, findings.epsilon)}.")
    elif models.empty:
        st.stop()
if classes:
    models = models[models.model_class.isin(classes)]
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
