"""Two tests of the audit itself."""

from mamcr_core.document.blocks import Blocks, drawn, prose, terms
from mamcr_core.findings.view import Findings
from mamcr_core.questions.checks import answer, measure
from mamcr_core.questions.checks.charts import coverage_chart, inclusion_chart
from mamcr_core.questions.question import Focus, Menu, Page, Question

ABOUT_OUTSIDERS = (
    "Fresh models are good models that neither the sampling nor the search for the ends made. Some have other settings "
    "and lack some columns, and the rest were moved in random directions. One that lies outside a range shows that "
    "the range is too short."
)
ABOUT_FRESH = (
    "Fresh models are good models that took no part in the ranges. With r models in a range, chance alone leaves a "
    "fresh one inside it (r − 1)/(r + 1) of the time, so a few misses are to be expected."
)
LACKS_INCLUSION = (
    "The check of the features' order is not included. It needs the table's rows: run the audit with every question "
    "(--full) to keep it in the report and the saved audit."
)


def section(findings: Findings, focus: Focus) -> Blocks:
    coverage = coverage_chart(findings, **focus.rows)
    yield drawn(
        "coverage",
        coverage,
        "No fresh model is good at this ε, so the ranges cannot be checked. Widen ε in the sidebar.",
    )
    if checked := answer.coverage(findings):
        yield prose("quiet", [ABOUT_OUTSIDERS if checked.expected is None else ABOUT_FRESH])
    inclusion = inclusion_chart(findings) if focus.in_full else None
    yield drawn("inclusion", inclusion)
    if findings.evidence.has_skill and not inclusion:
        yield prose("quiet", [LACKS_INCLUSION])
    yield terms("reference", "baseline", "theta")


QUESTION = Question(
    "Checks of the audit itself",
    Page("stability", "Stability", Menu.HOW),
    section,
    brief=None,
    tables={},
    stages=measure.STAGES,
    is_appendix=True,
)
