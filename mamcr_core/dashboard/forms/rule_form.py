"""The controls for the audit's one rule of decision."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from mamcr_core.dashboard import controls
from mamcr_core.data.dataset import Dataset
from mamcr_core.evaluation.decisions import SIDES, rule_of


def draw(dataset: Dataset, given: Mapping[str, Any], change: Callable[..., None], owner: str) -> None:
    """`change` takes settings as keywords."""
    labels = dataset.classes or SIDES
    rule = rule_of(dataset, given["favourable"], None, None, given["select"])
    selected = labels[rule.sign < 0] if rule.code is None else labels[rule.code]
    spelt = {label.casefold(): label for label in labels}

    with st.container(horizontal=True):
        outcomes: dict[str | None, str] = {label: label for label in labels}
        controls.select(
            "Select rows for", "select", outcomes, selected, lambda label: change(select=label), owner, width=180
        )
        controls.select(
            "Which outcome would a person want?",
            "favourable",
            {None: "(not named)"} | outcomes,
            spelt.get(str(given["favourable"]).casefold()),
            lambda label: change(favourable=label, select=selected),
            owner,
            width=260,
            help="Groups can then be called worse off. The list stays as it is.",
        )
        more: dict[str, Any] = {"placeholder": "automatic", "width": 200}
        controls.number_or_none(
            "Share to select (0 to 1)",
            "rate",
            given["rate"],
            lambda rate: change(rate=rate, cutoff=None),
            owner,
            **more,
        )
        label = "Or a cut-off" + " (a chance, 0 to 1)" * bool(dataset.classes)
        controls.number_or_none(
            label, "cutoff", given["cutoff"], lambda at: change(cutoff=at, rate=None), owner, **more
        )
