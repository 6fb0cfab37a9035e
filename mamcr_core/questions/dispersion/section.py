"""The ranges, the costs and the size of the set, at every ε."""

from mamcr_core.catalogue import dispersion as say
from mamcr_core.charts.ranges import cost_chart
from mamcr_core.document.blocks import Blocks, drawn, terms
from mamcr_core.findings.view import Findings
from mamcr_core.questions.dispersion import answer
from mamcr_core.questions.dispersion.charts import dispersion_chart, set_size_chart, width_chart
from mamcr_core.questions.question import Focus, Menu, Page, Question


def section(findings: Findings, focus: Focus) -> Blocks:
    yield terms("epsilon")
    yield drawn("range_lengths", width_chart(findings, highlight=focus.highlight))
    yield drawn("dispersion", dispersion_chart(findings, **focus.rows), say.NO_RANGES)
    yield terms("theta", "break-even", "noise")
    yield drawn("costs", cost_chart(findings, **focus.rows))
    yield drawn("set_size", set_size_chart(findings))


QUESTION = Question(
    say.HEADING,
    Page("stability", "Stability", Menu.HOW),
    section,
    brief=None,
    tables={},
    facts=answer.facts,
    is_appendix=True,
)
