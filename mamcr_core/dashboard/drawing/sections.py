"""Draws a section's blocks on a page."""

from collections.abc import Callable, Mapping
from html import escape
from types import MappingProxyType

import streamlit as st

from mamcr_core.catalogue.first_screen import table_scrolls
from mamcr_core.dashboard.drawing import show, width
from mamcr_core.document.blocks import Blocks, Figure, Gallery, Hint, PrintedTable, Prose, Terms
from mamcr_core.text import listing

LONG_TABLE = 15
LEAST_SMALL_CHART = 280  # pixels


def render(blocks: Blocks, clickable: Mapping[str, tuple[str, Callable[[], None]]] = MappingProxyType({})) -> None:
    """Draws blocks. `clickable` gives some figures, by name, a key and what to call at a click on a point."""
    for block in blocks:
        match block:
            case Prose():
                _prose(block)
            case Hint():
                show.note(block.text)
            case Terms():
                _terms(block)
            case Gallery():
                _gallery(block)
            case Figure():
                key, on_select = clickable.get(block.name, (block.name, None))
                show.chart(block.chart, key, on_select=on_select)
            case PrintedTable():
                _table(block)


def _gallery(gallery: Gallery) -> None:
    across = max(1, min(3, width.of_page() // LEAST_SMALL_CHART))
    for start in range(0, len(gallery.figures), across):
        for column, figure in zip(st.columns(across, gap="medium"), gallery.figures[start:], strict=False):
            with column:
                show.chart(figure.chart, figure.name, small=True)


def _prose(block: Prose) -> None:
    if block.title:
        show.heading(block.title)
    if block.kind == "list":
        show.bullets(block.sentences)
    elif block.kind == "caution":
        for sentence in block.sentences:
            show.note(sentence, "warning")
    elif block.kind == "lead":
        show.paragraphs(block.sentences)
    else:
        show.text(*block.sentences, style=block.kind)


def _terms(block: Terms) -> None:
    """Draws the terms, folded away until someone asks."""
    names = escape(listing([term.partition(" (")[0] for term in block.meanings], 8))
    meanings = "".join(f"<p><b>{escape(term)}.</b> {escape(meaning)}</p>" for term, meaning in block.meanings.items())
    st.html(f'<details class="mamcr-quiet"><summary>Explain: {names}</summary>{meanings}</details>')


def _table(table: PrintedTable) -> None:
    """Draws a table as text that wraps: a grid would clip its sentences."""
    show.heading(table.title)
    head = "".join(f'<th scope="col">{show.said(field.heading)}</th>' for field in table.fields)
    body = "".join(
        "<tr>" + "".join(f'<td class="{f.kind}">{show.said(f.cell(item))}</td>' for f in table.fields) + "</tr>"
        for item in table.items
    )
    whole, long = f"<table><thead><tr>{head}</tr></thead>{body}</table>", len(table.items) > LONG_TABLE
    if table.items:
        st.html(f'<div class="mamcr-table{" mamcr-long" if long else ""}" tabindex="0">{whole}</div>')
    scroll = table_scrolls(len(table.items)) if long else ""
    if notes := [note for note in (scroll, table.footnote) if note]:
        show.text(*notes, style="quiet")
    show.csv_button(table.frame, table.name)
