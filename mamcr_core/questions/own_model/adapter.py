"""The user's own fitted estimator or pipeline as a model. It is given cells as the user's table has them."""

import warnings
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from mamcr_core.data.columns.parse import parse_column
from mamcr_core.data.dataset import Dataset
from mamcr_core.data.table import fold
from mamcr_core.errors import InputError
from mamcr_core.evaluation.metrics import Metric, decide, roc_auc
from mamcr_core.evaluation.rows import Examples, Rows
from mamcr_core.models.base import ModelClass, Recipe
from mamcr_core.models.fitted import Model
from mamcr_core.questions.own_model.boosters import Regressor
from mamcr_core.questions.own_model.cells import Vocabulary
from mamcr_core.questions.own_model.inputs import GIVE_A_PIPELINE, Inputs, not_offered
from mamcr_core.questions.own_model.model_files import first_line
from mamcr_core.questions.own_model.spelling import GIVE_SCORES, key_of

PROBE_ROWS = 500
BEYOND_ANY_SPLIT = (-1e9, 1e9)
ROUNDING = (
    1e-3  # of the predictions' spread: least squares leaves a coefficient of nearly 0, which those values magnify
)


class Cells:
    """Turns feature values back into the estimator's input. `frame` has a row for each of the data set's."""

    def __init__(
        self, inputs: Inputs, dataset: Dataset, frame: pd.DataFrame, feature_of: dict[str, int], vocabulary: Vocabulary
    ) -> None:
        self.inputs, self.frame, self.vocabulary = inputs, frame[inputs.columns], vocabulary
        self._features, self.feature_of = dataset.features, feature_of
        self._example_of = [np.unique(column, return_index=True) for column in dataset.values.T]

    @property
    def unaudited(self) -> list[str]:
        return [name for name in self.frame.columns if name not in self.feature_of]

    def __call__(self, values: np.ndarray, constant: tuple[int, ...] = ()) -> Any:
        """Columns that are not features, and the `constant` features, hold one value throughout."""
        columns = {}
        for name, cells in self.frame.items():
            feature = self.feature_of.get(str(name))
            if feature is None or feature in constant:
                columns[name] = cells.take(np.full(len(values), cells.notna().argmax())).reset_index(drop=True)
                continue
            (distinct, example), wanted = self._example_of[feature], values[:, feature]
            place = np.searchsorted(distinct, wanted).clip(None, len(distinct) - 1)
            columns[name] = found = cells.take(example[place]).reset_index(drop=True)
            if (is_new := (distinct[place] != wanted) & ~(np.isnan(distinct[place]) & np.isnan(wanted))).any():
                if self._features[feature].is_category:
                    columns[name] = found.mask(is_new)
                elif pd.api.types.is_any_real_numeric_dtype(found) and name not in self.vocabulary:
                    columns[name] = found.astype(float).mask(is_new, wanted)
        return self.as_input(pd.DataFrame(columns))

    def like_the_table(self, new: pd.DataFrame) -> pd.DataFrame:
        """Other rows with the table's types, and with one of its own values where the model needs no cells."""
        columns = {}
        for name, cells in self.frame.items():
            found = new[name] if name in new else cells.take(np.full(len(new), cells.notna().argmax()))
            if isinstance(cells.dtype, pd.CategoricalDtype):
                found = found.astype(object).where(found.isin(cells.cat.categories)).astype(cells.dtype)
            elif pd.api.types.is_datetime64_any_dtype(cells) and not pd.api.types.is_datetime64_any_dtype(found):
                days = parse_column(found, self._features[self.feature_of[str(name)]].kind, ".", ()).values
                found = pd.Series(pd.to_datetime(days, unit="D").round("s"))
            columns[name] = found.reset_index(drop=True)
        return pd.DataFrame(columns)

    def as_input(self, frame: pd.DataFrame) -> Any:
        inputs = self.inputs.frame(frame)
        return inputs.to_numpy() if self.inputs.names is None else inputs


class OwnClass(ModelClass):
    """Fits copies of the user's estimator for LOFO. A pipeline cannot lose a column, so the column is made constant."""

    def __init__(self, estimator: Any, dataset: Dataset, cells: Cells, training: Examples, metric: Metric) -> None:
        self.estimator, self.cells, self.task = estimator, cells, dataset.task
        self.refittable = getattr(estimator, "best_estimator_", estimator)  # a search need not be repeated
        last = self.refittable.steps[-1][1] if hasattr(self.refittable, "steps") else self.refittable
        self.name = last.booster.name if isinstance(last, Regressor) else type(last).__name__
        self.notes = list(cells.inputs.notes)
        self.can_refit = not isinstance(estimator, Regressor)
        if not hasattr(estimator, "predict"):
            raise InputError(f"{self.name} is not a fitted model: it cannot predict. {GIVE_SCORES}")
        self._check_inputs()
        if hasattr(estimator, "classes_") == (dataset.task == "regression"):
            kind = "a classifier" if hasattr(estimator, "classes_") else "not a classifier"
            cure = "Set the task (--task) or a cut (--cut) to match it, or give a column of its scores (--scores)."
            raise InputError(f"Your model is {kind}, but the target's task is {dataset.task}. {cure}")
        self.labels = None if dataset.task == "regression" else self._match_labels(dataset, training)
        self.outcomes: np.ndarray | None = None  # (decisions, outputs)
        if metric.reads_probabilities and not hasattr(estimator, "predict_proba"):
            self.outcomes = self._outcomes_of_decisions(training)
            self.notes.append(
                "It gives no probabilities, so each decision stands for its outcomes in the training rows."
            )

    def fit(self, training: Examples, recipe: Recipe) -> Model:
        from sklearn.base import clone

        copy = clone(self.refittable)
        unseeded = [key for key, value in copy.get_params().items() if key.endswith("random_state") and value is None]
        copy.set_params(**dict.fromkeys(unseeded, recipe.seed))
        target = training.target if self.labels is None else self.labels[training.target]
        _guarded(copy.fit, self.cells(training.values, recipe.without), target)
        return OwnFitted(copy, self, recipe.without)

    def of_every_row(self) -> tuple[np.ndarray, np.ndarray | None]:
        """Its predictions and its own decisions, from each row's own cells."""
        predicted, inputs = self.predict(self.cells.frame), self.cells.as_input(self.cells.frame)
        if self.labels is None:
            return predicted, None
        decided = np.reshape(_guarded(self.estimator.predict, inputs), (-1, 1)) == self.labels
        return predicted, np.where(decided.any(1), decided.argmax(1), decide(predicted))

    def predict(self, cells: pd.DataFrame) -> np.ndarray:
        return self.as_ours(self.estimator, _outputs(self.estimator, self.cells.as_input(cells)))

    def as_ours(self, estimator: Any, outputs: np.ndarray) -> np.ndarray:
        if self.labels is None:
            return outputs
        by_code = outputs @ (np.asarray(estimator.classes_)[:, None] == self.labels)
        if len(self.labels) < outputs.shape[1]:  # the audit left out a class of too few rows
            by_code = (by_code + 1e-12) / (by_code + 1e-12).sum(1, keepdims=True)
        if self.outcomes is not None:
            return by_code @ self.outcomes
        return by_code[:, 1:] if self.task == "binary" else by_code

    def _outcomes_of_decisions(self, training: Examples) -> np.ndarray:
        tally = np.ones((training.n_classes,) * 2)
        np.add.at(tally, (decide(OwnFitted(self.estimator, self).predict(training)), training.target), training.weights)
        return (tally / tally.sum(1, keepdims=True))[:, -training.n_outputs :]

    def _check_inputs(self) -> None:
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
        """The estimator's label for each of our class codes."""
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
        pairs = ", ".join(f"{code} as {label}" for code, label in zip(theirs.tolist(), dataset.classes, strict=True))
        self.notes.append(f"Its classes are coded, and were read so: {pairs}.")
        return theirs


class OwnFitted(Model):
    def __init__(self, estimator: Any, own_class: OwnClass, constant: tuple[int, ...] = ()) -> None:
        self.estimator, self.own_class, self.constant = estimator, own_class, constant

    def predict(self, rows: Rows) -> np.ndarray:
        outputs = _outputs(self.estimator, self.own_class.cells(rows.values, self.constant))
        return self.own_class.as_ours(self.estimator, outputs)


def _outputs(estimator: Any, inputs: Any) -> np.ndarray:
    """A column for each of the estimator's classes, or one for a regressor."""
    if hasattr(estimator, "predict_proba"):
        found = np.asarray(_guarded(estimator.predict_proba, inputs), float)
        if found.ndim != 2 or not (found > -1e-6).all() or not np.allclose(found.sum(1), 1, atol=1e-3):
            raise InputError(
                f"What your model gives as probabilities does not add up to 1, or is negative. {GIVE_SCORES}"
            )
        return found
    predicted = np.reshape(_guarded(estimator.predict, inputs), (len(inputs), -1))
    return (predicted == estimator.classes_ if hasattr(estimator, "classes_") else predicted).astype(float)


def _guarded(method: Callable[..., Any], *arguments: Any) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return method(*arguments)
    except Exception as error:
        raise InputError(
            f"Your model fails on the table's rows: {first_line(error).rstrip('.')}. {GIVE_A_PIPELINE}"
        ) from error


def _label_key(label: Any) -> str | float:
    key = key_of(label)
    return fold(key) if isinstance(key, str) else key
