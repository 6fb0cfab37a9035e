"""The report as one HTML file that needs no network and holds no row of the table."""

import base64
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from jinja2 import Environment, StrictUndefined, Template

from mamcr_core.charts.palette import VERDICT_COLOURS, VERDICT_SYMBOLS
from mamcr_core.document.blocks import Block, Hint, PrintedTable, Terms
from mamcr_core.document.spreadsheets import to_csv
from mamcr_core.findings.view import Findings
from mamcr_core.questions.question import Focus
from mamcr_core.questions.registry import QUESTIONS


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]
    is_appendix: bool


def report_sections(findings: Findings, *, in_full: bool = False) -> list[Section]:
    """The answers come first and the method after them. All the terms are explained together, at the end."""
    sections, meanings = [], dict[str, str]()
    focus = Focus(in_full=in_full or bool(findings.evidence.about.options.get("full")))
    for question in QUESTIONS.values():
        composed = list(question.section(findings, focus) if question.section else ())
        if blocks := [block for block in composed if block and not isinstance(block, Hint | Terms)]:
            sections.append(Section(question.heading, list(blocks), question.is_appendix))
            meanings |= {t: m for block in composed if isinstance(block, Terms) for t, m in block.meanings.items()}
    sections.append(Section("Terms", [Terms(dict(sorted(meanings.items(), key=lambda item: item[0].lower())))], True))
    return sorted(sections, key=lambda section: section.is_appendix)


def report_html(findings: Findings) -> str:
    """The same findings give the same text: it holds no date and no random name."""
    page = _template().render(
        about=findings.evidence.about,
        findings=findings,
        sections=report_sections(findings),
        colours=VERDICT_COLOURS,
        symbols=VERDICT_SYMBOLS,
        style=_asset("report.css"),
        script=_asset("report.js"),
    )
    # Put in afterwards, since Jinja would copy its megabytes several times over.
    plotly = files("plotly").joinpath("package_data", "plotly.min.js").read_bytes().decode()
    return page.replace("<!-- plotly.js -->", plotly, 1)


@cache
def _template() -> Template:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    # Jinja's `tojson` writes <, > and & as escapes, so no name can close the script element that holds a figure.
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= {"kind": lambda block: type(block).__name__, "csv_address": _csv_address}
    return environment.from_string(_asset("report.html.j2"))


def _asset(name: str) -> str:
    return files("mamcr_core.outlets").joinpath("template", name).read_text(encoding="utf-8")


def _csv_address(table: PrintedTable) -> str:
    return "data:text/csv;charset=utf-8;base64," + base64.b64encode(to_csv(table.frame()).encode()).decode()
