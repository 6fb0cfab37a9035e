"""What holds for all charts, on every kind of audit."""

import json
import re
import sys
from dataclasses import replace
from importlib import import_module
from inspect import isfunction
from pathlib import Path
from pkgutil import iter_modules
from typing import get_type_hints

import plotly.graph_objects as go
import pytest
from support.audits import KINDS, by_hand, real, wide
from support.planted import mixed
from support.problems import asked_about, quick_audit

from mamcr_core import load
from mamcr_core.charts import ranges
from mamcr_core.charts.chart import Chart
from mamcr_core.document.blocks import figures_in
from mamcr_core.facts.fact import Fact
from mamcr_core.findings.evidence import ExplainedModels
from mamcr_core.findings.view import Findings
from mamcr_core.questions.comparison.section import side_by_side
from mamcr_core.questions.one_row.reasons import reasons_for
from mamcr_core.questions.one_row.section import laid_open
from mamcr_core.questions.question import Focus
from mamcr_core.questions.registry import QUESTIONS, facts_of


def drawn(findings, **focus):
    """Every chart of every question's section, and the comparison with a narrower view."""
    sections = [question.section(findings, Focus(**focus)) for question in QUESTIONS.values() if question.section]
    sections.append(side_by_side(findings, findings.with_lens(epsilon=0.01), Focus(**focus)))
    return {block.name: block.chart for section in sections for block in figures_in(section)}


def row_labels(chart):
    return chart.figure["layout"].get("yaxis", {}).get("ticktext", [])


def assert_sound(charts):
    for name, chart in charts.items():
        text = json.dumps(chart.figure, allow_nan=False, ensure_ascii=False)
        layout = go.Figure(chart.figure).layout
        assert 80 <= layout.height <= 1400 and layout.title.text is None and layout.font.color is None, name
        assert chart.question.endswith("?") and chart.sentence.endswith("."), name
        assert not re.search(r"\b(nan|inf)\b", chart.sentence + text), name
        assert not re.search(r"\b(essential|replaceable|contested|[Uu]sed by)\b", chart.sentence + text), name


@pytest.mark.parametrize("kind", KINDS)
def test_charts_are_valid_figures(kind):
    charts = drawn(real(kind))
    assert "scores" in charts
    assert ("ranges" in charts) == (kind != "no skill")
    assert_sound(charts)
    charts.pop("comparison", None)
    stated = {each for chart in charts.values() for each in chart.said if isinstance(each, Fact)}
    assert stated <= set(facts_of(real(kind)))


def test_every_chart_function_of_a_reported_question_is_drawn_for_some_audit():
    modules = [ranges]
    for name in (name for name, question in QUESTIONS.items() if question.section):
        folder = import_module(f"mamcr_core.questions.{name}")
        modules += [
            import_module(f"{folder.__name__}.{m.name}") for m in iter_modules(folder.__path__) if "charts" in m.name
        ]
    functions = {
        function
        for module in modules
        for name, function in vars(module).items()
        if isfunction(function) and name[0] != "_" and get_type_hints(function).get("return") in (Chart, Chart | None)
    }
    earlier = load(Path(__file__).parents[1] / "fixtures" / "version-1.mamcr").findings
    audits, drew = [real("odd names"), real("rule lists"), real("own model"), real("pairs"), earlier], set()
    sys.setprofile(
        lambda frame, event, result: event == "return" and isinstance(result, Chart) and drew.add(frame.f_code)
    )
    try:
        for findings in audits:
            drawn(findings)
        with_rows = quick_audit(mixed(), models=5)
        list(laid_open(reasons_for(*asked_about(with_rows, 1), None, lime=True), Focus()))
    finally:
        sys.setprofile(None)
    assert len(functions) >= 18
    assert [function.__name__ for function in functions if function.__code__ not in drew] == []


@pytest.mark.parametrize("lens", [{"epsilon": 0}, {"explainers": ("mdi",)}])
def test_charts_survive_few_members_and_an_explainer_that_abstains(lens):
    charts = drawn(real("two classes").with_lens(**lens))
    assert "scores" in charts
    assert_sound(charts)


def test_nothing_is_drawn_before_any_model_is_explained():
    findings = by_hand()
    none = ExplainedModels((), findings.evidence.models.raw[:0])
    empty = replace(findings.evidence, models=none, measured={}, costs=(), provisional=True)
    assert drawn(Findings(empty, findings.lens)) == {}


def test_names_never_reach_plotly_as_markup():
    by_feature = 0
    for name, chart in drawn(real("odd names")).items():
        text = json.dumps(chart.figure)
        assert "<b>x</b>" not in text and "</script>" not in text, name
        by_feature += {"&lt;b&gt;x&lt;/b&gt;", "a*b*c", "=1+1", "2019"} <= set(row_labels(chart))
    assert by_feature >= 11


def test_of_200_features_the_first_are_shown_with_the_highlighted_one():
    findings = wide()
    last = findings.features[-1].name
    charts = drawn(findings, highlight=last, most=8)
    by_feature = {name: chart for name, chart in charts.items() if any("item" in label for label in row_labels(chart))}
    assert len(by_feature) >= 9
    for name, chart in by_feature.items():
        labels = row_labels(chart)
        (row,) = [row for row, label in enumerate(labels) if f"item {last.split()[7]} " in label]
        assert len(set(labels)) == 8 and "8 of 200" in chart.sentence, name
        assert any(shape.get("y0") == row - 0.5 for shape in chart.figure["layout"]["shapes"]), name
