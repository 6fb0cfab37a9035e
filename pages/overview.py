"""The conclusions."""

from mamcr_core.dashboard import show
from mamcr_core.dashboard.state import current_audit
from mamcr_core.findings import summary, tables

findings = current_audit().findings
show.title("Overview", "Which features do the good models rely on?")
show.text(*summary.headline(findings), style="lead")
show.text(summary.good_model(findings), style="quiet")
show.table(tables.ranges(findings), "ranges")
