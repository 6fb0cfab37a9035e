"""The reference model beside the better of two LightGBM models, on the same folds.

python benchmarks/reference.py [SAMPLE | FILE=TARGET ...]
"""

import sys
import warnings

import lightgbm
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from tables import named, spec_of
from timing import print_table

from mamcr_core.data.choices import Choices
from mamcr_core.data.table import from_frame
from mamcr_core.evaluation.rows import FoldRows
from mamcr_core.run.core_stages import NEED_STAGES
from mamcr_core.run.execution.control import Control
from mamcr_core.run.pipeline import run_audit
from mamcr_core.run.spec import AuditSpec

RIVALS: tuple[dict[str, int], ...] = ({}, {"num_leaves": 6})


def interactions(depth: int) -> AuditSpec:
    """10,000 rows whose outcome follows products of this many of twelve columns."""
    rng = np.random.default_rng(depth)
    x = rng.normal(size=(10_000, 12))
    logit = 3 * np.prod(x[:, :depth] > -0.4, 1) - 1 + 2 * np.tanh(2 * x[:, 6 : 5 + depth].prod(1)) + 0.4 * x[:, 11]
    frame = pd.DataFrame(x).add_prefix("x").assign(y=(logit + rng.logistic(size=len(x)) > 0).astype(int))
    return AuditSpec(from_frame(frame, f"Planted interactions, depth {depth}"), Choices("y"))


def rival(fold: FoldRows, settings: dict[str, int]) -> np.ndarray:
    training, held_out = fold.training, fold.held_out
    kind = lightgbm.LGBMRegressor if training.task == "regression" else lightgbm.LGBMClassifier
    categories = [j for j, feature in enumerate(fold.encoder.features) if len(feature.levels) > 2]
    with warnings.catch_warnings(action="ignore"):
        model = kind(n_jobs=1, verbose=-1, **settings)
        model.fit(training.values, training.target, training.weights, categorical_feature=categories)
        if training.task == "regression":
            return model.predict(held_out.values)[:, None]
        predicted = np.zeros((len(held_out), training.n_classes))
        predicted[:, model.classes_] = model.predict_proba(held_out.values)
    return predicted[:, -training.n_outputs :]


def one_table(table: str | int) -> tuple[str, str, str, float, float, float]:
    spec = interactions(table) if isinstance(table, int) else spec_of(table)
    run = run_audit(spec, Control(jobs=1, cache=False), NEED_STAGES[:1])
    evidence, problem = run.evidence, run.problem
    splits = range(problem.n_splits)
    default, small = (
        evidence.pooled(
            [problem.score(split, [rival(fold, settings) for fold in problem.folds(split)]) for split in splits]
        )
        for settings in RIVALS
    )
    best = min(evidence.class_gaps, key=lambda name: abs(evidence.class_gaps[name]))
    return spec.table.name, evidence.about.split_by, best, evidence.reference_score, default, small


if __name__ == "__main__":
    results = Parallel(-1)(map(delayed(one_table), [*named(sys.argv[1:]), 3, 4, 5]))
    leads = [ours / max(default, small) - 1 for *_, ours, default, small in results]
    print_table(
        ["Table", "Split by", "Class of m\\*", "m\\*", "LightGBM", "With 6 leaves", "Lead"],
        [
            [*line[:3], *(f"{score:.3f}" for score in line[3:]), f"{lead:+.1%}"]
            for line, lead in zip(results, leads, strict=True)
        ],
    )
    print(f"Mean lead {np.mean(leads):+.1%}; the least {min(leads):+.1%}")
