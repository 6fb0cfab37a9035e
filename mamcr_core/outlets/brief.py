"""The audit on one printed page, which is also the report's first and what a notebook shows."""

from mamcr_core.findings.rivals import rivals
from mamcr_core.findings.view import Findings
from mamcr_core.outlets.front import front_html
from mamcr_core.outlets.rivals import rivals_html
from mamcr_core.outlets.templates import asset, rendered
from mamcr_core.questions.own_model.answer import standing
from mamcr_core.questions.protected.fairer import fairer
from mamcr_core.questions.reliance.sentences import cautions, headline

MOST_OF_EACH = 2  # sentences, so that it stays one page


def brief_body(findings: Findings, *, counts: bool = True) -> str:
    """Without `counts`, nothing has to be worked out."""
    can_draw, groups = not findings.obstacle, fairer(findings)
    pair, warned = rivals(findings) if can_draw else None, cautions(findings)
    further = {
        "Your model": standing(findings),
        "Protected groups": groups.in_short(MOST_OF_EACH) if groups else [],
        "Take care": [*warned[:MOST_OF_EACH], *["The report has further cautions."] * (len(warned) > MOST_OF_EACH)],
    }
    return rendered(
        "brief.html.j2",
        findings.evidence,
        features=len(findings.evidence.features),
        front=front_html(findings) if can_draw else "",
        instead=[] if can_draw else headline(findings),
        rivals=rivals_html(findings, pair, counts=counts) if pair else "",
        further={title: said for title, said in further.items() if said},
    )


def brief_html(findings: Findings) -> str:
    return rendered("page.html.j2", findings.evidence, brief=brief_body(findings))


def notebook_html(findings: Findings) -> str:
    return f"<style>{asset('front.css')}</style>{brief_body(findings, counts=False)}"
