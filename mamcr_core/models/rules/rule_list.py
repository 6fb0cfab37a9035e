"""A fitted rule list: the first rule whose conditions all hold decides, and the last rule has none."""

from collections.abc import Sequence

import numpy as np

from mamcr_core.evaluation.rows import Rows
from mamcr_core.jit import njit
from mamcr_core.models.bits import WORD, lowest_bit
from mamcr_core.models.description import Description, Rule
from mamcr_core.models.fitted import Coalitions, Model, Swaps
from mamcr_core.models.rules.binning import Training
from mamcr_core.models.rules.bits import pack
from mamcr_core.models.rules.coalitions import mean_over_donors
from mamcr_core.models.rules.conditions import Condition, matches

LEAD = 1.02  # a rule's class is at least this many times as probable as any other


class RuleList(Model):
    """`antecedents` (rules, places) holds positions in `conditions`, padded with -1; the default rule is added here.

    CBA judges a rule on all the rows that it matches, and gives `mined`: the rules' classes, and those rows' class
    counts. CORELS judges a rule on the rows that it captures, and it predicts their majority. Support and confidence
    are measured on the rows judged.
    """

    def __init__(
        self,
        training: Training,
        conditions: Sequence[Condition],
        antecedents: np.ndarray,
        *,
        mined: tuple[np.ndarray, np.ndarray] | None = None,
        certified: bool | None = None,
    ) -> None:
        self.features, self.certified = training.features, certified
        used = np.unique(antecedents[antecedents >= 0])
        self.conditions = [conditions[c] for c in used]
        self.antecedents = np.full((len(antecedents) + 1, antecedents.shape[1]), -1)
        self.antecedents[:-1] = np.where(antecedents >= 0, np.searchsorted(used, antecedents), -1)

        n_classes = training.n_classes
        cells = self.fired_by(training.values) * n_classes + training.target
        self.captured = np.bincount(cells, minlength=len(self.antecedents) * n_classes).reshape(-1, n_classes)
        self.labels = n_classes - 1 - self.captured[:, ::-1].argmax(1)  # a tie goes to the later class
        self.judged = self.captured.copy()
        if mined is not None:
            self.labels[:-1], self.judged[:-1] = mined
        self.probabilities = _probabilities(self.captured, self.labels)
        self.outputs = np.ascontiguousarray(self.probabilities[:, 1:]) if n_classes == 2 else self.probabilities

    def fired(self, rows: Rows) -> np.ndarray:
        """For each row, the position of the rule that decides it."""
        return self.fired_by(rows.values)

    def fired_by(self, values: np.ndarray) -> np.ndarray:
        return _first_match(matches(self.conditions, values), self.antecedents)

    def predict(self, rows: Rows) -> np.ndarray:
        return self.outputs[self.fired(rows)]

    def predict_swapped(self, rows: Rows, swaps: Swaps) -> np.ndarray:
        holds, owner = matches(self.conditions, rows.values), self._owner()
        unchanged, fired = _first_match(holds, self.antecedents), []
        for swap in swaps:
            affected = np.flatnonzero(owner == swap.feature)
            if len(affected):
                swapped = holds[swap.rows]
                swapped[:, affected] = holds[:, affected][swap.donors]
                fired.append(_first_match(swapped, self.antecedents))
            else:
                fired.append(unchanged[swap.rows])
        return self.outputs[np.concatenate(fired)]

    def predict_coalitions(self, plan: Coalitions) -> np.ndarray:
        own, other = (matches(self.conditions, rows.values) for rows in (plan.explained, plan.background))
        return mean_over_donors(
            self.antecedents,
            self.outputs,
            own=np.stack([pack(own[rows]) for rows in plan.rows]),
            other=np.stack([pack(other[donors]) for donors in plan.donors]),
            keeps_own=plan.masks.take(self._owner(), axis=2),
            n_rows=plan.rows.shape[1],
            donor_weights=plan.donor_weights,
        )

    def describe(self) -> Description:
        texts = [condition.text(self.features[condition.feature]) for condition in self.conditions]
        totals = self.captured.sum(0)
        rules = []
        for antecedent, label, judged, captured in zip(
            self.antecedents, self.labels, self.judged, self.captured, strict=True
        ):
            confidence = judged[label] / judged.sum()
            rules.append(
                Rule(
                    conditions=[texts[c] for c in antecedent if c >= 0],
                    predicts=int(label),
                    support=float(judged[label] / totals.sum()),
                    confidence=float(confidence),
                    lift=float(confidence * totals.sum() / totals[label]),
                    captured=int(captured.sum()),
                )
            )
        return Description(rules=tuple(rules), certified=self.certified)

    def _owner(self) -> np.ndarray:
        return np.array([condition.feature for condition in self.conditions], np.intp)


def _probabilities(captured: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Class shares with one more row, spread like the whole table; a rule's own class is raised to first place."""
    overall = captured.sum(0) + 1
    weights = captured + overall / overall.sum()
    own = np.arange(captured.shape[1]) == labels[:, None]
    weights[own] = np.maximum(weights[own], LEAD * np.where(own, 0, weights).max(1))
    return weights / weights.sum(1, keepdims=True)


def _first_match(holds: np.ndarray, antecedents: np.ndarray) -> np.ndarray:
    return _first_match_by_word(pack(holds), antecedents)[: len(holds)]


@njit()
def _first_match_by_word(words: np.ndarray, antecedents: np.ndarray) -> np.ndarray:
    fired = np.empty(WORD * len(words), np.int64)
    for w in range(len(words)):
        undecided = ~np.uint64(0)
        for rule in range(len(antecedents)):
            rows = undecided
            for place in range(antecedents.shape[1]):
                if antecedents[rule, place] >= 0:
                    rows &= words[w, antecedents[rule, place]]
            undecided ^= rows
            while rows:
                fired[WORD * w + lowest_bit(rows)] = rule
                rows &= rows - np.uint64(1)
    return fired
