"""The conclusions, and the ranges behind them."""

import streamlit as st

from mamcr_core.charts.labels import close_calls
from mamcr_core.charts.ranges import range_chart
from mamcr_core.dashboard import model_card, state
from mamcr_core.dashboard.drawing import frames, show, verdict_cards
from mamcr_core.dashboard.widgets import renew, renewable, rows_shown, split_by_class
from mamcr_core.data.prepare import BY_CHOICE
from mamcr_core.data.samples import SAMPLES
from mamcr_core.findings import summary, tables
from mamcr_core.findings.summary import cautions
from mamcr_core.findings.view import Findings
from mamcr_core.text import counted


def whiskers(findings: Findings) -> None:
    key, chart_place = renewable("ranges"), st.container()

    def show_clicked_model() -> None:
        for point in st.session_state[key].selection.points:
            if ends := point.get("customdata"):
                model_card.ask_for(*map(int, ends.values() if isinstance(ends, dict) else ends))
        renew("ranges")  # drops the selection, so that the same end can be clicked again

    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        show.text("Click either end of a whisker to see that model.", style="quiet")
        by_class = split_by_class(findings)
        rows = rows_shown(findings)
    whisker_end_picker(findings)
    with chart_place:
        show.chart(range_chart(findings, by_class=by_class, **rows), key, on_select=show_clicked_model)
    show.terms("theta", "sampled", "witness", "break-even")


def whisker_end_picker(findings: Findings) -> None:
    by_name = {finding.name: finding for finding in findings.features}
    with (
        st.expander("Choose a whisker's end from a list", type="compact"),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        finding = by_name[st.selectbox("Feature", by_name)]
        for label, model in (("Relies least", finding.lower_model), ("Relies most", finding.upper_model)):
            st.button(label, on_click=model_card.ask_for, args=(model, finding.features[0]))


findings = state.current_audit().findings
about, entry = findings.evidence.about, state.current_entry()
sample = SAMPLES.get((entry.order and entry.order.sample) or "")

features = counted(len(findings.evidence.features), "feature")
predicts = f"The models predict {about.target} from {features}, in {about.rows:,} rows."
if sample and entry.order and entry.order.choices == sample.choices:
    predicts = sample.description
show.title(f"{entry.title}: which features do the good models rely on?", predicts, summary.good_model(findings))
show.text(*summary.headline(findings), style="lead")
if not findings.obstacle:
    verdict_cards.draw(findings)
for caution in cautions(findings):
    show.note(caution, "warning")

if findings.sampled.any():
    whiskers(findings)
    show.heading("Why did each feature get its verdict?")
    frames.prose(tables.ranges(findings), "ranges", ["feature", "verdict", "median", "break_even", "reason"])
    if close := close_calls(findings):
        show.note(close)
    if findings.groups:
        show.heading("Is at least one feature of each related group needed?")
        frames.prose(tables.groups(findings), "groups", ["features", "verdict", "break_even", "reason"])
        st.page_link(state.page_path("stability"), label="See and edit the groups", icon=":material/arrow_forward:")
elif not findings.evidence.has_skill:
    st.page_link(state.page_path("data"), label="Change the target or the settings", icon=":material/arrow_forward:")

if about.notices or about.ignored:
    show.heading("How was the table used?")
    left_out = (
        f"{name} is {why}." if why == BY_CHOICE else f"{name} is left out ({why})."
        for name, why in about.ignored.items()
    )
    show.bullets([*about.notices, *left_out])
show.heading("What can this audit not say?")
show.bullets(summary.LIMITS)
if sample:
    show.text(f"Data: {sample.credit}.", style="quiet")
model_card.open_if_asked()
