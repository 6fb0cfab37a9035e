"""The one list of questions. It drives the run, the navigation, the report, the output files and the terminal."""

from collections.abc import Callable
from importlib import import_module

import numpy as np
import pandas as pd

from mamcr_core.catalogue.wording import sentence
from mamcr_core.facts.fact import Fact
from mamcr_core.findings.view import Findings
from mamcr_core.questions.question import Question
from mamcr_core.text import in_one_cell

# Each is a folder here, whose section.py holds its QUESTION.
_FOLDERS = (
    "reliance",
    "enough",
    "effects",
    "pairs",
    "own_model",
    "protected",
    "challengers",
    "one_row",
    "segments",
    "weak_spots",
    "stability",
    "good_models",
    "rules",
    "agreement",
    "dispersion",
    "checks",
    "record",
    "comparison",
)
QUESTIONS: dict[str, Question] = {
    name: import_module(f"mamcr_core.questions.{name}.section").QUESTION for name in _FOLDERS
}
PAGES = list(dict.fromkeys(question.page for question in QUESTIONS.values()))  # two questions may share one
QUESTION_STAGES = tuple(stage for question in QUESTIONS.values() for stage in question.stages)
MEASUREMENTS = tuple(stage.gives for stage in QUESTION_STAGES if stage.gives)


def in_order(findings: Findings) -> list[Question]:
    """Gives the questions as the report and the terminal answer them. With a model, those about it come first."""
    first = ("own_model", "challengers", "protected") if findings.whole.own_model else ()
    return [QUESTIONS[name] for name in dict.fromkeys([*first, *QUESTIONS])]


def facts_of(findings: Findings) -> list[Fact]:
    """Lists all that the questions state of an audit, each fact once."""
    return list(dict.fromkeys(fact for question in QUESTIONS.values() for fact in question.facts(findings)))


def _facts_frame(findings: Findings) -> pd.DataFrame:
    def line(fact: Fact) -> tuple[object, ...]:
        figures = (each.value, each.low, each.high) if (each := fact.estimate) else (np.nan,) * 3
        return fact.kind, in_one_cell(fact.subject), *figures, fact.rows, fact.models, fact.status.value, sentence(fact)

    columns = ["kind", "subject", "estimate", "low", "high", "rows", "models", "status", "sentence"]
    return pd.DataFrame(map(line, facts_of(findings)), columns=columns).astype({"rows": "Int64", "models": "Int64"})


TABLES: dict[str, Callable[[Findings], pd.DataFrame]] = {
    name: table for question in QUESTIONS.values() for name, table in question.tables.items()
} | {"facts": _facts_frame}
