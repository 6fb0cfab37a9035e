"""The segments into which any column sorts the rows: its labels, its bands or its periods."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mamcr_core.data.dataset import BLANK, Dataset, Feature
from mamcr_core.data.table import fold
from mamcr_core.errors import InputError
from mamcr_core.evaluation.date_parts import DATE_PARTS
from mamcr_core.evaluation.groupings import FEW_NUMBERS, grouping_of
from mamcr_core.text import quoted, quoted_listing

MOST_SEGMENTS = 12
FEWEST_PERIODS = 3
OTHERS = "(other values)"


@dataclass(frozen=True, eq=False)
class Variable:
    """A column that rows can be sorted by, which need not be a feature."""

    about: Feature
    values: np.ndarray  # in the data set's rows
    feature: int | None = None

    @property
    def is_banded(self) -> bool:
        return not (self.about.is_category or self.about.is_date) and len(np.unique(self.values)) > FEW_NUMBERS

    def segments(self, dataset: Dataset, rows: np.ndarray) -> tuple[list[str], np.ndarray]:
        """Their labels in order, and the segment of each of these rows: -1 where too few individuals share it."""
        column = self.values[rows]
        if found := self.about.is_date and _periods(column):
            labels, codes = found
        else:
            grouping = grouping_of(replace(dataset, features=(self.about,), values=self.values[:, None]).take(rows), 0)
            named, codes = len(grouping.spans), grouping.of(column[:, None])
            minor = np.argsort(-np.bincount(codes, minlength=named)[:named], kind="stable")[MOST_SEGMENTS:]
            labels, codes = [*grouping.labels[:named], OTHERS, BLANK], np.where(np.isin(codes, minor), named, codes)
        kept = np.flatnonzero(dataset.individuals[rows].enough_in(codes)).tolist()
        for part in DATE_PARTS.values():  # such as the names of the weekdays
            if self.about.is_category and all(labels[k] in part.labels for k in kept):
                kept = [labels.index(label) for label in part.labels if label in labels and labels.index(label) in kept]
        places = np.full(len(labels), -1)
        places[kept] = range(len(kept))
        return [labels[k] for k in kept], places[codes]

    def split(self, dataset: Dataset, rows: np.ndarray) -> tuple[list[str], np.ndarray]:
        """Gives the `segments` that a user asked for, and refuses where there are not two to compare."""
        labels, segments = self.segments(dataset, rows)
        if len(labels) < 2:
            raise InputError(
                f"{quoted(self.about.name)} does not part the held-out rows into segments of five individuals or more."
            )
        return labels, segments


def variables_of(dataset: Dataset) -> list[Variable]:
    return [Variable(feature, dataset.values[:, j], j) for j, feature in enumerate(dataset.features)]


def variable_named(variables: list[Variable], dataset: Dataset, wanted: str) -> Variable:
    for spell in (str, fold):
        for each in variables:
            if spell(str(wanted)) in map(spell, (each.about.name, *each.about.headings)):
                return each
    reasons = {fold(name): reason for name, reason in dataset.ignored.items()}
    reasons[fold(dataset.target_name)] = "it is the target"
    if dataset.entities:
        reasons[fold(dataset.entities.name)] = "it holds ids"
    why = reasons.get(fold(str(wanted)), "the audit has no such column")
    known = quoted_listing((each.about.name for each in variables), most=12)
    raise InputError(f"The rows cannot be split by {quoted(str(wanted))}: {why}. Use one of {known}.")


def _periods(days: np.ndarray) -> tuple[list[str], np.ndarray] | None:
    """The longest periods of the calendar of which there are a few."""
    dates = pd.DatetimeIndex((np.round(days * 86_400)).astype("datetime64[s]"))
    for unit in "YQMWD":
        codes, periods = pd.factorize(dates.to_period(unit), sort=True)
        if len(periods) >= FEWEST_PERIODS:
            labels = [str(period).replace("Q", " Q").replace("/", " to ") for period in periods]
            return ([*labels, BLANK], codes % (len(periods) + 1)) if len(periods) <= MOST_SEGMENTS else None
    return None
