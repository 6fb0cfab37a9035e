"""Two tests of the audit itself."""

from mamcr_core.catalogue import checks as say
from mamcr_core.document.blocks import Blocks, drawn, prose, terms
from mamcr_core.findings.view import Findings
from mamcr_core.questions.checks import answer, measure
from mamcr_core.questions.checks.charts import coverage_chart, inclusion_chart
from mamcr_core.questions.question import Focus, Menu, Page, Question


def section(findings: Findings, focus: Focus) -> Blocks:
    yield drawn("coverage", coverage_chart(findings, **focus.rows), say.NO_FRESH_MODEL)
    if checked := answer.coverage(findings):
        yield prose("quiet", [say.ABOUT_OUTSIDERS if checked.expected is None else say.ABOUT_FRESH])
    inclusion = inclusion_chart(findings) if focus.in_full else None
    yield drawn("inclusion", inclusion)
    if findings.evidence.has_skill and not inclusion:
        yield prose("quiet", [say.LACKS_INCLUSION])
    yield terms("reference", "baseline", "theta")


QUESTION = Question(
    say.HEADING,
    Page("stability", "Stability", Menu.HOW),
    section,
    brief=None,
    tables={},
    stages=measure.STAGES,
    facts=answer.facts,
    is_appendix=True,
)
