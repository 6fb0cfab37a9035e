"""The templates of all that is shown as HTML."""

import base64
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from mamcr_core.catalogue import first_screen
from mamcr_core.catalogue.figures import cost_range, loss_base, loss_label
from mamcr_core.catalogue.wording import phrase, sentence
from mamcr_core.document.blocks import PrintedTable
from mamcr_core.document.spreadsheets import to_csv
from mamcr_core.document.words import words_of
from mamcr_core.findings.evidence import Evidence


def rendered(name: str, evidence: Evidence, **values: Any) -> str:
    """Fills a template. In it, `said(fact)` words a fact with the audit's names set off, and `say` has the captions."""
    words = words_of(evidence)
    shared = {"about": evidence.about, "words": words, "said": lambda fact: Markup(words.html(sentence(fact)))}
    return _environment().get_template(name).render(shared | values)


@cache
def asset(name: str) -> str:
    return files("mamcr_core.outlets").joinpath("template", name).read_text(encoding="utf-8")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FunctionLoader(asset), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    # Jinja's `tojson` writes <, > and & as escapes, so no name can close the script element that holds a figure.
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= {"kind": lambda block: type(block).__name__, "csv_address": _csv_address}
    environment.filters["share"] = "{:.0%}".format
    environment.globals |= {"asset": asset, "say": first_screen, "phrase": phrase, "sentence": sentence}
    environment.globals |= {"cost_range": cost_range, "loss_base": loss_base, "loss_label": loss_label}
    return environment


def _csv_address(table: PrintedTable) -> str:
    return "data:text/csv;charset=utf-8;base64," + base64.b64encode(to_csv(table.frame()).encode()).decode()
