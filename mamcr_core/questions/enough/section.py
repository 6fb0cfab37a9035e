"""The smallest set of columns, its stand-ins, the sets of which one is needed, and the best score at each size."""

from functools import partial

from mamcr_core.catalogue import enough as say
from mamcr_core.catalogue.charts import all_in_the_file
from mamcr_core.catalogue.figures import cost_cell
from mamcr_core.catalogue.reliance import COST_OF_ALL
from mamcr_core.catalogue.wording import phrase
from mamcr_core.document.blocks import Blocks, Field, Hint, PrintedTable, drawn, prose, text_table
from mamcr_core.findings.set_facts import names_in, replacements
from mamcr_core.findings.sets import FeatureSet, Sets
from mamcr_core.findings.view import Findings
from mamcr_core.questions.enough import answer
from mamcr_core.questions.enough.charts import sets_chart, size_chart
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.run.core_stages import FURTHER_SETS
from mamcr_core.text import listing

MOST_CUTS = 12


def lead(findings: Findings) -> Blocks:
    if (sets := findings.all_sets) is None:
        yield Hint(say.NO_SEARCH)
        return
    yield prose("lead", [answer.after_the_longer_search(findings)])
    if (best := sets.enough[0]).fit.without:
        yield prose("plain", [answer.best_of_size(findings, best), answer.search(findings, sets)])


def replacement_table(findings: Findings, sets: Sets) -> PrintedTable | None:
    rows = [(each.subject[0], phrase(each)) for each in replacements(findings, sets)]
    return text_table("stand_ins", say.REPLACEMENT_TABLE, ("Column", "In its place"), rows) if rows else None


def needed_table(findings: Findings, sets: Sets) -> PrintedTable | None:
    if not (listed := answer.one_needed(findings, sets)):
        return None
    fields = [
        Field(say.ONE_OF, lambda need: " or ".join(need.subject), "name"),
        Field(COST_OF_ALL, lambda need: cost_cell(need.estimate)),
        Field("Needed?", phrase),
    ]
    footnote = all_in_the_file(MOST_CUTS, len(listed))
    return PrintedTable("sets", say.NEEDED_TABLE, fields, listed[:MOST_CUTS], partial(answer.sets, findings), footnote)


def size_table(findings: Findings, sets: Sets) -> PrintedTable:
    def names(found: FeatureSet) -> str:
        return listing(names_in(findings, found), 20) if found.fit.without else "all"

    fields = [
        Field("Columns", lambda found: str(len(found.features))),
        Field("Gives up", lambda found: cost_cell(findings.cost(found.fit))),
        Field("They are", names, "sentence"),
    ]
    return PrintedTable("sizes", say.SIZE_TABLE, fields, sets.by_size, partial(answer.sizes, findings))


def details(findings: Findings, focus: Focus) -> Blocks:
    if sets := findings.all_sets:
        yield replacement_table(findings, sets)
        yield drawn("sizes", size_chart(findings))
        yield size_table(findings, sets)
        yield needed_table(findings, sets)
        yield drawn("sets", sets_chart(findings, **focus.rows))


def section(findings: Findings, focus: Focus) -> Blocks:
    yield prose("plain", [answer.droppable(findings)] if findings.all_sets else [])
    yield from lead(findings)
    yield from details(findings, focus)


def brief(findings: Findings) -> Blocks:
    """Gives what the conclusions have not already said."""
    if sets := findings.all_sets:
        smallest, ways = answer.after_the_longer_search(findings), replacements(findings, sets)
        news = smallest if smallest and smallest.is_longer_search else None
        yield prose(
            "list",
            [news, answer.droppable(findings), *(each for each in ways if each.ways), answer.search(findings, sets)],
        )


QUESTION = Question(
    say.HEADING,
    Page("enough", "Enough", Menu.TOP),
    section,
    brief,
    {"sets": answer.sets, "sizes": answer.sizes},
    (FURTHER_SETS,),
    facts=answer.facts,
)
