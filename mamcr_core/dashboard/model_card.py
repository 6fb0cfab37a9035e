"""One model, laid open: its score, how it was found, what it relies on, and its coefficients or rules."""

import pandas as pd
import streamlit as st

from mamcr_core.api import Audit
from mamcr_core.dashboard import downloads, state
from mamcr_core.dashboard.again import offer_saved_rows
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.document.spreadsheets import to_csv
from mamcr_core.errors import InputError
from mamcr_core.findings.steps import PathSteps
from mamcr_core.findings.view import Findings
from mamcr_core.questions.good_models.answer import provenance, standing
from mamcr_core.questions.good_models.downloads import held_out_predictions, model_of, recipe_json, with_models
from mamcr_core.questions.rules.section import rule_table
from mamcr_core.rashomon.fit import Fit
from mamcr_core.text import percent

BETWEEN = "Its score is measured. Its reliance is read off between those of a model pushed less and one pushed more."


def ask_for(model: int, feature: int | None = None) -> None:
    """For callbacks: have `open_if_asked` show the model at this position, with an eye on this feature."""
    st.session_state.asked_model = model, feature


def open_if_asked() -> None:
    if asked := st.session_state.pop("asked_model", None):
        _dialog(*asked)


@st.dialog("One good model", width="large")
def _dialog(model: int, feature: int | None) -> None:
    audit = state.current_audit()
    if model not in range(len(audit.findings.evidence.models)) or feature not in (
        None,
        *range(len(audit.evidence.features)),
    ):
        st.rerun()  # the click was on an earlier drawing
    evidence, theta = audit.findings.evidence, audit.findings.consensus.theta[model]
    record = with_models(evidence, evidence.models.records[model])
    if feature is not None:
        show.text(
            f"Model {record.name} gives {evidence.features[feature]} {percent(theta[feature])} of its reliance.",
            style="lead",
        )
    show.text(standing(evidence, record), provenance(evidence, record))
    if PathSteps.of(audit.evidence).lies_between(record.name):
        show.text(BETWEEN, style="quiet")
    _downloads(audit, record)
    left, right = st.columns([2, 3])
    with left:
        reliance = pd.DataFrame({"feature": evidence.features, "theta": theta}).sort_values("theta", ascending=False)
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
        downloads.model_buttons(audit, record)
    if audit.problem is None:
        lacks = "Its held-out predictions" if record.stored else "The model was not kept. It and its predictions"
        show.text(f"{lacks} need the table's rows, and this audit was saved without them.", style="quiet")


def _insides(findings: Findings, record: Fit) -> None:
    about, details = findings.evidence.about, record.details
    if details.coefficients:
        outputs = [f"for {label}" for label in about.classes] if about.task == "multiclass" else ["Coefficient"]
        rows = sorted([each.term, *each.values] for each in details.coefficients)
        figures = {name: st.column_config.NumberColumn(format="%.4g") for name in outputs}
        show.table(pd.DataFrame(rows, columns=["Term", *outputs]), "model_coefficients", columns=figures)
        units = {"regression": "the prediction", "multiclass": "the class's logit"}
        unit = units.get(about.task) or f"the log-odds of class {about.classes[-1]}"
        show.text(f"A coefficient is the change in {unit} for one unit of its term. Terms add up.", style="quiet")
    elif details.rules:
        render([rule_table(findings, record)])
    else:
        show.text("This model has no coefficients or rules to read. Its recipe holds its settings.", style="quiet")
