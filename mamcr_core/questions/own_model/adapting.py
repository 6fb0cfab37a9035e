"""From what the user brought to a model that gives its own predictions, or to a refusal that names the cause."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from threading import Event
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from mamcr_core.data.table import Table
from mamcr_core.errors import InputError, RunFailed
from mamcr_core.evaluation.new_rows import columns_in
from mamcr_core.evaluation.rows import as_outputs
from mamcr_core.questions.own_model.adapter import Cells, OwnClass, OwnFitted
from mamcr_core.questions.own_model.boosters import Regressor, as_estimator
from mamcr_core.questions.own_model.cells import as_learnt, as_pandas_reads, other_forms, vocabulary_of
from mamcr_core.questions.own_model.model_files import ModelFile
from mamcr_core.questions.own_model.spelling import GIVE_SCORES
from mamcr_core.questions.own_model.xgboost_model import XgBoost
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.execution.backends import Inline, Processes
from mamcr_core.text import amount, counted, listing, number_label, quoted

Result = TypeVar("Result")
PROBE_ROWS = 2000
CLEARLY_BETTER = 0.99  # of a loss
OFF_THE_MEAN = 0.1


@dataclass(frozen=True, eq=False)
class BroughtModel:
    """With the table's cells other than the target's, in a row for each of the data set's."""

    model: Any
    problem: Problem  # with the rows that it never saw as the only ones held out
    frame: pd.DataFrame
    decimal: str | None  # None where the cells are not text
    feature_of: dict[str, int]

    def ask(self, task: Callable[..., Result], *arguments: Any, cancel: Event | None = None) -> Result:
        """`task(problem, model, *arguments)`. A file's model runs in a process of its own, which alone it can crash."""
        backend = Processes(self.problem, 1) if isinstance(self.model, ModelFile) else Inline(self.problem)
        try:
            with closing(backend):
                ((_, result),) = backend.run([(_asked, (self, task, arguments))], cancel or Event())
        except RunFailed as error:
            raise InputError("The model crashed the process that ran it. Its file may be damaged.") from error
        return result

    def predict(self, table: Table) -> np.ndarray:
        """(rows, outputs), from the cells of another table."""
        return self.ask(_predicted, table.frame, table.options.decimal)


def _asked(problem: Problem, brought: BroughtModel, task: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
    model = brought.model
    versions = model.version_note if isinstance(model, ModelFile) else ""
    try:
        own_class = _adapted(problem, model.load() if isinstance(model, ModelFile) else model, brought)
        own_class.notes += filter(None, [versions])
        return task(problem, OwnFitted(own_class.estimator, own_class), *arguments)
    except InputError as error:
        raise InputError(f"{error} {versions}".strip()) from error


def _adapted(problem: Problem, model: Any, brought: BroughtModel) -> OwnClass:
    dataset, fold = problem.dataset, problem.fold(0)
    read = as_pandas_reads(brought.frame, brought.decimal)
    estimator = as_estimator(model, read, list(brought.feature_of), has_classes=bool(dataset.classes))
    vocabulary = vocabulary_of(estimator, list(read.columns))
    frame, errors = as_learnt(brought.frame, brought.decimal, vocabulary), []
    for form in chain([frame], other_forms(frame)):
        try:
            cells = Cells(estimator, dataset, form, brought.feature_of, vocabulary)
            own_class = OwnClass(estimator, dataset, cells, fold.training, problem.metric)
            break
        except InputError as error:
            errors.append(error)
    else:
        raise errors[0]
    held_out = cells.frame.iloc[fold.held_out_index]
    counts = {
        name: int((held_out[name].notna() & ~held_out[name].isin(known)).sum())
        for name, known in vocabulary.items()
        if name in held_out
    }
    if strange := [f"{counted(count, 'cell')} of {quoted(name)}" for name, count in counts.items() if count]:
        own_class.notes.append(f"Its encoders do not know the values of some held-out cells: {listing(strange)}.")
    if isinstance(estimator, Regressor):
        own_class.notes += [*estimator.booster.notes, *_check_feeding(problem, own_class)]
    return own_class


def _check_feeding(problem: Problem, own_class: OwnClass) -> list[str]:
    """A booster keeps neither what was a blank to it nor an offset. Its training rows show where one was used."""
    dataset, booster, rows = problem.dataset, own_class.estimator.booster, problem.fold(0).training_index
    rows, notes = rows[:: len(rows) // PROBE_ROWS + 1], []
    truth, cells = (
        as_outputs(dataset.target[rows], dataset.task, len(dataset.classes)),
        own_class.cells.frame.iloc[rows],
    )
    predicted = own_class.predict(cells)
    if booster.has_log_link:
        luck = 3 * (truth - predicted).std() / len(rows) ** 0.5
        if abs(truth.mean() - predicted.mean()) > OFF_THE_MEAN * abs(truth.mean()) + luck:
            raise InputError(
                f"Your model predicts {amount(predicted.mean())} on average where its training rows have "
                f"{amount(truth.mean())}. It seems to need an offset, such as an exposure, which no booster keeps. "
                f"{GIVE_SCORES}"
            )
        notes.append(f"No offset, such as an exposure, is applied to it. Was it fitted with one? {GIVE_SCORES}")
    if isinstance(booster, XgBoost) and np.isnan(booster.missing):
        markers = sorted({marker for feature in dataset.features for marker in feature.markers})
        for booster.missing in (*markers, 0.0):
            if np.mean((own_class.predict(cells) - truth) ** 2) < CLEARLY_BETTER * np.mean((predicted - truth) ** 2):
                raise InputError(
                    f"Your model seems to have taken {number_label(booster.missing)} for a blank, as with `missing` or "
                    f"a sparse matrix, but it does not say so itself. {GIVE_SCORES}"
                )
        booster.missing = np.nan
        if markers and booster.is_bare:
            notes.append(
                f"It gets {listing(list(map(number_label, markers)))} as a number: a booster does not say what was a "
                f"blank to it. Was it fitted with `missing`? {GIVE_SCORES}"
            )
    return notes


def _predicted(problem: Problem, model: OwnFitted, frame: pd.DataFrame, decimal: str | None) -> np.ndarray:
    cells = model.own_class.cells
    wanted = [name for name in cells.frame.columns if name in cells.feature_of]
    new = as_learnt(columns_in(frame, wanted), decimal, cells.vocabulary)
    return model.own_class.predict(cells.like_the_table(new))
