"""Excel workbooks. A small one can unpack to any size, so each is measured before it is read."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from mamcr_core.data.columns.spellings import UNCALCULATED
from mamcr_core.data.limits import check_sheet, check_unpacked_bytes
from mamcr_core.data.table import fold
from mamcr_core.errors import InputError
from mamcr_core.text import quoted, quoted_listing

ZIP_SIGNATURE = b"PK\x03\x04"
XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_BLOCK_BYTES = 4_000_000
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>(?!</)""")
_BARE_FORMULA = re.compile(
    rb"""<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*><f\b(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>"""
)
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_SHARED_TEXT = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)""")
_SHARED_START = re.compile(rb"<(?:\w+:)?si[\s>/]")


def workbook_sheets(data: bytes) -> tuple[str, ...]:
    with _opened(data) as book:
        return tuple(map(str, book.sheet_names))


def read_sheet(data: bytes, sheet: str | int | None) -> tuple[pa.Table, str, tuple[str, ...]]:
    """Gives the grid of one sheet, its name and those of the visible sheets. By default it is the first real table."""
    with _opened(data) as book:
        names = tuple(map(str, book.sheet_names))
        visible = tuple(each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible)
        best, best_name, most = np.empty((0, 0), object), names[0], -1
        for name in visible or names if sheet is None else (_find_sheet(names, sheet),):
            formulas = _measure_sheet(data, name) if data.startswith(ZIP_SIGNATURE) else []
            cells = _cells(book.get_sheet_by_name(name, load_merged_cells=True), formulas)
            filled = cells != ""
            table_rows = int((filled.sum(axis=1) > 1).sum())
            if table_rows > most:
                best, best_name, most = cells, name, table_rows
            if table_rows > 20 and filled.any(axis=0).sum() > 2:  # more than a cover sheet or a list of notes
                break
    if not best.size:
        raise InputError(f"Sheet {quoted(best_name)} is empty.")
    return pa.table({str(j): pa.array(column, pa.string()) for j, column in enumerate(best.T)}), best_name, visible


def _cells(sheet: CalamineSheet, formulas: list[tuple[int, int]]) -> np.ndarray:
    """Gives a sheet's cells as text. `formulas` are the places of those with no stored value."""
    rows = sheet.to_python(skip_empty_area=False)
    cells = np.full(
        np.max([(len(rows), len(rows[0]) if rows else 0), *np.add(formulas, 1).reshape(-1, 2)], 0), "", object
    )
    for line, row in zip(cells, rows, strict=False):
        line[: len(row)] = list(map(_as_text, row))
    for place in formulas:
        cells[place] = cells[place] or UNCALCULATED
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        block = cells[top : bottom + 1, left : right + 1]
        if block.size:
            is_title = (cells[top] != "").sum() == 1  # or a note: across the table it would look like a row of it
            block[:, : 1 if is_title else None] = block[0, 0]
    return cells


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        text = str(int(cell)) if cell.is_integer() else str(cell)
        return f"{text}0" if _LIKE_THOUSANDS.fullmatch(text) else text  # so that no decimal mark can make it 5,651
    if isinstance(cell, timedelta):
        return f"{_as_text(cell / timedelta(hours=1))} h"
    return str(cell)


@contextmanager
def _opened(data: bytes) -> Iterator[CalamineWorkbook]:
    try:
        if data.startswith(ZIP_SIGNATURE):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                check_unpacked_bytes(sum(member.file_size for member in archive.infolist()))
                if "xl/workbook.xml" not in archive.namelist():
                    raise InputError("The file is an archive, but not an .xlsx workbook. Unpack it or save it as one.")
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            yield book
    except (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError, LookupError, RuntimeError) as error:
        raise InputError("The workbook is damaged or has a password. Save it again without one.") from error


def _find_sheet(names: tuple[str, ...], wanted: str | int) -> str:
    for name in names:
        if fold(name) == fold(str(wanted)):
            return name
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise InputError(
        f"The workbook has no sheet {quoted(str(wanted))}. Its sheets are {quoted_listing(names, most=12)}."
    )


def _measure_sheet(data: bytes, sheet: str) -> list[tuple[int, int]]:
    """Refuses a sheet that would unpack to too much, and gives the places of its formulas with no stored value.

    The reader fills the whole rectangle up to the farthest cell, copies shared text into each cell, and takes such a
    formula for a blank.
    """
    formulas = []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        shared = archive.read("xl/sharedStrings.xml") if "xl/sharedStrings.xml" in archive.namelist() else b""
        lengths = np.diff([*(start.start() for start in _SHARED_START.finditer(shared)), len(shared)])
        rows = columns = text_bytes = 0
        with archive.open(_sheet_path(archive, sheet)) as stream:
            overlap = b""
            while block := stream.read(_BLOCK_BYTES):
                block, overlap = overlap + block, block[-200:]
                if cells := _FILLED_CELL.findall(block):
                    rows = max(rows, *{int(row) for _, row in cells})
                    columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
                text_bytes += int(lengths[[int(index) for index in _SHARED_TEXT.findall(block)]].sum())
                check_sheet(sheet, rows, columns)
                check_unpacked_bytes(text_bytes)
                formulas += [
                    (int(row) - 1, _column_number(letters) - 1) for letters, row in _BARE_FORMULA.findall(block)
                ]
    return formulas


def _sheet_path(archive: zipfile.ZipFile, sheet: str) -> str:
    entries = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = {entry.get("name"): entry.attrib for entry in entries}[sheet]
    ids = [value for key, value in attributes.items() if key.endswith("}id")]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    path = {link.get("Id"): link.attrib["Target"] for link in links}[ids[0]]
    return path[1:] if path.startswith("/") else f"xl/{path}"


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
