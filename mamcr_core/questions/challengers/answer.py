"""The challengers at one ε, as facts and as data frames."""

from collections.abc import Iterator

import pandas as pd

from mamcr_core.facts.challengers import Challenger, Goodness, JudgingRows, Role
from mamcr_core.facts.fact import Fact, Nouns, Status
from mamcr_core.findings.challengers import CHALLENGERS, Entrant
from mamcr_core.findings.fairer import fairer_on_test_rows
from mamcr_core.findings.protection import makeup_of, protected_in
from mamcr_core.findings.view import Findings
from mamcr_core.models.registry import class_label
from mamcr_core.text import in_one_cell

STATUSES: dict[Goodness, Status] = {"good": Status.FOUND, "not good": Status.RULED_OUT}


def by_role(findings: Findings) -> dict[Role, Entrant]:
    """Picks the candidate for each role that has one, by the audit's own folds."""
    if (found := findings.measured(CHALLENGERS)) is None:
        return {}
    among: dict[Role, list[Entrant]] = {
        "own": found.of_kind("own"),
        "best": found.of_kind("best"),
        "simplest": [each for each in found.of_kind("simpler") if each.gap_in_folds <= findings.epsilon],
        "monotone": found.of_kind("monotone"),
    }
    if groups := fairer_on_test_rows(findings):
        for role, model in (("unprotected", groups.dropped), ("fairer", groups.evener)):
            among[role] = [each for each in found.candidates if model and each.fit.name == model.fit.name]  # type: ignore[index]
    return {role: candidates[0] for role, candidates in among.items() if candidates}


def judging_rows(findings: Findings) -> JudgingRows | None:
    """States on which rows the challengers are compared."""
    if (found := findings.measured(CHALLENGERS)) is None:
        return None
    return JudgingRows(
        rows=found.rows,
        is_given=found.is_given,
        helped_to_choose=found.helped_to_choose,
        cases=found.cases,
        nouns=_nouns(findings),
    )


def lines(findings: Findings) -> list[Challenger]:
    """States the user's model, if there is one, and then each challenger."""
    chosen, evidence, groups = by_role(findings), findings.evidence, fairer_on_test_rows(findings)
    today, tested = next(iter(chosen.values()), None), findings.measured(CHALLENGERS)

    def line(role: Role, candidate: Entrant) -> Challenger:
        assert today and tested
        fit, cases = candidate.fit, candidate.figures.cases
        read, goodness = evidence.features_read(fit), fit.goodness(findings.epsilon, candidate.gap_in_folds)
        return Challenger(
            subject=(fit.name,),
            status=STATUSES.get(goodness, Status.NOT_FOUND),
            estimate=fit.cost_at(findings.epsilon),
            rows=tested.rows,
            models=1,
            role=role,
            model_class=class_label(fit.recipe.model_class),
            columns=None if read is None else tuple(evidence.features[j] for j in findings.order if j in read),
            figures=candidate.figures,
            goodness=goodness,
            more_cases=None if candidate is today or cases is None else cases - (today.figures.cases or 0),
            has_own="own" in chosen,
            ratio=groups.evenness(groups.contender_of(candidate)) if groups and groups.watched else None,
            uses=protected_in(evidence, fit),
            trained_with=makeup_of(fit, "", evidence.features).trained_with,
            nouns=_nouns(findings),
        )

    return [line(*pair) for pair in chosen.items()]


def _nouns(findings: Findings) -> Nouns:
    return findings.whole.units.nouns if findings.whole.units else Nouns()


def facts(findings: Findings) -> Iterator[Fact]:
    yield from filter(None, [judging_rows(findings), *lines(findings)])


def challengers(findings: Findings) -> pd.DataFrame:
    """Gives a line for the user's model and for each challenger, with the figures that its very file gets."""
    scores = ["auc", "log_loss"] if findings.whole.about.classes else ["auc", "rmse"]
    groups, rows = fairer_on_test_rows(findings), []
    for fact, candidate in zip(lines(findings), by_role(findings).values(), strict=True):
        figures, gap = fact.figures, fact.estimate
        worst = groups.groups[groups.worst(groups.contender_of(candidate))] if groups and groups.watched else None
        rows.append(
            (
                *(fact.role, *fact.subject, fact.columns and len(fact.columns), figures.auc, figures.loss),
                *(figures.selected, figures.cases, fact.ratio, fact.rows, gap.value, gap.low, gap.high),
                *(fact.goodness in ("good", "likely"), candidate.fit.cutoff, candidate.fit.recipe.model_class),
                *(in_one_cell(fact.columns or ()), worst.label if worst else "", in_one_cell(fact.trained_with)),
            )
        )
    columns = ["role", "model", "columns", *scores, "selected", "cases", "ratio", "rows", "gap", "gap_low", "gap_high"]
    columns += ["good", "cutoff", "model_class", "features", "group", "trained_with"]
    kinds = dict.fromkeys(["columns", "selected", "cases"], "Int64") | dict.fromkeys(["auc", "ratio", "cutoff"], float)
    return pd.DataFrame(rows, columns=columns).astype(kinds)


def calibration(findings: Findings) -> pd.DataFrame:
    """Gives each challenger's mean prediction and the mean outcome, in bands from its lowest predictions up."""
    rows = [
        (each.fit.name, number, band.rows, band.predicted, band.observed)
        for each in by_role(findings).values()
        for number, band in enumerate(each.bands, 1)
    ]
    return pd.DataFrame(rows, columns=["model", "band", "rows", "predicted", "observed"])
