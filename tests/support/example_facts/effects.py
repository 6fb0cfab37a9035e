from dataclasses import replace

from mamcr_core.facts.condition import Condition
from mamcr_core.facts.effects import Course, CurveSpan, Disputes, Effect, Place
from mamcr_core.facts.fact import Estimate, Outcome

LEAVING, PRICE = Outcome("leaving", "yes", is_yes=True), Outcome("price")


def at(value, level, observed=None):
    return Place((f"{value:,}",), (value,), level, 0.04, observed, is_number=True)


def label(*labels, level, share=0.5, observed=None, is_rest=False):
    return Place(labels, tuple(range(len(labels))), level, share, observed, is_rest=is_rest)


def effect(column, direction, *courses, outcome=LEAVING, size=(0.2, 0.08, 0.29), agreeing=58, **more):
    said = {"outcome": outcome, "direction": direction, "courses": courses, "agreeing": agreeing}
    return Effect(subject=(column,), estimate=Estimate(*size), models=58, **said, **more)


FALLS = effect("tenure", "falls", Course("along", (at(1, 0.5), at(72, 0.09)), False), size=(0.41, 0.21, 0.54))
CONTRACT = Course(
    "labels",
    (label("One year", "Two year", level=0.17, observed=0.07), label("Monthly", level=0.3, observed=0.43)),
    True,
)
BY_LABEL = effect("contract", "differs", CONTRACT, size=(0.13, 0.02, 0.29), agreeing=56, rows_differ=True)
DOSE = Course("along", (at(0, 0.2), at(40, 0.4)), True, Condition("kind", values=(0,), labels=("a",)))
OTHER_DOSE = Course("along", (at(0, 0.4), at(40, 0.2)), False, Condition("kind", values=(1,), labels=("b",)))
SHOPS = label("east", "west", "north", level=210_000, is_rest=True), label("coast", level=380_000, share=0.02)

EXAMPLES = [
    replace(FALLS, companions=("total charges",), blank=Place(("(blank)",), (None,), 0.62, 0.1)),
    BY_LABEL,
    effect("usage", "bends", Course("along", (at(2, 0.71), at(60, 0.51), at(100, 0.7)), False), can_be_reversed=True),
    effect("dose", "bends", Course("along", (at(1, 0.1), at(3, 0.3), at(5, 0.15), at(9, 0.28)), True)),
    effect("hour", "bends", Course("uneven", (at(4, 0.1), at(17, 0.3)), True)),
    effect("age", "falls", Course("along", (at(20, 0.3, 0.1), at(70, 0.1, 0.4)), False), rows_differ=True),
    effect(
        "smoker",
        "rises",
        Course("along", (label("no", level=0.004), label("yes", level=0.012)), True),
        size=(0.008, 0.005, 0.011),
    ),
    effect("site", "differs", Course("labels", SHOPS, True), outcome=PRICE, size=(170_000, 121_000, 204_000)),
    effect("sold", "differs", CONTRACT, outcome=Outcome("grade", "top"), part="weekday", size=(0.13, 0.1, 0.2)),
    effect("dose", "depends", DOSE, OTHER_DOSE),
    effect("contract", "disputed", CONTRACT, agreeing=40, opposed=16),
    effect("gender", "flat"),
    effect("noise", "unclear"),
    effect("tenure", "falls", Course("along", (at(1, None), at(72, None)), False)),
    effect("plan", "differs", Course("labels", (label("basic", level=None), label("plus", level=None)), True)),
    Disputes(subject=("contract",)),
    Disputes(dissented=("phone service",)),
    Disputes(),
    CurveSpan(subject=("sold",), estimate=Estimate(0.04, 0.01, 0.07), outcome=LEAVING, part="month"),
]
