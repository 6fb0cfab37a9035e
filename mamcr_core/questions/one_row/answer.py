"""What the good models say of single rows. As with the whole audit, ε and RBO's p only filter and merge it again.

Only sampled members vote, and only on the rows held out from their own split. Witnesses all belong to the first
split, so their votes would make its rows seem less settled than the others.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mamcr_core.consensus.merge import Consensus, merge
from mamcr_core.data.dataset import BLANK, Dataset, Feature, date_text
from mamcr_core.errors import InputError
from mamcr_core.evaluation.metrics import decide
from mamcr_core.evaluation.rows import distinct_rows
from mamcr_core.findings.view import Findings
from mamcr_core.models.description import Rule

ROW_METHODS = ("shap", "lime")


@dataclass(frozen=True, eq=False)
class SplitVotes:
    rows: np.ndarray  # positions in the dataset
    models: np.ndarray  # positions in `Evidence.models`
    votes: np.ndarray  # (models, rows): a class code, or the prediction less the true value


@dataclass(frozen=True, eq=False)
class Votes:
    """Every sampled model's answer on every row held out from its split."""

    dataset: Dataset
    splits: tuple[SplitVotes, ...]

    @property
    def nbytes(self) -> int:
        return sum(split.votes.nbytes for split in self.splits)

    @cached_property
    def rows(self) -> np.ndarray:
        return np.concatenate([split.rows for split in self.splits])

    @cached_property
    def patterns(self) -> np.ndarray:
        """Equal rows, outcome included, share a number."""
        return distinct_rows(np.column_stack([self.dataset.target[self.rows], self.dataset.values[self.rows]]))


class Disagreement:
    """How far the members differ on each held-out row. Arrays follow `Votes.rows`."""

    def __init__(self, votes: Votes, findings: Findings) -> None:
        self.votes, self.dataset = votes, votes.dataset
        self.is_regression = self.dataset.task == "regression"
        members = [split.votes[findings.members[split.models]] for split in votes.splits]
        self.voters = np.concatenate([np.full(cast.shape[1], len(cast)) for cast in members])
        self.compared = self.voters > 1
        if self.is_regression:
            ends = [[end.reduce(cast, 0, initial=np.nan) for end in (np.fmin, np.fmax)] for cast in members]
            self.lowest, self.highest = np.concatenate(ends, 1) + self.dataset.target[votes.rows]
            self.amount = self.highest - self.lowest
        else:
            tally = np.concatenate([_tally(cast, len(self.dataset.classes)) for cast in members])
            self.majority = tally.argmax(1)
            self.tied = (tally == tally.max(1, keepdims=True)).sum(1) > 1
            self.amount = (self.voters - tally.max(1)) / np.maximum(self.voters, 1)

    @property
    def typical_share(self) -> float:
        """For classes: the share of rows on which a member, on average, decides otherwise than most."""
        return float(self.amount[self.compared].mean()) if self.compared.any() else np.nan

    @property
    def flip_share(self) -> float:
        """Of the rows on which two or more members vote, the share on which they do not all agree."""
        return float((self.amount[self.compared] > 0).mean()) if self.compared.any() else np.nan

    @property
    def median_spread(self) -> float:
        """For regression: the distance from the lowest prediction to the highest, on the middle row."""
        return float(np.median(self.amount[self.compared])) if self.compared.any() else np.nan

    def most_disputed(self, count: int) -> np.ndarray:
        """Places in `Votes.rows`, the most disputed first. Equal rows are listed once, and undisputed ones never."""
        disputed = np.flatnonzero(self.compared & (self.amount > 0))
        order = disputed[np.lexsort([self.dataset.source_rows[self.votes.rows[disputed]], -self.amount[disputed]])]
        first = np.unique(self.votes.patterns[order], return_index=True)[1]
        return order[np.sort(first)[:count]]

    def table(self, count: int) -> pd.DataFrame:
        """The most disputed rows. `row` counts from 1 in the table as read."""
        places, dataset = self.most_disputed(count), self.dataset
        rows = self.votes.rows[places]
        columns: dict[str, Any] = {"row": dataset.source_rows[rows] + 1}
        if self.is_regression:
            columns |= {"spread": self.amount[places], "lowest": self.lowest[places], "highest": self.highest[places]}
            columns["outcome"] = dataset.target[rows]
        else:
            labels = np.array(dataset.classes, object)
            columns["dissent"] = self.amount[places]
            columns["majority"] = np.where(self.tied[places], "(a tie)", labels[self.majority[places]])
            columns["outcome"] = labels[dataset.target[rows]]
        equal = np.bincount(self.votes.patterns)[self.votes.patterns[places]]
        return pd.DataFrame(columns | {"models": self.voters[places], "equal_rows": equal})


def _tally(votes: np.ndarray, n_classes: int) -> np.ndarray:
    """(rows, classes), from (models, rows)."""
    tally, rows = np.zeros((votes.shape[1], n_classes), np.int32), np.arange(votes.shape[1])
    for cast in votes:
        tally[rows, cast] += 1
    return tally


@dataclass(frozen=True, eq=False)
class RowEvidence:
    """One row, as each sampled model that never saw it sees it."""

    dataset: Dataset
    row: int  # position in the dataset
    models: np.ndarray  # positions in `Evidence.models`
    predicted: np.ndarray  # (models, outputs)
    background_mean: np.ndarray  # (models, outputs): the SHAP values sum to `predicted` less this
    attributions: np.ndarray  # (models, ROW_METHODS, features, outputs), signed
    fired: tuple[tuple[int, Rule] | None, ...]  # for a rule list, the rule that decides the row and its position
    is_held_out: bool = True  # if not, the models may have been trained on it
    own: np.ndarray | None = None  # (outputs,): what the user's own model predicts

    @property
    def nbytes(self) -> int:
        return self.attributions.nbytes


class RowFindings:
    """The members' view of one row. With several classes, `towards` is the one explained; by default, the majority."""

    def __init__(self, evidence: RowEvidence, findings: Findings, towards: int | None = None) -> None:
        self.evidence, self.findings, self.dataset = evidence, findings, evidence.dataset
        self._kept = findings.members[evidence.models]
        self.records = [findings.evidence.models.records[model] for model in evidence.models[self._kept]]
        self.number = int(self.dataset.source_rows[evidence.row]) + 1
        self.outcome = self.dataset.target[evidence.row]
        self.decisions = decide(evidence.predicted[self._kept])
        self.tally = np.bincount(self.decisions, minlength=len(self.dataset.classes))  # meaningless for regression
        self.towards, output = 1, 0
        if self.dataset.task == "multiclass":
            self.towards = output = int(self.tally.argmax()) if towards is None else towards
        self.predicted = evidence.predicted[self._kept, output]
        self.own = None if evidence.own is None or np.isnan(evidence.own).any() else float(evidence.own[output])
        self.background_mean = evidence.background_mean[self._kept, output]
        self.attributions = evidence.attributions[self._kept, :, :, output]  # (members, ROW_METHODS, features)

    @cached_property
    def consensus(self) -> Consensus:
        return merge(np.abs(self.attributions), p=self.findings.lens.rbo_p)

    @cached_property
    def order(self) -> list[int]:
        """Positions of the features, by falling median θ."""
        medians = np.median(np.nan_to_num(self.consensus.theta), 0)
        return sorted(range(len(medians)), key=lambda j: (-medians[j], self.dataset.features[j].name))

    @property
    def values(self) -> list[str]:
        """The row's cells as text, in the order of the features."""
        cells = zip(self.dataset.features, self.dataset.values[self.evidence.row], strict=True)
        return [value_text(feature, value) for feature, value in cells]

    def attribution_table(self) -> pd.DataFrame:
        """A line for each member and feature."""
        members, _, d = self.attributions.shape
        return pd.DataFrame(
            {
                "model": np.repeat([record.name for record in self.records], d),
                "prediction": np.repeat(self.predicted, d),
                "background_mean": np.repeat(self.background_mean, d),
                "feature": self.dataset.feature_names * members,
                "value": self.values * members,
                **{method: self.attributions[:, i].ravel() for i, method in enumerate(ROW_METHODS)},
                "theta": self.consensus.theta.ravel(),
            }
        )

    def fired_rules(self) -> pd.DataFrame:
        """For each member that is a rule list, the rule that decides the row. `rule` counts from 1."""
        fired = [rule for rule, kept in zip(self.evidence.fired, self._kept, strict=True) if kept]
        lines = []
        for record, decided in zip(self.records, fired, strict=True):
            if decided is not None:
                position, rule = decided
                label = self.dataset.classes[rule.predicts]
                lines.append((record.name, position + 1, rule.text, label, rule.support, rule.confidence))
        return pd.DataFrame(lines, columns=["model", "rule", "conditions", "predicts", "support", "confidence"])


def value_text(feature: Feature, value: float) -> str:
    if feature.is_category:
        return feature.levels[int(value)]
    if np.isnan(value):
        return BLANK
    return date_text(value) if feature.is_date else f"{value:.12g}"


def cells(dataset: Dataset, rows: np.ndarray, features: list[int]) -> pd.DataFrame:
    """Some rows under the user's own names and labels."""
    columns = {}
    for j in features:
        feature, values = dataset.features[j], dataset.values[rows, j]
        is_text = feature.is_category or feature.is_date
        columns[feature.name] = [value_text(feature, value) for value in values] if is_text else values
    return pd.DataFrame(columns)


def locate(dataset: Dataset, number: int) -> int:
    """The position in the dataset of the row with this number from 1 in the table as read."""
    if len(found := np.flatnonzero(dataset.source_rows == number - 1)):
        return int(found[0])
    nearest = dataset.source_rows[np.abs(dataset.source_rows + 1 - number).argmin()] + 1
    raise InputError(f"Row {number} is not among the audit's rows. The nearest is {nearest}.")
