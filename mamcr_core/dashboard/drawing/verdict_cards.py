"""The verdicts in plain words: a card for each, with the features that got it."""

from html import escape

import streamlit as st

from mamcr_core.charts.palette import VERDICT_COLOURS, VERDICT_SYMBOLS
from mamcr_core.findings.summary import listing
from mamcr_core.findings.verdicts import MEANINGS
from mamcr_core.findings.view import Findings

NAMES_ON_A_CARD = 6


def draw(findings: Findings) -> None:
    cards = []
    for verdict, meaning in MEANINGS.items():
        if names := [finding.name for finding in findings.features if finding.verdict == verdict]:
            colour = VERDICT_COLOURS[verdict]
            cards.append(
                f'<div class="mamcr-verdict" style="border-color: {colour}">'
                f'<p><span style="color: {colour}">{VERDICT_SYMBOLS[verdict]}</span> <b>{verdict.capitalize()}</b>'
                f' <span class="mamcr-quiet">{meaning}</span></p>'
                f"<p>{escape(listing(names, NAMES_ON_A_CARD))}</p></div>"
            )
    st.html(f'<div class="mamcr-verdicts">{"".join(cards)}</div>')
