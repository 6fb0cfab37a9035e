"""What every registered question must do."""

import html
import json
from pathlib import Path

import pandas as pd
import pytest
from support.audits import KINDS, real
from support.figures import without_emphasis

from mamcr_core import Audit, load, questions
from mamcr_core.document.blocks import Figure, Gallery, PrintedTable, Prose
from mamcr_core.document.words import words_of
from mamcr_core.outlets import files
from mamcr_core.outlets.report import report_html
from mamcr_core.outlets.terminal import terminal_text
from mamcr_core.paths import APP_ROOT
from mamcr_core.questions.question import Focus
from mamcr_core.questions.registry import PAGES, QUESTIONS, TABLES


def test_every_folder_and_every_page_is_in_the_list():
    folders = {path.parent.name for path in Path(questions.__file__).parent.glob("*/__init__.py")}
    assert folders == set(QUESTIONS)
    pages = sorted(path.stem for path in (APP_ROOT / "pages").glob("*.py"))
    assert pages == sorted(page.stem for page in PAGES) and len(pages) <= 12


def test_no_two_claim_one_table_and_none_hides_a_member_of_the_audit():
    assert sum(len(question.tables) for question in QUESTIONS.values()) == len(TABLES.keys() - {"facts"})
    assert not set(TABLES) & {*vars(Audit), "evidence", "lens", "problem"}


@pytest.mark.parametrize("kind", KINDS)
def test_each_reaches_every_outlet_that_it_names_also_from_a_saved_audit(kind, tmp_path):
    findings = real(kind)
    audit = load(Audit.of(findings.whole, findings.lens).to_bytes())
    audit.export(tmp_path)
    report = html.unescape(without_emphasis((tmp_path / "report.html").read_text("utf-8").partition("</footer>")[0]))
    summary, terminal = json.loads((tmp_path / "summary.json").read_text("utf-8")), terminal_text(audit.findings)
    assert report_html(findings) == report_html(audit.findings)
    for name, question in QUESTIONS.items():
        for table, make in question.tables.items():
            assert list(pd.read_csv(tmp_path / f"{table}.csv")) == list(make(findings))
            assert getattr(audit, table).equals(make(findings))
        for block in question.section(findings, Focus()) if question.section else ():
            if isinstance(block, Figure):
                assert block.chart.question in report
            elif isinstance(block, PrintedTable):
                assert words_of(findings.whole).plain(block.title) in report
            elif isinstance(block, Prose):
                assert all(words_of(findings.whole).plain(sentence) in report for sentence in block.sentences)
        if question.brief:
            said = [each for block in question.brief(findings) if isinstance(block, Prose) for each in block.sentences]
            assert summary[name] == said
            assert all(words_of(findings.whole).terminal(sentence) in terminal for sentence in said)


def test_no_answer_takes_the_place_of_a_figure_in_the_summary(monkeypatch):
    findings = real("own model")
    monkeypatch.setattr(files, "QUESTIONS", {})
    taken = set(files.summary(findings)) - set(findings.evidence.about.options)
    assert not taken & set(QUESTIONS)


@pytest.mark.parametrize("name", [name for name, question in QUESTIONS.items() if question.section])
def test_each_section_has_something_to_say_of_some_audit(name):
    blocks = (block for kind in KINDS for block in QUESTIONS[name].section(real(kind), Focus()))
    assert any(isinstance(block, Figure | Gallery | PrintedTable) for block in blocks)
