"""Whether features must act together, with a picture of each pair that does."""

from mamcr_core.catalogue import pairs as say
from mamcr_core.catalogue.figures import cost_cell
from mamcr_core.catalogue.wording import phrase
from mamcr_core.document.blocks import Blocks, Field, Figure, PrintedTable, prose
from mamcr_core.facts.fact import Fact
from mamcr_core.findings.pairs import PAIRS
from mamcr_core.findings.view import Findings
from mamcr_core.questions.pairs import answer
from mamcr_core.questions.pairs.charts import pair_chart
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.run.pairs import with_pairs
from mamcr_core.run.stage import Run, Stage, When

MOST_PICTURES = 3


def with_pictures(findings: Findings, facts: list[Fact]) -> Blocks:
    """Shows some facts, of which the first few pairs stand under their pictures."""
    found = findings.measured(PAIRS)
    drawn = enumerate((pair for pair in answer.helping(findings) if pair.sides), 1)
    figures = [
        Figure(f"pair_{number}", pair_chart(findings, pair, found.models))
        for number, pair in drawn
        if found and answer.pair_fact(findings, pair) in facts
    ][:MOST_PICTURES]
    yield prose("lead", [fact for fact in facts if all(fact not in each.chart.said for each in figures)])
    yield from figures
    yield prose("quiet", [say.HOW_TO_READ] if figures else [])


def section(findings: Findings, focus: Focus) -> Blocks:
    yield from with_pictures(findings, answer.conclusions(findings))
    if (found := findings.measured(PAIRS)) and found.pairs:
        fields = [
            Field("Feature", lambda fact: say.names_of(fact)[0], "name"),
            Field("Together with", lambda fact: say.names_of(fact)[1], "name"),
            Field(say.COST, lambda fact: cost_cell(fact.estimate)),
            Field("Needed", phrase),
        ]
        priced = [answer.pair_fact(findings, pair) for pair in found.pairs]
        yield PrintedTable("interactions", say.TABLE, fields, priced, lambda: answer.interactions(findings))


def brief(findings: Findings) -> Blocks:
    yield prose("plain", answer.conclusions(findings))


def _is_due(run: Run) -> bool:
    return bool(run.evidence.costs) and PAIRS.name not in run.evidence.measured


QUESTION = Question(
    say.HEADING,
    Page("effects", "Effects", Menu.TOP),
    section,
    brief,
    {"interactions": answer.interactions},
    (Stage("Searching for pairs", 6, with_pairs, _is_due, PAIRS, When.FOR_THE_FILES),),
    facts=answer.facts,
)
