"""One good rule list: its rules in order, the grouped matrix and the graph."""

from typing import NoReturn

import streamlit as st

from mamcr_core.dashboard import controls, state
from mamcr_core.dashboard.controls import guarded
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.view import Findings
from mamcr_core.models.registry import RULE_CLASSES, model_class
from mamcr_core.questions.good_models.answer import provenance
from mamcr_core.questions.rules.answer import list_label, readable_lists
from mamcr_core.questions.rules.section import one_list
from mamcr_core.text import counted


def _say_how_to_get_them(evidence: Evidence) -> NoReturn:
    about, spec = evidence.about, state.current_entry().spec
    fitting = tuple(name for name in RULE_CLASSES if about.task in model_class(name).tasks)
    if not fitting:
        state.stop_with(
            "Rule lists predict classes, and this target is a number. To get them, cut it into two classes and tick "
            "CORELS or CBA among the model classes.",
            "data",
        )
    if set(RULE_CLASSES) & set(about.model_classes):
        state.stop_with("This audit kept no rule list. To read some, audit rule lists on their own.", "data")
    names = " or ".join(name.upper() for name in fitting)
    show.note(f"This audit has no rule lists. To get them, run it with {names} among the model classes.")
    if spec and spec.settings.can_change("model_classes"):
        wider = spec.with_settings(model_classes=(*spec.settings.classes, *fitting))
        st.button("Run it with rule lists too", type="primary", on_click=guarded(lambda: state.start(wider)))
    st.page_link(state.page_path("data"), label="Choose the model classes", icon=":material/arrow_forward:")
    st.stop()


def draw(findings: Findings) -> None:
    show.text("A rule list is a model that a person can read: the first rule that fits a row decides it.")
    evidence = findings.evidence
    lists = {record.name: record for record in readable_lists(findings)}
    if not lists:
        _say_how_to_get_them(evidence)

    chosen = name if (name := state.detail("model") or "") in lists else next(iter(lists))
    controls.select(
        f"Choose among {counted(len(lists), 'rule list')}",
        "rule_list",
        {name: list_label(evidence, record) for name, record in lists.items()},
        chosen,
        lambda name: state.change_detail("model", name),
        width=520,
    )
    show.text(provenance(evidence, lists[chosen]))
    render(one_list(findings, lists[chosen]))
