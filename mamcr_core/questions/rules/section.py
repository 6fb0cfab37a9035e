"""One good rule list: its rules in order, the grouped matrix and the graph."""

from functools import partial

from mamcr_core.catalogue import rules as say
from mamcr_core.document.blocks import Blocks, Field, PrintedTable, drawn, prose
from mamcr_core.findings.view import Findings
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.questions.rules import answer
from mamcr_core.questions.rules.charts import grouped_matrix, rule_graph
from mamcr_core.rashomon.fit import Fit
from mamcr_core.text import percent

FIELDS = [
    Field("Rule", lambda rule: str(rule.number)),
    Field("If", lambda rule: say.antecedent_words(rule.tests), "sentence"),
    Field("Then", lambda rule: rule.predicts),
    Field("Support", lambda rule: percent(rule.support)),
    Field("Confidence", lambda rule: percent(rule.confidence)),
    Field("Lift", lambda rule: f"{rule.lift:.2f}"),
    Field("Rows decided", lambda rule: f"{rule.rows:,}"),
]


def rule_table(findings: Findings, record: Fit, most: int | None = None) -> PrintedTable:
    """Tabulates a list's rules in order, or only the first so many."""
    rules = answer.listed_rules(findings, record)
    # Only a list that is searched as a whole has a certificate. Any other mines each rule on its own.
    footnote = say.about_measures(is_mined=record.details.certified is None, rules=len(rules), shown=len(rules[:most]))
    frame = partial(answer.rules, findings, [record])
    return PrintedTable("rules", say.RULE_TABLE, FIELDS, rules[:most], frame, footnote)


def one_list(findings: Findings, record: Fit, most: int | None = None) -> Blocks:
    """Gives one list with its table and its two charts."""
    rules = answer.listed_rules(findings, record)
    yield prose("caution", [answer.shortfall(findings, record)])
    yield prose("plain", [answer.list_of_rules(findings, record)])
    yield rule_table(findings, record, most)
    yield drawn("rule_matrix", grouped_matrix(rules))
    yield drawn("rule_graph", rule_graph(rules))


def brief(findings: Findings) -> Blocks:
    if count := answer.how_many(findings):
        yield prose("plain", [count, answer.list_of_rules(findings, answer.good_lists(findings)[0])])


def section(findings: Findings, focus: Focus) -> Blocks:
    if lists := answer.readable_lists(findings):
        yield prose("plain", [answer.how_many(findings)])
        yield from one_list(findings, lists[0], answer.RULES_IN_PRINT)


QUESTION = Question(
    say.HEADING,
    Page("rashomon_set", "Rashomon set", Menu.HOW),
    section,
    brief,
    {"rules": answer.rules},
    facts=answer.facts,
)
