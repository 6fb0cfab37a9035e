"""A file's bytes, if it is small enough and could be a table."""

from pathlib import Path

from mamcr_core.data.limits import MAX_BYTES, check_bytes
from mamcr_core.errors import InputError

_NOT_TABLES = {
    "a picture": (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"),
    "a PDF document": (b"%PDF-",),
    "a compressed archive": (b"\x1f\x8b", b"BZh91", b"\xfd7zXZ", b"7z\xbc\xaf", b"\x28\xb5\x2f\xfd"),
    "a Python pickle": (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"),
    "a database": (b"SQLite format",),
}


def bounded_bytes(source: bytes | Path) -> bytes:
    """Reads a file's bytes, and refuses it if it is too large."""
    if isinstance(source, bytes):
        data = source
    else:
        try:
            check_bytes(Path(source).stat().st_size)
            with Path(source).open("rb") as file:
                data = file.read() if file.seekable() else file.read(MAX_BYTES + 1)  # a pipe has no size
        except OSError as error:
            raise InputError(f"The file '{source}' cannot be opened: {error.strerror}.") from error
    check_bytes(len(data))
    return data


def file_content(source: bytes | Path) -> bytes:
    """Reads a file's bytes, and refuses it if it is too large, empty or plainly no table."""
    data = bounded_bytes(source)
    if not data:
        raise InputError("The file is empty.")
    for what, signatures in _NOT_TABLES.items():
        if data.startswith(signatures):
            raise InputError(f"The file is {what}, not a table. Give a CSV, Excel or Parquet file.")
    return data
