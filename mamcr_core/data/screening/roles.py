"""Guesses at the columns that hold a sample weight, name an entity, or tell the time."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from mamcr_core.data.columns.parse import Column
from mamcr_core.data.dataset import RoleColumn
from mamcr_core.data.limits import FEWEST_UNITS
from mamcr_core.data.screening.copies import row_hashes
from mamcr_core.data.screening.identifiers import all_whole
from mamcr_core.data.screening.leaks import share_explained_by
from mamcr_core.data.screening.names import name_words, says_id
from mamcr_core.data.target import Target

_WEIGHT = re.compile(
    r"(sample|sampling|survey|case|design|analysis|analytic|population|poststratification|probability)(weight|wt|wgt)s?"
    r"|weights?(sample|sampling|survey)|[pd]weight|anweight|pspwght|perwt|hhwt|wtssall"
)
_INDIVIDUALS = {
    "patient", "customer", "cust", "client", "user", "subject", "subj", "participant", "person", "individual",
    "member", "employee", "student", "pupil", "respondent", "household", "account", "borrower", "applicant", "driver",
    "player", "athlete", "speaker", "animal", "machine", "device", "engine", "unit", "sensor", "vehicle", "pid",
    "mrn",
}  # fmt: skip
_PLACES_AND_KINDS = {
    "shop", "store", "outlet", "branch", "region", "area", "zone", "district", "city", "town", "county", "state",
    "province", "country", "site", "location", "zip", "zipcode", "postcode", "neighborhood", "neighbourhood",
    "station", "clinic", "hospital", "school", "market", "product", "item", "sku", "brand", "make", "model",
    "category", "class", "type", "kind", "group", "segment", "department", "dept", "channel", "campaign", "job",
    "occupation", "industry", "sector", "status", "source",
}  # fmt: skip
_TAGS = {"number", "num", "nbr", "no", "nr", "#", "key", "code", "ref", "name"}
_TIME_PARTS = ({"year", "yr"}, {"month", "mnth", "mon", "mo"}, {"day", "dom"}, {"hour", "hr"})
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MANY_ENTITIES = 20
HARDLY_VARIES = 0.95  # the share of the target's variance that lies between the groups
_LEAST_REPEATS = 0.02  # as a share of the rows
_LARGEST_ENTITY = 0.2
_MOST_TIMES = 3
_LEAST_DATED = 0.8


def guess_weight(columns: Mapping[str, Column]) -> str | None:
    named = (name for name in columns if _WEIGHT.fullmatch("".join(name_words(name))))
    return next((name for name in named if columns[name].kind == "number"), None)


def guess_entity(columns: Mapping[str, Column], usable: set[str], target: Target) -> str | None:
    """A column whose values repeat, and that is an identifier or within which the target hardly varies.

    `usable` names the columns that have given no reason to be left out.
    """
    ranked, features = [], [column.values[target.rows] for name, column in columns.items() if name in usable]
    for name, column in columns.items():
        words = name_words(name)
        if column.kind not in ("number", "category") or column.distinct < FEWEST_UNITS:
            continue
        individual = bool(_INDIVIDUALS.intersection(words)) and (
            says_id(words) or (_INDIVIDUALS.issuperset(words[:-1]) and words[-1] in _TAGS | _INDIVIDUALS)
        )
        if not individual and (column.distinct < MANY_ENTITIES or _PLACES_AND_KINDS.intersection(words)):
            continue
        codes = entity_codes(column.values[target.rows])
        sizes = np.bincount(codes)
        if len(sizes) > (1 - _LEAST_REPEATS) * len(codes) or sizes.max() > _LARGEST_ENTITY * len(codes):
            continue
        identifies = (individual or says_id(words) or (name not in usable and column.kind == "category")) and all_whole(
            column.values
        )
        if not identifies and (not _fixes_the_target(column, codes, target) or _only_copies(features, len(sizes))):
            continue
        if len(sizes) >= FEWEST_UNITS:
            ranked.append((individual and identifies, identifies, column.kind == "category", len(sizes), name))
    return max(ranked)[-1] if ranked else None


def entity_codes(values: np.ndarray) -> np.ndarray:
    """Numbered from 0 as they first appear. Each blank is an entity of its own."""
    codes = pd.factorize(values)[0]
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]


def _fixes_the_target(column: Column, codes: np.ndarray, target: Target) -> bool:
    if share_explained_by(codes, target) < HARDLY_VARIES:
        return False
    if column.kind == "category":
        return True
    # A measurement that decides the target does so for its neighbouring values too. A label does not.
    places = np.unique(column.values[target.rows], return_inverse=True)[1]
    return share_explained_by(places // 4, target) < 0.5


def _only_copies(features: list[np.ndarray], groups: int) -> bool:
    """Where rows are copies of each other, any of their columns seems to name an entity."""
    return len(features) > 1 and len(pd.unique(row_hashes(features))) <= 1.2 * groups


def guess_times(columns: Mapping[str, Column]) -> list[RoleColumn]:
    """Each date, or else the columns of year, month, day and hour together."""
    dates = [
        RoleColumn(name, column.values)
        for name, column in columns.items()
        if column.kind == "date" and not column.unusable and np.isnan(column.values).mean() <= 1 - _LEAST_DATED
    ]
    if dates:
        return sorted(dates, key=lambda date: (-columns[date.name].distinct, date.name))[:_MOST_TIMES]
    names, moment = list[str](), np.zeros(1)
    for words in _TIME_PARTS:
        part = next((name for name in sorted(columns) if words.intersection(name_words(name)[-1:])), None)
        values = None if part is None else _as_numbers(columns[part])
        if part is None or values is None or (names and np.nanmax(values) > 31):
            break
        names.append(part)
        moment = 32 * moment + values
    return [RoleColumn(", ".join(names), moment)] if len(names) > 1 else []


def _as_numbers(column: Column) -> np.ndarray | None:
    if column.kind == "number":
        return column.values if column.distinct and all_whole(column.values) else None
    short = [label[:3].lower() for label in column.levels]
    if not short or not set(short) <= set(_MONTHS):
        return None
    return np.array([*map(_MONTHS.index, short), np.nan])[np.nan_to_num(column.values, nan=-1).astype(int)]
