"""Where the user's own fitted model stands among the good models."""

from dataclasses import replace

import streamlit as st

from mamcr_core.charts.ranges import range_chart
from mamcr_core.dashboard import state
from mamcr_core.dashboard.drawing import frames, show
from mamcr_core.dashboard.server.orders import ModelUpload, Order
from mamcr_core.dashboard.widgets import file_drop, guarded, rows_shown
from mamcr_core.data.held_out import join_held_out
from mamcr_core.data.reading import read_table
from mamcr_core.findings import tables
from mamcr_core.findings.view import Findings
from mamcr_core.questions.own_model import answer as own_model
from mamcr_core.store.skops_files import load_skops


def placed(findings: Findings) -> None:
    verdict, *remarks = own_model.sentences(findings)
    show.text(verdict, style="lead")
    show.bullets(remarks)
    show.chart(range_chart(findings, **rows_shown(findings)), "own_ranges")
    show.heading("Where does its reliance lie in each range?")
    frames.prose(tables.own_model(findings), "your_model", ["feature", "theta", "place", "lower", "median", "upper"])
    show.terms("rashomon set", "reference", "theta", "sampled")


def receive_model(name: str, content: bytes) -> None:
    state.workspace().model_file = name, load_skops(content)


def receive_rows(name: str, content: bytes) -> None:
    state.workspace().held_out = read_table(content, name)


def place() -> None:
    space, order = state.workspace(), state.current_entry().order
    if order and space.model_file and space.held_out:
        join_held_out(order.table, space.held_out)  # rows that do not fit are refused before a run starts
        state.start(replace(order, own_model=ModelUpload(*space.model_file, space.held_out)))


def uploads(order: Order) -> None:
    space = state.workspace()
    show.text(
        f"Bring a model that was fitted on rows of {replace(order, own_model=None).name}, and rows that it never saw. "
        "The table is audited again, with those rows held out, so that all models are judged alike."
    )
    left, right = st.columns(2)
    with left:
        file_drop(
            "A scikit-learn model or pipeline, in skops format",
            "model_file",
            receive_model,
            help="Save it with `skops.io.dump(model, 'model.skops')`. Only scikit-learn's and NumPy's own types are "
            "accepted. Pickle and joblib files are never opened, since they can run code.",
        )
        if space.model_file:
            show.text(f"✓ {space.model_file[0]}")
    with right:
        file_drop("Its held-out rows, with the table's columns and target", "held_out_file", receive_rows)
        if space.held_out:
            show.text(f"✓ {space.held_out.name}: {len(space.held_out.frame):,} rows")
    ready = space.model_file is not None and space.held_out is not None
    st.button("Place my model", type="primary", disabled=not ready, on_click=guarded(place))


findings = state.current_audit().findings
order = state.current_entry().order
show.title("Your model", "Is the model that you use one of the good ones, and does it rely on what they rely on?")
if findings.evidence.own_model:
    placed(findings)
    if order:
        with st.expander("Try another model"):
            uploads(order)
elif order:
    uploads(order)
else:
    state.stop_with("This audit was saved without a model of yours. Run its table again to add one.", "data")
st.page_link(state.page_path("rashomon_set"), label="Find a good model that suits you", icon=":material/arrow_forward:")
