"""The good models: their scores, and a table to filter."""

from typing import Any

import streamlit as st

from mamcr_core.dashboard import controls, model_card, rule_lists, state
from mamcr_core.dashboard.background import computed
from mamcr_core.dashboard.controls import renew
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.document.blocks import terms
from mamcr_core.document.glossary import TERMS
from mamcr_core.models.registry import class_label
from mamcr_core.questions.enough.answer import what_if
from mamcr_core.questions.good_models import answer
from mamcr_core.questions.good_models.section import section
from mamcr_core.questions.question import Focus
from mamcr_core.questions.reliance.sentences import good_model, kinds
from mamcr_core.run.what_if import best_using

COLUMNS = {
    "model": "Model",
    "model_class": "Model class",
    "score": "Score",
    "reference_score": st.column_config.NumberColumn("Best on the same rows", format="%.3f"),
    "gap": show.percent_column("Gap", TERMS["gap"]),
    "without": st.column_config.TextColumn("Without", width=150),
    "leans_on": st.column_config.TextColumn("Leans on", width=150),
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
if models.empty and (kept := tuple(j for j in range(len(evidence.features)) if j not in absent)) and absent:
    found = computed(("using", kept), lambda _: best_using(evidence, audit.problem, kept), "Searching without these")
    if found is None:
        st.stop()
    show.note(" ".join(what_if(findings, found, len(kept))))
    st.stop()
if classes:
    models = models[models.model_class.isin(classes)]
if models.empty:
    show.note("None of the good models found passes these filters. Loosen one, or widen ε.")
else:
    positions = [evidence.position[name] for name in models.model]
    grid = controls.shown("members", owner=evidence)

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
