import numpy as np
from numpy.testing import assert_allclose
from support.audits import by_hand, explained, record, two_features
from support.figures import named

from mamcr_core.questions.stability.answer import changes_without_an_explainer, spread_sources
from mamcr_core.questions.stability.charts import split_chart, spread_chart


def test_splits_that_conflict_are_shown():
    records = [record(f"m{i}", 0, split=i % 2) for i in range(12)]
    models = explained(records, [(0.2, 0.8, 0), (0, 1, 0)] * 6)
    findings = by_hand(models=models, costs=(), splits=by_hand().evidence.splits * 2)
    minor = named(split_chart(findings), "used by few")
    assert list(zip(minor["y"], minor["x"], strict=True)) == [(1, 1), (2, 0), (2, 1)]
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
