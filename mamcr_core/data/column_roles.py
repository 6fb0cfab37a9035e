"""What becomes of each column, and why."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from mamcr_core.catalogue import table as say
from mamcr_core.catalogue.wording import joined
from mamcr_core.data.choices import ORDERED, Choices
from mamcr_core.data.columns.parse import Column
from mamcr_core.data.columns.whole_table import text_column, typed_columns
from mamcr_core.data.dataset import BLANK
from mamcr_core.data.leak_signs import Judgement, look_for_leaks
from mamcr_core.data.screening.copies import find_copies
from mamcr_core.data.screening.identifiers import Unfit, reason_it_is_useless, reason_to_leave_out
from mamcr_core.data.screening.leaks import gives_away
from mamcr_core.data.screening.roles import guess_weight
from mamcr_core.data.screening.variance import share_explained_by
from mamcr_core.data.structure.dummies import Dummies, find_dummies
from mamcr_core.data.structure.entities import HARDLY_VARIES, Entity, acts_as_labels, entity_codes, guess_entity
from mamcr_core.data.structure.orders import order_of
from mamcr_core.data.structure.trends import traced_by
from mamcr_core.data.table import Table, cell_text, fold
from mamcr_core.data.target import Target, make_target
from mamcr_core.errors import InputError
from mamcr_core.facts.table import Exclusion, NoticeKind
from mamcr_core.text import quoted

Role = Literal["target", "feature", "ignored", "entity", "time", "weight", "scores"]


@dataclass(frozen=True)
class ColumnInfo:
    """What one column holds, what becomes of it, and what was guessed on the way."""

    name: str
    kind: str  # one of choices.KINDS
    missing_share: float
    distinct: int
    role: Role
    unfit: Unfit | None = None  # why it is not a feature
    note: str = ""
    leak_sign: str = ""  # what was measured that suggests a leak
    remark: str = ""  # of a feature: what else a reader of the findings should know
    in_formula: bool = False
    display_name: str = ""
    guess: NoticeKind | None = None  # what was guessed of its role, kind or trend, which the user may wish to reverse
    grounds: str = ""  # for an entity a clause, and for a trend the column that a finer one would trace
    in_doubt: bool = False  # only the user can know whether its role is right, and has not said
    names_rows: bool = False
    is_leak: bool = False  # by its values, and not restored
    order: tuple[str, ...] = ()  # its labels, from low to high
    joined: Dummies | None = None
    trend_pieces: int | None = None

    def noting(self, note: str, **changes: Any) -> "ColumnInfo":
        """Gives a copy with these changes, and with this remark before its others."""
        return replace(self, note=f"{note} {self.note}".strip(), **changes)

    @property
    def reason(self) -> str:
        """Says why it is not a feature, or nothing where it is one."""
        return self.unfit.text if self.unfit else ""

    @property
    def is_left_out_by_choice(self) -> bool:
        return self.unfit is not None and self.unfit.reason == Exclusion.CHOSEN

    @property
    def feature_name(self) -> str:
        return self.joined.name if self.joined else self.display_name

    @property
    def is_feature(self) -> bool:
        """Tells whether models see the column. They may see the time, and an entity that is kept."""
        return self.role != "target" and not self.unfit


def describe_columns(table: Table, choices: Choices) -> list[ColumnInfo]:
    """Decides each column's kind and role.

    Entities, leaks and codes are looked for only once there is a usable target.
    """
    columns, _ = typed_columns(table, choices)
    ignore, keep = set(map(table.find, choices.ignore)), set(map(table.find, choices.keep))
    rename = {table.find(column): shown.strip() for column, shown in choices.rename.items()}
    kinds = {table.find(column): kind for column, kind in choices.kinds.items()}
    roles = _given_roles(table, choices)
    target_name = None if choices.target is None else table.find(choices.target)
    try:
        target = None if target_name is None else _in_training_rows(table, target_of(table, choices))
    except InputError:
        target = None  # `prepare` says why

    judgements = {name: Judgement(_own_reason(table, name, column, target)) for name, column in columns.items()}
    guessed, units = None, None
    if target and target_name:
        unfit_as = {name: each.unfit.reason for name, each in judgements.items() if each.unfit}
        unfit_as[target_name] = Exclusion.ROLE
        usable = columns.keys() - unfit_as.keys()
        if choices.entity is None:
            free = set(columns) - set(roles) - keep
            guess = partial(guess_entity, columns, partial(text_column, table, choices), unfit_as, free, target)
            if guessed := table.remember("entity", (target, *columns.values(), *sorted(free)), guess):
                roles[guessed.name] = "entity"
        entity = next((text_column(table, choices, name) for name, role in roles.items() if role == "entity"), None)
        sound = {name: columns[name] for name in columns if name in usable and roles.get(name, "time") == "time"}
        inputs = (target, entity, *sound.values())
        outcomes, units = table.remember("independent", inputs, partial(_independent_rows, sound, target, entity))
        judgements |= look_for_leaks(table, sound, columns[target_name], outcomes)

    infos = []
    for name, column in columns.items():
        judged, blanks, role = judgements[name], float(np.isnan(column.values).mean()), roles.get(name)
        found = guessed if guessed and guessed.name == name else None
        unfit = _unfit(column, role, judged, found, is_ignored=name in ignore, is_kept=name in keep)
        leaks = bool(judged.unfit and (judged.leak_sign or judged.in_formula))
        left_as_leak = leaks and unfit == judged.unfit
        if found:
            in_doubt = not found.is_sure
        else:
            in_doubt = name not in keep and (unfit is None or unfit.reason == Exclusion.LIKELY_LEAK)
        infos.append(
            ColumnInfo(
                name=name,
                kind=kinds.get(name, column.kind),
                missing_share=blanks,
                distinct=column.distinct,
                role=role or ("ignored" if unfit else "feature"),
                unfit=unfit,
                note=_note(column, role, judged, unfit, has_blanks=blanks > 0),
                leak_sign=judged.leak_sign if left_as_leak or not unfit else "",
                remark="" if unfit else judged.remark,
                in_formula=judged.in_formula,
                display_name=rename.get(name) or name,
                guess=NoticeKind.ENTITY if found else NoticeKind.LEAK if left_as_leak else None,
                grounds=found.why if found else "",
                names_rows=role == "entity"
                or bool(role != "target" and judged.unfit and judged.unfit.reason.names_rows),
                is_leak=leaks and name not in keep,
                in_doubt=in_doubt,
            )
        )
    return _with_structure(table, choices, infos, target, units)


def _unfit(
    column: Column, role: Role | None, judged: Judgement, guessed: Entity | None, *, is_ignored: bool, is_kept: bool
) -> Unfit | None:
    """Gives the first reason that keeps a column out of the features, if any does."""
    if role == "target":
        return None
    if is_ignored:
        return Unfit(Exclusion.CHOSEN, say.CHOSEN)
    if column.unusable:
        return Unfit(Exclusion.UNREADABLE, column.unusable)
    if is_kept or (guessed and guessed.may_measure):
        return None
    if role in say.HAS_A_ROLE:
        reason = Exclusion.LIKELY_ENTITY if guessed and not guessed.is_sure else Exclusion.ROLE
        return Unfit(reason, say.HAS_A_ROLE[role])
    return judged.unfit


def _note(column: Column, role: Role | None, judged: Judgement, unfit: Unfit | None, *, has_blanks: bool) -> str:
    """Gathers a column's remarks for the table of columns."""
    notes = [*column.notes, *(warning.with_cells for warning in column.warnings)]
    if role == "target":
        return joined(*notes, say.BLANK_TARGET if has_blanks else None)
    if unfit:
        return joined(*notes, say.STILL_THE_ENTITY if role == "entity" and unfit.reason == Exclusion.CHOSEN else None)
    return joined(
        *notes,
        say.shows_a_sign(judged.leak_sign) if judged.leak_sign else None,
        say.may_be_derived(None, judged.remark) if judged.remark else None,
        say.IN_A_FORMULA if judged.in_formula else None,
        say.blanks((), BLANK if column.kind == "category" else None) if has_blanks else None,
    )


def _with_structure(
    table: Table, choices: Choices, infos: list[ColumnInfo], target: Target | None, units: Target | None
) -> list[ColumnInfo]:
    """Adds the features' orders, codes, trends and dummies.

    A column that the user restored or gave a kind is left alone.
    """
    columns, shown = typed_columns(table, choices)[0], {info.name: info.display_name for info in infos}
    keep, typed = set(map(table.find, choices.keep)), set(map(table.find, choices.kinds))
    features = {info.name: columns[info.name] for info in infos if info.is_feature}
    plain = {
        info.name: columns[info.name] for info in infos if info.role == "feature" and info.name not in keep | typed
    }
    sets = table.remember("dummies", (*plain.values(), *shown.values()), partial(find_dummies, plain, shown))
    set_of = {name: each for each in sets for name in each.columns}
    spelt = {
        each: gives_away(each.column(columns), target) for each in sets if target and len(each.columns) < len(features)
    }
    leaking = {each for each, found in spelt.items() if found and not found.wrong}

    def refined(info: ColumnInfo) -> ColumnInfo:
        name, column = info.name, columns[info.name]
        if name in set_of and set_of[name] in leaking:
            unfit = Unfit(Exclusion.LEAK, say.joined_leak(set_of[name].columns))
            return replace(info, role="ignored", unfit=unfit, guess=NoticeKind.LEAK, is_leak=True, in_doubt=False)
        if name in set_of:
            return info.noting(say.one_label_of(set_of[name].name), joined=set_of[name])
        if info.kind == ORDERED or (column.kind == "category" and name not in typed):
            order = _order(table.frame[name], column) or (column.levels if info.kind == ORDERED else ())
            guess = None if name in typed else NoticeKind.ORDER
            return info.noting(say.in_order(order), kind=ORDERED, order=order, guess=guess) if order else info
        if target and (column.kind == "date" or info.role == "time") and name not in keep:
            others = {other: each for other, each in features.items() if other != name}
            if traced := table.remember(
                ("trend", name), (target, *features.values()), partial(traced_by, column, others, target)
            ):
                return replace(info, trend_pieces=traced[0], guess=NoticeKind.TREND, grounds=shown[traced[1]])
        elif (
            units
            and name in plain
            and table.remember(("codes", name), (column, units), partial(acts_as_labels, column, units))
        ):
            return replace(info, kind="category", guess=NoticeKind.CODES)
        return info

    return [refined(info) if info.is_feature and info.role != "entity" else info for info in infos]


def _order(cells: pd.Series, column: Column) -> tuple[str, ...]:
    """Gives a category's labels from low to high, by pandas' order or else by their words.

    It is empty if they have none.
    """
    if not (isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.ordered and column.distinct > 2):
        return order_of(column.levels)
    spelt = {fold(label): label for label in column.levels}
    given = (fold(cell_text(label)) for label in cells.dtype.categories)
    return tuple(dict.fromkeys(spelt[label] for label in given if label in spelt)) or column.levels


def target_of(table: Table, choices: Choices) -> Target:
    """Gives the target that these choices make of the table, or raises `InputError`."""
    assert choices.target is not None
    columns, name = typed_columns(table, choices)[0], table.find(choices.target)
    weight = next((columns[each] for each, role in _given_roles(table, choices).items() if role == "weight"), None)
    weightless = weight.values == 0 if weight and weight.kind == "number" else np.zeros(len(table.frame), bool)
    is_given = np.isin(np.arange(len(table.frame)), () if table.given_rows is None else table.given_rows)
    inputs = (columns[name], weight, choices.task, choices.positive, choices.cut)
    return table.remember("target", inputs, lambda: make_target(name, columns[name], choices, weightless, is_given))


def _in_training_rows(table: Table, target: Target) -> Target:
    """Leaves out the user's held-out rows, so that their outcomes give no column its role."""
    if (given := table.given_rows) is None:
        return target
    return table.remember("training target", target, lambda: target.take(np.flatnonzero(~np.isin(target.rows, given))))


def _given_roles(table: Table, choices: Choices) -> dict[str, Role]:
    """Gives the roles that the user named, by column, and a weight that its name gives away."""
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


def _own_reason(table: Table, name: str, column: Column, target: Target | None) -> Unfit | None:
    """Tells why a column is of no use whatever the others hold, if it is of none."""

    def reason() -> Unfit | None:
        unnamed_first = name == "column 1" and bool(table.options.header)
        useless = reason_it_is_useless(column.values[target.rows] if target else column.values)
        return useless or reason_to_leave_out(name, column, unnamed_first=unnamed_first)

    return table.remember(("reason", name), (column, target), reason)


def _independent_rows(columns: dict[str, Column], target: Target, entity: Column | None) -> tuple[Target, Target]:
    """Gives the target twice: with one row for each independent outcome, and with one for each entity.

    Among repeated rows, any column that tells the repeats apart would seem to act.
    """

    def one_of_each(units: np.ndarray | None) -> Target:
        return target if units is None else target.take(np.unique(units, return_index=True)[1])

    units = entity_codes(entity, target.rows) if entity else None
    if units is not None and share_explained_by(units, target) >= HARDLY_VARIES:
        return one_of_each(units), one_of_each(units)
    outcomes = one_of_each(find_copies([each.values[target.rows] for each in columns.values()]) if columns else None)
    return outcomes, outcomes if units is None else one_of_each(units)
