"""Delimited text becomes a grid of cells."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import charset_normalizer
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mamcr_core.catalogue import reading as say
from mamcr_core.data.limits import MAX_COLUMNS, check_shape
from mamcr_core.data.read_options import ReadOptions
from mamcr_core.errors import InputError
from mamcr_core.facts.table import NoticeKind
from mamcr_core.notices import Notice
from mamcr_core.text import quoted

_DELIMITERS = ",;\t| "
_ALIASES = {"\\t": "\t", "tab": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_HEAD_LINES = 100
_HEAD_BYTES = 2_000_000
_SNIFFED_CHARACTERS = 5000
_CHUNK_CELLS = 1_000_000
_SPARE_COLUMNS = 2  # the parser can cut a long row short in silence, so leave it room to show
_LIKE_ROWS = 0.8
_LONG_CELL_LINES = 10
_NUMBER = re.compile(r'["\s]*[-+]?[\d.,]+["\s]*')
_WORD = re.compile(r'"[^"]*"|\S+', re.ASCII)  # a no-break space groups thousands
_GAP = re.compile(r"\S  +\S")
_WRAPPED = re.compile(rb'^"((?:[^"\n]++|"")*+)"$', re.MULTILINE)
_LONG_ROW = re.compile(r"in line (\d+), saw (\d+)")
_OPEN_QUOTE = re.compile(r"EOF inside string starting at row (\d+)")
_FENCES = re.compile(rb"\A\s*```\w*\n|\n```\s*\Z")


def read_delimited(data: bytes, options: ReadOptions) -> tuple[pa.Table, list[int], ReadOptions, list[Notice]]:
    """Reads delimited text into a grid of cells, in which blank rows stay.

    It also gives the number of cells in each row (only in the first, if none is short), the options used, and any
    notices.
    """
    text, encoding = _as_utf8(data, options.encoding)
    if text.lstrip()[:3] == b"```":
        text = _FENCES.sub(b"\n", text)
    text = _unwrapped(text)
    delimiter = _ALIASES.get(options.delimiter or "", options.delimiter)
    if declared := re.match(rb'"?sep=(.)"?[,;]*\n', text, re.IGNORECASE):
        delimiter, text = delimiter or declared[1].decode(), text[declared.end() - 1 :]
    head = text[:_HEAD_BYTES].decode(errors="ignore").split("\n")
    head = (head[:-1] if len(text) > _HEAD_BYTES and head[1:] else head)[:_HEAD_LINES]
    lines = [line for line in head if line.strip()]
    if not lines:
        raise InputError(f"The file is empty, or its first {_HEAD_LINES} lines are.")
    if re.match(r'\s*(\[\s*[{\[]|\{\s*"|<\?xml|<!doctype|<html|<table)', "".join(lines[:3]), re.IGNORECASE):
        raise InputError("The file holds JSON, XML or a web page. Save the table as CSV, Excel or Parquet.")
    if delimiter is not None and (len(delimiter.encode()) != 1 or delimiter in '"\r\n'):
        raise InputError(f"The delimiter must be one plain character, such as ; or a tab, not {quoted(delimiter)}.")
    delimiter = delimiter or _guess_delimiter(lines)
    try:
        grid, widths = _read_spaced(text, lines) if delimiter == " " else _read_separated(text, head, delimiter)
    except (pd.errors.ParserError, csv.Error) as error:
        raise _refusal(str(error)) from error
    spilling = b'"' in text and text.count(b"\n") + (not text.endswith(b"\n")) > grid.num_rows
    notices = _rows_of_several_lines(text, delimiter) if spilling else []
    return grid, widths, replace(options, encoding=encoding, delimiter=delimiter), notices


def _as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """Recodes the text as UTF-8 with plain line ends, and names the encoding that it had."""
    candidates = [re.sub(r"(?i)[-_]sig$", "", encoding)] if encoding else ["utf_8", "utf_16", "cp1252"]
    readings = charset_normalizer.from_bytes(data, cp_isolation=candidates, threshold=math.inf)
    # Its ranking is made for prose, and can put Windows-1252 above valid UTF-8 in a table full of symbols.
    best = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    if best is None:
        tried = quoted(encoding) if encoding else "UTF-8, UTF-16 or Windows-1252"
        raise InputError(f"The file is not text in {tried}. Set its encoding, or save it as CSV in UTF-8.")
    text = str(best).removeprefix("\ufeff")
    if len(re.findall(r"[\x00-\x08\x0e-\x19]", text[:2000])) > len(text[:2000]) / 20:
        raise InputError("The file does not hold text. Give a CSV, Excel or Parquet file, or set its encoding.")
    return text.encode().replace(b"\0", b"").replace(b"\r\n", b"\n").replace(b"\r", b"\n"), best.encoding


def _unwrapped(text: bytes) -> bytes:
    """Removes the quotes round whole lines, which a spreadsheet adds when it takes each line for one cell."""
    lines = [line for line in text[:_HEAD_BYTES].split(b"\n")[:-1][:_HEAD_LINES] if line]
    if len(lines) < 2 or not all(_WRAPPED.fullmatch(line) and re.search(rb"[,;\t]", line) for line in lines):
        return text
    return _WRAPPED.sub(lambda line: line[1].replace(b'""', b'"'), text)


def _guess_delimiter(lines: list[str]) -> str:
    lines_seen = [line[:_SNIFFED_CHARACTERS] for line in lines[: max(10, _SNIFFED_CHARACTERS // max(map(len, lines)))]]
    unpadded = re.sub(r" ?([,;|\t]) ?", r"\1", re.sub(" +", " ", "\n".join(lines_seen)))
    # Prose is full of spaces, so they compete only where no other mark is in general use.
    punctuated = sum(bool(re.search(r"[;|\t]|\D,|,\D", line)) for line in lines_seen) > 0.8 * len(lines_seen)
    candidates = [mark for mark in _DELIMITERS if mark in unpadded and (mark != " " or not punctuated)]
    delimiter = "".join(candidates)
    if len(candidates) > 1:
        import clevercsv  # slow to import, and most files hold only one of the marks

        dialect = clevercsv.Detector().detect(unpadded, delimiters=candidates)
        if dialect is None:
            raise InputError("It is not clear what separates the columns of this file. Set the delimiter.")
        delimiter = dialect.delimiter or ""
    return " " if delimiter == "\t" and _tabs_only_align(lines) else delimiter or ","


def _tabs_only_align(lines: list[str]) -> bool:
    """Tells whether tabs only line up columns that are separated by any white space."""
    uneven = len({line.rstrip().count("\t") for line in lines}) > 1 or all(_GAP.search(line) for line in lines)
    return uneven and len({len(_WORD.findall(line)) for line in lines}) == 1


def _read_separated(text: bytes, head: list[str], delimiter: str) -> tuple[pa.Table, list[int]]:
    check_shape(0, min(line.count(delimiter) for line in head if line.strip()))
    widths = [len(row) for row in csv.reader(head, delimiter=delimiter, skipinitialspace=True)]
    grid = _parse(text, delimiter, max(widths))
    # The parser pads a short row in silence, so where any row ends in a blank, all are counted.
    if pc.any(pc.equal(grid.column(max(widths) - 1), "")).as_py():
        csv.field_size_limit(max(csv.field_size_limit(), len(text)))
        lines = io.TextIOWrapper(io.BytesIO(text), encoding="utf_8", newline="\n")
        widths = list(map(len, csv.reader(lines, delimiter=delimiter, skipinitialspace=True)))
    return grid, widths


def _read_spaced(text: bytes, lines: list[str]) -> tuple[pa.Table, list[int]]:
    """Reads text that is separated by runs of spaces.

    Those cannot show a blank cell, so uneven rows are cut by position.
    """
    usual = Counter(len(_WORD.findall(line)) for line in lines).most_common(1)[0][0]
    check_shape(text.count(b"\n") - _HEAD_LINES, usual)
    rows = text.decode().split("\n")
    widths = [len(_WORD.findall(row)) for row in rows]
    start = next(i for i, row in enumerate(rows) if widths[i] == usual or _GAP.search(row))
    uneven = next((i for i in range(start, len(rows)) if widths[i] not in (0, usual)), None)
    names_above = start > 0 and widths[start - 1] >= usual - 1 and re.search(r"(^|\s)-?\d", rows[start])
    if uneven is None and names_above and widths[start - 1] > usual:
        uneven = start - 1
    if uneven is None:
        start = start - 1 if names_above else start
        titles = ['"{}"'.format(row.replace('"', "")) for row in rows[:start]]  # one cell each, unlike a header
        return _parse("\n".join(titles + rows[start:]).encode(), r"\s+", usual), widths
    body = "\n".join(rows[start:])
    if uneven >= start and _GAP.search(body):
        cut = pd.read_fwf(
            io.StringIO(body), header=None, dtype=object, na_filter=False, skip_blank_lines=False, infer_nrows=len(rows)
        )
        if cut.shape[1] > 1 and not any(cut[j].str.contains(_GAP).any() for j in cut):
            return _gather([pd.DataFrame("", index=range(start), columns=cut.columns), cut]), []
    raise InputError(
        f"Row {uneven + 1:,} has {widths[uneven]} values where most have {usual}, and spaces alone "
        "do not show where its cells begin. Set the delimiter, or save the file with commas or tabs."
    )


def _parse(text: bytes, separator: str, width: int) -> pa.Table:
    check_shape(0, width)
    names = range(min(width, MAX_COLUMNS) + _SPARE_COLUMNS)
    # A first row of full width stops the parser from taking its bearings from a title or a blank line.
    ruler = (" " if len(separator) > 1 else separator).join("x" for _ in names).encode() + b"\n"
    with pd.read_csv(
        io.BytesIO(ruler + text),
        sep=separator,
        header=0,
        names=names,
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=False,
        chunksize=_CHUNK_CELLS // len(names),
    ) as chunks:
        return _gather(chunks, spare=_SPARE_COLUMNS)


def _gather(chunks: Iterable[pd.DataFrame], spare: int = 0) -> pa.Table:
    """Joins chunks into one Arrow table, which holds text in a fraction of the memory that Python strings take."""
    blocks = []
    rows = 0
    for chunk in chunks:
        rows += len(chunk)
        check_shape(rows - _HEAD_LINES, chunk.shape[1] - spare)
        blocks.append(pa.table({str(j): pa.array(chunk[j], pa.string()).fill_null("") for j in chunk}))
    return pa.concat_tables(blocks)


def _refusal(complaint: str) -> InputError:
    """Turns the parser's complaint into an error that says what to do."""
    if long_row := _LONG_ROW.search(complaint):
        return InputError(
            f"Row {int(long_row[1]) - 1:,} has {long_row[2]} cells, more than the rows above it. "
            "Put quotes round any cell that holds the delimiter."
        )
    if open_quote := _OPEN_QUOTE.search(complaint):
        return InputError(f"A quotation mark in row {int(open_quote[1]):,} is never closed. Close it or remove it.")
    return InputError(
        f"The file cannot be read as a table ({complaint.strip()}). Check its delimiter and quotation marks."
    )


def _rows_of_several_lines(text: bytes, delimiter: str) -> list[Notice]:
    """Gives a notice of the quoted cells that hold line breaks.

    Two stray quotation marks make one cell of all the rows between them, so lines that plainly are rows are refused.
    """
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
        Notice(say.line_breaks(len(spans), start + 1, extra), kind=NoticeKind.LAYOUT, rows=len(spans))
        for start, _ in spans[:1]
    ]


def _shape(cells: list[str]) -> tuple[bool, ...]:
    """Tells which of a row's cells are numbers."""
    return tuple(bool(_NUMBER.fullmatch(cell)) for cell in cells)
