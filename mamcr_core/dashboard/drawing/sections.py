"""Draws a section's blocks on a page."""

from collections.abc import Callable, Mapping
from html import escape
from types import MappingProxyType

import streamlit as st

from mamcr_core.charts.palette import VERDICT_COLOURS, VERDICT_SYMBOLS
from mamcr_core.dashboard.drawing import show
from mamcr_core.document.blocks import Blocks, Figure, Hint, PrintedTable, Prose, Tally, Terms
from mamcr_core.findings.wording import MEANINGS
from mamcr_core.text import listing

NAMES_ON_A_CARD = 6
LONG_TABLE = 15


def render(blocks: Blocks, clickable: Mapping[str, tuple[str, Callable[[], None]]] = MappingProxyType({})) -> None:
    """`clickable` gives some figures, by name, a key of their own and what to call at a click on a point."""
    for block in blocks:
        match block:
            case Prose():
                _prose(block)
            case Hint():
                show.note(block.text)
            case Terms():
                meanings = block.meanings.items()
                st.html("".join(f'<p class="mamcr-quiet"><b>{escape(t)}.</b> {escape(m)}</p>' for t, m in meanings))
            case Tally():
                _cards(block)
            case Figure():
                key, on_select = clickable.get(block.name, (block.name, None))
                show.chart(block.chart, key, on_select=on_select)
            case PrintedTable():
                _table(block)


def _prose(block: Prose) -> None:
    if block.title:
        show.heading(block.title)
    if block.kind == "list":
        show.bullets(block.sentences)
    elif block.kind == "caution":
        for sentence in block.sentences:
            show.note(sentence, "warning")
    else:
        show.text(*block.sentences, style=block.kind)


def _cards(tally: Tally) -> None:
    cards = [
        f'<div class="mamcr-verdict" style="border-color: {VERDICT_COLOURS[verdict]}">'
        f'<p><span style="color: {VERDICT_COLOURS[verdict]}">{VERDICT_SYMBOLS[verdict]}</span> '
        f'<b>{verdict.capitalize()}</b> <span class="mamcr-quiet">{MEANINGS[verdict]}</span></p>'
        f"<p>{escape(listing(names, NAMES_ON_A_CARD))}</p></div>"
        for verdict, names in tally.features.items()
        if names
    ]
    st.html(f'<div class="mamcr-verdicts">{"".join(cards)}</div>')


def _table(table: PrintedTable) -> None:
    """As text that wraps: a grid would clip its sentences."""
    show.heading(table.title)
    head = "".join(f'<th scope="col">{escape(field.heading)}</th>' for field in table.fields)
    body = "".join(
        "<tr>" + "".join(f'<td class="{f.kind}">{escape(f.cell(item))}</td>' for f in table.fields) + "</tr>"
        for item in table.items
    )
    whole, long = f"<table><thead><tr>{head}</tr></thead>{body}</table>", len(table.items) > LONG_TABLE
    if table.items:
        st.html(f'<div class="mamcr-table{" mamcr-long" * long}" tabindex="0">{whole}</div>')
    scroll = f"{len(table.items)} rows: scroll the table for the rest." if long else ""
    if notes := [note for note in (scroll, table.footnote) if note]:
        show.text(*notes, style="quiet")
    show.csv_button(table.frame, table.name)
