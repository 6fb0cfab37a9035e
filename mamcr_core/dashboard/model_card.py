"""One model, laid open: its score, how it was found, what it relies on, and its coefficients or rules."""

import pandas as pd
import streamlit as st

from mamcr_core.api import Audit
from mamcr_core.dashboard import state
from mamcr_core.dashboard.drawing import show
from mamcr_core.document.files import to_csv
from mamcr_core.findings.evidence import Evidence, ModelRecord
from mamcr_core.findings.summary import listing
from mamcr_core.findings.verdicts import percent
from mamcr_core.models.registry import class_label
from mamcr_core.questions.good_models import downloads as model_files


def ask_for(model: int, feature: int | None = None) -> None:
    """For callbacks: have `open_if_asked` show the model at this position, with an eye on this feature."""
    st.session_state.asked_model = model, feature


def open_if_asked() -> None:
    if asked := st.session_state.pop("asked_model", None):
        _dialog(*asked)


@st.dialog("One good model", width="large")
def _dialog(model: int, feature: int | None) -> None:
    audit = state.current_audit()
    evidence, theta = audit.evidence, audit.findings.consensus.theta[model]
    record = evidence.models.records[model]
    if feature is not None:
        show.text(
            f"Model {record.name} gives {evidence.features[feature]} {percent(theta[feature])} of its reliance.",
            style="lead",
        )
    show.text(_score(evidence, record), provenance(evidence, record))
    _downloads(audit, record)
    left, right = st.columns([2, 3])
    with left:
        reliance = pd.DataFrame({"feature": evidence.features, "theta": theta}).sort_values("theta", ascending=False)
        bar = st.column_config.ProgressColumn("Reliance (θ)", format="percent", min_value=0, max_value=1, color="blue")
        show.table(reliance, "model_reliance", columns={"feature": "Feature", "theta": bar})
    with right:
        _insides(evidence, record)


def _score(evidence: Evidence, record: ModelRecord) -> str:
    side = "behind" if record.gap > 0 else "ahead of"
    standing = "level with" if abs(record.gap) < 0.0005 else f"{percent(abs(record.gap))} {side}"
    return (
        f"{class_label(record.recipe.model_class)} model {record.name} has {evidence.metric.label} {record.score:.3f} "
        f"on held-out rows, {standing} the reference m*."
    )


def provenance(evidence: Evidence, record: ModelRecord) -> str:
    """Which search found the model."""
    features = listing([evidence.features[j] for j in record.witness_for])
    if record.origin == "without":
        return f"It is a witness: the best model found that does without {features}."
    if record.origin == "leaning":
        return f"It is a witness, pushed to rely on {features}: {model_files.search_used(record)}."
    if record.origin == "reference":
        return f"It is the reference of split {record.recipe.split + 1}."
    rows = f"{record.recipe.size:,} of" if record.recipe.size else "all"
    return f"It was sampled: trained in the ordinary way, on {rows} the training rows."


def _downloads(audit: Audit, record: ModelRecord) -> None:
    problem = audit.problem
    with st.container(horizontal=True, vertical_alignment="center"):
        show.download(
            "Recipe", lambda: model_files.recipe_json(audit.evidence, record, problem), f"{record.name}-recipe.json"
        )
        if problem is None:
            show.text("Its predictions need the table's rows, and this audit was saved without them.", style="quiet")
        else:
            show.download(
                "Held-out predictions",
                lambda: to_csv(model_files.held_out_predictions(problem, record)),
                f"{record.name}-predictions.csv",
            )


def _insides(evidence: Evidence, record: ModelRecord) -> None:
    about, details = evidence.about, record.details
    if details.get("coefficients"):
        outputs = [f"for {label}" for label in about.classes] if about.task == "multiclass" else ["Coefficient"]
        rows = sorted([term["term"], *term["values"]] for term in details["coefficients"])
        figures = {name: st.column_config.NumberColumn(format="%.4g") for name in outputs}
        show.table(pd.DataFrame(rows, columns=["Term", *outputs]), "model_coefficients", columns=figures)
        units = {"regression": "the prediction", "multiclass": "the class's logit"}
        unit = units.get(about.task) or f"the log-odds of class {about.classes[-1]}"
        show.text(f"A coefficient is the change in {unit} for one unit of its term.", style="quiet")
    elif details.get("rules"):
        rules = pd.DataFrame(
            {
                "If": " and ".join(rule["conditions"]) or "otherwise",
                "Then": about.classes[rule["class"]],
                "Support": rule["support"],
                "Confidence": rule["confidence"],
            }
            for rule in details["rules"]
        )
        show.table(
            rules, "model_rules", columns={name: show.percent_column(name) for name in ("Support", "Confidence")}
        )
        show.text("The first rule that fits a row decides it.", style="quiet")
    else:
        show.text("This model has no coefficients or rules to read. Its recipe holds its settings.", style="quiet")
