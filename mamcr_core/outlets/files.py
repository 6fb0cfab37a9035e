"""The output files of an audit, other than the saved audit."""

import json
from dataclasses import asdict
from typing import Any

from mamcr_core.catalogue.wording import sentence
from mamcr_core.document.blocks import Prose
from mamcr_core.document.spreadsheets import to_csv
from mamcr_core.facts.table import NoticeKind
from mamcr_core.findings.view import Findings
from mamcr_core.notices import note_of
from mamcr_core.outlets.brief import brief_html
from mamcr_core.outlets.report import report_html
from mamcr_core.questions.checks.evidence import FRESH
from mamcr_core.questions.registry import QUESTIONS, TABLES
from mamcr_core.questions.reliance.conclusions import cautions, headline

SUMMARY, BRIEF, REPORT, SAVED_AUDIT = "summary.json", "brief.html", "report.html", "audit.mamcr"
SLIDES, MEMO = "slides.pptx", "memo.docx"
DECISIONS, ADVERSE_REASONS = "decisions.csv", "adverse_reasons.csv"  # they hold rows, so they wait to be asked for
NAMES = (*(f"{name}.csv" for name in TABLES), SUMMARY, BRIEF, REPORT, SAVED_AUDIT)


def summary(findings: Findings) -> dict[str, Any]:
    """Gives the options as given, then what the run settled on and found, then each question's answer in sentences."""
    evidence = findings.evidence
    noticed = [
        findings.obstacle or findings.shortage,
        *cautions(findings),
        *(note_of(it) for it in evidence.about.notices if it.kind != NoticeKind.LEFT_OUT),
    ]
    found = {
        "baseline": evidence.baseline,
        "reference_score": evidence.reference_score,
        "own_score": evidence.own_model and evidence.own_model.model.records[0].score,
        "noise": evidence.noise,
        "explainers": findings.explainers,
        "splits": [asdict(split) for split in evidence.splits],
        "members": int(findings.members.sum()),
        "sampled_members": int(findings.sampled.sum()),
        "explained_models": len(evidence.models) + len(findings.measured(FRESH) or ()),
        "failures": [asdict(failure) for failure in evidence.failures],
        "headline": list(map(sentence, headline(findings))),
        "notices": list(dict.fromkeys(map(sentence, filter(None, noticed)))),
    }
    answers = {
        name: [said for block in question.brief(findings) if isinstance(block, Prose) for said in block.sentences]
        for name, question in QUESTIONS.items()
        if question.brief
    }
    return evidence.about.options | asdict(evidence.about) | asdict(findings.lens) | found | answers


def text_files(findings: Findings) -> dict[str, str]:
    """Gives the content of each text file, by its name."""
    files = {f"{name}.csv": to_csv(table(findings)) for name, table in TABLES.items()}
    described = json.dumps(summary(findings), indent=2, ensure_ascii=False)
    return files | {SUMMARY: f"{described}\n", BRIEF: brief_html(findings), REPORT: report_html(findings)}
