"""The smallest set of columns, its stand-ins, the sets of which one is needed, and the best score at each size."""

from mamcr_core.document.blocks import Blocks, Field, Hint, PrintedTable, drawn, prose, text_table
from mamcr_core.findings.answers import completeness, enough_sentence, names_in
from mamcr_core.findings.sets import FeatureSet, Sets
from mamcr_core.findings.view import Findings
from mamcr_core.findings.wording import NEED_WORDS, cost_with_span, given_up
from mamcr_core.questions.enough import answer
from mamcr_core.questions.enough.charts import sets_chart, size_chart
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.run.core_stages import FURTHER_SETS
from mamcr_core.text import listing

STAND_INS_NAMED = 3
MOST_CUTS = 12


def longer_search_sentences(findings: Findings, sets: Sets) -> list[str]:
    """Empty unless it has changed the answer of the conclusions."""
    said = enough_sentence(findings, sets)
    return [] if said == enough_sentence(findings, findings.sets) else [f"After a longer search: {said}"]


def lead(findings: Findings) -> Blocks:
    if (sets := findings.all_sets) is None:
        yield Hint("This audit holds no search for sets of columns.")
        return
    best, sure = sets.enough[0], sets.surely_enough
    yield prose("lead", longer_search_sentences(findings, sets) or [enough_sentence(findings, sets)])
    if best.fit.without:
        said = [f"A model with only those {given_up(best.fit, findings.epsilon)}."]
        if not best.is_sure and sure.fit.without:
            said.append(f"Surely enough: {listing(names_in(findings, sure), 15)}.")
        yield prose("plain", [*said, completeness(sets)])


def stand_in_table(findings: Findings, sets: Sets) -> PrintedTable | None:
    best = sets.enough[0]
    if not best.fit.without:
        return None

    def stand_ins(feature: int) -> str:
        if feature in sets.in_every_set:
            is_sure = findings.evidence.cost_of[feature,].need(findings.epsilon) == "yes"
            return "Nothing: it is needed." if is_sure else "Nothing that we found, but its need is a close call."
        ways = []
        for each in sets.stand_ins(feature)[:STAND_INS_NAMED]:
            also = [findings.evidence.features[j] for j in best.features if j != feature and j in each.fit.without]
            beside = f" (also in place of {listing(also)})" if also else ""
            cost = given_up(each.fit, findings.epsilon)
            ways.append(f"{' with '.join(names_in(findings, each))}{beside}: {cost}")
        return "; or ".join(ways) or "A good model does without it, but those found take over three other columns."

    rows = [(findings.evidence.features[j], stand_ins(j)) for j in findings.order if j in best.features]
    return text_table("stand_ins", "What can take the place of each?", ("Column", "In its place"), rows)


def needed_table(findings: Findings, sets: Sets) -> PrintedTable | None:
    def names(found: FeatureSet) -> str:
        return " or ".join(names_in(findings, found))

    fields = [
        Field("At least one of", names, "name"),
        Field("Cost to drop all", lambda found: cost_with_span(found.fit, findings.epsilon)),
        Field("Needed?", lambda found: NEED_WORDS["yes" if found.is_sure else "close"]),
    ]
    groups = findings.evidence.groups
    listed = sorted(
        sets.one_needed, key=lambda found: (not found.is_sure, len(found.features) > 1 and found.features not in groups)
    )
    footnote = f"The CSV file has all {len(listed)}." if len(listed) > MOST_CUTS else ""
    title = "Of which columns is at least one needed?"
    return (
        PrintedTable("sets", title, fields, listed[:MOST_CUTS], lambda: answer.sets(findings), footnote)
        if listed
        else None
    )


def size_table(findings: Findings, sets: Sets) -> PrintedTable:
    fields = [
        Field("Columns", lambda found: str(len(found.features))),
        Field("Gives up", lambda found: cost_with_span(found.fit, findings.epsilon)),
        Field(
            "They are", lambda found: listing(names_in(findings, found), 20) if found.fit.without else "all", "sentence"
        ),
    ]
    return PrintedTable(
        "sizes", "Which is the best set of each size?", fields, sets.by_size, lambda: answer.sizes(findings)
    )


def details(findings: Findings, focus: Focus) -> Blocks:
    if sets := findings.all_sets:
        yield stand_in_table(findings, sets)
        yield drawn("sizes", size_chart(findings))
        yield size_table(findings, sets)
        yield needed_table(findings, sets)
        yield drawn("sets", sets_chart(findings, **focus.rows))


def section(findings: Findings, focus: Focus) -> Blocks:
    yield from lead(findings)
    yield from details(findings, focus)


def brief(findings: Findings) -> Blocks:
    if sets := findings.all_sets:
        table = stand_in_table(findings, sets)
        places = [f"In place of {name}: {ways}" for name, ways in (table.rows if table else ()) if "gives up" in ways]
        yield prose(
            "list", [*longer_search_sentences(findings, sets), *(f"{line}." for line in places), completeness(sets)]
        )


QUESTION = Question(
    "Which columns are enough",
    Page("enough", "Enough", Menu.TOP),
    section,
    brief,
    {"sets": answer.sets, "sizes": answer.sizes},
    (FURTHER_SETS,),
)
