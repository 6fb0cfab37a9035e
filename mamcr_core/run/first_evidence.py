"""What is known once the reference has been chosen."""

from dataclasses import replace
from typing import Any

import numpy as np

from mamcr_core.evaluation.decisions import RULE_SETTINGS, DecisionRule
from mamcr_core.evaluation.metrics import familiar_metric
from mamcr_core.evaluation.rows import as_outputs
from mamcr_core.explainers.effect_axes import effect_axes
from mamcr_core.explainers.effects import outcome_means
from mamcr_core.facts.fact import Nouns
from mamcr_core.findings.evidence import About, Evidence, ExplainedModels, SplitRecord, Units
from mamcr_core.rashomon.fitting import out_of_fold
from mamcr_core.rashomon.groups import near_copies, ties
from mamcr_core.rashomon.reference import standing
from mamcr_core.rashomon.scoring import split_weight
from mamcr_core.rashomon.table import FitTable
from mamcr_core.rashomon.tallies import list_shares, typical_error
from mamcr_core.run.settings import Settings


def first_evidence(table: FitTable, described: About, settings: Settings) -> Evidence:
    """Gives the evidence that the reference alone settles: its scores, the rule of decision and the curves' axes."""
    problem, dataset = table.problem, table.problem.dataset
    beyond_luck, familiar = standing(problem, table.run, table.reference)
    masses = [float(split_weight(problem, split)[0]) for split in range(problem.n_splits)]
    splits = tuple(
        SplitRecord(
            training_rows=len(folds[0].training),
            held_out_rows=sum(len(fold.held_out) for fold in folds),
            reference_score=float(fit.scores[0]),
            reference_error=float(np.std(fit.scores[1:], ddof=1)),
            baseline=problem.baseline(split),
            folds=len(folds),
            weight=masses[split] / masses[0] if masses[0] else 1.0,
            familiar_score=familiar[split],
            familiar_baseline=problem.baseline(split, familiar_metric(dataset)) if dataset.classes else None,
        )
        for split, (folds, fit) in enumerate(zip(problem.plan.splits, table.reference, strict=True))
    )
    outcomes = as_outputs(dataset.target, dataset.task, len(dataset.classes))
    rule = settings.rule_for(problem.without_given_rows.dataset)
    # A cut-off is on the user's own model, where there is one.
    if rule.cutoff is not None and not (described.options["model"] or dataset.scores):
        rule = rule.at_the_cutoff(
            out_of_fold(problem, table.reference), dataset.row_weights[problem.plan.held_out_rows]
        )
    return Evidence(
        about=described,
        features=dataset.feature_names,
        explainers=settings.explainers,
        splits=splits,
        has_skill=settings.procedure.has_skill(table.add(table.reference), beyond_luck),
        models=ExplainedModels((), np.empty((0, len(settings.explainers), problem.n_features))),
        class_gaps=table.class_gaps,
        class_recipes=table.class_recipes,
        preprocessing=problem.preprocessing,
        label_scores=tuple(
            tuple({j: tables[:1] for j, tables in fold.encoder.scores.items()} for fold in problem.folds(split))
            for split in range(problem.n_splits if problem.preprocessing.scored else 0)
        ),
        axes=effect_axes(dataset, near_copies(problem), ties(problem)),
        rule=rule,
        units=_units(table, described, settings, rule),
        outcome_spread=float(f"{outcomes.std(0).max():.2g}"),
        outcome_means=outcome_means(dataset),
        has_levels=True,
        effect_outputs=dataset.outputs_shown,
    )


def _units(table: FitTable, described: About, settings: Settings, rule: DecisionRule) -> Units:
    """Says how costs are counted. A sample's own nouns hold only for the outcome that it usually selects."""
    given: dict[str, Any] = {"rows": settings.row_name, "selected": settings.selection_name}
    given |= {"cases": settings.case_name, "value": settings.case_value}
    nouns = replace(described.nouns.get(rule.outcome, Nouns()), **{part: it for part, it in given.items() if it})
    if described.task == "regression":
        return Units(typical_error=typical_error(np.sum([each.tally for each in table.reference], 0)), nouns=nouns)
    has_list = described.task == "binary" or any(name in settings.given for name in RULE_SETTINGS)
    return Units(tuple(list_shares(table.problem).tolist()), has_list=has_list, nouns=nouns)
