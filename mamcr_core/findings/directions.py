"""To be deleted."""

from mamcr_core.catalogue.figures import change_words, outcome_words
from mamcr_core.findings.evidence import About


def outcome(about: About, output: int) -> str:
    return outcome_words(about.outcome(output))


def change(about: About, size: float) -> str:
    return change_words(about.outcome(), size)
