"""What the `mamcr` command says of itself. The results that it prints are worded with their subjects."""

from collections.abc import Iterable

OUT_OF_MEMORY = "There is too little memory. Use fewer jobs (--jobs 1), or fewer rows, columns or models."
STOPPED = "Stopped. The same command resumes from the cache."

SERVE = "Open the dashboard. Flags such as --server.address=... go to Streamlit."
SEE_RUN = "To audit from the command line, see: mamcr run --help"
SAVED = "A saved audit to open."
PORT = "By default 8501, or the next that is free."
NO_BROWSER = "Do not open a browser."

RUN = "Audit a table: what do its good models rely on?"
FILE = "CSV or other delimited text, Excel or Parquet."
OUT = "Where to write the results."
SLIDES = "Also write slides.pptx, with the findings as PowerPoint slides."
MEMO = "Also write memo.docx, with the findings on your model as a Word file."
SAVE_ROWS = "Put the table's rows into audit.mamcr. Write decisions.csv and, with --favourable, adverse_reasons.csv."
ABOUT_THE_FLAG = {"append": "The flag may be repeated.", "store_false": "The flag turns it off."}

OPTIONS_PAGE = """\
# Options

Each is a flag of [`mamcr run`](command-line.md) and a keyword of [`audit`](python.md). On the command line, lists are
separated by commas; put a name that holds one in double quotes. An option that cannot take effect is refused.

`make docs` writes this page from the same declarations as `mamcr run --help` and `help(mamcr_core.audit)`.
"""


def samples(names: Iterable[str]) -> str:
    return f"Instead of a file: {', '.join(names)}."


def results_in(folder: str) -> str:
    return f"The results are in {folder}."
