"""Two rivals side by side, in sentences and as HTML."""

import numpy as np

from mamcr_core.findings.directions import outcome
from mamcr_core.findings.rivals import SAME_STORY, Rival
from mamcr_core.findings.view import Findings
from mamcr_core.models.registry import class_label
from mamcr_core.outlets.templates import rendered
from mamcr_core.questions.one_row.evidence import LISTS
from mamcr_core.text import counted, lower_first, percent

FEATURES_SHOWN = 5


def titles(pair: tuple[Rival, Rival]) -> list[str]:
    return [
        "Your model" if each.fit.origin == "own" else f"Model {letter}" for each, letter in zip(pair, "AB", strict=True)
    ]


def kind(rival: Rival) -> str:
    name = rival.fit.recipe.model_class
    return name if rival.fit.origin == "own" else lower_first(class_label(name))


def agree(pair: tuple[Rival, Rival]) -> bool:
    return pair[0].distance(pair[1]) < SAME_STORY


def reasons_sentence(findings: Findings, pair: tuple[Rival, Rival], *, differ_most: bool) -> str:
    (one, other), (first, second), names = pair, titles(pair), findings.evidence.features
    if np.isnan(distance := one.distance(other)):
        return "We have no measure of what your model relies on."
    if agree(pair):
        subject = "Even the two that differ most" if differ_most else "These two"
        opening = "The good models that we sampled tell the same story. " * (differ_most and one.fit.origin != "own")
        opening = opening or "Your model and the good ones that we sampled tell the same story. " * differ_most
        return f"{opening}{subject} place {percent(round(1 - distance, 2))} of their reliance alike."
    more, less = int((one.theta - other.theta).argmax()), int((one.theta - other.theta).argmin())
    return (
        f"{first} leans on {names[more]} ({one.theta[more]:.0%} of its reliance, against {other.theta[more]:.0%}). "
        f"{second} leans on {names[less]} ({other.theta[less]:.0%}, against {one.theta[less]:.0%})."
    )


def rows_sentence(findings: Findings, pair: tuple[Rival, Rival]) -> str:
    lists, rule = findings.measured(LISTS), findings.whole.rule
    if not (lists and rule and (differing := lists.differing(*(each.fit.name for each in pair))) is not None):
        return ""
    rows = counted(lists.tallies[0].rows, "row")
    about = findings.whole.about
    ranked = f"{'highest' if rule.sign > 0 else 'lowest'} for {outcome(about, rule.output)}"
    return f"Each picks the rows that it ranks {ranked}. Of {rows}, {differing:,} are picked by only one of the two."


def rivals_html(findings: Findings, pair: tuple[Rival, Rival], *, differ_most: bool = True, counts: bool = True) -> str:
    """Without `counts`, nothing has to be worked out."""
    theta = np.array([each.theta for each in pair])
    leading = np.argsort(-np.nan_to_num(theta.max(0) + np.ptp(theta, axis=0)), kind="stable")[:FEATURES_SHOWN]
    shown = [] if np.isnan(theta).any() or agree(pair) else sorted(leading, key=lambda j: theta[1, j] - theta[0, j])
    whole = findings.evidence.metric.whole
    standings = [f"{kind(each)}; keeps {min(1 - each.fit.gap, 9.99):.0%} of {whole}" for each in pair]
    said = [reasons_sentence(findings, pair, differ_most=differ_most), rows_sentence(findings, pair) if counts else ""]
    return rendered(
        "rivals.html.j2",
        findings.evidence,
        sentences=said,
        models=list(zip(titles(pair), standings, strict=True)),
        rows=[(findings.evidence.features[j], *theta[:, j]) for j in shown],
        reach=float(np.nan_to_num(theta).max()) or 1.0,
    )
