"""How alike each alternative treats the groups, and what it gives up."""

from mamcr_core.catalogue import protected as say
from mamcr_core.catalogue.enough import allowed, share_given_up
from mamcr_core.charts.chart import Chart
from mamcr_core.charts.labels import hover
from mamcr_core.charts.layout import (
    Part,
    axis,
    figure,
    key,
    percent_axis,
    scatter,
    stroke,
    upright,
)
from mamcr_core.charts.palette import BLUE, GREEN, INDIGO, ORANGE, PINK, SLATE, VERMILION
from mamcr_core.findings.fairer import Fairer
from mamcr_core.findings.protection import Contender, makeup_of
from mamcr_core.questions.protected.answer import group_rate
from mamcr_core.text import capitalised

SEARCH_STYLES = ((SLATE, "square"), (ORANGE, "diamond"), (PINK, "cross"), (BLUE, "circle"))
MARKED: dict[str, Part] = {
    "own": {"symbol": "triangle-down", "color": GREEN},
    "reference": {"symbol": "star", "color": INDIGO},
    "alternative": {"symbol": "circle-open", "color": VERMILION, "line": {"width": 3}},
}


def alternatives_chart(found: Fairer) -> Chart | None:
    """Draws each model at its gap and at the evenness of its worst group. None where there is no alternative."""
    if not found.tried or not found.watched:
        return None
    reach = max(2 * found.findings.evidence.about.max_epsilon, min(model.fit.gap for model in found.tried) * 1.2)

    def dots(models: list[Contender], name: str, **marker: object) -> Part:
        texts = [_hover(found, model) for model in models]
        x, y = [min(model.fit.gap, reach) for model in models], list(map(found.evenness, models))
        return scatter(x, y, "markers", texts, name=name, marker=marker, cliponaxis=False)

    traces = [
        dots(models, capitalised(words), size=9, color=colour, symbol=symbol)
        for (search, words), (colour, symbol) in zip(say.SEARCHES.items(), SEARCH_STYLES, strict=True)
        if (models := [model for model in found.tried if model.search == search])
    ]
    for model in found.shown:
        role = say.BEST if model is found.best else say.NEAREST if model is found.nearest else None
        name = role or say.model_title(model.fit.name, model.fit.origin)
        traces.append(dots([model], name, size=17, **MARKED[model.fit.origin]))
    traces.append(key(allowed(found.epsilon), line=stroke(dash="dash")))
    drawn = figure(
        traces,
        340,
        xaxis=percent_axis(share_given_up(found.findings.evidence.metric.whole)),
        yaxis=axis(say.RATIO_AXIS, range=[-0.02, 1.02]),
        shapes=[upright(found.epsilon, stroke(dash="dash"))],
    )
    is_cut = any(model.fit.gap > reach for model in found.comparison.models)
    return Chart(say.CHART, [say.HOW_TO_READ_THE_CHART, say.drawn_at_the_edge(reach) if is_cut else None], drawn)


def _hover(found: Fairer, model: Contender) -> str:
    fit, worst = model.fit, group_rate(found, model, found.worst(model))
    makeup = makeup_of(fit, model.search, found.findings.evidence.features) if fit.origin == "alternative" else None
    return hover(say.model_title(fit.name, fit.origin), *say.mark_lines(worst, fit.cost_at(found.epsilon), makeup))
