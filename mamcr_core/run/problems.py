"""A table and settings become a problem: rows, plan, metric and model classes, checked before any work."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mamcr_core.catalogue import splitting as say
from mamcr_core.catalogue.table import subsampled, withheld
from mamcr_core.data.dataset import Dataset
from mamcr_core.data.limits import FEWEST_ROWS
from mamcr_core.data.prepare import describe_columns
from mamcr_core.data.screening.outliers import wild_value_notices
from mamcr_core.data.target import MIN_CLASS_ROWS
from mamcr_core.errors import InputError
from mamcr_core.evaluation.groupings import Grouping, grouping_of
from mamcr_core.evaluation.metrics import choose_metric
from mamcr_core.evaluation.plan import (
    ENOUGH_TO_JUDGE_A_MODEL,
    Fold,
    Plan,
    effective_count,
    make_plan,
)
from mamcr_core.evaluation.preprocessing import Preprocessing, affordable_rows, learn_preprocessing
from mamcr_core.facts.table import NoticeKind
from mamcr_core.facts.thresholds import FLATTERING_SHARE_SEEN, STRETCHES
from mamcr_core.models.base import ModelClass
from mamcr_core.models.registry import model_class
from mamcr_core.notices import Notice, Severity
from mamcr_core.options import names_in, options_of
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.streaks import periods_of
from mamcr_core.run.settings import Settings
from mamcr_core.run.spec import AuditSpec
from mamcr_core.text import counted, quoted

RARE_CLASS_ROWS_KEPT = 100


def make_problem(dataset: Dataset, settings: Settings, held_out_rows: np.ndarray | None = None) -> Problem:
    """Checks a data set against the settings, and gives it with its splits, coding, metric and model classes.

    `held_out_rows` are positions in the table as read, of the rows that the user's own model never saw. None of
    ours is trained or chosen on them either.
    """
    settings = settings.resolved()
    if len(dataset.target) < FEWEST_ROWS:
        raise InputError(
            f"An audit needs at least {FEWEST_ROWS} rows with a target; this table has {len(dataset.target)}."
        )
    dataset = settings.procedure.accepted(dataset)
    for features in named_features(settings).values():
        positions_of(dataset, features)
    classes, metric = _classes(dataset, settings), choose_metric(dataset, settings.metric)
    whole, rng = dataset.in_content_order(), np.random.default_rng([settings.seed, 1])
    is_given = np.isin(whole.source_rows, () if held_out_rows is None else held_out_rows)
    dataset = whole if held_out_rows is None else _training_part(whole, is_given)
    unit = settings.procedure.unit(dataset, settings.split_by)
    dataset, units = _subsampled(dataset, unit.of_row, rng)
    _check_weights(dataset)
    plan, notices = make_plan(dataset, unit.by, units, settings.splits, rng, unit.sentence), unit.notices
    _check_plan(plan)
    settings.rule_for(dataset)
    if held_out_rows is not None:
        rows = np.append(np.searchsorted(whole.source_rows, dataset.source_rows), np.flatnonzero(is_given))
        dataset = replace(whole.take(rows), notices=dataset.notices)
        plan = _with_given(plan, dataset, len(rows) - int(is_given.sum()))
        notices += _given_notices(dataset, plan)
    _check_scores(dataset, plan)
    groupings_of(dataset, settings)
    preprocessing = preprocessing_for(dataset, plan)
    notices = (*dataset.notices, *notices, *wild_value_notices(dataset), *_withheld_notices(preprocessing))
    dataset = replace(dataset, notices=tuple(replace(notice, cells="") for notice in notices))
    return Problem(dataset, plan, preprocessing, settings.seed, metric.name, classes)


def preprocessing_for(dataset: Dataset, plan: Plan) -> Preprocessing:
    """Learns the coding from the features of the rows that any fold trains on."""
    folds = [fold for split in plan.splits for fold in split]
    rows = np.unique(np.concatenate([fold.training for fold in folds]))
    return learn_preprocessing(dataset.take(rows), max(len(fold.training) for fold in folds))


def _withheld_notices(preprocessing: Preprocessing) -> tuple[Notice, ...]:
    names = tuple(sorted(preprocessing.features[j].name for j in preprocessing.constant))
    return (Notice(withheld(names), kind=NoticeKind.WITHHELD, columns=names),) if names else ()


def _check_weights(dataset: Dataset) -> None:
    rows = effective_count(np.arange(len(dataset.target)), dataset.row_weights)
    if dataset.weights and rows < FEWEST_ROWS:
        raise InputError(
            f"The weights in {quoted(dataset.weights.name)} are so uneven that the table tells as much as "
            f"{counted(round(rows), 'row')} of equal weight, and an audit needs {FEWEST_ROWS}. Cap the largest "
            "weights, or ignore the column."
        )


def _training_part(dataset: Dataset, is_given: np.ndarray) -> Dataset:
    """Leaves the user's held-out rows out of a data set, or refuses where either part is too small."""
    training = dataset.take(np.flatnonzero(~is_given))
    if len(training.target) < FEWEST_ROWS or is_given.sum() < FEWEST_ROWS // 2:
        raise InputError(
            f"The table needs {FEWEST_ROWS} rows of its own with a target, and the held-out part {FEWEST_ROWS // 2}."
        )
    for code, label in enumerate(dataset.classes):
        if (count := int((training.target == code).sum())) < MIN_CLASS_ROWS:
            raise InputError(
                f"Without the held-out rows, the table has {counted(count, 'row')} of class {quoted(label)}. "
                f"Each class needs {MIN_CLASS_ROWS}."
            )
    if dataset.classes and not np.ptp(dataset.target[is_given]):
        raise InputError("The held-out rows all have the same class, so they cannot judge a model.")
    return training


def _with_given(plan: Plan, dataset: Dataset, first: int) -> Plan:
    """Adds the rows from `first` on to a plan, as the user's held-out rows. They get units of their own."""
    rows, units = np.arange(first, len(dataset.target)), plan.units
    if units is not None:
        theirs = rows if (codes := dataset.individuals.codes) is None else codes[rows]
        if plan.by in ("period", "future"):
            times = dataset.times[0].values if dataset.times else dataset.source_rows
            theirs = periods_of(times[rows], np.inf, STRETCHES)
        units = np.append(units, units.max() + 1 + np.unique(theirs, return_inverse=True)[1])
    return replace(plan, units=units, given=Fold(np.arange(first), rows), sentence=say.with_given_rows(plan.sentence))


def _given_notices(dataset: Dataset, plan: Plan) -> tuple[Notice, ...]:
    """Cautions where many of the user's held-out rows have a copy or an entity among the training rows."""
    codes, fold = dataset.individuals.codes, plan.test_fold
    seen = np.zeros(1, bool) if codes is None else np.isin(codes[fold.held_out], codes[fold.training])
    if plan.by in ("period", "future") or seen.mean() < FLATTERING_SHARE_SEEN:
        return ()
    entity = dataset.entities.name if dataset.entities else None
    text, columns = say.seen_in_training(float(seen.mean()), entity), (entity,) if entity else ()
    return (Notice(text, Severity.CAUTION, kind=NoticeKind.SPLIT, columns=columns, rows=int(seen.sum())),)


def _check_plan(plan: Plan) -> None:
    for fold in (fold for split in plan.splits for fold in split):
        if not len(fold.held_out) or len(np.unique(plan.units_of(fold.training))) < 2:
            raise InputError("Splitting this way leaves too few entities or periods to train on or to hold out.")


def _check_scores(dataset: Dataset, plan: Plan) -> None:
    if dataset.scores and len(blank := plan.compared_rows[np.isnan(dataset.scores.values[plan.compared_rows])]):
        raise InputError(
            f"The scores in {quoted(dataset.scores.name)} are blank or not a number in {counted(len(blank), 'row')}, "
            f"starting at row {dataset.source_rows[blank].min() + 1:,}. Fill them in, or leave those rows out."
        )


def groupings_of(dataset: Dataset, settings: Settings) -> tuple[Grouping, ...]:
    """Gives the groups of each protected attribute."""
    for name in sorted({*settings.bands, *settings.reference_groups} - set(settings.protected)):
        raise InputError(f"{quoted(name)} has bands or a reference group, but is not a protected attribute.")
    groupings = []
    for feature in positions_of(dataset, settings.protected):
        name = dataset.features[feature].name
        groupings.append(grouping_of(dataset, feature, settings.bands.get(name), settings.reference_groups.get(name)))
    return tuple(groupings)


def named_features(settings: Settings) -> dict[str, list[str]]:
    """Gives the features that each setting names, for the settings that name any."""
    declared = options_of(Settings)
    return {name: names_in(value) for name, value in settings.given.items() if declared[name].names_features}


def with_shown_names(spec: AuditSpec) -> AuditSpec:
    """Rewrites each feature in the settings as its shown name. A setting may also give its heading or position."""
    given = spec.settings
    if not (named_features(given) or given.bands or given.reference_groups or given.topics):
        return spec
    shown = {info.name: info.feature_name for info in describe_columns(spec.table, spec.choices)}

    def as_shown(named: Any) -> Any:
        if isinstance(named, tuple):
            return tuple(dict.fromkeys(map(as_shown, named)))
        if isinstance(named, dict):
            return {as_shown(column): value for column, value in named.items()}
        column = named if named in shown.values() else spec.table.find(named)
        return shown.get(column, column)

    changed = {name: as_shown(getattr(given, name)) for name in (*named_features(given), "bands", "reference_groups")}
    return spec.with_settings(**changed, topics={name: as_shown(each) for name, each in given.topics.items()})


def positions_of(dataset: Dataset, names: Sequence[str]) -> tuple[int, ...]:
    """Gives the sorted positions of these features, and refuses a name that is none."""
    for name in names:
        if name not in dataset.feature_names:
            raise InputError(
                f"{name!r} cannot be used: it was left out ({dataset.ignored[name]})."
                if name in dataset.ignored
                else f"{name!r} cannot be used: there is no such feature."
            )
    return tuple(sorted({dataset.feature_names.index(name) for name in names}))


def _classes(dataset: Dataset, settings: Settings) -> dict[str, ModelClass]:
    classes: dict[str, ModelClass] = {}
    for wanted in settings.classes:
        found = model_class(wanted)
        if dataset.task not in found.tasks:
            fits = " and ".join(found.tasks)
            raise InputError(f"The model class {found.name} fits {fits} targets, and this one is {dataset.task}.")
        if dataset.weights and not found.takes_weights:
            raise InputError(
                f"The model class {found.name} cannot take the sample weights in {quoted(dataset.weights.name)}. "
                "Leave out the class or the column."
            )
        if found.name in classes and not isinstance(wanted, str):
            found.name = f"{found.name} {len(classes) + 1}"
        classes[found.name] = found
    if dataset.weights and settings.engine == "libraries":
        raise InputError(f"The libraries cannot take the sample weights in {quoted(dataset.weights.name)}.")
    return classes


def _subsampled(
    dataset: Dataset, units: np.ndarray | None, rng: np.random.Generator
) -> tuple[Dataset, np.ndarray | None]:
    """Draws as many rows as the audit can afford, and gives them with their units.

    Whole units are drawn. Where that would leave few of them, every unit stays and loses some rows.
    """
    rows, affordable = len(dataset.target), affordable_rows(dataset)
    if rows <= affordable:
        return dataset, units
    whole = units is not None and units.max() * affordable / rows >= ENOUGH_TO_JUDGE_A_MODEL
    kept = Plan("row", units if whole else None, ()).subset(
        dataset, np.arange(rows), affordable, rng, RARE_CLASS_ROWS_KEPT
    )
    notice = Notice(subsampled(len(kept), rows), kind=NoticeKind.ROWS_LEFT_OUT, rows=rows - len(kept))
    dataset = replace(dataset.take(kept), notices=(*dataset.notices, notice))
    return dataset, None if units is None else np.unique(units[kept], return_inverse=True)[1]
