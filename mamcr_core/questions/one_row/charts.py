"""How much of the list is shared; how the good models vote on one row, and which of its values move them."""

from functools import partial

import numpy as np

from mamcr_core.catalogue import one_row as say
from mamcr_core.catalogue.charts import features_shown
from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.feature_rows import MOST_FEATURES, first_rows
from mamcr_core.charts.labels import hover, method_label, short_names, short_titles
from mamcr_core.charts.layout import (
    Part,
    axis,
    bars,
    figure,
    note,
    percent_axis,
    row_band,
    rows_axis,
    scatter,
    stroke,
    upright,
)
from mamcr_core.charts.palette import BLUE, GREEN, GREY, METHOD_COLOURS, ORANGE, translucent
from mamcr_core.charts.whiskers import MEDIAN, sampled_key
from mamcr_core.evaluation.plan import GOLDEN_RATIO
from mamcr_core.facts.one_row import DisputedRows, SharedList
from mamcr_core.models.registry import class_label
from mamcr_core.questions.one_row import answer
from mamcr_core.questions.one_row.reasons import Reasons
from mamcr_core.text import capitalised

PANELS = {"": [0, 0.58], "2": [0.64, 1]}  # by the suffix of the axis's name
ABOVE_PANEL = {"xref": "paper", "xanchor": "center", "yref": "paper", "y": 1, "yanchor": "bottom"}
LONGEST_VALUE = 16
OWN = {"symbol": "triangle-down", "size": 13, "color": GREEN}


def list_chart(shared: SharedList, disputed: DisputedRows) -> Chart:
    """Draws one bar of all the rows, parted by how many good models select them."""
    every, some = round(shared.estimate.value), round(disputed.estimate.value)
    parts = {"Every good model": every, "Some": some, "None": shared.on_none}
    traces = [
        bars([rows], [0], name=f"{name}: {rows:,}", marker={"color": colour})
        for (name, rows), colour in zip(parts.items(), (BLUE, ORANGE, translucent(GREY, 0.55)), strict=True)
    ]
    drawn = figure(traces, 130, barmode="stack", xaxis=axis("Rows"), yaxis=rows_axis(["Selected by"]))
    return Chart(say.LIST_CHART, disputed, drawn)


def vote_chart(reasons: Reasons) -> Chart:
    """Draws each good model's prediction for one row as a dot, in a lane for its class."""
    panel, predicted = reasons.panel, reasons.predicted[:, reasons.panel.rule.output]
    classes, title = [fit.recipe.model_class for fit in panel.fits], capitalised(say.prediction_name(reasons.outcome))
    lanes, told = list(dict.fromkeys(classes)), partial(say.prediction_label, reasons.outcome)
    places = np.array([lanes.index(name) for name in classes], float)
    places[np.argsort(predicted)] += 0.6 * ((0.5 + GOLDEN_RATIO * np.arange(len(places))) % 1 - 0.5)
    texts = [hover(f"Model {fit.name}", told(each)) for fit, each in zip(panel.fits, predicted, strict=True)]
    traces = []
    for marks, verb, colour, symbol in (
        (reasons.selected, "select", BLUE, "circle"),
        (~reasons.selected, "do not", ORANGE, "diamond"),
    ):
        if len(chosen := np.flatnonzero(marks)):
            marker, about = {"size": 10, "opacity": 0.8, "color": colour, "symbol": symbol}, [texts[i] for i in chosen]
            dots = scatter(
                [], places[chosen], "markers", about, name=f"{len(chosen)} {verb}", marker=marker, cliponaxis=False
            )
            traces.append(dots | {"x": predicted[chosen].tolist()})
    if reasons.own is not None:
        mine = float(reasons.own[panel.rule.output])
        texts = [hover("Your model", told(mine))]
        traces.append(scatter([], [len(lanes)], "markers", texts, marker=OWN, cliponaxis=False) | {"x": [mine]})
        lanes.append("Your model")
    edge = float(np.median(panel.cutoffs))
    edge = edge if panel.rule.sign > 0 or panel.rule.code is None else 1 - edge
    drawn = figure(
        traces,
        105 + 50 * len(lanes),
        xaxis=axis(literal(title)) if panel.rule.code is None else percent_axis(literal(title), range=[0, 1]),
        yaxis=rows_axis([literal(class_label(name)) for name in lanes], range=[len(lanes) - 0.5, -0.9]),
        shapes=[upright(edge, stroke(dash="dash")) | {"x0": edge, "x1": edge}],
        annotations=[note("Typical cut-off", x=edge, xanchor="left", xshift=4, yref="paper", y=1, yanchor="top")],
    )
    return Chart(say.vote_chart(reasons.row.name), answer.vote(reasons), drawn)


def attribution_chart(reasons: Reasons, highlight: str | None = None, most: int = MOST_FEATURES) -> Chart:
    """Draws one row's signed SHAP values and LIME weights, each as a range over the good models."""
    evidence, values = reasons.panel.findings.whole, list(map(say.cell_label, reasons.cells))
    names, short, scale = evidence.features, short_titles(evidence), 100 if evidence.about.classes else 1
    shown = [reasons.order[place] for place in first_rows([names[j] for j in reasons.order], highlight, most)]
    labels = [literal(f"{short[j]} = {short_names([values[j]], LONGEST_VALUE)[0]}") for j in shown]
    full, told = [f"{names[j]} = {values[j]}" for j in shown], partial(say.shift_label, reasons.outcome)

    traces = sampled_key("Sampled good models")
    layout: Part = {"shapes": [], "annotations": [], "yaxis": rows_axis(labels, showgrid=True), "barmode": "overlay"}
    for method, measure, (suffix, domain) in zip(
        ("shap", "lime"), (reasons.shap, reasons.lime), PANELS.items(), strict=True
    ):
        if measure is None:
            continue
        quantiles = np.quantile(measure[:, shown], [0, 0.25, 0.5, 0.75, 1], axis=0)
        texts = [
            hover(name, f"{method_label(method)}: median {told(q[2])}", say.from_to(told(q[0]), told(q[4])))
            for name, q in zip(full, quantiles.T, strict=True)
        ]
        traces += _ranges(scale * quantiles, texts, METHOD_COLOURS[method], f"x{suffix}")
        x_axis = axis(say.reasons_axis(reasons.outcome), tickangle=0)
        layout[f"xaxis{suffix}"] = x_axis | {"domain": domain, "anchor": "y", "nticks": 6}
        layout["shapes"].append(upright(0, stroke(width=1)) | {"xref": f"x{suffix}"})
        layout["annotations"].append(note(f"<b>{method_label(method)}</b>", x=sum(domain) / 2, **ABOVE_PANEL))
    if reasons.own_shap is not None:
        texts = [hover(name, f"Your model: {told(reasons.own_shap[j])}") for name, j in zip(full, shown, strict=True)]
        own = scatter(
            [], np.arange(len(shown)) - 0.25, "markers", texts, name="Your model", marker=OWN, cliponaxis=False
        )
        traces.append(own | {"x": (scale * reasons.own_shap[shown]).tolist()})
    if highlight in names:
        layout["shapes"].append(row_band(shown.index(names.index(highlight))))
    drawn = figure(traces, 90 + 30 * len(shown), headroom=20, **layout)
    return Chart(say.REASONS_CHART, [*answer.row_reasons(reasons), features_shown(len(shown), len(names))], drawn)


def _ranges(quantiles: np.ndarray, texts: list[str], colour: str, x_axis: str) -> list[Part]:
    """Draws each feature's five quantiles as a box. Lengths are not rounded, since a target's units may be tiny."""
    least, first, median, third, greatest = quantiles
    places = np.arange(len(texts))
    traces = [
        bars([], places, base=start.tolist(), width=0.5, marker={"color": fill}) | {"x": (end - start).tolist()}
        for start, end, fill in ((least, greatest, translucent(colour, 0.4)), (first, third, colour))
    ]
    traces.append(scatter([], places, "markers", texts, marker=MEDIAN, cliponaxis=False) | {"x": median.tolist()})
    return [trace | {"xaxis": x_axis} for trace in traces]
