"""The first screen and two rivals, or one feature's story."""

from functools import partial

import numpy as np
import streamlit as st

from mamcr_core.catalogue import first_screen as say
from mamcr_core.catalogue import topics as say_of_topics
from mamcr_core.catalogue import validation
from mamcr_core.catalogue.one_row import ASKING
from mamcr_core.catalogue.reliance import rival_titles
from mamcr_core.dashboard import controls, model_card, state, story
from mamcr_core.dashboard.again import other_splits
from mamcr_core.dashboard.background import computed, wait_for
from mamcr_core.dashboard.drawing import front, show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.forms import topics_form
from mamcr_core.dashboard.server.specs import sample_of
from mamcr_core.dashboard.widgets import ask
from mamcr_core.data.samples import SAMPLES
from mamcr_core.document.blocks import prose
from mamcr_core.facts.probes import ProbedScore
from mamcr_core.facts.table import LeftOut, TableNote
from mamcr_core.findings.challengers import CHALLENGERS
from mamcr_core.findings.rivals import Rival, contenders, own_place, rivals
from mamcr_core.findings.topics import topics_of
from mamcr_core.notices import notes_of
from mamcr_core.outlets import rivals as side_by_side
from mamcr_core.outlets.front import FIRST_ROWS, doubts, front_html
from mamcr_core.outlets.validation import validation_html
from mamcr_core.questions.one_row.evidence import LISTS
from mamcr_core.questions.one_row.lists import decide
from mamcr_core.questions.one_row.panel import Panel
from mamcr_core.questions.one_row.rows import cells
from mamcr_core.questions.record import section as record
from mamcr_core.questions.reliance import section
from mamcr_core.questions.reliance.conclusions import cautions, headline
from mamcr_core.questions.weak_spots.evidence import SPOTS

ONWARD = {
    say.TO_THE_RANGES: ("rashomon_set", "ranges"),
    "Rank bars": ("explainers", "ranks"),
    "Agreement heatmaps": ("explainers", "agreement"),
    "Coverage check": ("stability", "coverage"),
    "ε-dispersion curves": ("stability", "epsilon"),
}
SIDES = ("first", "second")


def first_screen() -> None:
    shows_all, count = state.detail("all_features") == "on", len(findings.evidence.features)
    html = front_html(findings, shows_all=shows_all, highlight=state.highlighted(), is_live=True)
    front.live(html, lambda it: state.change_detail("story", str(it)), model_card.ask_for, shows_all=shows_all)
    show.save_buttons("front", state.words().plain(say.question(about.target)))
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        if count > min(FIRST_ROWS, len(topics_of(findings))):
            controls.switch(say.show_all(count), "all_features")
        if entry.spec and findings.evidence.topics:
            with st.popover(say_of_topics.EDIT, icon=":material/edit:", type="tertiary"):
                topics_form.edit_topics(entry, findings)
            with st.popover(say_of_topics.NAME_THINGS, icon=":material/label:", type="tertiary"):
                topics_form.name_units(entry, findings)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        for label, (stem, tab) in ONWARD.items():
            if st.button(label, icon=":material/arrow_forward:", icon_position="right", type="tertiary"):
                state.change_detail("tab", tab)
                st.switch_page(state.page_path(stem))


def swap(pair: tuple[Rival, Rival]) -> None:
    def described(each: Rival) -> str:
        leading = None if np.isnan(each.theta).any() else findings.evidence.features[each.theta.argmax()]
        kind = side_by_side.kind(each, findings.evidence)
        return say.rival_option(each.fit.name, kind, leading and state.words().plain(leading))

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
    found = computed(("list", len(panel.fits), None, None), partial(decide, panel, audit.answers, None), ASKING)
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
        listed.join(cells(findings, audit.problem.dataset, found.values[rows]), rsuffix=" (feature)"),
        "disputed_rows",
        height=248,
    )


def two_rivals() -> None:
    chosen = [state.detail(side) for side in SIDES]
    if (pair := rivals(findings, *chosen)) is None:
        return
    show.heading(say.RIVALS)
    place, differ_most = st.container(key="rivals").empty(), not {each.fit.name for each in pair} & set(chosen)
    if audit.answers.lacks([LISTS.name]):
        place.html(side_by_side.rivals_html(findings, pair, differ_most=differ_most, counts=False))
        computed((LISTS.name,), partial(audit.answers.work_out, [LISTS.name]), say.COMPARING)
    is_counted = not audit.answers.lacks([LISTS.name])
    place.html(side_by_side.rivals_html(findings, pair, differ_most=differ_most, counts=is_counted))
    show.save_buttons("rivals", say.RIVALS)
    with st.container(horizontal=True):
        swapping = controls.switch(say.SWAP, "swap")
        have_lists = is_counted and all(each.fit.origin != "without" for each in pair)
        listing = have_lists and audit.problem and controls.switch(say.SHOW_DISPUTED, "disputed")
    if swapping:
        swap(pair)
    if listing:
        disputed_rows(pair)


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
if findings.evidence.own_model and not findings.evidence.provisional:
    show.title(validation.question(about.target), of=entry.title)
    wait_for(audit, validation.WAIT, CHALLENGERS, SPOTS)
    st.html(validation_html(findings))
    st.page_link(state.page_path("your_model"), label=validation.TO_THE_MEMO, icon=":material/arrow_forward:")
    show.heading(say.question(about.target))
else:
    show.title(say.question(about.target), of=entry.title)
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
else:
    render([prose("lead", (each for each in headline(findings) if not isinstance(each, ProbedScore)))])
    render(section.basis(findings))
    other_splits(entry, audit)
    st.page_link(state.page_path("data"), label=say.TO_THE_SETTINGS, icon=":material/arrow_forward:")
    render(record.brief(findings))
show.text(predicts, say.credit(sample.credit) if sample else None, say.LIMITS, style="quiet")
model_card.open_if_asked()
