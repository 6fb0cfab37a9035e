import json
from dataclasses import replace

import numpy as np
import pytest
from support.audits import ABOUT, by_hand, explained, real, record
from support.figures import named

from mamcr_core.catalogue.good_models import BEYOND_THE_SCALE
from mamcr_core.catalogue.record import GOOD_MODELS
from mamcr_core.findings.evidence import SplitRecord
from mamcr_core.questions.dispersion.charts import set_size_chart
from mamcr_core.questions.good_models.answer import good_models, in_words, passing, standing
from mamcr_core.questions.good_models.charts import score_histogram
from mamcr_core.questions.record.answer import settings


def test_the_histogram_counts_rejected_candidates_and_no_witness():
    chart = score_histogram(by_hand(rejected=(record("", 0.25), record("", 1))))
    assert (sum(named(chart, "Good")["y"]), sum(named(chart, "Not good")["y"])) == (11, 3)
    assert [shape["x0"] for shape in chart.figure["layout"]["shapes"]] == [0.8, 0.76, 0.5]
    count, caption = chart.said
    assert (count.models, count.sampled, caption) == (11, 14, BEYOND_THE_SCALE)


def test_the_floor_is_the_one_that_the_conclusions_give():
    findings = by_hand(splits=(SplitRecord(75, 25, 0.2902, 0.016, 0),))
    assert (f"{findings.threshold:.3f}", findings.threshold_as_shown) == ("0.276", 0.275)
    drawn = json.dumps(score_histogram(findings).figure)
    assert "Threshold 0.275" in drawn and "at 0.276 to" not in drawn


def test_a_model_that_is_ahead_by_luck_gives_up_nothing():
    findings = by_hand(models=explained([record("lucky", -0.14)], [(0.5, 0.5, 0)]))
    assert standing(findings, findings.evidence.models.records[0]).estimate.value == 0
    assert in_words(good_models(findings), str).gap.tolist() == [0]


def test_no_count_of_the_good_models_depends_on_the_explainers():
    every = real("odd names")
    for findings in (every, every.with_lens(explainers=every.explainers[1:])):
        stated = [score_histogram(findings).said[0], set_size_chart(findings).said[0]]
        listed = passing(findings, good_models(findings))
        counts = [*(fact.models for fact in stated), listed.models, listed.passing]
        assert {*counts, int(settings(findings)[GOOD_MODELS])} == {every.good_models}
        assert findings.members.sum() > every.good_models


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
