"""The one way from a spec to its evidence."""

from collections.abc import Sequence

import numpy as np

from mamcr_core.catalogue.splitting import CHOOSING_THE_REFERENCE
from mamcr_core.data.prepare import columns_apart, prepare
from mamcr_core.data.row_names import ids_of
from mamcr_core.evaluation.segments import Variable, variable_named, variables_of
from mamcr_core.rashomon.reference import find_reference
from mamcr_core.run.execution.control import Control
from mamcr_core.run.execution.workers import Workers
from mamcr_core.run.first_evidence import first_evidence
from mamcr_core.run.problems import make_problem, with_shown_names
from mamcr_core.run.record import about
from mamcr_core.run.spec import AuditSpec
from mamcr_core.run.stage import Run, Stage
from mamcr_core.run.timing import forecast

WEIGHT_OF_THE_REFERENCE = 6


def run_audit(spec: AuditSpec, control: Control, stages: Sequence[Stage]) -> Run:
    """Prepares the table, finds the reference model, and runs the stages."""
    spec = with_shown_names(spec)
    table, held_out_rows = spec.joined()
    dataset, settings = prepare(table, spec.choices), spec.settings.resolved()
    problem = make_problem(dataset, settings, held_out_rows)
    apart = tuple(Variable(*each) for each in columns_apart(table, spec.choices, problem.dataset.source_rows))
    if settings.by is not None:
        variable = variable_named([*variables_of(problem.dataset), *apart], problem.dataset, settings.by)
        variable.split(problem.dataset, problem.plan.held_out_rows)  # a refusal later would leave no file to be written
    described = about(spec, dataset, problem)
    yours = next((stage.adopt(spec, table, problem) for stage in stages if stage.adopt), None)
    with Workers(problem, control, forecast(problem, settings)) as workers:
        first = WEIGHT_OF_THE_REFERENCE / (WEIGHT_OF_THE_REFERENCE + sum(stage.weight for stage in stages))
        workers.stage(CHOOSING_THE_REFERENCE, until=first)
        fits = find_reference(problem, workers)
        workers.expect(forecast(problem, settings, fits))
        evidence = first_evidence(fits, described, settings)
        ids = ids_of(table, evidence.about.id_columns, problem.dataset.source_rows, len(spec.table.frame))
        return run_stages(Run(problem, settings, workers, fits, evidence, yours, ids, apart), stages, first)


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
