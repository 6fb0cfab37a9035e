"""One held-out row: how the good models vote on it, and which of its values move them."""

import numpy as np

from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.feature_rows import MOST_FEATURES, first_rows
from mamcr_core.charts.labels import hover, method_label, short_names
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
from mamcr_core.charts.palette import BLUE, GREEN, INDIGO, METHOD_COLOURS, OLIVE, ORANGE, PINK, translucent
from mamcr_core.charts.whiskers import MEDIAN, sampled_key
from mamcr_core.evaluation.plan import GOLDEN_RATIO
from mamcr_core.models.registry import class_label
from mamcr_core.questions.one_row.answer import ROW_METHODS, Disagreement, RowFindings
from mamcr_core.text import amount, capitalised, counted, listing, percent

COLOURS = (BLUE, ORANGE, GREEN, PINK, INDIGO, OLIVE)
SHAPES = ("circle", "diamond", "square", "triangle-up", "cross")
PANELS = {"": [0, 0.31], "2": [0.36, 0.67], "3": [0.72, 1]}  # by the suffix of the axis's name
ABOVE_PANEL = {"xref": "paper", "xanchor": "center", "yref": "paper", "y": 1, "yanchor": "bottom"}
LONGEST_VALUE = 16
WIDE_DISSENT = 0.25


def disagreement_sentence(disagreement: Disagreement) -> str:
    compared = int(disagreement.compared.sum())
    if not compared:
        return "No held-out row has two good models to compare at this ε."
    if disagreement.is_regression:
        dataset = disagreement.dataset
        return (
            f"On a typical held-out row, the good models' predictions of {dataset.target_name} lie "
            f"{_amount(disagreement.median_spread)} apart from lowest to highest; on the most disputed, "
            f"{_amount(disagreement.amount[disagreement.compared].max())}. "
            f"The true values have a standard deviation of {_amount(dataset.target.std())}."
        )
    if not disagreement.flip_share:
        return f"The good models that we sampled agree on all {compared:,} held-out rows."
    return (
        f"A typical good model decides {percent(disagreement.typical_share)} of the {compared:,} held-out rows "
        f"otherwise than most do. For {percent((disagreement.amount >= WIDE_DISSENT).sum() / compared)} of the rows, "
        f"the decision depends on which good model one picks: at least {percent(WIDE_DISSENT)} of them dissent."
    )


def vote_chart(row: RowFindings) -> Chart:
    """A dot for each member, in a lane for its model class."""
    classes = [record.recipe.model_class for record in row.records]
    lanes = list(dict.fromkeys(classes))
    places = np.array([lanes.index(name) for name in classes], float)
    places[np.argsort(row.predicted)] += 0.6 * ((0.5 + GOLDEN_RATIO * np.arange(len(places))) % 1 - 0.5)
    title = capitalised(_subject(row))
    texts = [
        hover(f"Model {record.name}", f"{title}: {_level(row, predicted)}")
        for record, predicted in zip(row.records, row.predicted, strict=True)
    ]

    def dots(chosen: np.ndarray, name: str, style: int) -> Part:
        marker = {"size": 10, "opacity": 0.8, "color": COLOURS[style % len(COLOURS)]}
        marker["symbol"] = SHAPES[style % len(SHAPES)]
        x, y, about = row.predicted[chosen], places[chosen], [texts[i] for i in chosen]
        return scatter(x, y, "markers", about, name=name, marker=marker, cliponaxis=False) | {"x": x.tolist()}

    if row.dataset.task == "regression":
        traces = [dots(np.arange(len(places)), "A good model", 0)]
        x_axis, marks = axis(literal(title)), _mark(float(row.outcome), "True value")
    else:
        labels = short_names(row.dataset.classes)
        traces = [
            dots(np.flatnonzero(row.decisions == code), f"{row.tally[code]} for “{literal(labels[code])}”", code)
            for code in np.flatnonzero(row.tally).tolist()
        ]
        x_axis = percent_axis(literal(title), range=[0, 1])
        marks = _mark(0.5, "The decision flips here") if row.dataset.task == "binary" else {}
    if row.own is not None:
        mine, marker = (
            hover("Your model", _level(row, row.own)),
            {"symbol": "triangle-down", "size": 14, "color": GREEN},
        )
        traces.append(scatter([], [len(lanes)], "markers", [mine], marker=marker, cliponaxis=False) | {"x": [row.own]})
        lanes.append("Your model")
    y_axis = rows_axis([literal(class_label(name)) for name in lanes], range=[len(lanes) - 0.5, -0.9])
    drawn = figure(traces, 105 + 50 * len(lanes), xaxis=x_axis, yaxis=y_axis, **marks)
    return Chart(f"What do the good models predict for row {row.number}?", _votes_told(row) + _asides(row), drawn)


def _asides(row: RowFindings) -> str:
    mine = "" if row.own is None else f" Your model gives {_level(row, row.own)}."
    seen = "" if row.evidence.is_held_out else " No split holds this row out, so the models may have learnt from it."
    return mine + seen


def _mark(x: float, text: str) -> Part:
    label = note(text, x=x, xanchor="left", xshift=4, yref="paper", y=1, yanchor="top")
    return {"shapes": [upright(x, stroke(dash="dash")) | {"x0": x, "x1": x}], "annotations": [label]}


def _votes_told(row: RowFindings) -> str:
    dataset, models = row.dataset, counted(len(row.records), "good model")
    if dataset.task == "regression":
        lowest, highest, outcome = map(_amount, (row.predicted.min(), row.predicted.max(), row.outcome))
        return f"Across {models}, the prediction runs from {lowest} to {highest}. The true value is {outcome}."
    cast = [code for code in np.argsort(-row.tally, kind="stable") if row.tally[code]]
    votes = listing([f"{row.tally[code]} for “{dataset.classes[code]}”" for code in cast])
    outcome = dataset.classes[row.outcome]
    return f"The vote of {models} on {dataset.target_name}: {votes}. The true outcome is “{outcome}”."


def attribution_chart(row: RowFindings, highlight: str | None = None, most: int = MOST_FEATURES) -> Chart:
    """Signed SHAP values and LIME weights, and their merged θ, each as a range across the members."""
    names, values = row.dataset.feature_names, row.values
    shown = [row.order[place] for place in first_rows([names[j] for j in row.order], highlight, most)]
    short = short_names(names)
    labels = [literal(f"{short[j]} = {short_names([values[j]], LONGEST_VALUE)[0]}") for j in shown]
    full = [f"{names[j]} = {values[j]}" for j in shown]

    traces = sampled_key("Sampled good models")
    layout: Part = {"shapes": [], "annotations": [], "yaxis": rows_axis(labels, showgrid=True), "barmode": "overlay"}
    measures = [*row.attributions.transpose(1, 0, 2), np.nan_to_num(row.consensus.theta)]
    for method, measure, (suffix, domain) in zip((*ROW_METHODS, "theta"), measures, PANELS.items(), strict=True):
        quantiles = np.quantile(measure[:, shown], [0, 0.25, 0.5, 0.75, 1], axis=0)
        told = percent if method == "theta" else lambda value: _effect(row, value)
        texts = [
            hover(name, f"{method_label(method)}: median {told(q[2])}", f"From {told(q[0])} to {told(q[4])}")
            for name, q in zip(full, quantiles.T, strict=True)
        ]
        if method == "theta":
            title, x_axis = "Merged (θ)", percent_axis("Share of reliance", rangemode="tozero")
        else:
            title, x_axis = method_label(method), axis(f"← lowers · raises →{_unit(row)}", tickangle=0)
            quantiles = quantiles * (1 if row.dataset.task == "regression" else 100)
            layout["shapes"].append(upright(0, stroke(width=1)) | {"xref": f"x{suffix}"})
        traces += _ranges(quantiles, texts, METHOD_COLOURS[method], f"x{suffix}")
        layout[f"xaxis{suffix}"] = x_axis | {"domain": domain, "anchor": "y", "nticks": 6}
        layout["annotations"].append(note(f"<b>{title}</b>", x=sum(domain) / 2, **ABOVE_PANEL))
    if highlight in names:
        layout["shapes"].append(row_band(shown.index(names.index(highlight))))
    drawn = figure(traces, 90 + 30 * len(shown), headroom=20, **layout)
    left_out = f" Shown: {len(shown)} of {len(names)} features." if len(shown) < len(names) else ""
    return Chart(f"Which of row {row.number}'s values move the prediction?", _reasons_told(row) + left_out, drawn)


def _ranges(quantiles: np.ndarray, texts: list[str], colour: str, x_axis: str) -> list[Part]:
    """Lengths are passed unrounded, since a target's units may be tiny."""
    least, first, median, third, greatest = quantiles
    places = np.arange(len(texts))
    traces = [
        bars([], places, base=start.tolist(), width=0.5, marker={"color": fill}) | {"x": (end - start).tolist()}
        for start, end, fill in ((least, greatest, translucent(colour, 0.4)), (first, third, colour))
    ]
    traces.append(scatter([], places, "markers", texts, marker=MEDIAN, cliponaxis=False) | {"x": median.tolist()})
    return [trace | {"xaxis": x_axis} for trace in traces]


def _reasons_told(row: RowFindings) -> str:
    first, theta = row.order[0], np.nan_to_num(row.consensus.theta)
    shap = row.attributions[:, ROW_METHODS.index("shap"), first]
    effect = _effect(row, np.median(shap))
    leading = int((theta.argmax(1) == first).sum())
    return (
        f"{row.dataset.feature_names[first]} = {row.values[first]} counts most: it comes first for {leading} of "
        f"{counted(len(theta), 'voting model')}. By SHAP, it typically moves the {_subject(row)} by {effect}."
    )


def _subject(row: RowFindings) -> str:
    dataset = row.dataset
    if dataset.task == "regression":
        return f"predicted {dataset.target_name}"
    return f"probability that {dataset.target_name} is “{dataset.classes[row.towards]}”"


def _level(row: RowFindings, predicted: float) -> str:
    return _amount(predicted) if row.dataset.task == "regression" else percent(predicted)


def _effect(row: RowFindings, value: float) -> str:
    size = _amount(abs(value)) if row.dataset.task == "regression" else f"{100 * abs(value):.1f} points"
    return f"{'−' if value < 0 else '+'}{size}"


def _unit(row: RowFindings) -> str:
    return "" if row.dataset.task == "regression" else " (% points)"


def _amount(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else amount(value, 4)
