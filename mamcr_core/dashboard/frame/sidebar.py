"""The controls that are at hand on every page. The view holds their values; the widgets only show and change it."""

import streamlit as st

from mamcr_core.api import Audit
from mamcr_core.catalogue import app as say
from mamcr_core.catalogue.glossary import TERMS
from mamcr_core.dashboard import controls, downloads, state
from mamcr_core.dashboard.server.workspace import Entry
from mamcr_core.dashboard.widgets import explainer_questions
from mamcr_core.data.samples import SAMPLES
from mamcr_core.document.words import words_of
from mamcr_core.errors import InputError
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.findings.lens import Lens
from mamcr_core.findings.paths import epsilon_steps


def draw(entry: Entry) -> None:
    audit = state.seen_audit(entry)
    _audit_picker(entry)
    if audit is None:
        return
    _epsilon(audit)
    _explainers(entry)
    _highlight(entry, audit)
    _fine_tuning(audit.lens)
    downloads.draw(entry, audit)


def _epsilon(audit: Audit) -> None:
    evidence = audit.evidence
    widest = round(100 * evidence.about.max_epsilon, 6)
    controls.percentage(
        st.slider,
        say.EPSILON,
        "epsilon",
        audit.lens.epsilon,
        lambda epsilon: state.change_lens(epsilon=epsilon),
        owner=widest,
        min_value=0.0,
        max_value=widest,
        step=round(100 * float(epsilon_steps(evidence.about.max_epsilon)[1]), 8),
        format="%g%%",
        help=say.epsilon_help(TERMS["epsilon"], TERMS["noise"]),
    )
    if evidence.has_skill:
        width = min(1.0, evidence.noise / evidence.about.max_epsilon)
        st.html(
            f'<div class="mamcr-noise"><div style="width: {width:.1%}"></div>'
            f'<p class="mamcr-quiet">{say.hatching(evidence.noise)}</p></div>'
            f'<p class="mamcr-quiet">{say.allowance(audit.lens.epsilon, evidence.metric.whole)}</p>'
        )


def _audit_picker(entry: Entry) -> None:
    own = sorted((other.title, other.key) for other in state.workspace().listed() if other.key not in SAMPLES)
    titles = {key: title for title, key in own} | {key: sample.title for key, sample in SAMPLES.items()}

    controls.select("Sample or audit", "audit", titles, entry.key, state.turn_to, help=say.AUDITS_HELP)
    st.page_link(state.page_path("data"), label=say.YOUR_OWN_TABLE, icon=":material/upload:")


def _explainers(entry: Entry) -> None:
    def tick(names: tuple[str, ...]) -> None:
        if not names:
            raise InputError("At least one explainer must stay ticked.")
        state.tick(entry, names)

    offered = {name: EXPLAINERS[name].label for name in (EXPLAINERS if entry.spec else entry.explainers)}
    meaning = say.explainers_help(explainer_questions(offered))
    ticked = state.current_view().lens.explainers or entry.explainers
    controls.tick("Explainers", "explainers", offered, ticked, tick, entry.key, help=meaning)


def _highlight(entry: Entry, audit: Audit) -> None:
    titles = map(words_of(audit.evidence).plain, audit.evidence.features)
    by_name = sorted(enumerate(titles), key=lambda item: item[1].casefold())
    controls.select(
        "Highlight a feature",
        "highlight",
        {None: "(none)"} | dict(by_name),
        state.current_view().highlight,
        lambda position: state.change_view(highlight=position),
        entry.key,
    )


def _fine_tuning(lens: Lens) -> None:
    with st.popover("Fine tuning", icon=":material/tune:", type="tertiary"):
        controls.percentage(
            st.number_input,
            say.MATERIALITY,
            "materiality",
            lens.materiality,
            lambda share: state.change_lens(materiality=share),
            min_value=min(0.1, round(100 * lens.materiality, 6)),
            max_value=max(99.0, round(100 * lens.materiality, 6)),
            step=1.0,
            format="%g",
            help=f"{TERMS['materiality']}\n\n**θ.** {TERMS['theta']}",
        )
        controls.enter(
            st.number_input,
            "RBO's p",
            "rbo_p",
            lens.rbo_p,
            lambda p: state.change_lens(rbo_p=round(p, 6)),
            min_value=min(0.01, lens.rbo_p),
            max_value=max(0.99, lens.rbo_p),
            step=0.05,
            help=say.rbo_help(TERMS["rbo"]),
        )
