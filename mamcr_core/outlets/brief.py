"""The audit on one printed page, which is also the report's first and what a notebook shows."""

from mamcr_core.catalogue import first_screen as say
from mamcr_core.catalogue import validation
from mamcr_core.findings.rivals import rivals
from mamcr_core.findings.view import Findings
from mamcr_core.outlets.front import FIRST_ROWS, doubts, front_html
from mamcr_core.outlets.rivals import rivals_html
from mamcr_core.outlets.templates import asset, rendered
from mamcr_core.outlets.validation import validation_html
from mamcr_core.questions.protected.answer import in_short
from mamcr_core.questions.reliance.conclusions import cautions, headline

MOST_OF_EACH, ROWS_BELOW_A_MODEL = 2, 3  # sentences and topics, so that it stays one page


def brief_body(findings: Findings, *, counts: bool = True) -> str:
    """Draws the brief without a page around it. Without the rivals' `counts`, nothing has to be worked out."""
    can_draw, has_own = not findings.obstacle, findings.whole.own_model is not None
    pair, warned = rivals(findings) if can_draw and not has_own else None, list(cautions(findings))
    further = {
        say.GROUPS: [] if has_own else in_short(findings, MOST_OF_EACH),
        say.TAKE_CARE: [*warned[:MOST_OF_EACH], say.FURTHER_CAUTIONS] if len(warned) > MOST_OF_EACH else warned,
    }
    return rendered(
        "brief.html.j2",
        findings.evidence,
        features=len(findings.evidence.features),
        own_question=has_own and validation.question(findings.whole.about.target),
        validation=validation_html(findings),
        front=front_html(findings, most=ROWS_BELOW_A_MODEL if has_own else FIRST_ROWS) if can_draw else "",
        instead=[] if can_draw else dict.fromkeys([*headline(findings), *doubts(findings.evidence.about)]),
        rivals=rivals_html(findings, pair, counts=counts) if pair else "",
        further={title: said for title, said in further.items() if said},
    )


def brief_html(findings: Findings) -> str:
    return rendered("page.html.j2", findings.evidence, brief=brief_body(findings))


def notebook_html(findings: Findings) -> str:
    return f"<style>{asset('front.css')}</style>{brief_body(findings, counts=False)}"
