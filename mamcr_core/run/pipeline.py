"""The one way from a spec to its evidence."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from mamcr_core.catalogue.splitting import CHOOSING_THE_REFERENCE
from mamcr_core.data.choices import Choices
from mamcr_core.data.prepare import columns_apart
from mamcr_core.data.row_names import ids_of
from mamcr_core.evaluation.segments import Variable, variable_named, variables_of
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.attempts import Attempts
from mamcr_core.run.execution.control import Control
from mamcr_core.run.first_evidence import first_evidence
from mamcr_core.run.probes.trials import Trials
from mamcr_core.run.problems import with_shown_names
from mamcr_core.run.record import about
from mamcr_core.run.spec import AuditSpec
from mamcr_core.run.stage import Run, Stage, Yours
from mamcr_core.run.timing import forecast
from mamcr_core.threads import one_thread

WEIGHT_OF_THE_REFERENCE = 6


def run_audit(spec: AuditSpec, control: Control, stages: Sequence[Stage]) -> Run:
    """Prepares the table, finds the reference model, tries to break its score, and runs the stages."""
    spec = with_shown_names(spec)
    share = WEIGHT_OF_THE_REFERENCE / (WEIGHT_OF_THE_REFERENCE + sum(stage.weight for stage in stages))

    @cache
    def checked(choices: Choices, problem: Problem) -> tuple[tuple[Variable, ...], Yours | None]:
        """Gives the columns that are no features, and the user's model. It runs first, so that refusals are quick."""
        apart = tuple(Variable(*each) for each in columns_apart(table, choices, problem.dataset.source_rows))
        if (by := spec.settings.by) is not None:
            variable = variable_named([*variables_of(problem.dataset), *apart], problem.dataset, by)
            variable.split(problem.dataset, problem.plan.held_out_rows)
        chosen = replace(spec, choices=choices)
        return apart, next((each.adopt(chosen, table, problem) for each in stages if each.adopt), None)

    with one_thread(), Attempts(spec, control, share) as attempts:
        table = attempts.table
        trials = Trials(attempts, attempts.make(spec, CHOOSING_THE_REFERENCE, checked))
        if spec.settings.procedure.searches:
            trials.run()
        kept, settings = trials.now, trials.now.spec.settings.resolved()
        problem, workers, (apart, yours) = kept.problem, kept.workers, checked(kept.spec.choices, kept.problem)
        workers.expect(forecast(problem, settings, kept.fits))
        evidence = first_evidence(kept.fits, about(spec, kept.dataset, problem, trials.probes), settings)
        ids = ids_of(table, evidence.about.id_columns, problem.dataset.source_rows, len(spec.table.frame))
        fits = replace(kept.fits, rule=evidence.rule)
        return run_stages(Run(problem, settings, workers, fits, evidence, yours, ids, apart), stages, share)


def run_stages(run: Run, stages: Sequence[Stage], start: float = 0.0) -> Run:
    """Runs the stages that apply, in order, with progress from `start`.

    Once need is known, that carries the evidence.
    """
    ends = start + (1 - start) * np.cumsum([stage.weight for stage in stages]) / sum(stage.weight for stage in stages)
    for stage, end in zip(stages, ends.tolist(), strict=True):
        if stage.applies(run):
            run.workers.stage(stage.label, until=end)
            run = stage.compute(run)
            if run.evidence.costs:
                run.workers.publish(run.evidence)
    run.problem.forget()  # the explainers' draws are many times the table's size, and a dashboard keeps many audits
    return run
