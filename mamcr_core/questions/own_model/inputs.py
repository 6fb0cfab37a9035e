"""Finds which of the table's columns each input of the user's model stands for, dummies from `get_dummies` included."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mamcr_core.catalogue import own_model as say
from mamcr_core.catalogue.own_model import GIVE_A_PIPELINE
from mamcr_core.data.dataset import TRUTHS
from mamcr_core.data.other_tables import matching_names
from mamcr_core.data.table import factorized, fold
from mamcr_core.errors import InputError
from mamcr_core.text import quoted_listing

BLANKS = "nan"  # the label of the dummy that `dummy_na` adds


def as_number(value: Any) -> float | None:
    """Reads a value as a number, or gives None. True and False are 1 and 0, also as text."""
    try:
        return float(TRUTHS.get(str(value).strip().lower(), value))
    except (TypeError, ValueError):
        return None


def key_of(value: Any) -> str | float:
    """Gives a key that is the same however pandas or a library spelt the value: 1, 1.0, "1" or True."""
    number = as_number(value)
    return str(value).strip() if number is None or number != number else number


class Input(NamedTuple):
    """One input of the model: a column of the table, or the dummy of one of its labels."""

    column: str
    label: str | None = None  # of a dummy


@dataclass(frozen=True)
class Inputs:
    """All the inputs of a model, in its own order."""

    each: tuple[Input, ...]
    names: Sequence[Any] | None  # as the model spells them; None where it takes an array
    notes: tuple[str, ...] = ()
    unseen: tuple[str, ...] = ()  # named like dummies, of labels that no row has

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(each.column for each in self.each))

    @cached_property
    def labels(self) -> dict[str, list[str]]:
        """Gives the labels that have a dummy, by column."""
        found: dict[str, list[str]] = {}
        for column, label in self.each:
            if label not in (None, BLANKS):
                found.setdefault(column, []).append(str(label))
        return found

    def frame(self, cells: pd.DataFrame) -> pd.DataFrame:
        """Gives a column for each input, from the table's own."""
        coded = {column: pd.factorize(cells[column], use_na_sentinel=False) for column in self.labels}
        keys = {
            column: np.array([BLANKS if pd.isna(v) else key_of(v) for v in coded[column][1]], object)
            for column in coded
        }
        inputs = (
            cells[column] if label is None else (keys[column] == key_of(label))[coded[column][0]]
            for column, label in self.each
        )
        frame = pd.DataFrame(dict(enumerate(inputs)), cells.index)
        return frame if self.names is None else frame.set_axis(list(self.names), axis=1)


def inputs_of(estimator: Any, table: pd.DataFrame, features: Sequence[str]) -> Inputs:
    """Matches a model's inputs with the table by their names, or else by their number and order.

    Args:
        estimator: The fitted model.
        table: The cells as they are written, without the target.
        features: The columns that the audit uses.
    """
    columns = list(table.columns)
    # CatBoost keeps `feature_names_`, and numbers the columns of an array.
    names = list(getattr(estimator, "feature_names_in_", getattr(estimator, "feature_names_", None) or ()))
    if names and names != list(map(str, range(len(names)))):
        return _by_name(names, table)
    if not (count := len(names) or getattr(estimator, "n_features_in_", 0)):
        return Inputs(tuple(map(Input, columns)), columns)
    for candidate in (columns, [name for name in columns if name in features]):
        if len(candidate) == count:
            return Inputs(tuple(map(Input, candidate)), None, (say.columns_by_order(candidate),))
    raise InputError(
        f"Your model takes {count} unnamed columns, and the table has {len(columns)} besides the target. "
        f"{GIVE_A_PIPELINE}"
    )


def _by_name(names: list[Any], table: pd.DataFrame) -> Inputs:
    """Matches each of the model's names with a column or a dummy, and refuses a name that is neither.

    Only letters and digits count, since LightGBM writes a space as an underscore and people strip other signs.
    """
    wanted = [str(name) for name in names]
    found = {name: Input(column) for name, column in matching_names(table.columns, wanted, _letters).items()}
    rest = [name for name in wanted if name not in found]
    stems = [column for column in table if any(_letters(name).startswith(_letters(column)) for name in rest)]
    dummies = {name: Input(column, label) for column in stems for name, label in _dummies(table[column]).items()}
    found |= {name: dummies[ours] for name, ours in matching_names(dummies, rest, _letters).items()}
    dummied = sorted((column for column in stems if _is_dummied(table[column], found.values())), key=len)
    unseen = {
        name: Input(column, name[len(column) + 1 :])
        for column in dummied
        for name in rest
        if name not in found and name.replace(" ", "_").startswith(f"{column.replace(' ', '_')}_")
    }
    found = {name: each for name, each in found.items() if each.label is None or each.column in dummied} | unseen
    if absent := [name for name in wanted if name not in found]:
        raise not_offered(absent)
    notes = (say.unseen_dummies(unseen),) if unseen else ()
    return Inputs(tuple(found[name] for name in wanted), names, notes, tuple(unseen))


def not_offered(names: Sequence[str]) -> InputError:
    """Gives the refusal of a model that needs inputs which the table lacks."""
    return InputError(f"Your model needs {quoted_listing(names)}, which the table does not offer. {GIVE_A_PIPELINE}")


def _is_dummied(cells: pd.Series, inputs: Iterable[Input]) -> bool:
    """Tells whether some inputs are really a column's dummies.

    Beside a column of numbers, `age_2` may be its square. So dummies of numbers must stand for most of its values, and
    the column itself must be no input.
    """
    labels = [each.label for each in inputs if each.column == cells.name and each.label != BLANKS]
    texts = [text for text in factorized(cells)[1] if text.strip()]
    if all(as_number(label) is not None for label in labels if label is not None):
        return None not in labels and 2 * len(labels) >= max(len(texts) - 1, 1)
    return True


def _dummies(cells: pd.Series) -> dict[str, str]:
    """Gives the label behind each name that `get_dummies` could give. A whole number may end in .0 there."""
    found: dict[str, str] = {}
    for label in (*(text.strip() for text in factorized(cells)[1]), BLANKS):
        number = as_number(label)
        is_whole = number is not None and number.is_integer()
        found |= {f"{cells.name}_{text}": label for text in ((f"{number:.0f}", f"{number:.1f}") if is_whole else ())}
        found[f"{cells.name}_{label}"] = label
    return found


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", fold(name))
