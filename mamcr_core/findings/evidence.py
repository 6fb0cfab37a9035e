"""All that a run measured. ε, the choice of explainers, RBO's p and the threshold only filter and merge it again.

Features are referred to by their position in `Evidence.features`. Nothing here holds a row of the user's table.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from mamcr_core.consensus.merge import Consensus, merge
from mamcr_core.data.dataset import Task
from mamcr_core.errors import InputError
from mamcr_core.evaluation.decisions import RULE_SETTINGS, DecisionRule
from mamcr_core.evaluation.encoding import Encoder, LabelScores
from mamcr_core.evaluation.metrics import METRICS, Metric
from mamcr_core.evaluation.plan import SplitBy
from mamcr_core.evaluation.preprocessing import Preprocessing
from mamcr_core.explainers.effect_axes import Axis
from mamcr_core.facts.condition import Condition
from mamcr_core.facts.fact import InUnits, Nouns, Outcome
from mamcr_core.facts.own_model import OverTime, ScoreFall
from mamcr_core.facts.probes import ProbeKind
from mamcr_core.facts.table import Answer
from mamcr_core.findings.paths import Path
from mamcr_core.memo import Memoising
from mamcr_core.models.base import Recipe
from mamcr_core.notices import Notice
from mamcr_core.rashomon.fit import Features, Fit
from mamcr_core.text import in_one_cell, number_label

MERGES_KEPT = 16
OWN_NAME = "your model"
Kept = TypeVar("Kept")


@dataclass(frozen=True)
class Probe:
    """One test that tried to break the best model's score."""

    kind: ProbeKind
    columns: tuple[str, ...]
    scores: tuple[float, float]  # under the usual test and under this one, in the audit's metric
    drop: tuple[float, float, float]  # the share of the score that is lost on the same rows, with its bounds
    rows: int
    matters: bool = False
    is_applied: bool = False  # the audit's findings are those under this test
    familiar_scores: tuple[float, float] | None = None
    answers: tuple[Answer, ...] = ()  # the first reverses that


@dataclass(frozen=True)
class About:
    """What was audited, and how."""

    name: str
    fingerprint: str  # SHA-256 of the typed table
    rows: int
    rows_used: int  # fewer than `rows` where a long table was subsampled
    target: str
    task: Task
    classes: tuple[str, ...]
    metric: str
    model_classes: tuple[str, ...]
    max_epsilon: float
    seed: int
    split_by: SplitBy
    split_sentence: str
    weight: str | None  # the column of sample weights
    familiar_metric: str | None  # shown beside the metric, where the target has classes
    options: dict[str, Any]  # as given, by name; one that was not recorded is absent
    ignored: dict[str, str]
    notices: tuple[Notice, ...]
    versions: dict[str, str]
    id_columns: tuple[str, ...] = ()  # those that name the rows
    titles: dict[str, str] = field(default_factory=dict)  # on screen, for some columns' names
    value_names: dict[str, dict[str, str]] = field(default_factory=dict)  # in sentences, by column
    probes: tuple[Probe, ...] = ()
    topic_names: dict[str, tuple[str, ...]] = field(default_factory=dict)  # a sample's, each with its columns
    nouns: dict[str, Nouns] = field(default_factory=dict)  # a sample's, by the selected outcome
    rows_given: int = 0  # of those used, the user's held-out rows, which no split has
    hashes: dict[str, str] = field(default_factory=dict)  # SHA-256 of the files: "table", "held_out" and "model"

    def label(self, column: str, value: str) -> str:
        """Gives one of a column's values as it is shown: under its name, if it has one."""
        return self.value_names.get(column, {}).get(value, value)

    def shown(self, condition: Condition) -> Condition:
        """Gives a condition with its values as they are shown: under their names, if they have any."""
        if condition.is_date or condition.column not in self.value_names:
            return condition
        labels = condition.labels or map(number_label, condition.values)
        return replace(condition, labels=tuple(self.label(condition.column, label) for label in labels))

    def outcome(self, output: int = 0) -> Outcome:
        """Says what one of the models' outputs predicts. Only a target of several classes has more than one."""
        if self.task == "regression":
            return Outcome(self.target)
        label = self.label(self.target, self.classes[output if self.task == "multiclass" else 1])
        return Outcome(self.target, label, self.task == "binary" and label.casefold() in ("yes", "true", "1"))


@dataclass(frozen=True)
class SplitRecord:
    training_rows: int  # of its first fold
    held_out_rows: int  # of all its folds
    reference_score: float
    reference_error: float  # standard error of that score
    baseline: float
    folds: int = 1
    weight: float = 1.0  # what it counts for where the splits are pooled
    familiar_score: float | None = None  # of m*
    familiar_baseline: float | None = None  # of guessing, on the same rows


@dataclass(frozen=True)
class Topic:
    """Features that tell much the same about the outcome, the most telling first."""

    features: Features
    name: str = ""  # the user's
    is_rest: bool = False  # they are those that tell next to nothing
    alone: Fit | None = field(default=None, compare=False)  # the cost of doing without all the others

    @property
    def key(self) -> Features:
        """Gives its features as a cost names them."""
        return tuple(sorted(self.features))


@dataclass(frozen=True)
class Units:
    """How to read a fit's `shortfall`."""

    list_shares: tuple[float, ...] = ()  # for classes: the shares of the rows at which lists were counted
    typical_error: float | None = None  # for a quantity: the reference's
    has_list: bool = True  # False among several classes, unless the user selects one: then wrong classes count
    nouns: Nouns = field(default_factory=Nouns)


@dataclass(frozen=True, eq=False)
class ExplainedModels:
    records: tuple[Fit, ...]
    raw: np.ndarray  # (models, explainers, features); NaN where an explainer failed or does not apply
    effects: np.ndarray | None = None  # (models, points of `Evidence.axes`, `Evidence.effect_outputs`)

    def __post_init__(self) -> None:
        self.raw.setflags(write=False)

    def __len__(self) -> int:
        return len(self.records)

    def __add__(self, other: "ExplainedModels") -> "ExplainedModels":
        curves = [each.effects for each in (self, other) if each.effects is not None]
        effects = np.concatenate(curves) if sum(map(len, curves)) == len(self) + len(other) > 0 else None
        return ExplainedModels(self.records + other.records, np.concatenate([self.raw, other.raw]), effects)

    def column(self, attribute: str, dtype: type = float) -> np.ndarray:
        return np.array([getattr(record, attribute) for record in self.records], dtype)

    def merged(self, explainers: tuple[int, ...], p: float) -> Consensus:
        """Gives the consensus of some explainers. It does not depend on ε, so it is kept."""
        consensus = self._merges.get((explainers, p))
        if consensus is None:
            consensus = merge(self.raw[:, list(explainers)], p=p)
            for theta, record in zip(consensus.theta, self.records, strict=True):
                theta[list(record.without)] = 0  # also where every explainer abstains
            for array in vars(consensus).values():
                array.setflags(write=False)
            if len(self._merges) >= MERGES_KEPT:
                self._merges.clear()
            self._merges[explainers, p] = consensus
        return consensus

    @cached_property
    def _merges(self) -> dict[object, Consensus]:
        return {}


@dataclass(frozen=True)
class Failure:
    explainer: str
    models: int
    message: str


@dataclass(frozen=True, eq=False)
class OwnModel:
    """The user's fitted model, scored and explained on the held-out rows. It takes no part in the ranges."""

    model: ExplainedModels  # of one record, whose recipe names the estimator
    notes: tuple[str, ...]
    recalibrated_gap: float | None = None  # with the best slope and intercept, where the metric would notice them
    usual_scores: dict[str, tuple[float, ...]] = field(default_factory=dict)  # by name: its own, and the reference's
    rows: int | None = None  # that judged it
    reads: Features | None = None  # None for a column of scores
    fall: ScoreFall | None = None  # from its training rows to the held-out ones
    over_time: OverTime | None = None
    predictions_sha256: str = ""
    beside: ExplainedModels | None = None  # our best model, explained on the same rows where the user gave those


@dataclass(frozen=True, eq=False)
class Evidence(Memoising):
    about: About
    features: tuple[str, ...]  # in an order fixed by their content
    explainers: tuple[str, ...]
    splits: tuple[SplitRecord, ...]
    has_skill: bool
    models: ExplainedModels
    costs: tuple[Fit, ...] = ()  # of doing without each feature, group and topic, and the protected attributes
    paths: tuple[Path, ...] = ()  # to the ends of the ranges
    # By the name of a fit: how far a push of 1 can move its curves at each point, as (points, outputs).
    reaches: dict[str, np.ndarray] = field(default_factory=dict)
    set_costs: tuple[Fit, ...] | None = None  # those that the short search added; None where there was none
    what_ifs: tuple[Fit, ...] = ()  # those that the user has asked for
    rejected: tuple[Fit, ...] = ()  # candidates outside the widest ε, which were scored but not explained
    groups: tuple[Features, ...] = ()
    topics: tuple[Topic, ...] = ()
    units: Units | None = None
    failures: tuple[Failure, ...] = ()
    class_gaps: dict[str, float] = field(default_factory=dict)  # of each class's best
    class_recipes: dict[str, tuple[Recipe, ...]] = field(default_factory=dict)  # each class's best, by split
    challenger: Fit | None = None  # the best boosted model, where boosting is not among the classes and it has skill
    measured: dict[str, Any] = field(default_factory=dict)  # see `Measurement`
    own_model: OwnModel | None = None
    rule: DecisionRule | None = None
    preprocessing: Preprocessing | None = None  # which the kept models need
    label_scores: tuple[tuple[LabelScores, ...], ...] = ()  # and these, by split and fold, if any labels are scored
    axes: tuple[Axis, ...] = ()
    outcome_spread: float | None = None  # the target's standard deviation, or that of its commonest class
    outcome_means: tuple[float, ...] = ()  # for each of the outputs below
    has_levels: bool = False  # the models' curves, added to those means, are mean predictions
    effect_outputs: tuple[int, ...] = (0,)  # among several classes, the codes of those that have curves
    superseded: dict[str, Any] = field(default_factory=dict)  # what a migration had no place for; nothing reads it
    provisional: bool = False  # a run in progress: ranges so far, and no verdicts

    @property
    def metric(self) -> Metric:
        return METRICS[self.about.metric]

    @property
    def reference_score(self) -> float:
        return self.pooled([split.reference_score for split in self.splits])

    @property
    def baseline(self) -> float:
        return self.pooled([split.baseline for split in self.splits])

    @property
    def held_out_rows(self) -> int:
        """Counts the held-out rows, each once, though a small table holds every row out several times."""
        return min(sum(split.held_out_rows for split in self.splits), self.about.rows_used - self.about.rows_given)

    def rows_behind(self, cost: Fit) -> int:
        """Counts the rows that judged a cost. A close call in a long table has more than the splits hold out."""
        return cost.held_out_rows or self.held_out_rows

    @property
    def references(self) -> list[Fit]:
        """Lists the fits of m*, by split."""
        return [record for record in self.models.records if record.origin == "reference"]

    @property
    def whole_fit(self) -> Fit:
        """Gives the reference as the cost of doing without nothing."""
        score = self.reference_score
        if self.references:
            return replace(self.references[0], score=score, low=0.0, high=0.0)
        name = min(self.class_gaps, key=lambda name: abs(self.class_gaps[name]))  # it is not yet explained
        return Fit(self.class_recipes[name][0], score, score, 0.0, 0.0, 0.0, 0.0, self.has_skill)

    @cached_property
    def every_topic(self) -> tuple[Topic, ...]:
        """Gives the topics. Where none were searched for, each group is one, and so is each other feature."""
        topics, free = list(self.topics), set(range(len(self.features)))
        for features in () if topics else (*self.groups, *((j,) for j in sorted(free))):
            if free.issuperset(features):
                topics.append(Topic(features))
                free -= set(features)
        return tuple(topics)

    @cached_property
    def ranged_sets(self) -> list[Features]:
        """Lists the groups and the topics of several features, each of which has a range of its own."""
        return list(dict.fromkeys([*self.groups, *(each.key for each in self.topics if len(each.features) > 1)]))

    @property
    def fits_alone(self) -> list[Fit]:
        """Lists the fits that have only one topic."""
        return [each.alone for each in self.topics if each.alone]

    def given_name(self, topic: Topic) -> str:
        """Gives the user's name for a topic, or a sample's own for just its columns. It is empty if there is none."""
        columns = {self.features[j] for j in topic.features}
        return topic.name or next((name for name, each in self.about.topic_names.items() if {*each} == columns), "")

    def in_units(self, fit: Fit) -> InUnits | None:
        """Gives a fit's cost as the user counts it, at the audit's rule and for the whole table, if that was kept."""
        if not (fit.shortfall and (units := self.units) and (rule := self.rule)):
            return None
        if units.typical_error is not None:
            return InUnits("error", fit.shortfall[0], units.typical_error, units.nouns)
        rows = self.about.rows
        if not units.has_list:
            return InUnits("wrong", rows * fit.shortfall[0], rows, units.nouns)
        # What the list for one of two classes misses is just what the other rows' list misses of the other class.
        missed = np.interp(rule.rate if rule.sign > 0 else 1 - rule.rate, units.list_shares, fit.shortfall[1:])
        return InUnits("missed", rows * float(missed), round(rows * rule.rate), units.nouns)

    @property
    def has_list(self) -> bool:
        """Tells whether true cases on a list are worth counting: for two classes, or once the user has set the rule."""
        return self.about.task == "binary" or any(self.about.options.get(name) is not None for name in RULE_SETTINGS)

    def features_read(self, fit: Fit) -> Features | None:
        """Gives the features that a model may use, or None where that is not known."""
        if fit.origin == "own":
            return self.own_model.reads if self.own_model else None
        return tuple(j for j in range(len(self.features)) if j not in fit.without)

    @cached_property
    def cost_of(self) -> dict[Features, Fit]:
        return {cost.without: cost for cost in self.costs}

    @cached_property
    def noise(self) -> float:
        """Gives one standard error of a typical sampled model's gap. A smaller ε sorts mostly by luck."""
        errors = [record.error for record in self.models.records if record.origin == "sampled"]
        of_the_reference = np.mean([split.reference_error for split in self.splits])
        return float(np.median(errors) if errors else of_the_reference / max(abs(self.reference_score), 1e-12))

    def encoder_of(self, recipe: Recipe) -> Encoder:
        """Gives the encoder that a kept model reads rows with, in the recipe's own fold."""
        assert self.preprocessing
        scores, fold = (
            (self.label_scores[recipe.split][recipe.fold], recipe.fold) if self.label_scores else (None, None)
        )
        return self.memoised(("encoder", scores and recipe.split, fold), Encoder, self.preprocessing, scores)

    def has_features(self, positions: Iterable[int]) -> bool:
        return all(0 <= j < len(self.features) for j in positions)

    def has_room_for(self, fit: Fit) -> bool:
        """Tells whether every feature, split, fold and class that a fit refers to exists."""
        recipe = fit.recipe
        return (
            self.has_features((*fit.without, *fit.witness_for, *(recipe.leaning or ())[:1]))
            and self.has_features(each.feature for each in recipe.monotone)
            and 0 <= recipe.split < len(self.splits)
            and 0 <= recipe.fold < self.splits[recipe.split].folds
            and {len(fit.models), len(recipe.by_fold)}
            <= {0, 1 if fit.origin == "challenger" else self.splits[recipe.split].folds}
            and len(fit.shortfall) in (0, 1 + len(self.units.list_shares) if self.units else 0)
            and all(0 <= rule.predicts < len(self.about.classes) for rule in fit.details.rules)
        )

    def has_axes_of(self, models: ExplainedModels) -> bool:
        curves = (len(models), sum(len(axis.labels) for axis in self.axes), len(self.effect_outputs))
        return (
            models.raw.shape == (len(models), len(self.explainers), len(self.features))
            and models.raw.dtype == float
            and (models.effects is None or models.effects.shape == curves)
            and all(map(self.has_room_for, models.records))
        )

    def pooled(self, by_split: Sequence[float]) -> float:
        return float(np.average(by_split, weights=[split.weight for split in self.splits]))

    def names(self, features: tuple[int, ...]) -> str:
        return in_one_cell(self.features[j] for j in features)

    def positions(self, names: Sequence[str]) -> tuple[int, ...]:
        if unknown := [name for name in names if name not in self.features]:
            raise InputError(f"The audit has no feature {unknown[0]!r}.")
        return tuple(sorted({self.features.index(name) for name in names}))

    def name_of(self, fit: Fit) -> str:
        """Names a fit: as it is named, or as the same model is in `models`, or else by its class and features."""
        kept = ".".join(str(j + 1) for j in sorted(set(range(len(self.features))) - set(fit.without)))
        shapes = "".join(f"-{'rises' if each.sign > 0 else 'falls'}-{each.feature + 1}" for each in fit.recipe.monotone)
        return fit.name or self._named.get(fit.recipe.key, f"{fit.recipe.model_class}-using-{kept}{shapes}")

    @cached_property
    def _named(self) -> dict[bytes, str]:
        return {record.recipe.key: record.name for record in reversed(self.models.records)}

    @cached_property
    def position(self) -> dict[str, int]:
        """Maps each model's name to its place in `models`."""
        return {record.name: index for index, record in enumerate(self.models.records)}


@dataclass(frozen=True)
class Measurement(Generic[Kept]):
    """What one question keeps in `Evidence.measured`."""

    name: str
    kind: Any  # a dataclass, or any other type that msgspec converts
    fits: Callable[[Kept], Iterable[Fit]] = lambda kept: ()  # those in it whose models can be asked for by name
    check: Callable[[Kept, Evidence], bool] = lambda kept, evidence: True  # whether one that was read fits the rest


LONGER_SEARCH: Measurement[tuple[Fit, ...]] = Measurement("sets", tuple[Fit, ...], lambda costs: costs)
