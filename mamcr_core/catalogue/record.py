"""What was done, and what no audit can say."""

from mamcr_core.text import counted

HEADING = "What was done"
SETTINGS_TABLE, SPLIT_TABLE = "Data and settings", "How the rows were split"
HASH, GOOD_MODELS = "Hash of the data (SHA-256)", "Good models at this ε"
STANDARD_ERROR = "± is one standard error."
TABLE_USE, CANNOT_SAY = "How was the table used?", "What can this audit not say?"
LIMITS = (
    "Reliance is not causation. The audit describes models of this table, not the world.",
    "One model without a feature proves that it can be done without. Sampling never proves that every good model "
    "needs a feature, or that none uses it.",
    "A model that does not use a protected attribute may still be unfair. Other columns can stand in for it.",
    "The findings hold for the model classes that were searched, this metric and this coding of the columns.",
)


def table_cell(name: str, rows: int, rows_used: int, features: int) -> str:
    """Words a table's name and size for the list of settings."""
    used = f" (a random {rows_used:,} were used)" if rows_used < rows else ""
    return f"{name}: {counted(rows, 'row')}{used} and {counted(features, 'feature')}"
