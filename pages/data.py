"""The table and the settings."""

from mamcr_core.dashboard import show

show.title("Data", "Choose a table, its target and the settings.")
