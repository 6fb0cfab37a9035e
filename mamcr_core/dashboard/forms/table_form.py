"""The Data page's controls for the table: how it is read, its target and its columns."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.forms import drafts
from mamcr_core.dashboard.server.workspace import Upload
from mamcr_core.dashboard.widgets import bound, guarded, renew, renewable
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

GUESS = "Guess"
DELIMITERS = {"Comma": ",", "Semicolon": ";", "Tab": "\t", "Bar": "|", "Spaces": " "}
DECIMALS = {"Point": ".", "Comma": ","}
ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac-roman", "shift-jis", "gb18030")
TASKS = {"Two classes": "binary", "Several classes": "multiclass", "A quantity": "regression"}
CHOICES = options_of(Choices)
ROLES = {"feature": "feature", "ignored": "left out", "target": "target"} | {role: role for role in ROLE_OPTIONS}


def reading_options(upload: Upload) -> None:
    """Those that this kind of file can take."""
    fitting = options_that_fit(upload.content)
    offered = {
        "sheet": {name: name for name in upload.sheets},
        "delimiter": DELIMITERS,
        "encoding": {name: name for name in ENCODINGS},
        "decimal": DECIMALS,
    }
    if not fitting:
        show.text("A Parquet file says itself how it is to be read.", style="quiet")
        return
    with st.container(horizontal=True):
        for name in (name for name in offered if name in fitting):
            _guess_or(name, offered[name], getattr(upload.options, name))
        row = None if upload.options.header is None else int(upload.options.header)
        st.number_input(
            "Header row (0 for none)",
            min_value=0,
            value=None,
            placeholder=GUESS,
            **bound("header", row, lambda row: drafts.reread(header=row)),
        )


def _guess_or(option: str, values: dict[str, str], value: Any) -> None:
    shown = next((name for name in values if values[name] == value), value)
    st.selectbox(
        options_of(ReadOptions)[option].label,
        values if shown is None or shown in values else [*values, shown],
        index=None,
        placeholder=GUESS,
        accept_new_options=option == "encoding",
        **bound(option, shown, lambda name: drafts.reread(**{option: values.get(name, name)})),
    )


def target(table: Table, choices: Choices) -> None:
    name = None if choices.target is None else table.find(choices.target)
    with st.container(horizontal=True):
        st.selectbox(
            "Target: the column to predict",
            table.columns,
            index=None,
            placeholder="Choose a column",
            **bound("target", name, lambda name: drafts.change_choices(target=name)),
        )
        if name is None:
            return
        info = next(info for info in describe_columns(table, choices) if info.name == name)
        st.selectbox(
            "It holds",
            TASKS,
            index=None,
            placeholder=GUESS,
            **bound(
                "task",
                next((label for label, task in TASKS.items() if task == choices.task), None),
                lambda label: drafts.change_choices(task=TASKS.get(label), positive=None, cut=None),
            ),
        )
        if info.kind in ("number", "category") and 2 <= info.distinct <= MAX_CLASSES:
            labels = as_category(typed_columns(table, choices)[0][name]).levels
            st.selectbox(
                CHOICES["positive"].label,
                labels if choices.positive in (None, *labels) else [*labels, choices.positive],
                index=None,
                placeholder=GUESS if info.distinct == 2 else "None",
                help=CHOICES["positive"].help,
                **bound(
                    "positive", choices.positive, lambda it: drafts.change_choices(positive=it, cut=None, task=None)
                ),
            )
        if info.kind == "number" and info.distinct > 2:
            st.number_input(
                "Or a cut: positive from",
                value=None,
                step=1.0,
                format="%g",
                placeholder="None",
                help=CHOICES["cut"].help,
                **bound("cut", choices.cut, lambda cut: drafts.change_choices(cut=cut, positive=None, task=None)),
            )


def columns(table: Table, choices: Choices) -> None:
    infos = describe_columns(table, choices)
    frame = pd.DataFrame(
        {
            "column": info.name,
            "shown_as": info.display_name,
            "role": ROLES[info.role],
            "kind": info.kind,
            "missing": info.missing_share,
            "distinct": info.distinct,
            "why": " ".join(filter(None, [info.reason and f"{info.reason[0].upper()}{info.reason[1:]}.", info.note])),
        }
        for info in infos
    )
    key, config = renewable(drafts.COLUMN_EDITOR), st.column_config
    st.data_editor(
        frame,
        key=key,
        on_change=guarded(lambda: _apply_edits(st.session_state[key]["edited_rows"])),
        hide_index=True,
        disabled=["column", "missing", "distinct", "why"],
        column_config={
            "column": config.TextColumn("Column", pinned=True),
            "shown_as": config.TextColumn("Shown as"),
            "role": config.SelectboxColumn("Role", options=list(ROLES.values()), required=True),
            "kind": config.SelectboxColumn("Kind", options=KINDS, required=True),
            "missing": show.percent_column("Missing"),
            "distinct": config.NumberColumn("Values", help="How many different values it holds."),
            "why": config.TextColumn("Why it is no feature, and remarks", width="large"),
        },
    )
    show.csv_button(lambda: frame, "columns")


def missing_values(choices: Choices) -> None:
    st.multiselect(
        CHOICES["missing"].label,
        choices.missing,
        accept_new_options=True,
        placeholder="Type one and press Enter",
        help=CHOICES["missing"].help,
        **bound("missing", list(choices.missing), lambda words: drafts.change_choices(missing=words)),
    )
    st.toggle(
        CHOICES["guess_markers"].label,
        **bound("markers", choices.guess_markers, lambda on: drafts.change_choices(guess_markers=on)),
    )


def _apply_edits(edited_rows: dict[int, dict[str, Any]]) -> None:
    table, (choices, _) = drafts.table(), drafts.current()
    if table is None:
        return
    try:
        changes = edited(choices, describe_columns(table, choices), edited_rows)
        after = describe_columns(table, replace(choices, **changes))
        for row, cells in edited_rows.items():
            if cells.get("role") == "feature" and after[int(row)].reason:
                raise InputError(f"'{after[int(row)].name}' cannot be used: {after[int(row)].reason}.")
        drafts.change_choices(**changes)
        if any(cells.get("role") in ROLE_OPTIONS for cells in edited_rows.values()):
            renew(drafts.COLUMN_EDITOR)  # another column may have lost that role
    except InputError:
        renew(drafts.COLUMN_EDITOR)  # so that it does not show an edit which was refused
        raise


def edited(choices: Choices, infos: list[ColumnInfo], edited_rows: dict[int, dict[str, Any]]) -> dict[str, Any]:
    """The changes to the choices that the edits of the table of columns stand for."""
    rename, kinds = dict(choices.rename), dict(choices.kinds)
    ignore, keep = dict.fromkeys(choices.ignore), dict.fromkeys(choices.keep)
    holders = {role: getattr(choices, role) for role in ("target", *ROLE_OPTIONS)}
    for row, cells in edited_rows.items():
        info = infos[int(row)]
        if "shown_as" in cells:
            rename[info.name] = cells["shown_as"] or ""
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
    return holders | {"rename": rename, "kinds": kinds, "ignore": tuple(ignore), "keep": tuple(keep)}
