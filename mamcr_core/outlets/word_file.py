"""Lays prose and tables out as a Word file, in styles that its author can go on with."""

import io
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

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
    "Normal": (10, 0, 5),
    "List Number": (10, 0, 4),
    "List Bullet": (10, 0, 4),
    "Title": (19, 0, 4),
    "Heading 1": (12, 11, 3),
    "Cell": (8.5, 1, 1),
    "Note": (8, 3, 4),
}
WIDEST_CELL = 34  # characters, beyond which a cell wraps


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
        style.font.name, style.font.size, style.font.color.rgb = "Calibri", Pt(size), INK
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.05
    return document


def _table(document: Any, printed: PrintedTable, plain: Callable[[str], str]) -> None:
    """Adds a table that stays on one page, with each column as wide as its text asks."""
    headings = [plain(field.heading) for field in printed.fields]
    rows = [list(map(plain, row)) for row in printed.rows]
    needs = [
        3 + min(max(*map(len, cells), *map(len, heading.split()), 1), WIDEST_CELL * (1 if heading else 2))
        for heading, *cells in zip(headings, *rows, strict=True)
    ]
    table = document.add_table(0, len(headings), "Table Grid")
    table.autofit = False
    for column, need in zip(table.columns, needs, strict=True):
        column.width = Mm((PAGE_WIDTH - 2 * MARGIN) * need / sum(needs))
    for texts in [headings, *rows] if any(headings) else rows:
        for cell, text in zip(table.add_row().cells, texts, strict=True):
            (paragraph,) = cell.paragraphs
            paragraph.style, paragraph.paragraph_format.keep_with_next = "Cell", True
            paragraph.add_run(text).bold = texts is headings
    if printed.footnote:
        document.add_paragraph(plain(printed.footnote), "Note")
