"""Two views of a rule list, after Hahsler and Karpienko (2017): the grouped matrix, and the graph of its rules.

Both take a whole list. Its default rule has no condition, so neither draws that. Users' text is made inert here.
"""

from collections.abc import Mapping, Sequence
from math import ceil
from statistics import fmean
from typing import Any

import numpy as np

from mamcr_core.catalogue import rules as say
from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.labels import short_names
from mamcr_core.charts.layout import label_axis
from mamcr_core.charts.palette import BLUE, GREEN, GREY, INDIGO, INK, ORANGE, PAPER, PINK, SKY, VERMILION
from mamcr_core.facts.rules import ListedRule, RuleTest
from mamcr_core.questions.rules.answer import notable_rule, shared_test, uses_of_tests
from mamcr_core.questions.rules.placing import MOST_GROUPS, Point, clusters, like_beside_like, rule_points
from mamcr_core.text import counted

MOST_CONDITIONS = 70
HOVERED_RULES = 5
LABEL_LENGTH = 40
# Six colours and seven shapes, so that 42 classes differ.
LABEL_COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, INDIGO)
LABEL_SHAPES = ("circle", "diamond", "square", "triangle-up", "triangle-down", "cross", "star")


def grouped_matrix(rules: Sequence[ListedRule]) -> Chart:
    """Draws clusters of like rules against their classes. A dot's area is mean support, and its colour mean lift."""
    drawn = [rule for rule in rules if rule.tests]
    if not drawn:
        return _default_only(say.MATRIX, rules[-1])
    groups = sorted(clusters(drawn), key=lambda group: -_mean(group, "lift"))
    predicted = dict(sorted({(rule.code, rule.predicts) for rule in drawn}))
    cells = [
        (row, column, members)
        for row, group in enumerate(groups)
        for column, code in enumerate(predicted)
        if (members := [rule for rule in group if rule.code == code])
    ]
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": [column for _, column, _ in cells],
        "y": [row for row, _, _ in cells],
        "hovertext": [_hover(members) for *_, members in cells],
        "hoverinfo": "text",
        "marker": {
            "size": _diameters([_mean(members, "support") for *_, members in cells], 7, 30),
            "color": [_mean(members, "lift") for *_, members in cells],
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
            **_labelled_axis([_short(label) for label in predicted.values()]),
            "title": {"text": say.MATRIX_AXIS},
            "side": "top",
        },
        "yaxis": {**_labelled_axis([_group_label(group) for group in groups]), "range": [len(groups) - 0.5, -0.5]},
    }
    says = notable_rule(drawn), say.in_groups(len(drawn), len(groups))
    return Chart(say.MATRIX, says, {"data": [trace], "layout": layout})


def _group_label(group: Sequence[ListedRule]) -> str:
    """Labels a row of the matrix with its one rule's conditions, or with its two commonest."""
    if len(group) == 1:
        tests = [_short(say.one_test_words(test)) for test in group[0].tests]
        return "<br>and ".join(" and ".join(line) for line in (tests[:2], tests[2:]) if line)
    return "<br>".join(
        f"{_short(say.one_test_words(test))} {say.uses_in_a_group(uses, len(group))}"
        for test, uses in uses_of_tests(group).most_common(2)
    )


def _hover(rules: Sequence[ListedRule]) -> str:
    """Gives the hover text of one rule, or of several that share a dot. Lines stay whole, so that names do."""
    means = _mean(rules, "support"), _mean(rules, "lift")
    title, *lines = say.rule_lines(rules[0]) if len(rules) == 1 else say.group_lines(rules, *means, HOVERED_RULES)
    return "<br>".join([f"<b>{literal(title)}</b>", *map(literal, lines)])


def _mean(rules: Sequence[ListedRule], measure: str) -> float:
    return fmean(getattr(rule, measure) for rule in rules)


def _short(text: str) -> str:
    """Shortens a label in the middle, since a condition ends in its value."""
    return literal(short_names([text], LABEL_LENGTH)[0])


def rule_graph(rules: Sequence[ListedRule]) -> Chart:
    """Draws the conditions in two columns, where labels cannot collide, and links each rule to its own."""
    drawn = [rule for rule in rules if rule.tests]
    if not drawn:
        return _default_only(say.GRAPH, rules[-1])
    uses = uses_of_tests(drawn)
    shown = like_beside_like(drawn, [condition for condition, _ in uses.most_common(MOST_CONDITIONS)])
    per_side = ceil(len(shown) / 2)
    left, right = shown[:per_side], shown[per_side:][::-1]
    places = {condition: (x, y) for x, side in ((0, left), (1, right)) for y, condition in enumerate(side)}
    points = rule_points(drawn, places, per_side)
    height = int(np.clip(max(110 + 19 * per_side, 36 * len(drawn) ** 0.5), 320, 900))
    largest = float(np.clip(0.6 * height / len(drawn) ** 0.5, 8, 28))
    sizes = _diameters([rule.support for rule in drawn], max(5, largest / 3), largest)

    edges, nodes = [], []
    for code, label in sorted({(rule.code, rule.predicts) for rule in drawn}):
        own = [i for i, rule in enumerate(drawn) if rule.code == code]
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
                "hovertext": [_hover([drawn[i]]) for i in own],
                "name": _short(label),
                "legendgroup": str(code),
                "showlegend": True,
            }
        )
    anchors = [
        {
            **_scatter("markers", [places[condition] for condition in side]),
            "marker": {"size": _diameters([uses[c] for c in side], 5, 15, max(uses.values())), "color": GREY},
            "hovertext": [f"{literal(say.one_test_words(c))}<br>in {counted(uses[c], 'rule')}" for c in side],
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
            "title": {"text": say.GRAPH_KEY},
            "orientation": "h",
            "itemsizing": "constant",
            "y": 1.01,
            "yanchor": "bottom",
        },
        "xaxis": {"visible": False, "range": [-0.025, 1.025]},
        "yaxis": {**_labelled_axis([_short(say.one_test_words(c)) for c in left]), **axis},
        "yaxis2": {
            **_labelled_axis([_short(say.one_test_words(c)) for c in right]),
            **axis,
            "overlaying": "y",
            "side": "right",
        },
    }
    traced = {**_scatter("lines+markers", []), "line": {"color": VERMILION, "width": 1.5}, "hoverinfo": "skip"}
    data = [*edges, *nodes, *anchors, {**traced, "marker": {"size": 5}}]
    if len(drawn) > MOST_GROUPS:
        layout["updatemenus"] = [_tracing_menu(list(zip(drawn, points, strict=True)), places, len(data) - 1)]
    says = shared_test(drawn), say.most_used_are_drawn(len(shown), len(uses))
    return Chart(say.GRAPH, says, {"data": data, "layout": layout})


def _links(
    placed: Sequence[tuple[ListedRule, Point]], places: Mapping[RuleTest, Point]
) -> list[Sequence[float | None]]:
    """Gives the points of a line from each rule to each of its conditions, with a gap after each line."""
    pairs = [(point, places[c]) for rule, point in placed for c in rule.tests if c in places]
    return [point for pair in pairs for point in (*pair, (None, None))]


def _tracing_menu(
    placed: Sequence[tuple[ListedRule, Point]], places: Mapping[RuleTest, Point], trace: int
) -> dict[str, Any]:
    """Gives a menu that draws one condition's lines on top, since the eye cannot follow them among hundreds."""
    choices: list[tuple[str, list[Sequence[float | None]]]] = [(say.TRACE, [])]
    for condition in sorted(places, key=say.one_test_words):
        links = _links([pair for pair in placed if condition in pair[0].tests], {condition: places[condition]})
        choices.append((_short(say.one_test_words(condition)), links))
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


def _default_only(question: str, default: ListedRule) -> Chart:
    layout = {"height": 60, "xaxis": {"visible": False}, "yaxis": {"visible": False}}
    return Chart(question, default, {"data": [], "layout": layout})


def _scatter(mode: str, points: Sequence[Sequence[float | None]]) -> dict[str, Any]:
    x, y = [point[0] for point in points], [point[1] for point in points]
    return {"type": "scatter", "mode": mode, "x": x, "y": y, "hoverinfo": "text", "showlegend": False}


def _labelled_axis(labels: list[str]) -> dict[str, Any]:
    return label_axis(labels) | {"showgrid": True, "ticklabelstandoff": 6, "fixedrange": False}


def _diameters(values: Sequence[float], smallest: float, largest: float, top: float | None = None) -> list[float]:
    """Gives diameters whose areas follow the values, down to the smallest dot that can be seen."""
    return np.maximum(largest * np.sqrt(np.divide(values, top or max(values))), smallest).round(1).tolist()
