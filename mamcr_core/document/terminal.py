"""The findings as plain text."""

from mamcr_core.findings.summary import good_model, headline, notices
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.questions.own_model import answer as own_model
from mamcr_core.questions.protected import answer as protected

WIDEST_NAME = 40


def terminal_text(findings: Findings) -> str:
    evidence = findings.evidence
    about = evidence.about
    paragraphs = [
        [f"{about.name}: predicting {about.target} ({about.task}) from {about.rows:,} rows."],
        headline(findings),
    ]
    if evidence.has_skill:
        paragraphs[0].append(good_model(findings))
        paragraphs.append(_table(findings.features))
    paragraphs += [
        [
            f"Together, {', '.join(evidence.features[j] for j in group.features)}: {group.verdict}, "
            f"break-even {group.break_even:z.1%}."
            for group in findings.groups
        ],
        protected.sentences(findings),
        own_model.sentences(findings),
        [f"Left out: {name} ({reason})" for name, reason in about.ignored.items()],
        [f"Note: {notice}" for notice in notices(findings) if notice != findings.obstacle],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def _table(features: list[Finding]) -> list[str]:
    width = min(max(len("feature"), *(len(finding.name) for finding in features)), WIDEST_NAME)
    rows = [("feature", "verdict", "median", "sampled", "range", "break-even")] + [
        (
            f.name,
            f.verdict,
            f"{f.median:.0%}",
            f"{f.sampled_lower:.0%} to {f.sampled_upper:.0%}",
            f"{f.lower:.0%} to {f.upper:.0%}",
            f"{f.break_even:z.1%}",
        )
        for f in features
    ]
    return [
        f"{name:{width}}  {verdict:11}" + "".join(f"{'-' if 'nan' in cell else cell:>13}" for cell in cells)
        for name, verdict, *cells in rows
    ]
