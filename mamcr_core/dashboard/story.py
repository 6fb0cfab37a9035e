"""All that the audit says of one feature, in one place."""

import streamlit as st

from mamcr_core.api import Audit
from mamcr_core.dashboard import model_card, state
from mamcr_core.dashboard.background import wait_for
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.findings.evidence import LONGER_SEARCH
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.findings.wording import NEED_WORDS, cost_in_prose
from mamcr_core.questions.effects.section import curves_of
from mamcr_core.questions.enough.section import stand_in_table
from mamcr_core.questions.pairs import answer as pairs
from mamcr_core.questions.pairs.evidence import PAIRS
from mamcr_core.questions.pairs.section import pictures
from mamcr_core.questions.segments import answer as segments
from mamcr_core.questions.segments.evidence import SUGGESTIONS
from mamcr_core.text import listing


def tell(audit: Audit, feature: int) -> None:
    findings = audit.findings
    finding = next(each for each in findings.features if each.features == (feature,))
    st.button("Back to all columns", icon=":material/arrow_back:", on_click=state.change_detail, args=("story", None))
    show.title(f"The story of {finding.name}")
    need, reliance = st.columns(2, gap="large")
    with need:
        show.heading("Is it needed?")
        show.text(f"{NEED_WORDS[finding.needed].capitalize()}." * bool(finding.needed), finding.reason)
    with reliance:
        _range(finding)
    render(curves_of(findings, finding.name))
    model_card.open_if_asked()
    wait_for(audit, "Looking for its stand-ins, pairs and segments", LONGER_SEARCH, PAIRS, SUGGESTIONS)
    show.heading("What can take its place?")
    show.text(*_stand_ins(findings, finding))
    if findings.measured(PAIRS):
        show.heading("Does it act together with another column?")
        own = [pair for pair in pairs.helping(findings) if feature in (pair.along.feature, pair.other.feature)]
        said = [pairs.pair_sentence(findings, pair) for pair in own if not pair.sides]
        show.text(*said or ["We found no pair with it that surely helps."] * (not own))
        render(pictures(findings, feature))
    if found := findings.measured(SUGGESTIONS):
        show.heading("Is it the same for everyone?")
        named = (
            each
            for each in found.columns
            if feature in [d.feature for d in segments.material(findings, each.differences)]
        )
        columns = [each.column for each in named]
        show.text(
            f"Its effect differs by {listing(columns)}."
            if columns
            else "We found no split in which it surely acts otherwise."
        )
        places = {each.about.name: str(place) for place, each in enumerate(audit.answers.variables)}
        if columns and columns[0] in places and st.button("See the segments", icon=":material/arrow_forward:"):
            state.change_detail("by", places[columns[0]])
            state.change_detail("tab", "segments")
            st.switch_page(state.page_path("segments"))


def _range(finding: Finding) -> None:
    show.heading("How much do good models rely on it?")
    if finding.lower_model is None or finding.upper_model is None:
        return
    show.text(
        f"The typical one gives it {finding.median:.0%} of its reliance. Those trained as usual give it "
        f"{finding.sampled_lower:.0%} to {finding.sampled_upper:.0%}, and the most extreme found "
        f"{finding.lower:.0%} and {finding.upper:.0%}."
    )
    with st.container(horizontal=True):
        for label, model in (("Relies least", finding.lower_model), ("Relies most", finding.upper_model)):
            st.button(label, on_click=model_card.ask_for, args=(model, finding.features[0]))


def _stand_ins(findings: Findings, finding: Finding) -> list[str]:
    names, said = findings.evidence.features, []
    table = stand_in_table(findings, findings.all_sets) if findings.all_sets else None
    if table:
        ways = (f"{ways.removesuffix('.')}." for name, ways in table.rows if name == finding.name)
        said.append(next(ways, "The smallest set of columns that is enough does without it."))
    for group in (group for group in findings.groups if finding.features[0] in group.features):
        others = listing([names[j] for j in group.features if j != finding.features[0]], 8)
        cost = cost_in_prose(group.cost, findings.epsilon)
        said.append(f"It is closely related to {others}. Doing without them all costs {cost}.")
    return said or ["We found nothing that can."]
