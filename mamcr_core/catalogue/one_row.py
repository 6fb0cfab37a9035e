"""Whom the good models select, why they select one row, and what would turn that decision."""

from mamcr_core.catalogue.figures import change_words, good_models, outcome_words
from mamcr_core.catalogue.wording import joined, sentence
from mamcr_core.facts.fact import Outcome
from mamcr_core.facts.one_row import (
    CasesCaught,
    Cell,
    DisputedRows,
    ModelsAsked,
    OwnList,
    Refusals,
    RowAgainst,
    RowReasons,
    SelectionRule,
    SharedList,
    SmallestChange,
    Vote,
)
from mamcr_core.facts.thresholds import MOST_STEPS_OF_A_CHANGE
from mamcr_core.text import amount, counted, listing, percent

HEADING, MENU_TITLE = "Who is selected", "List and one row"
TITLE = "Who is selected, and why?", "Models that score alike overall can still select different people or cases."
COMPARING, ASKING = "Comparing the good models' lists", "Asking the good models"

# The rule
SELECT_FOR, OUTCOME_TO_SELECT = "Select rows for", "The outcome to select"
FAVOURABLE = "Which outcome would a person want?"
ABOUT_FAVOURABLE = "Groups can then be called worse off. The list stays as it is."
RATE, CUTOFF_CHANCE, CUTOFF_VALUE = "Share to select (0 to 1)", "Or a cut-off (a chance, 0 to 1)", "Or a cut-off"

# The list
LIST_CHART = "How much of the list do the good models share?"
PARTS = {"some": "On some lists", "every": "On every list", "none": "On no list"}
GRID_HEADINGS = {
    "row": "Row",
    "share": "Good models that select it",
    "own": "Your model",
    "rank": "Rank",
    "score": "Score",
}
NEW_GRID, NEW_RATE = "The new rows, by rank", "Share of these rows to select (0 to 1)"
AT_THE_CUTOFFS = "Left empty, each model keeps its cut-off."
ADVERSE, DOWNLOAD_ADVERSE = "Adverse reasons for every refused row", "Download the adverse reasons as CSV"
LIST_GRID, DOWNLOAD_LIST = "Rows of the list", "Download the whole list as CSV"
NEW_FILE, DROP_NEW_FILE = "Decide on the rows of a new file", "A file with the table's columns. It needs no target."
NO_NEW_LIST, DOWNLOAD_NEW_LIST = "No list was made", "Download its list as CSV"
NEEDS_ROWS = "The names and single rows need the table's rows, and this audit was saved without them."

# One row
ID_OR_NUMBER = "Its id, or “row” and its number"
ABOUT_ROW_NUMBERS = "Rows are counted from 1 in your table, without its header and blank rows."
BACK_TO_THE_TABLE = "Back to the table's rows"
ROWS_OF_THE_ID, TYPE_A_ROW = "The rows with this id", "Type a new row, starting from this one"
REASONS_CHART, DOWNLOAD_REASONS = "Which of its values move the prediction?", "Download each model's values as CSV"
ABOUT_SHAP_AND_LIME = (
    "SHAP takes the distance from an average prediction, and shares it out among the row's values. It sets the order. "
    "LIME is a second view. It compares made-up rows that have a similar value with those that do not."
)
RULES_TABLE = "Which rule decides this row, in each good rule list?"
CHANGE_HEADING = "What would turn the decision?"
CAN_CHANGE = "Which columns can a person change? Dates and protected ones never do."
NAME_WHAT_CAN_CHANGE = "Pick the columns that can change, and we look for up to three ways."
HOW, ENDS = "How it can change", ("From", "To")
WAYS = {
    "any": "In any way",
    "up": "Only up",
    "down": "Only down",
    "range": "Within a range",
    "labels": "To some labels",
}
NOT_CAUSES = "This describes the models, not causes."


def about_the_grid(most: int) -> str:
    return f"Up to {most} rows, the most disputed first. Click one to look at it."


def about_the_new_grid(most: int) -> str:
    return f"Up to {most} rows, by rank. Click one to see its reasons below."


def row_of_the_file(number: int, file: str) -> str:
    return f"row {number:,} of {file}"


def rows_with_the_id(count: int) -> str:
    return f"{count:,} rows have this id"


def vote_chart(row: str) -> str:
    return f"What do the good models predict for {row}?"


def reasons_axis(outcome: Outcome) -> str:
    return "← lowers · raises → (points)" if outcome.is_chance else "← lowers · raises →"


def from_to(low: str, high: str) -> str:
    return f"From {low} to {high}"


def prediction_name(outcome: Outcome) -> str:
    """Words what a model predicts, such as "the chance of leaving" or "the predicted price"."""
    return outcome_words(outcome) if outcome.is_chance else f"the predicted {outcome.target}"


def prediction_label(outcome: Outcome, predicted: float) -> str:
    """Words one prediction, as a percentage or in the target's units."""
    return percent(predicted) if outcome.is_chance else amount(predicted, 4)


def shift_label(outcome: Outcome, size: float) -> str:
    """Words how far a value moves a prediction, with its sign."""
    return f"{'−' if size < 0 else '+'}{change_words(outcome, abs(size))}"


def cell_label(cell: Cell) -> str:
    """Words a value without quotes, for a chart's axis."""
    return "blank" if cell.text is None else cell.text


def _value(cell: Cell) -> str:
    return f"“{cell.text}”" if cell.is_label else cell_label(cell)


def _rows_are(count: float) -> str:
    return "No row is" if not count else "1 row is" if count == 1 else f"{count:,.0f} rows are"


@sentence.register
def _selection_rule(fact: SelectionRule) -> str:
    at = "" if fact.cutoff is None else f" at a cut-off of {prediction_label(fact.outcome, fact.cutoff)}"
    as_many = f"That is as many as {'your' if fact.has_own else 'the best'} model selects{at}."
    usual = "That is how many really have that outcome." if fact.outcome.is_chance else "You can set another share."
    return joined(
        f"Every model ranks the rows by {prediction_name(fact.outcome)}, and selects the "
        f"{'top' if fact.picks_highest else 'bottom'} {percent(fact.estimate.value)}.",
        {"share": usual, "rate": "You asked for that share.", "cutoff": as_many, "own": as_many}[fact.source],
    )


@sentence.register
def _models_asked(fact: ModelsAsked) -> str:
    return f"These decisions come from {good_models(fact.models or 0, fact.good_models)}."


@sentence.register
def _shared_list(fact: SharedList) -> str:
    rows = f"{counted(fact.rows, 'row')} drawn at random" if fact.is_sample else counted(fact.rows, "row")
    return joined(
        f"{_rows_are(fact.estimate.value)} on every good model's list.",
        f"A typical list holds {fact.length:,} of the {rows}.",
        f"{_rows_are(fact.on_none)} on no list." if fact.on_none else None,
        "Rows with equal scores go together, so a list can hold more or less than its share."
        if fact.has_ties
        else None,
    )


@sentence.register
def _disputed_rows(fact: DisputedRows) -> str:
    if not fact.estimate.value:
        return "The good models all select the same rows."
    typically = f"differ on {counted(fact.swapped, 'name')} of a list" if fact.swapped else "have the same list"
    return (
        f"For {counted(round(fact.estimate.value), 'row')}, the decision depends on which good model you pick. "
        f"Two equally good models typically {typically}."
    )


@sentence.register
def _cases_caught(fact: CasesCaught) -> str:
    caught = fact.estimate
    return joined(
        f"A list catches about {caught.value:,.0f} of the {fact.cases:,} true cases.",
        f"Four lists in five catch between {caught.low:,.0f} and {caught.high:,.0f}."
        if caught.low < caught.high
        else None,
        None if fact.own is None else f"Your model's list catches about {fact.own:,}.",
        "Each model was judged on rows that it never saw.",
    )


@sentence.register
def _own_list(fact: OwnList) -> str:
    def of_those(count: int) -> str:
        return f"{count:,} {'is' if count == 1 else 'are'}" if count else "none is"

    return joined(
        f"Your model selects {counted(round(fact.estimate.value), 'row')}.",
        f"Of those, {of_those(fact.on_every)} on every good model's list.",
        f"It is alone in selecting {fact.on_none:,}." if fact.on_none else None,
    )


@sentence.register
def _vote(fact: Vote) -> str:
    some = f"{fact.selecting or 'none'} of the {counted(fact.models, 'model')} that we could ask"
    low, high = (prediction_label(fact.outcome, end) for end in (fact.estimate.low, fact.estimate.high))
    own = None if fact.own is None else prediction_label(fact.outcome, fact.own)
    return joined(
        f"It is selected by {good_models(fact.selecting, fact.models) if fact.is_every_model else some}.",
        f"They put {prediction_name(fact.outcome)} {f'at {low}' if low == high else f'between {low} and {high}'}.",
        own and f"Your model says {own}, and {'selects' if fact.own_selects else 'does not select'} it.",
        f"The true outcome is {_value(fact.truth)}." if fact.truth else None,
    )


@sentence.register
def _row_reasons(fact: RowReasons) -> str:
    if not fact.reasons:
        return "We found no reason for this row that nine good models in ten share."
    by_way: dict[str, list[str]] = {}
    for cell, size in fact.reasons:
        reason = f"{cell.column} is {_value(cell)} ({shift_label(fact.outcome, size)})"
        by_way.setdefault("higher" if size > 0 else "lower", []).append(reason)
    openings = f"In {'your model' if fact.is_own else 'the good models'}, {prediction_name(fact.outcome)} is", "It is"
    agreed = f"At least nine in ten of them agree on {'each of these' if len(fact.reasons) > 1 else 'that'}."
    return joined(
        *(f"{start} {way} because {listing(by_way[way])}." for start, way in zip(openings, by_way, strict=False)),
        None if fact.is_own else agreed,
    )


@sentence.register
def _row_against(fact: RowAgainst) -> str:
    model = "your model" if fact.is_own else "our best model"
    if not fact.cells:
        return f"We found no value that counts against it in {model}."
    values = listing([f"{cell.column} is {_value(cell)}" for cell in fact.cells])
    warning = f"Take care: {listing(fact.protected)} {'is' if len(fact.protected) == 1 else 'are'} protected."
    return joined(f"In {model}, this counts most against it: {values}.", warning if fact.protected else None)


@sentence.register
def _refusals(fact: Refusals) -> str:
    model, count = "Your model" if fact.is_own else "Our best model", round(fact.estimate.value)
    warning = f"For {fact.with_protected:,} of them, a reason is protected: {listing(fact.subject, conjunction='or')}."
    return joined(
        f"{model} refuses {count:,} of the {counted(fact.rows or 0, 'row')}.", warning if fact.subject else None
    )


@sentence.register
def _smallest_change(fact: SmallestChange) -> str:
    aim = "take it off the list" if fact.is_selected else "put it on the list"
    one, several = ("selects it", "select it") if fact.is_selected else ("leaves it out", "leave it out")
    if not fact.steps:
        who = "your model and nine in ten" if fact.has_own else "nine in ten"
        return joined(
            f"We found no realistic change of up to {MOST_STEPS_OF_A_CHANGE} steps that would {aim}.",
            f"It would have to turn {who} of the good models that now {several}." if fact.models else None,
        )
    steps = listing([f"{old.column} from {_value(old)} to {_value(new)}" for old, new in fact.steps], 10)
    if not fact.models:
        turned = "That turns your model. The good models already decide that way."
    else:
        own = "your model, and " if fact.has_own else ""
        turned = (
            f"That turns {own}{good_models(fact.turned, fact.models)} that now {one if fact.models == 1 else several}."
        )
    return joined(f"Changing {steps} would {aim}." if fact.way == 1 else f"So would changing {steps}.", turned)
