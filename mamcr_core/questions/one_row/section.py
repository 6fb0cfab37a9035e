"""The list in figures, and one row as the good models see it. No report or file holds a row."""

from mamcr_core.catalogue import one_row as say
from mamcr_core.document.blocks import Blocks, Field, PrintedTable, Prose, drawn, prose
from mamcr_core.facts.one_row import DisputedRows, SharedList
from mamcr_core.findings.rule_facts import selection_rule
from mamcr_core.findings.view import Findings
from mamcr_core.questions.one_row import answer, measure
from mamcr_core.questions.one_row.charts import attribution_chart, list_chart, vote_chart
from mamcr_core.questions.one_row.reasons import Reasons
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.text import percent


def brief(findings: Findings) -> Blocks:
    if on_lists := answer.list_facts(findings):
        yield prose("plain", [selection_rule(findings), *on_lists])


def section(findings: Findings, focus: Focus) -> Blocks:
    match answer.list_facts(findings):
        case [SharedList() as shared, DisputedRows() as disputed, *others]:
            yield prose("plain", [selection_rule(findings), shared, *others])
            yield drawn("lists", list_chart(shared, disputed))


def laid_open(reasons: Reasons, focus: Focus) -> Blocks:
    """Gives the charts of one row's votes and reasons."""
    yield drawn("row_votes", vote_chart(reasons))
    yield drawn("row_attributions", attribution_chart(reasons, **focus.rows))
    yield Prose("quiet", [say.ABOUT_SHAP_AND_LIME])


def fired_table(reasons: Reasons) -> PrintedTable | None:
    """Lists the rule that decides a row in each good rule list, if there is any."""
    fired, about = reasons.fired_rules(), reasons.panel.findings.whole.about
    fields = [
        Field("Model", lambda line: line.model, "name"),
        Field("Rule", lambda line: str(line.rule)),
        Field("If", lambda line: line.conditions, "sentence"),
        Field("Then", lambda line: about.label(about.target, line.predicts)),
        Field("Support", lambda line: percent(line.support)),
        Field("Confidence", lambda line: percent(line.confidence)),
    ]
    lines = list(fired.itertuples())
    return PrintedTable("fired_rules", say.RULES_TABLE, fields, lines, lambda: fired) if lines else None


QUESTION = Question(
    say.HEADING,
    Page("one_row", say.MENU_TITLE, Menu.DECISIONS),
    section,
    brief,
    {},
    (measure.STAGE,),
    facts=answer.facts,
)
