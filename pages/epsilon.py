"""How the findings change with ε."""

from mamcr_core.charts.ranges import cost_chart
from mamcr_core.dashboard import state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.widgets import rows_shown
from mamcr_core.questions.dispersion.charts import dispersion_chart, set_size_chart

findings = state.current_audit(needs_skill=True).findings
show.title("ε (epsilon)", "The more a good model may fall behind, the more there are, and the more they differ.")
show.terms("epsilon")
rows = rows_shown(findings)
show.chart(dispersion_chart(findings, **rows), "dispersion", otherwise="No good model was found at any ε.")
show.terms("theta", "break-even", "noise")
show.chart(cost_chart(findings, **rows), "costs")
show.chart(set_size_chart(findings), "set_size")
