"""The list in figures, and one row as the good models see it. No report or file holds a row."""

from mamcr_core.document.blocks import Blocks, Field, PrintedTable, Prose, drawn, prose
from mamcr_core.findings.view import Findings
from mamcr_core.questions.one_row import measure
from mamcr_core.questions.one_row.answer import list_sentences, rule_sentence
from mamcr_core.questions.one_row.charts import attribution_chart, list_chart, vote_chart
from mamcr_core.questions.one_row.reasons import Reasons
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.text import percent

WHAT_THE_METHODS_DO = (
    "SHAP shares out the distance from an average prediction among the row's values, and sets the order. LIME is a "
    "second view: it compares made-up rows that have a similar value with those that do not."
)


def brief(findings: Findings) -> Blocks:
    if said := list_sentences(findings):
        yield prose("plain", [rule_sentence(findings), *said])


def section(findings: Findings, focus: Focus) -> Blocks:
    yield from brief(findings)
    yield drawn("lists", list_chart(findings))


def laid_open(reasons: Reasons, focus: Focus) -> Blocks:
    yield drawn("row_votes", vote_chart(reasons))
    yield drawn("row_attributions", attribution_chart(reasons, **focus.rows))
    yield Prose("quiet", [WHAT_THE_METHODS_DO])


def fired_table(reasons: Reasons) -> PrintedTable | None:
    fired = reasons.fired_rules()
    fields = [
        Field("Model", lambda line: line.model, "name"),
        Field("Rule", lambda line: str(line.rule)),
        Field("If", lambda line: line.conditions, "sentence"),
        Field("Then", lambda line: line.predicts),
        Field("Support", lambda line: percent(line.support)),
        Field("Confidence", lambda line: percent(line.confidence)),
    ]
    title = "Which rule decides this row, in each good rule list?"
    return None if fired.empty else PrintedTable("fired_rules", title, fields, list(fired.itertuples()), lambda: fired)


QUESTION = Question(
    "Who is selected", Page("one_row", "List and one row", Menu.DECISIONS), section, brief, {}, (measure.STAGE,)
)
