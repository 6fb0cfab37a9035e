"""Which row names the columns, if any does, and where the data begins."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mamcr_core.data.columns.dates import looks_dated
from mamcr_core.data.columns.spellings import MISSING_AMONG_NUMBERS, is_among, matches

_GLANCE_ROWS = 120
_DEEPEST_HEADER = 40
_NUMBER_LIKE = r"[-+−(]?(?:\p{Sc} ?)?[-+]?[.,]?\pN[\pN.,' \x{a0}\x{202f}]*(?:[eE][-+]?\d+)? ?[%\p{Sc}]?\)?"
_COMMENT = re.compile(r"#+ ?\w")
_FILLERS = {"Response", "Open-Ended Response"}  # what survey tools put under a question that has one column
_RULE = re.compile(r"[-=:+ ]*")


@dataclass(frozen=True)
class Start:
    """Where a grid's header and its data begin."""

    header: int | None
    data: int
    second: int | None = None  # a row beside the header that completes its names


@dataclass(frozen=True)
class _Glance:
    """The first rows of a grid, as arrays of (row, column)."""

    cells: np.ndarray
    numbers: np.ndarray  # numbers or dates, in columns that mostly hold them
    labels: np.ndarray  # other text in those columns, which marks a row as no data
    numeric: np.ndarray  # by column


def find_start(grid: pa.Table, has_header: bool | None) -> Start:
    """Finds the header and the first row of data in a grid without blank rows.

    Rows above the header are titles, and those just below it may be units.
    """
    glance = _glance(grid)
    filled = (glance.cells != "").sum(axis=1)
    numbers, labels = glance.numbers.sum(axis=1), glance.labels.sum(axis=1)
    usual = np.median(filled[len(filled) // 2 :])
    wide = filled > usual / 2
    full_data = np.flatnonzero((numbers > labels) & (filled >= 0.8 * usual))
    above = range(min(full_data[0] if len(full_data) else 0, _DEEPEST_HEADER))
    naming = [row for row in above if wide[row] and labels[row] >= max(numbers[row], glance.numeric.sum() / 2)]
    if naming and has_header is not False:
        naming = [row for row in naming if not _COMMENT.match(glance.cells[row, 0])] or naming
        row = max(naming, key=lambda row: len(set(glance.cells[row]) - {""}))
    else:
        row = int(np.argmax(wide))
        if not (_names_columns(grid, glance, row) if has_header is None else has_header):
            titles = (filled[:row] == 1) & (numbers[:row] == 0)
            return Start(None, row if titles.all() else int(np.argmin(titles)))
    if row and _completes_from_above(glance.cells[row - 1], glance.cells[row]):
        leader = row - 1 if _FILLERS.intersection(glance.cells[row]) else row
        return Start(leader, _below_units(glance, row + 1), second=2 * row - 1 - leader)
    return _from_header(glance, row)


def start_below(grid: pa.Table, header: int) -> Start:
    """Finds the first row of data below a header that the user named."""
    start = _from_header(_glance(grid.slice(header)), 0)
    return Start(header, header + start.data, start.second and header + start.second)


def joined_names(upper: list[str], lower: list[str], *, upper_leads: bool) -> list[str]:
    """Joins two rows of a header into names.

    A name that stands for one column stays as it is. A blank in the upper row continues the name to its left.
    """
    spanning = [next(filter(None, upper[j::-1]), "") for j in range(len(upper))]
    leading = spanning if upper_leads else lower
    return [
        name
        if name and leading.count(name) == 1
        else " ".join(dict.fromkeys(filter(None, [top, "" if bottom in _FILLERS else bottom])))
        for name, top, bottom in zip(leading, spanning, lower, strict=True)
    ]


def _from_header(glance: _Glance, row: int) -> Start:
    if row + 2 < len(glance.cells) and _completes_from_below(glance, row + 1):
        return Start(row, _below_units(glance, row + 2), second=row + 1)
    return Start(row, _below_units(glance, row + 1))


def _completes_from_above(upper: np.ndarray, lower: np.ndarray) -> bool:
    """Tells whether the upper row names columns that the lower one leaves unnamed, or names alike."""
    unnamed = ((lower == "") | np.isin(lower, list(_FILLERS))) & (upper != "")
    names = joined_names(list(upper), list(lower), upper_leads=False)
    told_apart = len(set(names) - {""}) > len(set(lower) - {""})
    return bool((upper != "").sum() > 1 and (told_apart or unnamed.any()))


def _completes_from_below(glance: _Glance, row: int) -> bool:
    """Tells whether this row is no data, and names columns that share a name in the row above."""
    upper, cells, below = glance.cells[row - 1], glance.cells[row], glance.cells[row + 1 :]
    filled = np.flatnonzero(cells != "").tolist()
    strangers = [j for j in filled if cells[j] not in below[:, j] and len(set(below[:, j])) <= len(below) / 5]
    if glance.numbers[row].any():
        return False
    if any(cells[j] in _FILLERS for j in strangers):
        return True
    spans = any(any(upper[:j]) and upper[j] in ("", upper[j - 1]) for j in filled if j)
    # A survey's row of options leaves the other columns blank, which no row of answers does.
    gaps = [j for j in np.flatnonzero(cells == "") if upper[j] and "" not in below[:, j]]
    return spans and (bool(glance.labels[row].any()) or len(strangers) + len(gaps) > 1)


def _glance(grid: pa.Table) -> _Glance:
    head = grid.slice(0, _GLANCE_ROWS)
    texts = pa.concat_arrays([column.combine_chunks() for column in head.columns])
    shape = (head.num_columns, head.num_rows)
    present = ~is_among(texts, MISSING_AMONG_NUMBERS).reshape(shape).T
    number_like = (matches(texts, _NUMBER_LIKE) | looks_dated(texts)).reshape(shape).T
    lower = slice(head.num_rows // 2, None)
    numeric = number_like[lower].sum(axis=0) > 0.8 * present[lower].sum(axis=0)
    cells = np.array(texts.to_pylist(), dtype=object).reshape(shape).T
    return _Glance(cells, number_like & numeric, present & ~number_like & numeric, numeric)


def _names_columns(grid: pa.Table, glance: _Glance, row: int) -> bool:
    """Tells whether a row is a header although it is like those below: words above words, or years above numbers."""
    cells = glance.cells[row]
    recurring = unique = 0
    for j in np.flatnonzero(~glance.numeric & (cells != "")).tolist():
        below = glance.cells[row + 1 :, j]
        if (
            pc.sum(pc.equal(grid.column(j), cells[j])).as_py() > 1
            and not (glance.cells[row + 1 :] == cells).all(1).any()
        ):
            recurring += 1
        elif len(set(below)) <= len(below) / 5:
            unique += 1
    if recurring > unique + glance.labels[row].sum():
        return False
    if glance.labels[row].any() or unique or not glance.numbers[row].any():
        return True
    return _counts_up(cells[glance.numeric]) and not any(map(_counts_up, glance.cells[row + 1 :, glance.numeric]))


def _counts_up(cells: np.ndarray) -> bool:
    """Tells whether the cells run like 0, 1, 2 or 2019, 2020, 2021, which programs and statisticians use as names."""
    if len(cells) < 2 or not all(cell.isdecimal() and len(cell) < 5 for cell in cells if cell):
        return False
    values = [int(cell) for cell in cells if cell]
    years = all(1900 <= value <= 2100 for value in values) and len(set(np.diff(values))) == 1 and values[0] < values[1]
    return years or (len(values) > 2 and values == list(range(len(values))))


def _below_units(glance: _Glance, row: int) -> int:
    """Gives the first row from this one on that holds no units, types or dashes."""
    for below in range(row, min(row + 2, len(glance.cells) - 1)):
        cells = glance.cells[below]
        units = glance.labels[below].sum() >= min(2, max(glance.numeric.sum(), 1)) and not glance.numbers[below].any()
        # A row of data whose one number is mistyped still has the usual labels in its other columns.
        usual_labels = any(
            cells[j] and cells[j] in glance.cells[below + 1 :, j] for j in np.flatnonzero(~glance.numeric)
        )
        if not ((units and not usual_labels) or all(_RULE.fullmatch(cell) for cell in cells)):
            return below
    return max(row, min(row + 2, len(glance.cells) - 1))
