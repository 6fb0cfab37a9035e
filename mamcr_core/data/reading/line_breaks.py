"""A quoted cell may hold line breaks. But two stray quotation marks make one cell of all the rows between them."""

import csv
import re
from collections import Counter

from mamcr_core.errors import InputError
from mamcr_core.text import counted

_LIKE_ROWS = 0.8
_LONG_CELL_LINES = 10
_NUMBER = re.compile(r'["\s]*[-+]?[\d.,]+["\s]*')


def rows_of_several_lines(text: bytes, delimiter: str) -> list[str]:
    """A remark that counts them. Lines that plainly are rows of their own are refused."""
    lines, spans, end = text.decode().split("\n"), [], 0
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    shapes = Counter[tuple[bool, ...]]()
    for cells in reader:
        if reader.line_num > end + 1:
            spans.append((end, reader.line_num))
        elif end < 1000:
            shapes[_shape(cells)] += 1
        end = reader.line_num
    usual = max(shapes, key=shapes.__getitem__, default=())
    for start, end in spans:
        rows = [line.split(None if delimiter == " " else delimiter) for line in lines[start:end] if line]
        as_wide = sum(len(cells) == len(usual) for cells in rows) >= _LIKE_ROWS * len(rows)
        alike = any(usual) and sum(_shape(cells) == usual for cells in rows) >= _LIKE_ROWS * len(rows)
        if len(usual) > 1 and as_wide and (alike or '"' in rows[0] or len(rows) > _LONG_CELL_LINES):
            raise InputError(
                f"A quotation mark in row {start + 1:,} is closed only in row {end:,}, which would make one cell of "
                "the rows between. Remove both marks."
            )
    extra = sum(end - start - 1 for start, end in spans)
    return [
        f"Quoted cells hold line breaks in {counted(len(spans), 'row')}, starting at line {start + 1:,}, so the table "
        f"has {counted(extra, 'row')} fewer than the file has lines."
        for start, _ in spans[:1]
    ]


def _shape(cells: list[str]) -> tuple[bool, ...]:
    return tuple(bool(_NUMBER.fullmatch(cell)) for cell in cells)
