"""How alike each alternative treats the groups, and what it gives up."""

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
from mamcr_core.questions.protected.evidence import Contender
from mamcr_core.questions.protected.fairer import SEARCHES, Fairer, ratio_in_words
from mamcr_core.text import capitalised, percent

SEARCH_STYLES = ((SLATE, "square"), (ORANGE, "diamond"), (PINK, "cross"), (BLUE, "circle"))
MARKED: dict[str, Part] = {
    "own": {"symbol": "triangle-down", "color": GREEN},
    "reference": {"symbol": "star", "color": INDIGO},
    "alternative": {"symbol": "circle-open", "color": VERMILION, "line": {"width": 3}},
}


def alternatives_chart(found: Fairer) -> Chart | None:
    if not found.tried or not found.watched:
        return None
    reach = max(2 * found.findings.evidence.about.max_epsilon, min(model.fit.gap for model in found.tried) * 1.2)

    def dots(models: list[Contender], name: str, **marker: object) -> Part:
        texts = []
        for model in models:
            worst = found.worst(model)
            ratio = f"{found.name(found.groups[worst])}: {ratio_in_words(model.groups[worst])}"
            texts.append(hover(found.title(model), capitalised(model.changes), ratio, f"Gap {percent(model.fit.gap)}"))
        x, y = [min(model.fit.gap, reach) for model in models], list(map(found.evenness, models))
        return scatter(x, y, "markers", texts, name=name, marker=marker, cliponaxis=False)

    traces = [
        dots(models, capitalised(words), size=9, color=colour, symbol=symbol)
        for (search, words), (colour, symbol) in zip(SEARCHES.items(), SEARCH_STYLES, strict=True)
        if (models := [model for model in found.tried if model.search == search])
    ]
    for model in found.shown:
        name = (
            "The best alternative"
            if model is found.best
            else "The nearest"
            if model is found.nearest
            else found.title(model)
        )
        traces.append(dots([model], name, size=17, **MARKED[model.fit.origin]))
    traces.append(key(f"A good model gives up at most {percent(found.epsilon)}", line=stroke(dash="dash")))
    drawn = figure(
        traces,
        340,
        xaxis=percent_axis(f"Share of {found.findings.evidence.metric.whole} that is given up"),
        yaxis=axis("Lower rate over higher (1 is equal)", range=[-0.02, 1.02]),
        shapes=[upright(found.epsilon, stroke(dash="dash"))],
    )
    sentence = "Each mark is a model, at the group whose rate lies furthest from its reference group's."
    if any(model.fit.gap > reach for model in found.comparison.models):
        sentence += f" Models that give up more than {percent(reach)} are drawn there."
    return Chart("How much more alike can a model treat the groups, and at what cost?", sentence, drawn)
