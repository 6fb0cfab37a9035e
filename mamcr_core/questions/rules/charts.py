"""Two views of a rule list, after Hahsler and Karpienko (2017): the grouped matrix, and the graph of its rules.

Both take the rules of `Model.describe()`. The default rule has no condition, so neither draws it.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

import numpy as np

from mamcr_core.charts.chart import Chart
from mamcr_core.charts.layout import label_axis
from mamcr_core.charts.palette import BLUE, GREEN, GREY, INDIGO, INK, ORANGE, PAPER, PINK, SKY, VERMILION
from mamcr_core.models.description import Rule
from mamcr_core.questions.rules.placing import (
    MOST_GROUPS,
    NumberedRule,
    Point,
    clusters,
    condition_uses,
    like_beside_like,
    mean_of,
    numbered,
    rule_points,
)
from mamcr_core.questions.rules.wording import cell_hover, condition_hover, group_label, rule_hover, short_label

MOST_CONDITIONS = 70
BROAD_SUPPORT = 0.05
# Six colours and seven shapes, so that 42 classes differ.
LABEL_COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, INDIGO)
LABEL_SHAPES = ("circle", "diamond", "square", "triangle-up", "triangle-down", "cross", "star")
MATRIX_QUESTION = "Which kinds of rule point to which class?"
GRAPH_QUESTION = "Which conditions do the rules share?"


def grouped_matrix(rules: Sequence[Rule], classes: Sequence[str]) -> Chart:
    """Rows are clusters of like rules, the highest lift first. Size is mean support, and colour mean lift."""
    drawn = numbered(rules)
    if not drawn:
        return _default_only(MATRIX_QUESTION, rules, classes)
    groups = sorted(clusters(drawn, len(classes)), key=lambda group: -mean_of(group, "lift"))
    predicted = sorted({rule.predicts for rule in drawn})
    cells = [
        (row, column, members)
        for row, group in enumerate(groups)
        for column, code in enumerate(predicted)
        if (members := [rule for rule in group if rule.predicts == code])
    ]
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": [column for _, column, _ in cells],
        "y": [row for row, _, _ in cells],
        "hovertext": [cell_hover(members, classes) for *_, members in cells],
        "hoverinfo": "text",
        "marker": {
            "size": _diameters([mean_of(members, "support") for *_, members in cells], 7, 30),
            "color": [mean_of(members, "lift") for *_, members in cells],
            "colorscale": "Viridis",
            "colorbar": {"title": {"text": "Lift"}, "thickness": 12, "len": 180, "lenmode": "pixels"},
            "opacity": 1,
            "line": {"color": GREY, "width": 1},
        },
    }
    layout = {
        "height": max(280, 100 + 38 * len(groups)),
        "margin": {"l": 10, "r": 10, "t": 76, "b": 10},
        "hoverlabel": {"align": "left"},
        "xaxis": {
            **_labelled_axis([short_label(classes[code]) for code in predicted]),
            "title": {"text": "Predicted class (larger dots: more support)"},
            "side": "top",
        },
        "yaxis": {**_labelled_axis([group_label(group) for group in groups]), "range": [len(groups) - 0.5, -0.5]},
    }
    grouping = f"The {len(drawn)} rules fall into {len(groups)} groups. " if len(groups) < len(drawn) else ""
    return Chart(MATRIX_QUESTION, grouping + _notable_rule(drawn, classes), {"data": [trace], "layout": layout})


def _notable_rule(drawn: Sequence[NumberedRule], classes: Sequence[str]) -> str:
    """The highest lifts belong to rules that fit a few rows by luck, so those are passed over."""
    if broad := [rule for rule in drawn if rule.support >= BROAD_SUPPORT]:
        rule = max(broad, key=lambda rule: (rule.lift, rule.support))
        among = "Rule" if len(broad) == len(drawn) else f"Of those with a support of {BROAD_SUPPORT:.0%} or more, rule"
        claim = f"{among} {rule.number} has the highest lift, {rule.lift:.2f}"
    else:
        rule = max(drawn, key=lambda rule: (rule.support, rule.lift))
        claim = f"Every rule is narrow. Rule {rule.number} has the most support, {rule.support:.1%}"
    return f"{claim}: if {' and '.join(rule.conditions)}, then {classes[rule.predicts]}."


def rule_graph(rules: Sequence[Rule], classes: Sequence[str]) -> Chart:
    """Conditions stand in two columns, where labels cannot collide, and each rule lies between its conditions."""
    drawn = numbered(rules)
    if not drawn:
        return _default_only(GRAPH_QUESTION, rules, classes)
    uses = condition_uses(drawn)
    shown = like_beside_like(drawn, [condition for condition, _ in uses.most_common(MOST_CONDITIONS)])
    per_side = ceil(len(shown) / 2)
    left, right = shown[:per_side], shown[per_side:][::-1]
    places = {condition: (x, y) for x, side in ((0, left), (1, right)) for y, condition in enumerate(side)}
    points = rule_points(drawn, places, per_side)
    height = int(np.clip(max(110 + 19 * per_side, 36 * len(drawn) ** 0.5), 320, 900))
    largest = float(np.clip(0.6 * height / len(drawn) ** 0.5, 8, 28))
    sizes = _diameters([rule.support for rule in drawn], max(5, largest / 3), largest)

    edges, nodes = [], []
    for code in sorted({rule.predicts for rule in drawn}):
        own = [i for i, rule in enumerate(drawn) if rule.predicts == code]
        colour = LABEL_COLOURS[code % len(LABEL_COLOURS)]
        edges.append(
            {
                **_scatter("lines", _links([(drawn[i], points[i]) for i in own], places)),
                "line": {"color": colour, "width": 1},
                "opacity": float(np.clip(3 / len(own) ** 0.5, 0.25, 0.7)),
                "hoverinfo": "skip",
                "legendgroup": str(code),
            }
        )
        nodes.append(
            {
                **_scatter("markers", [points[i] for i in own]),
                "marker": {
                    "size": [sizes[i] for i in own],
                    "color": colour,
                    "symbol": LABEL_SHAPES[code % len(LABEL_SHAPES)],
                    "opacity": 1,
                    "line": {"width": 0},
                },
                "hovertext": [rule_hover(drawn[i], classes) for i in own],
                "name": short_label(classes[code]),
                "legendgroup": str(code),
                "showlegend": True,
            }
        )
    anchors = [
        {
            **_scatter("markers", [places[condition] for condition in side]),
            "marker": {"size": _diameters([uses[c] for c in side], 5, 15, max(uses.values())), "color": GREY},
            "hovertext": [condition_hover(c, uses[c]) for c in side],
            "yaxis": axis,
        }
        for side, axis in ((left, "y"), (right, "y2"))
    ]
    axis = {"range": [per_side - 0.5, -0.5], "showgrid": False, "tickfont": {"size": 11}}
    layout: dict[str, Any] = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 40, "b": 10},
        "hovermode": "closest",
        "hoverlabel": {"align": "left"},
        "legend": {
            "title": {"text": "Rules (larger: more support) that predict"},
            "orientation": "h",
            "itemsizing": "constant",
            "y": 1.01,
            "yanchor": "bottom",
        },
        "xaxis": {"visible": False, "range": [-0.025, 1.025]},
        "yaxis": {**_labelled_axis([short_label(c) for c in left]), **axis},
        "yaxis2": {**_labelled_axis([short_label(c) for c in right]), **axis, "overlaying": "y", "side": "right"},
    }
    traced = {**_scatter("lines+markers", []), "line": {"color": VERMILION, "width": 1.5}, "hoverinfo": "skip"}
    data = [*edges, *nodes, *anchors, {**traced, "marker": {"size": 5}}]
    if len(drawn) > MOST_GROUPS:
        layout["updatemenus"] = [_tracing_menu(list(zip(drawn, points, strict=True)), places, len(data) - 1)]
    return Chart(GRAPH_QUESTION, _sharing(uses, len(drawn)), {"data": data, "layout": layout})


def _links(placed: Sequence[tuple[NumberedRule, Point]], places: Mapping[str, Point]) -> list[Sequence[float | None]]:
    """A line from each rule to each of its conditions, with a gap after each."""
    pairs = [(point, places[c]) for rule, point in placed for c in rule.conditions if c in places]
    return [point for pair in pairs for point in (*pair, (None, None))]


def _tracing_menu(
    placed: Sequence[tuple[NumberedRule, Point]], places: Mapping[str, Point], trace: int
) -> dict[str, Any]:
    """Among hundreds of lines the eye cannot follow one condition's, so a menu draws them on top."""
    choices: list[tuple[str, list[Sequence[float | None]]]] = [("Trace a condition", [])]
    for condition in sorted(places):
        links = _links([pair for pair in placed if condition in pair[0].conditions], {condition: places[condition]})
        choices.append((short_label(condition), links))
    buttons = [
        {"label": text, "method": "restyle", "args": [{"x": [[x for x, _ in to]], "y": [[y for _, y in to]]}, [trace]]}
        for text, to in choices
    ]
    # Plotly lights the chosen entry in a fixed pale colour, so the menu stays light on a dark page too.
    colours = {"bgcolor": PAPER, "font": {"color": INK}}
    return {
        "buttons": buttons,
        **colours,
        "x": 0.5,
        "xanchor": "center",
        "y": -0.01,
        "yanchor": "top",
        "direction": "up",
    }


def _sharing(uses: Counter[str], n_rules: int) -> str:
    commonest, most = uses.most_common(1)[0]
    sentence = (
        f"The most shared condition is {commonest}, in {most} of the {n_rules} rules."
        if most > 1
        else "No condition is in more than one rule."
    )
    if len(uses) > MOST_CONDITIONS:
        sentence += f" The {MOST_CONDITIONS} most used of {len(uses)} conditions are drawn; hover on a rule for all."
    return sentence


def _default_only(question: str, rules: Sequence[Rule], classes: Sequence[str]) -> Chart:
    sentence = f"This list has only its default rule: it always predicts {classes[rules[-1].predicts]}."
    layout = {"height": 60, "xaxis": {"visible": False}, "yaxis": {"visible": False}}
    return Chart(question, sentence, {"data": [], "layout": layout})


def _scatter(mode: str, points: Sequence[Sequence[float | None]]) -> dict[str, Any]:
    x, y = [point[0] for point in points], [point[1] for point in points]
    return {"type": "scatter", "mode": mode, "x": x, "y": y, "hoverinfo": "text", "showlegend": False}


def _labelled_axis(labels: list[str]) -> dict[str, Any]:
    return label_axis(labels) | {"showgrid": True, "ticklabelstandoff": 6, "fixedrange": False}


def _diameters(values: Sequence[float], smallest: float, largest: float, top: float | None = None) -> list[float]:
    """Areas follow the values, down to the smallest dot that can be seen."""
    return np.maximum(largest * np.sqrt(np.divide(values, top or max(values))), smallest).round(1).tolist()
