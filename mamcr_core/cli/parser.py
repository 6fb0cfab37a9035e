"""The arguments of `mamcr run`: a few of its own, and a flag for each declared option."""

import argparse
import csv
from pathlib import Path
from typing import Any, NoReturn

from mamcr_core.catalogue import command_line as say
from mamcr_core.catalogue.wording import joined
from mamcr_core.data.samples import SAMPLES
from mamcr_core.errors import InputError
from mamcr_core.options import ByColumn, NamedGroups, Names, NamesByName, NamesOrObjects, Option, options_of
from mamcr_core.run.spec import RECORDS


class Parser(argparse.ArgumentParser):
    """A parser that raises `InputError` for a bad argument, where argparse would exit."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def run_parser() -> argparse.ArgumentParser:
    # Options that are not given stay out of the result, so that their declarations alone hold the defaults.
    parser = Parser(
        prog="mamcr run",
        description=say.RUN,
        argument_default=argparse.SUPPRESS,
    )
    add = parser.add_argument_group("What to audit").add_argument
    add("file", nargs="?", type=Path, default=None, metavar="FILE", help=say.FILE)
    add("--sample", metavar="NAME", help=say.samples(SAMPLES))
    add("--out", type=Path, required=True, metavar="DIR", help=say.OUT)
    add("--save-rows", action="store_true", help=say.SAVE_ROWS)
    add("--slides", action="store_true", help=say.SLIDES)
    add("--memo", action="store_true", help=say.MEMO)
    for record in RECORDS:
        add = parser.add_argument_group(record.__doc__).add_argument
        for declared in options_of(record).values():
            add(
                declared.flag, dest=declared.keyword, help=flag_help(declared).replace("%", "%%"), **flag_form(declared)
            )
    return parser


def flag_form(declared: Option) -> dict[str, Any]:
    """Gives argparse's settings for how a flag takes its value. Text is left for the option itself to read."""
    if declared.type is bool:
        return {"action": "store_false" if declared.default else "store_true"}
    form = _FORMS.get(declared.type, {"metavar": "N" if declared.type is int else "NAME"})
    return form | ({"metavar": declared.metavar} if declared.metavar else {})


def flag_help(declared: Option) -> str:
    action = flag_form(declared).get("action", "")
    return joined(declared.described, say.ABOUT_THE_FLAG.get(action))


def _list(text: str) -> list[str]:
    """Splits a text at its commas, except within double quotes."""
    return [item.strip() for item in next(csv.reader([text], skipinitialspace=True), []) if item.strip()]


def _pair(text: str) -> tuple[str, str]:
    column, equals, value = text.rpartition("=")
    if not (column and equals and value):
        raise argparse.ArgumentTypeError(f"expected COLUMN=VALUE, not {text!r}")
    return column, value


def _named_list(text: str) -> tuple[str, list[str]]:
    name, _, columns = text.partition("=")
    if not (name and _list(columns)):
        raise argparse.ArgumentTypeError(f"expected NAME=A,B, not {text!r}")
    return name, _list(columns)


_FORMS: dict[Any, dict[str, Any]] = {
    Names: {"type": _list, "action": "extend", "metavar": "A,B"},
    NamesOrObjects: {"type": _list, "action": "extend", "metavar": "A,B"},
    NamedGroups: {"type": _list, "action": "append", "metavar": "A,B"},
    ByColumn: {"type": _pair, "action": "append"},
    NamesByName: {"type": _named_list, "action": "append"},
}
