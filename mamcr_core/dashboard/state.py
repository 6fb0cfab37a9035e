"""What a page asks for: the current audit, seen as the sidebar says.

A page begins `audit = current_audit()` and draws `audit.findings` with the functions of `show`.
Tables and results live in the browser's workspace, where forgetting reaches them.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NoReturn

import streamlit as st

from mamcr_core.api import Audit, load
from mamcr_core.catalogue import app as say
from mamcr_core.dashboard import links
from mamcr_core.dashboard.server import environment
from mamcr_core.dashboard.server.identity import browser_id
from mamcr_core.dashboard.server.specs import is_default, sample_spec
from mamcr_core.dashboard.server.visitors import VISITORS
from mamcr_core.dashboard.server.workspace import Entry, View, Workspace
from mamcr_core.data.samples import FIRST_SAMPLE, SAMPLES
from mamcr_core.document.words import Words, words_of
from mamcr_core.errors import InputError
from mamcr_core.explainers.registry import DEFAULT_EXPLAINERS, EXPLAINERS
from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.lens import Lens
from mamcr_core.notices import Answer
from mamcr_core.paths import APP_ROOT
from mamcr_core.rashomon.feature_sets import as_set, members_of
from mamcr_core.run.spec import AuditSpec

_load_once = cache(load)


def current_audit(*, needs_rows: bool = False, needs_skill: bool = False, needs_members: bool = False) -> Audit:
    """Gives the finished audit at the sidebar's ε and explainers, or else stops the page with a hint.

    With `needs_rows`, `audit.problem` is not None. With `needs_skill`, some model beats guessing. With `needs_members`,
    there is also a sampled good model that a ticked explainer has voted on.
    """
    audit = seen_audit(current_entry())
    if audit is None:
        st.stop()  # the banner above the page shows the run, or says what to do next
    st.session_state.words = words_of(audit.evidence)
    if (needs_skill or needs_members) and not audit.evidence.has_skill:
        stop_with(say.NO_SKILL, "data")
    if needs_members and audit.findings.unexplained:
        st.stop()  # the banner says why
    if needs_members and not audit.findings.sampled.any():
        stop_with(say.NO_MEMBERS)
    if needs_rows and audit.problem is None:
        stop_with(say.NO_ROWS, "data")
    return audit


def words() -> Words:
    """Gives the titles and names of the audit that the page shows, if it shows one."""
    return st.session_state.get("words") or Words()


def highlighted() -> str | None:
    """Gives the name of the feature that is highlighted across charts."""
    audit, position = current_entry().audit, current_view().highlight
    return dict(enumerate(audit.evidence.features)).get(position) if audit and position is not None else None


def stop_with(hint: str, page: str | None = None) -> NoReturn:
    """Ends the page with a hint, which is Markdown, and a link to the page (a file's stem) where the remedy lies."""
    st.info(hint)
    if page:
        st.page_link(page_path(page), icon=":material/arrow_forward:")
    st.stop()


def page_path(stem: str) -> str:
    return str(APP_ROOT / "pages" / f"{stem}.py")


def workspace() -> Workspace:
    return VISITORS.workspace(browser_id())


def current_view() -> View:
    if "view" not in st.session_state:
        st.session_state.view = _arrival()
    return st.session_state.view


def current_entry() -> Entry:
    entry = workspace().entries.get(key := current_view().key)
    if entry is None:  # forgotten in another tab, or expired
        st.session_state.is_lost = key not in SAMPLES
        look_at(entry := _open(sample_spec(key)) if key in SAMPLES else first_entry())
    return entry


def seen_audit(entry: Entry) -> Audit | None:
    """Gives an entry's audit through this tab's lens."""
    audit = entry.audit
    if audit is None:
        return None
    seen, lens = entry.last_seen, fitted_lens(audit.evidence)
    if seen is None or seen.evidence is not audit.evidence or seen.lens != lens:
        seen = entry.last_seen = replace(audit, lens=lens)
    return seen


def fitted_lens(evidence: Evidence) -> Lens:
    """Gives this tab's lens, cut down to what the evidence holds."""
    lens = current_view().lens
    explainers = tuple(name for name in lens.explainers or () if name in evidence.explainers)
    return replace(lens, epsilon=min(lens.epsilon, evidence.about.max_epsilon), explainers=explainers or None)


def change_view(**changes: Any) -> None:
    st.session_state.view = replace(current_view(), **changes)


def change_lens(**changes: Any) -> None:
    change_view(lens=replace(current_view().lens, **changes))


def detail(name: str) -> str | None:
    """Gives the value of one of the view's switches, such as the open tab."""
    return current_view().details.get(name)


def change_detail(name: str, value: str | None) -> None:
    details = {**current_view().details, name: value}
    change_view(details={name: value for name, value in details.items() if value is not None})


def features_in(name: str, among: Sequence[int]) -> tuple[int, ...] | None:
    """Reads a detail that holds features. It holds their positions, since their names may be private."""
    asked = detail(name) or ""
    return members_of(int(asked, 16) & as_set(among)) if re.fullmatch("[0-9a-f]+", asked) else None


def change_features(name: str, features: tuple[int, ...] | None) -> None:
    change_detail(name, None if features is None else f"{as_set(features):x}")


def look_at(entry: Entry) -> None:
    """Turns to another audit. One that was saved, or follows the paper, has a lens of its own. The others share one."""
    view, lenses = current_view(), st.session_state.setdefault("lenses", {})
    if left := workspace().entries.get(view.key):
        lenses[_lens_holder(left)] = view.lens, left.explainers
    lens, offered = lenses.get(_lens_holder(entry), (_usual_lens(entry), entry.explainers))
    details = {name: value for name, value in view.details.items() if name in links.SWITCHES}
    if offered != entry.explainers:
        ticked = tuple(name for name in lens.explainers or offered if name in entry.explainers)
        lens = replace(lens, explainers=ticked or None)
    st.session_state.view = View(entry.key, lens, details=details)


def tick(entry: Entry, names: tuple[str, ...]) -> None:
    """Merges these explainers, and computes any that the audit lacks."""
    if not set(names) <= set(entry.explainers):
        amend(entry, explainers=tuple(name for name in EXPLAINERS if name in (*names, *entry.explainers)))
    change_lens(explainers=names)


def turn_to(key: str) -> None:
    """Turns to an audit or a sample by its key. Where the two share a lens, the same explainers stay ticked."""
    left, ticked = current_entry(), current_view().lens.explainers
    if entry := workspace().entries.get(key) or (_open(sample_spec(key)) if key in SAMPLES else None):
        look_at(entry)
        if ticked and _lens_holder(left) == _lens_holder(entry):
            tick(entry, ticked)


def fit_view(entry: Entry) -> None:
    """Cuts the view down to what the audit can show, and says so. A link or another audit may have asked for more."""
    view, widest, lacks = current_view(), entry.widest_epsilon, []
    if view.lens.epsilon > widest:
        lacks.append(say.epsilon_cut(widest, view.lens.epsilon))
        change_lens(epsilon=widest)
    if absent := [name for name in view.lens.explainers or () if name not in entry.explainers]:
        lacks.append(say.not_computed([EXPLAINERS[name].label for name in absent]))
        change_lens(explainers=tuple(name for name in view.lens.explainers or () if name not in absent) or None)
    if entry.audit and view.highlight is not None and highlighted() is None:
        lacks.append(say.NO_SUCH_HIGHLIGHT)
        change_view(highlight=None)
    if lacks:
        tell(" ".join(lacks))


def start(spec: AuditSpec) -> None:
    """Runs a spec as an audit of its own, and turns to it."""
    look_at(entry := _open(spec))
    if {frozenset(spec.settings.explainers), frozenset(entry.explainers)} != {frozenset(DEFAULT_EXPLAINERS)}:
        change_lens(explainers=spec.settings.resolved().explainers)


def answer(entry: Entry, given: Answer) -> None:
    """Audits the same table with this answer. The audit that asked stays in the list."""
    if spec := entry.latest_spec:
        start(spec.answering(given))


def amend(entry: Entry, **settings: Any) -> None:
    """Runs an audit again with these settings changed. Until that succeeds, it stays as it is."""
    if entry.latest_spec is not None and entry.key in workspace().entries:
        workspace().run(entry, entry.latest_spec.with_settings(**settings))


def forget() -> None:
    """Empties this browser's workspace, and this tab's widgets, which hold the names of columns."""
    workspace().forget()
    for key in set(st.session_state) - {"browser_id"}:
        del st.session_state[key]
    st.query_params.clear()


def tell(message: str | None) -> None:
    """Has the banner show some text until the next change or page. Callbacks use this, since they cannot draw."""
    st.session_state.message = message


def first_entry() -> Entry:
    """Gives the audit last looked at, or else the server's saved one, or else the first sample."""
    space, saved = workspace(), environment.saved_audit()
    if entries := space.listed():
        return entries[-1]
    if saved:
        return space.keep(saved.name, _load_once(saved))
    return space.open(sample_spec(FIRST_SAMPLE))


def _open(spec: AuditSpec) -> Entry:
    if not is_default(spec) and workspace().find(spec) is None:
        VISITORS.check_room()
    return workspace().open(spec)


def _arrival() -> View:
    """Gives the view that the address asks for, or else the one that this browser last had."""
    space, query = workspace(), st.query_params.to_dict()
    try:
        if "sample" in query:
            entry = _open(spec := links.spec_in(query))
            if set(spec.settings.explainers) != set(entry.explainers):
                query = {"explainers": ",".join(spec.settings.explainers)} | query
        elif "audit" in query:
            if query["audit"] not in space.entries:
                st.session_state.is_lost = True
                query = {}
            entry = space.entries.get(query.get("audit", "")) or first_entry()
        elif not query and space.last_view and space.last_view.key in space.entries:
            return space.last_view
        else:
            entry = first_entry()
        return links.view_in(query, entry.key, _usual_lens(entry))
    except InputError as error:
        tell(say.bad_link(str(error)))
        entry = first_entry()
        return View(entry.key, _usual_lens(entry))


def _lens_holder(entry: Entry) -> str | None:
    return entry.key if entry.spec is None or entry.spec.settings.preset else None


def _usual_lens(entry: Entry) -> Lens:
    return entry.spec.settings.first_lens if entry.spec else entry.audit.lens if entry.audit else Lens()
