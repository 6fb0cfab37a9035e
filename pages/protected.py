"""Protected attributes: how models treat their groups, what stands in for them, and whether a good one does better."""

from functools import partial

import streamlit as st

from mamcr_core.api import Audit
from mamcr_core.dashboard import controls, downloads, state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.forms import decisions_form
from mamcr_core.questions.protected.answer import NOT_FAIRNESS, attributes
from mamcr_core.questions.protected.fairer import Fairer, fairer
from mamcr_core.questions.protected.section import section
from mamcr_core.questions.question import Focus


def take_one_home(audit: Audit, found: Fairer) -> None:
    models = {model.fit.name: model for model in (*filter(None, [found.best or found.nearest]), *found.good)}
    if not any(model.fit.stored or audit.problem for model in models.values()):
        return
    show.heading("Take an alternative with you")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels = {
            name: f"{name}: ratio {found.evenness(model):.2f}; {model.changes}"
            + ("; it harms another group" if found.widened(model) else "")
            for name, model in models.items()
        }
        chosen = name if (name := state.detail("model") or "") in models else next(iter(models))
        controls.select("Alternative", "alternative", labels, chosen, partial(state.change_detail, "model"))
        downloads.model_buttons(audit, models[chosen].fit)


audit, entry = state.current_audit(needs_skill=True), state.current_entry()
findings, spec = audit.findings, entry.latest_spec
show.title("Protected attributes", "How do models treat their groups, and does a good one treat them more alike?")

if spec and audit.problem and spec.settings.can_change("protected"):
    with st.expander("What to compare", expanded=not attributes(findings)):
        decisions_form.draw(entry, audit.problem.dataset, spec.settings)
if attributes(findings):
    render(section(findings, Focus()))
    if found := fairer(findings):
        take_one_home(audit, found)
elif spec is None:
    state.stop_with("This audit was saved with no protected column. Run its table again to mark some.", "data")
elif not spec.settings.can_change("protected"):
    state.stop_with("The paper preset cannot check protected attributes. Run the table again without it.", "data")
else:
    show.note(NOT_FAIRNESS, "warning")
