"""The Data page's controls for the table: how it is read, its target and its columns."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from mamcr_core.catalogue import data_page as say
from mamcr_core.catalogue.table import as_sentence
from mamcr_core.catalogue.wording import joined
from mamcr_core.dashboard import controls
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.server.drafts import Draft
from mamcr_core.data.choices import KINDS, ROLE_OPTIONS, Choices
from mamcr_core.data.column_roles import ColumnInfo
from mamcr_core.data.columns.parse import as_category
from mamcr_core.data.columns.whole_table import typed_columns
from mamcr_core.data.limits import MAX_CLASSES
from mamcr_core.data.prepare import describe_columns
from mamcr_core.data.reading import ReadOptions, options_that_fit
from mamcr_core.data.table import Table
from mamcr_core.errors import InputError
from mamcr_core.options import options_of

GUESS, NONE = "(guess)", "(none)"
DELIMITERS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
DECIMALS = {".": "Point", ",": "Comma"}
TASKS: dict[str | None, str] = {
    None: GUESS,
    "binary": "Two classes",
    "multiclass": "Several classes",
    "regression": "A quantity",
}
ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac-roman", "shift-jis", "gb18030")
CHOICES = options_of(Choices)
ROLES = {"feature": "feature", "ignored": "left out", "target": "target"} | {role: role for role in ROLE_OPTIONS}


def reading_options(draft: Draft) -> None:
    """Draws the options of reading that this kind of file can take."""
    upload = draft.upload
    fitting = options_that_fit(upload.content)
    offered: dict[str, dict[Any, str]] = {
        "sheet": {name: name for name in upload.sheets},
        "delimiter": DELIMITERS,
        "encoding": {name: name for name in (*ENCODINGS, upload.options.encoding) if name},
        "decimal": DECIMALS,
    }
    if not fitting:
        show.text(say.PARQUET_HAS_NO_OPTIONS, style="quiet")
        return

    def reread(name: str, value: Any) -> None:
        draft.reread(**{name: value})

    with st.container(horizontal=True):
        for name in (name for name in offered if name in fitting):
            label, value = options_of(ReadOptions)[name].label, getattr(upload.options, name)
            options: dict[Any, str] = {None: GUESS} | offered[name]
            controls.select(
                label, name, options, value, partial(reread, name), draft, accept_new_options=name == "encoding"
            )
        controls.number_or_none(
            "Header row (0 for none)",
            "header",
            upload.options.header,
            partial(reread, "header"),
            draft,
            placeholder=GUESS,
        )


def target(draft: Draft, table: Table) -> None:
    """Draws the pickers of the target, its task, and its positive class or cut."""
    choices = draft.choices
    name = None if choices.target is None else table.find(choices.target)

    def read_target_by(option: str, value: Any) -> None:
        draft.change_choices(**{"task": None, "positive": None, "cut": None, option: value})

    with st.container(horizontal=True):
        controls.select(
            say.TARGET,
            "target",
            {column: column for column in table.columns},
            name,
            lambda column: draft.change_choices(target=column),
            draft,
            placeholder="Choose a column",
        )
        if name is None:
            return
        info = next(info for info in describe_columns(table, choices) if info.name == name)
        controls.select("It holds", "task", TASKS, choices.task, partial(read_target_by, "task"), draft)
        if info.kind in ("number", "category") and 2 <= info.distinct <= MAX_CLASSES:
            labels = (*as_category(typed_columns(table, choices)[0][name]).levels, choices.positive)
            controls.select(
                CHOICES["positive"].label,
                "positive",
                {None: GUESS if info.distinct == 2 else NONE} | {label: label for label in labels if label},
                choices.positive,
                partial(read_target_by, "positive"),
                draft,
                help=CHOICES["positive"].help,
            )
        if info.kind == "number" and info.distinct > 2:
            change, meaning = partial(read_target_by, "cut"), CHOICES["cut"].help
            controls.number_or_none(say.CUT, "cut", choices.cut, change, draft, placeholder=NONE, help=meaning)


def columns(draft: Draft, table: Table) -> None:
    """Draws the editable table of columns, under the table's own headings."""
    infos = describe_columns(table, draft.choices)
    frame = pd.DataFrame(
        {
            "column": info.name,
            "shown_as": info.display_name,
            "role": ROLES[info.role],
            "kind": info.kind,
            "values_as": draft.choices.value_names.get(info.name, ""),
            "missing": info.missing_share,
            "distinct": info.distinct,
            "why": joined(as_sentence(info.reason), info.note),
        }
        for info in infos
    )
    editor, config = controls.shown("columns", draft.choices, draft.upload), st.column_config
    applied = editor.edits

    def apply(cells: dict[str, Any]) -> None:
        """Applies the edits that are new, since the editor reports all of them each time.

        The editor is kept only while it shows what the choices say.
        """
        edits = {
            row: new
            for row, changed in cells["edited_rows"].items()
            if (new := {field: cell for field, cell in changed.items() if applied.get((row, field), ...) != cell})
        }
        applied.update({(row, field): cell for row, new in edits.items() for field, cell in new.items()})
        editor.value = None
        if draft.upload is editor.owner:
            _apply_edits(draft, table, edits)
            if not any(new.get("role") in ("target", *ROLE_OPTIONS) for new in edits.values()):
                editor.value = draft.choices

    st.data_editor(
        frame,
        key=editor.key,
        on_change=editor.on_change(apply),
        hide_index=True,
        disabled=["column", "missing", "distinct", "why"],
        column_config={
            "column": config.TextColumn("Column", pinned=True),
            "shown_as": config.TextColumn("Shown as"),
            "role": config.SelectboxColumn("Role", options=list(ROLES.values()), required=True),
            "kind": config.SelectboxColumn("Kind", options=KINDS, required=True),
            "values_as": config.TextColumn("Values shown as", help="Such as 0:stayed,1:left"),
            "missing": show.percent_column("Missing"),
            "distinct": config.NumberColumn("Values", help=say.DISTINCT_HELP),
            "why": config.TextColumn(say.WHY, width="large"),
        },
    )
    show.csv_button(lambda: frame, "columns")


def missing_values(draft: Draft) -> None:
    choices, declared = draft.choices, CHOICES["missing"]
    controls.pick(
        declared.label,
        "missing",
        choices.missing,
        choices.missing,
        lambda words: draft.change_choices(missing=words),
        draft,
        accept_new_options=True,
        placeholder=say.TYPE_ONE,
        help=declared.help,
    )
    label = CHOICES["guess_markers"].label
    controls.enter(
        st.toggle, label, "markers", choices.guess_markers, lambda on: draft.change_choices(guess_markers=on), draft
    )


def _apply_edits(draft: Draft, table: Table, edited_rows: dict[int, dict[str, Any]]) -> None:
    changes = edited(draft.choices, describe_columns(table, draft.choices), edited_rows)
    after = describe_columns(table, replace(draft.choices, **changes))
    for row, cells in edited_rows.items():
        if cells.get("role") == "feature" and after[int(row)].reason:
            raise InputError(f"'{after[int(row)].name}' cannot be used: {after[int(row)].reason}.")
    draft.change_choices(**changes)


def edited(choices: Choices, infos: list[ColumnInfo], edited_rows: dict[int, dict[str, Any]]) -> dict[str, Any]:
    """Turns the edits of the table of columns into changes to the choices."""
    rename, kinds, value_names = dict(choices.rename), dict(choices.kinds), dict(choices.value_names)
    ignore, keep = dict.fromkeys(choices.ignore), dict.fromkeys(choices.keep)
    holders = {role: getattr(choices, role) for role in ("target", *ROLE_OPTIONS)}
    for row, cells in edited_rows.items():
        info = infos[int(row)]
        if "shown_as" in cells:
            rename[info.name] = cells["shown_as"] or ""
        if "values_as" in cells:
            value_names[info.name] = cells["values_as"] or ""
        if cells.get("kind"):
            kinds[info.name] = cells["kind"]
        if not (role := cells.get("role")):
            continue
        if info.role in holders and holders[info.role] == getattr(choices, info.role):
            holders[info.role] = None
        ignore.pop(info.name, None)
        keep.pop(info.name, None)
        if role in holders:
            holders[role] = info.name
        else:
            (keep if role == "feature" else ignore)[info.name] = None
    rename = {name: shown for name, shown in rename.items() if shown.strip() not in ("", name)}
    value_names = {name: text for name, text in value_names.items() if text.strip()}
    return holders | {
        "rename": rename,
        "value_names": value_names,
        "kinds": kinds,
        "ignore": tuple(ignore),
        "keep": tuple(keep),
    }
