"""The controls that rename, part and join topics, and that name the user's units."""

from functools import partial
from typing import Any

import streamlit as st

from mamcr_core.catalogue import topics as say
from mamcr_core.dashboard import controls, state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.server.workspace import Entry
from mamcr_core.findings.topics import topics_of
from mamcr_core.findings.view import Findings
from mamcr_core.options import options_of
from mamcr_core.run.settings import UNIT_SETTINGS, Settings


def edit_topics(entry: Entry, findings: Findings) -> None:
    """Draws a picker of a topic, with its name and its columns. A column that is added leaves its own topic."""
    assert entry.spec
    words, given = state.words(), entry.spec.settings.topics
    topics = {each.worth.name: each.worth.subject for each in topics_of(findings)}
    draft = controls.shown("topic", owner=findings.whole).edits
    chosen = draft.setdefault("of", next(iter(topics)))

    def turn_to(name: str | None) -> None:
        draft.clear()
        draft["of"] = name

    def apply() -> None:
        name, columns = draft["name"].strip(), draft["columns"]
        kept = {other: [it for it in each if it not in columns] for other, each in given.items() if other != chosen}
        wanted = {other: each for other, each in kept.items() if each}
        state.amend(entry, topics=wanted | ({name: [*wanted.get(name, ()), *columns]} if columns else {}))

    options = {name: words.plain(name) for name in topics} | {None: say.A_NEW_ONE}
    controls.select(say.TOPIC, "topic_edited", options, chosen, turn_to, findings.whole)
    owner = findings.whole, chosen
    name = draft.setdefault("name", words.plain(chosen or ""))
    controls.enter(st.text_input, say.ITS_NAME, "topic_name", name, lambda new: draft.update(name=new), owner)
    columns = draft.setdefault("columns", list(topics.get(chosen, ())))
    every = sorted(findings.whole.features, key=lambda each: words.plain(each).casefold())
    controls.pick(
        say.ITS_COLUMNS, "topic_columns", every, columns, lambda new: draft.update(columns=new), owner, wrap=True
    )
    show.text(say.EDIT_HELP, style="quiet")
    with st.container(horizontal=True):
        st.button(say.APPLY, type="primary", key="apply_topic", on_click=controls.guarded(apply))
        st.button(say.FIND_AGAIN, on_click=controls.guarded(lambda: state.amend(entry, topics={})), disabled=not given)


def name_units(entry: Entry, findings: Findings) -> None:
    """Draws a box for each of the nouns that costs are counted in, and one for the value of a case."""
    units = findings.whole.units
    assert entry.spec and units
    settings, declared = entry.spec.settings, options_of(Settings)
    draft: dict[str, Any] = controls.shown("units", owner=findings.whole).edits
    usual = dict(zip(UNIT_SETTINGS, (units.nouns.rows, units.nouns.selected, units.nouns.cases, ""), strict=True))
    unused = UNIT_SETTINGS[:3] if units.typical_error is not None else () if units.has_list else UNIT_SETTINGS[1:3]
    for name in (name for name in UNIT_SETTINGS if name not in unused):
        value, label = draft.setdefault(name, getattr(settings, name)), declared[name].label
        more: dict[str, Any] = {"help": declared[name].help, "placeholder": usual[name], "owner": findings.whole}
        change = partial(lambda name, new: draft.update({name: new}), name)
        if name == "case_value":
            controls.number_or_none(label, name, value, change, **more)
        else:
            controls.enter(st.text_input, label, name, value or "", change, **more)
    apply = controls.guarded(lambda: state.amend(entry, **{name: each or None for name, each in draft.items()}))
    st.button(say.APPLY, type="primary", key="apply_units", on_click=apply)
