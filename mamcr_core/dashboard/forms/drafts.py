"""The Data page's choices and settings, until they are run. Each table has its own, and they survive a reload."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from mamcr_core.dashboard import state
from mamcr_core.dashboard.server.specs import (
    FIRST_SAMPLE,
    sample_holding,
    sample_of,
    sample_spec,
    sample_table,
)
from mamcr_core.dashboard.server.workspace import Upload
from mamcr_core.dashboard.widgets import renew
from mamcr_core.data.choices import ROLE_OPTIONS, Choices
from mamcr_core.data.dataset import Task
from mamcr_core.data.prepare import describe_columns, prepare
from mamcr_core.data.table import Table
from mamcr_core.evaluation.metrics import metrics_for
from mamcr_core.models.registry import DEFAULT_CLASSES
from mamcr_core.notices import Notice
from mamcr_core.options import options_of
from mamcr_core.run.costs import run_seconds
from mamcr_core.run.problems import named_features, pose
from mamcr_core.run.settings import Settings
from mamcr_core.run.spec import AuditSpec
from mamcr_core.text import quoted

UPLOAD = "upload"
COLUMN_EDITOR = "columns"


@dataclass(frozen=True)
class Outline:
    """What the choices make of a table."""

    task: Task
    classes: tuple[str, ...]
    rows: int
    features: tuple[str, ...]
    notices: tuple[Notice, ...]


def source() -> str:
    """A sample's key, or `UPLOAD`."""
    has_upload, spec = state.workspace().upload is not None, state.current_entry().spec
    chosen = st.session_state.get("data_source")
    if chosen and (chosen != UPLOAD or has_upload):
        return chosen
    return UPLOAD if has_upload else sample_of(spec) or FIRST_SAMPLE


def choose_source(key: str) -> None:
    st.session_state.data_source = key
    renew(COLUMN_EDITOR)


def follow(spec: AuditSpec | None) -> None:
    """Turn the Data page to the table of the audit that is being looked at."""
    if spec:
        choose_source(sample_holding(spec.table) or UPLOAD)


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
    spec = entry.spec if entry.audit and entry.spec and sample_of(entry.spec) == key else sample_spec(key)
    return spec.choices, spec.settings


def change_choices(**changes: Any) -> None:
    choices, settings = current()
    if changes.get("target", choices.target) != choices.target:
        ignore = tuple(name for name in changes.get("ignore", choices.ignore) if name != changes["target"])
        changes |= {"task": None, "positive": None, "cut": None, "ignore": ignore}
        changes |= {
            role: None for role in ROLE_OPTIONS if changes.get(role, getattr(choices, role)) == changes["target"]
        }
        renew(COLUMN_EDITOR)
    choices = replace(choices, **changes)
    if (read := table()) is not None:
        describe_columns(read, choices)  # choices that leave no table of columns could not be undone
    state.workspace().drafts[source()] = choices, settings


def change_settings(**changes: Any) -> None:
    choices, settings = current()
    if changes.get("model_classes") == DEFAULT_CLASSES:
        changes["model_classes"] = None
    state.workspace().drafts[source()] = choices, replace(settings, **changes)


def outline(read: Table, choices: Choices) -> Outline:
    def work_out() -> Outline:
        dataset = prepare(read, choices)
        return Outline(dataset.task, dataset.classes, len(dataset.target), dataset.feature_names, dataset.notices)

    return read.remember("outline", choices, work_out)


def runnable(read: Table) -> tuple[AuditSpec, list[str]]:
    """The draft without the settings that it no longer fits, and a sentence for each of those."""
    choices, settings = current()
    shape, reasons = outline(read, choices), settings.without_effect()
    if settings.metric not in (None, *metrics_for(shape.task)):
        reasons["metric"] = f"it is not one for a {shape.task} target"
    for name, features in named_features(settings).items():
        if absent := [feature for feature in features if feature not in shape.features]:
            reasons[name] = f"{quoted(absent[0])} is no longer a feature"
    declared = options_of(Settings)
    said = [
        f"{declared[name].label}: your choice ({declared[name].in_words(getattr(settings, name))}) is set aside, "
        f"since {reason}."
        for name, reason in reasons.items()
    ]
    return AuditSpec(read, choices, replace(settings, **dict.fromkeys(reasons))), said  # type: ignore[arg-type]


def forecast(wanted: AuditSpec) -> tuple[str, float]:
    """How the rows would be split, and the seconds that the run would take on one core."""

    def estimate() -> tuple[str, float]:
        settings = wanted.settings.resolved()
        problem = pose(prepare(wanted.table, wanted.choices), settings)
        return problem.plan.sentence, run_seconds(problem, settings)

    return wanted.table.remember("estimate", (wanted.choices, wanted.settings), estimate)
