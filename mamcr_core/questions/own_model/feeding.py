"""Checks that the user's model is fed as it was fitted. Where the model does not say, its training rows tell."""

from itertools import combinations

import numpy as np
import pandas as pd

from mamcr_core.catalogue import own_model as say
from mamcr_core.catalogue.own_model import GIVE_A_PIPELINE, GIVE_SCORES
from mamcr_core.errors import InputError
from mamcr_core.evaluation.rows import as_outputs
from mamcr_core.questions.own_model.adapter import OwnClass, OwnFitted
from mamcr_core.questions.own_model.boosters import Regressor, XgBoost
from mamcr_core.rashomon.problem import Problem
from mamcr_core.text import amount, number_label, quoted_listing

PROBE_ROWS = 2000
LOWER_LOSS, BETTER_RANKING = 0.99, 0.01  # a factor, and a rise in the rank correlation
OFF_THE_MEAN = 0.1  # a mean prediction that misses the mean outcome by this share, beyond luck, lacks an offset
MOST_SWAPS, SWAPS_IN_A_ROW = 300, 4


def try_model(problem: Problem, model: OwnFitted) -> tuple[str, ...]:
    """Refuses a model that cannot give its own predictions here, and gives notes on what cannot be checked."""
    check_model(problem, model)
    check_order(problem, model.own_class)
    return tuple(check_booster(problem, model.own_class))


def check_model(problem: Problem, model: OwnFitted) -> tuple[np.ndarray, np.ndarray | None]:
    """Gives the model's predictions and decisions for every row, and refuses it unless all are finite."""
    predicted, decided = model.own_class.of_every_row()
    if not np.isfinite(predicted).all() or predicted.shape[1] != problem.preprocessing.outputs:
        raise InputError(f"Your model must give one finite prediction for each row. {GIVE_A_PIPELINE}")
    return predicted, decided


class _Trial:
    """The model's predictions on some of its training rows."""

    def __init__(self, problem: Problem, own_class: OwnClass) -> None:
        dataset, rows = problem.dataset, problem.fold(0).training_index
        rows = rows[:: len(rows) // PROBE_ROWS + 1]
        self.truth = as_outputs(dataset.target[rows], dataset.task, len(dataset.classes))
        self.cells = own_class.cells.frame.iloc[rows]
        self.predicted = own_class.predict(self.cells)

    def is_beaten_by(self, other: np.ndarray) -> bool:
        """Tells whether other predictions both fit and rank these rows better.

        A lower loss alone proves nothing: whatever lowers the chances helps a model that was fitted with weights.
        """
        return (
            self.loss(other) < LOWER_LOSS * self.loss(self.predicted)
            and self._ranking(other) > self._ranking(self.predicted) + BETTER_RANKING
        )

    def loss(self, predicted: np.ndarray) -> float:
        return float(np.mean((predicted - self.truth) ** 2))

    def _ranking(self, predicted: np.ndarray) -> float:
        """Gives the mean rank correlation with the truth. For a class it rises and falls with the AUC."""
        with np.errstate(all="ignore"):
            return float(pd.DataFrame(predicted).rank().corrwith(pd.DataFrame(self.truth).rank()).fillna(0).mean())


def check_order(problem: Problem, own_class: OwnClass) -> None:
    """Refuses a model without names for its columns, if it fits its own training rows better in another order."""
    if own_class.cells.inputs.names is not None:
        return
    trial = _Trial(problem, own_class)
    columns = order = list(trial.cells.columns)
    pairs = sorted(combinations(range(len(columns)), 2), key=lambda pair: pair[1] - pair[0])[:MOST_SWAPS]

    def predicted(order: list[str]) -> np.ndarray:
        return own_class.predict(trial.cells[order].set_axis(columns, axis=1))

    def loss(order: list[str]) -> float:
        try:
            return trial.loss(predicted(order))
        except InputError:  # it cannot take one column in another's place
            return np.inf

    for _ in range(SWAPS_IN_A_ROW):
        swapped = ([order[{a: b, b: a}.get(place, place)] for place in range(len(order))] for a, b in pairs)
        if (best := min([order, *swapped], key=loss)) is order:
            break
        order = best
    if trial.is_beaten_by(predicted(order)):
        raise InputError(
            "Your model has no names for its columns, and fits its training rows better in another order than the "
            f"table's, such as {quoted_listing(order, 12)}. "
            "Put the table's columns in the order in which it was fitted."
        )


def check_booster(problem: Problem, own_class: OwnClass) -> list[str]:
    """Refuses a booster that was fitted with an offset or another blank, and gives notes where that cannot be told."""
    if not isinstance(own_class.estimator, Regressor):
        return []
    booster, trial = own_class.estimator.booster, _Trial(problem, own_class)
    notes = list(booster.notes)
    if booster.has_log_link:
        truth, predicted = trial.truth, trial.predicted
        luck = 3 * (truth - predicted).std() / len(truth) ** 0.5
        if abs(truth.mean() - predicted.mean()) > OFF_THE_MEAN * abs(truth.mean()) + luck:
            raise InputError(
                f"Your model predicts {amount(predicted.mean())} on average where its training rows have "
                f"{amount(truth.mean())}. It seems to need an offset, such as an exposure, which no booster keeps. "
                f"{GIVE_SCORES}"
            )
        notes.append(say.NO_OFFSET)
    if isinstance(booster, XgBoost) and np.isnan(booster.missing):
        markers = sorted({marker for feature in problem.dataset.features for marker in feature.markers})
        for booster.missing in (*markers, 0.0):
            if trial.is_beaten_by(own_class.predict(trial.cells)):
                raise InputError(
                    f"Your model seems to have taken {number_label(booster.missing)} for a blank, as with `missing` or "
                    f"a sparse matrix, but it does not say so itself. {GIVE_SCORES}"
                )
        booster.missing = np.nan
        if markers and booster.is_bare:
            notes.append(say.markers_as_numbers(markers))
    return notes
