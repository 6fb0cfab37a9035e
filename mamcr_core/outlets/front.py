"""The first screen: of the dashboard, of the report, of the brief and in a notebook. It is HTML without a script."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.charts.feature_rows import first_rows
from mamcr_core.evaluation.metrics import Gain
from mamcr_core.findings import directions
from mamcr_core.findings.claims import Statement
from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.placement import placement
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.findings.wording import NEED_WORDS
from mamcr_core.outlets.templates import rendered
from mamcr_core.questions.reliance.sentences import challenge, how_split, needs, performance
from mamcr_core.text import amount, capitalised, counted, listing, percent

FIRST_ROWS = 6
LABELS_NAMED = 2


@dataclass(frozen=True)
class FrontRow:
    finding: Finding
    need: str
    effect: tuple[str, ...]  # a remark alone, or a figure and its place twice over, and then a remark
    own: float | None


def front_html(
    findings: Findings, *, most: int = FIRST_ROWS, highlight: str | None = None, is_live: bool = False
) -> str:
    """In a live one, the names and the whiskers' ends are buttons."""
    evidence, placed = findings.evidence, placement(findings)
    shown = _leading(findings, most, highlight) if findings.sampled.any() else []
    rows = []
    for finding in shown:
        own = placed.theta[finding.features[0]] if placed else np.nan
        rows.append(
            FrontRow(
                finding, NEED_WORDS[finding.needed], effect_cells(findings, finding), None if np.isnan(own) else own
            )
        )
    reach = max([0.01, *(max(row.finding.upper, row.own or 0) for row in rows)])
    return rendered(
        "front.html.j2",
        evidence,
        tiles=_tiles(findings),
        needs=[*challenge(findings), needs(findings)],
        rows=rows,
        reach=np.ceil(reach * 10) / 10,
        outcome=_outcome(evidence),
        highlight=highlight,
        is_live=is_live,
        left_out=len(evidence.features) - len(rows),
    )


def _leading(findings: Findings, most: int, highlight: str | None) -> list[Finding]:
    """The most relied on, but none is passed over that is needed, or probably is."""
    leader, epsilon = findings.features[0], findings.epsilon
    ranked = sorted(
        findings.features, key=lambda it: (it is not leader, it.needed != "yes", not it.break_even > epsilon)
    )
    chosen = [ranked[place] for place in first_rows([each.name for each in ranked], highlight, most)]
    return [each for each in findings.features if each in chosen]


def _outcome(evidence: Evidence) -> str:
    about = evidence.about
    return "the chance of one outcome" if about.task == "multiclass" else directions.outcome(about, 0)


def _tiles(findings: Findings) -> list[tuple[str, str, str]]:
    """Each has a question, an answer and a remark."""
    evidence, metric = findings.evidence, findings.evidence.metric
    best, guessing = performance(findings)
    near = f"is within {percent(findings.epsilon)} of the best one's {metric.label}"
    if isinstance(metric, Gain):
        near = f"keeps {percent(1 - findings.epsilon)} of the best one's edge over guessing"
    near = f"Each {near}." + " They weigh the columns differently, hence the ranges." * (len(evidence.features) > 1)
    about = evidence.about
    return [
        (
            "How good is the best model?",
            capitalised(best.removeprefix("is ").replace(f" in {about.target}", "")),
            capitalised(f"{guessing}."),
        ),
        ("Is it the only good one?", f"{counted(int(findings.members.sum()), 'good model')} found", near),
        (
            "How was that tested?",
            "On rows that it never saw",
            f"{evidence.held_out_rows:,} in all. {how_split(findings)}",
        ),
    ]


def effect_cells(findings: Findings, finding: Finding) -> tuple[str, ...]:
    """The claim of the Effects page, as the typical good model's prediction at two places."""
    evidence, effect = findings.evidence, findings.effects.get(finding.features[0])
    if effect is None or effect.direction == "flat":
        return ("Hardly any" if findings.effects else "–",)
    if effect.direction == "disputed":
        return ("Good models disagree on the direction",)
    if effect.depends_on is not None:
        return (f"Which way depends on {evidence.features[effect.depends_on]}",)
    claim, about = effect.shared or effect.claim, evidence.about
    said, remarks = claim.statements[0], []
    if about.task == "multiclass":
        remarks.append(
            f"the chance of {directions.value_in_words(about, about.target, about.classes[said.curve.output])}"
        )
    if companions := said.curve.axis.companions:
        along = evidence.features[companions[0]] if len(companions) == 1 else f"{len(companions)} related columns"
        remarks.append(f"with {along} changing too")
    if not claim.is_shared:
        remarks.append(f"{claim.share:.0%} of the models agree")
    if not evidence.outcome_means:  # an earlier release saved none
        return (capitalised(directions.in_words(evidence, claim)).removeprefix("Is "),)
    sides = [np.clip(sign * said.contrast, 0, None) for sign in (-1, 1)]
    if said.kind != "apart" and max(map(np.argmax, sides)) < said.curve.axis.in_order:
        sides.sort(key=np.argmax)
    elif said.sign < 0:
        sides.reverse()
    observed = [weights[weights > 0] @ said.curve.observed[weights > 0] / weights.sum() for weights in sides]
    modelled = np.diff([weights @ said.curve.median / weights.sum() for weights in sides])[0]
    if abs(np.diff(observed)[0] - modelled) > abs(modelled):  # related columns carry most of what the rows show
        remarks.append("in the rows themselves, {} to {}".format(*(_level(evidence, said, each) for each in observed)))
    return (*(cell for weights in sides for cell in _at(evidence, said, weights)), capitalised("; ".join(remarks)))


def _at(evidence: Evidence, said: Statement, weights: np.ndarray) -> tuple[str, str]:
    curve, points = said.curve, np.flatnonzero(weights).tolist()
    places = [directions.point_in_words(evidence, curve.axis, point) for point in points]
    is_rest = said.kind == "apart" and len(points) > LABELS_NAMED and points != list(said.points)
    is_number = curve.axis.kind in ("number", "trend") and places[0][0] not in "“b"
    place = "otherwise" if is_rest else f"{'at' if is_number else 'if'} {listing(places, LABELS_NAMED, 'or')}"
    if curve.axis.part:
        place = place.replace("if ", f"if the {curve.axis.part} is ", 1)
    return _level(evidence, said, weights @ curve.median / weights.sum()) + " in 100" * bool(
        evidence.about.classes
    ), place


def _level(evidence: Evidence, said: Statement, change: float) -> str:
    """The outcome's mean and a change from it: in hundredths of a chance, or to the digits that the effect needs."""
    level, span = evidence.outcome_means[evidence.effect_outputs.index(said.curve.output)] + change, said.curve.span
    if evidence.about.classes:
        return str(round(100 * float(np.clip(level, 0, 1))) or "under 1")
    return amount(level, int(2 + np.clip(np.ceil(np.log10(max(abs(level), span) / span)), 0, 8)))
