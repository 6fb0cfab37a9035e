import pytest
from support.audits import by_hand
from support.figures import named, notes

from mamcr_core.questions.dispersion.charts import dispersion_chart, set_size_chart


def test_epsilon_charts_mark_the_noise_the_break_even_and_epsilon():
    chart = dispersion_chart(by_hand())
    noise, now = chart.figure["layout"]["shapes"]
    assert (noise["x1"], now["x0"], named(chart, "Cost to drop it")["x"]) == (0.02, 0.05, [0.03])
    assert notes(chart)[1:] == ["0% to 95%", "5% to 100%", "0% to 0%"]
    counts = set_size_chart(by_hand()).figure["data"][0]["y"]
    assert (counts[0], counts[10], counts[-1]) == (1, 11, 12)
    assert [(fact.epsilon, fact.models, fact.sampled) for fact in set_size_chart(by_hand()).said[:2]] == [
        (0.05, 11, 12),
        (0.1, 12, 12),
    ]


def test_the_range_that_widens_most_is_stated():
    widening = dispersion_chart(by_hand()).said[0]
    assert widening.subject in (("low",), ("high",)) and widening.start.lower == widening.start.upper
    assert widening.estimate.value == pytest.approx(0.95) and widening.end.epsilon == 0.1
