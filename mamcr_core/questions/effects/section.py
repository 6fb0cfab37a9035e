"""A small chart and a sentence for each feature."""

from dataclasses import replace

import numpy as np

from mamcr_core.catalogue import effects as say
from mamcr_core.catalogue.charts import features_shown
from mamcr_core.charts.chart import Chart
from mamcr_core.charts.curves import curve_figure, labels_shown, with_key
from mamcr_core.charts.feature_rows import first_rows
from mamcr_core.document.blocks import Blocks, Figure, Gallery, Hint, prose
from mamcr_core.findings.claims import Curve
from mamcr_core.findings.departures import departures
from mamcr_core.findings.effect_facts import side_of
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.questions.effects import answer
from mamcr_core.questions.question import Focus, Menu, Page, Question

AT_A_GLANCE = 9
SENTENCES_IN_BRIEF = 6
ROOM_FOR_THE_BAND = 1.6


def effect_chart(findings: Findings, finding: Finding, curve: Curve, reach: tuple[float, float]) -> Chart:
    """Draws one curve on the given scale."""
    evidence, fact = findings.evidence, answer.fact_of(findings, finding, curve)
    departing = [it for it in departures(findings) if (*it.subject, it.part) == (finding.name, curve.axis.part)]
    return Chart(
        say.chart_title(finding.name, curve.axis.part, side_of(evidence, curve)),
        [fact, *departing, say.labels_drawn(len(labels_shown(curve)), len(curve.axis.labels))],
        curve_figure(evidence.about, curve, reach),
    )


def key(findings: Findings) -> str:
    own = findings.evidence.own_model
    return say.how_to_read(findings.evidence.about.outcome(), has_own=bool(own and own.model.effects is not None))


def gallery(findings: Findings, highlight: str | None, most: int, output: int | None = None) -> Blocks:
    """Draws the leading features. Among several classes, each is for `output`, or else the class that it moves most."""
    if not findings.effects:
        yield Hint(say.NO_CURVES)
        return
    ranked = [finding for finding in findings.features if finding.features[0] in findings.effects]
    shown = [ranked[place] for place in first_rows([finding.name for finding in ranked], highlight, most)]
    shown += [each for each in ranked if each not in shown and findings.direction(each) == "disputed"][:3]
    curves = [(each, curve) for each in shown for curve in findings.effects[each.features[0]].shown(output)]
    reach = _reach([curve for _, curve in curves])
    yield prose("plain", [answer.disputes(findings)])
    yield prose("quiet", [key(findings), features_shown(len(shown), len(ranked))])
    figures: dict[str, Figure] = {}
    for each, curve in curves:
        name = f"effect_{each.features[0]}{curve.axis.part}"
        name += "_other_side" if name in figures else ""
        figures[name] = Figure(name, effect_chart(findings, each, curve, reach))
    yield Gallery(list(figures.values()))


def curves_of(findings: Findings, feature: str) -> Blocks:
    """Draws one feature's curves, on a scale of their own. The one that its claim is about comes first."""
    finding = next(each for each in findings.features if each.name == feature)
    if effect := findings.effects.get(finding.features[0]):
        curves = sorted(effect.shown(), key=lambda curve: curve is not effect.main)
        reach = _reach(curves, room=np.inf)
        for number, curve in enumerate(curves):
            chart = effect_chart(findings, finding, curve, reach)
            drawn = with_key(chart.figure, findings.evidence.about, curve, finding.name)
            yield Figure(f"effect_{number}", replace(chart, figure=drawn))


def _reach(curves: list[Curve], room: float = ROOM_FOR_THE_BAND) -> tuple[float, float]:
    """Gives the lowest and the highest change that the charts of these curves show."""
    low, high = min(curve.lower.min() for curve in curves), max(curve.upper.max() for curve in curves)
    # A model that was pushed to lean on one feature must not flatten all the other curves.
    typical = room * (max(abs(curve.median).max() for curve in curves) or 1e-300)
    own = [curve.own for curve in curves if curve.own is not None]
    own += [np.nan_to_num(curve.observed).clip(-typical, typical) for curve in curves]
    low, high = min([max(low, -typical), *map(min, own)]), max([min(high, typical), *map(max, own)])
    margin = 0.04 * (high - low) or 1.0
    return float(low - margin), float(high + margin)


def section(findings: Findings, focus: Focus) -> Blocks:
    return gallery(findings, focus.highlight, min(focus.most, AT_A_GLANCE + 3))


def brief(findings: Findings) -> Blocks:
    if findings.effects:
        acting = [each for each in answer.all_effects(findings) if each.courses]
        yield prose("list", [*acting[:SENTENCES_IN_BRIEF], answer.disputes(findings)])


QUESTION = Question(
    say.HEADING, Page("effects", "Effects", Menu.TOP), section, brief, {"effects": answer.effects}, facts=answer.facts
)
