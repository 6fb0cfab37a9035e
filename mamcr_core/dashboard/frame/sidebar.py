"""The controls that are at hand on every page. The view holds their values; the widgets only show and change it."""

import streamlit as st

from mamcr_core.api import Audit
from mamcr_core.dashboard import downloads, state
from mamcr_core.dashboard.forms import drafts
from mamcr_core.dashboard.server.specs import sample_spec
from mamcr_core.dashboard.server.workspace import Entry
from mamcr_core.dashboard.widgets import bound, explainer_questions
from mamcr_core.data.samples import SAMPLES
from mamcr_core.document.glossary import TERMS
from mamcr_core.errors import InputError
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.text import percent

EPSILON_STEPS = 20


def draw(entry: Entry) -> None:
    audit = state.seen_audit(entry)
    _audit_picker(entry)
    if audit is None:
        return
    _epsilon(audit)
    _explainers(entry, audit)
    _highlight(audit)
    _fine_tuning(audit)
    with st.container(horizontal=True, gap="xsmall"):
        downloads.report_button(audit)
        downloads.save_button(audit)


def _audit_picker(entry: Entry) -> None:
    own = sorted((other.title, other.key) for other in state.workspace().listed() if other.key not in SAMPLES)
    titles = {key: title for title, key in own} | {key: sample.title for key, sample in SAMPLES.items()}

    def turn_to(key: str) -> None:
        if known := state.workspace().entries.get(key):
            state.look_at(known)
        elif key in SAMPLES:
            state.start(sample_spec(key))
        drafts.follow(state.current_entry().spec)

    st.selectbox(
        "Sample or audit",
        titles,
        format_func=titles.__getitem__,
        help="The samples, and the audits that you have run or opened.",
        **bound("audit", entry.key, turn_to),
    )
    st.page_link(state.page_path("data"), label="Audit your own table", icon=":material/upload:")


def _epsilon(audit: Audit) -> None:
    evidence = audit.evidence
    widest = round(100 * evidence.about.max_epsilon, 6)
    st.slider(
        "ε: what a good model may give up",
        0.0,
        widest,
        step=min(0.5, widest / EPSILON_STEPS),
        format="%g%%",
        help=f"{TERMS['epsilon']} Moving it refits nothing.\n\n**Noise.** {TERMS['noise']}",
        **bound("epsilon", round(100 * audit.lens.epsilon, 6), lambda e: state.change_lens(epsilon=round(e / 100, 8))),
    )
    if evidence.has_skill:
        width = min(1.0, evidence.noise / evidence.about.max_epsilon)
        st.html(
            f'<div class="mamcr-noise"><div style="width: {width:.1%}"></div>'
            f'<p class="mamcr-quiet">Hatched: mere noise, to {percent(evidence.noise)}</p></div>'
            f'<p class="mamcr-quiet">At most {percent(audit.lens.epsilon)} of {evidence.metric.whole}.</p>'
        )


def _explainers(entry: Entry, audit: Audit) -> None:
    spec, computed = entry.latest_spec, audit.evidence.explainers
    coming = spec.settings.explainers if spec else computed
    ticked = [name for name in state.current_view().lens.explainers or coming if name in coming] or list(computed)

    def tick(names: list[str]) -> None:
        if not names:
            raise InputError("At least one explainer must stay ticked.")
        in_order = tuple(name for name in EXPLAINERS if name in names)
        if not set(names) <= set(coming):
            state.amend(explainers=tuple(name for name in EXPLAINERS if name in (*names, *coming)))
        state.change_lens(explainers=in_order)

    offered = list(EXPLAINERS) if spec else list(computed)
    st.pills(
        "Explainers",
        offered,
        selection_mode="multi",
        format_func=lambda name: EXPLAINERS[name].label,
        help=f"Each measures reliance in its own way. Those ticked are merged.\n\n{explainer_questions(offered)}",
        wrap=True,
        **bound("explainers", ticked, tick),
    )


def _highlight(audit: Audit) -> None:
    features = audit.evidence.features

    def choose(name: str | None) -> None:
        state.change_view(highlight=features.index(name) if name in features else None)

    st.selectbox(
        "Highlight a feature",
        sorted(features, key=str.casefold),
        index=None,
        placeholder="None",
        **bound("highlight", state.highlighted(), choose),
    )


def _fine_tuning(audit: Audit) -> None:
    with st.popover("Fine tuning", icon=":material/tune:", type="tertiary"):
        st.number_input(
            "Relied on from this θ (%)",
            min(0.1, 100 * audit.lens.materiality),
            max(99.0, 100 * audit.lens.materiality),
            step=1.0,
            format="%g",
            help=f"{TERMS['materiality']}\n\n**θ.** {TERMS['theta']}",
            **bound(
                "materiality",
                round(100 * audit.lens.materiality, 6),
                lambda share: state.change_lens(materiality=round(share / 100, 8)),
            ),
        )
        st.number_input(
            "RBO's p",
            min(0.01, audit.lens.rbo_p),
            max(0.99, audit.lens.rbo_p),
            step=0.05,
            help=f"{TERMS['rbo']} The lower p, the more the top places count.",
            **bound("rbo_p", audit.lens.rbo_p, lambda p: state.change_lens(rbo_p=round(p, 6))),
        )
