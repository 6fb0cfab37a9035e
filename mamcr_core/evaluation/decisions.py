"""Decisions at one rate. A model that only shrank its scores would otherwise seem to treat groups more alike."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.data.dataset import Dataset
from mamcr_core.errors import InputError
from mamcr_core.text import quoted, quoted_listing

SIDES = ("high", "low")


@dataclass(frozen=True)
class Cutoff:
    """The rows that a model ranks best get the favourable decision."""

    outcome: str  # in words
    code: int | None  # of the favourable class; None for a quantity
    output: int
    sign: int
    rate: float

    def decisions(self, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """1 for favourable and 0 for not. Rows that tie at the edge share what is left, as if by lot."""
        return _best_share(self.sign * predicted[:, self.output], weights, self.rate)

    def outcomes(self, dataset: Dataset) -> np.ndarray:
        """The same for what really happened."""
        if self.code is None:
            return self.decisions(dataset.target[:, None], dataset.row_weights)
        return (dataset.target == self.code).astype(float)


def cutoff_of(dataset: Dataset, favourable: str | None, rate: float | None) -> Cutoff:
    choices = dataset.classes or SIDES
    usual = 1 if dataset.task == "binary" else int(np.bincount(dataset.target).argmax()) if dataset.classes else 0
    code = usual if favourable is None else place_among(choices, favourable, "The favourable outcome")
    if not dataset.classes:
        return Cutoff(f"a {SIDES[code]} {dataset.target_name}", None, 0, -1 if code else 1, rate or 0.5)
    share = float(np.average(dataset.target == code, weights=dataset.row_weights))
    output, sign = (code, 1) if dataset.task == "multiclass" else (0, 1 if code else -1)
    return Cutoff(f"{dataset.target_name} = “{choices[code]}”", code, output, sign, rate or share)


def place_among(labels: tuple[str, ...], wanted: str, what: str) -> int:
    for place, label in enumerate(labels):
        if label.casefold() in (wanted.strip().casefold(), wanted.strip().removesuffix(".0")):
            return place
    raise InputError(f"{what} cannot be {quoted(wanted)}. Use one of {quoted_listing(labels, most=12)}.")


def _best_share(merit: np.ndarray, weights: np.ndarray, rate: float) -> np.ndarray:
    scale = np.abs(merit).max() or 1.0
    _, place = np.unique(-(merit / scale).round(12), return_inverse=True)  # equal rows must tie, however summed
    masses = np.bincount(place, weights)
    return ((rate * masses.sum() - np.cumsum(masses) + masses) / np.maximum(masses, 1e-300)).clip(0, 1)[place]
