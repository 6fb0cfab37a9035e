"""Whether features must act together, with a picture of each pair that does."""

from mamcr_core.document.blocks import Blocks, Field, Figure, PrintedTable, prose
from mamcr_core.findings.parts import term_name
from mamcr_core.findings.view import Findings
from mamcr_core.findings.wording import NEED_WORDS, cost_with_span
from mamcr_core.questions.pairs import answer, measure
from mamcr_core.questions.pairs.charts import pair_chart
from mamcr_core.questions.pairs.evidence import PAIRS
from mamcr_core.questions.question import Focus, Menu, Page, Question

MOST_PICTURES = 3


def pictures(findings: Findings, feature: int | None = None) -> Blocks:
    """Of the pairs that surely help, or of those among them that hold a feature."""
    found, drawn = findings.measured(PAIRS), [pair for pair in answer.helping(findings) if pair.sides]
    wanted = [each for each in enumerate(drawn, 1) if feature in (None, each[1].along.feature, each[1].other.feature)]
    for number, pair in wanted[:MOST_PICTURES] if found else ():
        yield Figure(f"pair_{number}", pair_chart(findings, pair, found.models))  # type: ignore[union-attr]


def section(findings: Findings, focus: Focus) -> Blocks:
    said, found = answer.sentences(findings), findings.measured(PAIRS)
    drawn = [answer.pair_sentence(findings, pair) for pair in answer.helping(findings) if pair.sides][:MOST_PICTURES]
    yield prose("lead", [each for each in said if each not in drawn])
    yield prose("quiet", [answer.scope(findings)])
    yield from pictures(findings)
    if found and found.pairs:
        fields = [
            Field("Feature", lambda pair: term_name(findings.whole, pair.along), "name"),
            Field("Together with", lambda pair: term_name(findings.whole, pair.other), "name"),
            Field("Cost of keeping them apart", lambda pair: cost_with_span(pair.cost, findings.epsilon)),
            Field("Needed", lambda pair: NEED_WORDS[pair.cost.need(findings.epsilon)]),
        ]
        title, full = "What is each pair worth?", lambda: answer.interactions(findings)
        yield PrintedTable("interactions", title, fields, found.pairs, full)


def brief(findings: Findings) -> Blocks:
    yield prose("plain", [*answer.sentences(findings), answer.scope(findings)])


QUESTION = Question(
    "Which features act together",
    Page("effects", "Effects", Menu.TOP),
    section,
    brief,
    {"interactions": answer.interactions},
    (measure.STAGE,),
)
