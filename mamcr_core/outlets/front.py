"""The first screen: of the dashboard, of the report, of the brief and in a notebook. It is HTML without a script."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.catalogue import first_screen as say
from mamcr_core.catalogue.effects import EffectCell, effect_cell
from mamcr_core.catalogue.figures import UNKNOWN
from mamcr_core.catalogue.reliance import how_held_out, score_and_guess, what_makes_it_good
from mamcr_core.catalogue.wording import Said, joined
from mamcr_core.charts.feature_rows import first_rows
from mamcr_core.findings.evidence import About
from mamcr_core.findings.placement import placement
from mamcr_core.findings.probes import missed_columns, probed_scores
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.outlets.templates import rendered
from mamcr_core.questions.reliance.conclusions import best_score, challenge, good_models, held_out, needs

FIRST_ROWS = 6
MOST_LEFT_OUT = 2  # that get a sentence each


@dataclass(frozen=True)
class FrontRow:
    finding: Finding
    effect: EffectCell
    own: float | None  # the θ of the user's model


def front_html(
    findings: Findings, *, most: int = FIRST_ROWS, highlight: str | None = None, is_live: bool = False
) -> str:
    """Draws the three tiles and a row for each leading column. If it is live, names and whiskers' ends are buttons."""
    evidence, placed, is_multiclass = findings.evidence, placement(findings), findings.whole.about.task == "multiclass"
    rows = []
    for finding in _leading(findings, most, highlight) if findings.sampled.any() else ():
        own, effect = placed.theta[finding.features[0]] if placed else np.nan, findings.effect(finding)
        cell = effect_cell(effect, names_its_class=is_multiclass) if effect else EffectCell((), UNKNOWN)
        rows.append(FrontRow(finding, cell, None if np.isnan(own) else own))
    reach = max([0.01, *(max(row.finding.upper, row.own or 0) for row in rows)])
    key = say.key(
        has_own=any(row.own is not None for row in rows),
        has_close_calls=any(row.finding.needed == "close" for row in rows),
        left_out=len(evidence.features) - len(rows),
        is_live=is_live,
    )
    return rendered(
        "front.html.j2",
        evidence,
        tiles=_tiles(findings),
        doubts=[] if is_live else doubts(evidence.about),
        needs=filter(None, [challenge(findings), needs(findings)]),
        rows=rows,
        reach=np.ceil(reach * 10) / 10,
        outcome=None if is_multiclass else evidence.about.outcome(),
        highlight=highlight,
        is_live=is_live,
        key=key,
    )


def doubts(about: About) -> list[Said]:
    """Gives the probes that matter, and then the real columns that no model saw."""
    missed = missed_columns(about)
    told = [*{each.why: each for each in reversed(missed)}.values()][::-1][:MOST_LEFT_OUT]
    return [*probed_scores(about), *told, *say.also_left_out([each.subject[0] for each in missed if each not in told])]


def _leading(findings: Findings, most: int, highlight: str | None) -> list[Finding]:
    """Picks the most relied on, but passes over none that is needed, or probably is."""
    leader, epsilon = findings.features[0], findings.epsilon
    ranked = sorted(
        findings.features, key=lambda it: (it is not leader, it.needed != "yes", not it.break_even > epsilon)
    )
    chosen = {ranked[place].name for place in first_rows([each.name for each in ranked], highlight, most)}
    return [each for each in findings.features if each.name in chosen]


def _tiles(findings: Findings) -> list[tuple[str, str, str]]:
    """Gives each tile's question, its answer and a remark."""
    (best, guess), good, rows = score_and_guess(best_score(findings)), good_models(findings), held_out(findings)
    ranges = say.HENCE_THE_RANGES if len(findings.evidence.features) > 1 else None
    return [
        (say.HOW_GOOD, f"It {best}", guess),
        (say.HOW_MANY, say.models_sampled(findings.good_models), joined(what_makes_it_good(good), ranges)),
        (say.HOW_TESTED, say.ON_UNSEEN_ROWS, joined(say.rows_in_all(rows.rows or 0), how_held_out(rows))),
    ]
