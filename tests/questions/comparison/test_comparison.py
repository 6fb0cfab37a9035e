from pathlib import Path

import pytest
from support.audits import by_hand
from support.planted import mixed, oddly_named
from support.problems import quick_audit

from mamcr_core import load
from mamcr_core.document.blocks import Prose
from mamcr_core.questions.comparison.answer import differences
from mamcr_core.questions.comparison.charts import comparison_chart
from mamcr_core.questions.comparison.section import side_by_side
from mamcr_core.questions.question import Focus


def test_a_comparison_puts_changed_verdicts_first():
    chart = comparison_chart(by_hand(), by_hand(features=("low", "high", "new")).with_lens(materiality=0.5))
    assert chart.figure["layout"]["yaxis"]["ticktext"] == ["low", "nil", "new", "high"]
    assert chart.sentence == "The finding changed for 1 of 2 features in common (2 more in one audit only)."


def test_the_table_puts_changed_verdicts_first():
    result = quick_audit(oddly_named(), "y", models=30, epsilon=0.07)
    table = result.compare(quick_audit(oddly_named(), "y", models=30, epsilon=0.07, ignore=["noise"]))
    assert table.changed.is_monotonic_decreasing
    assert table.set_index("feature").loc["noise", ["changed", "second_verdict"]].tolist() == [True, "not audited"]
    assert not result.compare(result).changed.any()


@pytest.mark.parametrize(
    ("change", "label", "values"),
    [
        ({"models": 13}, "Good models to sample", ("12", "13")),
        ({"skater_method": "prediction-variance"}, "Skater's method", ("model-scoring", "prediction-variance")),
        ({"groups": [["size", "noise"]]}, "Groups of features", ("automatic", "size, noise")),
        ({"max_epsilon": 0.2}, "Widest ε", ("0.1", "0.2")),
        ({"missing": ["-"]}, "Further spellings of missing", ("none", "-")),
    ],
)
def test_every_option_that_differs_is_named(change, label, values):
    first, second = (quick_audit(mixed(), "y", **{"models": 12, "splits": 1} | more).findings for more in ({}, change))
    assert differences(first, second) == {label: values}


def test_what_an_earlier_release_did_not_record_is_not_called_the_same():
    old = load(Path(__file__).parents[2] / "fixtures/version-1.mamcr").findings
    said = " ".join(" ".join(block.sentences) for block in side_by_side(old, old, Focus()) if isinstance(block, Prose))
    assert "same data and settings" not in said and "Good models to sample" in said
