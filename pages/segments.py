"""Whether the findings differ by segment or period, and where the models do badly."""

from functools import partial

from mamcr_core.dashboard import controls, state
from mamcr_core.dashboard.background import computed, wait_for
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.questions.question import Focus
from mamcr_core.questions.segments import answer, section
from mamcr_core.questions.segments.evidence import SPLITS, SUGGESTIONS
from mamcr_core.questions.weak_spots import section as weak_spots
from mamcr_core.questions.weak_spots.evidence import SPOTS


def a_split() -> None:
    wait_for(audit, "Looking for segments that differ", SUGGESTIONS, SPLITS)
    show.text(*answer.suggestion_sentences(findings))
    saved = [split.column for split in findings.measured(SPLITS) or ()]
    names = [each.about.name for each in audit.answers.variables] or saved
    if not names:
        state.stop_with("A new split needs the table's rows, and this audit was saved without them.", "data")
    # A link holds a column's place and not its name, which may be private.
    places = {
        str(place): names[place] for place in sorted(range(len(names)), key=lambda place: names[place].casefold())
    }
    first = next(
        (name for name in (*saved, *(each.column for each in answer.suggested(findings))) if name in names), None
    )
    column = places.get(state.detail("by") or "", first)
    chosen = None if column is None else str(names.index(column))
    controls.select("Split the rows by", "by", places, chosen, partial(state.change_detail, "by"), width=320)
    if column and (split := computed(("split", column), partial(audit.split, column), "Reading each segment")):
        render(section.side_by_side(findings, split))


audit = state.current_audit(needs_members=True)
findings = audit.findings
show.title(
    "Is it the same for everyone, and at all times?", "The same models and held-out rows, read one segment at a time."
)
if controls.tabs({"segments": "Segments and periods", "weak_spots": "Weak spots"}) == "segments":
    a_split()
else:
    wait_for(audit, "Looking for weak spots", SPOTS)
    if findings.measured(SPOTS) is None:
        state.stop_with("Weak spots need the table's rows, and this audit was saved without them.", "data")
    render(weak_spots.section(findings, Focus()))
