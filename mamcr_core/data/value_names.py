"""What a column's values are called in sentences. The files and the models keep the values themselves."""

from collections.abc import Mapping

import numpy as np

from mamcr_core.data.dataset import Dataset
from mamcr_core.data.table import fold
from mamcr_core.errors import InputError
from mamcr_core.text import number_label, quoted, quoted_listing

YES_AND_NO = {"0": "no", "1": "yes"}
MOST_NAMED = 32


def value_names(dataset: Dataset, given: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """Gives the names of values, by each column's shown name.

    `given` has texts such as "0:stayed,1:left". Without one, a column of 0 and 1 reads as no and yes.
    """
    held = {dataset.target_name: dataset.classes}
    for feature, column in zip(dataset.features, dataset.values.T, strict=True):
        numbers = () if feature.is_category or feature.is_date else np.unique(column[~np.isnan(column)])
        held[feature.name] = feature.levels or tuple(map(number_label, numbers[: MOST_NAMED + 1]))
    names = {column: dict(YES_AND_NO) for column, values in held.items() if sorted(values) == list(YES_AND_NO)}
    for column, text in (each for each in given.items() if each[0] in held):  # another was left out
        spelt = {fold(value): value for value in held[column]}
        for value, _, name in (part.rpartition(":") for part in text.split(",") if part.strip()):
            if fold(value) not in spelt or not name.strip():
                raise InputError(
                    f"Name the values of {quoted(column)} like 0:stayed,1:left. "
                    f"It holds {quoted_listing(held[column], most=8) or 'none that can be named'}."
                )
            names.setdefault(column, {})[spelt[fold(value)]] = name.strip()
    return names
