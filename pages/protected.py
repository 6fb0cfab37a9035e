"""Protected attributes: can a good model do without them, what stands in for them, and what differences remain?"""

import streamlit as st

from mamcr_core.dashboard import state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.server.orders import Order
from mamcr_core.dashboard.widgets import guarded
from mamcr_core.data.samples import SAMPLES
from mamcr_core.findings import tables
from mamcr_core.findings.view import Findings
from mamcr_core.questions.protected import answer as protected
from mamcr_core.questions.protected.charts import disparity_chart, proxy_chart

HEADINGS = {
    "attribute": "Attribute",
    "measure": "Difference between groups in",
    "may_use_protected": "Models may use the protected columns",
    "models": "Good models",
}


def marker(findings: Findings, order: Order) -> None:
    features, key = findings.evidence.features, f"protected_{state.current_entry().key}"
    suggested = SAMPLES[order.sample].protected if order.sample else ()
    with st.form("protected_form", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect(
            "Protected columns, such as race or sex",
            sorted(features, key=str.casefold),
            [name for name in order.settings.protected or suggested if name in features],
            key=key,
        )
        check = guarded(lambda: state.amend(protected=tuple(st.session_state[key])))
        st.form_submit_button("Check these", type="primary", on_click=check)


def answers(findings: Findings) -> None:
    attributes = {attribute.name: attribute for attribute in protected.attributes(findings)}
    show.heading("Is there a good model without them, and at what cost?")
    show.text(protected.cost_sentence(findings, protected.without_all(findings)), style="lead")
    attribute = next(iter(attributes.values()))
    if len(attributes) > 1:
        show.bullets(protected.cost_sentence(findings, each.finding) for each in attributes.values())
        attribute = attributes[st.selectbox("Look closer at", attributes, width=400)]
    show.chart(proxy_chart(findings, attribute.name), "proxies", otherwise=protected.proxy_sentence(attribute))
    show.chart(
        disparity_chart(findings, attribute.name),
        "disparities",
        otherwise=protected.disparity_sentence(findings, attribute),
    )
    differences = tables.protected(findings)
    if not differences.empty:
        style = "%.3g" if findings.evidence.about.task == "regression" else "percent"
        spread = {"lower": "Least", "median": "Median", "upper": "Greatest"}
        figures = {
            name: st.column_config.NumberColumn(label, format=style, step=0.001) for name, label in spread.items()
        }
        show.table(differences, "protected", columns=HEADINGS | figures)
    show.terms("reference")


findings = state.current_audit(needs_skill=True).findings
order = state.current_entry().latest_order
show.title("Protected attributes", "Can a good model do without them, and would that make it treat groups alike?")
show.note(protected.NOT_FAIRNESS, "warning")
if order and not order.settings.is_paper:
    marker(findings, order)
if findings.evidence.protected:
    answers(findings)
elif order is None:
    state.stop_with("This audit was saved with no protected column. Run its table again to mark some.", "data")
elif order.settings.is_paper:
    state.stop_with("The paper preset cannot check protected attributes. Run the table again without it.", "data")
elif not state.current_entry().running:
    show.text("Mark the columns above and press Check these. Only what is new is computed.")
