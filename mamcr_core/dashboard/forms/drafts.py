"""The Data page's choices and settings, until they are run. Each table has its own, and they survive a reload."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from mamcr_core.dashboard import state
from mamcr_core.dashboard.server.orders import FIRST_SAMPLE, Order, sample_order, sample_table
from mamcr_core.dashboard.server.workspace import Upload
from mamcr_core.dashboard.widgets import renew
from mamcr_core.data.choices import Choices
from mamcr_core.data.dataset import Task
from mamcr_core.data.prepare import describe_columns, prepare
from mamcr_core.data.table import Table
from mamcr_core.evaluation.metrics import metrics_for
from mamcr_core.run.costs import run_seconds
from mamcr_core.run.problems import pose
from mamcr_core.run.settings import Settings

UPLOAD = "upload"
COLUMN_EDITOR = "columns"


@dataclass(frozen=True)
class Outline:
    """What the choices make of a table."""

    task: Task
    classes: tuple[str, ...]
    rows: int
    features: tuple[str, ...]
    notices: tuple[str, ...]


def source() -> str:
    """A sample's key, or `UPLOAD`."""
    has_upload, order = state.workspace().upload is not None, state.current_entry().order
    chosen = st.session_state.get("data_source")
    if chosen and (chosen != UPLOAD or has_upload):
        return chosen
    return UPLOAD if has_upload else (order and order.sample) or FIRST_SAMPLE


def choose_source(key: str) -> None:
    st.session_state.data_source = key
    renew(COLUMN_EDITOR)


def follow(order: Order | None) -> None:
    """Turn the Data page to the table of the audit that is being looked at."""
    if order:
        choose_source(order.source if isinstance(order.source, str) else UPLOAD)


def receive(name: str, content: bytes) -> None:
    space = state.workspace()
    space.upload = Upload(name, content)
    space.drafts.pop(UPLOAD, None)
    choose_source(UPLOAD)


def reread(**options: Any) -> None:
    space = state.workspace()
    if old := space.upload:
        space.upload = new = Upload(old.name, old.content, replace(old.options, **options))
        table = new.read()
        if table is None or old.table is None or table.columns != old.table.columns:
            space.drafts[UPLOAD] = Choices(), current()[1]
        renew(COLUMN_EDITOR)


def table() -> Table | None:
    upload = state.workspace().upload
    return upload.read() if upload and source() == UPLOAD else sample_table(source())


def current() -> tuple[Choices, Settings]:
    key, entry = source(), state.current_entry()
    if key in state.workspace().drafts:
        return state.workspace().drafts[key]
    if key == UPLOAD:
        return Choices(), Settings()
    order = entry.order if entry.audit and entry.order and entry.order.sample == key else sample_order(key)
    return order.choices, order.settings


def change_choices(**changes: Any) -> None:
    choices, settings = current()
    if changes.get("target", choices.target) != choices.target:
        ignore = tuple(name for name in changes.get("ignore", choices.ignore) if name != changes["target"])
        changes |= {"task": None, "positive": None, "cut": None, "ignore": ignore}
        renew(COLUMN_EDITOR)
    choices = replace(choices, **changes)
    if (read := table()) is not None:
        describe_columns(read, choices)  # choices that leave no table of columns could not be undone
    state.workspace().drafts[source()] = choices, settings


def change_settings(**changes: Any) -> None:
    choices, settings = current()
    state.workspace().drafts[source()] = choices, replace(settings, **changes)


def outline(read: Table, choices: Choices) -> Outline:
    def work_out() -> Outline:
        dataset = prepare(read, choices)
        return Outline(dataset.task, dataset.classes, len(dataset.target), dataset.feature_names, dataset.notices)

    return read.remember("outline", choices, work_out)


def order(read: Table) -> Order:
    """The draft, less the settings that its table no longer fits."""
    choices, settings = current()
    shape = outline(read, choices)
    if settings.is_paper:
        settings = replace(settings, model_classes=Settings.model_classes, metric=None, splits=None, protected=())
    if settings.metric not in metrics_for(shape.task):
        settings = replace(settings, metric=None)
    if any(name not in shape.features for group in settings.groups or () for name in group):
        settings = replace(settings, groups=None)
    settings = replace(settings, protected=tuple(name for name in settings.protected if name in shape.features))
    return Order(read if source() == UPLOAD else source(), choices, settings)


def seconds_on_one_core(wanted: Order) -> float:
    def estimate() -> float:
        settings = wanted.settings.resolved()
        return run_seconds(pose(prepare(wanted.table, wanted.choices), settings), settings)

    return wanted.table.remember("estimate", (wanted.choices, wanted.settings), estimate)
