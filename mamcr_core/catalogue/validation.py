"""The captions of the findings on the user's model, and of the memo."""

from collections.abc import Sequence
from datetime import date

from mamcr_core.text import counted, listing

GROUPS, DRIFT, CALIBRATION, WEAK_SPOTS = "Protected groups", "Error over time", "Calibration", "Weak spots of its own"
LEANING, CURVES, TRAINING = "What it leans on", "Its curves", "Training against held-out score"
_NOT_FOUND = {
    GROUPS: "no sure difference between protected groups",
    DRIFT: "no sure rise in its error over time",
    CALIBRATION: "no fault in its calibration",
    WEAK_SPOTS: "no weak spot of its own",
    LEANING: "no column that it leans on unusually",
    CURVES: "no unusual curve",
    TRAINING: "no sure fall from its training score",
}
WAIT = "Comparing your model with the challengers"
TO_THE_MEMO = "The memo, the challengers' files and more"

MEMO_HELP = "The findings as a Word file to edit, with the tables, the date and hashes. It holds no rows."
SUMMARY, FINDINGS, PASSED = "Summary", "Findings, gravest first", "Checks that found nothing amiss"
METHOD, IDENTITY, OPINION = "How this was found", "What was examined", "Opinion"
HOW_IT_WAS_READ = "This is how we read your model."
YOUR_OPINION = "[For the author: your opinion, any conditions, your name and the date.]"
NO_OPINION = "This memo gives evidence. It holds no opinion, and does not show compliance with any law or rule."
ON_CHALLENGERS = (
    "The challengers are linear, additive or boosted models that we fitted and chose by cross-validation. Each was "
    "then fitted once more, and that very model is the one that is scored here and can be downloaded."
)
LISTS_ARE_AS_LONG = "Each selects as many rows as the first model in the table."
HASH_LABELS = {
    "model": "Model file",
    "predictions": "Its held-out predictions",
    "table": "Table file",
    "held_out": "Held-out file",
    "rows": "All rows, as read",
}


def question(target: str) -> str:
    return f"How well does your model predict {target}?"


def nothing_found(titles: Sequence[str]) -> str:
    """Words the checks that found nothing. It is empty where there is none."""
    return f"We found {listing([_NOT_FOUND[each] for each in titles], 8)}." if titles else ""


def memo_title(target: str, *, has_own: bool) -> str:
    return f"Validation of a model of {target}" if has_own else f"Audit of models of {target}"


def dated(day: date, version: str) -> str:
    return f"{day.day} {day:%B %Y} · made with MAMCR {version}".strip()


def model_line(kind: str, file: str | None) -> tuple[str, str]:
    return "Model", f"{kind}, from {file}" if file else kind


def data_line(name: str, rows: int, columns: int, given: int) -> tuple[str, str]:
    held_out = f", of which {given:,} are held out" if given else ""
    return "Data", f"{name}: {counted(columns, 'column')} and {counted(rows, 'row')}{held_out}"


def hash_line(what: str, digest: str) -> tuple[str, str]:
    return f"{HASH_LABELS[what]} (SHA-256)", digest
