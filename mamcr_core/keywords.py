"""The keywords of `audit`: one for each declared option. The command line passes its options as these too."""

import textwrap
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from inspect import Parameter, Signature, cleandoc, signature
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from mamcr_core.data.choices import Choices
from mamcr_core.data.held_out import read_held_out
from mamcr_core.data.reading import ReadOptions, check_used, read_with_fitting
from mamcr_core.data.table import Table, from_frame
from mamcr_core.errors import InputError
from mamcr_core.findings.lens import Lens
from mamcr_core.options import Record, options_of
from mamcr_core.questions.own_model.model_files import read_model
from mamcr_core.run.execution.control import Control
from mamcr_core.run.settings import Settings
from mamcr_core.run.spec import RECORDS, AuditSpec, Brought

Source: TypeAlias = pd.DataFrame | Table | str | PathLike[str]
Function = TypeVar("Function", bound=Callable[..., Any])
Filled = TypeVar("Filled", bound=Record)
DECLARED = {declared.keyword: declared for record in RECORDS for declared in options_of(record).values()}


def with_every_option(function: Function) -> Function:
    """Puts the options into the signature and the help of a function that takes them as `**options`."""
    own = signature(function)
    positional = list(own.parameters.values())[:-1]
    defaults = {name: declared.default for name, declared in DECLARED.items() if name not in own.parameters}
    keywords = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=value)
        for name, value in (defaults | {"progress": None}).items()
    ]
    function.__signature__ = Signature([*positional, *keywords], return_annotation=own.return_annotation)  # type: ignore[attr-defined]
    lines = [cleandoc(function.__doc__ or "")]
    for record in RECORDS:
        lines += ["", f"{record.__doc__}:"]
        for declared in options_of(record).values():
            text = f"{declared.keyword} ({declared.expected}): {declared.described}"
            lines.append(textwrap.fill(text, 100, initial_indent=" " * 4, subsequent_indent=" " * 8))
    function.__doc__ = "\n".join(lines)
    return function


def read_keywords(frame: Source, keywords: dict[str, Any]) -> tuple[AuditSpec, Lens, Control]:
    """Checks the keywords of `audit`, reads its files, and gives what to audit, how to view it and how to run it."""
    given = {name: value for name, value in keywords.items() if value is not None}
    if unknown := sorted(keywords.keys() - {*DECLARED, "progress"}):
        raise TypeError(f"audit() got an unexpected keyword argument {unknown[0]!r}")

    def filled(record: type[Filled]) -> Filled:
        return record(**{name: given[o.keyword] for name, o in options_of(record).items() if o.keyword in given})

    settings, lens, control, choices = filled(Settings), filled(Lens), filled(Control), filled(Choices)
    if "epsilon" not in given:
        lens = replace(lens, epsilon=settings.first_lens.epsilon)
    elif lens.epsilon > settings.max_epsilon:
        if "max_epsilon" in given:
            raise InputError(f"ε = {lens.epsilon:g} is beyond the widest ε, {settings.max_epsilon:g}.")
        settings = replace(settings, max_epsilon=lens.epsilon)
    model = given.get("model")
    if isinstance(model, str | PathLike):
        model = read_model(Path(model), Path(model).name)
    table, held_out = _tables(frame, given.get("held_out"), filled(ReadOptions))
    return AuditSpec(table, choices, settings, Brought(model, held_out)), lens, control


def files_among(frame: Source, keywords: dict[str, Any]) -> tuple[Path, ...]:
    """Gives the paths of the input files, which no output may overwrite."""
    given = (frame, keywords.get("held_out"), keywords.get("model"))
    return tuple(Path(each).resolve() for each in given if isinstance(each, str | PathLike))


def table_of(source: Source, read: Callable[[Path, str], Table]) -> Table:
    """Makes a table of a DataFrame, or of a path with `read`. A table stays as it is."""
    if isinstance(source, str | PathLike):
        return read(Path(source), Path(source).name)
    return source if isinstance(source, Table) else from_frame(source)


def _tables(frame: Source, held_out: Source | None, reading: ReadOptions) -> tuple[Table, Table | None]:
    table = table_of(frame, partial(read_with_fitting, options=reading))
    options = replace(table.asked, **reading.given)
    second = None if held_out is None else table_of(held_out, partial(read_held_out, options=options, table=table))
    pairs = ((frame, table), (held_out, second))
    check_used(reading, [read for source, read in pairs if read and isinstance(source, str | PathLike)])
    return table, second
