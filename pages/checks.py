"""Two tests of the audit itself."""

from mamcr_core.dashboard import state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.widgets import focus_controls
from mamcr_core.questions.checks.section import section

findings = state.current_audit(needs_members=True).findings
show.title("Checks", "Two tests of the audit itself: do its ranges hold, and is its order of the features useful?")
render(section(findings, focus_controls(findings)))
