"""The Data page, which takes a file to a run."""

from collections.abc import Sequence

from mamcr_core.text import counted, listing, quoted

OPENING = "Bring a table, choose what to predict, and run. It needs no cleaning beforehand."

# The table

UPLOAD = "Upload a CSV, Excel or Parquet file, as it is"
FORGETTING = "This cancels your runs, and removes your uploads, your audits and all that was cached."
YES_FORGET = "Yes, forget it all"
FORGOTTEN = "Your uploads, your audits and all that was cached from your files are gone."
PREVIEW = "The first rows of the table"
READ_AGAIN = "Read it another way"
PARQUET_HAS_NO_OPTIONS = "A Parquet file can be read in only one way."


def upload_help(megabytes: int, rows: int, columns: int, classes: int) -> str:
    return (
        f"Up to {megabytes} MB, {rows:,} rows, {columns:,} columns and {classes} classes. "
        "Only this browser can reach the file and its results."
    )


def removing(name: str) -> str:
    return f"This removes {name} and its audits, and all that was cached."


def as_read(rows: int, columns: int, guesses: Sequence[str]) -> str:
    return " ".join(f"{each}." for each in (f"{rows:,} rows and {columns:,} columns", *guesses))


# The target

WHAT_TO_PREDICT = "What should the models predict?"
TARGET = "Target: the column to predict"
CUT = "Or a cut: positive from"
LOOKING = "Looking at the columns"
NO_TARGET = "Choose the target to go on."


def aim(classes: Sequence[str], features: int, rows: int) -> str:
    if len(classes) == 2:
        task = f"tell the positive class {quoted(classes[1])} from {quoted(classes[0])}"
    else:
        task = f"tell {len(classes)} classes apart ({listing(classes)})" if classes else "predict a quantity"
    return f"The models will {task}, using {counted(features, 'feature')} and {rows:,} rows."


def model_stays(name: str) -> str:
    return f"Your model, {name}, and its held-out rows stay with this table."


# The columns and the settings

HOW_USED = "How will each column be used?"
HOW_TO_EDIT = (
    "Double-click a cell to rename a column, or to change its kind or its role. It can be a feature, the time, the "
    "sample weight, your model's scores, or the entity whose rows belong together. Or you can leave it out."
)
DISTINCT_HELP = "How many different values it holds."
WHY = "Why it is no feature, and remarks"
TYPE_ONE = "Type one and press Enter"
WHICH_MODELS = "Which models should be searched?"
