"""What stands in for a protected attribute, and how differently the good models treat its groups."""

import numpy as np

from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.labels import hover, short_names, wrapped
from mamcr_core.charts.layout import (
    Part,
    SideColumn,
    axis,
    bars,
    figure,
    key,
    numbers,
    percent_axis,
    rows_axis,
    scatter,
    stroke,
    upright,
)
from mamcr_core.charts.palette import BLUE, GREEN, INDIGO, ORANGE, PINK, SLATE, VERMILION
from mamcr_core.charts.whiskers import MEDIAN, range_bars
from mamcr_core.findings.view import Findings
from mamcr_core.questions.protected.answer import Attribute, Disparity, attributes, disparity_sentence, proxy_sentence
from mamcr_core.questions.protected.evidence import Contender
from mamcr_core.questions.protected.fairer import SEARCHES, Fairer, ratio_in_words
from mamcr_core.text import capitalised, counted, percent

SEARCH_STYLES = ((SLATE, "square"), (ORANGE, "diamond"), (PINK, "cross"), (BLUE, "circle"))
MARKED: dict[str, Part] = {
    "own": {"symbol": "triangle-down", "color": GREEN},
    "reference": {"symbol": "star", "color": INDIGO},
    "alternative": {"symbol": "circle-open", "color": VERMILION, "line": {"width": 3}},
}
GUESSING = 0.5
MOST_PROXIES = 10
MOST_GROUPS = 8
# whether a model may use the protected columns: (its name, its colour, its place within a row)
KINDS = {True: ("May use the protected columns", BLUE, -0.19), False: ("Without them", ORANGE, 0.19)}


def proxy_chart(findings: Findings, attribute: str) -> Chart | None:
    found = _attribute(findings, attribute)
    if found is None or found.proxy_auc is None:
        return None
    names, aucs = zip(*found.proxies[:MOST_PROXIES], strict=True)
    together, values = "All unprotected columns", np.array([found.proxy_auc, *aucs])
    trace = bars(
        values - GUESSING,
        np.arange(len(values)),
        [hover(name, f"AUC {auc:.2f}") for name, auc in zip([together, *names], values, strict=True)],
        base=GUESSING,
        width=0.66,
        marker={"color": [BLUE, *[SLATE] * len(names)]},
    )
    drawn = figure(
        [trace],
        88 + 28 * len(values),
        xaxis=axis("AUC: 0.5 is guessing, 1 is certain", range=numbers([min(GUESSING, values.min()), 1])),
        yaxis=rows_axis([f"<b>{together}</b>", *map(literal, short_names(names))]),
        columns=[SideColumn("AUC", [f"{auc:.2f}" for auc in values], 40)],
    )
    left_out = f" Shown: the best {len(names)} of {len(found.proxies)}." if len(names) < len(found.proxies) else ""
    return Chart(f"Which columns stand in for {attribute}?", proxy_sentence(found) + left_out, drawn)


def disparity_chart(findings: Findings, attribute: str) -> Chart | None:
    found = _attribute(findings, attribute)
    if found is None or not found.disparities:
        return None
    regression = findings.evidence.about.task == "regression"
    scale, unit = (1, "in the target's units") if regression else (100, "in percentage points")
    measures = list(dict.fromkeys(disparity.measure for disparity in found.disparities))
    traces = []
    for may_use, (name, colour, offset) in KINDS.items():
        if chosen := [disparity for disparity in found.disparities if disparity.may_use_protected == may_use]:
            places = [measures.index(disparity.measure) + offset for disparity in chosen]
            least, median, greatest = scale * np.transpose([disparity.spread for disparity in chosen])
            texts = [_details(disparity, name, scale) for disparity in chosen]
            traces.append(range_bars(least, greatest, places, colour, name=name, width=0.3))
            traces.append(scatter(median, places, "markers", texts, marker=MEDIAN, cliponaxis=False))
    drawn = figure(
        [*traces, key("Median", marker=MEDIAN)],
        72 + 56 * len(measures),
        barmode="overlay",
        xaxis=axis(f"Highest group less lowest, {unit}", rangemode="tozero"),
        yaxis=rows_axis([wrapped(capitalised(measure), 26) for measure in measures]),
    )
    question = f"How differently do the good models treat the groups of {attribute}?"
    return Chart(question, disparity_sentence(findings, found), drawn)


def alternatives_chart(found: Fairer) -> Chart | None:
    if not found.tried or not found.watched:
        return None
    reach = max(2 * found.findings.evidence.about.max_epsilon, min(model.gap for model in found.tried) * 1.2)

    def dots(models: list[Contender], name: str, **marker: object) -> Part:
        texts = []
        for model in models:
            worst = found.worst(model)
            ratio = f"{found.name(found.groups[worst])}: {ratio_in_words(model.groups[worst])}"
            texts.append(hover(found.title(model), capitalised(model.changes), ratio, f"Gap {percent(model.gap)}"))
        x, y = [min(model.gap, reach) for model in models], list(map(found.evenness, models))
        return scatter(x, y, "markers", texts, name=name, marker=marker, cliponaxis=False)

    traces = [
        dots(models, capitalised(words), size=9, color=colour, symbol=symbol)
        for (search, words), (colour, symbol) in zip(SEARCHES.items(), SEARCH_STYLES, strict=True)
        if (models := [model for model in found.tried if model.search == search])
    ]
    for model in found.shown:
        name = "The best alternative" if model is found.best else found.title(model)
        traces.append(dots([model], name, size=17, **MARKED[model.origin]))
    traces.append(key(f"A good model gives up at most {percent(found.epsilon)}", line=stroke(dash="dash")))
    drawn = figure(
        traces,
        340,
        xaxis=percent_axis(f"Share of {found.findings.evidence.metric.whole} that is given up"),
        yaxis=axis("Lower rate over higher (1 is equal)", range=[-0.02, 1.02]),
        shapes=[upright(found.epsilon, stroke(dash="dash"))],
    )
    sentence = "Each mark is a model, at the group whose rate lies furthest from its reference group's."
    if any(model.gap > reach for model in found.comparison.models):
        sentence += f" Models that give up more than {percent(reach)} are drawn there."
    return Chart("How much more alike can a model treat the groups, and at what cost?", sentence, drawn)


def _attribute(findings: Findings, name: str) -> Attribute | None:
    return next((found for found in attributes(findings) if found.name == name), None)


def _details(disparity: Disparity, kind: str, scale: float) -> str:
    least, median, greatest = (f"{scale * value:.3g}" for value in disparity.spread)
    rates = sorted(disparity.typical_rates.items(), key=lambda item: -item[1])
    if len(rates) > MOST_GROUPS:
        rates = rates[: MOST_GROUPS // 2] + rates[-MOST_GROUPS // 2 :]
    return hover(
        f"{kind}: {counted(len(disparity.differences), 'model')}",
        f"Median {median}, from {least} to {greatest}",
        *(f"{group}: typically {scale * rate:.3g}{'%' if scale > 1 else ''}" for group, rate in rates),
    )
