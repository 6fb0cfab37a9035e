"""An audit seen at one ε, with one choice of explainers: members, ranges and verdicts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mamcr_core.catalogue.wording import paragraph
from mamcr_core.consensus.merge import Consensus, bounds
from mamcr_core.errors import InputError
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.facts.effects import Direction, Effect
from mamcr_core.facts.fact import Cost, Estimate, Status
from mamcr_core.facts.reliance import Need, Reliance, Use, Withheld
from mamcr_core.facts.thresholds import FEWEST_MEMBERS
from mamcr_core.findings.effect_facts import effect_fact
from mamcr_core.findings.effects import FeatureCurves, Roles, effects_of
from mamcr_core.findings.evidence import LONGER_SEARCH, Evidence, ExplainedModels, Kept, Measurement
from mamcr_core.findings.lens import Lens
from mamcr_core.findings.sets import Sets
from mamcr_core.findings.steps import PathSteps
from mamcr_core.findings.verdicts import (
    Used,
    Verdict,
    member_weights,
    rows_to_settle,
    use_of,
    verdict_for,
)
from mamcr_core.memo import Memoising
from mamcr_core.rashomon.fit import Fit, Needed, is_member


@dataclass(frozen=True)
class Finding:
    """What was found of one feature, or of a group with its θ summed. Figures are NaN where there is no member."""

    name: str
    features: tuple[int, ...]
    verdict: Verdict
    need: Need
    use: Use | None  # None where it is withheld
    withheld: Withheld | None
    used: Used | None
    lower: float
    upper: float
    sampled_lower: float
    sampled_upper: float
    quartiles: tuple[float, ...]  # of sampled members
    explained: int  # sampled members that have a θ
    relying: int  # those of them that rely on it
    use_share: float  # the same as a share, with each class counting alike
    cost: Fit | None  # of doing without it, where that was asked
    witness: int | None  # positions in `Evidence.models`
    lower_model: int | None
    upper_model: int | None
    split_verdicts: tuple[Verdict, ...]
    supporting_splits: int  # how many reach the verdict of the pooled evidence

    @property
    def needed(self) -> Needed | None:
        return self.need.needed

    @property
    def reason(self) -> str:
        """Words its need and its use."""
        return paragraph([self.need if self.cost or self.use else None, self.use or self.withheld])

    @property
    def reliance(self) -> Reliance | None:
        """States its θ over the good models, if any was explained."""
        if np.isnan(self.median):
            return None
        estimate = Estimate(self.median, self.sampled_lower, self.sampled_upper)
        extremes = self.lower, self.upper
        return Reliance(subject=self.need.subject, estimate=estimate, models=self.explained, extremes=extremes)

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
        """Sees the evidence through a lens. `ask` works out, by name, a `Measurement` that it lacks."""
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
        """Gives the whole evidence, with the models on its paths that matter at this ε after the others."""
        whole, shown = self.whole, self.steps_shown(self.epsilon)
        if not len(shown):
            return whole
        return replace(whole, models=whole.models + PathSteps.of(whole).as_models(shown), paths=())

    @cached_property
    def step_theta(self) -> np.ndarray:
        return PathSteps.of(self.whole).theta(self.explainer_positions, self.lens.rbo_p)

    def steps_shown(self, epsilon: float) -> np.ndarray:
        """Gives the positions, among all the `PathSteps`, of those that matter at this ε."""
        if not self.whole.paths:
            return np.empty(0, int)
        of_steps, of_others = self._with_groups
        return PathSteps.of(self.whole).shown(epsilon, of_steps, of_others[self.members_of(self.whole.models, epsilon)])

    @cached_property
    def _with_groups(self) -> list[np.ndarray]:
        return [
            np.column_stack([theta, *(theta[:, group].sum(1) for group in self.whole.ranged_sets)])
            for theta in (self.step_theta, self.consensus_of(self.whole.models).theta)
        ]

    @property
    def without_ends(self) -> "Findings":
        """Gives findings without the paths: far quicker, and with the same need, use and typical model."""
        return Findings(replace(self.whole, paths=()), self.lens)

    def with_lens(self, **changes: object) -> "Findings":
        return Findings(self.whole, replace(self.lens, **changes), self.ask)  # type: ignore[arg-type]

    def measured(self, measurement: Measurement[Kept]) -> Kept | None:
        """Gives a measurement, and makes it now if need be. None where it does not apply or lacks the rows."""
        return self.evidence.measured.get(measurement.name) or self.ask(measurement.name)

    def consensus_of(self, models: ExplainedModels) -> Consensus:
        return models.merged(self.explainer_positions, self.lens.rbo_p)

    def members_of(self, models: ExplainedModels, epsilon: float | None = None) -> np.ndarray:
        beats_baseline = models.column("beats_baseline", bool) & self.whole.has_skill
        return is_member(models.column("gap"), beats_baseline, self.epsilon if epsilon is None else epsilon)

    @cached_property
    def consensus(self) -> Consensus:
        """Merges the ticked explainers for every model. Its explainer axis follows `self.explainers`."""
        return self.consensus_of(self.evidence.models)

    @cached_property
    def members(self) -> np.ndarray:
        return self.members_of(self.evidence.models)

    @cached_property
    def good(self) -> np.ndarray:
        """Marks the good models that are counted: the sampled members. A witness was built, and proves no share."""
        return self.members & self.evidence.models.column("is_sampled", bool)

    @property
    def good_models(self) -> int:
        return int(self.good.sum())

    @cached_property
    def sampled(self) -> np.ndarray:
        """Marks those of the good models that have a θ."""
        return self.good & ~np.isnan(self.consensus.theta).any(1)

    @property
    def threshold(self) -> float:
        """Gives the score at the edge of the set."""
        reference = self.evidence.reference_score
        return reference - self.evidence.metric.sign * self.epsilon * abs(reference)

    @property
    def threshold_as_shown(self) -> float:
        """Gives the worst score of a good model to three decimals, rounded outward so that it holds as printed."""
        sign = self.evidence.metric.sign
        return sign * float(np.floor(round(1000 * max(sign * self.threshold, sign * self.evidence.baseline), 6))) / 1000

    @cached_property
    def obstacle(self) -> Withheld | None:
        """States why there can be no verdict at all, if so."""
        if not self.evidence.has_skill:
            return Withheld(status=Status.NOT_FOUND, reason="no skill")
        return Withheld(status=Status.NOT_FOUND, reason="running") if self.evidence.provisional else None

    @cached_property
    def unexplained(self) -> Withheld | None:
        """States why no model has a vote from any of the explainers, if so."""
        models = self.evidence.models
        if not len(models) or not np.isnan(models.raw[:, list(self.explainer_positions)]).all():
            return None
        explainers = tuple((EXPLAINERS[name].label, EXPLAINERS[name].only_for) for name in self.explainers)
        return Withheld(status=Status.NOT_FOUND, reason="unexplained", explainers=explainers)

    @cached_property
    def shortage(self) -> Withheld | None:
        """States why nothing can be said of use, if so. Need does not depend on it."""
        if self.unexplained or self.sampled.sum() >= FEWEST_MEMBERS:
            return self.unexplained
        return Withheld(status=Status.NOT_FOUND, models=int(self.sampled.sum()), reason="few models")

    @cached_property
    def features(self) -> list[Finding]:
        """Lists a finding for each feature, by falling median."""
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
        """Lists the positions of the features, by falling median."""
        return [finding.features[0] for finding in self.features]

    @cached_property
    def sets(self) -> Sets | None:
        """Gives the sets that the short search found, if there was one."""
        return None if self.evidence.set_costs is None else Sets(self.evidence, self.epsilon)

    @cached_property
    def all_sets(self) -> Sets | None:
        """Gives the sets of both searches. The longer one is made now if need be."""
        return self.sets and Sets(self.evidence, self.epsilon, self.measured(LONGER_SEARCH) or ())

    @cached_property
    def effects(self) -> dict[int, FeatureCurves]:
        """Gives the good models' curves by feature, with what can be claimed of them."""
        relied_on = {each.features[0] for each in self.features if each.used == "most" or each.needed == "yes"}
        irreplaceable = {each.features[0] for each in self.features if each.break_even > self.epsilon}
        helping = {each.features[0] for each in self.features if each.break_even_low > 0}
        furthest = PathSteps.of(self.whole).furthest_curves(self.epsilon)
        return effects_of(self.evidence, self.members, self.good, furthest, Roles(relied_on, helping, irreplaceable))

    def effect(self, finding: Finding) -> Effect | None:
        """States which way a feature acts. None where it has no curve."""
        found = self.effects.get(finding.features[0])
        return self.memoised(finding.features, effect_fact, self.evidence, found) if found else None

    def direction(self, finding: Finding) -> Direction | None:
        found = self.effects.get(finding.features[0])
        return found.direction if found else "unclear" if self.effects else None

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {finding.name: finding.verdict for finding in self.features}

    def judged(self, features: tuple[int, ...]) -> tuple[Verdict, Needed | None, Used | None, float]:
        """Gives the verdict on some features, with its need, its use and the share of use."""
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

    def cost(self, fit: Fit) -> Cost:
        """Gives a fit's gap as a fact holds it: at this ε, and in the user's units."""
        return replace(fit.cost_at(self.epsilon), in_units=self.whole.in_units(fit))

    def need_of(self, features: tuple[int, ...], cost: Fit | None) -> Need:
        """States what a fit without these features says of their need."""
        evidence, names = self.evidence, tuple(self.evidence.features[j] for j in features)
        if cost is None:
            return Need(subject=names, status=Status.NOT_FOUND, estimate=None)
        estimate, rows = self.cost(cost), evidence.rows_behind(cost)
        settle = rows_to_settle(estimate, rows)
        return Need(subject=names, status=estimate.status, estimate=estimate, rows=rows, rows_to_settle=settle)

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
        need, withheld = self.need_of(features, cost), self.obstacle or self.shortage
        use = Use(
            subject=need.subject,
            estimate=Estimate.exactly(relying / max(len(sampled), 1)),
            models=len(sampled),
            relying=relying,
            materiality=self.lens.materiality,
            is_ignored_by_one=needed == "yes" and verdict != "essential",  # such as a rule list that never tests it
        )
        by_split = () if self.obstacle else self._split_verdicts(relies, cost, verdict)
        return Finding(
            name=name or evidence.features[features[0]],
            features=features,
            verdict=verdict,
            need=need,
            use=None if withheld else use,
            withheld=withheld,
            used=used,
            lower=float(lower),
            upper=float(upper),
            sampled_lower=float(sampled_lower),
            sampled_upper=float(sampled_upper),
            quartiles=tuple(np.quantile(sampled, [0.25, 0.5, 0.75]).tolist() if len(sampled) else [np.nan] * 3),
            explained=int(self.sampled.sum()),
            relying=relying,
            use_share=share,
            cost=cost,
            witness=witness,
            lower_model=lower_model,
            upper_model=upper_model,
            split_verdicts=by_split,
            supporting_splits=by_split.count(verdict),
        )

    @cached_property
    def _fitted(self) -> np.ndarray:
        """Marks the members that were not pushed, since a push can bring an explainer's value down to 0."""
        return self.members & (self.evidence.models.column("origin", object) != "leaning")

    @cached_property
    def splits(self) -> np.ndarray:
        """Gives the number of each model's split."""
        return np.array([record.recipe.split for record in self.evidence.models.records], int)

    @cached_property
    def _weights(self) -> dict[int | None, np.ndarray]:
        """Gives each model's weight in the share of use, within each split, and under None within all."""
        classes = np.array([record.recipe.model_class for record in self.evidence.models.records])
        weights = {}
        for split in (None, *range(len(self.evidence.splits))):
            counted = self.sampled if split is None else self.sampled & (self.splits == split)
            weights[split] = np.zeros(len(counted))
            weights[split][counted] = member_weights(classes[counted]) if counted.any() else 0
        return weights

    @cached_property
    def _lacking(self) -> list[set[int]]:
        """Lists for each feature the positions of the models that were fitted without it."""
        lacking: list[set[int]] = [set() for _ in self.evidence.features]
        for position, record in enumerate(self.evidence.models.records):
            for j in record.without:
                lacking[j].add(position)
        return lacking

    def _witness(self, cost: Fit) -> int | None:
        """Finds a cost's own model among those explained, or else the best that lacks its features."""
        records = self.evidence.models.records
        lacking = sorted(set.intersection(*(self._lacking[j] for j in cost.without)))
        return min(lacking, key=lambda i: (records[i].recipe != cost.recipe, records[i].gap), default=None)

    def _split_verdicts(self, relies: np.ndarray, cost: Fit | None, pooled: Verdict) -> tuple[Verdict, ...]:
        """Judges each split alone, by its gap without an interval: the pooled verdict allows for noise."""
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
