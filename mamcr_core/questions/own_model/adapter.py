"""Turns what the user brought into a `Model` that gives its own predictions, or refuses it and names the cause."""

import warnings
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from itertools import chain, product
from threading import Event, Timer
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from mamcr_core.catalogue import own_model as say
from mamcr_core.catalogue.own_model import GIVE_A_PIPELINE, GIVE_SCORES
from mamcr_core.data.dataset import Dataset
from mamcr_core.data.other_tables import columns_in
from mamcr_core.data.table import Table, fold
from mamcr_core.errors import InputError, RunFailed
from mamcr_core.evaluation.metrics import Metric, decide, roc_auc
from mamcr_core.evaluation.rows import Examples, FoldRows, Rows
from mamcr_core.models.base import ModelClass, Recipe
from mamcr_core.models.fitted import Model
from mamcr_core.questions.own_model.boosters import Regressor, as_estimator
from mamcr_core.questions.own_model.cells import Cells, as_learnt, as_pandas_reads, other_forms, vocabulary_of
from mamcr_core.questions.own_model.inputs import inputs_of, key_of, not_offered
from mamcr_core.questions.own_model.model_files import ModelFile, first_line
from mamcr_core.questions.own_model.predictors import PlainClassifier, PlainRegressor, Predictor, as_plain_estimator
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.execution.backends import Processes

PROBE_ROWS = 500
IDLE_SECONDS = 20
BEYOND_ANY_SPLIT = (-1e9, 1e9)
# A share of the predictions' spread. Least squares leaves a coefficient of nearly 0, which those values magnify.
ROUNDING = 1e-3
Result = TypeVar("Result")


class OwnClass(ModelClass):
    """The user's estimator as a model class. It checks the estimator against the table, and fits copies for LOFO."""

    def __init__(self, estimator: Any, dataset: Dataset, cells: Cells, fold: FoldRows, metric: Metric) -> None:
        if isinstance(estimator, Predictor):
            is_training = np.isin(np.arange(len(dataset.target)), fold.training_index)
            inputs = cells.as_input(cells.frame)
            estimator = _guarded(as_plain_estimator, estimator, inputs, is_training, dataset.target, dataset.classes)
        self.estimator, self.cells, self.task, training = estimator, cells, dataset.task, fold.training
        self.refittable = getattr(estimator, "best_estimator_", estimator)  # a search need not be repeated
        last = self.refittable.steps[-1][1] if hasattr(self.refittable, "steps") else self.refittable
        self.name = last.booster.name if isinstance(last, Regressor) else type(last).__name__
        self.notes = list(cells.inputs.notes)
        self.can_refit = not isinstance(estimator, Regressor | PlainRegressor)
        if isinstance(estimator, PlainRegressor):
            self.name, self.notes = estimator.predictor.name, self.notes + estimator.notes
        if not hasattr(estimator, "predict"):
            raise InputError(f"{self.name} is not a fitted model: it cannot predict. {GIVE_SCORES}")
        self._check_inputs()
        if _has_classes(estimator) == (dataset.task == "regression"):
            raise InputError(
                f"Your model is {'a' if _has_classes(estimator) else 'not a'} classifier, but the target's task "
                f"is {dataset.task}. Set the task (--task) or a cut (--cut) to match it. Or give a function "
                "that returns its predictions, or a column of its scores (--scores)."
            )
        self.labels = None if dataset.task == "regression" else self._match_labels(dataset, training)
        self.outcomes: np.ndarray | None = None  # (decisions, outputs)
        if metric.reads_probabilities and not hasattr(estimator, "predict_proba"):
            self.outcomes = self._outcomes_of_decisions(training)
            self.notes.append(say.NO_PROBABILITIES)

    def fit(self, training: Examples, recipe: Recipe) -> Model:
        """Fits a copy of the estimator. A pipeline cannot lose a column, so one that is left out is made constant."""
        from sklearn.base import clone

        copy = clone(self.refittable)
        unseeded = [key for key, value in copy.get_params().items() if key.endswith("random_state") and value is None]
        copy.set_params(**dict.fromkeys(unseeded, recipe.seed))
        target = training.target if self.labels is None else self.labels[training.target]
        _guarded(copy.fit, self.cells(training.values, recipe.without), target)
        return OwnFitted(copy, self, recipe.without)

    def of_every_row(self) -> tuple[np.ndarray, np.ndarray | None]:
        """Gives the estimator's predictions, and a classifier's own decisions, from each row's own cells."""
        predicted, inputs = self.predict(self.cells.frame), self.cells.as_input(self.cells.frame)
        if self.labels is None or isinstance(self.estimator, PlainClassifier):
            return predicted, None
        decided = np.reshape(_guarded(self.estimator.predict, inputs), (-1, 1)) == self.labels
        return predicted, np.where(decided.any(1), decided.argmax(1), decide(predicted))

    def predict(self, cells: pd.DataFrame) -> np.ndarray:
        """Predicts from the table's cells, as (rows, outputs)."""
        return self.as_ours(self.estimator, _outputs(self.estimator, self.cells.as_input(cells)))

    def as_ours(self, estimator: Any, outputs: np.ndarray) -> np.ndarray:
        """Turns an estimator's outputs into ours: by our class codes, and only the positive one of two."""
        if self.labels is None:
            return outputs
        by_code = outputs @ (np.asarray(estimator.classes_)[:, None] == self.labels)
        if len(self.labels) < outputs.shape[1]:  # the audit left out a class of too few rows
            by_code = (by_code + 1e-12) / (by_code + 1e-12).sum(1, keepdims=True)
        if self.outcomes is not None:
            return by_code @ self.outcomes
        return by_code[:, 1:] if self.task == "binary" else by_code

    def _outcomes_of_decisions(self, training: Examples) -> np.ndarray:
        """Gives the share of each outcome among the training rows with each decision, with add-one smoothing."""
        tally = np.ones((training.n_classes,) * 2)
        np.add.at(tally, (decide(OwnFitted(self.estimator, self).predict(training)), training.target), training.weights)
        return (tally / tally.sum(1, keepdims=True))[:, -training.n_outputs :]

    def _check_inputs(self) -> None:
        """Refuses an estimator whose predictions depend on an input that the audit cannot vary."""
        probe = self.cells.frame.head(PROBE_ROWS)
        inputs = self.cells.as_input(probe)
        before = _outputs(self.estimator, inputs)
        # A model learns nothing from a dummy that is always 0. One that it relies on is a column of the user's making.
        for name, value in product(self.cells.inputs.unseen, BEYOND_ANY_SPLIT):
            after = _outputs(self.estimator, inputs.assign(**{name: value}))
            if not np.allclose(before, after, atol=ROUNDING * before.std(0).max()):
                raise not_offered([name])
        for name in self.cells.unaudited:
            shuffled = probe.assign(**{name: probe[name].array[::-1]})
            if not np.allclose(before, _outputs(self.estimator, self.cells.as_input(shuffled))):
                raise InputError(
                    f"Your model relies on {name!r}, which the audit left out. "
                    "Make it a feature: keep it (--keep), and do not ignore it."
                )

    def _match_labels(self, dataset: Dataset, training: Examples) -> np.ndarray:
        """Finds the estimator's label for each of our class codes: by name, or else by which fits the training rows."""
        theirs = np.asarray(self.estimator.classes_)
        position = {_label_key(label): i for i, label in enumerate(theirs.tolist())}
        if (len(theirs) == len(dataset.classes) or dataset.has_lost_classes) and all(
            _label_key(label) in position for label in dataset.classes
        ):
            return theirs[[position[_label_key(label)] for label in dataset.classes]]
        if len(theirs) != len(dataset.classes) or theirs.tolist() != list(range(len(theirs))):
            raise InputError(
                f"Your model's classes {theirs.tolist()} are not the target's, {list(dataset.classes)}. Write the "
                "target in its labels, or make the same classes with --positive or --cut."
            )
        rows = training.take(np.arange(0, len(training), -(-len(training) // (10 * PROBE_ROWS))))
        if dataset.task == "multiclass":
            from scipy.optimize import linear_sum_assignment

            means = np.eye(len(theirs))[rows.target].T @ _outputs(self.estimator, self.cells(rows.values))
            theirs = theirs[linear_sum_assignment(means / np.maximum(means.sum(0), 1e-9), maximize=True)[1]]
        else:
            second = _outputs(self.estimator, self.cells(rows.values))[:, 1:]
            theirs = theirs if roc_auc(rows.target, second, rows.weights) >= 0.5 else theirs[::-1]
        self.notes.append(say.coded_classes(dict(zip(theirs.tolist(), dataset.classes, strict=True))))
        return theirs


class OwnFitted(Model):
    """The user's fitted estimator, or a copy of it, as a model that explainers can ask."""

    def __init__(self, estimator: Any, own_class: OwnClass, constant: tuple[int, ...] = ()) -> None:
        self.estimator, self.own_class, self.constant = estimator, own_class, constant

    def predict(self, rows: Rows) -> np.ndarray:
        outputs = _outputs(self.estimator, self.own_class.cells(rows.values, self.constant))
        return self.own_class.as_ours(self.estimator, outputs)


def _outputs(estimator: Any, inputs: Any) -> np.ndarray:
    """Asks an estimator, and gives a column for each of its classes, or one for a regressor."""
    if hasattr(estimator, "predict_proba"):
        found = np.asarray(_guarded(estimator.predict_proba, inputs), float)
        if found.ndim != 2 or not (found > -1e-6).all() or not np.allclose(found.sum(1), 1, atol=1e-3):
            raise InputError(
                f"What your model gives as probabilities does not add up to 1, or is negative. {GIVE_SCORES}"
            )
        return found
    predicted = np.reshape(_guarded(estimator.predict, inputs), (len(inputs), -1))
    return (predicted == estimator.classes_ if _has_classes(estimator) else predicted).astype(float)


def _has_classes(estimator: Any) -> bool:
    return len(getattr(estimator, "classes_", ())) > 0  # CatBoost's regressor has an empty list


def _guarded(method: Callable[..., Any], *arguments: Any) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return method(*arguments)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"Your model fails on the table's rows: {first_line(error).rstrip('.')}. {GIVE_A_PIPELINE}"
        ) from error


def _label_key(label: Any) -> str | float:
    key = key_of(label)
    return fold(key) if isinstance(key, str) else key


@dataclass(frozen=True, eq=False)
class BroughtModel:
    """The user's model or its file, with the cells that it is fed."""

    model: Any
    problem: Problem  # with the rows that it never saw as the only ones held out
    frame: pd.DataFrame  # the table's cells other than the target's, in a row for each of the data set's
    decimal: str | None  # None where the cells are not text
    feature_of: dict[str, int]
    notes: tuple[str, ...] = ()  # from the checks that it has passed
    idle: list[tuple[Processes, Timer]] = field(default_factory=list)

    def ask(self, task: Callable[..., Result], *arguments: Any, cancel: Event | None = None) -> Result:
        """Gives `task(problem, model, *arguments)`. A file's model runs in a process of its own, in case it crashes."""
        if not isinstance(self.model, ModelFile):
            return _asked(self.problem, self, task, arguments)
        try:
            process, timer = self.idle.pop()
            timer.cancel()
        except IndexError:
            process = Processes(self.problem, 1)
        with ExitStack() as unless_it_ends_well:
            unless_it_ends_well.callback(process.close)
            try:
                ((_, result),) = process.run([(_asked, (replace(self, idle=[]), task, arguments))], cancel or Event())
            except RunFailed as error:
                raise InputError(
                    f"The model crashed the process that ran it. Its file may be damaged: save it again. {GIVE_SCORES}"
                ) from error
            unless_it_ends_well.pop_all()
        _keep_for_a_while(process, self.idle)
        return result

    def predict(self, table: Table) -> np.ndarray:
        """Predicts from the cells of another table, as (rows, outputs)."""
        return self.ask(_predicted, table.frame, table.options.decimal)


def _keep_for_a_while(process: Processes, idle: list[tuple[Processes, Timer]]) -> None:
    """Lists a process as idle, and ends it unless it is taken soon. It is slow to start, and questions come in runs."""

    def end() -> None:
        with suppress(ValueError):  # it was taken just now
            idle.remove((process, timer))
            process.close()

    timer = Timer(IDLE_SECONDS, end)
    timer.daemon = True
    idle.append((process, timer))
    timer.start()


def _asked(problem: Problem, brought: BroughtModel, task: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
    model = brought.model
    file = model if isinstance(model, ModelFile) else None
    try:
        own_class = _adapted(problem, file.load(has_classes=bool(problem.dataset.classes)) if file else model, brought)
        if file:
            own_class.notes += filter(None, [file.version_note])
            own_class.can_refit &= file.can_be_refitted
        own_class.notes += brought.notes
        return task(problem, OwnFitted(own_class.estimator, own_class), *arguments)
    except InputError as error:
        raise InputError(f"{error} {file.version_cure if file else ''}".strip()) from error


def _adapted(problem: Problem, model: Any, brought: BroughtModel) -> OwnClass:
    """Feeds a model the table's cells in the first form that it accepts, and notes the labels that it does not know."""
    dataset, fold = problem.dataset, problem.fold(0)
    if callable(model) and not hasattr(model, "predict"):
        model = Predictor(getattr(model, "__name__", type(model).__name__).replace("<lambda>", "function"), model)
    estimator = as_estimator(model, has_classes=bool(dataset.classes))
    inputs = inputs_of(estimator, brought.frame, list(brought.feature_of))
    if isinstance(estimator, Regressor):
        estimator.find_categories(inputs.frame(as_pandas_reads(brought.frame, brought.decimal)))
    encoded = vocabulary_of(estimator, inputs)
    whole = {each.column for each in inputs.each if each.label is None}
    vocabulary = {name: labels for name, labels in inputs.labels.items() if name not in whole} | encoded
    texts = estimator.texts if isinstance(estimator, Predictor) else ()
    texts = [each.column for name, each in zip(inputs.names or (), inputs.each, strict=False) if name in texts]
    frame, errors = as_learnt(brought.frame, brought.decimal, vocabulary, texts), []
    for form in chain([frame], other_forms(frame)):
        try:
            cells = Cells(inputs, dataset, form, brought.feature_of, vocabulary, texts)
            own_class = OwnClass(estimator, dataset, cells, fold, problem.metric)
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
    if strange := {name: count for name, count in counts.items() if count}:
        own_class.notes.append(say.unknown_cells(strange))
    return own_class


def _predicted(problem: Problem, model: OwnFitted, frame: pd.DataFrame, decimal: str | None) -> np.ndarray:
    cells = model.own_class.cells
    wanted = [name for name in cells.frame.columns if name in cells.feature_of]
    new = as_learnt(columns_in(frame, wanted), decimal, cells.vocabulary, cells.texts)
    return model.own_class.predict(cells.like_the_table(new))
