"""The first screen, two rivals, and the findings behind them. Or one feature's story."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from mamcr_core.catalogue import first_screen as say
from mamcr_core.catalogue.one_row import ASKING
from mamcr_core.catalogue.reliance import rival_titles
from mamcr_core.dashboard import controls, model_card, state, story
from mamcr_core.dashboard.again import other_splits
from mamcr_core.dashboard.background import computed
from mamcr_core.dashboard.controls import renew
from mamcr_core.dashboard.drawing import front, show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.server.specs import sample_of
from mamcr_core.dashboard.widgets import ask, focus_controls
from mamcr_core.data.samples import SAMPLES
from mamcr_core.document.blocks import prose
from mamcr_core.facts.probes import ProbedScore
from mamcr_core.facts.table import LeftOut, TableNote
from mamcr_core.findings.rivals import Rival, contenders, own_place, rivals
from mamcr_core.notices import notes_of
from mamcr_core.outlets import rivals as side_by_side
from mamcr_core.outlets.front import FIRST_ROWS, doubts, front_html
from mamcr_core.questions.one_row.evidence import LISTS
from mamcr_core.questions.one_row.lists import decide
from mamcr_core.questions.one_row.panel import Panel
from mamcr_core.questions.one_row.rows import cells
from mamcr_core.questions.question import Focus
from mamcr_core.questions.record import section as record
from mamcr_core.questions.reliance import section
from mamcr_core.questions.reliance.conclusions import cautions, headline

ONWARD = {
    "Rank bars": ("explainers", "ranks"),
    "Agreement heatmaps": ("explainers", "agreement"),
    "Coverage check": ("stability", "coverage"),
    "ε-dispersion curves": ("stability", "epsilon"),
}
SIDES = ("first", "second")


def first_screen() -> None:
    count = len(findings.evidence.features)
    most = count if state.detail("all_features") else FIRST_ROWS
    html = front_html(findings, most=most, highlight=state.highlighted(), is_live=True)
    front.live(html, lambda feature: state.change_detail("story", str(feature)), model_card.ask_for)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        if count > FIRST_ROWS:
            controls.switch(say.show_all(count), "all_features")
        for label, (stem, tab) in ONWARD.items():
            if st.button(label, icon=":material/arrow_forward:", icon_position="right", type="tertiary"):
                state.change_detail("tab", tab)
                st.switch_page(state.page_path(stem))


def swap(pair: tuple[Rival, Rival]) -> None:
    def described(each: Rival) -> str:
        leading = None if np.isnan(each.theta).any() else findings.evidence.features[each.theta.argmax()]
        return say.rival_option(each.fit.name, side_by_side.kind(each), leading and state.words().plain(leading))

    def choose(side: int, name: str) -> None:
        for detail, each in zip(SIDES, pair, strict=True):
            state.change_detail(detail, name if detail == SIDES[side] else each.fit.name)

    every, titles = contenders(findings), rival_titles(own_place(pair))
    for side, column in enumerate(st.columns(2)):
        options = {each.fit.name: described(each) for each in every if each.fit.name != pair[1 - side].fit.name}
        with column:
            controls.select(
                say.in_place_of(titles[side]), SIDES[side], options, pair[side].fit.name, partial(choose, side)
            )


def disputed_rows(pair: tuple[Rival, Rival]) -> None:
    assert audit.problem
    panel = Panel.of(findings, audit.problem)
    found = computed(("list", len(panel.fits), None), partial(decide, panel, audit.answers, None), ASKING)
    if found is None:
        return
    by_name = dict(zip((fit.name for fit in panel.fits), found.selected, strict=True))
    first, second = (by_name.get(each.fit.name, found.own) for each in pair)
    if first is None or second is None:
        return
    rows, titles = np.flatnonzero(1 * first + 1 * second == 1), rival_titles(own_place(pair))
    listed = found.frame().iloc[rows, : len(found.ids) + 1].reset_index(drop=True)
    listed = listed.assign(**{say.SELECTED_BY: np.where(first[rows] == 1, *titles)})
    show.table(
        listed.join(cells(findings, audit.problem.dataset, rows), rsuffix=" (feature)"),
        "disputed_rows",
        height=248,
    )


def two_rivals() -> None:
    chosen = [state.detail(side) for side in SIDES]
    if (pair := rivals(findings, *chosen)) is None:
        return
    show.heading(say.RIVALS)
    place, differ_most = st.empty(), not {each.fit.name for each in pair} & set(chosen)
    if audit.answers.lacks([LISTS.name]):
        place.html(side_by_side.rivals_html(findings, pair, differ_most=differ_most, counts=False))
        computed((LISTS.name,), partial(audit.answers.work_out, [LISTS.name]), say.COMPARING)
    is_counted = not audit.answers.lacks([LISTS.name])
    place.html(side_by_side.rivals_html(findings, pair, differ_most=differ_most, counts=is_counted))
    with st.container(horizontal=True):
        swapping = controls.switch(say.SWAP, "swap")
        listing = is_counted and audit.problem and controls.switch(say.SHOW_DISPUTED, "disputed")
    if swapping:
        swap(pair)
    if listing:
        disputed_rows(pair)


def whiskers() -> Focus:
    chart, chart_place = controls.shown("ranges", owner=findings.whole), st.container()

    def show_clicked_model(clicked: Any) -> None:
        for point in clicked.selection.points:
            if ends := point.get("customdata"):
                model_card.ask_for(*map(int, ends.values() if isinstance(ends, dict) else ends))
        renew("ranges")  # drops the selection, so that the same end can be clicked again

    focus = focus_controls(findings, classes=True, every=False)
    with chart_place:
        render(section.ranges(findings, focus), {"ranges": (chart.key, chart.on_change(show_clicked_model))})
    return focus


audit = state.current_audit()
findings = audit.findings
about, entry = findings.evidence.about, state.current_entry()
sample, can_draw = SAMPLES.get(sample_of(entry.spec) or ""), not findings.obstacle and findings.sampled.any()
if can_draw and (told := state.detail("story") or "") in map(str, range(len(findings.evidence.features))):
    story.tell(audit, int(told))
    st.stop()

predicts = say.table_size(len(findings.evidence.features), about.rows)
if sample and entry.spec and entry.spec.choices == sample.choices:
    predicts = sample.description
show.title(say.question(about.target), predicts, of=entry.title)
# Where nothing beats guessing, any guess about the table may be why.
questions = [each for each in notes_of(about.notices, about.ignored) if entry.spec and each.answers]
if findings.evidence.has_skill:
    questions = [each for each in questions if isinstance(each, TableNote) and each.is_caution]
for question in dict.fromkeys([*doubts(about), *questions]):
    if entry.spec and isinstance(question, ProbedScore | TableNote | LeftOut) and question.answers:
        ask(question, partial(state.answer, entry))
    else:
        show.text(question)
if can_draw:
    first_screen()
render([prose("caution", (said for said in cautions(findings) if said not in questions))])
if can_draw:
    two_rivals()
in_sentences = [each for each in headline(findings) if not isinstance(each, ProbedScore)]
render([prose("lead", in_sentences, say.IN_SENTENCES if can_draw else "")])
focus = whiskers() if findings.sampled.any() else focus_controls(findings)
render(section.basis(findings))
other_splits(entry, audit)
if findings.evidence.has_skill:
    render(section.reasons(findings, focus))
    if findings.groups:
        st.page_link(state.page_path("stability"), label=say.TO_THE_GROUPS, icon=":material/arrow_forward:")
else:
    st.page_link(state.page_path("data"), label=say.TO_THE_SETTINGS, icon=":material/arrow_forward:")

render([*record.brief(findings), record.limits()])
if sample:
    show.text(say.credit(sample.credit), style="quiet")
model_card.open_if_asked()
