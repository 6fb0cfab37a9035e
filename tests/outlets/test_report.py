import html
import re
import subprocess
import sys
from dataclasses import replace

import pytest
from support.audits import ABOUT, KINDS, by_hand, real, wide
from support.figures import without_emphasis
from support.planted import mixed
from support.problems import quick_audit

from mamcr_core.api import Audit
from mamcr_core.catalogue.protected import NOT_FAIRNESS
from mamcr_core.catalogue.record import LIMITS
from mamcr_core.catalogue.reliance import NEED_TABLE
from mamcr_core.catalogue.wording import sentence
from mamcr_core.document.words import words_of
from mamcr_core.findings.view import Findings
from mamcr_core.notices import Notice
from mamcr_core.outlets.report import report_html
from mamcr_core.questions.protected.answer import attributes
from mamcr_core.questions.reliance.conclusions import headline


def text(findings):
    """What a reader sees, less the charts."""
    body = without_emphasis(report_html(findings)).partition("<body>")[2].partition("</footer>")[0]
    return html.unescape(re.sub(r"<script.*?</script>|<nav.*?</nav>|<[^>]*>", " ", body, flags=re.S))


@pytest.mark.parametrize("kind", KINDS)
def test_conclusions_come_first_and_limits_last(kind):
    findings = real(kind)
    read = text(findings)
    order = [
        words_of(findings.whole).plain(sentence(headline(findings)[0])),
        "Which of the models tried",
        findings.evidence.about.fingerprint,
        LIMITS[0],
    ]
    places = [read.index(part) for part in order]
    assert places == sorted(places)
    assert not re.search(r"\bnan\b", read)
    assert (NEED_TABLE in read) == (findings.obstacle is None)
    assert ("Your own model" in read) == (kind == "own model")
    assert (NOT_FAIRNESS in read) == bool(attributes(findings))


def test_it_says_what_was_done():
    about = replace(ABOUT, seed=4711, rows=5000, ignored={"case_id": "Every row differs."}, versions={"numpy": "9.9"})
    read = text(by_hand(about=replace(about, notices=(Notice("Three rows had no target."),))))
    for fact in ("4711", "case_id", "Every row differs.", "numpy 9.9", "Three rows", "a random 100", "0.800 ± 0.016"):
        assert fact in read


def test_past_the_first_rows_minor_features_are_only_named():
    read = text(wide())
    assert read.count(" of 12 ") < 60 and "The CSV file has them all" in read


def test_it_holds_no_row():
    frame = mixed().assign(size=lambda frame: (frame["size"] + 5).round(5), person=[f"person-{i}" for i in range(400)])
    own_part = report_html(quick_audit(frame, "y", models=12, splits=1, jobs=1).findings).partition("</footer>")[0]
    assert "person-" not in own_part
    assert not {str(value) for value in frame["size"] if len(str(value)) == 7} & set(re.findall(r"[\d.]+", own_part))


def test_another_process_writes_the_same_bytes_without_plotlys_figures(tmp_path):
    findings = real("odd names")
    Audit.of(findings.evidence, findings.lens).save(tmp_path / "audit.mamcr")
    code = (
        "import sys, mamcr_core; from mamcr_core.outlets.report import report_html\n"
        "sys.stdout.buffer.write(report_html(mamcr_core.load('audit.mamcr').findings).encode())\n"
        "assert 'plotly.basedatatypes' not in sys.modules"
    )
    written = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, check=True).stdout
    same = written == report_html(Findings(findings.evidence, findings.lens)).encode()
    assert same  # compared apart, or a failure would print megabytes
