from dataclasses import replace

import numpy as np
import pytest
from support.audits import ABOUT, by_hand, explained, record
from support.figures import named

from mamcr_core.findings.evidence import SplitRecord
from mamcr_core.questions.good_models.charts import score_histogram


def test_the_histogram_counts_rejected_candidates_and_no_witness():
    chart = score_histogram(by_hand(rejected=(record("", 0.25), record("", 1))))
    assert (sum(named(chart, "Good")["y"]), sum(named(chart, "Not good")["y"])) == (11, 3)
    assert [shape["x0"] for shape in chart.figure["layout"]["shapes"]] == [0.8, 0.76, 0.5]
    assert "1 model beyond the scale" in chart.sentence


@pytest.mark.parametrize(("metric", "sign"), [("accuracy", 1), ("log_loss", -1)])
def test_with_several_splits_good_models_lie_on_the_good_side(metric, sign):
    # By raw score, the good model of the hard split is behind the poor model of the easy one.
    references = (0.6, 0.9)[::sign]
    records = [
        replace(record(name, gap, split=split), score=references[split] * (1 - sign * gap))
        for name, gap, split in (("edge", 0.05, 0), ("poor", 0.051, 1))
    ]
    findings = by_hand(
        about=replace(ABOUT, metric=metric),
        splits=tuple(SplitRecord(75, 25, score, 0.01, 0.75 - sign * 0.3) for score in references),
        models=explained(records, [(0.5, 0.5, 0)] * 2),
        costs=(),
    )
    chart = score_histogram(findings)
    good, poor = (np.dot(named(chart, name)["x"], named(chart, name)["y"]) for name in ("Good", "Not good"))
    assert sign * good > sign * findings.threshold > sign * poor
