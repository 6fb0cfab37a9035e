from functools import cache
from pathlib import Path

import pytest
from support.audits import by_hand, cost, explained, record
from support.figures import notes
from support.planted import mixed
from support.problems import quick_audit

from mamcr_core import Audit, load
from mamcr_core.catalogue.figures import NEED_WORDS
from mamcr_core.facts.fact import Status
from mamcr_core.questions.comparison.answer import differences
from mamcr_core.questions.comparison.charts import comparison_chart
from mamcr_core.questions.comparison.section import feature_table, side_by_side
from mamcr_core.questions.question import Focus


@cache
def small(**changes):
    return quick_audit(mixed(), "y", **{"models": 12, "explainers": ["skater"]} | changes).findings


def test_a_comparison_puts_changed_answers_on_need_first():
    first = by_hand(costs=(cost((0,), 0.01), cost((1,), 0.03), cost((2,), 0)))
    second = by_hand(features=("low", "high", "new"), costs=(cost((0,), 0.2), cost((1,), 0.03)))
    chart = comparison_chart(first, second)
    assert chart.figure["layout"]["yaxis"]["ticktext"] == ["low", "high", "nil", "new"]
    (change,) = chart.said
    assert (change.subject, change.shared, change.tested, change.unmatched) == (("low",), 2, 2, 2)


def test_the_largest_move_of_a_median_is_stated():
    moved = by_hand(models=explained([record(f"m{i}", 0) for i in range(10)], [(0.2, 0.4, 0.4)] * 10))
    move = comparison_chart(by_hand(), moved).said[1]
    assert move.subject == ("nil",) and move.medians == pytest.approx((0, 0.4))


def test_with_few_good_models_a_column_that_is_not_needed_reads_so():
    few = by_hand(0.01, costs=(cost((2,), 0, reach=0.001),))
    nil = few.features[-1]
    assert (nil.needed, nil.verdict) == ("no", "unclear")
    cells = [*notes(comparison_chart(few, few)), *(cell for row in feature_table(few, few).rows for cell in row)]
    assert sum(NEED_WORDS["no"] in cell for cell in cells) == 4
    assert not any(NEED_WORDS["close"] in cell for cell in cells)


def test_the_frame_puts_changed_verdicts_first():
    result, other = (Audit.of(each.whole, each.lens) for each in (by_hand(), by_hand(features=("low", "high", "new"))))
    table = result.compare(other)
    assert table.changed.tolist() == [True, True, False, False]
    assert table.set_index("feature").loc["nil", ["changed", "second_verdict"]].tolist() == [True, "not audited"]
    assert not result.compare(result).changed.any()


@pytest.mark.parametrize(
    ("change", "label", "values"),
    [
        ({"models": 13}, "Good models to sample", ("12", "13")),
        ({"skater_method": "prediction-variance"}, "Skater's method", ("model-scoring", "prediction-variance")),
        ({"groups": (("size", "noise"),)}, "Groups of features", ("automatic", "size, noise")),
        ({"max_epsilon": 0.2}, "Widest ε", ("0.1", "0.2")),
        ({"missing": ("-",)}, "Further spellings of missing", ("none", "-")),
    ],
)
def test_every_option_that_differs_is_named(change, label, values):
    assert differences(small(), small(**change)) == {label: values}


def test_what_an_audit_does_not_hold_is_not_called_the_same():
    old = load(Path(__file__).parents[2] / "fixtures/version-1.mamcr").findings
    (same,) = list(side_by_side(old, old, Focus()))[-1].said
    assert same.status == Status.NOT_FOUND and "Good models to sample" in same.unknown
