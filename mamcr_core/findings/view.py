"""An audit seen at one ε, with one choice of explainers: members, ranges and verdicts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mamcr_core.consensus.merge import Consensus, bounds
from mamcr_core.errors import InputError
from mamcr_core.findings.evidence import Evidence, ExplainedModels, Omission
from mamcr_core.findings.verdicts import FEWEST_MEMBERS, Cost, Verdict, verdict_for
from mamcr_core.options import Record, option
from mamcr_core.rashomon.membership import is_member


@dataclass(frozen=True)
class Lens(Record):
    """How the result is seen (each can be changed afterwards, without computing)"""

    epsilon: float = option(
        0.05, "ε", "How far behind the reference a good model may be, as a share of the reference's score.", metavar="E"
    )
    explainers: tuple[str, ...] | None = None  # None for all that were computed
    rbo_p: float = option(
        0.9, "RBO's p", "The lower it is, the more the top places count when two rankings are compared.", metavar="P"
    )
    materiality: float = option(
        0.05, "Materiality threshold", "The θ from which a model is said to rely on a feature.", metavar="T"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.epsilon < 1:
            raise InputError(f"ε is a share of the best score, from 0 to below 1 (0.05 is 5%), not {self.epsilon:g}.")
        for label, value in (("RBO's p", self.rbo_p), ("The materiality threshold", self.materiality)):
            if not 0 < value < 1:
                raise InputError(f"{label} must lie between 0 and 1, not {value:g}.")


@dataclass(frozen=True)
class Finding:
    """About one feature, or about a group with its features' θ summed. Figures are NaN where there is no member."""

    name: str
    features: tuple[int, ...]
    verdict: Verdict
    reason: str
    lower: float
    upper: float
    sampled_lower: float
    sampled_upper: float
    quartiles: tuple[float, ...]  # of sampled members
    relying: int  # sampled members that rely on it
    break_even: float  # NaN where no witness was searched for
    break_even_error: float
    witness: int | None  # positions in `Evidence.models`
    lower_model: int | None
    upper_model: int | None
    split_verdicts: tuple[Verdict, ...]
    supporting_splits: int  # how many reach the verdict of the pooled evidence

    @property
    def median(self) -> float:
        return self.quartiles[1]


class Findings:
    def __init__(self, evidence: Evidence, lens: Lens) -> None:
        explainers = evidence.explainers if lens.explainers is None else lens.explainers
        if not explainers or not set(explainers) <= set(evidence.explainers):
            raise InputError(f"Choose among the explainers that this audit computed: {', '.join(evidence.explainers)}.")
        if lens.epsilon > evidence.about.max_epsilon + 1e-12:
            raise InputError(f"This audit reaches ε = {evidence.about.max_epsilon:g}. Run it again for a wider one.")
        self.evidence, self.lens, self.epsilon = evidence, lens, lens.epsilon
        self.explainers = tuple(name for name in evidence.explainers if name in explainers)
        self.explainer_positions = tuple(evidence.explainers.index(name) for name in self.explainers)

    def with_lens(self, **changes: object) -> "Findings":
        return Findings(self.evidence, replace(self.lens, **changes))  # type: ignore[arg-type]

    def consensus_of(self, models: ExplainedModels) -> Consensus:
        return models.merged(self.explainer_positions, self.lens.rbo_p)

    def members_of(self, models: ExplainedModels) -> np.ndarray:
        beats_baseline = models.column("beats_baseline", bool) & self.evidence.has_skill
        return is_member(models.column("gap"), beats_baseline, self.epsilon)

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
    def threshold(self) -> float:
        """The score at the edge of the set, averaged over the splits."""
        reference = self.evidence.reference_score
        return reference - self.evidence.metric.sign * self.epsilon * abs(reference)

    @cached_property
    def obstacle(self) -> str | None:
        """Why there can be no verdict at all, if so."""
        if not self.evidence.has_skill:
            return "No model beats guessing."
        if self.evidence.provisional:
            return "The audit is still running."
        if self.sampled.sum() < FEWEST_MEMBERS:
            return (
                f"Too few good models: {self.sampled.sum()} explained at this ε, and a verdict needs {FEWEST_MEMBERS}."
            )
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

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {finding.name: finding.verdict for finding in self.features}

    def about(self, features: tuple[int, ...], name: str | None = None) -> Finding:
        theta = self.consensus.theta[:, list(features)].sum(1)
        in_range = np.flatnonzero(self.members & ~np.isnan(theta))
        sampled, relies = theta[self.sampled], theta >= self.lens.materiality
        omission = self._best_omission(features)
        witness = self.evidence.position[omission.witness] if omission else None
        cost = None
        if omission and witness is not None:
            record = self.evidence.models.records[witness]
            cost = Cost(record.gap, omission.error, record.beats_baseline)
        verdict, reason, by_split, support = self._verdict(relies, cost, omission)
        lower, upper = bounds(theta[in_range])
        if verdict == "essential" and lower == 0:  # such as a rule list that happens never to test it
            verdict, reason = (
                "unclear",
                "Fitting again without it gave no good model, yet one found shows no reliance on it.",
            )
        sampled_lower, sampled_upper = bounds(sampled)
        lower_model = upper_model = None
        if len(in_range):
            # Of the models at 0, the witness shows best that one can do without it.
            lower_model = witness if witness in in_range else int(in_range[theta[in_range].argmin()])
            upper_model = int(in_range[theta[in_range].argmax()])
        return Finding(
            name=name or self.evidence.features[features[0]],
            features=features,
            verdict=verdict,
            reason=reason,
            lower=float(lower),
            upper=float(upper),
            sampled_lower=float(sampled_lower),
            sampled_upper=float(sampled_upper),
            quartiles=tuple(np.quantile(sampled, [0.25, 0.5, 0.75]).tolist() if len(sampled) else [np.nan] * 3),
            relying=int(relies[self.sampled].sum()),
            break_even=cost.break_even if cost else np.nan,
            break_even_error=cost.error if cost else np.nan,
            witness=witness,
            lower_model=lower_model,
            upper_model=upper_model,
            split_verdicts=by_split,
            supporting_splits=support,
        )

    @cached_property
    def splits(self) -> np.ndarray:
        """Each model's split."""
        return np.array([record.recipe.split for record in self.evidence.models.records], int)

    def _best_omission(self, features: tuple[int, ...]) -> Omission | None:
        """A model that lacks a whole group lacks each of its features too."""
        lacking = [omission for omission in self.evidence.omissions if all(j in omission.features for j in features)]
        records, position = self.evidence.models.records, self.evidence.position
        return min(lacking, key=lambda omission: records[position[omission.witness]].gap, default=None)

    def _verdict(
        self, relies: np.ndarray, cost: Cost | None, omission: Omission | None
    ) -> tuple[Verdict, str, tuple[Verdict, ...], int]:
        """The verdict, its reason, each split's own verdict, and how many of those agree with the pooled one."""
        if self.obstacle:
            return "unclear", self.obstacle, (), 0
        verdict, reason = verdict_for(int(relies[self.sampled].sum()), int(self.sampled.sum()), cost, self.epsilon)
        if len(self.evidence.splits) == 1:
            return verdict, reason, (verdict,), 1
        by_split: list[Verdict] = []
        for split in range(len(self.evidence.splits)):
            members = self.sampled & (self.splits == split)
            # The pooled verdict has allowed for noise already, so a split only has to fall on the same side of ε.
            own_cost = Cost(omission.split_gaps[split], 0, cost.beats_baseline) if omission and cost else None
            own = verdict_for(int(relies[members].sum()), int(members.sum()), own_cost, self.epsilon)[0]
            by_split.append(own if members.any() else "unclear")
        support = by_split.count(verdict)
        if verdict != "unclear" and 2 * support <= len(by_split):
            reason = f"The splits conflict: only {support} of {len(by_split)} find it {verdict}. {reason}"
            verdict = "unclear"
        return verdict, reason, tuple(by_split), support


def _by_median(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda f: (-np.nan_to_num(f.median), -np.nan_to_num(f.upper), f.name))
