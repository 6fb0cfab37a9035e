"""The least and greatest reliance of any good linear model of a normal population, by quadrature and an optimiser."""

from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, ndtr, ndtri
from scipy.stats import qmc

from mamcr_core.consensus.merge import merge

NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(24)
FEW_NODES, FEW_WEIGHTS = np.polynomial.hermite_e.hermegauss(6)
WEIGHTS, FEW_WEIGHTS = WEIGHTS / WEIGHTS.sum(), FEW_WEIGHTS / FEW_WEIGHTS.sum()


def blurred(logits: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Gives the mean probability where normal noise of this variance is added to the logits."""
    return expit(logits[..., None] + np.sqrt(variance.clip(0))[..., None] * FEW_NODES) @ FEW_WEIGHTS


@dataclass(frozen=True, eq=False)
class Population:
    """Normal features, and an outcome whose logit or mean is linear in them."""

    covariance: np.ndarray
    truth: np.ndarray
    is_logistic: bool  # or else a quantity, with noise of variance 1

    @classmethod
    def drawn(cls, seed: int, features: int = 6) -> "Population":
        """Draws a population. Correlations of either sign reach about 0.7, and the last feature has no effect."""
        rng = np.random.default_rng(seed)
        loadings = rng.normal(size=(features, 2)) * rng.uniform(0.4, 1.0)
        covariance = loadings @ loadings.T + np.eye(features)
        covariance /= np.sqrt(np.outer(np.diag(covariance), np.diag(covariance)))
        truth = np.append(rng.uniform(0.15, 1, features - 1) * rng.choice([-1, 1], features - 1), 0)
        return cls(covariance, truth * rng.uniform(0.9, 2) / np.sqrt(truth @ covariance @ truth), bool(seed % 2))

    def table(self, rows: int, seed: int) -> pd.DataFrame:
        rng = np.random.default_rng(seed)
        x = rng.multivariate_normal(0 * self.truth, self.covariance, rows)
        y = rng.binomial(1, expit(x @ self.truth)) if self.is_logistic else x @ self.truth + rng.normal(size=rows)
        return pd.DataFrame(x).add_prefix("x").assign(y=y)

    def loss(self, variance: np.ndarray, with_truth: np.ndarray) -> np.ndarray:
        """Gives the loss of a logit with this variance and this covariance with the true one, by Stein's lemma."""
        if not self.is_logistic:
            return 1 + self._signal + variance - 2 * with_truth
        return np.logaddexp(0, np.sqrt(variance)[..., None] * NODES) @ WEIGHTS - self._slope * with_truth

    def loss_of(self, slopes: np.ndarray) -> np.ndarray:
        return self.loss((slopes @ self.covariance * slopes).sum(-1), slopes @ self.covariance @ self.truth)

    def gap(self, slopes: np.ndarray) -> float:
        best = self.loss_of(self.truth)
        return float((self.loss_of(slopes) - best) / (self.loss_of(0 * slopes) - best))

    def importances(self, slopes: np.ndarray, explainer: str) -> np.ndarray:
        """Gives an explainer's exact importances for the model with these slopes."""
        with_model, with_truth = slopes * (self.covariance @ slopes), slopes * (self.covariance @ self.truth)
        # The model as it is, and then with each feature shuffled.
        variance = np.append(0, 2 * (slopes**2 - with_model)) + with_model.sum()
        shuffled = with_truth.sum() - np.append(0, with_truth)
        if explainer == "lofo":
            moved = self._refits + self._followed @ (slopes - self.truth)
            return self.loss_of(moved) - self.loss_of(slopes)
        if explainer in ("shap", "sage"):
            return self._shapley_values(slopes, explainer)
        if not self.is_logistic:
            losses = np.sqrt(self.loss(variance, shuffled))  # the mean absolute error is in proportion
        elif explainer == "dalex":
            losses = -self._auc(shuffled / np.sqrt(variance * self._signal))
        else:
            losses = self.loss(variance, shuffled)
        return losses[1:] - losses[0]

    def ends(self, explainers: tuple[str, ...], epsilon: float) -> np.ndarray:
        """Gives each feature's least and greatest θ at ε, as (features, 2).

        It optimises the mean of the explainers' shares, and then merges them as an audit does.
        """

        def raw(slopes: np.ndarray) -> np.ndarray:
            return np.array([self.importances(slopes, name) for name in explainers]).clip(0)

        def share(slopes: np.ndarray, feature: int, sign: int) -> float:
            values = raw(slopes)
            return -sign * float((values[:, feature] / values.sum(1).clip(1e-12)).mean())

        within = {"type": "ineq", "fun": lambda slopes: 1 - self.gap(slopes) / epsilon}
        found = [refit for refit in self._refits if self.gap(refit) <= epsilon]
        for feature, line in enumerate(np.linalg.inv(self.covariance)):
            step = line * np.sqrt(0.8 * epsilon * self._signal / line[feature])
            for sign, start in ((sign, self.truth + side * step) for sign in (-1, 1) for side in (-1, 1)):
                slopes = minimize(share, start, (feature, sign), "SLSQP", constraints=within, tol=1e-5).x
                if self.gap(slopes) <= 1.002 * epsilon:
                    found.append(slopes)
        theta = merge(np.array([raw(slopes) for slopes in found])).theta
        return np.column_stack([np.nanmin(theta, 0), np.nanmax(theta, 0)])

    def _shapley_values(self, slopes: np.ndarray, explainer: str) -> np.ndarray:
        """Gives SHAP's or SAGE's values. Absent features are drawn together, whatever the others are."""
        masks, shapley = self._coalitions
        present, absent = slopes * masks, slopes * ~masks
        known, unknown = ((each @ self.covariance * each).sum(1) for each in (present, absent))
        with_truth = present @ self.covariance @ self.truth
        if explainer == "shap":
            return (
                np.abs(blurred(self._rows @ present.T, unknown) @ shapley).mean(0)
                if self.is_logistic
                else np.abs(slopes)
            )
        if not self.is_logistic:
            return -self.loss(known, with_truth) @ shapley
        explained = with_truth / np.sqrt(known.clip(1e-30))
        predicted = blurred(np.sqrt(known)[:, None] * NODES, unknown[:, None]).clip(1e-12, 1 - 1e-12)
        true = blurred(explained[:, None] * NODES, (self._signal - explained**2)[:, None])
        return (true * np.log(predicted) + (1 - true) * np.log(1 - predicted)) @ WEIGHTS @ shapley

    def _auc(self, correlation: np.ndarray) -> np.ndarray:
        """Gives the AUC of a normal score that has this correlation with the true logit."""
        true = expit(np.sqrt(self._signal) * NODES) * WEIGHTS
        lead = correlation[:, None, None] * (NODES[:, None] - NODES)
        return 4 * ndtr(lead / np.sqrt(2 * (1 - correlation**2).clip(1e-9))[:, None, None]) @ (WEIGHTS - true) @ true

    @cached_property
    def _signal(self) -> float:
        return float(self.truth @ self.covariance @ self.truth)

    @cached_property
    def _slope(self) -> float:
        true = expit(np.sqrt(self._signal) * NODES)
        return float(true * (1 - true) @ WEIGHTS)

    @cached_property
    def _rows(self) -> np.ndarray:
        return ndtri(qmc.Sobol(len(self.truth), rng=0).random(256)) @ np.linalg.cholesky(self.covariance).T

    @cached_property
    def _coalitions(self) -> tuple[np.ndarray, np.ndarray]:
        d = len(self.truth)
        masks = (np.arange(2**d)[:, None] >> np.arange(d) & 1).astype(bool)
        by_others = np.array([1 / (d * comb(d - 1, others)) for others in range(d)])
        return masks, by_others[masks.sum(1, keepdims=True) - masks] * np.where(masks, 1, -1)

    @cached_property
    def _refits(self) -> np.ndarray:
        """Gives the best slopes without each feature."""
        masks = 1 - np.eye(len(self.truth))
        return masks * [minimize(lambda each, mask: self.loss_of(each * mask), self.truth, (mask,)).x for mask in masks]

    @cached_property
    def _followed(self) -> np.ndarray:
        """Gives for each feature the matrix that turns a move into the nearest one that leaves it alone."""
        true = expit(self._rows @ self.truth)
        inverse = np.linalg.inv(self._rows.T * true * (1 - true) @ self._rows if self.is_logistic else self.covariance)
        units = np.eye(len(inverse))
        return np.array([units - np.outer(line / line[j], units[j]) for j, line in enumerate(inverse)])
