"""The smallest set of columns, its stand-ins, the sets of which one is needed, and the best score at each size."""

from mamcr_core.document.blocks import Blocks, Field, Hint, PrintedTable, drawn, prose, text_table
from mamcr_core.findings.answers import completeness, enough_sentence, gap_in_words, names_in
from mamcr_core.findings.sets import FeatureSet, Sets
from mamcr_core.findings.view import Findings
from mamcr_core.findings.wording import given_up
from mamcr_core.questions.enough import answer
from mamcr_core.questions.enough.charts import sets_chart, size_chart
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.text import listing

STAND_INS_NAMED = 3
MOST_CUTS = 12


def lead(findings: Findings) -> Blocks:
    if findings.sets is None:
        yield Hint(
            "No sets of columns were searched for: this audit follows the paper, or an earlier release saved it."
        )
        return
    best, sure = findings.sets.enough[0], findings.sets.surely_enough
    yield prose("lead", [enough_sentence(findings)])
    if best.fit.without:
        said = [f"A model with only those {given_up(gap_in_words(best.fit, findings.epsilon))}."]
        if not best.is_sure and sure.fit.without:
            said.append(f"Surely enough: {listing(names_in(findings, sure), 15)}.")
        yield prose("plain", [*said, completeness(findings)])


def stand_in_table(findings: Findings, sets: Sets) -> PrintedTable | None:
    best, needed = sets.enough[0], {each.features: each for each in sets.one_needed}
    if not best.fit.without:
        return None

    def stand_ins(feature: int) -> str:
        if (feature,) in needed:
            return "Nothing: it is needed" + ("." if needed[feature,].is_sure else ", though that is a close call.")
        ways = []
        for each in sets.stand_ins(feature)[:STAND_INS_NAMED]:
            also = [findings.evidence.features[j] for j in best.features if j != feature and j in each.fit.without]
            beside = f" (also in place of {listing(also)})" if also else ""
            cost = given_up(gap_in_words(each.fit, findings.epsilon))
            ways.append(f"{' with '.join(names_in(findings, each))}{beside}: {cost}")
        return "; or ".join(ways) or "A good model does without it, but those found take over three other columns."

    rows = [(findings.evidence.features[j], stand_ins(j)) for j in findings.order if j in best.features]
    return text_table("stand_ins", "What can take the place of each?", ("Column", "In its place"), rows)


def needed_table(findings: Findings, sets: Sets) -> PrintedTable | None:
    def names(found: FeatureSet) -> str:
        return " or ".join(names_in(findings, found))

    fields = [
        Field("At least one of", names, "name"),
        Field("Cost to drop all", lambda found: gap_in_words(found.fit, findings.epsilon)),
        Field("Needed?", lambda found: "yes" if found.is_sure else "close call"),
    ]
    listed = sorted(sets.one_needed, key=lambda found: not found.is_sure)
    footnote = f"The CSV file has all {len(listed)}." if len(listed) > MOST_CUTS else ""
    title = "Of which columns is at least one needed?"
    return (
        PrintedTable("sets", title, fields, listed[:MOST_CUTS], lambda: answer.sets(findings), footnote)
        if listed
        else None
    )


def details(findings: Findings, focus: Focus) -> Blocks:
    if sets := findings.sets:
        yield stand_in_table(findings, sets)
        yield drawn("sizes", size_chart(findings))
        yield needed_table(findings, sets)
        yield drawn("sets", sets_chart(findings, **focus.rows))


def section(findings: Findings, focus: Focus) -> Blocks:
    yield from lead(findings)
    yield from details(findings, focus)


def brief(findings: Findings) -> Blocks:
    if sets := findings.sets:
        table = stand_in_table(findings, sets)
        places = [f"In place of {name}: {ways}" for name, ways in (table.rows if table else ()) if "gives up" in ways]
        yield prose("list", [*(f"{line}." for line in places), completeness(findings)])


QUESTION = Question(
    "Which columns are enough",
    Page("enough", "Enough", Menu.TOP),
    section,
    brief,
    {"sets": answer.sets, "sizes": answer.sizes},
)
