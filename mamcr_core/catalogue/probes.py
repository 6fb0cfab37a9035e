"""The tests that try to break the best model's score, each with its one question."""

from mamcr_core.catalogue.reliance import score_words
from mamcr_core.catalogue.wording import joined, sentence
from mamcr_core.facts.probes import ProbedScore, ProbeKind
from mamcr_core.text import listing

PROBING = "Trying to break the score"
# The buttons for the harder test, and for the usual one.
ANSWERS: dict[ProbeKind, tuple[str, str]] = {
    "near-copies": ("Yes, new cases", "No, the same cases"),
    "order": ("Yes, new stretches", "No, rows in between"),
    "label": ("Yes, new ones", "No, the same ones"),
    "later": ("Yes, the future", "No, the same period"),
    "given away": ("No, leave out", "Yes, known before"),
}


@sentence.register
def _probed_score(fact: ProbedScore) -> str:
    names, is_one = listing(fact.subject, 8), len(fact.subject) == 1
    them = "it" if is_one else "them"
    usual, probed = (score_words(fact.metric, fact.label, each) for each in fact.scores)
    along = f"along {names}" if names else "down the file"
    cause, easy, hard, question = {
        "near-copies": (
            "Many rows nearly copy each other.",
            "where it has seen a near-copy",
            "On new cases",
            "Will you predict for new cases?",
        ),
        "order": (
            f"Neighbouring rows {along} are alike.",
            "between rows that it has seen",
            "On new stretches of rows",
            "Will you predict for new stretches?",
        ),
        "label": (
            f"Rows with the same {names} are alike.",
            f"where it knows the {names}",
            "For new ones",
            f"Will you predict for a new {names}?",
        ),
        "later": (
            "",
            f"within the known span of {names}",
            "On what comes later",
            "Will you predict the future?",
        ),
        "given away": (
            f"{names} may give the outcome away.",
            f"with {them}",
            f"Without {them}",
            f"{'Is it' if is_one else 'Are they'} known before the outcome?",
        ),
    }[fact.probe]
    if fact.probe == "given away":
        assumed = f"For now we leave {them} out." if fact.is_applied else f"For now we use {them}."
    else:
        assumed = "For now we assume so." if fact.is_applied else "For now we assume not."
    scores = f"The best model {usual[0]} {easy}. {hard}, it {probed[1]}."
    return joined(cause, scores, question, None if fact.is_applied is None else assumed)
