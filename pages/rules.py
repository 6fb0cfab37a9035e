"""One good rule list: its rules in order, the grouped matrix and the graph."""

from typing import Any, NoReturn

import pandas as pd
import streamlit as st

from mamcr_core.dashboard import model_card, state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.widgets import guarded
from mamcr_core.findings.evidence import Evidence, ModelRecord
from mamcr_core.findings.verdicts import percent
from mamcr_core.models.registry import class_label, model_class
from mamcr_core.questions.rules.charts import grouped_matrix, rule_graph
from mamcr_core.text import counted

RULE_CLASSES = ("corels", "cba")
CERTIFICATES = {
    True: "CORELS certified this list: among its candidate rules, no list strikes a better balance between errors on "
    "its training rows and length.",
    False: "CORELS did not certify this list. It is the best found before the search reached its limit.",
}
COLUMNS: dict[str, Any] = {
    "rule": st.column_config.NumberColumn("Rule", width=50),
    "conditions": "If",
    "predicts": "Then",
    "support": show.percent_column("Support"),
    "confidence": show.percent_column("Confidence"),
    "lift": st.column_config.NumberColumn("Lift", format="%.2f"),
    "rows_decided": "Rows decided",
}


def say_how_to_get_them(evidence: Evidence) -> NoReturn:
    about, order = evidence.about, state.current_entry().order
    fitting = tuple(name for name in RULE_CLASSES if about.task in model_class(name).tasks)
    if not fitting:
        state.stop_with(
            "Rule lists predict classes, and this target is a number. To get them, cut it into two classes and tick "
            "CORELS or CBA among the model classes.",
            "data",
        )
    if set(RULE_CLASSES) & set(about.model_classes):
        gaps = [r.gap for r in evidence.models.records if r.recipe.model_class in RULE_CLASSES and r.beats_baseline]
        remedy = (
            f"The best is {percent(min(gaps))} behind the reference: widen ε that far, in the sidebar."
            if gaps and min(gaps) <= about.max_epsilon
            else "None beat guessing and came within the widest ε. To read some anyway, audit rule lists on their own."
        )
        state.stop_with(f"No rule list is a good model at this ε. {remedy}", "data")
    names = " or ".join(name.upper() for name in fitting)
    show.note(f"This audit has no rule lists. To get them, run it with {names} among the model classes.")
    if order and not order.settings.is_paper:
        wider = order.with_settings(model_classes=(*order.settings.model_classes, *fitting))
        st.button("Run it with rule lists too", type="primary", on_click=guarded(lambda: state.start(wider)))
    st.page_link(state.page_path("data"), label="Choose the model classes", icon=":material/arrow_forward:")
    st.stop()


def summary(record: ModelRecord, evidence: Evidence) -> str:
    rules = counted(len(record.details["rules"]) - 1, "rule")
    score = f"{evidence.metric.label} {record.score:.3f}"
    return f"{record.name}: {class_label(record.recipe.model_class)}, {rules}, {score}"


def rule_table(rules: list[dict[str, Any]], classes: tuple[str, ...]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "rule": number,
            "conditions": " and ".join(rule["conditions"]) or "otherwise",
            "predicts": classes[rule["class"]],
            **{measure: rule[measure] for measure in ("support", "confidence", "lift")},
            "rows_decided": rule["captured"],
        }
        for number, rule in enumerate(rules, 1)
    )


show.title(
    "What do the good rule lists say?",
    "A rule list is a model that a person can read: the first rule that fits a row decides it.",
)
findings = state.current_audit(needs_skill=True).findings
evidence = findings.evidence
members = [record for record, member in zip(evidence.models.records, findings.members, strict=True) if member]
members.sort(key=lambda record: (record.origin != "reference", not record.is_sampled, record.gap))
lists = {record.name: record for record in members if record.details.get("rules")}
if not lists:
    say_how_to_get_them(evidence)

chosen = st.selectbox(
    f"Choose among {counted(len(lists), 'good rule list')}",
    lists,
    format_func=lambda name: summary(lists[name], evidence),
    key=f"rule list of {state.current_entry().key}",
    persist_state="session",
    width=520,
)
record, classes = lists[chosen], evidence.about.classes
rules = record.details["rules"]
certificate = [CERTIFICATES[record.details["certified"]]] if "certified" in record.details else []
show.text(model_card.provenance(evidence, record), f"It predicts {evidence.about.target}.", *certificate)
show.table(rule_table(rules, classes), "rules", columns=COLUMNS)
judged = "fits" if record.recipe.model_class == "cba" else "decides"
show.text(
    f"Confidence: how often a rule is right on the training rows that it {judged}. Support: those right rows as a "
    "share of all training rows. Lift: confidence divided by how common the class is; above 1 beats chance.",
    style="quiet",
)
show.chart(grouped_matrix(rules, classes), "rule_matrix")
show.chart(rule_graph(rules, classes), "rule_graph")
