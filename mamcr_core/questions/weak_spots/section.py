"""The segments in which the models do badly."""

from functools import partial

from mamcr_core.catalogue import segments
from mamcr_core.catalogue import weak_spots as say
from mamcr_core.catalogue.figures import conditions_words
from mamcr_core.catalogue.wording import phrase
from mamcr_core.document.blocks import Blocks, Field, PrintedTable, prose
from mamcr_core.findings.view import Findings
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.questions.weak_spots import answer, measure


def brief(findings: Findings) -> Blocks:
    yield prose("plain", answer.facts(findings))


def section(findings: Findings, focus: Focus) -> Blocks:
    yield prose("lead", answer.facts(findings))
    if spots := answer.spots(findings):
        fields = [
            Field("Where", lambda spot: conditions_words(spot.where), "sentence"),
            Field("Rows", lambda spot: f"{spot.rows:,}"),
            Field("Model", say.whose),
            Field(say.RATIO, phrase),
            Field("Bias", say.bias_cell),
        ]
        yield PrintedTable("weak_spots", say.TABLE, fields, spots, partial(answer.weak_spots, findings), say.HOW)


QUESTION = Question(
    say.HEADING,
    Page("segments", segments.HEADING, Menu.DECISIONS),
    section,
    brief,
    {"weak_spots": answer.weak_spots},
    (measure.STAGE,),
    facts=answer.facts,
)
