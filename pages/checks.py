"""Two tests of the audit itself."""

from mamcr_core.dashboard import state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.widgets import rows_shown
from mamcr_core.questions.checks.charts import coverage_chart, inclusion_chart

findings = state.current_audit(needs_members=True).findings
show.title("Checks", "Two tests of the audit itself: do its ranges hold, and is its order of the features useful?")
no_fresh = "No fresh model is good at this ε, so the ranges cannot be checked. Widen ε in the sidebar."
show.chart(coverage_chart(findings, **rows_shown(findings)), "coverage", otherwise=no_fresh)
show.text(
    "Fresh models are good models that took no part in the ranges. With r models in a range, chance alone leaves a "
    "fresh one inside it (r − 1)/(r + 1) of the time, so a few misses are to be expected.",
    style="quiet",
)
show.chart(inclusion_chart(findings), "inclusion")
show.terms("reference", "baseline", "theta")
