"""The run, stage by stage: from a table to the evidence."""

from dataclasses import replace
from itertools import count

import numpy as np

from mamcr_core.data.dataset import Dataset
from mamcr_core.findings.evidence import About, Evidence, ModelRecord, Omission, Origin, Rejected, SplitRecord
from mamcr_core.questions.checks.measure import inclusion_curves
from mamcr_core.questions.protected.measure import examine_protected
from mamcr_core.rashomon.groups import association, find_groups
from mamcr_core.rashomon.leaning import find_leaning
from mamcr_core.rashomon.membership import Scored, judge
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.reference import References, find_references, measure_all
from mamcr_core.rashomon.sampling import Sampler
from mamcr_core.rashomon.witnesses import find_witnesses
from mamcr_core.run.costs import fresh_quotas, quotas, run_seconds
from mamcr_core.run.execution.control import Control
from mamcr_core.run.execution.workers import Workers
from mamcr_core.run.explaining import Explanations
from mamcr_core.run.problems import positions_of
from mamcr_core.run.settings import Settings
from mamcr_core.run.versions import versions


def run_audit(dataset: Dataset, problem: Problem, settings: Settings, control: Control) -> Evidence:
    """`problem` is the one posed from this table and these settings."""
    settings = settings.resolved()
    with Workers(problem, control, run_seconds(problem, settings)) as workers:
        return _Run(_about(dataset, problem, settings), settings, workers).evidence()


class _Run:
    def __init__(self, about: About, settings: Settings, workers: Workers) -> None:
        self.about, self.settings, self.workers, self.problem = about, settings, workers, workers.problem
        self.widest = settings.max_epsilon
        self.explanations = Explanations(workers, settings)
        self.models: list[ModelRecord] = []
        self.rejected: list[Scored] = []
        self._numbers: dict[str, count] = {}

    def evidence(self) -> Evidence:
        problem, workers, settings = self.problem, self.workers, self.settings
        groups, protected = self._groups(), positions_of(problem, settings.protected)
        workers.stage("Choosing the reference model", until=0.04)
        references = find_references(problem, workers)
        if not (references.beats_baseline(problem) and (settings.is_paper or references.follows_the_truth())):
            self.explanations.add(self._keep("reference", self._judged(references, chosen=True)))
            return self._gathered(references, has_skill=False)

        workers.stage("Sampling good models", until=0.12)
        sampler = Sampler(problem, workers, references, self.widest)
        sampled = self._sample(sampler)
        references = sampler.references
        chosen = self._keep("reference", self._judged(references, chosen=True))
        workers.so_far = lambda: replace(self._gathered(references), provisional=True)
        workers.stage("Explaining the sampled models", until=0.5)
        self.explanations.add(chosen, self._keep("sampled", sampled))

        omissions = [] if settings.is_paper else self._witnesses(references, groups, protected)

        workers.stage("Checking the ranges on fresh models", until=0.95)
        within = self.widest if settings.is_paper else self.widest / 2
        candidates = sampler.sample(fresh_quotas(problem, settings), purpose="fresh", within=within)
        fresh = [self._record("sampled", scored, prefix="fresh") for scored in candidates if scored.within(self.widest)]
        self.explanations.add(fresh)

        if protected:
            workers.stage("Comparing the groups of protected attributes", until=0.98)
        sampled_records = [record for record in self.models if record.is_sampled]
        attributes = examine_protected(problem, workers, references, sampled_records, protected)

        workers.stage("Adding features in each explainer's order", until=1.0)
        return replace(
            self._gathered(references),
            fresh=self.explanations.of(fresh),
            omissions=tuple(omissions),
            groups=tuple(groups),
            protected=attributes,
            inclusion=inclusion_curves(problem, workers, self.explanations.of(chosen), settings.explainers),
        )

    def _groups(self) -> list[tuple[int, ...]]:
        if self.settings.groups is None:
            return find_groups(association(self.problem.split(0).training))
        named = dict.fromkeys(positions_of(self.problem, names) for names in self.settings.groups)
        return [group for group in named if len(group) > 1]

    def _judged(self, references: References, *, chosen: bool) -> list[Scored]:
        """Each split's m*, or else each class's best recipes that are not an m*."""
        others = [fit for fits in references.best.values() for fit in fits if fit not in references.chosen]
        return [
            judge(self.problem, fit.recipe, fit.score, references.chosen[fit.recipe.split].score)
            for fit in (references.chosen if chosen else others)
        ]

    def _sample(self, sampler: Sampler) -> list[Scored]:
        """The sampled members besides m*. In the paper's recipe the best of them becomes the sampler's m*."""
        references, wanted = sampler.references, quotas(self.problem, self.settings)
        for scored in self._judged(references, chosen=True) + self._judged(references, chosen=False):
            wanted[scored.recipe.model_class] -= scored.within(self.widest)
        paper = self.settings.is_paper
        candidates = sampler.sample(wanted, purpose="sampled", within=self.widest, best_of_all=paper)
        best = max(candidates, key=lambda scored: scored.score, default=None)
        if paper and best and best.score > references.score:
            candidates.remove(best)
            sampler.references = replace(references, chosen=measure_all(self.problem, self.workers, [best.recipe]))
        candidates = self._judged(sampler.references, chosen=False) + candidates
        self.rejected = [scored for scored in candidates if not scored.within(self.widest)]
        return [scored for scored in candidates if scored.within(self.widest)]

    def _witnesses(
        self, references: References, groups: list[tuple[int, ...]], protected: tuple[int, ...]
    ) -> list[Omission]:
        problem, workers = self.problem, self.workers
        workers.stage("Searching for good models without each feature", until=0.55)
        omissions, lists = [], []
        together = [protected] if len(protected) > 1 and protected not in groups else []
        singles: list[tuple[int, ...]] = [(j,) for j in range(problem.n_features)]
        for sets in (singles, groups, together):
            witnesses = find_witnesses(problem, workers, references, sets)
            lists.append(self._keep("without", [witness.scored for witness in witnesses], sets))
            omissions += [
                Omission(features, record.name, witness.error, witness.split_gaps)
                for features, record, witness in zip(sets, lists[-1], witnesses, strict=True)
            ]
        workers.stage("Searching for good models that lean on each feature", until=0.62)
        least_needed_first = np.argsort([record.gap for record in lists[0]], kind="stable").tolist()
        leaning = find_leaning(problem, workers, references, self.widest, least_needed_first)
        lists.append(self._keep("leaning", [scored for _, scored in leaning], [(j,) for j, _ in leaning]))
        workers.stage("Explaining the witnesses", until=0.84)
        self.explanations.add(*lists)
        return omissions

    def _keep(
        self, origin: Origin, found: list[Scored], witness_for: list[tuple[int, ...]] | None = None
    ) -> list[ModelRecord]:
        records = [
            self._record(origin, scored, witness_for[i] if witness_for else ()) for i, scored in enumerate(found)
        ]
        self.models = self.models + records  # a new list, since other threads read it for provisional evidence
        return records

    def _record(
        self, origin: Origin, scored: Scored, witness_for: tuple[int, ...] = (), prefix: str = ""
    ) -> ModelRecord:
        prefix = prefix or origin
        name = f"{prefix}-{next(self._numbers.setdefault(prefix, count(1)))}"
        return ModelRecord(name, origin, scored.recipe, scored.score, scored.gap, scored.beats_baseline, witness_for)

    def _gathered(self, references: References, *, has_skill: bool = True) -> Evidence:
        problem = self.problem
        rows = len(problem.dataset.target)
        splits = tuple(
            SplitRecord(
                rows - len(part), len(part), fit.score, float(np.std(fit.resampled, ddof=1)), problem.baseline(i)
            )
            for i, (part, fit) in enumerate(zip(problem.held_out, references.chosen, strict=True))
        )
        return Evidence(
            about=self.about,
            features=problem.dataset.feature_names,
            explainers=self.settings.explainers,
            splits=splits,
            has_skill=has_skill,
            models=self.explanations.of(self.models),
            fresh=self.explanations.of([]),
            rejected=tuple(Rejected(s.recipe.model_class, s.recipe.split, s.score, s.gap) for s in self.rejected),
            failures=self.explanations.failures(),
        )


def _about(dataset: Dataset, problem: Problem, settings: Settings) -> About:
    return About(
        name=dataset.name,
        fingerprint=dataset.fingerprint,
        rows=len(dataset.target),
        rows_used=len(problem.dataset.target),
        target=dataset.target_name,
        task=dataset.task,
        classes=dataset.classes,
        metric=problem.metric_name,
        model_classes=tuple(problem.classes),
        max_epsilon=settings.max_epsilon,
        seed=settings.seed,
        engine=settings.engine,
        preset=settings.preset,
        skater_method=settings.skater_method,
        ignored=dict(dataset.ignored),
        notices=problem.dataset.notices,
        versions=dict(versions(settings.engine)),
    )
