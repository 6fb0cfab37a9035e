"""Protected attributes: how models treat their groups, what stands in for them, and whether a good one does better."""

from functools import partial

import streamlit as st

from mamcr_core.api import Audit
from mamcr_core.catalogue import protected as say
from mamcr_core.dashboard import controls, downloads, state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.forms import decisions_form
from mamcr_core.questions.protected.answer import attributes
from mamcr_core.questions.protected.evidence import makeup_of
from mamcr_core.questions.protected.fairer import Fairer, fairer
from mamcr_core.questions.protected.section import section
from mamcr_core.questions.question import Focus


def take_one_home(audit: Audit, found: Fairer) -> None:
    """Offers the alternatives for download, the best or the nearest first."""
    models = {model.fit.name: model for model in (*filter(None, [found.best or found.nearest]), *found.good)}
    if not any(model.fit.stored or audit.problem for model in models.values()):
        return
    show.heading(say.TAKE_ONE)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels = {}
        for name, model in models.items():
            makeup = makeup_of(model.fit, model.search, audit.evidence.features)
            label = say.alternative_option(name, found.evenness(model), makeup, harms=bool(found.widened(model)))
            labels[name] = state.words().plain(label)
        chosen = wanted if (wanted := state.detail("model") or "") in models else next(iter(models))
        controls.select("Alternative", "alternative", labels, chosen, partial(state.change_detail, "model"))
        downloads.model_buttons(audit, models[chosen].fit)


audit, entry = state.current_audit(needs_skill=True), state.current_entry()
findings, spec = audit.findings, entry.latest_spec
show.title(*say.TITLE)

if spec and audit.problem and spec.settings.can_change("protected"):
    with st.expander("What to compare", expanded=not attributes(findings)):
        decisions_form.draw(entry, audit.problem.dataset, audit.evidence.about, spec.settings)
if attributes(findings):
    render(section(findings, Focus()))
    if found := fairer(findings):
        take_one_home(audit, found)
elif spec is None:
    state.stop_with(say.NONE_WAS_SAVED, "data")
elif not spec.settings.can_change("protected"):
    state.stop_with(say.NOT_IN_THE_PRESET, "data")
else:
    show.note(say.NOT_FAIRNESS, "warning")
