"""One small chart a feature, with its claim."""

from mamcr_core.charts.chart import Chart
from mamcr_core.charts.curves import curve_figure, labels_shown
from mamcr_core.findings import directions
from mamcr_core.findings.claims import Curve
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.questions.effects import answer


def effect_chart(findings: Findings, finding: Finding, curve: Curve, reach: tuple[float, float]) -> Chart:
    about, effect, shown = findings.evidence.about, findings.effects[finding.features[0]], labels_shown(curve)
    if curve is effect.main:
        sentence = directions.effect_sentence(findings, finding, effect)
    else:
        moved = directions.change(about, curve.span)
        sentence = f"From lowest to highest, it typically moves {directions.outcome(about, curve.output)} by {moved}."
    if len(shown) < len(curve.axis.labels):
        sentence += f" The chart has the {len(shown)} most extreme of {len(curve.axis.labels):,} labels."
    return Chart(answer.title(findings, curve), sentence, curve_figure(about, curve, reach))
