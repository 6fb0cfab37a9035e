"""What becomes of each column, and why."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from mamcr_core.data.choices import ORDERED, Choices
from mamcr_core.data.columns.parse import Column
from mamcr_core.data.columns.whole_table import text_column, typed_columns
from mamcr_core.data.dataset import BLANK
from mamcr_core.data.leak_signs import Judgement, look_for_leaks
from mamcr_core.data.screening.copies import find_copies
from mamcr_core.data.screening.identifiers import IDENTIFYING, reason_it_is_useless, reason_to_leave_out
from mamcr_core.data.screening.roles import guess_weight
from mamcr_core.data.screening.variance import share_explained_by
from mamcr_core.data.structure.dummies import Dummies, find_dummies
from mamcr_core.data.structure.entities import HARDLY_VARIES, acts_as_labels, entity_codes, guess_entity
from mamcr_core.data.structure.orders import order_of
from mamcr_core.data.structure.trends import traced_by
from mamcr_core.data.table import Table, cell_text, fold
from mamcr_core.data.target import Target, make_target
from mamcr_core.errors import InputError
from mamcr_core.text import listing, quoted

BY_CHOICE = "by choice"
NUMBER_BLANKS = "are kept apart from the other values, as part of the same feature."
CATEGORY_BLANKS = f"form a category of their own, {BLANK}."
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
    leak_sign: str = ""  # what was measured that suggests a leak
    remark: str = ""  # of a feature: what else a reader of the findings should know
    in_formula: bool = False
    display_name: str = ""
    guess: str = ""  # the grounds, where its role, kind or trend is a guess that the user may wish to reverse
    in_doubt: bool = False  # only the user can know whether its role is right, and has not said
    names_rows: bool = False
    is_leak: bool = False  # by its values, and not restored
    order: tuple[str, ...] = ()  # its labels, from low to high
    joined: Dummies | None = None
    trend_pieces: int | None = None

    def noting(self, note: str, **changes: Any) -> "ColumnInfo":
        return replace(self, note=f"{note} {self.note}".strip(), **changes)

    @property
    def feature_name(self) -> str:
        return self.joined.name if self.joined else self.display_name

    @property
    def is_feature(self) -> bool:
        """The time may be one too, and so may an entity that is kept."""
        return self.role != "target" and not self.reason


def describe_columns(table: Table, choices: Choices) -> list[ColumnInfo]:
    """One entry a column. Entities, leaks and codes are looked for only once there is a usable target."""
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

    judgements = {name: Judgement(_own_reason(table, name, column, target)) for name, column in columns.items()}
    guessed, units = None, None
    if target and target_name:
        usable = {name for name in columns if not judgements[name].reason and name != target_name}
        if choices.entity is None:
            free = set(columns) - set(roles) - keep
            guess = partial(guess_entity, columns, partial(text_column, table, choices), usable, free, target)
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
        stays = name in keep or (found and found.may_measure)
        usual = None if stays else _NO_FEATURE.get(role or "") or judged.reason
        reason = None if name == target_name else BY_CHOICE if name in ignore else column.unusable or usual
        notes = [*column.notes, *(warning.with_cells for warning in column.warnings)]
        if name == target_name:
            notes += ["Rows where it is blank are left out."] if blanks else []
        elif not reason:
            notes += [f"Possible leak: it {judged.leak_sign}."] if judged.leak_sign else []
            notes += [f"It {judged.remark}"] if judged.remark else []
            notes += ["With other columns it gives the target exactly."] if judged.in_formula else []
            notes += [f"Blanks {CATEGORY_BLANKS if column.kind == 'category' else NUMBER_BLANKS}"] if blanks else []
        elif role == "entity" and name in ignore:
            notes += ["It still keeps its rows together."]
        is_leak = bool(reason) and reason == judged.reason and bool(judged.leak_sign or judged.in_formula)
        infos.append(
            ColumnInfo(
                name=name,
                kind=kinds.get(name, column.kind),
                missing_share=blanks,
                distinct=column.distinct,
                role=role or ("ignored" if reason else "feature"),
                reason=reason or "",
                note=" ".join(notes),
                leak_sign=judged.leak_sign if is_leak or not reason else "",
                remark="" if reason else judged.remark,
                in_formula=judged.in_formula,
                display_name=rename.get(name) or name,
                guess=found.why if found else "it is a leak" if is_leak and judged.is_sure else "",
                names_rows=role == "entity" or (name != target_name and (judged.reason or "").startswith(IDENTIFYING)),
                is_leak=bool(judged.reason and (judged.leak_sign or judged.in_formula)) and name not in keep,
                in_doubt=not found.is_sure
                if found
                else name not in keep and not (reason and (judged.is_sure or not is_leak)),
            )
        )
    return _with_structure(table, choices, infos, target, units)


def _with_structure(
    table: Table, choices: Choices, infos: list[ColumnInfo], target: Target | None, units: Target | None
) -> list[ColumnInfo]:
    """The features' orders, codes, trends and dummies. A column that the user restored or gave a kind is left alone."""
    columns, shown = typed_columns(table, choices)[0], {info.name: info.display_name for info in infos}
    keep, typed = set(map(table.find, choices.keep)), set(map(table.find, choices.kinds))
    features = {info.name: columns[info.name] for info in infos if info.is_feature}
    plain = {
        info.name: columns[info.name] for info in infos if info.role == "feature" and info.name not in keep | typed
    }
    sets = table.remember("dummies", (*plain.values(), *shown.values()), partial(find_dummies, plain, shown))
    joined = {name: each for each in sets for name in each.columns}

    def refined(info: ColumnInfo) -> ColumnInfo:
        name, column = info.name, columns[info.name]
        if name in joined:
            return info.noting(f"It is one label of {quoted(joined[name].name)}.", joined=joined[name])
        if info.kind == ORDERED or (column.kind == "category" and name not in typed):
            order = _order(table.frame[name], column) or column.levels * (info.kind == ORDERED)
            guess = "its labels" * (name not in typed)
            return (
                info.noting(f"In order: {listing(order, 12)}.", kind=ORDERED, order=order, guess=guess)
                if order
                else info
            )
        if target and (column.kind == "date" or info.role == "time") and name not in keep:
            others = {other: each for other, each in features.items() if other != name}
            if traced := table.remember(
                ("trend", name), (target, *features.values()), partial(traced_by, column, others, target)
            ):
                return replace(info, trend_pieces=traced[0], guess=shown[traced[1]])
        elif (
            units
            and name in plain
            and table.remember(("codes", name), (column, units), partial(acts_as_labels, column, units))
        ):
            return replace(info, kind="category", guess="neighbouring ones act quite differently")
        return info

    return [refined(info) if info.is_feature and info.role != "entity" else info for info in infos]


def _order(cells: pd.Series, column: Column) -> tuple[str, ...]:
    if not (isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.ordered and column.distinct > 2):
        return order_of(column.levels)
    spelt = {fold(label): label for label in column.levels}
    given = (fold(cell_text(label)) for label in cells.dtype.categories)
    return tuple(dict.fromkeys(spelt[label] for label in given if label in spelt)) or column.levels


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


def _independent_rows(columns: dict[str, Column], target: Target, entity: Column | None) -> tuple[Target, Target]:
    """One row for each outcome seen, and one for each entity. Whatever tells repeats apart would seem to act."""

    def one_of_each(units: np.ndarray | None) -> Target:
        return target if units is None else target.take(np.unique(units, return_index=True)[1])

    units = entity_codes(entity, target.rows) if entity else None
    if units is not None and share_explained_by(units, target) >= HARDLY_VARIES:
        return one_of_each(units), one_of_each(units)
    outcomes = one_of_each(find_copies([each.values[target.rows] for each in columns.values()]) if columns else None)
    return outcomes, outcomes if units is None else one_of_each(units)
