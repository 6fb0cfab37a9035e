"""A typed column becomes a feature, which knows how the table writes it and which of its labels may be named."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mamcr_core.data.anonymity import Individuals
from mamcr_core.data.choices import DAY_FIRST, MONTH_FIRST
from mamcr_core.data.column_roles import ColumnInfo
from mamcr_core.data.columns.parse import Column, as_category
from mamcr_core.data.dataset import BLANK, TRUTHS, Feature, spellings_of
from mamcr_core.data.table import factorized, label_key

DATE_KINDS = {"day first": DAY_FIRST, "month first": MONTH_FIRST}


def feature_of(
    info: ColumnInfo, columns: dict[str, Column], markers: dict[str, tuple[float, ...]], rows: np.ndarray
) -> tuple[Feature, np.ndarray]:
    """Makes a feature of a column, and gives it with its values in these rows of the table."""
    column, joined = columns[info.name], info.joined
    column = joined.column(columns) if joined else as_category(column) if info.kind == "category" else column
    feature = Feature(
        info.feature_name,
        is_date=column.kind == "date",
        column=joined.name if joined else info.name,
        kind=DATE_KINDS.get(column.order, column.kind),
        markers=markers.get(info.name, ()),
        dummies=tuple(zip(joined.columns, joined.yes, joined.labels, strict=True)) if joined else (),
        trend_pieces=info.trend_pieces,
        unit=column.unit,
        unread=0.0 if column.unread is None else _share(column.unread[rows]),
        gappy=_share(np.isnan([columns[name].values[rows] for name in joined.columns]).any(0)) if joined else 0.0,
    )
    if column.kind != "category":
        return feature, column.values[rows]
    labels, codes = (*column.levels, BLANK), np.nan_to_num(column.values[rows], nan=len(column.levels)).astype(np.intp)
    counts, rank = np.bincount(codes), {label: place for place, label in enumerate(info.order)}
    present = sorted(np.flatnonzero(counts).tolist(), key=lambda code: rank.get(labels[code], len(rank)))
    places = np.zeros(len(counts))
    places[present] = range(len(present))
    levels = tuple(labels[code] for code in present)
    return replace(feature, levels=levels, ranked=len(rank.keys() & levels)), places[codes]


def _share(marks: np.ndarray | np.bool_) -> float:
    return float(f"{marks.mean():.2g}")


def with_rare_levels(feature: Feature, values: np.ndarray, individuals: Individuals) -> Feature:
    """Marks the labels that too few individuals carry for a report to name them."""
    if not feature.is_category:
        return feature
    return replace(feature, rare=tuple(np.flatnonzero(~individuals.enough_in(values)).tolist()))


def as_written(
    feature: Feature,
    values: np.ndarray,
    frame: pd.DataFrame,
    rows: np.ndarray,
    individuals: Individuals,
    missing: tuple[float, ...],
) -> Feature:
    """Adds what an exported model needs to read the table's own cells: markers, and the spellings that many share."""
    if feature.dummies or feature.is_date:
        return feature
    if not feature.is_category:
        return replace(feature, markers=tuple(dict.fromkeys((*feature.markers, *missing))))
    places, texts = factorized(frame[feature.heading].take(rows))
    codes = values[np.unique(places, return_index=True)[1]].astype(int).tolist()
    is_common = individuals.enough_in(places)
    spelt = {text: code for text, code, common in zip(texts, codes, is_common, strict=True) if common}
    levels = _in_common_spelling(feature, spelt, texts)
    for code, level in enumerate(levels):  # pandas turns truth values with blanks into numbers
        if level.lower() in TRUTHS:
            spelt = dict.fromkeys(spellings_of(level) - {level.lower()}, code) | spelt
    named = set(levels)
    return replace(
        feature, levels=levels, spellings=tuple(sorted(each for each in spelt.items() if each[0] not in named))
    )


def _in_common_spelling(feature: Feature, common: dict[str, int], written: list[str]) -> tuple[str, ...]:
    """Respells each common label that is named in a few individuals' own spelling, which would give them away.

    It gets a spelling that many share, or else lower case.
    """
    few = {text.strip() for text in written} - {text.strip() for text in common}
    others = {code: text.strip() for text, code in sorted(common.items(), reverse=True)}
    levels = list(feature.levels)
    for code in (code for code in feature.common if levels[code] in few):
        other = others.get(code, "")
        levels[code] = other if label_key(other) == label_key(levels[code]) else label_key(levels[code])
    return tuple(levels)
