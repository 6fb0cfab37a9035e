"""A table and settings become a problem: rows, splits, metric and model classes, checked before any work."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mamcr_core.data.dataset import Dataset
from mamcr_core.data.limits import FEWEST_ROWS
from mamcr_core.data.screening.outliers import wild_value_notices
from mamcr_core.errors import InputError
from mamcr_core.evaluation.metrics import choose_metric
from mamcr_core.evaluation.splitting import affordable_rows, default_splits, held_out_parts, stratified_subset
from mamcr_core.models.base import ModelClass
from mamcr_core.models.registry import model_class
from mamcr_core.notices import Notice
from mamcr_core.options import names_in, options_of
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.settings import Settings
from mamcr_core.run.spec import AuditSpec

RARE_CLASS_ROWS_KEPT = 100


def pose(dataset: Dataset, settings: Settings, held_out_rows: np.ndarray | None = None) -> Problem:
    """`held_out_rows` are positions in the table as read; given, they are the one split's held-out part."""
    settings = settings.resolved()
    if len(dataset.target) < FEWEST_ROWS:
        raise InputError(
            f"An audit needs at least {FEWEST_ROWS} rows with a target; this table has {len(dataset.target)}."
        )
    if settings.is_paper and dataset.task == "regression":
        raise InputError("The paper preset scores by accuracy, so it needs a target with classes.")
    for features in named_features(settings).values():
        positions_of(dataset, features)
    classes = _classes(dataset, settings)
    metric = choose_metric(dataset, settings.metric)
    rng = np.random.default_rng([settings.seed, 1])
    dataset = _subsampled(dataset, rng).in_content_order()
    dataset = replace(dataset, notices=dataset.notices + wild_value_notices(dataset))
    if held_out_rows is None:
        held_out = held_out_parts(dataset, settings.splits or default_splits(dataset), rng)
    else:
        held_out = (np.flatnonzero(np.isin(dataset.source_rows, held_out_rows)),)
        if min(len(held_out[0]), len(dataset.target) - len(held_out[0])) < FEWEST_ROWS // 2:
            raise InputError(
                f"The table and the held-out part each need {FEWEST_ROWS // 2} rows of their own with a target."
            )
    return Problem(dataset, held_out, metric.name, classes, settings.seed)


def named_features(settings: Settings) -> dict[str, list[str]]:
    """For each setting that names features, those that it names."""
    declared = options_of(Settings)
    return {name: names_in(value) for name, value in settings.given.items() if declared[name].names_features}


def with_shown_names(spec: AuditSpec) -> AuditSpec:
    """A setting may give a feature by its column's name, its position or the name that it is shown under."""
    shown = {spec.table.find(column): name.strip() for column, name in spec.choices.rename.items() if name.strip()}

    def as_shown(given: Any) -> Any:
        if isinstance(given, tuple):
            return tuple(map(as_shown, given))
        column = given if given in shown.values() else spec.table.find(given)
        return shown.get(column, column)

    return spec.with_settings(
        **{name: as_shown(getattr(spec.settings, name)) for name in named_features(spec.settings)}
    )


def positions_of(dataset: Dataset, names: Sequence[str]) -> tuple[int, ...]:
    for name in names:
        if name not in dataset.feature_names:
            why = (
                f"it was left out ({dataset.ignored[name]})" if name in dataset.ignored else "there is no such feature"
            )
            raise InputError(f"{name!r} cannot be used: {why}.")
    return tuple(sorted({dataset.feature_names.index(name) for name in names}))


def _classes(dataset: Dataset, settings: Settings) -> dict[str, ModelClass]:
    classes: dict[str, ModelClass] = {}
    for wanted in settings.model_classes:
        found = model_class(wanted)
        if dataset.task not in found.tasks:
            fits = " and ".join(found.tasks)
            raise InputError(f"The model class {found.name} fits {fits} targets, and this one is {dataset.task}.")
        if found.name in classes and not isinstance(wanted, str):
            found.name = f"{found.name} {len(classes) + 1}"
        classes[found.name] = found
    return classes


def _subsampled(dataset: Dataset, rng: np.random.Generator) -> Dataset:
    rows, affordable = len(dataset.target), affordable_rows(dataset)
    if rows <= affordable:
        return dataset
    kept = dataset.take(stratified_subset(dataset.target, dataset.task, affordable, rng, RARE_CLASS_ROWS_KEPT))
    notice = f"The audit used a random sample of {len(kept.target):,} of the {rows:,} rows."
    return replace(kept, notices=(*dataset.notices, Notice(notice)))
