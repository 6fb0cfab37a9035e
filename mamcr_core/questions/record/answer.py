"""How an audit was made, and how its table was used."""

import pandas as pd

from mamcr_core.catalogue import record as say
from mamcr_core.facts.fact import Fact
from mamcr_core.findings.view import Findings
from mamcr_core.notices import Severity, notes_of
from mamcr_core.run.record import made_with
from mamcr_core.text import in_one_cell, listing


def settings(findings: Findings) -> dict[str, str]:
    """Gives, by label, the data, each option that was given or settled, and what came of them."""
    about = findings.evidence.about
    classes = [about.label(about.target, each) for each in about.classes]
    return {
        "Table": say.table_cell(about.name, about.rows, about.rows_used, len(findings.evidence.features)),
        say.HASH: about.fingerprint,
        **({"Classes": listing(classes, 10)} if classes else {}),
        **{each.label: each.value for each in made_with(findings) if each.worth_saying and each.value},
        say.GOOD_MODELS: f"{findings.good_models:,}",
        "Versions": ", ".join(f"{package} {version}" for package, version in about.versions.items()),
    }


def probes(findings: Findings) -> pd.DataFrame:
    """Gives a line for each test that tried to break the score. `applied` marks those that the findings follow."""
    lines = [
        (each.kind, in_one_cell(each.columns), *each.scores, each.matters, each.is_applied)
        for each in findings.evidence.about.probes
    ]
    return pd.DataFrame(lines, columns=["probe", "columns", "score", "probed_score", "matters", "applied"])


def remarks(findings: Findings) -> list[Fact]:
    """Lists what was noticed in the table and left out of it. Cautions are not listed: they go with the conclusions."""
    about = findings.evidence.about
    return [*notes_of([each for each in about.notices if each.severity == Severity.REMARK], about.ignored)]
