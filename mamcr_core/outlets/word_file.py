"""Lays prose and tables out as a Word file, in styles that its author can go on with."""

import io
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np
from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.shared import Mm, Pt, RGBColor

from mamcr_core.document.blocks import Block, PrintedTable, Prose
from mamcr_core.document.words import Words
from mamcr_core.text import printable

PAGE_WIDTH, PAGE_HEIGHT, MARGIN = 210, 297, 20  # millimetres
INK = RGBColor(0x1B, 0x23, 0x2E)
# The size, and the space before and after, in points.
STYLES = {
    "Normal": (9.5, 0, 5),
    "List Number": (9.5, 0, 4),
    "List Bullet": (9.5, 0, 4),
    "Title": (19, 0, 4),
    "Heading 1": (12, 11, 3),
    "Cell": (8.5, 1, 1),
    "Note": (8, 3, 4),
}
CHARACTER, CELL_PADDING = 1.9, 4.2  # millimetres
LONGEST_WORD = 64  # characters that a column makes room for, as many as a hash has


def word_bytes(title: str, byline: str, blocks: Sequence[Block], words: Words) -> bytes:
    """Gives an A4 file. Its first list is numbered, and in any list an item's first sentence is its bold title."""

    def plain(text: str) -> str:
        return printable(words.plain(text))

    document, numbered = _styled(plain(title)), "List Number"
    document.add_paragraph(plain(title), "Title")
    document.add_paragraph(byline, "Note")
    for block in blocks:
        if isinstance(block, Prose | PrintedTable) and block.title:
            document.add_heading(plain(block.title), 1)
        if isinstance(block, PrintedTable):
            _table(document, block, plain)
        elif isinstance(block, Prose) and block.kind == "list":
            for item in block.sentences:
                name, stop, rest = plain(item).partition(". ")
                paragraph = document.add_paragraph(style=numbered)
                paragraph.add_run(name + stop).bold = bool(rest)
                paragraph.add_run(rest)
            numbered = "List Bullet"
        elif isinstance(block, Prose):
            for text in block.sentences:
                document.add_paragraph(plain(text))
    document.save(file := io.BytesIO())
    return file.getvalue()


def _styled(title: str) -> Any:
    document: Any = Document()
    (section,), properties = document.sections, document.core_properties
    section.page_width, section.page_height = Mm(PAGE_WIDTH), Mm(PAGE_HEIGHT)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(MARGIN)
    properties.title, properties.author, properties.comments = title[:255], "MAMCR", ""
    properties.created = properties.modified = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    for name, (size, before, after) in STYLES.items():
        styles = document.styles
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.font.name, style.font.size, style.font.color.rgb = "Arial", Pt(size), INK
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.05
    return document


def _table(document: Any, printed: PrintedTable, plain: Callable[[str], str]) -> None:
    """Adds a table that stays on one page, with each column as wide as its longest word or more."""
    headings = [plain(field.heading) for field in printed.fields]
    rows = [list(map(plain, row)) for row in printed.rows]
    columns = list(zip(headings, *rows, strict=True))
    least = np.array([max(len(word) for cell in each for word in cell.split() or [""]) for each in columns])
    least = CELL_PADDING + CHARACTER * least.clip(1, LONGEST_WORD)
    more = (CELL_PADDING + CHARACTER * np.array([max(map(len, each[1:])) for each in columns]) - least).clip(CHARACTER)
    room = PAGE_WIDTH - 2 * MARGIN
    widths = least + more / more.sum() * max(room - least.sum(), 0)
    table = document.add_table(0, len(headings), "Table Grid")
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Mm(room * width / widths.sum())
    for texts in [headings, *rows] if any(headings) else rows:
        for cell, text in zip(table.add_row().cells, texts, strict=True):
            (paragraph,) = cell.paragraphs
            paragraph.style, paragraph.paragraph_format.keep_with_next = "Cell", True
            paragraph.add_run(text).bold = texts is headings
    if printed.footnote:
        document.add_paragraph(plain(printed.footnote), "Note")
