"""One good rule list: its rules in order, the grouped matrix and the graph."""

from typing import NoReturn

import streamlit as st

from mamcr_core.catalogue import rules as say
from mamcr_core.catalogue.wording import phrase
from mamcr_core.dashboard import controls, state
from mamcr_core.dashboard.controls import guarded
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.view import Findings
from mamcr_core.models.registry import RULE_CLASSES, model_class
from mamcr_core.questions.good_models.answer import provenance
from mamcr_core.questions.rules.answer import list_of_rules, readable_lists
from mamcr_core.questions.rules.section import one_list


def _say_how_to_get_them(evidence: Evidence) -> NoReturn:
    about, spec = evidence.about, state.current_entry().spec
    fitting = tuple(name for name in RULE_CLASSES if about.task in model_class(name).tasks)
    if not fitting:
        state.stop_with(say.ONLY_FOR_CLASSES, "data")
    if set(RULE_CLASSES) & set(about.model_classes):
        state.stop_with(say.NONE_WAS_KEPT, "data")
    show.note(say.how_to_get_them([name.upper() for name in fitting]))
    if spec and spec.settings.can_change("model_classes"):
        wider = spec.with_settings(model_classes=(*spec.settings.classes, *fitting))
        st.button(say.RUN_WITH_THEM, type="primary", on_click=guarded(lambda: state.start(wider)))
    st.page_link(state.page_path("data"), label=say.CHOOSE_CLASSES, icon=":material/arrow_forward:")
    st.stop()


def draw(findings: Findings) -> None:
    """Draws a picker of rule lists and the one that is chosen, or says how to get some."""
    show.text(say.WHAT_IT_IS)
    evidence = findings.evidence
    lists = {record.name: record for record in readable_lists(findings)}
    if not lists:
        _say_how_to_get_them(evidence)

    chosen = name if (name := state.detail("model") or "") in lists else next(iter(lists))
    controls.select(
        say.choose_among(len(lists)),
        "rule_list",
        {name: phrase(list_of_rules(findings, record)) for name, record in lists.items()},
        chosen,
        lambda name: state.change_detail("model", name),
        width=520,
    )
    show.text(provenance(evidence, lists[chosen]))
    render(one_list(findings, lists[chosen]))
