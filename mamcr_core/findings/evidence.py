"""All that a run measured. ε, the choice of explainers, RBO's p and the threshold only filter and merge it again.

Features are referred to by their position in `Evidence.features`. Nothing here holds a row of the user's table.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

import msgspec
import numpy as np

from mamcr_core.consensus.merge import Consensus, merge
from mamcr_core.data.dataset import Task
from mamcr_core.errors import InputError
from mamcr_core.evaluation.metrics import METRICS, Metric
from mamcr_core.evaluation.plan import SplitBy
from mamcr_core.explainers.effect_axes import Axis
from mamcr_core.models.base import Recipe
from mamcr_core.models.description import Description
from mamcr_core.notices import Notice

Origin = Literal["reference", "sampled", "without", "leaning", "own"]
FRESH_MEMBERS = 50
MERGES_KEPT = 16
Kept = TypeVar("Kept")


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
    options: dict[str, Any]  # as given, by name; one that an earlier release did not record is absent
    ignored: dict[str, str]
    notices: tuple[Notice, ...]
    versions: dict[str, str]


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


@dataclass(frozen=True)
class ModelRecord:
    name: str
    origin: Origin
    recipe: Recipe
    score: float
    gap: float
    beats_baseline: bool
    witness_for: tuple[int, ...] = ()
    details: Description = field(default_factory=Description)
    training_rows: int | None = None  # None where an earlier release did not record it
    split_score: float | None = None  # in its own split, where `score` and `gap` are pooled over all

    @property
    def is_sampled(self) -> bool:
        return self.origin in ("reference", "sampled")


@dataclass(frozen=True, eq=False)
class ExplainedModels:
    records: tuple[ModelRecord, ...]
    raw: np.ndarray  # (models, explainers, features); NaN where an explainer failed or does not apply
    effects: np.ndarray | None = None  # (models, points of `Evidence.axes`, `Evidence.effect_outputs`)

    def __post_init__(self) -> None:
        self.raw.setflags(write=False)

    def __len__(self) -> int:
        return len(self.records)

    def column(self, attribute: str, dtype: type = float) -> np.ndarray:
        return np.array([getattr(record, attribute) for record in self.records], dtype)

    def merged(self, explainers: tuple[int, ...], p: float) -> Consensus:
        """The consensus of some explainers. It does not depend on ε, so it is kept."""
        consensus = self._merges.get((explainers, p))
        if consensus is None:
            consensus = merge(self.raw[:, list(explainers)], p=p)
            for theta, record in zip(consensus.theta, self.records, strict=True):
                theta[list(record.recipe.without)] = 0  # also where every explainer abstains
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
class Omission:
    """The search for a good model without some features."""

    features: tuple[int, ...]
    witness: str | None  # the name of the best model found; None where that is too poor to have been explained
    gap: float  # of that model: the break-even
    error: float  # its standard error
    low: float  # the bounds of the break-even, each 95% sure
    high: float
    beats_baseline: bool
    split_gaps: tuple[float, ...]


@dataclass(frozen=True)
class SubsetFit:
    """A class's best recipe without some features, pooled over the splits."""

    model_class: str
    without: tuple[int, ...]
    score: float
    gap: float
    low: float
    high: float
    beats_baseline: bool


@dataclass(frozen=True)
class Challenger:
    """The best boosted model, where boosting is not among the classes."""

    score: float
    gap: float
    has_skill: bool


@dataclass(frozen=True)
class Rejected:
    """A candidate that fell outside the widest ε. It was scored but not explained."""

    model_class: str
    split: int
    score: float
    gap: float


@dataclass(frozen=True)
class Failure:
    explainer: str
    models: int
    message: str


@dataclass(frozen=True, eq=False)
class OwnModel:
    """The user's fitted model, scored and explained on the held-out rows. It takes no part in the ranges."""

    model: ExplainedModels  # of one record, whose recipe names the estimator
    gap_error: float
    notes: tuple[str, ...]
    recalibrated_gap: float | None = None  # with the best slope and intercept, where the metric would notice them


@dataclass(frozen=True, eq=False)
class Evidence:
    about: About
    features: tuple[str, ...]  # in an order fixed by their content
    explainers: tuple[str, ...]
    splits: tuple[SplitRecord, ...]
    has_skill: bool
    models: ExplainedModels
    fresh: ExplainedModels  # further members that take no part in the ranges
    rejected: tuple[Rejected, ...] = ()
    omissions: tuple[Omission, ...] = ()
    groups: tuple[tuple[int, ...], ...] = ()
    failures: tuple[Failure, ...] = ()
    class_gaps: dict[str, float] = field(default_factory=dict)  # of each class's best, pooled over the splits
    challenger: Challenger | None = None
    gap_error: float | None = None  # the standard error of a typical sampled model's gap
    measured: dict[str, Any] = field(default_factory=dict)  # see `Measurement`
    own_model: OwnModel | None = None
    class_recipes: dict[str, tuple[Recipe, ...]] = field(default_factory=dict)  # each class's best, by split
    reference_resamples: np.ndarray | None = None  # m*'s pooled score, and then its resamples
    subsets: tuple[SubsetFit, ...] | None = None  # the table of scores; None where no sets were searched for
    axes: tuple[Axis, ...] = ()
    effect_outputs: tuple[int, ...] = (0,)  # among several classes, the codes of those that have curves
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
    def whole_fit(self) -> SubsetFit:
        """The reference, as a row of the table of scores."""
        classes = [record.recipe.model_class for record in self.models.records if record.origin == "reference"]
        name = classes[0] if classes else min(self.class_gaps, key=lambda name: abs(self.class_gaps[name]))
        return SubsetFit(name, (), self.reference_score, 0.0, 0.0, 0.0, self.has_skill)

    @property
    def noise(self) -> float:
        """One standard error of a model's gap, or failing that of m*'s score. A smaller ε sorts mostly by luck."""
        if self.gap_error is not None:
            return self.gap_error
        error = np.mean([split.reference_error for split in self.splits])
        return float(error / max(abs(self.reference_score), 1e-12))

    def pooled(self, by_split: Sequence[float]) -> float:
        return float(np.average(by_split, weights=[split.weight for split in self.splits]))

    def names(self, features: tuple[int, ...]) -> str:
        """As the output files list them."""
        return "; ".join(self.features[j] for j in features)

    def positions(self, names: Sequence[str]) -> tuple[int, ...]:
        if unknown := [name for name in names if name not in self.features]:
            raise InputError(f"The audit has no feature {unknown[0]!r}.")
        return tuple(sorted({self.features.index(name) for name in names}))

    def training_rows(self, record: ModelRecord) -> int:
        return record.training_rows or record.recipe.size or self.splits[record.recipe.split].training_rows

    @cached_property
    def position(self) -> dict[str, int]:
        """Where each model's name lies in `models`."""
        return {record.name: index for index, record in enumerate(self.models.records)}


@dataclass(frozen=True)
class Measurement(Generic[Kept]):
    """What one question keeps in the evidence. It is held as JSON values, so saving it needs nothing further."""

    name: str
    kind: Any  # a dataclass, or any other type that msgspec converts

    def of(self, evidence: Evidence) -> Kept | None:
        return msgspec.convert(evidence.measured[self.name], self.kind) if self.name in evidence.measured else None

    def holding(self, value: Kept) -> dict[str, Any]:
        """Its entry in `Evidence.measured`."""
        return {self.name: msgspec.to_builtins(value)}
