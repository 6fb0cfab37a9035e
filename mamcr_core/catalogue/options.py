"""What an option's value must be, and why an option or a column cannot be used. Each help stands with its option."""

from collections.abc import Sequence

from mamcr_core.text import quoted, quoted_listing

OBJECT_OR_PATH, NAME_OR_POSITION = "an object or a path", "a name or a position"
ROW_OR_SWITCH = "a row's number, True or False"
NAMES, GROUPS_OF_NAMES = "a list of names", "a list of lists of names"
NAMES_BY_NAME = "a dict of lists of names"


def within(expected: str, low: int, high: int) -> str:
    return f"{expected} from {low:,} to {high:,}"


# Why an option cannot take effect. Each is a clause, which a refusal or `set_aside` completes.

NOTHING_PROTECTED = "no attribute is protected"
NO_LIBRARY = "none of the explainers has a library"
NO_SUCH_CLASS = "the target has no such class"
NO_CHANCE = "a chance lies between 0 and 1"


def fixed_by_preset(preset: str | None, value: str) -> str:
    return f"the {preset} preset sets it to {value}"


def explainer_absent(label: str) -> str:
    return f"{label} is not among the explainers"


def other_task(task: str) -> str:
    return f"it does not suit a {task} target"


def feature_gone(name: str) -> str:
    return f"{quoted(name)} is no longer a feature"


def other_files(names: Sequence[str]) -> str:
    return f"it does not apply to {quoted_listing(names)}" if names else "no file is read"


def set_aside(label: str, value: str, why: str) -> str:
    return f"{label}: your choice ({value}) is set aside, since {why}."
