"""The conclusions, and the ranges behind them."""

from functools import partial
from typing import Any

import streamlit as st

from mamcr_core.dashboard import controls, model_card, state
from mamcr_core.dashboard.again import other_splits
from mamcr_core.dashboard.controls import renew
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.server.specs import sample_of
from mamcr_core.dashboard.widgets import ask, focus_controls
from mamcr_core.data.samples import SAMPLES
from mamcr_core.findings.view import Findings
from mamcr_core.notices import Severity
from mamcr_core.questions.question import Focus
from mamcr_core.questions.record import section as record
from mamcr_core.questions.reliance import section
from mamcr_core.text import counted

ONWARD = {
    "Rank bars": ("explainers", "ranks"),
    "Agreement heatmaps": ("explainers", "agreement"),
    "Coverage check": ("stability", "coverage"),
    "ε-dispersion curves": ("stability", "epsilon"),
}


def whiskers(findings: Findings) -> Focus:
    chart, chart_place = controls.shown("ranges", owner=findings.whole), st.container()

    def show_clicked_model(clicked: Any) -> None:
        for point in clicked.selection.points:
            if ends := point.get("customdata"):
                model_card.ask_for(*map(int, ends.values() if isinstance(ends, dict) else ends))
        renew("ranges")  # drops the selection, so that the same end can be clicked again

    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        show.text("Click either end of a whisker to see that model.", style="quiet")
        focus = focus_controls(findings, classes=True)
    whisker_end_picker(findings)
    with chart_place:
        render(section.ranges(findings, focus), {"ranges": (chart.key, chart.on_change(show_clicked_model))})
    return focus


def whisker_end_picker(findings: Findings) -> None:
    by_name = {finding.name: finding for finding in findings.features}
    with (
        st.expander("Choose a whisker's end from a list", type="compact"),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        finding = by_name[st.selectbox("Feature", by_name)]
        for label, model in (("Relies least", finding.lower_model), ("Relies most", finding.upper_model)):
            st.button(label, on_click=model_card.ask_for, args=(model, finding.features[0]))


def onward() -> None:
    with st.container(horizontal=True, gap="small"):
        for label, (stem, tab) in ONWARD.items():
            if st.button(label, icon=":material/arrow_forward:", icon_position="right"):
                state.change_detail("tab", tab)
                st.switch_page(state.page_path(stem))


audit = state.current_audit()
findings = audit.findings
about, entry = findings.evidence.about, state.current_entry()
sample = SAMPLES.get(sample_of(entry.spec) or "")

features = counted(len(findings.evidence.features), "feature")
predicts = f"The models predict {about.target} from {features}, in {about.rows:,} rows."
if sample and entry.spec and entry.spec.choices == sample.choices:
    predicts = sample.description
show.title(f"{entry.title}: which features do the good models rely on?", predicts)
# Where nothing beats guessing, any guess about the table may be why.
questions = [each for each in about.notices if entry.spec and each.answers]
questions = [each for each in questions if each.severity == Severity.CAUTION or not findings.evidence.has_skill]
render(section.conclusions(findings, apart=[question.text for question in questions]))
for question in questions:
    ask(question, partial(state.answer, entry))
focus = whiskers(findings) if findings.sampled.any() else focus_controls(findings)
if findings.evidence.has_skill:
    onward()
render(section.basis(findings))
other_splits(entry, audit)
if findings.evidence.has_skill:
    render(section.reasons(findings, focus))
    if findings.groups:
        st.page_link(state.page_path("stability"), label="See and edit the groups", icon=":material/arrow_forward:")
else:
    st.page_link(state.page_path("data"), label="Change the target or the settings", icon=":material/arrow_forward:")

render([*record.brief(findings), record.limits()])
if sample:
    show.text(f"Data: {sample.credit}.", style="quiet")
model_card.open_if_asked()
