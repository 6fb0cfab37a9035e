"""One row, as the good models see it. It needs the table's rows, which no report or file holds."""

from mamcr_core.document.blocks import Blocks, Field, PrintedTable, Prose, drawn
from mamcr_core.questions.one_row.answer import RowFindings
from mamcr_core.questions.one_row.charts import attribution_chart, vote_chart
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.text import percent

WHAT_THE_METHODS_DO = (
    "SHAP shares out the distance from an average prediction among the row's values. LIME compares made-up rows "
    "that have a similar value with those that do not. θ merges their sizes, as in the rest of the audit, "
    "whichever explainers are ticked."
)


def laid_open(row: RowFindings, focus: Focus) -> Blocks:
    yield drawn("row_votes", vote_chart(row))
    yield drawn("row_attributions", attribution_chart(row, **focus.rows))
    yield Prose("quiet", [WHAT_THE_METHODS_DO])


def fired_table(row: RowFindings) -> PrintedTable | None:
    fired = row.fired_rules()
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


QUESTION = Question("One row", Page("one_row", "One row", Menu.DECISIONS), section=None, brief=None, tables={})
