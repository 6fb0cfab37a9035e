"""Which columns are enough, and what a model can do with the columns that the user picks."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from mamcr_core.api import Audit
from mamcr_core.catalogue import enough as say
from mamcr_core.dashboard import controls, downloads, state
from mamcr_core.dashboard.background import computed, wait_for
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.widgets import focus_controls
from mamcr_core.findings.evidence import LONGER_SEARCH
from mamcr_core.questions.enough import answer, section

keep = partial(state.change_features, "columns")


def picked_shapes(audit: Audit, kept: Sequence[int]) -> dict[str, str]:
    evidence, shapes = audit.evidence, dict[str, str]()
    if audit.problem is None:
        return shapes
    free = [j for j in audit.findings.order if j in kept and audit.problem.dataset.features[j].has_an_order]
    for column, way in zip(st.columns(2), answer.SIGNS, strict=True):
        names, chosen = [evidence.features[j] for j in free], state.features_in(way, free) or ()
        picked, free = [evidence.features[j] for j in chosen], [j for j in free if j not in chosen]
        with column:
            change = partial(lambda detail, new: state.change_features(detail, evidence.positions(new) or None), way)
            controls.pick(say.only_one_way(way), way, names, picked, change, (evidence, *names), wrap=True)
        shapes |= dict.fromkeys(picked, way)
    return shapes


def start_from(kept: tuple[int, ...] | None) -> None:
    """Picks these columns, or the smallest set, with no shapes."""
    for way in answer.SIGNS:
        state.change_features(way, None)
    keep(kept)


def stop_collecting(audit: Audit) -> None:
    evidence, findings = audit.evidence, audit.findings
    held = state.features_in("held", range(len(evidence.features))) or ()
    show.heading(say.STOP_COLLECTING)
    place = st.container()
    controls.pick(
        say.HELD,
        "held",
        [evidence.features[j] for j in findings.order],
        [evidence.features[j] for j in held],
        lambda picked: state.change_features("held", evidence.positions(picked) or None),
        evidence,
        wrap=True,
    )
    if known := computed(("held", held), partial(audit.answers.keeping, held), say.SEARCHING):
        fact = answer.droppable(findings, known, held)
        with place:
            show.text(fact, style="lead")
        if fact.subject:
            kept = tuple(j for j, name in enumerate(evidence.features) if name not in fact.subject)
            with st.container(horizontal=True):
                show.csv_button(lambda: pd.DataFrame({"feature": fact.subject}), "to_drop", say.TO_DROP)
                st.button(say.DROP_THEM, type="tertiary", on_click=start_from, args=(kept,))


def what_if(audit: Audit) -> None:
    evidence, findings = audit.evidence, audit.findings
    everything = tuple(range(len(evidence.features)))
    if (kept := state.features_in("columns", everything)) is None:
        kept = findings.all_sets.enough[0].features if findings.all_sets else everything
    names = [evidence.features[j] for j in findings.order]
    show.heading(say.WHAT_IF)
    controls.pick(
        say.PICK_COLUMNS,
        "what_if",
        names,
        [evidence.features[j] for j in findings.order if j in kept],
        lambda picked: keep(evidence.positions(picked)),
        evidence,
        wrap=True,
    )
    with st.container(horizontal=True):
        st.button("The smallest set", type="tertiary", on_click=start_from, args=(None,))
        st.button("All columns", type="tertiary", on_click=start_from, args=(everything,))
    gone = tuple(j for j in everything if j not in kept)
    shapes = answer.shapes_of(evidence, picked_shapes(audit, kept), gone)
    if not kept:
        show.note(say.PICK_ONE)
    elif found := computed(("cost", gone, shapes), partial(audit.answers.shaped, gone, shapes), "Fitting this model"):
        show.note(fact := answer.what_if(findings, found))
        show.text(say.which_model(fact), style="quiet")
        downloads.model_files(audit, found)


audit = state.current_audit(needs_skill=True)
show.title(*say.TITLE)
wait_for(audit, say.SEARCHING, LONGER_SEARCH)
render(section.lead(audit.findings))
if audit.findings.all_sets:
    stop_collecting(audit)
with st.container(border=True):
    what_if(audit)
render(section.details(audit.findings, focus_controls(audit.findings)))
