"""The controls for the audit's one rule of decision."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from mamcr_core.dashboard import controls
from mamcr_core.data.dataset import Dataset
from mamcr_core.evaluation.decisions import SIDES, rule_of


def draw(dataset: Dataset, given: Mapping[str, Any], change: Callable[..., None], owner: str) -> None:
    """`change` takes settings as keywords."""
    outcomes: dict[str | None, str] = {None: "(not named)"} | {label: label for label in dataset.classes or SIDES}
    spelt = {label.casefold(): label for label in dataset.classes or SIDES}

    def name_outcome(label: str | None) -> None:
        """Where the other side is selected from now on, the line between the two stays where it was."""
        rate, cutoff = given["rate"], given["cutoff"]
        if rule_of(dataset, label, None).sign != rule_of(dataset, given["favourable"], None).sign:
            rate = rate and round(1 - rate, 12)
            cutoff = round(1 - cutoff, 12) if cutoff and dataset.classes else cutoff
        change(favourable=label, rate=rate, cutoff=cutoff)

    with st.container(horizontal=True):
        controls.select(
            "Which outcome would a person want?",
            "favourable",
            outcomes,
            spelt.get(str(given["favourable"]).casefold()),
            name_outcome,
            owner,
            width=260,
            help="Rows are then selected for it, and groups can be called worse off.",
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
