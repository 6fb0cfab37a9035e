"""The captions of the first screen, a column's story, the brief and the report."""

from mamcr_core.catalogue.figures import NO_COST, outcome_words
from mamcr_core.catalogue.reliance import score_words
from mamcr_core.catalogue.wording import joined
from mamcr_core.facts.fact import Cost, Outcome
from mamcr_core.facts.reliance import BestScore
from mamcr_core.text import counted, listing, lower_first, percent

ROWS_LABEL = "What the good models rely on"
WITHOUT_IT, POWER, RELIANCE = "Without it", "Power", "How much models lean on it"
BY_ITSELF, NO_CAUSES = "alone", "patterns, not causes"
SAVE_PICTURE, TO_THE_RANGES = "Download this picture", "Every column's range"
RIVALS = "Do equally good models tell the same story?"
COMPARING = "Comparing their decisions"
SWAP, SHOW_DISPUTED, SELECTED_BY = "Swap a model", "Show the rows on which they differ", "selected only by"
TO_THE_SETTINGS = "Change the target or the settings"

BACK = "Back to the overview"
STORY_NEED, STORY_RELIANCE = "Is it needed?", "How much do good models rely on it?"
STORY_WAIT = "Looking for its stand-ins, pairs and segments"
STORY_STAND_INS = "What can take its place?"
STORY_PAIRS, STORY_SEGMENTS = "Does it act together with another column?", "Is it the same for everyone?"
NOT_IN_THE_SMALLEST_SET = "It is not in the smallest set of columns."
NO_SMALLER_SET = "This audit holds no smaller set of columns that is enough."

GROUPS, TAKE_CARE = "Protected groups", "Take care"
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


def basis(score: BestScore, how_split: str | bool) -> str:
    """Says in one line how good the best model is."""
    assert score.estimate
    best = score_words(score.metric, score.label, score.estimate.value)[0]
    guess = {"accuracy": f" (guessing: {score.guessing or 0:.0%})", "roc_auc": " (guessing: 50%)"}.get(score.metric, "")
    return joined(
        f"On new rows, the best model {best}{guess if score.guessing else ''}.",
        how_split if isinstance(how_split, str) else None,
    )


def topic_heading(are_columns: bool) -> str:
    return "Column" if are_columns else "Topic"


def some_columns(columns: tuple[str, ...], topic: str) -> str:
    """Names the first columns of a topic that its own name does not."""
    others = [each for each in columns if not topic.startswith(f"{each} + ")]
    return ", ".join(others[:2]) + (f", +{len(others) - 2}" if len(others) > 2 else "")


def made_of(topic: str, columns: tuple[str, ...]) -> str:
    return f"The columns of {topic} are {listing(columns, 40)}." if len(columns) > 1 else ""


def turns_to(topic: str) -> str:
    return f"by {topic}"


def effect_heading(outcome: Outcome | None, is_one_of_several: bool) -> str:
    """Heads the effects. Without an outcome, each row names its own class."""
    if outcome is None:
        return "Effect on the chance of the class named"
    return f"Effect on the chance of “{outcome.label}”" if is_one_of_several else f"Effect on {outcome_words(outcome)}"


def end_of_range(word: str, name: str, share: float) -> str:
    return f"The model that relies {word} on {name}: {share:.0%}"


def key(whole: str, epsilon: float | None, models: int, *, has_own: bool, left_out: int, are_columns: bool) -> str:
    """Explains the marks and words of the first screen's rows. There is no ε where no cost was measured."""
    return joined(
        None if epsilon is None else f"Power: {whole}.",
        None if epsilon is None else f"Needed: surely over {percent(epsilon)} of it is lost. Counts are rougher.",
        f"◇ typical of {counted(models, 'good model')}, ● extremes" + (", ▼ yours." if has_own else "."),
        f"Not shown: {counted(left_out, 'more column' if are_columns else 'more topic')}." if left_out else None,
    )


def show_all(count: int) -> str:
    return f"Show all {count} columns"


def rival_kind(label: str, lacking: list[str]) -> str:
    return f"{lower_first(label)}, fitted without {listing(lacking)}" if lacking else label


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
