from dataclasses import replace

import pytest
from support.audits import ABOUT, by_hand, two_features
from support.figures import named

from mamcr_core.findings.view import Findings
from mamcr_core.questions.checks.answer import coverage, facts
from mamcr_core.questions.checks.charts import coverage_chart, inclusion_chart
from mamcr_core.questions.checks.evidence import INCLUSION, Inclusion


def test_coverage_marks_the_misses():
    chart = coverage_chart(by_hand())
    assert named(chart, "Outside")["x"] == [0.9, 0.1]
    assert (chart.said[0].estimate.value, chart.said[0].expected) == pytest.approx((4 / 6, 10 / 12))


@pytest.mark.parametrize(("metric", "best"), [("accuracy", ("SHAP", 0.8)), ("log_loss", ("LOFO", 0.6))])
def test_inclusion_names_the_best_rival(metric, best):
    scores = {"lofo": (0.4, 0.8), "shap": (0.8, 0.8), "mamcr": (0.6, 0.8)}
    inclusion = Inclusion((1, 3), scores, dict.fromkeys(scores, (1, 0, 2)))
    chart = inclusion_chart(by_hand(about=replace(ABOUT, metric=metric), measured={INCLUSION.name: inclusion}))
    assert named(chart, "MAMCR")["y"] == [0.6, 0.8]
    (fact,) = chart.said
    assert (fact.estimate.value, *fact.rival) == pytest.approx((0.7, *best))


def test_coverage_marks_the_fresh_members_outside_the_sampled_range():
    checked = coverage(two_features([[[1, 3]] * 2, [[3, 1]] * 2] * 5, fresh=[[[1, 1]] * 2, [[9, 1]] * 2]))
    assert checked.missed.tolist() == [[False, False], [True, True]]
    assert (checked.covered, checked.expected) == (0.5, 9 / 11)


def test_listing_the_facts_never_asks_for_the_inclusion_curves():
    known, asked = by_hand(), []
    assert [fact.kind for fact in facts(Findings(known.whole, known.lens, asked.append))] == ["range_check"]
    assert asked == []
