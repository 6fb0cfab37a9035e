"""The conditions by which any column parts the rows: its labels, its bands, its periods, or the sides of a cut."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mamcr_core.catalogue import segments as say
from mamcr_core.data.dataset import BLANK, Dataset, Feature
from mamcr_core.data.table import fold
from mamcr_core.errors import InputError
from mamcr_core.evaluation.date_parts import DATE_PARTS, HALF_A_SECOND
from mamcr_core.evaluation.groupings import grouping_of
from mamcr_core.evaluation.knots import SECONDS_A_DAY, round_quantiles
from mamcr_core.facts.condition import Condition
from mamcr_core.facts.thresholds import CUT_QUANTILES, FEW_NUMBERS, FEWEST_PERIODS, MOST_SEGMENTS
from mamcr_core.text import quoted, quoted_listing


@dataclass(frozen=True, eq=False)
class Variable:
    """A column that rows can be sorted by, which need not be a feature."""

    about: Feature
    values: np.ndarray  # in the data set's rows
    feature: int | None = None
    part: str = ""  # of a date, whose codes are then the values

    @property
    def is_banded(self) -> bool:
        return not (self.about.is_category or self.about.is_date) and len(np.unique(self.values)) > FEW_NUMBERS

    def date_part(self, name: str) -> "Variable":
        """Gives one part of a date, such as its weekday, as a column of labels."""
        about = Feature(self.about.name, (*DATE_PARTS[name].labels, BLANK))
        return Variable(about, DATE_PARTS[name].codes(self.values).astype(float), self.feature, name)

    def segments(self, dataset: Dataset, rows: np.ndarray) -> tuple[list[Condition], np.ndarray]:
        """Gives the segments in order, and the segment of each of these rows: -1 where too few individuals share it."""
        about, column = self.about, self.values[rows]
        if not (named := _periods(about.name, column) if about.is_date else []):
            grouping = grouping_of(replace(dataset, features=(about,), values=self.values[:, None]).take(rows), 0)
            named = [replace(each, part=self.part) for (each,) in grouping.conditions]
        if not self.part:
            commonest = np.argsort([-each.marks(column).sum() for each in named], kind="stable")[:MOST_SEGMENTS]
            named = _in_calendar_order([named[place] for place in sorted(commonest)])
        blank = Condition(about.name, is_blank=True, part=self.part)
        if BLANK in about.levels:
            blank = replace(blank, is_blank=False, values=(float(about.levels.index(BLANK)),), labels=(BLANK,))
        every = [*named, replace(any_of([*named, blank]), is_negated=True), blank]
        codes = np.select([each.marks(column) for each in (*named, blank)], [*range(len(named)), -1], len(named))
        codes %= len(every)
        kept = np.flatnonzero(dataset.individuals[rows].enough_in(codes))
        places = np.full(len(every), -1)
        places[kept] = range(len(kept))
        return [every[k] for k in kept], places[codes]

    def split(self, dataset: Dataset, rows: np.ndarray) -> tuple[list[Condition], np.ndarray]:
        """Gives the `segments` that a user asked for, and refuses where there are not two to compare."""
        conditions, segments = self.segments(dataset, rows)
        if len(conditions) < 2:
            raise InputError(
                f"{quoted(self.about.name)} does not part the held-out rows into segments of five individuals or more."
            )
        return conditions, segments

    def cuts(self, dataset: Dataset, rows: np.ndarray) -> list[tuple[Condition, Condition]]:
        """Gives the two sides of each round cut of a scale. Labels have none, nor has a number with two values."""
        about, column = self.about, self.values[rows]
        if about.is_category or len(np.unique(column[~np.isnan(column)])) <= 2:
            return []
        whole = Condition(about.name, is_date=about.is_date)
        cuts = round_quantiles(column, dataset.individuals[rows], CUT_QUANTILES, is_date=about.is_date)
        return [(replace(whole, up_to=cut), replace(whole, above=cut)) for cut in cuts.tolist()]


def any_of(conditions: list[Condition]) -> Condition:
    """Joins conditions on the values of one column into one that any of their values meets."""
    named = [each for each in conditions if each.values]
    values, labels = (sum((getattr(each, name) for each in named), ()) for name in ("values", "labels"))
    return replace(conditions[0], values=values, labels=labels, is_blank=False)


def variables_of(dataset: Dataset) -> list[Variable]:
    """Gives a variable for each feature."""
    return [Variable(feature, dataset.values[:, j], j) for j, feature in enumerate(dataset.features)]


def variable_named(variables: list[Variable], dataset: Dataset, wanted: str) -> Variable:
    """Finds the variable that a user named, or says why the rows cannot be split by it."""
    for spell in (str, fold):
        for each in variables:
            if spell(str(wanted)) in map(spell, (each.about.name, *each.about.headings)):
                return each
    reasons = {fold(name): reason for name, reason in dataset.ignored.items()}
    reasons[fold(dataset.target_name)] = say.IS_THE_TARGET
    if dataset.entities:
        reasons[fold(dataset.entities.name)] = say.HOLDS_IDS
    why = reasons.get(fold(str(wanted)), say.NO_SUCH_COLUMN)
    known = quoted_listing((each.about.name for each in variables), most=12)
    raise InputError(f"The rows cannot be split by {quoted(str(wanted))}: {why}. Use one of {known}.")


def _periods(name: str, days: np.ndarray) -> list[Condition]:
    """Gives the longest periods of the calendar of which there are a few, or none if those are too many."""
    dates = pd.DatetimeIndex(np.round(days[~np.isnan(days)] * SECONDS_A_DAY).astype("datetime64[s]"))

    def before(period: pd.Period) -> float:
        return period.asfreq("D", "start").ordinal - HALF_A_SECOND

    for unit in "YQMWD":
        if len(periods := dates.to_period(unit).unique().sort_values()) >= FEWEST_PERIODS:
            labels = (str(period).replace("Q", " Q").replace("/", " to ") for period in periods)
            return [
                Condition(name, before(period), before(period + 1), labels=(label,), is_date=True)
                for period, label in zip(periods, labels, strict=True)
                if len(periods) <= MOST_SEGMENTS
            ]
    return []


def _in_calendar_order(conditions: list[Condition]) -> list[Condition]:
    """Sorts labels that are the names of weekdays or months, and leaves any others as they are."""
    for part in DATE_PARTS.values():
        if all(each.labels and each.labels[0] in part.labels for each in conditions):
            return sorted(conditions, key=lambda each: part.labels.index(each.labels[0]))
    return conditions
