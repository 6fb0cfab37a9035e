"""The findings on the user's model, gravest first. They lead the first screen, the brief, the report and the memo."""

from dataclasses import dataclass

from mamcr_core.catalogue import validation as say
from mamcr_core.catalogue.own_model import verdict_and_grounds
from mamcr_core.catalogue.wording import Said
from mamcr_core.facts.fact import Fact, Status
from mamcr_core.facts.own_model import OwnStanding
from mamcr_core.findings.departures import departures
from mamcr_core.findings.fairer import fairer
from mamcr_core.findings.view import Findings
from mamcr_core.outlets.templates import rendered
from mamcr_core.questions.challengers import answer as challengers
from mamcr_core.questions.challengers.section import challenger_table
from mamcr_core.questions.own_model import answer as own
from mamcr_core.questions.protected import answer as protected
from mamcr_core.questions.weak_spots.answer import spots
from mamcr_core.questions.weak_spots.evidence import SPOTS

MOST_OF_A_KIND = 2  # facts under one title


@dataclass(frozen=True)
class Check:
    """One thing that a validator asks of a model, with the facts that answer it."""

    title: str
    facts: list[Fact]
    is_amiss: bool


def opening(findings: Findings) -> list[Fact]:
    """States how the model does beside our best, and what the simplest challenger does."""
    simplest = (each for each in challengers.lines(findings) if each.role == "simplest")
    return [*own.standing(findings), *simplest]


def checks(findings: Findings) -> list[Check]:
    """Lists the checks that could be made. Those that found something come first, the gravest at the top.

    Harm to people is graver than wrong predictions, and those are graver than an unusual way to reach them.
    """
    model, has_curves = findings.whole.own_model, findings.effects and own.reliances(findings)
    if model is None:
        return []
    weak = [each for each in spots(findings) if each.to_the_best is not None]
    made = [
        _groups(findings),
        _of(say.DRIFT, own.drift(findings)),
        _of(say.CALIBRATION, own.band_calibration(findings)),
        Check(say.WEAK_SPOTS, [*weak], bool(weak)) if findings.measured(SPOTS) else None,
        Check(say.LEANING, [*(more := own.leaning(findings))], bool(more)) if own.reliances(findings) else None,
        Check(say.CURVES, [*(apart := departures(findings))], bool(apart)) if has_curves else None,
        _of(say.TRAINING, own.training_fall(findings)),
    ]
    return sorted(filter(None, made), key=lambda each: not each.is_amiss)


def _of(title: str, fact: Fact | None) -> Check | None:
    return Check(title, [fact], fact.status == Status.FOUND) if fact else None


def _groups(findings: Findings) -> Check | None:
    if (found := fairer(findings)) is None:
        return None
    differences = sorted(protected.differences(found), key=lambda fact: fact.status != Status.FOUND)
    today = protected.remedies(found)[:1]
    is_amiss = bool(found.differing) or any(each.uses for each in today)
    return Check(say.GROUPS, [*differences[:MOST_OF_A_KIND], *protected.remedies(found)], is_amiss)


def validation_html(findings: Findings) -> str:
    """Draws the standing of the user's model, what is amiss with it, and the table of challengers."""
    if findings.whole.own_model is None:
        return ""
    made = checks(findings)
    standing, *others = opening(findings)
    assert isinstance(standing, OwnStanding)
    lead, grounds = verdict_and_grounds(standing)
    amiss: dict[str, list[Said]] = {
        each.title: [*each.facts[: None if each.title == say.GROUPS else 1]] for each in made if each.is_amiss
    }
    return rendered(
        "validation.html.j2",
        findings.evidence,
        lead=lead,
        others=[grounds, *others],
        amiss=amiss,
        passed=say.nothing_found([each.title for each in made if not each.is_amiss]),
        table=challenger_table(findings),
    )
