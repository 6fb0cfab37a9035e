"""What holds for all charts, on every kind of audit."""

import json
import re
from dataclasses import replace
from functools import partial

import plotly.graph_objects as go
import pytest
from charts.audits import KINDS, by_hand, real, wide

from mamcr_core.charts import ranges
from mamcr_core.findings.evidence import ExplainedModels
from mamcr_core.findings.view import Findings
from mamcr_core.questions.agreement import charts as explainers
from mamcr_core.questions.agreement import rank_charts as ranks
from mamcr_core.questions.checks import charts as checks
from mamcr_core.questions.comparison.charts import comparison_chart
from mamcr_core.questions.dispersion import charts as epsilon
from mamcr_core.questions.good_models import charts as scores
from mamcr_core.questions.protected import charts as protected
from mamcr_core.questions.stability import charts as stability

BY_FEATURE = {
    "range": ranges.range_chart,
    "range by class": partial(ranges.range_chart, by_class=True),
    "cost": ranges.cost_chart,
    "ranks": ranks.rank_bars,
    "ranks by class": partial(ranks.rank_bars, by_class=True),
    "merged ranks": ranks.merged_rank_bars,
    "merged ranks by class": partial(ranks.merged_rank_bars, by_class=True),
    "top half": explainers.top_half_heatmap,
    "path": partial(explainers.model_path, model=0),
    "coverage": checks.coverage_chart,
    "dispersion": epsilon.dispersion_chart,
    "splits": stability.split_chart,
    "spread": stability.spread_chart,
    "comparison": lambda findings, **options: comparison_chart(findings, findings.with_lens(epsilon=0.01), **options),
}
OTHERS = {
    "groups": ranges.group_chart,
    "scores": scores.score_histogram,
    "similarity": explainers.similarity_heatmap,
    "inclusion": checks.inclusion_chart,
    "set size": epsilon.set_size_chart,
}


def drawn(findings):
    charts = {name: draw(findings) for name, draw in (BY_FEATURE | OTHERS).items()}
    for found in findings.evidence.protected:
        name = findings.evidence.features[found.feature]
        charts |= {
            "proxy": protected.proxy_chart(findings, name),
            "disparity": protected.disparity_chart(findings, name),
        }
    return {name: chart for name, chart in charts.items() if chart is not None}


def assert_sound(charts):
    for name, chart in charts.items():
        text = json.dumps(chart.figure, allow_nan=False, ensure_ascii=False)
        layout = go.Figure(chart.figure).layout
        assert 80 <= layout.height <= 1400 and layout.title.text is None and layout.font.color is None, name
        assert chart.question.endswith("?") and chart.sentence.endswith("."), name
        assert not re.search(r"\b(nan|inf)\b", chart.sentence + text), name


@pytest.mark.parametrize("kind", KINDS)
def test_charts_are_valid_figures(kind):
    charts = drawn(real(kind))
    assert "scores" in charts
    assert ("range" in charts) == (kind != "no skill")
    assert_sound(charts)


def test_an_audit_with_everything_has_every_chart():
    assert set(drawn(real("odd names"))) == {*BY_FEATURE, *OTHERS, "proxy", "disparity"}


@pytest.mark.parametrize("lens", [{"epsilon": 0}, {"explainers": ("mdi",)}])
def test_charts_survive_few_members_and_an_explainer_that_abstains(lens):
    charts = drawn(real("two classes").with_lens(**lens))
    assert "scores" in charts
    assert_sound(charts)


def test_nothing_is_drawn_before_any_model_is_explained():
    findings = by_hand()
    none = ExplainedModels((), findings.evidence.models.raw[:0])
    empty = replace(findings.evidence, models=none, fresh=none, omissions=(), provisional=True)
    assert drawn(Findings(empty, findings.lens)) == {}


def test_names_never_reach_plotly_as_markup():
    for name, chart in drawn(real("odd names")).items():
        text = json.dumps(chart.figure)
        assert "<b>x</b>" not in text and "</script>" not in text, name
        if name in BY_FEATURE:
            assert {"&lt;b&gt;x&lt;/b&gt;", "a*b*c", "=1+1", "2019"} <= set(chart.figure["layout"]["yaxis"]["ticktext"])


@pytest.mark.parametrize("name", [name for name in BY_FEATURE if name not in ("cost", "splits")])
def test_of_200_features_the_first_are_shown_with_the_highlighted_one(name):
    findings = wide()
    last = findings.features[-1].name
    chart = BY_FEATURE[name](findings, highlight=last, most=8)
    labels = chart.figure["layout"]["yaxis"]["ticktext"]
    (row,) = [row for row, label in enumerate(labels) if f"item {last.split()[7]} " in label]
    assert len(set(labels)) == 8 and "8 of 200" in chart.sentence
    assert any(shape.get("y0") == row - 0.5 for shape in chart.figure["layout"]["shapes"])
