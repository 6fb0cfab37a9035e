"""Opens a further file as the audited table was opened, and finds the table's columns in it."""

import difflib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import pandas as pd

from mamcr_core.data.reading import ReadOptions, read_with_fitting, sheet_names
from mamcr_core.data.table import Table, fold
from mamcr_core.errors import InputError
from mamcr_core.text import listing, quoted


def read_like(source: bytes | Path, name: str, asked: ReadOptions, decimal: str, columns: Sequence[str]) -> Table:
    """Reads a file with the options that the table was given, as far as this kind of file takes them.

    Args:
        source: The file's path, or its bytes.
        name: What the file is called in messages.
        asked: The table's options. Those of layout are set aside where only that finds the columns.
        decimal: The table's decimal mark, which holds unless the cells show another.
        columns: The names that the file should have.
    """
    if asked.sheet is not None and len(sheet_names(source)) == 1:  # which leaves nothing to choose
        asked = replace(asked, sheet=1)
    read = cache(partial(read_with_fitting, source, name, usual_decimal=decimal))
    for options in dict.fromkeys([asked, ReadOptions(sheet=asked.sheet, decimal=asked.decimal)]):
        with suppress(InputError):
            table = read(options)
            if len(matching_names(table.columns, columns)) == len(set(columns)):
                return table
    return read(asked)  # whoever needs the columns names those that are missing


def _squashed(name: str) -> str:
    return re.sub(r"[\s_.-]", "", fold(name))


def matching_names(
    theirs: Iterable[str], wanted: Iterable[str], loosest: Callable[[str], str] = _squashed
) -> dict[str, str]:
    """Pairs each wanted name with one of theirs: the same, or the only one that differs in case, spaces or dashes.

    `loosest` gives what is left of a name in the last of those comparisons.
    """
    spare, found = list(theirs), dict[str, str]()
    for key in (str, fold, loosest):
        open_names = [name for name in dict.fromkeys(wanted) if name not in found]
        counts, by_key = Counter(map(key, (*spare, *open_names))), {key(name): name for name in spare}
        found |= {name: by_key[key(name)] for name in open_names if key(name) in by_key and counts[key(name)] == 2}
        taken = set(found.values())
        spare = [name for name in spare if name not in taken]
    return found


def columns_in(frame: pd.DataFrame, wanted: Sequence[str]) -> pd.DataFrame:
    """Gives these columns under the table's own names, or refuses with the names of those that are missing."""
    found, absent = matching_names(frame.columns, wanted), []
    spare = [name for name in frame.columns if name not in found.values()]
    for name in (name for name in wanted if name not in found):
        near = [other for other in spare if fold(name) in fold(other).split()][:1] or difflib.get_close_matches(
            name, spare, 1
        )
        absent.append(quoted(name) + "".join(f" (is it {quoted(other)}?)" for other in near))
    if absent:
        raise InputError(f"The model needs {listing(absent, 20)}, which these rows lack.")
    return pd.DataFrame({name: frame[found[name]] for name in wanted})
