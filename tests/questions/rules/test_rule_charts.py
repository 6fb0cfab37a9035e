import json

import numpy as np
import plotly.graph_objects as go
import pytest

from mamcr_core.models.description import Rule
from mamcr_core.questions.rules.charts import grouped_matrix, rule_graph

CLASSES = ("poor", "good", "fine")
both_charts = pytest.mark.parametrize("chart", [grouped_matrix, rule_graph])


def rule(conditions, code=0, support=0.1, lift=1.5):
    return Rule(conditions, code, support, confidence=0.8, lift=lift, captured=9)


def many_rules(count):
    rng = np.random.default_rng(0)
    conditions = [[f"x{j} > 0" for j in rng.choice(90, 1 + i % 3, replace=False)] for i in range(count)]
    return [*(rule(c, i % 3, rng.uniform(0.01, 0.3), rng.uniform(1, 3)) for i, c in enumerate(conditions)), rule([], 1)]


@both_charts
@pytest.mark.parametrize("count", [0, 1, 2, 8, 21, 300])
def test_figures_are_valid_json_and_repeatable(chart, count):
    drawn = chart(many_rules(count), CLASSES)
    assert go.Figure(drawn.figure).layout.height > 0
    assert json.loads(json.dumps(drawn.figure, allow_nan=False)) == drawn.figure
    assert drawn == chart(many_rules(count), CLASSES)
    assert ("always predicts good" in drawn.sentence) == (count == 0)


@both_charts
@pytest.mark.parametrize("count", [2, 60])
def test_users_text_is_inert(chart, count):
    rules = [rule([f"<a href='x'>{i % 7}", "<i>y > 1"], i % 2) for i in range(count)]
    figure = json.dumps(chart([*rules, rule([])], ["<s>no", "<s>yes"]).figure)
    assert "&lt;i&gt;y" in figure
    assert not any(tag in figure for tag in ("<a ", "<i>", "<s>"))


def test_matrix_shows_support_as_area_and_lift_as_colour():
    chart = grouped_matrix([rule(["a > 1"], 0, 0.4, 1.2), rule(["b = x"], 1, 0.1, 2.5), rule([])], CLASSES)
    (trace,), layout = chart.figure["data"], chart.figure["layout"]
    assert layout["yaxis"]["ticktext"] == ["b = x", "a &gt; 1"]
    assert [layout["xaxis"]["ticktext"][x] for x in trace["x"]] == ["good", "poor"]
    assert (trace["marker"]["color"], trace["marker"]["size"]) == ([2.5, 1.2], [15, 30])
    assert chart.sentence == "Rule 2 has the highest lift, 2.50: if b = x, then good."


def test_matrix_recovers_planted_groups():
    rules = [rule([f"shared {i % 20}", f"own {i}"], i % 2) for i in range(200)]
    labels = grouped_matrix([*rules, rule([])], CLASSES).figure["layout"]["yaxis"]["ticktext"]
    assert {label.split("<br>")[0] for label in labels} == {f"shared {k} (10 of 10 rules)" for k in range(20)}


def test_graph_links_each_rule_to_its_conditions():
    chart = rule_graph([rule(["a", "b"]), rule(["a", "c"]), rule(["d"]), rule([])], CLASSES)
    (edges, nodes, *_), layout = chart.figure["data"], chart.figure["layout"]
    number = {point: i for i, point in enumerate(zip(nodes["x"], nodes["y"], strict=True), 1)}
    labels = layout["yaxis"]["ticktext"], layout["yaxis2"]["ticktext"]
    ends = list(zip(edges["x"], edges["y"], strict=True))
    links = {(number[start], labels[x][y]) for start, (x, y) in zip(ends[::3], ends[1::3], strict=True)}
    assert links == {(1, "a"), (1, "b"), (2, "a"), (2, "c"), (3, "d")}
    assert chart.sentence == "The most shared condition is a, in 2 of the 3 rules."


def test_hundreds_of_rules_never_overlap_and_can_be_traced():
    rules = many_rules(300)
    chart = rule_graph(rules, CLASSES)
    nodes = [trace for trace in chart.figure["data"] if trace["showlegend"]]
    assert len({point for trace in nodes for point in zip(trace["x"], trace["y"], strict=True)}) == 300
    assert "70 most used of 90" in chart.sentence
    for button in chart.figure["layout"]["updatemenus"][0]["buttons"][1:]:
        users = sum(button["label"].replace("&gt;", ">") in rule.conditions for rule in rules)
        assert button["args"][0]["x"][0].count(None) == users
