"""The explainers' ranks, how far they agree, and one model's way from raw values to θ."""

from dataclasses import replace

from mamcr_core.document.blocks import Blocks, Terms, drawn, terms
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.findings.view import Findings
from mamcr_core.questions.agreement import answer
from mamcr_core.questions.agreement.charts import model_path, similarity_heatmap, top_half_heatmap
from mamcr_core.questions.agreement.rank_charts import merged_rank_bars, rank_bars
from mamcr_core.questions.question import Focus, Menu, Page, Question

PATH_FEATURES_IN_PRINT = 12


def what_each_asks(findings: Findings) -> Terms:
    return Terms({EXPLAINERS[name].label: EXPLAINERS[name].question for name in findings.explainers})


def ranks(findings: Findings, focus: Focus) -> Blocks:
    yield drawn("rank_bars", rank_bars(findings, by_class=bool(focus.by_class), **focus.rows))
    yield from focus.by_classes("merged_rank_bars", merged_rank_bars, findings)
    yield terms("borda", "theta")


def agreement(findings: Findings, focus: Focus) -> Blocks:
    yield drawn("top_half", top_half_heatmap(findings, **focus.rows))
    yield drawn("similarity", similarity_heatmap(findings), "Tick two explainers to compare them.")
    yield terms("rbo")


def merging(findings: Findings, focus: Focus, model: int) -> Blocks:
    no_votes = "Every ticked explainer abstains on this model. Choose another, or tick more explainers."
    yield drawn("model_path", model_path(findings, model, **focus.rows), no_votes)
    yield terms("share", "borda", "rbo", "theta")


def section(findings: Findings, focus: Focus) -> Blocks:
    yield what_each_asks(findings)
    yield from ranks(findings, focus)
    yield from agreement(findings, focus)
    if findings.sampled.any():
        yield from merging(
            findings, replace(focus, most=min(focus.most, PATH_FEATURES_IN_PRINT)), int(findings.sampled.argmax())
        )


QUESTION = Question(
    "How the explainers were merged",
    Page("explainers", "Explainers", Menu.HOW),
    section,
    brief=None,
    tables={"importances": answer.importances, "theta": answer.theta},
    is_appendix=True,
)
