"""The report as one HTML file that needs no network and holds no row of the table."""

from dataclasses import dataclass
from importlib.resources import files

from mamcr_core.document.blocks import Block, Hint, Terms
from mamcr_core.findings.view import Findings
from mamcr_core.outlets.brief import brief_body
from mamcr_core.outlets.templates import rendered
from mamcr_core.questions.question import Focus
from mamcr_core.questions.registry import in_order


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]
    is_appendix: bool


def report_sections(findings: Findings, *, in_full: bool = False) -> list[Section]:
    """Composes the sections: the answers, then the method, and last all the terms that they use."""
    sections, meanings = [], dict[str, str]()
    focus = Focus(in_full=in_full or bool(findings.evidence.about.options.get("full")))
    for question in in_order(findings):
        composed = list(question.section(findings, focus) if question.section else ())
        if blocks := [block for block in composed if block and not isinstance(block, Hint | Terms)]:
            sections.append(Section(question.heading, list(blocks), question.is_appendix))
            meanings |= {t: m for block in composed if isinstance(block, Terms) for t, m in block.meanings.items()}
    sections.append(Section("Terms", [Terms(dict(sorted(meanings.items(), key=lambda item: item[0].lower())))], True))
    return sorted(sections, key=lambda section: section.is_appendix)


def report_html(findings: Findings) -> str:
    """Draws the report. It holds no date and no random name, so the same findings give the same text."""
    page = rendered("report.html.j2", findings.evidence, brief=brief_body(findings), sections=report_sections(findings))
    # Put in afterwards, since Jinja would copy its megabytes several times over.
    plotly = files("plotly").joinpath("package_data", "plotly.min.js").read_bytes().decode()
    return page.replace("<!-- plotly.js -->", plotly, 1)
