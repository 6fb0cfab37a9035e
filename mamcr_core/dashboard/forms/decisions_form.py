"""The controls for protected attributes. Changes gather in a draft of this tab's, since each run takes a while."""

from typing import Any

import numpy as np
import streamlit as st

from mamcr_core.catalogue import protected as say
from mamcr_core.dashboard import controls, state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.forms import rule_form
from mamcr_core.dashboard.server.specs import sample_of
from mamcr_core.dashboard.server.workspace import Entry
from mamcr_core.data.dataset import Dataset
from mamcr_core.data.samples import SAMPLES
from mamcr_core.evaluation.decisions import RULE_SETTINGS
from mamcr_core.evaluation.groupings import grouping_of
from mamcr_core.findings.evidence import About
from mamcr_core.run.problems import groupings_of
from mamcr_core.run.settings import GROUP_SETTINGS, Settings


def draw(entry: Entry, dataset: Dataset, about: About, checked: Settings) -> None:
    """Draws the form, which starts from the settings that were `checked`, and runs the audit again at a click."""
    sample = SAMPLES.get(sample_of(entry.spec) or "")
    suggested = sample.protected if sample else ()
    draft = controls.shown("decisions", checked, entry.key).edits
    if sample and sample.favourable in dataset.classes and not checked.given.keys() & {"protected", *RULE_SETTINGS}:
        draft.setdefault("favourable", sample.favourable)
    for name in (*GROUP_SETTINGS, *RULE_SETTINGS):
        draft.setdefault(name, getattr(checked, name))
    draft.setdefault("protected", [name for name in checked.protected or suggested if name in dataset.feature_names])

    def setting(name: str) -> dict[str, Any]:
        return {"name": name, "value": draft[name], "change": lambda new: draft.update({name: new}), "owner": entry.key}

    def check() -> None:
        settings = dict(draft)
        for name in GROUP_SETTINGS:
            settings[name] = {key: given for key, given in draft[name].items() if key in draft["protected"] and given}
        groupings_of(dataset, Settings(**settings))
        Settings(**settings).rule_for(dataset)
        state.amend(entry, **settings)

    names = sorted(dataset.feature_names, key=lambda name: state.words().plain(name).casefold())
    controls.pick(say.PICK_COLUMNS, options=names, **setting("protected"))
    rule_form.draw(dataset, draft, draft.update, entry.key)
    for name in draft["protected"]:
        _groups(dataset, about, name, draft, entry.key)
    st.button("Check these", type="primary", on_click=controls.guarded(check))


def _groups(dataset: Dataset, about: About, name: str, draft: dict[str, Any], owner: str) -> None:
    """Draws the choice of one attribute's reference group and, for a number, of its bands."""
    j, cuts = dataset.feature_names.index(name), draft["bands"].get(name, "")
    feature, grouping = dataset.features[j], grouping_of(dataset, j, cuts or None)

    def choose(label: str | None) -> None:
        draft["reference_groups"] = {**draft["reference_groups"], name: label}

    def cut(text: str) -> None:
        grouping_of(dataset, j, text.strip() or None)
        draft["bands"] = {**draft["bands"], name: text.strip()}
        choose(None)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels = grouping.labels[: len(grouping.spans)]
        options = {None: "(the largest)"} | {label: about.label(name, label) for label in labels}
        chosen = draft["reference_groups"].get(name)
        controls.select(say.PICK_REFERENCE, f"reference_{j}", options, chosen, choose, owner, width=240)
        if not (feature.is_category or feature.is_date) and len(np.unique(dataset.values[:, j])) > 2:
            more: dict[str, Any] = {"placeholder": say.CUT_EXAMPLE, "width": 200}
            controls.enter(st.text_input, say.CUT_AT, f"bands_{j}", cuts, cut, owner, **more)
        show.text(f"of {name}")
