"""How the rows are split, held out and scored."""

from collections.abc import Sequence

from mamcr_core.text import counted, quoted, quoted_listing

GAIN_OVER_GUESSING = "the best model's gain over guessing"
CHOOSING_THE_REFERENCE = "Choosing the reference model"


def best_score(metric: str) -> str:
    return f"the best model's {metric}"


# The split

AS_IN_THE_PAPER = "Rows are split at random, as in the paper."


def at_random(copies: int) -> str:
    together = f" The table has {counted(copies, 'repeated row')}, and copies always stay together." if copies else ""
    return f"Rows are split at random.{together}"


def by_clump(count: int) -> str:
    return f"Rows that nearly copy each other stay together, which makes {count:,} separate cases."


def by_stretch(column: str | None, count: int) -> str:
    return f"Rows are split into {count} stretches {f'of {quoted(column)}' if column else 'of the file'}."


def by_earlier_rows(column: str | None) -> str:
    along = f"along {quoted(column)}" if column else "in the file"
    return f"Models are trained on the rows that come first {along}, and judged on those that follow."


def by_entity(column: str, count: int) -> str:
    return f"Rows are split by {quoted(column)}: each of the {count:,} is held out or trained on whole."


def by_period(column: str, count: int, *, has_streaks: bool) -> str:
    why = ", since errors run in streaks along it" if has_streaks else ""
    return f"Rows are split by {count} periods of {quoted(column)}{why}."


def by_future(column: str) -> str:
    return f"Models are trained on the past of {quoted(column)}, and judged on what came after."


def with_given_rows(how_split: str) -> str:
    return f"{how_split} No model of ours was trained or chosen on the held-out rows that you gave."


# What speaks against it

_TOO_SURE = "so the findings may be surer than they should be"


def entities_parted(column: str) -> str:
    return f"Rows of the same {quoted(column)} fall on both sides of a split, {_TOO_SURE}."


def streaks_ignored(column: str) -> str:
    return f"Errors run in streaks along {quoted(column)}. The splits ignore that, {_TOO_SURE}."


def still_decides(column: str) -> str:
    return (
        f"You left out {quoted(column)}, so no model sees it. It still decides the split, since rows that share it "
        "would flatter the models. Split by row to change that."
    )


def entity_before_time(time: str, entity: str) -> str:
    return (
        f"The time {quoted(time)} does not decide the split, since the rows of each {quoted(entity)} are kept "
        "together. Split by period or into past and future to change that."
    )


# The user's own held-out rows


def of_held_out(text: str) -> str:
    return f"Held-out rows: {text}"


def further_columns(columns: Sequence[str]) -> str:
    return f"The first table lacks {quoted_listing(columns)}, so no model uses {'them' if columns[1:] else 'it'}."


def overlap(held_out: int, found: int, table_rows: int) -> str:
    given = counted(held_out, "held-out row")
    if not found:
        return f"We took the {given} to be new, and not among the first table's {table_rows:,}."
    return (
        f"Of the {given}, {found:,} also occur in the first table, with at most one cell changed. "
        f"They are kept out of training, which leaves {counted(table_rows - found, 'row')}."
    )


def seen_in_training(share: float, entity: str | None) -> str:
    twin = f"share their {quoted(entity)} with" if entity else "are copies of"
    return f"{share:.0%} of the held-out rows {twin} training rows, which flatters the scores on them."
