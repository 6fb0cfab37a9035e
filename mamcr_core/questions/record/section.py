"""What was done, so that it can be judged and done again."""

import pandas as pd

from mamcr_core.catalogue import record as say
from mamcr_core.document.blocks import Blocks, Field, PrintedTable, Prose, prose, text_table
from mamcr_core.findings.view import Findings
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.questions.record import answer


def brief(findings: Findings) -> Blocks:
    yield prose("list", answer.remarks(findings), say.TABLE_USE)


def limits() -> Prose:
    """Lists what no audit can say."""
    return Prose("list", say.LIMITS, say.CANNOT_SAY)


def split_table(findings: Findings) -> PrintedTable:
    """Gives a line for each split, with its rows and the scores of the best model and of guessing."""
    numbered = list(enumerate(findings.evidence.splits, 1))
    fields = [
        Field("Split", lambda item: str(item[0])),
        Field("Folds", lambda item: str(item[1].folds)),
        Field("Training rows", lambda item: f"{item[1].training_rows:,}"),
        Field("Held-out rows", lambda item: f"{item[1].held_out_rows:,}"),
        Field("Best model's score", lambda item: f"{item[1].reference_score:.3f} ± {item[1].reference_error:.3f}"),
        Field("Score of guessing", lambda item: f"{item[1].baseline:.3f}"),
    ]

    def full() -> pd.DataFrame:
        return pd.DataFrame([{"split": number, **vars(split)} for number, split in numbered])

    footnote = f"{findings.evidence.about.split_sentence} {say.STANDARD_ERROR}"
    return PrintedTable("splits", say.SPLIT_TABLE, fields, numbered, full, footnote)


def section(findings: Findings, focus: Focus) -> Blocks:
    yield text_table("settings", say.SETTINGS_TABLE, ("Item", "Value"), list(answer.settings(findings).items()))
    yield split_table(findings)
    yield from brief(findings)
    yield limits()


QUESTION = Question(
    say.HEADING,
    Page("data", "Data", Menu.FILES, needs_audit=False),
    section,
    brief,
    tables={"probes": answer.probes},
    facts=answer.remarks,
    is_appendix=True,
)
