"""Overrides of the guesses that are made in reading a file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """None means guess."""

    sheet: str | int | None = None  # a name, else a position from 1
    encoding: str | None = None
    delimiter: str | None = None  # one character; a space stands for any run of spaces and tabs
    header: bool | int | None = None  # whether there is one, or its row in the file, from 1
    decimal: str | None = None  # "." or ","
