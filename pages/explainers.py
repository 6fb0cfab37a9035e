"""How the explainers rank the features, how far they agree, and how they are merged."""

import numpy as np
import streamlit as st

from mamcr_core.dashboard import state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.widgets import explainer_questions, rows_shown, split_by_class
from mamcr_core.findings import tables
from mamcr_core.questions.agreement import charts
from mamcr_core.questions.agreement.rank_charts import merged_rank_bars, rank_bars

findings = state.current_audit(needs_members=True).findings
show.title("Explainers", "Each explainer asks its own question about a model. θ merges their answers.")
st.markdown(explainer_questions(findings.explainers))
rows = rows_shown(findings)

ranks, agreement, merging = st.tabs(
    ["Ranks", "Agreement", "From raw values to θ"], key="explainers_tab", on_change="rerun"
)
if ranks.open:
    with ranks:
        by_class = split_by_class(findings)
        show.chart(rank_bars(findings, by_class=by_class, **rows), "rank_bars")
        show.chart(merged_rank_bars(findings, by_class=by_class, **rows), "merged_rank_bars")
        show.terms("borda", "theta")
if agreement.open:
    with agreement:
        show.chart(charts.top_half_heatmap(findings, **rows), "top_half")
        show.chart(charts.similarity_heatmap(findings), "similarity", otherwise="Tick two explainers to compare them.")
        show.terms("rbo")
if merging.open:
    with merging:
        records = findings.evidence.models.records
        members = np.flatnonzero(findings.members).tolist()
        model = st.selectbox("Good model", members, format_func=lambda position: records[position].name, width=260)
        no_votes = "Every ticked explainer abstains on this model. Choose another, or tick more explainers."
        show.chart(charts.model_path(findings, model, **rows), "model_path", otherwise=no_votes)
        show.terms("share", "borda", "rbo", "theta")

with st.container(horizontal=True):
    show.csv_button(lambda: tables.importances(findings), "importances", "Download all raw values and shares as CSV")
    show.csv_button(lambda: tables.theta(findings), "theta", "Download each model's θ as CSV")
