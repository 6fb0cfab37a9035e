"""Are the ranges the true ones?

python benchmarks/ranges.py exact [TABLES [FIRST_SEED]]
python benchmarks/ranges.py outsiders | seeds [SAMPLE | FILE=TARGET ...]
"""

import sys
from itertools import chain

import numpy as np
import pandas as pd
from exact_ranges import Population
from joblib import Parallel, delayed
from outsiders import outsiders_theta
from tables import named, spec_of
from timing import print_table

from mamcr_core import Audit, audit
from mamcr_core.api import run_spec
from mamcr_core.explainers.registry import DEFAULT_EXPLAINERS
from mamcr_core.run.execution.control import Control

ROWS = 20_000
NARROW = 0.02  # a range that is no wider than the noise in one θ
EPSILONS = (0.02, 0.035, 0.05, 0.1)
EXPLAINERS = (DEFAULT_EXPLAINERS, ("shap",), ("dalex",), ("skater",), ("sage",))


def against_exact(seed: int, explainers: tuple[str, ...]) -> list[tuple[str, float, float, float, float, int]]:
    population = Population.drawn(seed)
    frame, rows = population.table(ROWS, seed), []
    found = audit(frame, "y", explainers=explainers, jobs=1, cache=False, seed=seed)
    fresh = population.table(100_000, seed + 1)
    true = fresh.drop(columns="y") @ population.truth

    def gain(name: str) -> float:
        model = found.model(name)
        if not population.is_logistic:
            return float(true.var() - ((model.predict(fresh) - true) ** 2).mean())
        chance, predicted = 1 / (1 + np.exp(-true)), model.predict_proba(fresh)[:, 1]
        return float(np.log(2) + (chance * np.log(predicted) + (1 - chance) * np.log(1 - predicted)).mean())

    best = gain("reference-1")
    for epsilon in EPSILONS:
        seen = found.at(epsilon)
        names, by_name = seen.models.model, {each.name: each for each in seen.findings.features}
        for column, (low, high) in zip(frame, population.ends(explainers, epsilon), strict=False):
            ours = by_name[column]
            covered = max(min(ours.upper, high) - max(ours.lower, low), 0) / (high - low) if high > low else 1.0
            beyond = sum(1 - gain(names[end]) / best > 1.5 * epsilon for end in (ours.lower_model, ours.upper_model))
            rows.append((", ".join(explainers), epsilon, high - low, covered, ours.upper - ours.lower, beyond))
    return rows


def exact(tables: int = 12, first_seed: int = 100) -> None:
    seeds = range(first_seed, first_seed + tables)
    results = Parallel(-1)(delayed(against_exact)(seed, names) for names in EXPLAINERS for seed in seeds)
    columns = ["explainers", "epsilon", "exact", "covered", "ours", "beyond"]
    lines = []
    for (explainers, epsilon), rows in pd.DataFrame(chain(*results), columns=columns).groupby(columns[:2], sort=False):
        wide, narrow = rows[rows.exact >= NARROW], rows[rows.exact < NARROW]
        ratios = wide.ours / wide.exact
        lines.append(
            [
                explainers,
                f"{epsilon:.1%}",
                f"{rows.covered.median():.0%}",
                f"{wide.covered.min():.0%} ({(wide.covered < 0.8).sum()})",
                f"{ratios.max():.2f} ({(ratios > 1.25).sum()})",
                f"{len(narrow)}: {100 * (narrow.ours - narrow.exact).abs().max():.1f}" if len(narrow) else "0",
                f"{rows.beyond.mean() / 2:.1%}",
            ]
        )
    header = ["Covered, median", "Least (under 80%)", "Widest (over 1.25)", "Narrow ones: worst error, points"]
    print_table(["Explainers", "ε", *header, "Ends beyond 1.5ε"], lines)


def audit_of(argument: str, seed: int = 0) -> Audit:
    return run_spec(spec_of(argument).with_settings(seed=seed), Control(jobs=1, cache=False))


def count_outsiders(argument: str) -> tuple[str, str, int, int, int]:
    found = audit_of(argument)
    theta, ranges = outsiders_theta(found), found.ranges.set_index("feature").loc[list(found.evidence.features)]
    inside = (theta >= ranges.lower.to_numpy() - 1e-9) & (theta <= ranges.upper.to_numpy() + 1e-9)
    good = [name for name, gap in found.evidence.class_gaps.items() if gap <= found.lens.epsilon]
    return found.evidence.about.name, ", ".join(good), len(theta), int(inside.sum()), inside.size


def outsiders(*arguments: str) -> None:
    rows = Parallel(-1)(delayed(count_outsiders)(argument) for argument in named(arguments))
    for label, some in (("Only boosting is good", [row for row in rows if row[1] == "boosting"]), ("All", rows[:])):
        rows.append((label, "", *(sum(row[place] for row in some) for place in (2, 3, 4))))
    print_table(
        ["Table", "Good classes", "Good outsiders", "θ inside"],
        [[*first, f"{inside / count:.1%}" if count else "–"] for *first, inside, count in rows],
    )


def moves(argument: str) -> list[object]:
    audits = [audit_of(argument, seed) for seed in range(3)]
    ends = np.array([each.ranges.set_index("feature").sort_index()[["lower", "upper"]] for each in audits])
    leading = np.argsort(-ends[..., 1].mean(0))[:20]
    moved = np.ptp(ends[:, leading], axis=0) / np.diff(ends[:, leading]).mean(0).clip(1e-9)
    return [audits[0].evidence.about.name, f"{np.median(moved):.1%}", f"{np.median(moved[:, 1]):.1%}"]


def seeds(*arguments: str) -> None:
    rows = Parallel(-1)(delayed(moves)(argument) for argument in named(arguments))
    print_table(["Table", "An end's move, of its range's width", "Upper ends alone"], rows)


if __name__ == "__main__":
    part, *rest = sys.argv[1:]
    exact(*map(int, rest)) if part == "exact" else {"outsiders": outsiders, "seeds": seeds}[part](*rest)
