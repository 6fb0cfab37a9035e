"""The findings as plain text."""

import shlex

from mamcr_core.catalogue.first_screen import terminal_opening
from mamcr_core.catalogue.wording import Said, sentence
from mamcr_core.data.choices import Choices
from mamcr_core.document.blocks import Block, PrintedTable, Prose
from mamcr_core.document.words import Words, words_of
from mamcr_core.facts.probes import ProbedScore
from mamcr_core.facts.table import Answer, LeftOut, TableNote
from mamcr_core.findings.view import Findings
from mamcr_core.options import options_of
from mamcr_core.questions.registry import in_order
from mamcr_core.run.settings import Settings

WIDEST_NAME = 40


def terminal_text(findings: Findings) -> str:
    about, words = findings.evidence.about, words_of(findings.whole)
    opening = [terminal_opening(about.name, about.target, about.task, about.rows)]
    blocks = [block for question in in_order(findings) if question.brief for block in question.brief(findings)]
    return "\n\n".join("\n".join(lines) for lines in [opening, *(_lines(block, words) for block in blocks)] if lines)


def _hint(said: Said) -> str:
    """Gives the option that does what a fact's first button does in the dashboard, if it has one."""
    if not (isinstance(said, TableNote | LeftOut | ProbedScore) and said.answers):
        return ""
    answer = said.answers[0]
    return f" [{answer.label}: {' '.join(map(_option, (answer, *answer.then)))}]"


def _option(answer: Answer) -> str:
    columns = ",".join(f'"{name}"' if "," in name else name for name in answer.columns)
    flag = (options_of(Choices) | options_of(Settings))[answer.option].flag
    return f"{flag} {shlex.quote('='.join(filter(None, [columns, answer.kind])))}"


def _lines(block: Block | None, words: Words) -> list[str]:
    if isinstance(block, Prose):
        start = "Note: " if block.kind == "caution" else ""
        return [start + words.terminal(sentence(said)) + _hint(said) for said in block.said]
    return _table(block) if isinstance(block, PrintedTable) else []


def _table(table: PrintedTable) -> list[str]:
    """Lays a table out in lines, without the columns of sentences, which no terminal is wide enough for."""
    columns = []
    for field in (field for field in table.fields if field.kind != "sentence"):
        cells = [field.heading, *map(field.cell, table.items)]
        width = max(map(len, cells))
        if field.kind == "figure":
            columns.append([cell.rjust(width) for cell in cells])
        else:  # a long name gets a line of its own
            width = min(width, WIDEST_NAME)
            columns.append([f"{cell}\n{'':{width}}" if len(cell) > width else cell.ljust(width) for cell in cells])
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
