"""The error of the user's model over time."""

from mamcr_core.catalogue import own_model as say
from mamcr_core.catalogue.figures import condition_label
from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.labels import hover
from mamcr_core.charts.layout import axis, figure, label_axis, scatter, stroke
from mamcr_core.charts.palette import BLUE, GREEN
from mamcr_core.findings.view import Findings
from mamcr_core.questions.own_model.answer import drift
from mamcr_core.text import amount, capitalised


def time_chart(findings: Findings) -> Chart | None:
    """Draws the score of the user's model and of our best in each period. None without two periods that have one."""
    own = findings.whole.own_model
    periods = [each for each in own.over_time.periods if each.scores] if own and own.over_time else []
    if len(periods) < 2 or not (own and own.over_time):
        return None
    labels, traces = [condition_label(each.when).removeprefix("in ") for each in periods], []
    for place, (name, colour) in enumerate(zip(say.BOTH_MODELS, (GREEN, BLUE), strict=True)):
        scores = [each.scores[place] for each in periods if each.scores]
        texts = [hover(label, f"{name}: {amount(score)}") for label, score in zip(labels, scores, strict=True)]
        traces.append(
            scatter(range(len(scores)), scores, "lines+markers", texts, name=name, line=stroke(colour, width=2))
        )
    title = say.familiar_score(has_classes=bool(findings.whole.about.classes))
    drawn = figure(traces, 260, xaxis=label_axis(list(map(literal, labels))), yaxis=axis(capitalised(title)))
    return Chart(say.time_chart(own.over_time.column), [drift(findings) or say.TOO_FEW_IN_A_HALF], drawn)
