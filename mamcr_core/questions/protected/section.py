"""How models treat the protected groups, what stands in for the attributes, and what doing without them costs."""

from functools import partial

from mamcr_core.catalogue import challengers
from mamcr_core.catalogue import protected as say
from mamcr_core.catalogue.wording import Said, paragraph, phrase
from mamcr_core.document.blocks import Blocks, Field, PrintedTable, drawn, prose
from mamcr_core.facts.protected import StandIn
from mamcr_core.findings.fairer import Fairer, FairerOnTestRows, fairer
from mamcr_core.findings.view import Findings
from mamcr_core.questions.protected import answer, measure
from mamcr_core.questions.protected.charts import alternatives_chart
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.text import capitalised


def group_table(found: Fairer) -> PrintedTable:
    """Tabulates how each model treats each group, unless these rows chose it and so flatter it."""
    models = [each for each in found.shown if found.judged(each) == (found.evenness(each), each.fit)]
    rates = [answer.group_rate(found, model, place) for model in models for place in range(len(found.groups))]
    fields = [
        Field("Group", lambda fact: say.group_heading(fact.group), "name"),
        Field("Ratio", say.ratio_cell),
        Field("Model", lambda fact: say.model_title(fact.model, fact.origin)),
        Field("Rows", lambda fact: f"{fact.rows:,}"),
        Field("Had it", lambda fact: say.share_cell(fact.outcome_rate)),
        Field("Given it", lambda fact: say.share_cell(fact.rate)),
        Field("Wrongly given", lambda fact: say.share_cell(fact.wrongly_given)),
        Field("Wrongly refused", lambda fact: say.share_cell(fact.wrongly_refused)),
        Field("Reading", phrase, "sentence"),
    ]
    title, footnote = say.group_table(answer.selection(found)), paragraph([answer.common_rate(found), say.ABOUT_GROUPS])
    return PrintedTable("alternatives", title, fields, rates, partial(answer.alternatives, found.findings), footnote)


def stand_in_table(findings: Findings) -> PrintedTable | None:
    """Tabulates the columns that give each group away."""
    if not (found := answer.stand_ins(findings)):
        return None
    fields = [
        Field("Group", lambda fact: say.group_heading(fact.group), "name"),
        Field("All other columns", lambda fact: f"{fact.estimate.value:.2f}"),
        Field("Single columns", phrase, "sentence"),
    ]
    return PrintedTable("protected_stand_ins", say.STAND_IN_TABLE, fields, found, footnote=say.ABOUT_STAND_INS)


def disparity_table(findings: Findings) -> PrintedTable | None:
    """Tabulates how far apart the good models put the groups, by each measure."""
    if not (spreads := list(answer.disparities(findings))):
        return None
    fields = [
        Field("Attribute", lambda fact: fact.subject[0], "name"),
        Field("Measure", lambda fact: capitalised(say.measure_words(fact))),
        Field("Protected columns", lambda fact: "allowed" if fact.may_use_protected else "dropped"),
        Field("Typical difference", phrase),
        Field("Highest group", lambda fact: say.extreme_cell(fact, fact.highest)),
        Field("Lowest group", lambda fact: say.extreme_cell(fact, fact.lowest)),
    ]
    found = fairer(findings) if findings.evidence.about.task == "binary" else None
    footnote = say.about_disparities(answer.selection(found) if found else None, is_rate=spreads[0].is_rate)
    return PrintedTable(
        "protected", say.DISPARITY_TABLE, fields, spreads, partial(answer.protected, findings), footnote
    )


def _lead(found: Fairer) -> list[Said | None]:
    """Gives the differences, and whether another model narrows them."""
    asks = found.differing and not found.comparison.is_favourable
    return [*answer.differences(found), say.NAME_THE_FAVOURABLE if asks else None, answer.evener_model(found)]


def remedy_table(found: Fairer) -> PrintedTable | None:
    """Tabulates today's model, the attributes dropped and the fairer model, each with one ratio and one cost."""
    if not (remedies := answer.remedies(found)):
        return None
    fields = [
        Field("Model", say.remedy_name, "name"),
        Field("Ratio", lambda fact: f"{fact.ratio:.2f}"),
        Field(challengers.BEHIND, lambda fact: challengers.gap_words(fact.estimate)),
        Field("Good?", lambda fact: challengers.GOODNESS[fact.goodness]),
        Field(say.PROTECTED_USE, say.remedy_use, "sentence"),
    ]
    is_given = isinstance(found, FairerOnTestRows)
    is_halved = not is_given and found.evener and found.evener is found.best and found.is_checked
    footnote = paragraph(
        [say.about_remedies(remedies, is_given=is_given), say.HOW_IT_WAS_CHECKED if is_halved else None]
    )
    return PrintedTable("remedies", say.REMEDY_TABLE, fields, remedies, footnote=footnote)


def section(findings: Findings, focus: Focus) -> Blocks:
    if not answer.attributes(findings):
        return
    if found := fairer(findings):
        yield prose("lead", _lead(found))
        yield remedy_table(found)
    yield prose("caution", [say.NOT_FAIRNESS])
    if found:
        yield group_table(found)
        yield drawn("alternatives", alternatives_chart(found))
        yield prose("quiet", [answer.alternatives_tried(found)])
    yield stand_in_table(findings)
    of_all, *of_each = answer.needs(findings)
    yield prose("list", [None if found and answer.remedies(found) else of_all, *of_each], say.COSTS)
    yield disparity_table(findings)


def brief(findings: Findings) -> Blocks:
    """Gives the answer without its tables, and ends with what it does not mean."""
    if not answer.attributes(findings):
        return
    # A column that stands in for several groups of an attribute is named once, for the group that it tells best.
    strongest: dict[tuple[str, ...], StandIn] = {}
    for each in sorted((each for each in answer.stand_ins(findings) if each.alone), key=lambda fact: -fact.alone[0][1]):
        strongest.setdefault((*each.subject, each.alone[0][0]), each)
    lead, remedies = (_lead(found), answer.remedies(found)) if (found := fairer(findings)) else ([], [])
    costs: list[Said] = [*remedies[1:]] or [answer.without_all(findings).need]
    yield prose("list", [*lead, *costs, *strongest.values(), say.NOT_FAIRNESS])


QUESTION = Question(
    say.HEADING,
    Page("protected", say.HEADING, Menu.DECISIONS),
    section,
    brief,
    {"protected": answer.protected, "alternatives": answer.alternatives},
    (measure.STAGE,),
    facts=answer.facts,
)
