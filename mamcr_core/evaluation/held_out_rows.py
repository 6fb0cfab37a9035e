"""Takes the user's held-out table through the gate, before it is joined to the first."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from mamcr_core.catalogue import new_rows as say
from mamcr_core.catalogue.splitting import of_held_out
from mamcr_core.data.choices import Choices
from mamcr_core.data.column_roles import describe_columns
from mamcr_core.data.columns.whole_table import typed_columns
from mamcr_core.data.dataset import BLANK, Dataset, Feature
from mamcr_core.data.features import feature_of, with_rare_levels
from mamcr_core.data.held_out import in_the_form_of
from mamcr_core.data.prepare import prepare
from mamcr_core.data.table import Table, factorized, label_key
from mamcr_core.errors import InputError
from mamcr_core.evaluation.gate import CheckedRows, check_rows
from mamcr_core.evaluation.preprocessing import learn_preprocessing
from mamcr_core.facts.new_rows import CellKind
from mamcr_core.facts.thresholds import MOST_COLUMNS_TOLD
from mamcr_core.notices import Notice, Severity
from mamcr_core.text import number_label

_BARE_NUMBER = re.compile(r"[\d\s.,'eE+-]+")


def checked_held_out(table: Table, choices: Choices, held_out: Table) -> tuple[Table, CheckedRows]:
    """Gives the held-out rows in the first table's notation, and the ways in which they differ from it."""

    def check() -> tuple[Table, CheckedRows]:
        dataset = _with_target_as_feature(table, choices)
        try:
            return _checked(in_the_form_of(table, held_out), dataset)
        except InputError as error:
            raise InputError(of_held_out(str(error))) from error

    return held_out.remember("checked", (table, choices), check)


def _checked(held_out: Table, dataset: Dataset) -> tuple[Table, CheckedRows]:
    shared = learn_preprocessing(dataset)
    *profiles, of_target = shared.profiles
    shares = {
        kind: share for kind, share in of_target.shares.items() if kind != CellKind.BLANK
    }  # such rows are left out
    shared = replace(shared, profiles=(*profiles, replace(of_target, shares=shares)))
    checked, frame = check_rows(held_out, shared, id_columns=dataset.id_columns), held_out.frame.copy()
    for feature, values in zip(shared.features, checked.values.T, strict=True):
        if not (feature.dummies or feature.is_date or feature.kind == "time"):
            frame[feature.heading] = _respelt(frame[feature.heading], feature, values, dataset.decimal)
    cautions = (
        Notice(say.finding(fault), Severity.CAUTION, say.example(fault), columns=fault.subject, rows=fault.count)
        for fault in checked.faults[:MOST_COLUMNS_TOLD]
    )
    return replace(held_out, frame=frame, notices=(*held_out.notices, *cautions)), checked


def _with_target_as_feature(table: Table, choices: Choices) -> Dataset:
    """Prepares the table with its target as a last feature, so that the gate compares that too.

    A column of scores may be blank in the first table, and is compared with nothing.
    """
    if choices.scores is not None:
        choices = replace(choices, scores=None, ignore=(*choices.ignore, table.find(choices.scores)))
    dataset = prepare(table, choices)
    info = next(info for info in describe_columns(table, choices) if info.role == "target")
    info = replace(info, kind="category") if dataset.classes and choices.cut is None else info
    target, values = feature_of(info, *typed_columns(table, choices), dataset.source_rows)
    target = with_rare_levels(target, values, dataset.individuals)
    return replace(dataset, features=(*dataset.features, target), values=np.column_stack([dataset.values, values]))


def _respelt(cells: pd.Series, feature: Feature, values: np.ndarray, decimal: str) -> pd.Series:
    """Rewrites cells in the first table's notation.

    Both tables are parsed as one, where 1 beside True, or 80 kg among bare numbers, would be misread.
    """
    places, texts = factorized(cells)
    read, ours = values[np.unique(places, return_index=True)[1]], np.full(len(texts), "", object)
    for place in np.flatnonzero(~np.isnan(read)).tolist():
        text, value = texts[place], read[place]
        if feature.is_category:
            label = feature.levels[int(value)]
            ours[place] = "" if label == BLANK or label_key(text) == label_key(label) else label
        elif bool(_BARE_NUMBER.fullmatch(text)) == bool(feature.unit):
            ours[place] = f"{number_label(value).replace('.', decimal)} {feature.unit}".strip()
    differs = (ours != "")[places]
    return cells.astype(object).mask(differs, ours[places]) if differs.any() else cells
