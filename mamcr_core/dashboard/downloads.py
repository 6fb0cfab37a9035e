"""The buttons that hand over a whole audit."""

from mamcr_core.api import Audit
from mamcr_core.dashboard.drawing import show


def report_button(audit: Audit, key: str = "report") -> None:
    def report() -> str:
        from mamcr_core.outlets.report import report_html

        return report_html(audit.findings)

    meaning = "One page with the conclusions and charts. It opens offline, prints to A4 and holds no rows."
    show.download("Report", report, "report.html", key=key, help=meaning)


def save_button(audit: Audit, key: str = "save", *, rows: bool = False) -> None:
    meaning = f"A file that opens here again, with ε still movable. It holds {'the' if rows else 'no'} table rows."
    show.download("Save audit", lambda: audit.to_bytes(rows=rows), "audit.mamcr", key=key, help=meaning)
