"""Whether each column is known before the outcome, as far as its values can say."""

from dataclasses import dataclass, replace
from functools import partial

from mamcr_core.catalogue import table as say
from mamcr_core.data.columns.parse import Column
from mamcr_core.data.screening.formulas import find_formula
from mamcr_core.data.screening.identifiers import Unfit
from mamcr_core.data.screening.leaks import (
    bands,
    ends_at_the_outcome,
    gives_away,
    only_marks_zeros,
    recodes,
    share_explained,
)
from mamcr_core.data.table import Table
from mamcr_core.data.target import Target
from mamcr_core.facts.table import Exclusion
from mamcr_core.facts.thresholds import SHARE_OF_LEAKING_RANGES


@dataclass(frozen=True)
class Judgement:
    """What a column's own values say, before the user's `ignore` and `keep`."""

    unfit: Unfit | None = None
    leak_sign: str = ""  # the catalogue's words for what suggests a leak
    remark: str = ""  # the same, for a sign that is too weak for a caution
    in_formula: bool = False


def look_for_leaks(
    table: Table, columns: dict[str, Column], target_column: Column, target: Target
) -> dict[str, Judgement]:
    """Judges each column alone, and then looks among the sound ones for a formula that gives the target."""
    judged = {}
    for name, column in columns.items():
        judged[name] = table.remember(
            ("judged", name), (column, target), partial(_judge, name, column, target_column, target)
        )
    sound = {name: column for name, column in columns.items() if not judged[name].unfit}
    formula = table.remember(
        "formula", (target, *sound.values()), partial(find_formula, sound, target_column, target.rows)
    )
    others = [name for name in formula.columns if name != formula.derived]
    # Where nothing else is left, the terms are what the user came to compare.
    more_remain = len(formula.columns) < len(sound)
    if formula.derived and more_remain:
        return judged | {formula.derived: _leak(Exclusion.LIKELY_LEAK, say.completes_a_formula(others))}
    unfit = Unfit(Exclusion.LEAK, say.parts_of_a_total(others)) if formula.is_total and more_remain else None
    return judged | {name: replace(judged[name], unfit=unfit, in_formula=True) for name in formula.columns}


def _leak(reason: Exclusion, sign: str) -> Judgement:
    return Judgement(Unfit(reason, say.leak(sign, is_sure=reason != Exclusion.LIKELY_LEAK)), sign)


def _judge(name: str, column: Column, target_column: Column, target: Target) -> Judgement:
    """Tries the signs of a leak on one column, the surest first."""
    if recodes(column, target_column, target):
        return _leak(Exclusion.COPY_OF_THE_TARGET, say.RECODES)
    if bands(column, target_column, target):
        # Ranges follow the order of the target's numbers, also where those were taken as classes.
        share = share_explained(column, replace(target, task="regression", values=target_column.values[target.rows]))
        if only_marks_zeros(column, target_column, target):
            return Judgement(remark=say.MARKS_THE_ZEROS)
        if share < SHARE_OF_LEAKING_RANGES:
            return Judgement(remark=say.weak_ranges(share))
        return _leak(Exclusion.LEAK, say.CUTS_INTO_RANGES)
    if found := gives_away(column, target):
        return _leak(Exclusion.LIKELY_LEAK if found.wrong else Exclusion.LEAK, say.gives_away(*found))
    if event := ends_at_the_outcome(name, column, target):
        return _leak(Exclusion.LIKELY_LEAK, say.stops_at(event))
    return Judgement()
