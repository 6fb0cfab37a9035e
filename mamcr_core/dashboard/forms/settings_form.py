"""The Data page's controls for the run, and the time that it will take. Labels and help come from the options."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mamcr_core.dashboard import controls
from mamcr_core.dashboard.server.drafts import Draft
from mamcr_core.dashboard.widgets import explainer_questions
from mamcr_core.data.dataset import Task
from mamcr_core.evaluation.metrics import METRICS, metrics_for
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.models.registry import MODEL_CLASSES, class_label
from mamcr_core.options import options_of
from mamcr_core.run.settings import Settings

AUTOMATIC = "Automatic"
SETTINGS = options_of(Settings)


def draw(draft: Draft, settings: Settings, task: Task) -> None:
    """Draws the controls for the run. `settings` are those of the draft that can take effect."""

    def setting(name: str, **more: Any) -> dict[str, Any]:
        return {
            "label": SETTINGS[name].label,
            "name": f"setting_{name}",
            "value": getattr(settings, name),
            "change": lambda new: draft.change_settings(**{name: new}),
            "owner": draft,
            "help": SETTINGS[name].help,
            "disabled": not settings.can_change(name),
        } | more

    with st.container(horizontal=True):
        classes = {name: class_label(name) for name in MODEL_CLASSES}
        controls.tick(options=classes, **setting("model_classes", value=settings.classes))
        metrics = {None: AUTOMATIC} | {name: METRICS[name].label for name in metrics_for(task)}
        controls.select(options=metrics, width=200, **setting("metric"))
        units = {None: AUTOMATIC} | {name: name for name in SETTINGS["split_by"].choices}
        controls.select(options=units, width=160, **setting("split_by"))
    with st.expander("More settings"):
        _more(draft, settings, setting)


def _more(draft: Draft, settings: Settings, setting: Callable[..., dict[str, Any]]) -> None:
    explainers = {name: explainer.label for name, explainer in EXPLAINERS.items()}
    controls.tick(options=explainers, **setting("explainers", help=explainer_questions(EXPLAINERS)))
    with st.container(horizontal=True):
        for name in (name for name, declared in SETTINGS.items() if declared.limits):
            controls.number_or_none(placeholder=AUTOMATIC, **setting(name))
        widest = setting("max_epsilon", label=f"{SETTINGS['max_epsilon'].label} (%)")
        controls.percentage(st.number_input, share=widest.pop("value"), step=1.0, format="%g", **widest)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name, declared in SETTINGS.items():
            if declared.choices and isinstance(declared.default, str):
                controls.select(options={choice: choice for choice in declared.choices}, **setting(name))
        preset = setting("preset", label="Paper preset", value=bool(settings.preset))
        preset["change"] = lambda on: draft.change_settings(preset="paper" if on else None)
        controls.enter(st.toggle, **preset)
        controls.enter(st.toggle, **setting("full"))
