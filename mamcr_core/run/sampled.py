"""The stage that samples ordinary good models: a few of each class, and more only while a verdict is in doubt."""

from dataclasses import replace

import numpy as np

from mamcr_core.catalogue import progress
from mamcr_core.findings.verdicts import FEWEST_MEMBERS, GENERAL_USE, RARE_USE, member_weights
from mamcr_core.models.base import GamClass
from mamcr_core.models.registry import RULE_CLASSES
from mamcr_core.rashomon.fit import Fit, named
from mamcr_core.run.explaining import with_explained
from mamcr_core.run.quotas import first_quotas, quotas
from mamcr_core.run.stage import Run


def with_sampled(run: Run) -> Run:
    """Adds the reference, each other class's best and the sampled members to the run, all explained."""
    most = class_quotas(run)
    wanted = most if run.settings.models else first_quotas(run.problem, most)
    while True:
        run.workers.stage(progress.SAMPLING)
        run = with_candidates(run, candidates(run, wanted))
        more = {name: min(2 * wanted[name], most[name]) for name in _classes_in_doubt(run) & set(wanted)}
        if wanted | more == wanted:
            return run
        wanted = wanted | more


def class_quotas(run: Run) -> dict[str, int]:
    """Gives the most members that this run samples from each class."""
    return quotas(run.problem, run.settings, run.table.class_gaps)


def candidates(run: Run, wanted: dict[str, int]) -> list[Fit]:
    """Samples until each class has its quota, and gives all that were tried. Those of smaller quotas are among them."""
    table, settings = run.table, run.settings
    others = [name for name in table.class_recipes if name != table.reference[0].recipe.model_class]
    wanted = {name: quota - (1 if name in others else len(table.reference)) for name, quota in wanted.items()}
    drawn = settings.procedure.sampler.sample(table, wanted, settings.max_epsilon, "sampled")
    return [*map(table.class_fit, others), *drawn]


def with_candidates(run: Run, found: list[Fit]) -> Run:
    """Explains the new members among the candidates, and records the others as rejected."""
    evidence, records = run.evidence, run.evidence.models.records
    seen = {fit.recipe.key for fit in (*records, *evidence.rejected)}
    kept, rejected = [], []
    for fit in (fit for fit in found if fit.recipe.key not in seen):
        # A class that falls short is shown by its best model. That of a rule list is kept, to be read.
        if fit.is_good(run.settings.max_epsilon) or (fit.recipe.model_class in RULE_CLASSES and not fit.recipe.size):
            kept.append(fit)
        else:
            rejected.append(replace(fit, models=()))
    references = [] if records else named((run.table.add([fit]) for fit in run.table.reference), "reference")
    sampled = named(kept, "sampled", first=1 + len(records) - len(evidence.references))
    run.workers.stage(progress.EXPLAINING_THE_SAMPLED)
    return with_explained(run.knowing(rejected=(*evidence.rejected, *rejected)), references + sampled)


def _classes_in_doubt(run: Run) -> set[str]:
    """Names the classes that need more members.

    Their members differ on a feature whose share of use is within a standard error of changing its verdict. A class
    whose LOFO needs real refits gets more only where there are too few members in all.
    """
    findings = run.findings
    if findings.sampled.sum() < 2 * FEWEST_MEMBERS:
        return {name for name, gap in run.table.class_gaps.items() if gap <= findings.epsilon}
    classes = np.array([fit.recipe.model_class for fit in run.evidence.models.records])[findings.sampled]
    undecided = [
        cost.without[0]
        for cost in run.evidence.costs
        if len(cost.without) == 1 and cost.need(findings.epsilon) != "yes"
    ]
    relies = findings.consensus.theta[findings.sampled][:, undecided] >= findings.lens.materiality
    weights, own = member_weights(classes), {name: relies[classes == name].mean(0) for name in classes.tolist()}
    variances = {name: share * (1 - share) * (weights[classes == name] ** 2).sum() for name, share in own.items()}
    distances = np.abs(weights @ relies - [[GENERAL_USE], [RARE_USE]]).min(0)
    in_doubt = distances**2 < sum(variances.values())
    return {
        name
        for name, variance in variances.items()
        if variance[in_doubt].any() and isinstance(run.problem.model_classes[name], GamClass)
    }
