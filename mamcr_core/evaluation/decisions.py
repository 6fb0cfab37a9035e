"""An audit's one rule of decision.

Every model selects the same share of the rows, so that one which only shrinks its scores decides the same.
"""

from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from mamcr_core.catalogue.one_row import OUTCOME_TO_SELECT
from mamcr_core.data.dataset import Dataset
from mamcr_core.errors import InputError
from mamcr_core.evaluation.knots import roundest
from mamcr_core.facts.one_row import RuleSource
from mamcr_core.text import amount, quoted, quoted_listing

SIDES = ("high", "low")
RULE_SETTINGS = ("select", "favourable", "rate", "cutoff")


@dataclass(frozen=True)
class DecisionRule:
    """A model selects the rows that it ranks best for one outcome. Its cut-off is a chance of that, or a value."""

    outcome: str  # as files name it
    code: int | None  # of the class; None for a quantity
    output: int  # of the models, by which rows are ranked
    sign: int  # 1 where its highest values are selected, and -1 where its lowest are
    rate: float
    source: RuleSource = "share"  # what set the rate
    is_favourable: bool = False  # the user said so
    cutoff: float | None = None  # the one that the user gave
    own_cutoff: float | None = None  # of the user's model; None where it takes the likeliest of several classes

    def level(self, predicted: np.ndarray) -> np.ndarray:
        """Gives the figure that a cut-off applies to: the chance of the selected class, or the predicted value."""
        found = predicted[..., self.output]
        return 1 - found if self.sign < 0 and self.code is not None else found

    @property
    def side(self) -> int:
        """Gives 1 where the levels from a cut-off up are selected, and -1 where those down from it are."""
        return self.sign if self.code is None else 1

    def selects(self, predicted: np.ndarray, cutoff: float) -> np.ndarray:
        """Marks the predictions that reach a cut-off."""
        return self.side * (self.level(predicted) - cutoff) >= 0

    def own_selects(self, predicted: np.ndarray) -> np.ndarray:
        """Marks the predictions at which the user's model selects a row."""
        return (
            predicted.argmax(-1) == self.code if self.own_cutoff is None else self.selects(predicted, self.own_cutoff)
        )

    def cutoff_for(self, predicted: np.ndarray, weights: np.ndarray) -> float:
        """Finds the roundest cut-off among those that select the share of these rows nearest to the rate."""
        return self.side * cutoff_of_share(self.side * self.level(predicted), weights, self.rate)

    def decisions(self, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Gives each row 1 if it is selected and 0 if not, at exactly the rate. Ties at the edge get a fraction."""
        _, masses, place = _ranked(self.sign * predicted[:, self.output], weights)
        return ((self.rate * masses.sum() - np.cumsum(masses) + masses) / np.maximum(masses, 1e-300)).clip(0, 1)[place]

    def own_decisions(self, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Gives the decisions of the user's model: its own where they set the rate, and otherwise those at the rate."""
        is_its_own = self.source in ("own", "cutoff")
        return self.own_selects(predicted).astype(float) if is_its_own else self.decisions(predicted, weights)

    def outcomes(self, dataset: Dataset) -> np.ndarray:
        """Marks the true cases with 1: the rows of the selected class, or those that the true values would select."""
        if self.code is None:
            return self.decisions(dataset.target[:, None], dataset.row_weights)
        return (dataset.target == self.code).astype(float)

    def at_the_cutoff(self, predicted: np.ndarray, weights: np.ndarray) -> "DecisionRule":
        """Gives the rule with the rate at which these predictions reach the user's cut-off, if there is one."""
        if self.cutoff is None:
            return self
        rate = float(np.average(self.selects(predicted, self.cutoff), weights=weights))
        if rate in (0, 1):
            span = f"{amount(self.level(predicted).min(), 2)} to {amount(self.level(predicted).max(), 2)}"
            raise InputError(
                f"A cut-off of {self.cutoff:g} selects {'every' if rate else 'no'} row: the predictions of "
                f"{self.outcome} run from about {span}."
            )
        return replace(self, rate=rate)


def cutoff_of_share(merit: np.ndarray, weights: np.ndarray, share: float) -> float:
    """Finds the roundest merit that the share of the rows nearest to this one reach."""
    merits, masses, _ = _ranked(merit, weights)
    last = int(np.abs(np.cumsum(masses) / masses.sum() - share)[: max(len(masses) - 1, 1)].argmin())
    high, low = merits[last], merits[last + 1] if len(merits) > 1 else merits[0] - 1
    return float(roundest(np.array([low + (high - low) / 10]), np.array([high - (high - low) / 10]))[0])


def check_rate(rate: float | None) -> None:
    """Refuses a rate that is no share."""
    if rate is not None and not (isinstance(rate, Real) and 0 < rate < 1):
        raise InputError(f"The rate is a share of the rows, between 0 and 1 (0.7 is 70%), not {rate}.")


def rule_of(
    dataset: Dataset, favourable: str | None, rate: float | None, cutoff: float | None = None, select: str | None = None
) -> DecisionRule:
    """Builds the rule from the table and the settings. With a cut-off, the rate is set later, by `at_the_cutoff`."""
    choices = dataset.classes or SIDES
    usual = 1 if dataset.task == "binary" else int(np.bincount(dataset.target).argmax()) if dataset.classes else 0
    wanted = usual if favourable is None else place_among(choices, favourable, "The favourable outcome")
    code = wanted if select is None else place_among(choices, select, OUTCOME_TO_SELECT)
    if not dataset.classes:
        rule = DecisionRule(f"a {SIDES[code]} {dataset.target_name}", None, 0, -1 if code else 1, rate or 0.5)
    elif cutoff is not None and not 0 < cutoff < 1:
        raise InputError(f"The cut-off is a chance, between 0 and 1 (0.3 is 30%), not {cutoff:g}.")
    else:
        share = float(np.average(dataset.target == code, weights=dataset.row_weights))
        output, sign = (code, 1) if dataset.task == "multiclass" else (0, 1 if code else -1)
        rule = DecisionRule(f"{dataset.target_name} = “{choices[code]}”", code, output, sign, rate or share)
    rule = replace(rule, is_favourable=favourable is not None and code == wanted, cutoff=cutoff)
    return replace(rule, source="rate" if rate else "share" if cutoff is None else "cutoff")


def for_the_favourable(rule: DecisionRule, dataset: Dataset, favourable: str | None) -> DecisionRule:
    """Gives the rule by which groups are compared. Of two outcomes, it draws the same line from the favourable side."""
    if favourable is None or rule.is_favourable:
        return rule
    wanted = rule_of(dataset, favourable, None)
    if dataset.task == "multiclass":
        return wanted
    cutoff, own = (1 - at if at is not None and dataset.classes else at for at in (rule.cutoff, rule.own_cutoff))
    return replace(wanted, rate=1 - rule.rate, source=rule.source, cutoff=cutoff, own_cutoff=own)


def place_among(labels: tuple[str, ...], wanted: str, what: str) -> int:
    """Finds the position of a label that the user typed. `what` names it in the refusal if there is none."""
    for place, label in enumerate(labels):
        if label.casefold() in (wanted.strip().casefold(), wanted.strip().removesuffix(".0")):
            return place
    raise InputError(f"{what} cannot be {quoted(wanted)}. Use one of {quoted_listing(labels, most=12)}.")


def _ranked(merit: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Gives the distinct merits from the best, the total weight at each, and each row's position among them."""
    scale = float(np.abs(merit).max()) or 1.0
    distinct, place = np.unique(-(merit.astype(float) / scale).round(12), return_inverse=True)  # equal rows must tie
    return -scale * distinct, np.bincount(place, weights), place
