"""How the findings change with ε."""

from mamcr_core.dashboard import state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.widgets import focus_controls
from mamcr_core.questions.dispersion.section import section

findings = state.current_audit(needs_skill=True).findings
show.title("ε (epsilon)", "The more a good model may fall behind, the more there are, and the more they differ.")
render(section(findings, focus_controls(findings)))
