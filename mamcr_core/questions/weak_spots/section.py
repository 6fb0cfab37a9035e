"""The segments in which the models do badly."""

from functools import partial

from mamcr_core.document.blocks import Blocks, Field, PrintedTable, prose
from mamcr_core.findings.view import Findings
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.questions.weak_spots import answer, measure
from mamcr_core.questions.weak_spots.evidence import SPOTS

HOW = "Half of the held-out rows chose each segment. Its figures come from the other half."


def brief(findings: Findings) -> Blocks:
    yield prose("plain", answer.sentences(findings))


def section(findings: Findings, focus: Focus) -> Blocks:
    yield prose("lead", answer.sentences(findings))
    if (found := findings.measured(SPOTS)) and found.spots:
        fields = [
            Field("Where", lambda spot: spot.segment, "sentence"),
            Field("Rows", lambda spot: f"{spot.rows:,}"),
            Field("Loss against the other rows'", answer.times),
            Field("Bad there", lambda spot: "every good model" if spot.whose == "every" else "only yours"),
        ]
        yield PrintedTable(
            "weak_spots", "Which spots are worst?", fields, found.spots, partial(answer.weak_spots, findings), HOW
        )


QUESTION = Question(
    "Where the models do badly",
    Page("segments", "For whom, and when", Menu.DECISIONS),
    section,
    brief,
    {"weak_spots": answer.weak_spots},
    (measure.STAGE,),
)
