"""LIME: the mean absolute weight of a feature in the linear models fitted around single rows."""

from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from mamcr_core.catalogue.progress import LIME_ASKS
from mamcr_core.evaluation.rows import Examples, Rows
from mamcr_core.explainers.base import Explainer, Subject
from mamcr_core.explainers.draws import Draws
from mamcr_core.explainers.libraries import library_call
from mamcr_core.explainers.lime.surrogates import SAMPLES, Surrogates, bins_of

MOST_WEIGHTS = 3000  # rows x features x outputs: each row keeps a features x features matrix
FEWEST_SURROGATES, MOST_SURROGATES = 16, 200

_prepared: WeakKeyDictionary[Draws, tuple[Surrogates, np.ndarray]] = WeakKeyDictionary()


def explained_rows(draws: Draws) -> Examples:
    """Gives the held-out rows, or draws as many as can be afforded, in proportion to their weights."""
    rows, rng = draws.rows, draws.rng("lime rows")
    count = (
        int(np.clip(MOST_WEIGHTS // (draws.n_features * rows.n_outputs), FEWEST_SURROGATES, MOST_SURROGATES))
        // draws.folds
    )
    if len(rows) <= count:
        return rows
    return rows.take(*np.unique(rng.choice(len(rows), count, p=rows.weights / rows.weights.sum()), return_counts=True))


def native(subject: Subject) -> np.ndarray:
    """Gives each feature's mean absolute weight in the surrogates."""
    if subject.draws not in _prepared:
        rows = explained_rows(subject.draws)
        _prepared[subject.draws] = Surrogates(subject.draws, rows.values), rows.weights
    surrogates, row_weights = _prepared[subject.draws]
    return _mean_size(surrogates.weights(subject.model), row_weights)


def library(subject: Subject) -> np.ndarray:
    """Gives the same from the lime package's surrogates."""
    rows = explained_rows(subject.draws)
    return _mean_size(library_weights(subject, rows.values), rows.weights)


def library_weights(subject: Subject, explained: np.ndarray) -> np.ndarray:
    """Gives the package's weights, as (rows, features, outputs). A column it cannot cut goes in as our bins."""
    from lime.lime_tabular import LimeTabularExplainer

    training, rng = subject.draws.training, subject.draws.rng("lime")
    coded = {j: bins for j, bins in enumerate(bins_of(training)) if not bins.suits_package}
    labels = range(training.n_classes) if training.task == "multiclass" else [1]

    def encode(values: np.ndarray) -> np.ndarray:
        return np.column_stack([coded[j].of(column) if j in coded else column for j, column in enumerate(values.T)])

    def predict(row: np.ndarray, sample: np.ndarray) -> np.ndarray:
        values = sample.astype(float)
        for j, bins in coded.items():
            values[:, j] = bins.draw(sample[:, j].astype(int), rng)
        values[0] = row
        predicted = subject.model.predict(Rows(values, training.encoder))
        return np.hstack([1 - predicted, predicted]) if training.task == "binary" else predicted

    weights = np.zeros((*explained.shape, len(labels)))
    with library_call(subject) as seed:
        explainer = LimeTabularExplainer(
            encode(training.values),
            mode="regression" if subject.is_regression else "classification",
            categorical_features=list(coded),
            feature_selection="none",
            random_state=seed,
        )
        for row, encoded, found in zip(explained, encode(explained), weights, strict=True):
            by_label = explainer.explain_instance(encoded, partial(predict, row), labels, num_samples=SAMPLES).as_map()
            found[:] = np.transpose([[weight for _, weight in sorted(by_label[label])] for label in labels])
    return weights


def _mean_size(weights: np.ndarray, row_weights: np.ndarray) -> np.ndarray:
    return np.average(np.abs(weights).mean(2), axis=0, weights=row_weights)


LIME = Explainer("lime", "LIME", LIME_ASKS, native, library, "lime")
