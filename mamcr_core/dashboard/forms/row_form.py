"""The controls for typing a new row."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from mamcr_core.dashboard import controls
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.server.workspace import Entry
from mamcr_core.data.dataset import BLANK, Feature
from mamcr_core.errors import InputError
from mamcr_core.evaluation.gate import check_typed_row
from mamcr_core.findings.evidence import About
from mamcr_core.findings.view import Findings
from mamcr_core.questions.one_row.rows import NEW_ROW, Row, value_text
from mamcr_core.rashomon.problem import Problem
from mamcr_core.text import quoted

ACROSS = 4
MOST_FIELDS = 40


def draw(findings: Findings, problem: Problem, start: Row, entry: Entry) -> Row:
    """Draws a field for each leading column, and gives the row as edited. Edits last until another row is chosen."""
    entry.typed = {start.name: (edits := entry.typed.get(start.name, {}))}
    dataset, shown, owner = problem.dataset, findings.order[:MOST_FIELDS], (findings.whole, start.name)
    for first in range(0, len(shown), ACROSS):
        for column, j in zip(st.columns(ACROSS), shown[first:], strict=False):
            with column:
                options = _options(findings.whole.about, dataset.features[j], dataset.values[:, j])
                _field(j, dataset.features[j], options, edits.get(j, start.values[j]), edits, owner)
    values = np.array([edits.get(j, value) for j, value in enumerate(start.values)])
    if np.array_equal(values, start.values, equal_nan=True):
        return start
    for sentence in check_typed_row(values, problem.preprocessing, edits).sentences:
        show.note(sentence, "warning")
    return Row(NEW_ROW, values)


def _options(about: About, feature: Feature, column: np.ndarray) -> dict[float, str]:
    """Gives the values to pick from, with their names: a category's labels, or numbers that all have a name."""
    if feature.is_category:
        return {code: about.label(feature.name, level) for code, level in enumerate(feature.levels)}
    named = {float(value): name for value, name in about.value_names.get(feature.name, {}).items()}
    return named if np.isin(column, list(named)).all() else {}


def _field(
    j: int, feature: Feature, options: dict[float, str], value: float, edits: dict[Any, Any], owner: Any
) -> None:
    def set_to(new: float | None) -> None:
        edits[j] = np.nan if new is None else float(new)

    def set_date(text: str) -> None:
        try:
            set_to(
                (pd.to_datetime(text, format="ISO8601") - pd.Timestamp(0)) / pd.Timedelta(days=1)
                if text.strip()
                else None
            )
        except (ValueError, TypeError, OverflowError):
            raise InputError(f"{quoted(text)} is not a date. Write it like 2024-01-31.") from None

    show.text(feature.name, style="quiet")  # a widget's own label would be read as Markdown
    label, name, hidden = f"Value {j + 1}", f"cell_{j}", {"label_visibility": "collapsed"}
    if options:
        controls.select(label, name, options, value, set_to, owner, **hidden)
    elif feature.is_date:
        text = value_text(feature, value).replace(BLANK, "")
        controls.enter(st.text_input, label, name, text, set_date, owner, **hidden)
    else:
        controls.number_or_none(label, name, None if np.isnan(value) else value, set_to, owner, **hidden)
