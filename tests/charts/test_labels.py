import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mamcr_core.catalogue.figures import NEED_WORDS, cost_label
from mamcr_core.charts.labels import LONGEST_LABEL, hover, short_names
from mamcr_core.charts.palette import CLASS_COLOURS, METHOD_COLOURS, NEED_COLOURS
from mamcr_core.explainers.registry import EXPLAINERS

PIECES = st.lists(st.sampled_from(["a", "b", "the same long phrase "]), min_size=1, max_size=7).map("".join)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(PIECES, unique=True, max_size=30))
def test_short_names_fit_and_differ(names):
    labels = short_names(names)
    assert len(set(labels)) == len(names)
    assert all(len(label) <= LONGEST_LABEL + len(" (99)") for label in labels)
    assert all(label == name for label, name in zip(labels, names, strict=True) if len(name) <= LONGEST_LABEL)


def test_names_that_differ_in_the_middle_keep_that_part():
    labels = short_names([f"amount that was spent on {item} in the last twelve months" for item in ("food", "rent")])
    assert "food" in labels[0] and "rent" in labels[1]


def test_hover_text_is_inert():
    assert hover("<i>a</i>", "b &amp; c") == "<b>&lt;i&gt;a&lt;/i&gt;</b><br>b &amp;amp; c"


def test_answers_on_need_and_methods_are_told_apart():
    assert len({NEED_COLOURS[need] for need in NEED_WORDS}) == len(NEED_WORDS)
    assert len({METHOD_COLOURS[name] for name in [*EXPLAINERS, "borda", "theta"]}) == len(EXPLAINERS) + 2
    assert METHOD_COLOURS["a further explainer"] not in METHOD_COLOURS.values()


def test_no_class_has_a_colour_of_need():
    assert not set(CLASS_COLOURS.values()) & set(NEED_COLOURS.values())


@pytest.mark.parametrize(
    ("cost", "label"), [(0.0497, "4.97%"), (0.05004, "5.004%"), (0.05, "5%"), (0.0301, "3%"), (-0.01, "none")]
)
def test_a_cost_shows_its_side_of_epsilon(cost, label):
    assert cost_label(cost, 0.05) == label
