"""The table of challengers, and how well their predictions match the outcomes."""

from functools import partial
from itertools import zip_longest

from mamcr_core.catalogue import challengers as say
from mamcr_core.catalogue import own_model
from mamcr_core.catalogue.one_row import prediction_label
from mamcr_core.catalogue.wording import paragraph
from mamcr_core.document.blocks import Blocks, Field, PrintedTable, prose, text_table
from mamcr_core.findings.view import Findings
from mamcr_core.questions.challengers import answer, measure
from mamcr_core.questions.question import Focus, Menu, Page, Question


def challenger_table(findings: Findings) -> PrintedTable | None:
    """Gives a line for the user's model and for each challenger."""
    if not (lines := answer.lines(findings)) or (rows := answer.judging_rows(findings)) is None:
        return None
    has_classes, has_ratios = bool(findings.whole.about.classes), lines[0].ratio is not None
    fields = [
        Field("Model", say.model_cell, "name"),
        Field("Columns", say.columns_cell),
        Field("AUC", lambda each: say.figure(each.figures.auc)) if has_classes else None,
        Field(say.loss_heading(has_classes=has_classes), lambda each: say.loss_cell(each.figures)),
        Field(say.cases_heading(rows.nouns), say.cases_cell) if rows.cases is not None else None,
        Field("Ratio", lambda each: f"{each.ratio:.2f}") if has_ratios else None,
        Field(say.BEHIND, say.gap_cell),
        Field("Good?", lambda each: say.GOODNESS[each.goodness]),
    ]
    footnote = paragraph([rows, say.key(findings.epsilon, lines)])
    full = partial(answer.challengers, findings)
    return PrintedTable("challengers", say.TABLE, list(filter(None, fields)), lines, full, footnote)


def calibration_table(findings: Findings) -> PrintedTable | None:
    """Gives the bands of the user's model and of the best one, side by side."""
    shown = {role: each for role, each in answer.by_role(findings).items() if role in ("own", "best") and each.bands}
    if not shown or (rule := findings.whole.rule) is None:
        return None
    outcome, rows = findings.whole.about.outcome(rule.output), []
    for number, bands in enumerate(zip_longest(*(each.bands for each in shown.values())), 1):
        cells = [str(number)]
        for band in bands:
            levels = (prediction_label(outcome, each) for each in (band.predicted, band.observed)) if band else ()
            cells += [f"{band.rows:,}", *levels] if band else [""] * 3
        rows.append(cells)
    headings = ["Band", *(heading for role in shown for heading in say.band_headings(role))]
    table = text_table("calibration", say.calibration_table(outcome), headings, rows)
    fields = [field._replace(kind="figure") for field in table.fields]
    return PrintedTable(table.name, table.title, fields, rows, partial(answer.calibration, findings), say.ABOUT_BANDS)


def section(findings: Findings, focus: Focus) -> Blocks:
    yield challenger_table(findings)
    yield calibration_table(findings)


def brief(findings: Findings) -> Blocks:
    if findings.whole.own_model:
        yield challenger_table(findings)
        yield prose("quiet", [answer.judging_rows(findings)])


QUESTION = Question(
    say.HEADING,
    Page("your_model", own_model.MENU_TITLE, Menu.DECISIONS),
    section,
    brief,
    {"challengers": answer.challengers, "calibration": answer.calibration},
    (measure.STAGE,),
    facts=answer.facts,
)
