"""From what the user brought to a model that gives its own predictions, or to a refusal that names the cause."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from threading import Event
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from mamcr_core.data.other_tables import columns_in
from mamcr_core.data.table import Table
from mamcr_core.errors import InputError, RunFailed
from mamcr_core.questions.own_model.adapter import Cells, OwnClass, OwnFitted
from mamcr_core.questions.own_model.boosters import Regressor, as_estimator
from mamcr_core.questions.own_model.cells import as_learnt, as_pandas_reads, other_forms, vocabulary_of
from mamcr_core.questions.own_model.inputs import inputs_of
from mamcr_core.questions.own_model.model_files import ModelFile
from mamcr_core.questions.own_model.spelling import GIVE_SCORES
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.execution.backends import Inline, Processes
from mamcr_core.text import counted, listing, quoted

Result = TypeVar("Result")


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
            raise InputError(
                f"The model crashed the process that ran it. Its file may be damaged: save it again. {GIVE_SCORES}"
            ) from error
        return result

    def predict(self, table: Table) -> np.ndarray:
        """(rows, outputs), from the cells of another table."""
        return self.ask(_predicted, table.frame, table.options.decimal)


def _asked(problem: Problem, brought: BroughtModel, task: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
    model = brought.model
    file = model if isinstance(model, ModelFile) else None
    try:
        own_class = _adapted(problem, file.load() if file else model, brought)
        if file:
            own_class.notes += filter(None, [file.version_note])
            # A booster's settings can name files and other machines, which fitting it would reach for.
            own_class.can_refit &= not file.holds_a_booster
        return task(problem, OwnFitted(own_class.estimator, own_class), *arguments)
    except InputError as error:
        raise InputError(f"{error} {file.version_cure if file else ''}".strip()) from error


def _adapted(problem: Problem, model: Any, brought: BroughtModel) -> OwnClass:
    dataset, fold = problem.dataset, problem.fold(0)
    estimator = as_estimator(model, has_classes=bool(dataset.classes))
    inputs = inputs_of(estimator, brought.frame, list(brought.feature_of))
    if isinstance(estimator, Regressor):
        estimator.find_categories(inputs.frame(as_pandas_reads(brought.frame, brought.decimal)))
    encoded = vocabulary_of(estimator, inputs)
    whole = {each.column for each in inputs.each if each.label is None}
    vocabulary = {name: labels for name, labels in inputs.labels.items() if name not in whole} | encoded
    frame, errors = as_learnt(brought.frame, brought.decimal, vocabulary), []
    for form in chain([frame], other_forms(frame)):
        try:
            cells = Cells(inputs, dataset, form, brought.feature_of, vocabulary)
            own_class = OwnClass(estimator, dataset, cells, fold.training, problem.metric)
            break
        except InputError as error:
            errors.append(error)
    else:
        raise errors[0]
    held_out = cells.frame.iloc[fold.held_out_index]
    counts = {
        name: int((held_out[name].notna() & ~held_out[name].isin(known)).sum())
        for name, known in encoded.items()
        if name in held_out
    }
    if strange := [f"{counted(count, 'cell')} of {quoted(name)}" for name, count in counts.items() if count]:
        own_class.notes.append(f"Its encoders do not know the values of some held-out cells: {listing(strange)}.")
    return own_class


def _predicted(problem: Problem, model: OwnFitted, frame: pd.DataFrame, decimal: str | None) -> np.ndarray:
    cells = model.own_class.cells
    wanted = [name for name in cells.frame.columns if name in cells.feature_of]
    new = as_learnt(columns_in(frame, wanted), decimal, cells.vocabulary)
    return model.own_class.predict(cells.like_the_table(new))
