"""How pages show things. Streamlit reads labels, alerts, captions and headings as Markdown; these functions never do.

Pass anything that holds a user's names or values through them, or as the options of a selectbox or multiselect.
"""

from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Any, Literal

import pandas as pd
import streamlit as st

from mamcr_core.catalogue.first_screen import SAVE_PICTURE
from mamcr_core.catalogue.wording import Said, paragraph
from mamcr_core.charts.chart import Chart
from mamcr_core.charts.narrow import fitted
from mamcr_core.dashboard import state
from mamcr_core.dashboard.drawing import refusals, width
from mamcr_core.dashboard.drawing.quick_figure import QuickFigure
from mamcr_core.dashboard.server.guard import fetchable
from mamcr_core.document.spreadsheets import to_csv

Tone = Literal["info", "warning", "error"]


def said(fact: Said) -> str:
    """Words a fact or a caption as HTML, with the audit's names set off."""
    return state.words().html(paragraph([fact]))


def title(words: str, *lines: str, of: str = "") -> None:
    """A page's title, the name of what it is `of`, and the lines below it."""
    below = "".join(f'<p class="mamcr-quiet">{escape(line)}</p>' for line in lines)
    beside = f" <small>{escape(of)}</small>" if of else ""
    st.html(f'<h1 class="mamcr-title">{said(words)}{beside}</h1>{below}')


def heading(words: str) -> None:
    st.html(f'<h2 class="mamcr-heading">{said(words)}</h2>')


def text(*facts: Said | None, style: Literal["plain", "lead", "quiet"] = "plain") -> None:
    """One paragraph."""
    st.html(f'<p class="mamcr-{style}">{said(paragraph(facts))}</p>')


def paragraphs(facts: Iterable[Said]) -> None:
    """An answer, with each sentence on a line of its own."""
    st.html("".join(f'<p class="mamcr-lead">{said(each)}</p>' for each in facts))


def bullets(facts: Iterable[Said]) -> None:
    if items := "".join(f"<li>{said(each)}</li>" for each in facts):
        st.html(f'<ul class="mamcr-list">{items}</ul>')


def note(message: Said, tone: Tone = "info") -> None:
    """A coloured box."""
    role = "alert" if tone == "error" else "status"
    st.html(f'<p class="mamcr-note mamcr-{tone}" role="{role}">{said(message)}</p>')


def chart(drawn: Chart, key: str, *, on_select: Callable[[], None] | None = None, small: bool = False) -> None:
    """A chart under its question and answer.

    `key` is unique on the page. `on_select` is called at a click on a point, which `st.session_state[key]` then holds.
    """
    if small:
        st.html(f'<h3 class="mamcr-small-heading">{said(drawn.question)}</h3>')
    else:
        heading(drawn.question)
        text(drawn.sentence)
    words, fixed = state.words(), drawn.figure["layout"].get("xaxis", {}).get("fixedrange")
    figure, question, sentence = words.figure(drawn.figure), words.plain(drawn.question), words.plain(drawn.sentence)
    st.plotly_chart(
        QuickFigure(figure if small else fitted(figure, width.of_page()), clickable=on_select is not None),
        key=key,
        theme=None,
        on_select=on_select or "ignore",
        selection_mode="points",
        alt=f"{question} {sentence}",
        config={
            "modeBarButtons": [["zoom2d", "pan2d", "resetScale2d"]],
            "displayModeBar": not fixed and "hover",
            "displaylogo": False,
        },
    )
    save_buttons(key, question, sentence, ("png", "svg"))
    if small:
        text(drawn.sentence, style="quiet")


def save_buttons(key: str, heading: str, sentence: str = "", forms: Iterable[str] = ("png",)) -> None:
    """Buttons that download the picture within the element of this key. save_chart.js answers them."""
    about = f'data-holder="st-key-{escape(key)}" data-title="{escape(heading)}" data-sentence="{escape(sentence)}"'
    buttons = "".join(f'<button data-format="{form}" title="{SAVE_PICTURE}">{form.upper()}</button>' for form in forms)
    st.html(f'<div class="mamcr-save" {about}>{buttons}</div>')


def table(frame: pd.DataFrame, name: str, *, columns: Mapping[str, Any] | None = None, **options: Any) -> Any:
    """A table and its download as `name`.csv. `columns` is a `column_config`; `options` go to `st.dataframe`."""
    options = {"key": f"{name}_table", "alt": name.replace("_", " ")} | options
    # The grid cuts a percentage short rather than rounding it, and would then disagree with the sentences.
    shares = [name for name, config in (columns or {}).items() if _is_percentage(config) and name in frame]
    rounded = frame.round(dict.fromkeys(shares, 3))
    shown = st.dataframe(rounded, hide_index=True, column_config=columns, placeholder="", **options)
    csv_button(lambda: frame, name)
    return shown


def csv_button(frame: Callable[[], pd.DataFrame], name: str, label: str = "Download as CSV") -> None:
    download(label, lambda: to_csv(frame()), f"{name}.csv", type="tertiary")


def download(label: str, content: Callable[[], str | bytes], file_name: str, **options: Any) -> None:
    """A button whose file is made only at a click, in a thread that cannot call Streamlit."""
    options = {"key": f"download_{file_name}", "icon": ":material/download:"} | options
    st.download_button(
        label, fetchable(state.workspace(), content, refusals.reasons()), file_name, on_click="ignore", **options
    )


def percent_column(label: str, meaning: str | None = None) -> Any:
    """For `columns`: a share, shown as a percentage."""
    return st.column_config.NumberColumn(label, format="percent", step=0.001, help=meaning)


def _is_percentage(config: Any) -> bool:
    return isinstance(config, dict) and config.get("type_config", {}).get("format") == "percent"
