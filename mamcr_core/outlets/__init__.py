"""The report, the output files and the terminal. Each goes through the one list of questions."""
