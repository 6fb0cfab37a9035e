"""One good rule list: its rules in order, the grouped matrix and the graph."""

from mamcr_core.document.blocks import Blocks, Field, PrintedTable, Prose, drawn, prose
from mamcr_core.findings.view import Findings
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.questions.rules import answer
from mamcr_core.questions.rules.charts import grouped_matrix, rule_graph
from mamcr_core.rashomon.fit import Fit
from mamcr_core.text import counted, percent

RULES_IN_PRINT = 25
CERTIFICATES = {
    True: "CORELS certified this list: among its candidate rules, no list strikes a better balance between errors on "
    "its training rows and length.",
    False: "CORELS did not certify this list. It is the best found before the search reached its limit.",
    None: "",
}
FIELDS = [
    Field("Rule", lambda line: str(line.rule)),
    Field("If", lambda line: line.conditions, "sentence"),
    Field("Then", lambda line: line.predicts),
    Field("Support", lambda line: percent(line.support)),
    Field("Confidence", lambda line: percent(line.confidence)),
    Field("Lift", lambda line: f"{line.lift:.2f}"),
    Field("Rows decided", lambda line: f"{line.rows_decided:,}"),
]


def rule_table(findings: Findings, record: Fit, most: int | None = None) -> PrintedTable:
    frame = answer.rules(findings, [record])
    lines = list(frame.itertuples())[:most]
    # Only a list that is searched as a whole has a certificate. Any other mines each rule on its own.
    judged = "fits" if record.details.certified is None else "decides"
    footnote = (
        f"Confidence: how often a rule is right on the training rows that it {judged}. Support: those right rows as a "
        "share of all training rows. Lift: confidence divided by how common the class is; above 1 beats chance."
        + (f" The CSV file has all {len(frame)} rules." if len(lines) < len(frame) else "")
    )
    return PrintedTable("rules", "The first rule that fits a row decides it", FIELDS, lines, lambda: frame, footnote)


def one_list(findings: Findings, record: Fit, most: int | None = None) -> Blocks:
    about = findings.evidence.about
    yield prose("caution", [answer.shortfall(findings, record)])
    yield prose("plain", [f"It predicts {about.target}.", CERTIFICATES[record.details.certified]])
    yield rule_table(findings, record, most)
    yield drawn("rule_matrix", grouped_matrix(record.details.rules, about.classes))
    yield drawn("rule_graph", rule_graph(record.details.rules, about.classes))


def brief(findings: Findings) -> Blocks:
    if lists := answer.good_lists(findings):
        first = answer.list_label(findings.evidence, lists[0])
        yield Prose("plain", [f"We found {counted(len(lists), 'good rule list')}. The first is {first}."])


def section(findings: Findings, focus: Focus) -> Blocks:
    if lists := answer.readable_lists(findings):
        yield from brief(findings)
        yield from one_list(findings, lists[0], RULES_IN_PRINT)


QUESTION = Question(
    "A rule list", Page("rashomon_set", "Rashomon set", Menu.HOW), section, brief, {"rules": answer.rules}
)
