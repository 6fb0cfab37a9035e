"""An audit seen at one ε, with one choice of explainers: members, ranges and verdicts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mamcr_core.consensus.merge import Consensus, bounds
from mamcr_core.errors import InputError
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.findings.effects import Direction, Effect, effects_of
from mamcr_core.findings.evidence import LONGER_SEARCH, Evidence, ExplainedModels, Kept, Measurement
from mamcr_core.findings.lens import Lens
from mamcr_core.findings.sets import Sets
from mamcr_core.findings.steps import PathSteps
from mamcr_core.findings.verdicts import (
    FEWEST_MEMBERS,
    Used,
    Verdict,
    member_weights,
    rows_to_settle,
    use_of,
    verdict_for,
)
from mamcr_core.findings.wording import cost_with_span, need_sentence, use_sentence
from mamcr_core.memo import Memoising
from mamcr_core.rashomon.fit import Fit, Needed, is_member
from mamcr_core.text import listing


@dataclass(frozen=True)
class Finding:
    """About one feature, or about a group with its features' θ summed. Figures are NaN where there is no member."""

    name: str
    features: tuple[int, ...]
    verdict: Verdict
    needed: Needed | None
    used: Used | None
    reason: str
    lower: float
    upper: float
    sampled_lower: float
    sampled_upper: float
    quartiles: tuple[float, ...]  # of sampled members
    relying: int  # sampled members that rely on it
    use_share: float  # the same as a share, with each class counting alike
    cost: Fit | None  # of doing without it, where that was asked
    rows_to_settle: float  # NaN unless its need is a close call
    witness: int | None  # positions in `Evidence.models`
    lower_model: int | None
    upper_model: int | None
    split_verdicts: tuple[Verdict, ...]
    supporting_splits: int  # how many reach the verdict of the pooled evidence

    @property
    def median(self) -> float:
        return self.quartiles[1]

    @property
    def break_even(self) -> float:
        return self.cost.gap if self.cost else np.nan

    @property
    def break_even_error(self) -> float:
        return self.cost.error if self.cost else np.nan

    @property
    def break_even_low(self) -> float:
        return self.cost.low if self.cost else np.nan

    @property
    def break_even_high(self) -> float:
        return self.cost.high if self.cost else np.nan


class Findings(Memoising):
    def __init__(self, evidence: Evidence, lens: Lens, ask: Callable[[str], Any] = lambda name: None) -> None:
        """`ask` gives a `Measurement` that the evidence lacks, by its name."""
        explainers = evidence.explainers if lens.explainers is None else lens.explainers
        if not explainers or not set(explainers) <= set(evidence.explainers):
            raise InputError(f"Choose among the explainers that this audit computed: {', '.join(evidence.explainers)}.")
        if lens.epsilon > evidence.about.max_epsilon + 1e-12:
            raise InputError(f"This audit reaches ε = {evidence.about.max_epsilon:g}. Run it again for a wider one.")
        self.whole, self.lens, self.epsilon, self.ask = evidence, lens, lens.epsilon, ask
        self.explainers = tuple(name for name in evidence.explainers if name in explainers)
        self.explainer_positions = tuple(evidence.explainers.index(name) for name in self.explainers)

    @cached_property
    def evidence(self) -> Evidence:
        """The whole evidence, with the models on its paths that matter at this ε after the others."""
        whole, shown = self.whole, self.steps_shown(self.epsilon)
        if not len(shown):
            return whole
        return replace(whole, models=whole.models + PathSteps.of(whole).as_models(shown), paths=())

    @cached_property
    def step_theta(self) -> np.ndarray:
        return PathSteps.of(self.whole).theta(self.explainer_positions, self.lens.rbo_p)

    def steps_shown(self, epsilon: float) -> np.ndarray:
        """Positions among all the `PathSteps`."""
        if not self.whole.paths:
            return np.empty(0, int)
        of_steps, of_others = self._with_groups
        return PathSteps.of(self.whole).shown(epsilon, of_steps, of_others[self.members_of(self.whole.models, epsilon)])

    @cached_property
    def _with_groups(self) -> list[np.ndarray]:
        return [
            np.column_stack([theta, *(theta[:, group].sum(1) for group in self.whole.groups)])
            for theta in (self.step_theta, self.consensus_of(self.whole.models).theta)
        ]

    @property
    def without_ends(self) -> "Findings":
        """Far quicker to work out, with the same need, use and typical model."""
        return Findings(replace(self.whole, paths=()), self.lens)

    def with_lens(self, **changes: object) -> "Findings":
        return Findings(self.whole, replace(self.lens, **changes), self.ask)  # type: ignore[arg-type]

    def measured(self, measurement: Measurement[Kept]) -> Kept | None:
        """It is measured now if need be. None where it does not apply, or the rows that it needs are missing."""
        return self.evidence.measured.get(measurement.name) or self.ask(measurement.name)

    def consensus_of(self, models: ExplainedModels) -> Consensus:
        return models.merged(self.explainer_positions, self.lens.rbo_p)

    def members_of(self, models: ExplainedModels, epsilon: float | None = None) -> np.ndarray:
        beats_baseline = models.column("beats_baseline", bool) & self.whole.has_skill
        return is_member(models.column("gap"), beats_baseline, self.epsilon if epsilon is None else epsilon)

    @cached_property
    def consensus(self) -> Consensus:
        """Its explainer axis follows `self.explainers`."""
        return self.consensus_of(self.evidence.models)

    @cached_property
    def members(self) -> np.ndarray:
        return self.members_of(self.evidence.models)

    @cached_property
    def sampled(self) -> np.ndarray:
        """Marks the sampled members, m* included, that have a θ."""
        explained = ~np.isnan(self.consensus.theta).any(1)
        return self.members & self.evidence.models.column("is_sampled", bool) & explained

    @property
    def good_models(self) -> int:
        """Counts the good models. Every count is of the sampled members: a witness is built, and proves no share."""
        return int((self.members & self.evidence.models.column("is_sampled", bool)).sum())

    @property
    def threshold(self) -> float:
        """The score at the edge of the set."""
        reference = self.evidence.reference_score
        return reference - self.evidence.metric.sign * self.epsilon * abs(reference)

    @cached_property
    def obstacle(self) -> str | None:
        """Why there can be no verdict at all, if so."""
        if not self.evidence.has_skill:
            return "No model beats guessing."
        if self.evidence.provisional:
            return "The audit is still running."
        return None

    @cached_property
    def unexplained(self) -> str | None:
        """Why no model has a vote from any of the explainers, if so."""
        models = self.evidence.models
        if not len(models) or not np.isnan(models.raw[:, list(self.explainer_positions)]).all():
            return None
        reasons = [
            f"{each.label} applies to {each.only_for} only" if each.only_for else f"{each.label} failed"
            for each in (EXPLAINERS[name] for name in self.explainers)
        ]
        return f"Nothing was explained: {listing(reasons)}."

    @cached_property
    def shortage(self) -> str | None:
        """Why nothing can be said of use, if so. Need does not depend on it."""
        if self.unexplained:
            return self.unexplained
        if self.sampled.sum() < FEWEST_MEMBERS:
            return f"Too few good models to judge use: {self.sampled.sum()} explained at this ε, of {FEWEST_MEMBERS}."
        return None

    @cached_property
    def features(self) -> list[Finding]:
        """One finding a feature, by falling median."""
        return _by_median([self.about((j,)) for j in range(len(self.evidence.features))])

    @cached_property
    def groups(self) -> list[Finding]:
        ranked = sorted(self.evidence.groups, key=lambda group: min(map(self.order.index, group)))
        return [
            self.about(tuple(sorted(group, key=self.order.index)), f"group {number}")
            for number, group in enumerate(ranked, 1)
        ]

    @cached_property
    def order(self) -> list[int]:
        """Positions of the features, by falling median."""
        return [finding.features[0] for finding in self.features]

    @cached_property
    def sets(self) -> Sets | None:
        """From the short search, if there was one."""
        return None if self.evidence.set_costs is None else Sets(self.evidence, self.epsilon)

    @cached_property
    def all_sets(self) -> Sets | None:
        """From the longer search too, which is made now if need be."""
        return self.sets and Sets(self.evidence, self.epsilon, self.measured(LONGER_SEARCH) or ())

    @cached_property
    def effects(self) -> dict[int, Effect]:
        """By feature."""
        relied_on = {each.features[0] for each in self.features if each.used == "most" or each.needed == "yes"}
        irreplaceable = {each.features[0] for each in self.features if each.break_even > self.epsilon}
        furthest = PathSteps.of(self.whole).furthest_curves(self.epsilon)
        return effects_of(self.evidence, self.members, self.sampled, furthest, relied_on, irreplaceable)

    def direction(self, finding: Finding) -> Direction | None:
        effect = self.effects.get(finding.features[0])
        return effect.direction if effect else "flat" if self.effects else None

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {finding.name: finding.verdict for finding in self.features}

    def cost_in_words(self, finding: Finding) -> str:
        """Its break-even with the interval."""
        return cost_with_span(finding.cost, self.epsilon)

    def judged(self, features: tuple[int, ...]) -> tuple[Verdict, Needed | None, Used | None, float]:
        """The verdict alone, with its need, its use and the share of use."""
        theta = self.consensus.theta[:, list(features)].sum(1)
        share = float(self._weights[None] @ (theta >= self.lens.materiality)) if self.sampled.any() else np.nan
        cost = self.evidence.cost_of.get(tuple(sorted(features)))
        needed = cost.need(self.epsilon) if cost else None
        used = None if self.obstacle or self.shortage else use_of(share)
        return (
            verdict_for(needed, used, a_member_ignores_it=bool((theta[self._fitted] == 0).any())),
            needed,
            used,
            share,
        )

    def about(self, features: tuple[int, ...], name: str | None = None) -> Finding:
        evidence, theta = self.evidence, self.consensus.theta[:, list(features)].sum(1)
        in_range = np.flatnonzero(self.members & ~np.isnan(theta))
        sampled, relies = theta[self.sampled], theta >= self.lens.materiality
        (lower, upper), (sampled_lower, sampled_upper) = bounds(theta[in_range]), bounds(sampled)
        cost = evidence.cost_of.get(tuple(sorted(features)))
        witness = self._witness(cost) if cost else None
        lower_model = upper_model = None
        if len(in_range):
            # Of the models at 0, the witness shows best that one can do without it.
            lower_model = witness if witness in in_range else int(in_range[theta[in_range].argmin()])
            upper_model = int(in_range[theta[in_range].argmax()])

        (verdict, needed, used, share), relying = self.judged(features), int(relies[self.sampled].sum())
        settle = rows_to_settle(cost, self.epsilon, evidence.held_out_rows) if cost and needed == "close" else np.nan
        said = [
            need_sentence(cost, self.epsilon, settle),
            self.shortage or use_sentence(relying, len(sampled), share),
        ]
        if needed == "yes" and verdict != "essential":  # such as a rule list that happens never to test it
            said.append("Yet one good model shows no reliance on it.")
        by_split = () if self.obstacle else self._split_verdicts(relies, cost, verdict)
        return Finding(
            name=name or evidence.features[features[0]],
            features=features,
            verdict=verdict,
            needed=needed,
            used=used,
            reason=self.obstacle or " ".join(said),
            lower=float(lower),
            upper=float(upper),
            sampled_lower=float(sampled_lower),
            sampled_upper=float(sampled_upper),
            quartiles=tuple(np.quantile(sampled, [0.25, 0.5, 0.75]).tolist() if len(sampled) else [np.nan] * 3),
            relying=relying,
            use_share=share,
            cost=cost,
            rows_to_settle=settle,
            witness=witness,
            lower_model=lower_model,
            upper_model=upper_model,
            split_verdicts=by_split,
            supporting_splits=by_split.count(verdict),
        )

    @cached_property
    def _fitted(self) -> np.ndarray:
        """The members that were not pushed. A push can bring one explainer's value for a needed feature down to 0."""
        return self.members & (self.evidence.models.column("origin", object) != "leaning")

    @cached_property
    def splits(self) -> np.ndarray:
        """Each model's split."""
        return np.array([record.recipe.split for record in self.evidence.models.records], int)

    @cached_property
    def _weights(self) -> dict[int | None, np.ndarray]:
        """What each model counts for in a share of the sampled members: of each split, and under None of all."""
        classes = np.array([record.recipe.model_class for record in self.evidence.models.records])
        weights = {}
        for split in (None, *range(len(self.evidence.splits))):
            counted = self.sampled if split is None else self.sampled & (self.splits == split)
            weights[split] = np.zeros(len(counted))
            weights[split][counted] = member_weights(classes[counted]) if counted.any() else 0
        return weights

    @cached_property
    def _lacking(self) -> list[set[int]]:
        """For each feature, the positions of the models that were fitted without it."""
        lacking: list[set[int]] = [set() for _ in self.evidence.features]
        for position, record in enumerate(self.evidence.models.records):
            for j in record.without:
                lacking[j].add(position)
        return lacking

    def _witness(self, cost: Fit) -> int | None:
        """The very model of a cost if it was explained, or else the best that lacks its features."""
        records = self.evidence.models.records
        lacking = sorted(set.intersection(*(self._lacking[j] for j in cost.without)))
        return min(lacking, key=lambda i: (records[i].recipe != cost.recipe, records[i].gap), default=None)

    def _split_verdicts(self, relies: np.ndarray, cost: Fit | None, pooled: Verdict) -> tuple[Verdict, ...]:
        """Each split's own verdict. It only has to fall on one side of ε, since the pooled one allows for noise."""
        if len(self.evidence.splits) == 1:
            return (pooled,)
        verdicts = []
        for number, split in enumerate(self.evidence.splits):
            needed = None
            if cost:
                gap = float(self.evidence.metric.gap(cost.split_scores[number], split.reference_score))
                needed = replace(cost, low=gap, high=gap).need(self.epsilon)
            used = use_of(self._weights[number] @ relies) if self._weights[number].any() else None
            verdicts.append(verdict_for(needed, used))
        return tuple(verdicts)


def _by_median(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda f: (-np.nan_to_num(f.median), -np.nan_to_num(f.upper), f.name))
