"""The groups into which one feature sorts the rows. Every row is in one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from mamcr_core.data.anonymity import FEWEST_INDIVIDUALS
from mamcr_core.data.dataset import BLANK, Dataset
from mamcr_core.errors import InputError
from mamcr_core.evaluation.decisions import place_among
from mamcr_core.evaluation.knots import round_quantiles
from mamcr_core.text import date_text, number_label, quoted

MOST_LEVELS = 30
FEWEST_IN_A_COMBINATION = 30  # rows
FEW_NUMBERS = 8  # a number with more values is cut into bands
OTHERS = "(rare values)"
BEYOND = 1e300  # JSON has no infinity
Span = tuple[float, float]  # over the first value, and up to the second


@dataclass(frozen=True)
class Grouping:
    feature: int
    labels: tuple[str, ...]  # one for each span, and then `OTHERS` and `BLANK`, which may have no rows
    spans: tuple[Span, ...]
    reference: int
    blank_code: float | None = None  # of a category
    other: int | None = None  # of two attributes together, the second
    other_spans: tuple[Span, ...] = ()

    def of(self, values: np.ndarray) -> np.ndarray:
        column, named = values[:, self.feature], len(self.spans)
        inside = [(low < column) & (column <= high) for low, high in self.spans]
        if self.other is not None:
            second = values[:, self.other]
            return np.select(
                [
                    each & (low < second) & (second <= high)
                    for each, (low, high) in zip(inside, self.other_spans, strict=True)
                ],
                range(named),
                named,
            )
        return np.select([*inside, np.isnan(column) | (column == self.blank_code)], [*range(named), named + 1], named)


def grouping_of(dataset: Dataset, feature: int, cuts: str | None = None, reference: str | None = None) -> Grouping:
    about, column = dataset.features[feature], dataset.values[:, feature]
    blank_code = float(about.levels.index(BLANK)) if BLANK in about.levels else None
    known, individuals = ~np.isnan(column) & (column != blank_code), dataset.individuals
    values, headcounts = individuals[known].tally(column[known])
    if cuts is not None and (about.is_category or about.is_date):
        raise InputError(f"{quoted(about.name)} does not hold plain numbers, so it cannot be cut into bands.")
    edges = [] if cuts is None else _typed(cuts, about.name, values)
    if cuts is None and not about.is_category and len(values) > FEW_NUMBERS:
        edges = round_quantiles(column, individuals, [0.25, 0.5, 0.75], is_date=about.is_date).tolist()
    if not edges:
        commonest = np.argsort(-headcounts, kind="stable")[:MOST_LEVELS]
        kept = np.sort(values[commonest[headcounts[commonest] >= FEWEST_INDIVIDUALS]]).tolist()
        spans = [(float(np.nextafter(value, -np.inf)), value) for value in kept]
        labels = [about.levels[int(value)] if about.is_category else number_label(value) for value in kept]
    else:
        spans = list(pairwise([-BEYOND, *edges, BEYOND]))
        words = [date_text(int(edge)) if about.is_date else number_label(edge) for edge in edges]
        labels = [f"up to {words[0]}", *(f"over {a} up to {b}" for a, b in pairwise(words)), f"over {words[-1]}"]
    sizes = [((low < column) & (column <= high)).sum() for low, high in spans]
    chosen = int(np.argmax(sizes or [0]))
    if reference is not None:
        chosen = place_among(tuple(labels), reference, f"The reference group of {quoted(about.name)}")
    return Grouping(feature, (*labels, OTHERS, BLANK), tuple(spans), chosen, blank_code)


def combinations_of(dataset: Dataset, groupings: Sequence[Grouping]) -> Iterator[Grouping]:
    """Of each two attributes, with the commonest combinations of their groups. The largest is the reference."""
    for first, second in combinations(groupings, 2):
        of_rows, width = (first.of(dataset.values), second.of(dataset.values)), len(second.labels)
        both = of_rows[0] * width + of_rows[1]
        counts, is_common = np.bincount(both), dataset.individuals.enough_in(both)
        commonest = (
            divmod(int(code), width)
            for code in np.argsort(-counts, kind="stable")
            if counts[code] >= FEWEST_IN_A_COMBINATION and is_common[code]
        )
        named = [(a, b) for a, b in commonest if a < len(first.spans) and b < len(second.spans)][:MOST_LEVELS]
        if len(pairs := sorted(named)) > 2:
            labels = (*(f"{first.labels[a]}, {second.labels[b]}" for a, b in pairs), OTHERS, BLANK)
            spans, others = tuple(first.spans[a] for a, _ in pairs), tuple(second.spans[b] for _, b in pairs)
            yield Grouping(first.feature, labels, spans, pairs.index(named[0]), None, second.feature, others)


def _typed(cuts: str, name: str, values: np.ndarray) -> list[float]:
    try:
        edges = sorted({float(cut) for cut in cuts.replace(";", ",").split(",")})
    except ValueError:
        raise InputError(f"The bands of {quoted(name)} must be numbers, such as 25 or 25,60.") from None
    if not all(values.min() <= edge < values.max() for edge in edges):
        span = f"{number_label(values.min())} to {number_label(values.max())}"
        raise InputError(f"The bands of {quoted(name)} must be cut within its values, which run from {span}.")
    return edges
