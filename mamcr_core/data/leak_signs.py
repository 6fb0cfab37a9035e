"""Whether each column is known before the outcome, as far as its values can say."""

from dataclasses import dataclass, replace
from functools import partial

from mamcr_core.data.columns.parse import Column
from mamcr_core.data.screening.formulas import find_formula
from mamcr_core.data.screening.leaks import (
    bands,
    ends_at_the_outcome,
    gives_away,
    only_marks_zeros,
    predicts_nearly,
    recodes,
    share_explained,
)
from mamcr_core.data.table import Table
from mamcr_core.data.target import Target
from mamcr_core.text import counted, quoted, quoted_listing

LITTLE_EXPLAINED = 0.5


@dataclass(frozen=True)
class Judgement:
    """What a column's own values say, before the user's `ignore` and `keep`."""

    reason: str | None = None
    leak_sign: str = ""
    remark: str = ""
    in_formula: bool = False
    is_sure: bool = True  # of its reason


def look_for_leaks(
    table: Table, columns: dict[str, Column], target_column: Column, target: Target
) -> dict[str, Judgement]:
    judged = {}
    for name, column in columns.items():
        judged[name] = table.remember(
            ("judged", name), (column, target), partial(_judge, name, column, target_column, target)
        )
    sound = {name: column for name, column in columns.items() if not judged[name].reason}
    formula = table.remember(
        "formula", (target, *sound.values()), partial(find_formula, sound, target_column, target.rows)
    )
    others = [name for name in formula.columns if name != formula.derived]
    # Where nothing else is left, the terms are what the user came to compare.
    more_remain = len(formula.columns) < len(sound)
    if formula.derived and more_remain:
        sign = (
            f"gives the target together with {quoted_listing(others)}"
            if others
            else "is the target in nearly every row"
        )
        return judged | {formula.derived: _doubtful(sign)}
    reason = f"a leak: {quoted_listing(others)} add up to the target" if formula.is_total and more_remain else None
    return judged | {name: replace(judged[name], reason=reason, in_formula=True) for name in formula.columns}


def _doubtful(sign: str) -> Judgement:
    return Judgement(f"probably a leak: it {sign}", sign, is_sure=False)


def _judge(name: str, column: Column, target_column: Column, target: Target) -> Judgement:
    if recodes(column, target_column, target):
        return Judgement("a leak: it only recodes the target", "only recodes the target")
    if bands(column, target_column, target):
        # Ranges follow the order of the target's numbers, also where those were taken as classes.
        share = share_explained(column, replace(target, task="regression", values=target_column.values[target.rows]))
        if only_marks_zeros(column, target_column, target):
            measured = "marks exactly the rows where the target is 0"
        elif share < LITTLE_EXPLAINED:
            measured = f"parts the target's values into ranges, but alone explains only {max(share, 0):.0%} of it"
        else:
            return Judgement("a leak: it only cuts the target into ranges", "cuts the target into ranges")
        return Judgement(remark=f"{measured}. Leave it out if it was worked out from the target.")
    if found := gives_away(column, target):
        how, wrong = found
        if wrong:
            return _doubtful(f"gives the target away in all but {counted(wrong, 'row')} ({how})")
        return Judgement(f"a leak: {how}", f"gives the target away ({how})")
    if event := ends_at_the_outcome(name, column, target):
        return _doubtful(f"looks like a time that stops when the target turns {quoted(event)}")
    drifts = column.kind == "date" and target.task == "regression"  # any slow series follows its date closely
    near = not drifts and predicts_nearly(column, target)
    return Judgement(leak_sign="alone predicts the target almost perfectly" if near else "")
