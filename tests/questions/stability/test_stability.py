import numpy as np
from numpy.testing import assert_allclose
from support.audits import by_hand, cost, explained, record, two_features
from support.figures import named, notes

from mamcr_core.catalogue.figures import NEED_WORDS
from mamcr_core.catalogue.stability import COST_SIDES
from mamcr_core.questions.stability.answer import by_explainer, changes_without_an_explainer, spread_sources
from mamcr_core.questions.stability.charts import split_chart, spread_chart
from mamcr_core.questions.stability.section import explainer_table


def test_splits_that_conflict_are_shown():
    records = [record(f"m{i}", 0, split=i % 2) for i in range(12)]
    models = explained(records, [(0.2, 0.8, 0), (0, 1, 0)] * 6)
    costs = (cost((0,), 0.05, split_gaps=(0.09, 0.01)), cost((1,), 0.3, split_gaps=(0.3, 0.3)))
    findings = by_hand(models=models, costs=costs, splits=by_hand().evidence.splits * 2)
    chart = split_chart(findings)
    over = chart.figure["data"][1]
    assert over["marker"] == named(chart, COST_SIDES[True])["marker"] and over["text"] == [" 6/6"] * 3
    assert list(zip(over["y"], over["x"], strict=True)) == [(0, 0), (0, 1), (1, 0)]
    assert [(fact.trial, fact.subject, fact.columns) for fact in chart.said[:2]] == [
        ("cost by split", ("low",), 2),
        ("use by split", ("low",), 3),
    ]
    assert notes(chart)[1:4] == ["2 of 2", "1 of 2", "–"] and notes(chart)[9:] == ["12 of 12", "6 of 12", "0 of 12"]
    assert [cell.partition("</span> ")[2] for cell in notes(chart)[5:8]] == [
        NEED_WORDS[n] for n in ("yes", "close", None)
    ]
    assert (spread_chart(findings).said[0].source, spread_chart(findings).said[0].subject) == ("split", ("high", "low"))
    assert named(spread_chart(findings), "Split")["x"] == [1, 1, None]
    assert split_chart(by_hand()) is None


def test_spread_is_put_down_to_its_source():
    low, high = [[1, 3], [1, 3]], [[3, 1], [3, 1]]
    assert_allclose(spread_sources(two_features([low, high] * 6, splits=2))[0], [0, 0, 1])
    assert_allclose(spread_sources(two_features([low, low, high, high] * 3, splits=2))[0], [1, 0, 0])
    assert_allclose(spread_sources(two_features([[[1, 3], [3, 1]]] * 12))[0], [0, 1, np.nan])


def test_a_verdict_that_rests_on_one_explainer_is_named():
    findings = two_features([[[0, 1], [1, 1]]] * 10, split_gaps=(0.0,))
    assert changes_without_an_explainer(findings) == {"a": {"shap": "minor"}, "b": {}}
    assert by_explainer(findings).subject == ("a",)
    assert explainer_table(findings).rows == [["a", NEED_WORDS["no"], "10 of 10", "0 of 10 without SHAP"]]
