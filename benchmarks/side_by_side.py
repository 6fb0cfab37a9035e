"""Our explainers and the four libraries on the same models and rows: CPU time, and error against a very long run."""

import time
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr
from dataclasses import dataclass, replace
from io import StringIO
from typing import Any

import dalex
import lofo
import numpy as np
import pandas as pd
import sage
import shap
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from mamcr_core.explainers.base import Subject
from mamcr_core.explainers.draws import Draws
from mamcr_core.explainers.libraries import every_row
from mamcr_core.explainers.registry import explain

METHODS = ("lofo", "dalex", "shap", "sage")
SHAP_ROWS = 1000  # shap has no default, and all of Adult's held-out rows would take it twelve times as long
SAGE_BACKGROUND = 128  # sage has no default; its README uses this


class LongDraws(Draws):
    most_background = 2048
    most_rounds = 8
    enough_rows = 100_000
    swaps_a_row = 400
    swaps_a_feature = 500_000


@dataclass(frozen=True)
class Side:
    seconds: float
    error: float  # root mean square over the features, as a share of the largest true value


def timed(function: Callable[[], Any]) -> tuple[Any, float]:
    started = time.process_time()
    return function(), time.process_time() - started


class Libraries:
    """Each package at its defaults, on scikit-learn's own estimator."""

    def __init__(self, subject: Subject, seed: int) -> None:
        self.subject, self.seed, self.encoder = subject, seed, subject.training.encoder
        self.estimator = getattr(subject.model, "estimator", None)
        if self.estimator is None:
            self.estimator = _converged(subject).fit(subject.training.design, subject.training.target)
        self.values, self.target = every_row(subject.held_out)
        self.background = np.random.default_rng(seed).permutation(subject.draws.training.values)
        self.encode = self.encoder.encode
        if len(self.encoder.columns) == len(self.encoder.features):  # nothing to one-hot, so spare them the encoding
            self.values, self.background = self.encode(self.values), self.encode(self.background)
            self.encode = np.asarray

    def predict(self, values: Any) -> np.ndarray:
        return self.estimator.predict_proba(self.encode(np.asarray(values, float)))[:, 1]

    def lofo(self, estimator: Any = None) -> np.ndarray:
        training, names = self.subject.training, [f"x{j}" for j in range(len(self.encoder.features))]
        blocks = {name: training.design[:, self.encoder.owner == j] for j, name in enumerate(names)}
        singles = {name: block[:, 0] for name, block in blocks.items() if block.shape[1] == 1}
        groups = {name: block for name, block in blocks.items() if name not in singles}
        dataset = lofo.Dataset(
            pd.DataFrame(singles).assign(y=training.target), "y", list(singles), feature_groups=groups
        )
        if estimator is None:
            linear = isinstance(self.estimator, LogisticRegression)
            estimator = LogisticRegression(C=self.estimator.C) if linear else clone(self.estimator)
        with redirect_stderr(StringIO()):
            result = lofo.LOFOImportance(dataset, "accuracy", model=estimator).get_importance()
        return result.set_index("feature").loc[names, "importance_mean"].to_numpy()

    def dalex(self) -> np.ndarray:
        frame = pd.DataFrame(self.values).add_prefix("x")
        explainer = dalex.Explainer(
            self.estimator, frame, self.target, predict_function=lambda _, rows: self.predict(rows), verbose=False
        )
        parts = explainer.model_parts(type="difference", random_state=self.seed).result
        return parts.set_index("variable").loc[frame.columns, "dropout_loss"].to_numpy()

    def shap(self, rows: int = SHAP_ROWS) -> np.ndarray:
        explained = np.random.default_rng(self.seed).permutation(self.values)[:rows]
        with redirect_stderr(StringIO()):
            values = shap.Explainer(self.predict, self.background, seed=self.seed)(explained, silent=True).values
        return np.abs(values).mean(0)

    def sage(self) -> np.ndarray:
        imputer = sage.MarginalImputer(self.predict, self.background[:SAGE_BACKGROUND])
        estimator = sage.PermutationEstimator(imputer, "cross entropy", random_state=self.seed)
        return estimator(self.values, self.target, bar=False).values


def _converged(subject: Subject) -> LogisticRegression:
    return LogisticRegression(C=subject.recipe.settings["C"], solver="newton-cholesky", tol=1e-8)


def _converged_lofo(subject: Subject) -> np.ndarray:
    training, held_out = subject.training, subject.held_out

    def score(*without: int) -> float:
        columns = training.encoder.columns_without(without)
        fitted = _converged(subject).fit(training.design[:, columns].astype(float), training.target)
        return fitted.score(held_out.design[:, columns], held_out.target, held_out.weights)

    return score() - np.array([score(j) for j in range(subject.draws.n_features)])


def true_values(subject: Subject) -> dict[str, np.ndarray]:
    """Exact where every coalition and the whole background are affordable; otherwise from a very long run."""
    long = replace(subject, draws=LongDraws(subject.draws.training, subject.held_out, budget=4 * 10**9, seed=12345))
    return {name: explain(long, name) for name in METHODS[1:]}


def error(estimate: np.ndarray, truth: np.ndarray) -> float:
    return float(np.sqrt(np.mean((estimate - truth) ** 2)) / max(np.abs(truth).max(), 1e-12))


def compare(subject: Subject, seed: int) -> dict[str, tuple[Side, Side]]:
    """(ours, theirs) for each method alone, and for "together": Dalex, SHAP and SAGE with their passes shared."""
    with warnings.catch_warnings(action="ignore"):
        libraries, truths = Libraries(subject, seed), true_values(subject)
        libraries.shap(rows=2)  # compiled code is warm on both sides
        for name in METHODS[1:]:
            explain(replace(subject), name)
        results = {}
        for name in METHODS:
            ours, our_seconds = timed(lambda name=name: explain(replace(subject), name))
            theirs, their_seconds = timed(getattr(libraries, name))
            if name != "lofo":
                errors = error(ours, truths[name]), error(theirs, truths[name])
            elif isinstance(libraries.estimator, LogisticRegression):
                errors = error(ours, _converged_lofo(subject)), error(theirs, libraries.lofo(_converged(subject)))
            else:
                errors = 0.0, 0.0  # both call scikit-learn's own fit, which is the definition
            results[name] = (Side(our_seconds, errors[0]), Side(their_seconds, errors[1]))
    shared = replace(subject)
    seconds = timed(lambda: [explain(shared, name) for name in METHODS[1:]])[1]
    ours_each, theirs_each = zip(*(results[name] for name in METHODS[1:]), strict=True)
    results["together"] = (
        Side(seconds, max(side.error for side in ours_each)),
        Side(sum(side.seconds for side in theirs_each), max(side.error for side in theirs_each)),
    )
    return results
