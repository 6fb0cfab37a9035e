"""The paper preset on the paper's five data sets, as Markdown: python benchmarks/paper.py"""

import numpy as np
import pandas as pd
from timing import print_table

from mamcr_core import Audit, audit
from mamcr_core.consensus.ranks import tie_spans
from mamcr_core.data.samples import SAMPLES
from mamcr_core.questions.agreement.answer import rankings, top_half_shares
from mamcr_core.questions.checks.answer import coverage
from mamcr_core.questions.checks.evidence import INCLUSION

PAPER_SAMPLES = ("compas", "adult", "wine", "heart", "sonar")
SONAR_CORRELATION = 0.8


def run(name: str) -> Audit:
    sample, ignore = SAMPLES[name], []
    if name == "sonar":  # the paper keeps 28 of its columns
        correlation = pd.read_csv(sample.path).iloc[:, :-1].corr().abs()
        ignore = correlation.columns[np.triu(correlation > SONAR_CORRELATION, 1).any(0)].tolist()
    choices = sample.choices
    return audit(sample.path, choices.target, cut=choices.cut, positive=choices.positive, ignore=ignore, preset="paper")


def overview(results: dict[str, Audit]) -> None:
    rows = []
    for name, result in results.items():
        order, checked = result.ranges.feature.tolist(), coverage(result.findings)
        tried = len(result.evidence.models) + len(result.evidence.rejected)
        first, last = ", ".join(order[:3]), ", ".join(order[-3:])
        covered = f"{checked.covered:.1%} ({checked.expected:.1%})"
        rows.append(
            [
                name,
                len(order),
                f"{result.evidence.reference_score:.3f}",
                f"{len(result.evidence.models)} of {tried:,}",
                first,
                last,
                covered,
            ]
        )
    print_table(
        ["Data", "Features", "m\\* accuracy", "Members of trained", "First by median θ", "Last", "Coverage (chance)"],
        rows,
    )


def inclusion(results: dict[str, Audit]) -> None:
    """Fig. 6: the mean accuracy along each order's curve, and MAMCR's place among the six."""
    rows, names = [], ["lofo", "dalex", "skater", "shap", "sage", "mamcr"]
    for name, result in results.items():
        means = np.array([np.mean(result.findings.measured(INCLUSION).scores[order]) for order in names])
        better, tied = tie_spans(means)
        rows.append([name, *(f"{mean:.3f}" for mean in means), f"{better[-1] + 1}{' (tied)' if tied[-1] > 1 else ''}"])
    print_table(["Data", *names, "MAMCR's place"], rows)


def compas(result: Audit) -> None:
    findings, narrow = result.findings, result.at(0.03).ranges.set_index("feature")
    sage = result.at(0.05)
    members = sage.importances[sage.importances.model.isin(sage.good_models().model)]
    mean_sage = members[members.explainer == "sage"].groupby("feature").raw.mean()
    top_half, by_shap = top_half_shares(findings), tie_spans(rankings(findings)["shap"])[0]
    print_table(
        [
            "Feature",
            "Mean SAGE, ε = 0.05",
            "First by SHAP",
            *(f"Top half, {name}" for name in findings.explainers),
            "Range's length, ε = 0.03",
            "ε = 0.10",
        ],
        [
            [
                f.name,
                f"{mean_sage[f.name]:.4f}",
                f"{(by_shap[:, f.features[0]] == 0).mean():.0%}",
                *(f"{share:.0%}" for share in top_half[f.features[0]]),
                f"{narrow.upper[f.name] - narrow.lower[f.name]:.2f}",
                f"{f.upper - f.lower:.2f}",
            ]
            for f in findings.features
        ],
    )


if __name__ == "__main__":
    audits = {name: run(name) for name in PAPER_SAMPLES}
    overview(audits)
    inclusion(audits)
    compas(audits["compas"])
    for name, feature in (("adult", "race"), ("wine", "density")):
        order = audits[name].ranges.feature.tolist()
        print(f"{name}: {feature} is number {order.index(feature) + 1} of {len(order)}")
