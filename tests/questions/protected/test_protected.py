import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, false_negative_rate, false_positive_rate, selection_rate
from support.audits import by_hand
from support.figures import named, notes
from support.planted import labels, mixed
from support.problems import quick_audit

from mamcr_core import InputError
from mamcr_core.questions.good_models.downloads import held_out_predictions
from mamcr_core.questions.protected.answer import NOT_FAIRNESS, attributes, without_all
from mamcr_core.questions.protected.charts import disparity_chart, proxy_chart
from mamcr_core.questions.protected.evidence import PROTECTED, GroupRates, Protected


@pytest.fixture(scope="module")
def frame():
    """The outcome depends on the district, which stands in for the group."""
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=5000)
    district, skill, noise = rng.normal(size=(3, 5000))
    district += 2 * group
    outcome = labels(1.5 * (district - 1) + skill, rng)
    return pd.DataFrame(
        {"group": np.array(["A", "B"])[group], "district": district, "skill": skill, "noise": noise, "y": outcome}
    )


@pytest.fixture(scope="module")
def result(frame):
    return quick_audit(frame, "y", protected=["group"], models=20)


def test_the_attribute_costs_nothing_yet_its_proxy_keeps_the_difference(result):
    cost = without_all(result.findings)
    (attribute,) = attributes(result.findings)
    assert cost.needed == "no" and cost.break_even_low <= 0.001 and abs(cost.break_even) < 0.005
    assert attribute.proxies[0] == ("district", pytest.approx(0.921, abs=0.02))  # Φ(2 / √2)
    assert attribute.proxies[-1][1] == pytest.approx(0.5, abs=0.05)
    table = result.protected.set_index(["measure", "may_use_protected"])
    assert table.loc["selection rate", False]["median"] > 0.45
    said = result.summary["protected"]
    assert said[0].startswith("There is a good model without group")
    assert said[-1] == NOT_FAIRNESS


def test_rates_equal_fairlearns_metric_frame_on_the_downloaded_predictions(frame, result):
    predictions = held_out_predictions(result.problem, result.evidence, result.evidence.models.records[0])
    assert (frame.y[predictions.row - 1].to_numpy() == predictions.actual.astype(int)).all()
    expected = MetricFrame(
        metrics={f.__name__: f for f in (selection_rate, false_positive_rate, false_negative_rate)},
        y_true=predictions.actual.astype(int),
        y_pred=predictions.predicted.astype(int),
        sensitive_features=frame.group[predictions.row - 1].to_numpy(),
    ).by_group
    assert np.array(PROTECTED.of(result.evidence)[0].models[0].rates) == pytest.approx(expected.to_numpy().T)


def test_good_models_can_be_filtered(result):
    found = result.good_models(without=["group"], within=0.01)
    assert found.without.tolist() == ["group"]


@pytest.mark.parametrize("task", ["multiclass", "regression"])
def test_several_attributes_and_a_numeric_one_on_other_tasks(task):
    found = quick_audit(mixed(task), "y", protected=["colour", "weight"], models=20, splits=None)
    assert [
        len(attribute.groups) for attribute in sorted(PROTECTED.of(found.evidence), key=lambda a: len(a.groups))
    ] == [
        3,
        4,
    ]
    costs = found.ranges.set_index("feature").break_even
    assert without_all(found.findings).break_even > max(costs.colour, costs.weight) > 0
    assert set(found.protected.attribute) == {"colour", "weight"}


def test_an_attribute_that_was_left_out_is_named():
    with pytest.raises(InputError, match="'colour' cannot be used: it was left out"):
        quick_audit(mixed(), "y", protected=["colour"], ignore=["colour"])


def test_protected_charts_compare_models_with_and_without():
    models = tuple(
        GroupRates(may_use, gap, True, (rates,))
        for may_use, gap, rates in [
            (True, 0, (0.6, 0.2)),
            (True, 0, (0.5, 0.3)),
            (True, 0.09, (1, 0)),
            (False, 0, (0.4, 0.3)),
        ]
    )
    findings = by_hand(
        measured=PROTECTED.holding((Protected(0, ("a", "b"), ("selection rate",), models, 0.8, ((1, 0.75), (2, 0.5))),))
    )
    chart = disparity_chart(findings, "low")
    allowed, dropped = named(chart, "May use the protected columns"), named(chart, "Without them")
    assert (allowed["base"], allowed["x"], dropped["base"], dropped["x"]) == ([20], [20], [10], [0])
    assert notes(proxy_chart(findings, "low"))[1:] == ["0.80", "0.75", "0.50"]
    assert proxy_chart(findings, "high") is None
