"""What a model says of itself once it has left the audit: its columns, its ONNX file and its printed scorecard."""

from collections.abc import Mapping

from mamcr_core.text import number_label, percent

MONTHS = "January February March April May June July August September October November December"
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
LABEL_SCORES = ("the label's own score", "the label's score from other columns")
ONNX_INPUTS = (
    "There is one input for each column. Labels are text, with '' for a blank. Numbers are doubles, with NaN for a "
    "blank. A date is days since 1970, and a time of day is hours."
)


def other_values(feature: str) -> str:
    return f"{feature} is another value"


def model(name: str, target: str, columns: int) -> str:
    return f"Model {name} of {target}, from {columns} columns"


# The printed scorecard

HOW_TO_ADD = "Add the line that fits from each box. For a number between two lines, take points in between."


def card_title(target: str, model: str, table: str) -> str:
    return f"Scorecard for {target}: model {model} of {table}"


def points_for(label: str) -> str:
    return f"Points for “{label}”"


def start_with(points: str) -> str:
    return f"Start with {points}."


def compare_classes(doubling: int) -> str:
    return f"Add up each class's points. A lead of {doubling} makes a class twice as likely."


def total_is_the_value(target: str) -> str:
    return f"The total is the predicted {target}."


def total_is_a_chance(target: str, label: str, totals: Mapping[float, float]) -> str:
    scale = ", ".join(f"{total:z.0f} is {chance:.0%}" for chance, total in totals.items())
    return f"The total gives the chance that {target} is “{label}”: {scale}."


def select_from_chance(outcome: str, chance: float) -> str:
    return f"Select for {outcome} from a chance of {percent(chance)}."


def select_at_total(outcome: str, points: str, *, upwards: bool) -> str:
    return f"Select for {outcome} at a total of {points} or {'more' if upwards else 'less'}."


def line(when: str, value: str) -> str:
    """Words a line of the card from the `when` and `value` of the scorecard's table."""
    usual = {"is": value, "is blank": f"blank, or {value}" if value else "blank", "is anything else": "anything else"}
    return usual.get(when, f"also, if it {when} {value}")


def beyond_the_lines(step: float, *, is_date: bool, below: bool) -> str:
    return f"each {number_label(step)}{' days' if is_date else ''} {'below the first' if below else 'above the last'}"
