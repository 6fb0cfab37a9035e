"""The audit's rule of decision as a fact, and how many of the good models took part in deciding."""

from mamcr_core.facts.fact import Estimate, Outcome
from mamcr_core.facts.one_row import ModelsAsked, SelectionRule
from mamcr_core.findings.view import Findings


def selection_rule(findings: Findings) -> SelectionRule | None:
    """States which rows every model selects. Gives None where the audit holds no rule."""
    about, rule = findings.whole.about, findings.whole.rule
    if rule is None:
        return None
    outcome = about.outcome(rule.output)
    if rule.code is not None and rule.sign < 0:  # a cut-off is a chance of the class that is selected
        outcome = Outcome(about.target, about.label(about.target, about.classes[rule.code]))
    return SelectionRule(
        subject=(about.target,),
        estimate=Estimate.exactly(rule.rate),
        outcome=outcome,
        picks_highest=rule.side > 0,
        source=rule.source,
        cutoff={"cutoff": rule.cutoff, "own": rule.own_cutoff}.get(rule.source),
        has_own=findings.whole.own_model is not None,
    )


def only_some_asked(findings: Findings, asked: int) -> ModelsAsked | None:
    """States how many of the good models were asked, unless all of them were."""
    return ModelsAsked(models=asked, good_models=findings.good_models) if asked < findings.good_models else None
