"""The audit on one printed page, which is also the report's first and what a notebook shows."""

from mamcr_core.catalogue import first_screen as say
from mamcr_core.findings.rivals import rivals
from mamcr_core.findings.view import Findings
from mamcr_core.outlets.front import doubts, front_html
from mamcr_core.outlets.rivals import rivals_html
from mamcr_core.outlets.templates import asset, rendered
from mamcr_core.questions.own_model.answer import standing
from mamcr_core.questions.protected.answer import in_short
from mamcr_core.questions.reliance.conclusions import cautions, headline

MOST_OF_EACH = 2  # sentences, so that it stays one page


def brief_body(findings: Findings, *, counts: bool = True) -> str:
    """Draws the brief without a page around it. Without the rivals' `counts`, nothing has to be worked out."""
    can_draw = not findings.obstacle
    pair, warned = rivals(findings) if can_draw else None, list(cautions(findings))
    further = {
        say.YOUR_MODEL: standing(findings),
        say.GROUPS: in_short(findings, MOST_OF_EACH),
        say.TAKE_CARE: [*warned[:MOST_OF_EACH], say.FURTHER_CAUTIONS] if len(warned) > MOST_OF_EACH else warned,
    }
    return rendered(
        "brief.html.j2",
        findings.evidence,
        features=len(findings.evidence.features),
        front=front_html(findings) if can_draw else "",
        instead=[] if can_draw else dict.fromkeys([*headline(findings), *doubts(findings.evidence.about)]),
        rivals=rivals_html(findings, pair, counts=counts) if pair else "",
        further={title: said for title, said in further.items() if said},
    )


def brief_html(findings: Findings) -> str:
    return rendered("page.html.j2", findings.evidence, brief=brief_body(findings))


def notebook_html(findings: Findings) -> str:
    return f"<style>{asset('front.css')}</style>{brief_body(findings, counts=False)}"
