"""The table of challengers, and what a downloaded model scores."""

from collections.abc import Sequence

from mamcr_core.catalogue.figures import NO_COST, UNKNOWN
from mamcr_core.catalogue.one_row import prediction_name
from mamcr_core.catalogue.wording import joined, sentence
from mamcr_core.facts.challengers import Challenger, Figures, FileScore, Goodness, JudgingRows, Role
from mamcr_core.facts.fact import Cost, Nouns, Outcome
from mamcr_core.text import amount, capitalised, counted, listing, lower_first, percent, percent_beside

HEADING, FITTING = "Challengers", "Fitting the challengers"
TABLE, BEHIND = "How do the models compare on the same rows?", "Behind our best"
TAKE_ONE, PICK_ONE, ITS_ROWS = "Take a challenger with you", "Challenger", "Its test rows"
ITS_ROWS_HELP = "The rows behind these figures: their numbers, their outcomes and this model's predictions."
ONE_FOLD = "The file is the model of one fold. Its own score needs the table's rows."
ABOUT_BANDS = "Each model sorts the rows by its own predictions, from the lowest band to the highest."
GOODNESS: dict[Goodness, str] = {"good": "yes", "likely": "probably", "unsure": "not on these rows", "not good": "no"}
ROLES: dict[Role, str] = {
    "own": "your model",
    "best": "our best",
    "simplest": "the simplest",
    "monotone": "the monotone one",
    "unprotected": "without protected columns",
    "fairer": "the fairer one",
}
_SUBJECTS: dict[Role, str] = {
    "own": "Your model",
    "best": "Our best model",
    "simplest": "The simplest challenger",
    "monotone": "The monotone challenger",
    "unprotected": "The challenger without protected columns",
    "fairer": "The fairer challenger",
}


def figure(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:.4f}"


def loss_heading(*, has_classes: bool) -> str:
    return "Log loss" if has_classes else "Typical error (RMSE)"


def loss_cell(figures: Figures) -> str:
    return amount(figures.loss, 5) if figures.auc is None else figure(figures.loss)


def model_cell(fact: Challenger) -> str:
    return f"{capitalised(ROLES[fact.role])} ({lower_first(fact.model_class)})"


def columns_cell(fact: Challenger) -> str:
    return UNKNOWN if fact.columns is None else str(len(fact.columns))


def cases_heading(nouns: Nouns) -> str:
    return f"{capitalised(nouns.cases)} among the {nouns.selected}"


def cases_cell(fact: Challenger) -> str:
    more = f" ({fact.more_cases:+,})".replace("-", "−") if fact.more_cases else ""
    return f"{fact.figures.cases:,} of {fact.figures.selected:,}{more}"


def gap_words(gap: Cost) -> str:
    """Words a gap that may be a lead, with its interval, such as "−4.5% (−19% to 10%)"."""
    if abs(gap.value) < NO_COST and gap.high - gap.low < NO_COST:
        return UNKNOWN
    ends = (percent_beside(each, gap.epsilon).replace("-", "−") for each in (gap.value, gap.low, gap.high))
    return "{} ({} to {})".format(*ends)


def gap_cell(fact: Challenger) -> str:
    return gap_words(fact.estimate)


def key(epsilon: float, lines: Sequence[Challenger]) -> str:
    """Explains the columns of a table with these lines."""
    using = [each for each in lines if each.uses]
    simplest = next((each.columns for each in lines if each.role == "simplest"), None)
    return joined(
        f"“Behind” is a share of our best model's gain, and a good model is at most {percent(epsilon)} behind.",
        "The ratio is the lower rate over the higher, where protected groups differ most."
        if lines[0].ratio is not None
        else None,
        f"The simplest has {listing(simplest, 8)}." if simplest else None,
        "In the monotone one, each number acts in only one direction."
        if any(each.role == "monotone" for each in lines)
        else None,
        f"Protected columns are used by {listing([ROLES[each.role] for each in using])}." if using else None,
        *(protected_use(each) for each in lines if each.trained_with),
    )


def protected_use(fact: Challenger) -> str:
    """Says which protected attributes a model reads, or read only in training."""
    if fact.trained_with:
        return f"{_SUBJECTS[fact.role]} used {listing(fact.trained_with)} in training, but not to predict."
    return f"{_SUBJECTS[fact.role]} uses {listing(fact.uses)}." if fact.uses else ""


def band_headings(role: Role) -> tuple[str, str, str]:
    return f"{capitalised(ROLES[role])}: rows", "Predicted", "Observed"


def calibration_table(outcome: Outcome) -> str:
    return f"How well does {prediction_name(outcome)} match the outcome?"


def _scores(figures: Figures) -> str:
    if figures.auc is None:
        return f"a typical error (RMSE) of {loss_cell(figures)}"
    return f"an AUC of {figure(figures.auc)} and a log loss of {loss_cell(figures)}"


@sentence.register
def _judging_rows(fact: JudgingRows) -> str:
    rows = f"your {fact.rows:,} held-out rows" if fact.is_given else f"one fold of {counted(fact.rows, 'row')}"
    cases = "" if fact.cases is None else f", with {fact.cases:,} {fact.nouns.cases}"
    return joined(
        f"These figures are from {rows}{cases}.",
        "No challenger was trained on them, but they helped to choose the challengers."
        if fact.helped_to_choose
        else "No challenger was trained or chosen on them.",
    )


@sentence.register
def _challenger(fact: Challenger) -> str:
    size = "" if fact.columns is None else f", with {counted(len(fact.columns), 'column')},"
    found, more = None, fact.more_cases
    if more is not None:
        count = f"{abs(more):,} {'more' if more > 0 else 'fewer'} than" if more else "as many as"
        found = f"Of the {fact.nouns.cases}, it finds {count} {'yours' if fact.has_own else 'our best'}."
    verdicts = {
        "unsure": "It is not good on these rows, but that could be luck.",
        "not good": "It is not a good model.",
    }
    return joined(
        f"{_SUBJECTS[fact.role]}{size} has {_scores(fact.figures)}.",
        found,
        verdicts.get(fact.goodness),
        protected_use(fact),
    )


@sentence.register
def _file_score(fact: FileScore) -> str:
    rows = f"your {fact.rows:,} held-out rows" if fact.is_given else f"the {counted(fact.rows, 'row')} of its own fold"
    return joined(
        f"This file has {_scores(fact.figures)} on {rows}, which it never saw.",
        "It was trained on some of the held-out rows that you gave, so do not test it on those."
        if fact.saw_given
        else None,
    )
