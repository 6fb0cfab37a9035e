"""The report's tables: short cells to read, over the full figures to download."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mamcr_core.charts.feature_rows import MOST
from mamcr_core.charts.labels import capitalised, cost_label, method_label
from mamcr_core.findings import tables
from mamcr_core.findings.summary import listing
from mamcr_core.findings.verdicts import percent
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.models.registry import class_label
from mamcr_core.questions.own_model.answer import placement
from mamcr_core.questions.protected.answer import Disparity, attributes
from mamcr_core.questions.stability.answer import changes_without_an_explainer
from mamcr_core.text import counted


@dataclass(frozen=True, eq=False)
class PrintedTable:
    name: str  # of its CSV file
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]  # plain text; a column headed "Verdict" holds verdicts
    frame: pd.DataFrame
    footnote: str = ""


def verdicts(findings: Findings) -> PrintedTable | None:
    """Past the first rows, minor features are only named, and the download has the rest."""
    if findings.obstacle:
        return None
    rows, minor = [], []
    for place, finding in enumerate(findings.features):
        if place >= MOST and finding.verdict == "minor":
            minor.append(finding.name)
        else:
            span = f"{finding.lower:.0%}–{finding.upper:.0%}"
            cost = cost_label(finding.break_even, findings.epsilon)
            rows.append((finding.name, finding.verdict, f"{finding.median:.0%}", span, cost, finding.reason))
    headings = ("Feature", "Verdict", "Typical reliance", "Full range", "Cost to drop it", "Why")
    footnote = f"Also minor: {listing(minor, 12)}. The download has them all." if minor else ""
    return PrintedTable("ranges", "The verdict on each feature", headings, rows, tables.ranges(findings), footnote)


def groups(findings: Findings) -> PrintedTable | None:
    if findings.obstacle or not findings.groups:
        return None
    names = findings.evidence.features
    rows = [
        (
            "; ".join(names[j] for j in group.features),
            group.verdict,
            cost_label(group.break_even, findings.epsilon),
            group.reason,
        )
        for group in findings.groups
    ]
    headings = ("Features", "Verdict", "Cost to drop all", "Why")
    footnote = (
        "Related features can stand in for each other. Where a group is essential, at least one of them is needed."
    )
    return PrintedTable(
        "groups", "Related features, judged together", headings, rows, tables.groups(findings), footnote
    )


def disparities(findings: Findings) -> PrintedTable | None:
    regression = findings.evidence.about.task == "regression"

    def figure(value: float) -> str:
        return f"{value:.3g}" if regression else f"{100 * value:.1f}"

    def extremes(found: Disparity) -> list[str]:
        ends = (pick(found.typical_rates.items(), key=lambda item: item[1]) for pick in (max, min))
        return [f"{group} ({figure(rate)}{'' if regression else '%'})" for group, rate in ends]

    rows = [
        (
            attribute.name,
            capitalised(found.measure),
            "allowed" if found.may_use_protected else "dropped",
            figure(found.spread[1]),
            *extremes(found),
        )
        for attribute in attributes(findings)
        for found in attribute.disparities
    ]
    if not rows:
        return None
    headings = ("Attribute", "Measure", "Protected columns", "Typical difference", "Highest group", "Lowest group")
    unit = "the target's units" if regression else "percentage points"
    footnote = f"Differences are in {unit}. Each figure is a median over the good models."
    return PrintedTable("protected", "Differences between groups", headings, rows, tables.protected(findings), footnote)


def own_model(findings: Findings) -> PrintedTable | None:
    placed = placement(findings)
    if placed is None or np.isnan(placed.theta).any() or not findings.sampled.any():
        return None
    ranked = sorted(findings.features, key=lambda finding: -placed.theta[finding.features[0]])
    rows = [
        (f.name, f"{placed.theta[f.features[0]]:.0%}", f"{f.median:.0%}", capitalised(placed.place(f)))
        for f in ranked[:MOST]
    ]
    headings = ("Feature", "Your model's reliance", "Typical reliance", "Where it lies")
    footnote = f"The download has all {len(ranked)} features." if len(ranked) > MOST else ""
    return PrintedTable(
        "own_model", "Your model beside the good models", headings, rows, tables.own_model(findings), footnote
    )


def fragile_verdicts(findings: Findings) -> PrintedTable | None:
    if findings.obstacle or len(findings.explainers) < 2:
        return None
    changes = changes_without_an_explainer(findings)

    def changed(finding: Finding) -> str:
        return "; ".join(f"{verdict} without {method_label(name)}" for name, verdict in changes[finding.name].items())

    rows = [(finding.name, finding.verdict, changed(finding)) for finding in findings.features if changes[finding.name]]
    total = len(findings.features)
    footnote = f"Verdicts that survive leaving out any one explainer: {total - len(rows)} of {total}."
    headings = ("Feature", "Verdict", "It would be")
    return PrintedTable(
        "stability", "Verdicts that rest on one explainer", headings, rows, tables.stability(findings), footnote
    )


def settings(findings: Findings) -> PrintedTable:
    evidence, about, lens = findings.evidence, findings.evidence.about, findings.lens
    used = f", of which a random {about.rows_used:,} were used" if about.rows_used < about.rows else ""
    witnesses = int((~evidence.models.column("is_sampled", bool)).sum())
    facts = {
        "Table": f"{about.name}: {counted(about.rows, 'row')}{used}; {counted(len(evidence.features), 'feature')}",
        "Hash of the data (SHA-256)": about.fingerprint,
        "Target": f"{about.target} ({about.task}{_outcomes(about.classes)})",
        "Metric": evidence.metric.label,
        "ε": f"{percent(findings.epsilon)}; models were searched for up to {percent(about.max_epsilon)}",
        "Model classes": ", ".join(map(class_label, about.model_classes)),
        "Models explained": f"{len(evidence.models) - witnesses:,} sampled, {witnesses:,} built as witnesses, and "
        f"{len(evidence.fresh):,} kept apart to check the ranges",
        "Good models at this ε": f"{findings.members.sum():,}, of which {findings.sampled.sum():,} sampled",
        "Explainers": f"{', '.join(map(method_label, findings.explainers))} ({about.engine} engine)",
        **({"Skater's method": about.skater_method} if "skater" in findings.explainers else {}),
        "Materiality threshold": percent(lens.materiality),
        "RBO's weight p": f"{lens.rbo_p:g}",
        **({"Preset": about.preset} if about.preset else {}),
        "Seed": str(about.seed),
        "Versions": ", ".join(f"{package} {version}" for package, version in about.versions.items()),
    }
    return _as_printed("settings", "Data and settings", ("Item", "Value"), list(facts.items()))


def left_out(findings: Findings) -> PrintedTable | None:
    rows = list(findings.evidence.about.ignored.items())
    return _as_printed("left_out", "Columns left out", ("Column", "Why"), rows) if rows else None


def splits(findings: Findings) -> PrintedTable:
    records = findings.evidence.splits
    rows = [
        (
            str(number),
            f"{split.training_rows:,}",
            f"{split.held_out_rows:,}",
            f"{split.reference_score:.3f} ± {split.reference_error:.3f}",
            f"{split.baseline:.3f}",
        )
        for number, split in enumerate(records, 1)
    ]
    headings = ("Split", "Training rows", "Held-out rows", "Score of m*", "Score of guessing")
    frame = pd.DataFrame([{"split": number, **vars(split)} for number, split in enumerate(records, 1)])
    return PrintedTable("splits", "How the rows were split", headings, rows, frame, "± is one standard error.")


def _outcomes(classes: Sequence[str]) -> str:
    if len(classes) == 2:
        return f": {classes[1]} against {classes[0]}"
    return f": {listing(classes, 10)}" if classes else ""


def _as_printed(name: str, title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> PrintedTable:
    return PrintedTable(name, title, headings, rows, pd.DataFrame(rows, columns=[text.lower() for text in headings]))
