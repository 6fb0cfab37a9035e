"""A fitted rule list: the first rule whose conditions all hold decides, and the last rule has none."""

from collections.abc import Sequence

import numpy as np

from mamcr_core.catalogue.figures import conditions_words
from mamcr_core.data.dataset import Feature
from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.rows import Rows
from mamcr_core.jit import njit
from mamcr_core.models.bits import WORD, lowest_bit
from mamcr_core.models.description import Description, Rule
from mamcr_core.models.fitted import Arrays, Coalitions, Model, Swaps, require, shaped
from mamcr_core.models.rules.binning import Training
from mamcr_core.models.rules.bits import pack
from mamcr_core.models.rules.coalitions import mean_over_background
from mamcr_core.models.rules.conditions import Item, matches

LEAD = 1.02  # a rule's class is at least this many times as probable as any other


class RuleList(Model):
    """An ordered list of rules, each with an antecedent (a conjunction of conditions) and a label (a class code).

    `antecedents` (rules, places) holds positions in `conditions`, padded with -1. The last rule has none.
    `captured` and `judged` are (rules, classes): they count the training rows that each rule decides, and those on
    which its support and confidence are measured.
    """

    kind = "rules"

    def __init__(
        self,
        features: tuple[Feature, ...],
        conditions: Sequence[Item],
        antecedents: np.ndarray,
        labels: np.ndarray,
        captured: np.ndarray,
        judged: np.ndarray,
        certified: bool | None,
    ) -> None:
        self.features, self.certified = features, certified
        used = np.unique(antecedents[antecedents >= 0])
        self.conditions = [conditions[c] for c in used]
        self.antecedents = np.where(antecedents >= 0, np.searchsorted(used, antecedents), -1)
        self.labels, self.captured, self.judged = labels, captured, judged
        self.probabilities = _probabilities(captured, labels)
        self.outputs = np.ascontiguousarray(self.probabilities[:, 1:]) if captured.shape[1] == 2 else self.probabilities

    @classmethod
    def learnt(
        cls,
        training: Training,
        conditions: Sequence[Item],
        antecedents: np.ndarray,
        *,
        mined: tuple[np.ndarray, np.ndarray] | None = None,
        certified: bool | None = None,
    ) -> "RuleList":
        """Builds the list from a learner's antecedents, in their order, and adds the default rule.

        A rule that decides too few individuals to be handed on is left out, which voids a certificate.
        CBA judges a rule on all the rows that it matches, and gives `mined`: the rules' classes, and those rows' class
        counts. CORELS judges a rule on the rows that it captures, and it predicts their majority.
        """
        n_classes, holds = training.n_classes, pack(matches(conditions, training.values))
        every, kept = np.vstack([antecedents, np.full((1, antecedents.shape[1]), -1)]), np.arange(len(antecedents) + 1)
        while True:
            fired = _first_match_by_word(holds, every[kept])[: len(training.target)]
            cells = fired * n_classes + training.target
            captured = np.bincount(cells, minlength=len(kept) * n_classes).reshape(-1, n_classes)
            few = np.flatnonzero(~training.individuals.enough_in(fired, len(kept)) if training.individuals else [])
            if not len(few) or len(kept) == 1:
                break
            # The default rule must stay, so the one before it gives up its rows.
            kept = np.delete(kept, min(few[0], len(kept) - 2))
            certified = None if certified is None else False
        labels, judged = n_classes - 1 - captured[:, ::-1].argmax(1), captured.copy()  # a tie goes to the later class
        if mined is not None:
            labels[:-1], judged[:-1] = (part[kept[:-1]] for part in mined)
        return cls(training.features, conditions, every[kept], labels, captured, judged, certified)

    def to_arrays(self) -> Arrays:
        return {
            "conditions": np.array(self.conditions, float).reshape(-1, 3),
            "certified": np.array([] if self.certified is None else [self.certified], bool),
            **{name: getattr(self, name) for name in ("antecedents", "labels", "captured", "judged")},
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, encoder: Encoder) -> "RuleList":
        conditions = [Item(int(j), int(kind), value) for j, kind, value in arrays["conditions"].tolist()]
        (rules, places), n_classes = arrays["antecedents"].shape, max(encoder.preprocessing.outputs, 2)
        antecedents, labels = shaped(arrays["antecedents"], int, rules, places), shaped(arrays["labels"], int, rules)
        require(all(0 <= each.feature < len(encoder.features) for each in conditions) and (antecedents[-1] < 0).all())
        captured, judged = (shaped(arrays[name], int, rules, n_classes) for name in ("captured", "judged"))
        certified = next(iter(arrays["certified"].tolist()), None)
        return cls(encoder.features, conditions, antecedents, labels, captured, judged, certified)

    def fired(self, rows: Rows) -> np.ndarray:
        """Gives for each row the position of the rule that decides it."""
        return self.fired_by(rows.values)

    def fired_by(self, values: np.ndarray) -> np.ndarray:
        """Gives the same as `fired` for bare values, which are (rows, features)."""
        return _first_match(matches(self.conditions, values), self.antecedents)

    def predict(self, rows: Rows) -> np.ndarray:
        return self.outputs[self.fired(rows)]

    def predict_swapped(self, rows: Rows, swaps: Swaps) -> np.ndarray:
        holds, owner = matches(self.conditions, rows.values), swaps.leaders(self._owner())
        unchanged, fired = _first_match(holds, self.antecedents), []
        for swap in swaps:
            affected = np.flatnonzero(owner == swap.feature)
            if len(affected):
                swapped = holds[swap.rows]
                swapped[:, affected] = holds[:, affected][swap.background_rows]
                fired.append(_first_match(swapped, self.antecedents))
            else:
                fired.append(unchanged[swap.rows])
        return self.outputs[np.concatenate(fired)]

    def predict_coalitions(self, plan: Coalitions) -> np.ndarray:
        own, other = (matches(self.conditions, rows.values) for rows in (plan.explained, plan.background))
        return mean_over_background(
            self.antecedents,
            self.outputs,
            own=np.stack([pack(own[rows]) for rows in plan.rows]),
            other=np.stack([pack(other[background_rows]) for background_rows in plan.background_rows]),
            keeps_own=plan.masks.take(self._owner(), axis=2),
            n_rows=plan.rows.shape[1],
            background_weights=plan.background_weights,
        )

    def describe(self) -> Description:
        """Gives the rules with their measures.

        Of the n rows that a rule is judged on, let r have its class. Of all N training rows, let R have it. Then its
        support is r / N, its confidence r / n, and its lift (r / n) / (R / N).
        """
        tests = [item.condition(self.features[item.feature]) for item in self.conditions]
        texts = [conditions_words([test]) for test in tests]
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
        return Description(rules=tuple(rules), certified=self.certified, tests=dict(zip(texts, tests, strict=True)))

    def _owner(self) -> np.ndarray:
        """Gives the feature that each condition tests."""
        return np.array([condition.feature for condition in self.conditions], np.intp)


def _probabilities(captured: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Gives each rule's class probabilities, (nₖ + πₖ) / (n + 1), from the counts nₖ that it captures.

    This is the m-estimate with m = 1, where π is the class shares of the whole table. Where a rule's own class would
    not come first, it is raised to just above the next.
    """
    overall = captured.sum(0) + 1
    weights = captured + overall / overall.sum()
    own = np.arange(captured.shape[1]) == labels[:, None]
    weights[own] = np.maximum(weights[own], LEAD * np.where(own, 0, weights).max(1))
    return weights / weights.sum(1, keepdims=True)


def _first_match(holds: np.ndarray, antecedents: np.ndarray) -> np.ndarray:
    return _first_match_by_word(pack(holds), antecedents)[: len(holds)]


@njit()
def _first_match_by_word(words: np.ndarray, antecedents: np.ndarray) -> np.ndarray:
    """Gives each row's first matching rule, from packed conditions, for 64 rows at a time."""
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
