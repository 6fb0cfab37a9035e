"""How the table was used, and what no audit can say."""

from mamcr_core.catalogue.table import left_out
from mamcr_core.findings.view import Findings
from mamcr_core.notices import Severity
from mamcr_core.run.record import made_with
from mamcr_core.text import counted, listing

LIMITS = (
    "Reliance is not causation: the audit describes models of this table, not the world.",
    "One model without a feature proves that it can be done without. Sampling never proves that every good model "
    "needs a feature, or that none uses it.",
    "A model that does not use a protected attribute is not thereby fair: other columns can stand in for it.",
    "The findings hold for the model classes that were searched, this metric and this coding of the columns.",
)


def facts(findings: Findings) -> dict[str, str]:
    """The data, each option that was given or settled, and what came of them."""
    evidence, about = findings.evidence, findings.evidence.about
    used = f", of which a random {about.rows_used:,} were used" if about.rows_used < about.rows else ""
    witnesses = int((~evidence.models.column("is_sampled", bool)).sum())
    return {
        "Table": f"{about.name}: {counted(about.rows, 'row')}{used}; {counted(len(evidence.features), 'feature')}",
        "Hash of the data (SHA-256)": about.fingerprint,
        **({"Classes": listing(about.classes, 10)} if about.classes else {}),
        **{fact.label: fact.value for fact in made_with(findings) if fact.worth_saying},
        "Models explained": f"{len(evidence.models) - witnesses:,} sampled and {witnesses:,} built as witnesses",
        "Good models at this ε": f"{findings.members.sum():,}, of which {findings.sampled.sum():,} sampled",
        "Versions": ", ".join(f"{package} {version}" for package, version in about.versions.items()),
    }


def remarks(findings: Findings) -> list[str]:
    """Cautions are not among them: those stand beside the conclusions."""
    about = findings.evidence.about
    said = [notice.text for notice in about.notices if notice.severity == Severity.REMARK]
    return list(dict.fromkeys([*said, *(left_out(name, reason) for name, reason in about.ignored.items())]))
