"""Seeded populations whose true costs are known: the best possible skill or R², with and without each feature."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import entr, expit, ndtri

EPSILON = 0.05
POPULATION = 10_000
KINDS = list(product(("linear", "curved", "interacting"), ("rows", "entities", "time"), ("binary", "regression")))
FEATURES = ("strong", "second", "clear", "over", "under")
_NODES = ndtri((np.arange(24) + 0.5) / 24)
_NODES /= _NODES.std()
_LOGITS = np.linspace(-20, 20, 801)
_CURVES: tuple[Callable[[np.ndarray], np.ndarray], ...] = (
    lambda x: (np.abs(x) - 0.8) / 0.6,
    lambda x: np.tanh(2 * x) / 0.8,
    lambda x: np.sin(2 * x) / 0.7,
    lambda x: (np.maximum(x, 0) - 0.4) / 0.6,
)


@dataclass(frozen=True)
class Planted:
    frame: pd.DataFrame
    costs: dict[str, float]
    kind: tuple[str, str, str]
    units: int  # independent rows or entities; 0 for a series


class _Truth:
    """A hidden term stands for what entities or stretches of time share. No model can know it."""

    def __init__(self, shape: str, task: str, hidden: float, rng: np.random.Generator) -> None:
        self.shape, self.task, self.hidden = shape, task, hidden
        self.sizes = np.array([rng.uniform(1.0, 2.0), rng.uniform(0.6, 1.0), 0.6, 0.4, 0.35])
        self.curves = [_CURVES[k] for k in rng.integers(len(_CURVES), size=len(FEATURES))]
        self.switched = np.array([False, True, *rng.permutation([True, False, False])])
        self.chances = expit(_LOGITS[:, None] + hidden * _NODES).mean(1)
        self.intercept = rng.choice([0, 0, -2.5]) if task == "binary" else 0.0

    def signal(self, x: np.ndarray) -> np.ndarray:
        terms = np.array([f(column) for f, column in zip(self.curves, x, strict=True)]) if self.shape == "curved" else x
        if self.shape == "interacting":  # two features act one way or the other as the first says, and not at all alone
            terms = terms * np.where(self.switched[:, None], np.sign(x[0]), 1)
        return self.intercept + self.sizes @ terms

    def expected(self, x: np.ndarray) -> np.ndarray:
        if self.task == "regression":
            return self.signal(x)
        return np.interp(self.signal(x), _LOGITS, self.chances)

    def costs(self, x: np.ndarray) -> np.ndarray:
        def gain(best: np.ndarray) -> float:
            if self.task == "regression":
                return float(best.var())
            return float(entr([best.mean(), 1 - best.mean()]).sum() - entr([best, 1 - best]).sum(0).mean())

        costs = []
        for j in range(len(x)):
            # With and without it at the same nodes, so that the population's own noise cancels.
            best = np.array([self.expected(np.where(np.arange(len(x))[:, None] == j, node, x)) for node in _NODES])
            costs.append(1 - gain(best.mean(0)) / gain(best.ravel()))
        return np.array(costs)


def planted(seed: int) -> Planted:
    rng = np.random.default_rng(seed)
    shape, structure, task = kind = KINDS[seed % len(KINDS)]
    truth = _Truth(shape, task, 0.0 if structure == "rows" else 1.0, rng)
    wanted = EPSILON * np.array([rng.uniform(2, 4), rng.uniform(1, 1.2), rng.uniform(0.8, 1)])
    population = rng.normal(size=(len(FEATURES), POPULATION))
    for _ in range(4):
        truth.sizes[2:] *= np.sqrt(wanted / truth.costs(population[:, : POPULATION // 5])[2:])

    units = rows = round(300 * 33 ** rng.random())
    x = rng.normal(size=(len(FEATURES) + 3, rows))  # the features, two of noise, and the hidden term
    more: dict[str, object] = {"noise_kind": rng.choice(list("abcde"), rows)}
    if structure == "entities":
        units = max(rows // int(rng.integers(3, 11)), 30)
        whose = rng.integers(units, size=rows)
        fixed = np.append(rng.random(len(FEATURES)) < 0.5, [True, False, True])
        x[fixed] = rng.normal(size=(fixed.sum(), units))[:, whose]
        more["patient_id"] = 1000 + whose
    elif structure == "time":
        units, memory = 0, rng.uniform(0.6, 0.95)
        x = lfilter([(1 - memory**2) ** 0.5], [1, -memory], np.hstack([rng.normal(size=(len(x), 200)), x]))[:, 200:]
        more["day"] = pd.date_range("1995-01-01", periods=rows)
    outcome = truth.signal(x[: len(FEATURES)]) + truth.hidden * x[-1] + rng.logistic(size=rows)
    frame = pd.DataFrame(x[:-1].T, columns=[*FEATURES, "noise_1", "noise_2"]).assign(**more)
    costs = dict(zip(FEATURES, truth.costs(population).tolist(), strict=True))
    return Planted(frame.assign(y=outcome if task == "regression" else (outcome > 0).astype(int)), costs, kind, units)
