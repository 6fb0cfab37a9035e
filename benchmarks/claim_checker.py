"""Reads an audit's facts, asks its models for predictions, and works each figure out again.

It shares no code with the product's curves or counts: it has its own rows and arithmetic. The two sets of rows differ,
so a model within `SLACK` of a line may be counted on either side.

python benchmarks/claim_checker.py [SAMPLE | FILE=TARGET ...]
"""

import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, singledispatchmethod

import numpy as np
import pandas as pd
from sklearn import metrics

from mamcr_core import Audit, InputWarning, audit
from mamcr_core.catalogue.wording import sentence
from mamcr_core.facts.condition import Condition
from mamcr_core.facts.effects import Disputes, Effect, Place
from mamcr_core.facts.enough import BestOfSize, Replacements, SmallestSet
from mamcr_core.facts.fact import Cost, Fact, Outcome
from mamcr_core.facts.reliance import BestScore, GoodModels, Leaders, Need, Needs, Threshold
from mamcr_core.questions.good_models.downloads import held_out_predictions
from mamcr_core.questions.registry import facts_of

ROWS = 1200
SLACK = 0.05  # of an effect's size
SIZE_SLACK = 0.15
EXACT = 1e-4

Checks = Iterator[tuple[bool, str]]  # whether a part of a fact is true, and what was found


@dataclass
class Tally:
    checked: Counter[str] = field(default_factory=Counter)  # facts, by kind
    false: list[str] = field(default_factory=list)


class Checker:
    def __init__(self, result: Audit, cells: pd.DataFrame) -> None:
        """`cells` is the table that was audited."""
        self.result, self.dataset, self.rng = result, result.problem.dataset, np.random.default_rng(7)
        self.about, self.epsilon = result.evidence.about, result.lens.epsilon
        self.cells = cells.iloc[self.dataset.source_rows].reset_index(drop=True)
        self.values = pd.DataFrame(self.dataset.values, columns=self.dataset.feature_names)
        self.features = {feature.name: feature for feature in self.dataset.features}
        for name, feature in self.features.items():
            if not feature.is_category and not feature.is_date:
                self.cells[feature.heading] = self.values[name]
        self.good = result.models.query("member and origin in ('reference', 'sampled')")

    @classmethod
    def settles(cls, kind: type[Fact]) -> bool:
        return kind in vars(cls)["_checks"].dispatcher.registry

    def check(self, facts: Iterable[Fact] | None = None) -> Tally:
        """Checks the given facts, or else all of the audit's that predictions can settle."""
        tally = Tally()
        for fact in facts_of(self.result.findings) if facts is None else facts:
            with warnings.catch_warnings(action="ignore", category=InputWarning):  # rows moved to one value are odd
                checks = list(self._checks(fact))
            if checks:
                tally.checked[fact.kind] += 1
                tally.false += [f"{found}: {sentence(fact)}" for is_true, found in checks if not is_true]
        return tally

    @singledispatchmethod
    def _checks(self, fact: Fact) -> Checks:
        return iter(())

    # Scores

    @_checks.register
    def _(self, fact: BestScore) -> Checks:
        if fact.metric in ("accuracy", "r2", "roc_auc"):
            scores = [self._score(fact.metric, self._held_out(fit.name)) for fit in self.result.evidence.references]
            # The audit pools its folds' scores, and this their rows.
            yield abs(np.mean(scores) - fact.estimate.value) < 0.015, f"scores {np.mean(scores):.3f}"

    @_checks.register
    def _(self, fact: GoodModels) -> Checks:
        yield fact.models == len(self.good) and bool(self.good.gap.max() <= fact.epsilon + 1e-9), f"{len(self.good)}"

    @_checks.register
    def _(self, fact: Threshold) -> Checks:
        beyond = (fact.estimate.value - self.result.good_models().score) * (-1 if fact.is_loss else 1)
        yield not (beyond > 0).any(), f"a good model is {beyond.max()} beyond it"

    # Need and sets

    @_checks.register
    def _(self, fact: Need) -> Checks:
        if fact.needed == "yes":
            lacking = self.result.models.query("member").without.str.split("; ")
            yield not any(set(fact.subject) <= set(each) for each in lacking), "a good model lacks it"
        if fact.estimate and len(fact.subject) < len(self.features):
            yield from self._uses_only(set(self.features) - set(fact.subject), fact.estimate)

    @_checks.register
    def _(self, fact: Needs) -> Checks:
        for names in (*((name,) for name in fact.subject), *fact.one_of):
            headings = {heading for name in names for heading in self.features[name].headings}
            yield all(headings & set(each.feature_names_in_) for each in self._models), f"a model lacks {names}"

    @_checks.register
    def _(self, fact: SmallestSet | BestOfSize) -> Checks:
        yield from self._uses_only(set(fact.subject), fact.estimate)
        if safer := getattr(fact, "safer", ()):
            yield self.result.using(safer).gap_high <= self.epsilon + 1e-9, "the safer set is not sure"

    @_checks.register
    def _(self, fact: Replacements) -> Checks:
        smallest = set(self.result.sets.features[0].split("; "))
        for way in fact.ways:
            yield from self._uses_only(smallest - {*fact.subject, *way.also_replaces} | set(way.columns), way.cost)

    def _uses_only(self, names: set[str], cost: Cost) -> Checks:
        """Checks that the model behind a cost has that cost, and is blind to all other columns."""
        found = self.result.using(sorted(names))
        yield abs(found.gap - cost.value) < EXACT, f"gives up {found.gap}"
        rows, model = self.cells[:50], self.result.model(found.name)
        others = [heading for name in self.features.keys() - names for heading in self.features[name].headings]
        shuffled = rows.assign(**{heading: rows[heading].array[::-1] for heading in others})
        before, after = np.split(self._predicted(model, pd.concat([rows, shuffled])), 2)
        yield np.allclose(before, after, rtol=1e-6), "it reads another column"

    # Effects

    @_checks.register
    def _(self, fact: Leaders) -> Checks:
        for effect in fact.effects:
            yield effect.agreeing >= 0.9 * len(self.good), f"only {effect.agreeing} agree"
            yield from self._checks(effect)

    @_checks.register
    def _(self, fact: Disputes) -> Checks:
        for effect in (each for each in facts_of(self.result.findings) if isinstance(each, Effect) and each.courses):
            if effect.subject[0] not in (*fact.subject, *fact.dissented):
                against = self._sizes(effect) < -SLACK * effect.estimate.value
                yield not against.any(), f"{against.sum()} go the other way on {effect.subject}"

    @_checks.register
    def _(self, fact: Effect) -> Checks:
        yield fact.models == len(self.good), f"there are {len(self.good)} good models"
        if not fact.courses:
            return
        size, means = max(abs(fact.estimate.value), fact.estimate.high / 2), self._means(fact)
        margins = [
            np.diff(each, axis=1) * np.resize([1, -1] if course.starts_up else [-1, 1], each.shape[1] - 1)
            for course, (each, _) in zip(fact.courses, means, strict=True)
        ]
        surely, perhaps = ((np.hstack(margins).min(1) > slack * size).sum() for slack in (SLACK, -SLACK))
        yield surely <= fact.agreeing <= perhaps, f"{surely} to {perhaps} agree"
        sizes = self._sizes(fact)
        for found, said in ((sizes.min(), fact.estimate.low), (sizes.max(), fact.estimate.high)):
            yield abs(found - said) <= SIZE_SLACK * max(size, abs(said)), f"sizes {sizes.min()} to {sizes.max()}"
        for course, (each, error) in zip(fact.courses, means, strict=True):
            responds = np.ptp(each, axis=1) > np.ptp(each, axis=1).max() / 1000
            typical, said = np.median(each[responds], 0), np.array([place.level for place in course.places])
            yield bool((abs(typical - said) <= SIZE_SLACK * size + 3 * error).all()), f"levels {typical}"

    def _sizes(self, fact: Effect) -> np.ndarray:
        """Gives each model's difference between the highest and the lowest place of the widest course."""
        levels = [np.array([place.level for place in course.places]) for course in fact.courses]
        widest = int(np.argmax([np.ptp(each) for each in levels]))
        means, said = self._means(fact)[widest][0], levels[widest]
        low, high = (0, 1) if fact.direction == "disputed" else (said.argmin(), said.argmax())
        return means[:, high] - means[:, low]

    def _means(self, fact: Effect) -> list[tuple[np.ndarray, float]]:
        """Gives for each course the mean predictions (models, places), and the standard error of one."""
        if fact not in self._known_means:
            found = []
            for course in fact.courses:
                among = np.flatnonzero(self._where(course.where) if course.where else np.ones(len(self.cells)))
                weights = self.dataset.row_weights[among]
                rows = self.rng.choice(among, ROWS, p=weights / weights.sum())
                frames = pd.concat([self._moved(fact, place, rows) for place in course.places])
                predicted = np.array([self._predicted(each, frames, fact.outcome) for each in self._models])
                predicted = predicted.reshape(len(predicted), -1, ROWS)
                means = predicted.mean(2).clip(0 if self.dataset.target.min() >= 0 else -np.inf)
                found.append((means, predicted.std(2).mean() / ROWS**0.5))
            self._known_means[fact] = found
        return self._known_means[fact]

    @cached_property
    def _known_means(self) -> dict[Effect, list[tuple[np.ndarray, float]]]:
        return {}

    def _moved(self, fact: Effect, place: Place, rows: np.ndarray) -> pd.DataFrame:
        """Gives the rows with the column at a place. Labels, dates and near-copies come from real rows there."""
        (name,) = fact.subject
        feature, column = self.features[name], self.values[name].to_numpy()
        values = np.array(place.values, float)
        if not (feature.is_category or feature.is_date or fact.companions):
            return self.cells.iloc[rows].assign(**{feature.heading: self.rng.choice(values, len(rows))})
        if fact.part:
            dates = pd.to_datetime(self.values[name], unit="D").dt.round("s").dt
            parts = {"month": dates.month_name(), "weekday": dates.day_name(), "hour": dates.hour.astype(str)}
            there = parts[fact.part].isin(place.labels)
        elif feature.is_category or np.isnan(values).any():
            there = np.isin(column, values) | (np.isnan(column) & np.isnan(values).any())
        else:
            away, share = np.abs(column - values[0]), 1 / (2 * self._points(name))
            count = 5 if (away == 0).sum() >= 5 else max(round(share * np.isfinite(away).sum()), 5)
            there = away <= np.sort(away)[count - 1]
        lent = self.cells.iloc[self.rng.choice(np.flatnonzero(there), len(rows))]
        headings = [heading for each in (name, *fact.companions) for heading in self.features[each].headings]
        return self.cells.iloc[rows].assign(**{heading: lent[heading].array for heading in headings})

    def _points(self, name: str) -> int:
        lines = self.result.effects.query("feature == @name and part == '' and value != '(blank)'")
        return lines.value.nunique()

    # The rows and the models

    def _where(self, *conditions: Condition) -> np.ndarray:
        marks = np.ones(len(self.values), bool)
        for each in conditions:
            column = self.values[each.column]
            if each.is_blank:
                inside = column.isna()
            elif each.values:
                inside = column.isin(each.values)
            else:
                ends = -np.inf if each.above is None else each.above, np.inf if each.up_to is None else each.up_to
                inside = column.between(*ends, inclusive="right")
            marks &= (inside != each.is_negated) & (column.notna() | each.is_blank)
        return np.asarray(marks)

    @cached_property
    def _models(self) -> list:
        return [self.result.model(name) for name in self.good.model]

    def _predicted(self, model: object, rows: pd.DataFrame, outcome: Outcome | None = None) -> np.ndarray:
        if not self.dataset.classes:
            return model.predict(rows)
        shown = [self.about.label(self.about.target, each) for each in self.dataset.classes]
        return model.predict_proba(rows)[:, shown.index(outcome.label) if outcome else -1]

    def _held_out(self, name: str) -> pd.DataFrame:
        found = held_out_predictions(self.result.problem, self.result.answers.fit_named(name))
        places = pd.Index(self.dataset.source_rows + 1).get_indexer(found.row)
        return found.assign(weight=self.dataset.row_weights[places]).set_axis(places)

    def _score(self, metric: str, rows: pd.DataFrame) -> float:
        if metric == "roc_auc":
            chances = rows.filter(like="probability of ").iloc[:, -1]
            return metrics.roc_auc_score(rows.actual == self.dataset.classes[1], chances, sample_weight=rows.weight)
        measure = metrics.accuracy_score if metric == "accuracy" else metrics.r2_score
        return measure(rows.actual, rows.predicted, sample_weight=rows.weight)


def _one_table(argument: str) -> tuple[str, Tally]:
    from tables import spec_of

    spec = spec_of(argument)
    return spec.table.name, Checker(audit(spec.table, **spec.choices.given, jobs=1), spec.table.frame).check()


if __name__ == "__main__":
    from joblib import Parallel, delayed
    from tables import named

    for table, tally in Parallel(-1, return_as="generator")(map(delayed(_one_table), named(sys.argv[1:]))):
        print(f"{table}: {tally.checked.total()} facts of {len(tally.checked)} kinds, {len(tally.false)} false")
        print(*(f"    {line}\n" for line in tally.false), sep="", end="", flush=True)
