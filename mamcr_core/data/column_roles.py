"""What becomes of each column, and why."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from mamcr_core.data.choices import Choices
from mamcr_core.data.columns.parse import Column
from mamcr_core.data.columns.whole_table import typed_columns
from mamcr_core.data.dataset import BLANK
from mamcr_core.data.screening.copies import find_copies
from mamcr_core.data.screening.formulas import find_formula
from mamcr_core.data.screening.identifiers import all_whole, reason_it_is_useless, reason_to_leave_out
from mamcr_core.data.screening.leaks import (
    bands,
    gives_away,
    only_marks_zeros,
    predicts_nearly,
    recodes,
    share_explained,
    share_explained_by,
)
from mamcr_core.data.screening.roles import HARDLY_VARIES, entity_codes, guess_entity, guess_weight
from mamcr_core.data.table import Table
from mamcr_core.data.target import Target, make_target
from mamcr_core.errors import InputError
from mamcr_core.text import quoted, quoted_listing

NUMBER_BLANKS = "are kept apart from the other values, as part of the same feature."
CATEGORY_BLANKS = f"form a category of their own, {BLANK}."
LITTLE_EXPLAINED = 0.5
Role = Literal["target", "feature", "ignored", "entity", "time", "weight", "scores"]
_NO_FEATURE = {
    "entity": "it names the entity",
    "weight": "it holds the sample weights",
    "scores": "it holds your model's scores",
}


@dataclass(frozen=True)
class ColumnInfo:
    name: str
    kind: str  # one of choices.KINDS
    missing_share: float
    distinct: int
    role: Role
    reason: str = ""  # why it is not a feature
    note: str = ""
    leak_sign: str = ""  # of a feature: what was measured that suggests a leak
    remark: str = ""  # of a feature: what else a reader of the findings should know
    in_formula: bool = False
    display_name: str = ""

    @property
    def is_feature(self) -> bool:
        """The time may be one too, and so may an entity that is kept."""
        return self.role != "target" and not self.reason


@dataclass(frozen=True)
class _Judgement:
    """What a column's own values say, before the user's `ignore` and `keep`."""

    reason: str | None = None
    leak_sign: str = ""
    remark: str = ""
    in_formula: bool = False


def describe_columns(table: Table, choices: Choices) -> list[ColumnInfo]:
    """One entry a column. Entities and leaks are looked for only once there is a usable target."""
    columns, _ = typed_columns(table, choices)
    ignore, keep = set(map(table.find, choices.ignore)), set(map(table.find, choices.keep))
    rename = {table.find(column): shown.strip() for column, shown in choices.rename.items()}
    kinds = {table.find(column): kind for column, kind in choices.kinds.items()}
    roles = _given_roles(table, choices)
    target_name = None if choices.target is None else table.find(choices.target)
    try:
        target = None if target_name is None else target_of(table, choices)
    except InputError:
        target = None  # `prepare` says why

    judgements = {name: _Judgement(_own_reason(table, name, column, target)) for name, column in columns.items()}
    if target and target_name:
        if choices.entity is None:
            candidates = {name: column for name, column in columns.items() if name not in roles and name not in keep}
            guess = partial(guess_entity, candidates, {name for name in columns if not judgements[name].reason}, target)
            if entity := table.remember("entity", (target, *candidates.values()), guess):
                roles[entity] = "entity"
                if columns[entity].kind == "number" and not all_whole(columns[entity].values):
                    keep.add(entity)  # a measurement that happens to tell the entities apart
        entity = next((name for name, role in roles.items() if role == "entity"), None)
        usable = [name for name in columns if not judgements[name].reason and roles.get(name, "time") == "time"]
        judgements |= _look_for_leaks(table, columns, usable, target_name, target, entity)

    infos = []
    for name, column in columns.items():
        judged, blanks = judgements[name], float(np.isnan(column.values).mean())
        usual = None if name in keep else _NO_FEATURE.get(roles.get(name, "")) or judged.reason
        reason = None if name == target_name else "by choice" if name in ignore else column.unusable or usual
        notes = [*column.notes, *(warning.with_cells for warning in column.warnings)]
        if name == target_name:
            notes += ["Rows where it is blank are left out."] if blanks else []
        elif not reason:
            notes += [f"Possible leak: it {judged.leak_sign}."] if judged.leak_sign else []
            notes += [f"It {judged.remark}"] if judged.remark else []
            notes += ["With other columns it gives the target exactly."] if judged.in_formula else []
            notes += [f"Blanks {CATEGORY_BLANKS if column.kind == 'category' else NUMBER_BLANKS}"] if blanks else []
        infos.append(
            ColumnInfo(
                name=name,
                kind=kinds.get(name, column.kind),
                missing_share=blanks,
                distinct=column.distinct,
                role=roles.get(name, "ignored" if reason else "feature"),
                reason=reason or "",
                note=" ".join(notes),
                leak_sign="" if reason else judged.leak_sign,
                remark="" if reason else judged.remark,
                in_formula=judged.in_formula,
                display_name=rename.get(name) or name,
            )
        )
    return infos


def target_of(table: Table, choices: Choices) -> Target:
    assert choices.target is not None
    columns, name = typed_columns(table, choices)[0], table.find(choices.target)
    weight = next((columns[each] for each, role in _given_roles(table, choices).items() if role == "weight"), None)
    weightless = weight.values == 0 if weight and weight.kind == "number" else np.zeros(len(table.frame), bool)
    inputs = (columns[name], weight, choices.task, choices.positive, choices.cut)
    return table.remember("target", inputs, lambda: make_target(name, columns[name], choices, weightless))


def _given_roles(table: Table, choices: Choices) -> dict[str, Role]:
    """Those that the user named, and a weight that its name gives away."""
    roles: dict[str, Role] = {}
    for role in ("target", "entity", "time", "weight", "scores"):
        if (given := getattr(choices, role)) is not None:
            if (name := table.find(given)) in roles:
                raise InputError(f"{quoted(name)} cannot be both the {roles[name]} and the {role}.")
            roles[name] = role
    if choices.weight is None:
        decided = {*roles, *map(table.find, (*choices.ignore, *choices.keep))}
        columns = typed_columns(table, choices)[0]
        if weight := guess_weight({name: column for name, column in columns.items() if name not in decided}):
            roles[weight] = "weight"
    return roles


def _own_reason(table: Table, name: str, column: Column, target: Target | None) -> str | None:
    def reason() -> str | None:
        unnamed_first = name == "column 1" and bool(table.options.header)
        useless = reason_it_is_useless(column.values[target.rows] if target else column.values)
        return useless or reason_to_leave_out(name, column, unnamed_first=unnamed_first)

    return table.remember(("reason", name), (column, target), reason)


def _look_for_leaks(
    table: Table, columns: dict[str, Column], usable: list[str], target_name: str, target: Target, entity: str | None
) -> dict[str, _Judgement]:
    inputs = (target, entity and columns[entity], *(columns[name] for name in usable))
    target = table.remember("independent", inputs, partial(_independent_rows, columns, usable, target, entity))
    judged = {}
    for name in usable:
        judge = partial(_judge, columns[name], columns[target_name], target)
        judged[name] = table.remember(("judged", name), (columns[name], target), judge)
    sound = {name: columns[name] for name in usable if not judged[name].reason}
    search = partial(find_formula, sound, columns[target_name], target.rows)
    formula = table.remember("formula", (target, *sound.values()), search)
    # Where nothing else is left, the parts are what the user came to compare.
    leaks = formula.is_total and len(formula.columns) < len(sound)
    reason = f"a leak: {quoted_listing(formula.columns)} add up to the target" if leaks else None
    return judged | {name: replace(judged[name], reason=reason, in_formula=True) for name in formula.columns}


def _independent_rows(columns: dict[str, Column], usable: list[str], target: Target, entity: str | None) -> Target:
    """One row for each outcome seen. Any column that tells repeats apart would seem to give the target away."""
    units = entity_codes(columns[entity].values[target.rows]) if entity else None
    if units is None or share_explained_by(units, target) < HARDLY_VARIES:
        units = find_copies([columns[name].values[target.rows] for name in usable]) if usable else None
    return target if units is None else target.take(np.unique(units, return_index=True)[1])


def _judge(column: Column, target_column: Column, target: Target) -> _Judgement:
    if recodes(column, target_column, target):
        return _Judgement("a leak: it only recodes the target", "only recodes the target")
    if bands(column, target_column, target):
        # Ranges follow the order of the target's numbers, also where those were taken as classes.
        share = share_explained(column, replace(target, task="regression", values=target_column.values[target.rows]))
        if only_marks_zeros(column, target_column, target):
            measured = "marks exactly the rows where the target is 0"
        elif share < LITTLE_EXPLAINED:
            measured = f"parts the target's values into ranges, but alone explains only {max(share, 0):.0%} of it"
        else:
            return _Judgement("a leak: it only cuts the target into ranges", "cuts the target into ranges")
        return _Judgement(remark=f"{measured}. Leave it out if it was worked out from the target.")
    if how := gives_away(column, target):
        return _Judgement(f"a leak: {how}", f"gives the target away ({how})")
    drifts = column.kind == "date" and target.task == "regression"  # any slow series follows its date closely
    near = not drifts and predicts_nearly(column, target)
    return _Judgement(leak_sign="alone predicts the target almost perfectly" if near else "")
