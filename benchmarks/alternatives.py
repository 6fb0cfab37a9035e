"""Group ratios and alternatives: with no true difference, on fresh rows, and beside fairlearn on German credit.

python benchmarks/alternatives.py [chance] [fresh] [FILE of German credit, with the UCI's 21 columns]
"""

import sys
import warnings

import numpy as np
import pandas as pd
from fairlearn.reductions import DemographicParity, GridSearch
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import d2_log_loss_score
from timing import print_table

from mamcr_core import audit
from mamcr_core.evaluation.decisions import rule_of
from mamcr_core.findings.fairer import fairer
from mamcr_core.rashomon import scoring

QUICK = {"explainers": ["dalex"], "models": 9, "jobs": 1, "cache": False}
SIZES = (1000, 2500, 6000)


def table(seed: int, rows: int, shift: float) -> pd.DataFrame:
    """Draws a table of two groups. `shift` moves a feature for one of them, which makes it a stand-in."""
    rng = np.random.default_rng(seed)
    share, weights = rng.uniform(0.05, 0.4), rng.uniform(0.5, 1.5, 3)
    group, x = rng.random(rows) < share, rng.normal(size=(rows, 3))
    x[:, 0] -= shift * group
    y = x @ weights + rng.logistic(size=rows) > 0
    return pd.DataFrame(x, columns=["area", "income", "savings"]).assign(
        group=np.where(group, "b", "a"), y=y.astype(int)
    )


def misses(seed: int) -> bool:
    """Tells whether an audit finds a difference between groups that have none."""
    found = audit(table(seed, 600, 0), "y", protected="group", model_class="logistic", splits=5, **QUICK).alternatives
    return bool(((found.ratio_low > 1) | (found.ratio_high < 1))[found.origin == "reference"].any())


def chance() -> None:
    """Prints how often that happens in 200 tables."""
    print(f"With no true difference, {sum(Parallel(-1)(map(delayed(misses), range(200))))} of 200 intervals miss 1.\n")


def on_fresh_rows(seed: int) -> tuple[float, ...] | None:
    """Gives the best alternative's ratio and gap, as stated and on 50,000 new rows. None where none is named."""
    rows = SIZES[seed % len(SIZES)]
    frame = table(seed, rows + 50_000, 1.5)
    result, new, skills = audit(frame[:rows], "y", protected="group", **QUICK), frame[rows:], []
    found = result.alternatives[result.alternatives.group == "b"]
    if not found.best.any():
        return None
    for row in (found.iloc[0], found[found.best].iloc[0]):
        chances = result.model(row.model).predict_proba(new)[:, 1]
        skills.append(d2_log_loss_score(new.y, chances))
    favoured = chances > np.quantile(chances, 1 - frame.y[:rows].mean())
    ratio, gap = favoured[new.group == "b"].mean() / favoured[new.group == "a"].mean(), 1 - skills[1] / skills[0]
    inside = row.ratio_low <= ratio <= row.ratio_high, row.gap_low <= gap <= row.gap_high
    return found.ratio.iloc[0], row.ratio, ratio, row.gap, gap, *inside


def fresh() -> None:
    """Prints the means of those figures over 30 tables."""
    found = [each for each in Parallel(-1)(map(delayed(on_fresh_rows), range(30))) if each]
    names = [
        "Reference's ratio",
        "Ratio stated",
        "On fresh rows",
        "Gap stated",
        "On fresh rows",
        "Ratio inside",
        "Gap inside",
    ]
    print_table(["Tables of 30", *names], [[len(found), *(f"{mean:.3f}" for mean in np.mean(found, 0))]])


def german(file: str) -> None:
    """Prints our best ratio within each gap beside GridSearch's, whose models get the same folds and the same rate."""
    options = {"protected": "column 13", "bands": {"column 13": 25}, "favourable": "1", "explainers": ["dalex"]}
    result = audit(file, 21, **options)
    problem, found, age = result.problem, fairer(result.findings), result.evidence.features.index("column 13")
    young, by_model = problem.dataset.values[:, age] <= 25, {}
    for fold in (fold for split in range(problem.n_splits) for fold in problem.folds(split)):
        columns = fold.encoder.columns_without((age,))
        search = GridSearch(LogisticRegression(C=0.1), DemographicParity(), grid_size=21)
        search.fit(
            fold.training.design[:, columns], fold.training.target, sensitive_features=young[fold.training_index]
        )
        for number, model in enumerate(search.predictors_):
            predicted = model.predict_proba(fold.held_out.design[:, columns])[:, -1:]
            by_model.setdefault(number, []).append(
                scoring.Predicted(fold, slice(None), predicted[fold.held_out_position])
            )
    theirs = []
    for by_fold in by_model.values():
        decided = scoring.decisions(problem, [[part] for part in by_fold], rule_of(problem.dataset, "1", None))
        gap = problem.metric.gap(scoring.resampled_scores(problem, by_fold)[0], result.evidence.reference_score)
        theirs.append((float(gap), min(ratio := decided[young].mean() / decided[~young].mean(), 1 / ratio)))
    ours = [(model.fit.gap, found.evenness(model)) for model in found.tried]
    dropped = [pair for pair, model in zip(ours, found.tried, strict=True) if model.search == "dropped"]
    print(f"The reference's ratio is {found.evenness(found.today):.2f}. The best ratio within each gap:\n")
    print_table(
        ["Gap", "Dropping age", "GridSearch", "MAMCR"],
        [
            [
                f"{most:.0%}",
                *(
                    f"{max([r for gap, r in each if gap <= most], default=np.nan):.2f}"
                    for each in (dropped, theirs, ours)
                ),
            ]
            for most in (0.02, 0.03, 0.05, 0.07, 0.1)
        ],
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in sys.argv[1:] or ["chance", "fresh"]:
        {"chance": chance, "fresh": fresh}.get(part, lambda: german(part))()  # noqa: B023
