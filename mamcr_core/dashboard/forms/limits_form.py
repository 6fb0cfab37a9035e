"""The controls for what a person can change."""

from typing import Any

import streamlit as st

from mamcr_core.catalogue import one_row as say
from mamcr_core.dashboard import controls, state
from mamcr_core.dashboard.drawing import show
from mamcr_core.data.dataset import BLANK, Feature
from mamcr_core.findings.view import Findings
from mamcr_core.questions.one_row.limits import SIGNS, limits_of


def draw(findings: Findings, features: tuple[Feature, ...]) -> dict[str, Any]:
    """Asks which columns can change and how, and gives the answer as `Audit.changes` takes it."""
    evidence, title = findings.whole, state.words().plain
    only = controls.shown("limits", owner=evidence).edits
    free = {features[j].name: j for j in limits_of(evidence, features, None)}

    def pick(names: list[str]) -> None:
        kept = {name: only.get(name, "any") for name in names}
        only.clear()
        only.update(kept)

    names = sorted(free, key=lambda name: title(name).casefold())
    controls.pick(say.CAN_CHANGE, "can_change", names, list(only), pick, evidence)
    for name in only:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _one_column(findings, features[free[name]], free[name], only)
    return dict(only)


def _one_column(findings: Findings, feature: Feature, j: int, only: dict[str, Any]) -> None:
    name, owner = feature.name, findings.whole
    now, own_way = only[name], "labels" if feature.is_category else "range"
    ways = {way: say.WAYS[way] for way in (*(SIGNS if feature.has_an_order else ["any"]), own_way)}

    def choose(way: str) -> None:
        only[name] = {"labels": (), "range": (None, None)}.get(way, way)

    with st.container(width=200):
        show.text(name)  # a widget's own label would be read as Markdown
    hidden: dict[str, Any] = {"label_visibility": "collapsed"}
    controls.select(
        say.HOW, f"way_{j}", ways, now if isinstance(now, str) else own_way, choose, owner, width=190, **hidden
    )
    if isinstance(now, str):
        return
    if feature.is_category:
        labels = [feature.levels[code] for code in feature.common if feature.levels[code] != BLANK]
        controls.pick(
            ways["labels"], f"labels_{j}", labels, now, lambda new: only.update({name: tuple(new)}), owner, **hidden
        )
        return
    for end, label in enumerate(say.ENDS):

        def set_end(value: float | None, end: int = end) -> None:
            only[name] = (value, only[name][1]) if end == 0 else (only[name][0], value)

        controls.number_or_none(
            label, f"end_{j}_{end}", now[end], set_end, owner, width=110, placeholder=label, **hidden
        )
