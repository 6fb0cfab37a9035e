"""The captions of the first screen, a column's story, the brief and the report."""

from mamcr_core.catalogue.figures import NO_COST, outcome_words
from mamcr_core.facts.fact import Cost, Outcome
from mamcr_core.facts.reliance import Use
from mamcr_core.text import counted, listing, lower_first, percent

HOW_GOOD = "How good is the best model?"
HOW_MANY = "Is it the only good one?"
HOW_TESTED, ON_UNSEEN_ROWS = "How was that tested?", "On rows that it never saw"
HENCE_THE_RANGES = "They weigh the columns differently, hence the ranges."
ROWS_LABEL = "What the good models rely on"
COLUMN, RELIANCE, NEED = "Column", "How much good models rely on it", "Is it needed?"
RIVALS = "Do equally good models tell the same story?"
COMPARING = "Comparing their decisions"
SWAP, SHOW_DISPUTED, SELECTED_BY = "Swap a model", "Show the rows on which they differ", "selected only by"
IN_SENTENCES = "The findings in sentences"
TO_THE_GROUPS, TO_THE_SETTINGS = "See and edit the groups", "Change the target or the settings"

BACK = "Back to all columns"
STORY_NEED, STORY_RELIANCE = "Is it needed?", "How much do good models rely on it?"
STORY_WAIT = "Looking for its stand-ins, pairs and segments"
STORY_STAND_INS = "What can take its place?"
STORY_PAIRS, STORY_SEGMENTS = "Does it act together with another column?", "Is it the same for everyone?"
NOT_IN_THE_SMALLEST_SET = "It is not in the smallest set of columns."
NO_SMALLER_SET = "This audit holds no smaller set of columns that is enough."

YOUR_MODEL, GROUPS, TAKE_CARE = "Your model", "Protected groups", "Take care"
FURTHER_CAUTIONS = "The report has further cautions."
LIMITS = (
    "These findings describe the models that we found, not causes. A model that does not use a protected attribute "
    "is not thereby fair."
)
APPENDIX, PRINT_APPENDIX = "Appendix: how this was found", "Print the appendix too"
NO_SCRIPT = "The charts need JavaScript. The text and the tables are complete without it."
FOOTER = "Made with MAMCR. This file holds no row of the table and makes no network request."


def question(target: str) -> str:
    return f"What predicts the answer to “{target}”" if target.endswith("?") else f"What predicts {target}?"


def table_size(columns: int, rows: int) -> str:
    return f"From {counted(columns, 'column')}, in {counted(rows, 'row')}."


def kicker(name: str, columns: int, rows: int) -> str:
    return f"MAMCR audit of {name} · {counted(rows, 'row')}, {counted(columns, 'column')}"


def also_left_out(columns: list[str]) -> list[str]:
    return [f"Also left out: {listing(columns, 8)}."] if columns else []


def page_title(name: str) -> str:
    return f"Feature audit of {name}"


def terminal_opening(name: str, target: str, task: str, rows: int) -> str:
    return f"{name}: predicting {target} ({task}) from {counted(rows, 'row')}."


def models_sampled(count: int) -> str:
    return f"We sampled {counted(count, 'good model')}"


def rows_in_all(rows: int) -> str:
    return f"{rows:,} in all."


def effect_heading(outcome: Outcome | None) -> str:
    """Heads the effects. Without an outcome, each row names its own class."""
    return f"Effect on {outcome_words(outcome) if outcome else 'the chance of one outcome'}"


def use_beside_need(use: Use) -> str:
    return f"{use.relying} of {use.models} give it {percent(use.materiality)} or more"


def end_of_range(word: str, name: str, share: float) -> str:
    return f"The model that relies {word} on {name}: {share:.0%}"


def key(*, has_own: bool, has_close_calls: bool, left_out: int, is_live: bool) -> str:
    """Explains the marks and words of the first screen's rows."""
    parts = [
        "◇ typical good model; bar: all that we sampled; dots: as far as we could push a good one.",
        "▼ your model." if has_own else "",
        "Not needed: a good model gets by without it.",
        "May be needed: the best model without it could be on either side of ε." if has_close_calls else "",
        f"Not shown: {counted(left_out, 'more column')}." if left_out else "",
        "Click a name or a dot for more." if is_live else "",
    ]
    return " ".join(filter(None, parts))


def show_all(count: int) -> str:
    return f"Show all {count} columns"


def rival_standing(kind: str, cost: Cost, whole: str) -> str:
    """Says how a rival scores beside the best model. A lead that luck can explain is none."""
    if cost.value >= NO_COST:
        return f"{lower_first(kind)}; keeps {min(1 - cost.value, 0.99):.0%} of {whole}"
    return f"{lower_first(kind)}; {'better than' if cost.high < -cost.epsilon else 'as good as'} the best model"


def rival_option(name: str, kind: str, leading: str | None) -> str:
    return f"{name}: {lower_first(kind)}" + (f", most on {leading}" if leading else "")


def in_place_of(title: str) -> str:
    return f"In place of {title}"


def story_title(name: str) -> str:
    return f"The story of {name}"


def table_scrolls(rows: int) -> str:
    return f"{rows} rows: scroll the table for the rest."


def credit(text: str) -> str:
    return f"Data: {text}."
