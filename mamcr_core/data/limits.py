"""How large a table may be. Each check runs before the work that it guards."""

from mamcr_core.errors import InputError

MEGABYTE = 1024 * 1024
MAX_BYTES = 250 * MEGABYTE
MAX_UNPACKED_BYTES = 1000 * MEGABYTE
MAX_ROWS = 2_000_000
MAX_COLUMNS = 1000
MAX_CELLS = 125_000_000
MAX_SHEET_CELLS = 25_000_000  # a sheet is read whole, at far more memory a cell than text is
MAX_CLASSES = 50
MAX_QUANTITY = 1e30  # of a target, since its curves are kept in single precision
FEWEST_ROWS = 20  # with a target
FEWEST_UNITS = 10  # entities or periods


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file holds {size / MEGABYTE:,.1f} MB, and the limit is {MAX_BYTES // MEGABYTE:,} MB. "
            "Use a sample of its rows."
        )


def check_unpacked_bytes(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"Unpacked, the file holds more than the limit of {MAX_UNPACKED_BYTES // MEGABYTE:,} MB. "
            "Use a sample of its rows, or leave out columns of long text."
        )


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"The table has more than the limit of {MAX_ROWS:,} rows. Use a sample of its rows.")
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The table has more than the limit of {MAX_COLUMNS:,} columns. Remove some without looking at the target, "
            "such as those that vary least. Picking those that go with the target would make every score too good."
        )
    if rows * columns > MAX_CELLS:
        raise InputError(f"The table has more than the limit of {MAX_CELLS:,} cells. Use a sample of its rows.")


def check_quantity(subject: str, largest: float) -> None:
    """Refuses a numeric target whose largest size single precision cannot hold."""
    if not 1 / MAX_QUANTITY <= largest <= MAX_QUANTITY:
        raise InputError(
            f"{subject} reaches {largest:.2g}, and its size must lie between {1 / MAX_QUANTITY:g} and "
            f"{MAX_QUANTITY:g}. Give it in another unit."
        )


def check_sheet(sheet: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS or columns > MAX_COLUMNS:
        raise InputError(
            f"Sheet '{sheet}' reaches row {rows:,} and column {columns:,}, and the limit is {MAX_COLUMNS:,} columns "
            f"and {MAX_SHEET_CELLS:,} cells. Delete any stray cell far from the table, or save the sheet as CSV."
        )
