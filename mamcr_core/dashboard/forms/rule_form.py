"""The controls for the audit's one rule of decision."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from mamcr_core.catalogue import one_row as say
from mamcr_core.dashboard import controls, state
from mamcr_core.data.dataset import Dataset
from mamcr_core.evaluation.decisions import SIDES, rule_of


def draw(dataset: Dataset, given: Mapping[str, Any], change: Callable[..., None], owner: str) -> None:
    """Draws the rule's settings as they are `given`. A new value goes to `change` as a keyword."""
    labels, about = dataset.classes or SIDES, state.current_audit().evidence.about
    rule = rule_of(dataset, given["favourable"], None, None, given["select"])
    selected = labels[rule.sign < 0] if rule.code is None else labels[rule.code]
    spelt = {label.casefold(): label for label in labels}

    with st.container(horizontal=True):
        outcomes: dict[str | None, str] = {label: about.label(about.target, label) for label in labels}
        controls.select(
            say.SELECT_FOR, "select", outcomes, selected, lambda label: change(select=label), owner, width=180
        )
        controls.select(
            say.FAVOURABLE,
            "favourable",
            {None: "(not named)"} | outcomes,
            spelt.get(str(given["favourable"]).casefold()),
            lambda label: change(favourable=label, select=selected),
            owner,
            width=260,
            help=say.ABOUT_FAVOURABLE,
        )
        more: dict[str, Any] = {"placeholder": "automatic", "width": 200}
        controls.number_or_none(
            say.RATE,
            "rate",
            given["rate"],
            lambda rate: change(rate=rate, cutoff=None),
            owner,
            **more,
        )
        label = say.CUTOFF_CHANCE if dataset.classes else say.CUTOFF_VALUE
        controls.number_or_none(
            label, "cutoff", given["cutoff"], lambda at: change(cutoff=at, rate=None), owner, **more
        )
