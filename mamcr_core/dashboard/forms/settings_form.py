"""The Data page's controls for the run: model classes, metric and the rest, and the time that they will take."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mamcr_core.dashboard.forms import drafts
from mamcr_core.dashboard.server import environment
from mamcr_core.dashboard.widgets import bound, explainer_questions
from mamcr_core.data.dataset import Task
from mamcr_core.document.glossary import TERMS
from mamcr_core.evaluation.metrics import METRICS, metrics_for
from mamcr_core.explainers.registry import ENGINES, EXPLAINERS
from mamcr_core.explainers.skater import METHODS
from mamcr_core.models.registry import MODEL_CLASSES, class_label
from mamcr_core.run.execution.control import Control
from mamcr_core.run.execution.workers import Workers
from mamcr_core.run.settings import MOST_MODELS, MOST_SPLITS, Settings

AUTOMATIC = "Automatic"


def draw(settings: Settings, task: Task) -> None:
    with st.container(horizontal=True):
        st.pills(
            "Model classes",
            MODEL_CLASSES,
            selection_mode="multi",
            format_func=class_label,
            help="The kinds of model to search. A finding that holds across several is stronger, and takes longer.",
            disabled=settings.is_paper,
            wrap=True,
            **_setting("model_classes", list(settings.model_classes), _in_order_of(MODEL_CLASSES)),
        )
        st.selectbox(
            "Metric",
            metrics_for(task),
            index=None,
            format_func=lambda name: METRICS[name].label,
            placeholder=AUTOMATIC,
            help="How models are scored: by default accuracy, ROC AUC where one class holds over 80% of the rows, "
            "and R² for a quantity.",
            disabled=settings.is_paper,
            width=200,
            **_setting("metric", settings.metric),
        )
    with st.expander("More settings"):
        _more(settings)


def _more(settings: Settings) -> None:
    st.pills(
        "Explainers to compute",
        EXPLAINERS,
        selection_mode="multi",
        format_func=lambda name: EXPLAINERS[name].label,
        help=explainer_questions(EXPLAINERS),
        **_setting("explainers", list(settings.explainers), _in_order_of(EXPLAINERS)),
    )
    with st.container(horizontal=True):
        st.number_input(
            "Good models to sample", 1, MOST_MODELS, None, placeholder=AUTOMATIC, **_setting("models", settings.models)
        )
        st.number_input(
            "Splits",
            1,
            MOST_SPLITS,
            None,
            placeholder=AUTOMATIC,
            help=TERMS["split"],
            disabled=settings.is_paper,
            **_setting("splits", settings.splits),
        )
        st.number_input(
            "Widest ε (%)",
            step=1.0,
            format="%g",
            help="How far the ε slider reaches.",
            **_setting("max_epsilon", round(100 * settings.max_epsilon, 6), lambda widest: round(widest / 100, 8)),
        )
        st.number_input("Seed", 0, help="The same seed gives the same result.", **_setting("seed", settings.seed))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Engine",
            ENGINES,
            help="`libraries` calls shap, sage, dalex and the others themselves, to check `native`. It is far slower.",
            **_setting("engine", settings.engine),
        )
        st.selectbox(
            "Skater's method",
            METHODS,
            help="Whether Skater watches the score or the predictions change when a feature is shuffled.",
            **_setting("skater_method", settings.skater_method),
        )
        st.toggle(
            "Paper preset",
            help="The paper's literal recipe, for comparison: logistic models, accuracy, one split and no witnesses, "
            "so no feature is called essential or replaceable.",
            **_setting("preset", settings.is_paper, lambda on: "paper" if on else None),
        )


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


def _setting(name: str, value: Any, convert: Callable[[Any], Any] = lambda value: value) -> dict[str, Any]:
    return bound(f"setting_{name}", value, lambda new: drafts.change_settings(**{name: convert(new)}))


def _in_order_of(known: dict[str, Any]) -> Callable[[list[str]], tuple[str, ...]]:
    return lambda names: tuple(name for name in known if name in names)
