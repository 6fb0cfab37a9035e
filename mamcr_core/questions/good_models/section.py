"""Which of the models that were tried are good."""

from mamcr_core.catalogue import good_models as say
from mamcr_core.document.blocks import Blocks, drawn, terms
from mamcr_core.findings.view import Findings
from mamcr_core.questions.good_models import answer
from mamcr_core.questions.good_models.charts import score_histogram
from mamcr_core.questions.question import Focus, Menu, Page, Question


def section(findings: Findings, focus: Focus) -> Blocks:
    yield drawn("scores", score_histogram(findings))
    yield terms("reference", "baseline", "gap")


QUESTION = Question(
    say.HEADING,
    Page("rashomon_set", "Rashomon set", Menu.HOW),
    section,
    brief=None,
    tables={"models": answer.models},
    facts=answer.facts,
    is_appendix=True,
)
