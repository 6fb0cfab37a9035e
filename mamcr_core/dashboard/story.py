"""All that the audit says of one feature, in one place."""

import streamlit as st

from mamcr_core.api import Audit
from mamcr_core.catalogue import first_screen as say
from mamcr_core.catalogue.wording import Said
from mamcr_core.dashboard import model_card, state
from mamcr_core.dashboard.background import wait_for
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.facts.segments import DiffersBy
from mamcr_core.findings.evidence import LONGER_SEARCH
from mamcr_core.findings.pairs import PAIRS
from mamcr_core.findings.set_facts import replacements
from mamcr_core.findings.topics import topics_of
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.questions.effects.section import curves_of, key
from mamcr_core.questions.pairs import answer as pairs
from mamcr_core.questions.pairs.section import with_pictures
from mamcr_core.questions.segments import answer as segments
from mamcr_core.questions.segments.evidence import SUGGESTIONS


def tell(audit: Audit, feature: int) -> None:
    findings = audit.findings
    finding = next(each for each in findings.features if each.features == (feature,))
    st.button(
        say.BACK, key="leave_story", icon=":material/arrow_back:", on_click=state.change_detail, args=("story", None)
    )
    show.title(say.story_title(finding.name))
    need, reliance = st.columns(2, gap="large")
    with need:
        show.heading(say.STORY_NEED)
        show.text(finding.need)
    with reliance:
        _range(finding)
    render(curves_of(findings, finding.name))
    if findings.effect(finding):
        show.text(key(findings), style="quiet")
    model_card.open_if_asked()
    wait_for(audit, say.STORY_WAIT, LONGER_SEARCH, PAIRS, SUGGESTIONS)
    show.heading(say.STORY_STAND_INS)
    show.text(*_stand_ins(findings, finding))
    if paired := pairs.of_feature(findings, feature):
        show.heading(say.STORY_PAIRS)
        render(with_pictures(findings, paired))
    if differs := segments.of_feature(findings, feature):
        show.heading(say.STORY_SEGMENTS)
        show.text(differs)
        columns = differs.columns if isinstance(differs, DiffersBy) else ()
        places = {each.about.name: str(place) for place, each in enumerate(audit.answers.variables)}
        if columns and columns[0] in places and st.button("See the segments", icon=":material/arrow_forward:"):
            state.change_detail("by", places[columns[0]])
            state.change_detail("tab", "segments")
            st.switch_page(state.page_path("segments"))


def _range(finding: Finding) -> None:
    show.heading(say.STORY_RELIANCE)
    if finding.lower_model is None or finding.upper_model is None:
        return
    show.text(finding.reliance, finding.use or finding.withheld)
    with st.container(horizontal=True):
        for label, model in (("Relies least", finding.lower_model), ("Relies most", finding.upper_model)):
            st.button(label, on_click=model_card.ask_for, args=(model, finding.features[0]))


def _stand_ins(findings: Findings, finding: Finding) -> list[Said]:
    """Gives what can replace it in the smallest set, and the worth of its topic."""
    found = replacements(findings, findings.all_sets) if findings.all_sets else []
    own: list[Said] = [each for each in found if each.subject == (finding.name,)]
    topics = [each for each in topics_of(findings) if finding in each.columns and len(each.columns) > 1]
    groups: list[Said] = [group.need for group in findings.groups if finding.features[0] in group.features]
    groups = [each.worth for each in topics if not each.topic.is_rest] or groups
    return [*(own or [say.NOT_IN_THE_SMALLEST_SET if found else say.NO_SMALLER_SET]), *groups]
