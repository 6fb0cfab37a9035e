"""The Data page's controls for the run, and the time that it will take. Labels and help come from the options."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import streamlit as st

from mamcr_core.dashboard.forms import drafts
from mamcr_core.dashboard.server import environment
from mamcr_core.dashboard.widgets import bound, explainer_questions
from mamcr_core.data.dataset import Task
from mamcr_core.evaluation.metrics import METRICS, metrics_for
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.models.registry import MODEL_CLASSES, class_label
from mamcr_core.options import options_of
from mamcr_core.run.execution.control import Control
from mamcr_core.run.execution.workers import Workers
from mamcr_core.run.settings import PAPER_SETTINGS, Settings

AUTOMATIC = "Automatic"
SETTINGS = options_of(Settings)


def draw(settings: Settings, task: Task) -> None:
    with st.container(horizontal=True):
        _several(replace(settings, model_classes=settings.classes), "model_classes", MODEL_CLASSES, class_label)
        st.selectbox(
            options=metrics_for(task),
            index=None,
            format_func=lambda name: METRICS[name].label,
            placeholder=AUTOMATIC,
            width=200,
            **_setting(settings, "metric"),
        )
        st.selectbox(
            options=SETTINGS["split_by"].choices,
            index=None,
            placeholder=AUTOMATIC,
            width=160,
            **_setting(settings, "split_by"),
        )
    with st.expander("More settings"):
        _more(settings)


def _more(settings: Settings) -> None:
    _several(
        settings, "explainers", EXPLAINERS, lambda name: EXPLAINERS[name].label, help=explainer_questions(EXPLAINERS)
    )
    with st.container(horizontal=True):
        for name, declared in SETTINGS.items():
            if declared.limits:
                empty: dict[str, Any] = {"value": None, "placeholder": AUTOMATIC} if declared.default is None else {}
                st.number_input(
                    min_value=declared.limits[0], max_value=declared.limits[1], **empty, **_setting(settings, name)
                )
        widest = _setting(settings, "max_epsilon", lambda share: round(100 * share, 6), lambda e: round(e / 100, 8))
        st.number_input(f"{widest.pop('label')} (%)", step=1.0, format="%g", **widest)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name, declared in SETTINGS.items():
            if declared.choices and isinstance(declared.default, str):
                st.selectbox(options=declared.choices, **_setting(settings, name))
        preset = _setting(settings, "preset", bool, lambda on: "paper" if on else None)
        st.toggle(f"Paper {preset.pop('label').lower()}", **preset)


def _several(settings: Settings, name: str, known: Iterable[str], label: Callable[[str], str], **more: Any) -> None:
    bound_to = _setting(settings, name, list, lambda ticked: tuple(each for each in known if each in ticked))
    st.pills(options=known, selection_mode="multi", format_func=label, wrap=True, **bound_to | more)


def _setting(
    settings: Settings,
    name: str,
    show: Callable[[Any], Any] = lambda value: value,
    read: Callable[[Any], Any] = lambda value: value,
) -> dict[str, Any]:
    """The arguments of the widget for one setting."""
    return {
        "label": SETTINGS[name].label,
        "help": SETTINGS[name].help,
        "disabled": settings.is_paper and name in PAPER_SETTINGS,
        **bound(
            f"setting_{name}", show(getattr(settings, name)), lambda new: drafts.change_settings(**{name: read(new)})
        ),
    }


def time_estimate(seconds_on_one_core: float) -> str:
    if environment.scheduler():
        return f"It is {_duration(seconds_on_one_core)} of work for one core, shared out over the cluster."
    cores = Workers.jobs(Control(), seconds_on_one_core)
    return f"It should take {_duration(seconds_on_one_core / cores)}, or less where results are cached."


def _duration(seconds: float) -> str:
    if seconds < 7.5:
        return "a few seconds"
    if seconds < 90:
        return f"about {5 * round(seconds / 5)} seconds"
    return f"about {round(seconds / 60)} minutes" if seconds < 5400 else f"about {round(seconds / 3600)} hours"
