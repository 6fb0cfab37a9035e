"""The groups into which one feature, or two together, sort the rows. Every row is in one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, pairwise

import numpy as np

from mamcr_core.catalogue.figures import condition_label
from mamcr_core.catalogue.protected import reference_group_of
from mamcr_core.data.anonymity import FEWEST_INDIVIDUALS
from mamcr_core.data.dataset import BLANK, Dataset, Feature
from mamcr_core.errors import InputError
from mamcr_core.evaluation.decisions import place_among
from mamcr_core.evaluation.knots import round_quantiles
from mamcr_core.facts.condition import Condition
from mamcr_core.facts.thresholds import FEW_NUMBERS, FEWEST_IN_A_COMBINATION, MOST_GROUPS_OF_A_COLUMN
from mamcr_core.text import number_label, quoted

OTHERS = "(rare values)"
BEYOND = 1e300  # JSON has no infinity
Span = tuple[float, float]  # over the first value, and up to the second


@dataclass(frozen=True)
class Grouping:
    """Some named groups, each given by its conditions, and then two more for the rare values and the blanks.

    The spans are the same conditions as bare numbers. They are all that a saved recipe needs to sort rows again.
    """

    feature: int
    labels: tuple[str, ...]  # as files and options give them: one for each span, and then `OTHERS` and `BLANK`
    spans: tuple[Span, ...]
    reference: int  # the group that the others are compared with
    blank_code: float | None = None  # of a category
    other: int | None = None  # of two features together, the second
    other_spans: tuple[Span, ...] = ()
    # For each named group, one for each feature. They say what the spans say, so a recipe's key leaves them out.
    conditions: tuple[tuple[Condition, ...], ...] = field(default=(), repr=False, compare=False)

    def of(self, values: np.ndarray) -> np.ndarray:
        """Gives each row's group, as a position in `labels`. `values` is (rows, features)."""
        column, named = values[:, self.feature], len(self.spans)
        inside = _within(column, self.spans)
        if self.other is not None:
            return np.select(list(inside & _within(values[:, self.other], self.other_spans)), range(named), named)
        return np.select([*inside, np.isnan(column) | (column == self.blank_code)], [*range(named), named + 1], named)


def grouping_of(dataset: Dataset, feature: int, cuts: str | None = None, reference: str | None = None) -> Grouping:
    """Groups the rows by a feature's commonest values, or by bands: at the `cuts`, or else a number's quarters.

    `reference` is the label of the group to compare with. Without one, that is the largest.
    """
    about, column = dataset.features[feature], dataset.values[:, feature]
    blank_code = float(about.levels.index(BLANK)) if BLANK in about.levels else None
    known, individuals = ~np.isnan(column) & (column != blank_code), dataset.individuals
    values, headcounts = individuals[known].tally(column[known])
    if cuts is not None and (about.is_category or about.is_date):
        raise InputError(f"{quoted(about.name)} does not hold plain numbers, so it cannot be cut into bands.")
    edges = [] if cuts is None else _typed(cuts, about.name, values)
    if cuts is None and not about.is_category and len(values) > FEW_NUMBERS:
        edges = round_quantiles(column, individuals, [0.25, 0.5, 0.75], is_date=about.is_date).tolist()
    if edges:
        ends = pairwise([None, *edges, None])
        groups = [Condition(about.name, above, up_to, is_date=about.is_date) for above, up_to in ends]
    else:
        commonest = np.argsort(-headcounts, kind="stable")[:MOST_GROUPS_OF_A_COLUMN]
        kept = np.sort(values[commonest[headcounts[commonest] >= FEWEST_INDIVIDUALS]]).tolist()
        groups = [_equal_to(about, value) for value in kept]
    labels = tuple(each.labels[0] if each.labels else condition_label(each) for each in groups)
    chosen = int(np.argmax([each.marks(column).sum() for each in groups] or [0]))
    if reference is not None:
        typed = _band_spelt(reference, labels) if edges else reference
        chosen = place_among(labels, typed, reference_group_of(about.name))
    spans, conditions = tuple(map(_span, groups)), tuple((each,) for each in groups)
    return Grouping(feature, (*labels, OTHERS, BLANK), spans, chosen, blank_code, conditions=conditions)


def combinations_of(dataset: Dataset, groupings: Sequence[Grouping]) -> Iterator[Grouping]:
    """Crosses each two groupings, and keeps the commonest combinations. The largest is the reference."""
    for first, second in combinations(groupings, 2):
        width = len(second.labels)
        both = first.of(dataset.values) * width + second.of(dataset.values)
        counts, is_common = np.bincount(both), dataset.individuals.enough_in(both)
        commonest = (
            divmod(int(code), width)
            for code in np.argsort(-counts, kind="stable")
            if counts[code] >= FEWEST_IN_A_COMBINATION and is_common[code]
        )
        named = [(a, b) for a, b in commonest if a < len(first.spans) and b < len(second.spans)]
        if len(pairs := sorted(named[:MOST_GROUPS_OF_A_COLUMN])) > 2:
            yield Grouping(
                feature=first.feature,
                labels=(*(f"{first.labels[a]}, {second.labels[b]}" for a, b in pairs), OTHERS, BLANK),
                spans=tuple(first.spans[a] for a, _ in pairs),
                reference=pairs.index(named[0]),
                other=second.feature,
                other_spans=tuple(second.spans[b] for _, b in pairs),
                conditions=tuple(first.conditions[a] + second.conditions[b] for a, b in pairs),
            )


def with_value_names(condition: Condition, label: Callable[[str, str], str]) -> Condition:
    """Gives a condition whose values are shown under their names, where they have any. `label` is `About.label`."""
    values = condition.labels or tuple(map(number_label, condition.values))
    names = tuple(label(condition.column, value) for value in values)
    return condition if names == values else replace(condition, labels=names)


def _equal_to(about: Feature, value: float) -> Condition:
    labels = (about.levels[int(value)],) if about.is_category else ()
    return Condition(about.name, values=(value,), labels=labels, is_date=about.is_date)


def _span(group: Condition) -> Span:
    if group.values:
        return float(np.nextafter(group.values[0], -np.inf)), group.values[0]
    return -BEYOND if group.above is None else group.above, BEYOND if group.up_to is None else group.up_to


def _within(column: np.ndarray, spans: Sequence[Span]) -> np.ndarray:
    """Marks the rows of each span, as (spans, rows)."""
    low, high = np.reshape(spans, (-1, 2, 1)).transpose(1, 0, 2)
    return (low < column) & (column <= high)


def _band_spelt(typed: str, labels: Sequence[str]) -> str:
    """Finds the label of a band that a user typed. They may leave out its "and", and write "over" for "after"."""

    def words(text: str) -> list[str]:
        return ["over" if word == "after" else word for word in text.casefold().split() if word != "and"]

    return next((label for label in labels if words(label) == words(typed)), typed)


def _typed(cuts: str, name: str, values: np.ndarray) -> list[float]:
    """Reads the cuts that a user typed, such as "25,60", which must lie within the column's values."""
    try:
        edges = sorted({float(cut) for cut in cuts.replace(";", ",").split(",")})
    except ValueError:
        raise InputError(f"The bands of {quoted(name)} must be numbers, such as 25 or 25,60.") from None
    if not all(values.min() <= edge < values.max() for edge in edges):
        span = f"{number_label(values.min())} to {number_label(values.max())}"
        raise InputError(f"The bands of {quoted(name)} must be cut within its values, which run from {span}.")
    return edges
