import pandas as pd

from mamcr_core.document.spreadsheets import to_csv


def test_only_what_a_spreadsheet_would_run_is_marked():
    cells = ["=A1", " +A1", "-2+3", "@x", "\t=1", "-1", "a=b"]
    assert to_csv(pd.DataFrame({"=h": cells})).splitlines() == ["'=h", *(f"'{cell}" for cell in cells[:5]), *cells[5:]]
