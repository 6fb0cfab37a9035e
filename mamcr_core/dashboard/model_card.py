"""One model, laid open: its score, how it was found, what it relies on, and its coefficients or rules."""

import pandas as pd
import streamlit as st

from mamcr_core.api import Audit
from mamcr_core.catalogue import good_models as say
from mamcr_core.dashboard import downloads, state
from mamcr_core.dashboard.again import offer_saved_rows
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.document.spreadsheets import to_csv
from mamcr_core.errors import InputError
from mamcr_core.facts.fact import Estimate
from mamcr_core.facts.good_models import ModelReliance
from mamcr_core.findings.steps import PathSteps
from mamcr_core.findings.view import Findings
from mamcr_core.questions.good_models.answer import provenance, standing
from mamcr_core.questions.good_models.downloads import held_out_predictions, model_of, recipe_json, with_models
from mamcr_core.questions.rules.section import rule_table
from mamcr_core.rashomon.fit import Fit


def ask_for(model: int, *features: int) -> None:
    """Has `open_if_asked` show the model at this position, with its reliance on these features. Callbacks use it."""
    st.session_state.asked_model = model, features


def open_if_asked() -> None:
    """Opens the card of the model that was last asked for, if any."""
    if asked := st.session_state.pop("asked_model", None):
        _dialog(*asked)


@st.dialog("One good model", width="large")
def _dialog(model: int, features: tuple[int, ...]) -> None:
    audit = state.current_audit()
    if model not in range(len(audit.findings.evidence.models)) or not audit.evidence.has_features(features):
        st.rerun()  # the click was on an earlier drawing
    evidence, theta = audit.findings.evidence, audit.findings.consensus.theta[model]
    record = with_models(evidence, evidence.models.records[model])
    if features:
        names, share = tuple(evidence.features[j] for j in features), Estimate.exactly(theta[list(features)].sum())
        show.text(ModelReliance(subject=names, estimate=share, model=record.name), style="lead")
    show.text(standing(audit.findings, record), provenance(evidence, record))
    if PathSteps.of(audit.evidence).lies_between(record.name):
        show.text(say.BETWEEN, style="quiet")
    _downloads(audit, record)
    left, right = st.columns([2, 3])
    with left:
        titles = list(map(state.words().plain, evidence.features))
        reliance = pd.DataFrame({"feature": titles, "theta": theta}).sort_values("theta", ascending=False)
        bar = st.column_config.ProgressColumn("Reliance", format="percent", min_value=0, max_value=1, color="blue")
        show.table(reliance, "model_reliance", columns={"feature": "Feature", "theta": bar})
    with right:
        _insides(audit.findings, record)


def _downloads(audit: Audit, record: Fit) -> None:
    problem = audit.problem
    if problem and not record.stored:
        try:
            note = model_of(audit.evidence, problem, record)[2]
        except InputError as error:
            note, problem = str(error), None
        if note:
            offer_saved_rows(audit, note)
    with st.container(horizontal=True, vertical_alignment="center"):
        show.download("Recipe", lambda: recipe_json(audit.evidence, record, problem), f"{record.name}-recipe.json")
        if problem:
            name = f"{record.name}-predictions.csv"
            show.download("Held-out predictions", lambda: to_csv(held_out_predictions(problem, record)), name)
    if problem or record.stored:
        downloads.model_files(audit, record)
    if audit.problem is None:
        show.text(say.needs_rows(is_kept=bool(record.stored)), style="quiet")


def _insides(findings: Findings, record: Fit) -> None:
    about, details = findings.evidence.about, record.details
    if details.coefficients:
        classes = [about.label(about.target, each) for each in about.classes]
        outputs = [f"for {label}" for label in classes] if about.task == "multiclass" else ["Coefficient"]
        rows = sorted([state.words().plain(each.term), *each.values] for each in details.coefficients)
        figures = {name: st.column_config.NumberColumn(format="%.4g") for name in outputs}
        show.table(pd.DataFrame(rows, columns=["Term", *outputs]), "model_coefficients", columns=figures)
        show.text(say.about_coefficients(about.task, classes[-1] if classes else ""), style="quiet")
    elif details.rules:
        render([rule_table(findings, record)])
    else:
        show.text(say.NO_INSIDES, style="quiet")
