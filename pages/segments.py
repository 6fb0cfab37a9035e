"""Whether the findings differ by segment or period, and where the models do badly."""

from functools import partial

from mamcr_core.catalogue import segments as say
from mamcr_core.catalogue import weak_spots as say_of_spots
from mamcr_core.dashboard import controls, state
from mamcr_core.dashboard.background import computed, wait_for
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.findings.pairs import PAIRS
from mamcr_core.questions.question import Focus
from mamcr_core.questions.segments import answer, section
from mamcr_core.questions.segments.evidence import SPLITS, SUGGESTIONS
from mamcr_core.questions.weak_spots import section as weak_spots
from mamcr_core.questions.weak_spots.evidence import SPOTS


def a_split() -> None:
    """Shows the suggested splits, a picker of columns, and the chosen column's segments."""
    wait_for(audit, say.SEARCHING, PAIRS, SUGGESTIONS, SPLITS)
    show.text(*answer.suggestion_facts(findings))
    saved = [split.column for split in findings.measured(SPLITS) or ()]
    names = [each.about.name for each in audit.answers.variables] or saved
    if not names:
        state.stop_with(say.NO_ROWS, "data")
    # A link holds a column's place and not its name, which may be private.
    places = {
        str(place): names[place] for place in sorted(range(len(names)), key=lambda place: names[place].casefold())
    }
    first = next(
        (name for name in (*saved, *(each.columns[0] for each in answer.suggested(findings))) if name in names), None
    )
    column = places.get(state.detail("by") or "", first)
    chosen = None if column is None else str(names.index(column))
    options = {place: state.words().plain(name) for place, name in places.items()}
    controls.select(say.SPLIT_BY, "by", options, chosen, partial(state.change_detail, "by"), width=320)
    if column and (split := computed(("split", column), partial(audit.split, column), say.READING)):
        render(section.side_by_side(findings, split))


audit = state.current_audit(needs_members=True)
findings = audit.findings
show.title(*say.TITLE)
if controls.tabs(say.TABS) == "segments":
    a_split()
else:
    wait_for(audit, say_of_spots.SEARCHING, SPOTS)
    if findings.measured(SPOTS) is None:
        state.stop_with(say_of_spots.NO_ROWS, "data")
    render(weak_spots.section(findings, Focus()))
