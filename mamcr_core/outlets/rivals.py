"""Two rivals side by side, as HTML."""

import numpy as np

from mamcr_core.catalogue import first_screen as say
from mamcr_core.catalogue.reliance import rival_titles
from mamcr_core.document.words import words_of
from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.rivals import Rival, rival_reliance
from mamcr_core.findings.view import Findings
from mamcr_core.models.registry import class_label
from mamcr_core.outlets.templates import rendered
from mamcr_core.questions.one_row.answer import rival_lists

FEATURES_SHOWN = 5


def kind(rival: Rival, evidence: Evidence) -> str:
    """Names a rival's class, and any column that it was fitted without."""
    fit = rival.fit
    if fit.origin == "own":
        return fit.recipe.model_class
    lacking = [words_of(evidence).plain(evidence.features[j]) for j in fit.witness_for]
    return say.rival_kind(class_label(fit.recipe.model_class), lacking)


def rivals_html(findings: Findings, pair: tuple[Rival, Rival], *, differ_most: bool = True, counts: bool = True) -> str:
    """Draws what each relies on. Without the `counts` of their lists, nothing has to be worked out."""
    evidence, theta = findings.evidence, np.array([each.theta for each in pair])
    reliance = rival_reliance(findings, pair, differ_most=differ_most)
    leading = np.argsort(-np.nan_to_num(theta.max(0) + np.ptp(theta, axis=0)), kind="stable")[:FEATURES_SHOWN]
    shown = sorted(leading, key=lambda j: theta[1, j] - theta[0, j]) if reliance.leanings else []
    standings = [say.rival_standing(kind(it, evidence), findings.cost(it.fit), evidence.metric.whole) for it in pair]
    return rendered(
        "rivals.html.j2",
        evidence,
        sentences=filter(None, [reliance, counts and rival_lists(findings, pair)]),
        models=list(zip(rival_titles(reliance.own_place), standings, strict=True)),
        rows=[(evidence.features[j], *theta[:, j]) for j in shown],
        reach=float(np.nan_to_num(theta).max()) or 1.0,
    )
