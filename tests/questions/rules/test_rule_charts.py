import json
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest

from mamcr_core.catalogue.rules import most_used_are_drawn
from mamcr_core.facts.condition import Condition
from mamcr_core.facts.rules import ListedRule
from mamcr_core.questions.rules.charts import grouped_matrix, rule_graph

CLASSES = ("poor", "good", "fine")
both_charts = pytest.mark.parametrize("chart", [grouped_matrix, rule_graph])


def rule(tests, code=0, support=0.1, lift=1.5):
    figures = {"support": support, "confidence": 0.8, "lift": lift}
    return ListedRule(rows=9, number=0, tests=tuple(tests), code=code, predicts=CLASSES[code], **figures)


def listed(*rules):
    """These rules in order, and then a default rule."""
    return [replace(each, number=number) for number, each in enumerate([*rules, rule([], 1)], 1)]


def many_rules(count):
    rng = np.random.default_rng(0)
    conditions = [[f"x{j} > 0" for j in rng.choice(90, 1 + i % 3, replace=False)] for i in range(count)]
    return listed(*(rule(c, i % 3, rng.uniform(0.01, 0.3), rng.uniform(1, 3)) for i, c in enumerate(conditions)))


@both_charts
@pytest.mark.parametrize("count", [0, 1, 2, 8, 21, 300])
def test_figures_are_valid_json_and_repeatable(chart, count):
    drawn = chart(many_rules(count))
    assert go.Figure(drawn.figure).layout.height > 0
    assert json.loads(json.dumps(drawn.figure, allow_nan=False)) == drawn.figure
    assert drawn == chart(many_rules(count))
    assert (drawn.said == many_rules(count)[-1:]) == (count == 0)


@both_charts
@pytest.mark.parametrize("count", [2, 60])
def test_users_text_is_inert(chart, count):
    rules = [rule([Condition(f"<a href='x'>{i % 7}", above=1), "<i>y > 1"], i % 2) for i in range(count)]
    figure = json.dumps(chart([replace(each, predicts=f"<s>{each.code}") for each in listed(*rules)]).figure)
    assert "&lt;i&gt;y" in figure
    assert not any(tag in figure for tag in ("<a ", "<i>", "<s>"))


def test_matrix_shows_support_as_area_and_lift_as_colour():
    chart = grouped_matrix(listed(rule(["a > 1"], 0, 0.4, 1.2), rule(["b = x"], 1, 0.1, 2.5)))
    (trace,), layout = chart.figure["data"], chart.figure["layout"]
    assert layout["yaxis"]["ticktext"] == ["b = x", "a &gt; 1"]
    assert [layout["xaxis"]["ticktext"][x] for x in trace["x"]] == ["good", "poor"]
    assert (trace["marker"]["color"], trace["marker"]["size"]) == ([2.5, 1.2], [15, 30])
    assert (chart.said[0].rule.number, chart.said[0].is_broad) == (2, True)


def test_matrix_recovers_planted_groups():
    rules = [rule([f"shared {i % 20}", f"own {i}"], i % 2) for i in range(200)]
    labels = grouped_matrix(listed(*rules)).figure["layout"]["yaxis"]["ticktext"]
    assert {label.split("<br>")[0] for label in labels} == {f"shared {k} (10 of 10 rules)" for k in range(20)}


def test_graph_links_each_rule_to_its_conditions():
    chart = rule_graph(listed(rule(["a", "b"]), rule(["a", "c"]), rule(["d"])))
    (edges, nodes, *_), layout = chart.figure["data"], chart.figure["layout"]
    number = {point: i for i, point in enumerate(zip(nodes["x"], nodes["y"], strict=True), 1)}
    labels = layout["yaxis"]["ticktext"], layout["yaxis2"]["ticktext"]
    ends = list(zip(edges["x"], edges["y"], strict=True))
    links = {(number[start], labels[x][y]) for start, (x, y) in zip(ends[::3], ends[1::3], strict=True)}
    assert links == {(1, "a"), (1, "b"), (2, "a"), (2, "c"), (3, "d")}
    assert [(fact.test, fact.uses, fact.rules) for fact in chart.said] == [("a", 2, 3)]


def test_hundreds_of_rules_never_overlap_and_can_be_traced():
    rules = many_rules(300)
    chart = rule_graph(rules)
    nodes = [trace for trace in chart.figure["data"] if trace["showlegend"]]
    assert len({point for trace in nodes for point in zip(trace["x"], trace["y"], strict=True)}) == 300
    assert most_used_are_drawn(70, 90) in chart.said
    for button in chart.figure["layout"]["updatemenus"][0]["buttons"][1:]:
        users = sum(button["label"].replace("&gt;", ">") in rule.tests for rule in rules)
        assert button["args"][0]["x"][0].count(None) == users
