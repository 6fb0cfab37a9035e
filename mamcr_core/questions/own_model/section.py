"""The user's own model beside the good ones."""

from functools import partial

from mamcr_core.catalogue import own_model as say
from mamcr_core.catalogue.charts import all_in_the_file
from mamcr_core.catalogue.figures import UNKNOWN, condition_label
from mamcr_core.catalogue.one_row import prediction_label
from mamcr_core.catalogue.wording import joined, phrase
from mamcr_core.charts.ranges import range_chart
from mamcr_core.document.blocks import Blocks, Field, PrintedTable, drawn, prose
from mamcr_core.facts.fact import Estimate
from mamcr_core.facts.own_model import Period
from mamcr_core.findings.view import Findings
from mamcr_core.questions.own_model import answer, measure
from mamcr_core.questions.own_model.charts import time_chart
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.text import capitalised


def brief(findings: Findings) -> Blocks:
    said = answer.in_sentences(findings)
    return prose("lead", said[:1]), prose("list", said[1:])


def place_table(findings: Findings, most: int) -> PrintedTable | None:
    """Lists the features that the user's model relies on most, each beside the good models' range."""
    if not (reliances := answer.reliances(findings)):
        return None
    of_ours = {
        each.name: say.range_cell(Estimate(each.median, each.sampled_lower, each.sampled_upper))
        for each in findings.features
    }
    fields = [
        Field("Feature", lambda own: own.subject[0], "name"),
        Field("Your model's reliance", lambda own: f"{own.estimate.value:.0%}"),
        Field(say.TYPICAL_RELIANCE, lambda own: of_ours[own.subject[0]]),
        Field("Where it lies", lambda own: capitalised(phrase(own))),
    ]
    footnote = joined(say.ON_OTHER_ROWS, all_in_the_file(most, len(reliances)))
    full = partial(answer.own_model, findings)
    return PrintedTable("own_model", say.PLACE_TABLE, fields, reliances[:most], full, footnote)


def reversal_table(findings: Findings) -> PrintedTable | None:
    """Lists the segments with most reversals, and every protected group."""
    if not (listed := answer.listed_reversals(findings)):
        return None
    fields = [
        Field("Rows where", say.segment_words, "name"),
        Field("Rows", lambda each: f"{each.rows:,}" if each.rows else ""),
        Field(say.REVERSED, phrase),
    ]
    full = partial(answer.reversals, findings)
    return PrintedTable("reversals", say.REVERSAL_TABLE, fields, listed, full, say.BY_CHANCE)


def period_table(findings: Findings) -> PrintedTable | None:
    """Lists each period with both models' scores, and with what the user's model predicts there."""
    own, about, rule = findings.whole.own_model, findings.whole.about, findings.whole.rule
    if not (own and own.over_time and rule):
        return None
    has_classes, outcome = bool(about.classes), about.outcome(rule.output)

    def score(place: int, period: Period) -> str:
        return say.score_cell(period.scores[place], has_classes=has_classes) if period.scores else UNKNOWN

    name = say.familiar_score(has_classes=has_classes)
    fields = [
        Field("Period", lambda each: condition_label(each.when).removeprefix("in "), "name"),
        Field("Rows", lambda each: f"{each.rows:,}"),
        *(Field(f"{model}: {name}", partial(score, place)) for place, model in enumerate(say.BOTH_MODELS)),
        Field("Yours predicts", lambda each: prediction_label(outcome, each.predicted)),
        Field("Observed", lambda each: prediction_label(outcome, each.observed)),
    ]
    return PrintedTable("own_periods", say.period_table(own.over_time.column), fields, own.over_time.periods)


def details(findings: Findings, focus: Focus) -> Blocks:
    """Gives the charts and tables behind the findings."""
    yield drawn("own_periods", time_chart(findings))
    yield period_table(findings)
    if places := place_table(findings, focus.most):
        yield drawn("own_ranges", range_chart(findings, **focus.rows))
        yield places
    yield reversal_table(findings)


def section(findings: Findings, focus: Focus) -> Blocks:
    if findings.evidence.own_model:
        yield from brief(findings)
        yield from details(findings, focus)


QUESTION = Question(
    say.HEADING,
    Page("your_model", say.MENU_TITLE, Menu.DECISIONS),
    section,
    brief,
    {"own_model": answer.own_model, "reversals": answer.reversals},
    (measure.STAGE,),
    facts=answer.facts,
)
