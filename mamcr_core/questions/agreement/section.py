"""The explainers' ranks, how far they agree, and one model's way from raw values to θ."""

from dataclasses import replace

from mamcr_core.catalogue import agreement as say
from mamcr_core.document.blocks import Blocks, Terms, drawn, terms
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.findings.view import Findings
from mamcr_core.questions.agreement import answer
from mamcr_core.questions.agreement.charts import (
    merged_rank_bars,
    model_path,
    rank_bars,
    similarity_heatmap,
    top_half_heatmap,
)
from mamcr_core.questions.question import Focus, Menu, Page, Question

PATH_FEATURES_IN_PRINT = 12


def what_each_asks(findings: Findings) -> Terms:
    return Terms({EXPLAINERS[name].label: EXPLAINERS[name].question for name in findings.explainers})


def ranks(findings: Findings, focus: Focus) -> Blocks:
    yield drawn("rank_bars", rank_bars(findings, by_class=bool(focus.by_class), **focus.rows))
    yield drawn("merged_rank_bars", merged_rank_bars(findings, by_class=bool(focus.by_class), **focus.rows))
    yield from focus.also_by_class("merged_rank_bars", merged_rank_bars, findings)
    yield terms("borda", "theta")


def agreement(findings: Findings, focus: Focus) -> Blocks:
    yield drawn("top_half", top_half_heatmap(findings, **focus.rows))
    yield drawn("similarity", similarity_heatmap(findings), say.TICK_TWO)
    yield terms("rbo")


def merging(findings: Findings, focus: Focus, model: int) -> Blocks:
    """Shows how the raw values of the model at this position become its θ."""
    yield drawn("model_path", model_path(findings, model, **focus.rows), say.NO_VOTES)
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
    say.HEADING,
    Page("explainers", "Explainers", Menu.HOW),
    section,
    brief=None,
    tables={"importances": answer.importances, "theta": answer.theta},
    facts=answer.facts,
    is_appendix=True,
)
