"""How models treat the protected groups, what stands in for the attributes, and what doing without them costs."""

from functools import partial

from mamcr_core.catalogue import protected as say
from mamcr_core.catalogue.wording import Said, paragraph, phrase
from mamcr_core.document.blocks import Blocks, Field, PrintedTable, drawn, prose
from mamcr_core.facts.protected import EvenerModel, StandIn
from mamcr_core.findings.view import Findings
from mamcr_core.questions.protected import answer, measure
from mamcr_core.questions.protected.charts import alternatives_chart
from mamcr_core.questions.protected.fairer import Fairer, fairer
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.text import capitalised


def group_table(found: Fairer) -> PrintedTable:
    """Tabulates how each model that is shown treats each group."""
    rates = [answer.group_rate(found, model, place) for model in found.shown for place in range(len(found.groups))]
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


def _search(found: Fairer) -> list[Said | None]:
    """Gives the details behind the lead: which model it is, and how it was found."""
    evener = answer.evener_model(found)
    checked = say.HOW_IT_WAS_CHECKED if isinstance(evener, EvenerModel) and evener.estimate else None
    return [checked, answer.named_alternative(found), answer.alternatives_tried(found)]


def section(findings: Findings, focus: Focus) -> Blocks:
    if not answer.attributes(findings):
        return
    if found := fairer(findings):
        yield prose("lead", _lead(found))
        yield prose("plain", _search(found))
    yield prose("caution", [say.NOT_FAIRNESS])
    if found:
        yield drawn("alternatives", alternatives_chart(found))
        yield group_table(found)
    yield stand_in_table(findings)
    of_all, *of_each = answer.needs(findings)
    yield prose("plain", [of_all], say.COSTS)
    yield prose("list", of_each)
    yield disparity_table(findings)


def brief(findings: Findings) -> Blocks:
    """Gives the answer without its tables, and ends with what it does not mean."""
    if not answer.attributes(findings):
        return
    # A column that stands in for several groups of an attribute is named once, for the group that it tells best.
    strongest: dict[tuple[str, ...], StandIn] = {}
    for each in sorted((each for each in answer.stand_ins(findings) if each.alone), key=lambda fact: -fact.alone[0][1]):
        strongest.setdefault((*each.subject, each.alone[0][0]), each)
    groups = [*_lead(found), *_search(found)] if (found := fairer(findings)) else []
    yield prose("list", [answer.without_all(findings).need, *groups, *strongest.values(), say.NOT_FAIRNESS])


QUESTION = Question(
    say.HEADING,
    Page("protected", say.HEADING, Menu.DECISIONS),
    section,
    brief,
    {"protected": answer.protected, "alternatives": answer.alternatives},
    (measure.STAGE,),
    facts=answer.facts,
)
