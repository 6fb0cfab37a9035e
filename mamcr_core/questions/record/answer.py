"""How an audit was made, and how its table was used."""

from mamcr_core.catalogue import record as say
from mamcr_core.facts.fact import Fact
from mamcr_core.findings.view import Findings
from mamcr_core.notices import Severity, notes_of
from mamcr_core.run.record import made_with
from mamcr_core.text import listing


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


def remarks(findings: Findings) -> list[Fact]:
    """Lists what was noticed in the table and left out of it. Cautions are not listed: they go with the conclusions."""
    about = findings.evidence.about
    return [*notes_of([each for each in about.notices if each.severity == Severity.REMARK], about.ignored)]
