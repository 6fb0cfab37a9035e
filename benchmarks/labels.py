"""Tables with many labels: the reference beside LightGBM and ridge on one-hot columns, and the time that they cost.

python benchmarks/labels.py scores
python benchmarks/labels.py time LABELS [binary]
"""

import resource
import sys
import time

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from reference import RIVALS, rival
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import OneHotEncoder
from timing import print_table

from mamcr_core import audit
from mamcr_core.data.choices import Choices
from mamcr_core.data.table import from_frame
from mamcr_core.evaluation.rows import FoldRows
from mamcr_core.run.core_stages import NEED_STAGES
from mamcr_core.run.execution.control import Control
from mamcr_core.run.pipeline import run_audit
from mamcr_core.run.spec import AuditSpec

SIZES = ((50, 1500), (70, 5000), (250, 3000), (1000, 20_000), (5000, 100_000))  # labels and rows
FORMS = ("even", "uneven", "few act", "two columns", "interaction")
PENALTIES = (0.3, 1.0, 3.0, 10.0)


def table(labels: int, rows: int, form: str, task: str) -> pd.DataFrame:
    """Eight numbers, of which three act, and a shop that explains as much as they do."""
    rng = np.random.default_rng([labels, FORMS.index(form)])
    sizes = 1 / np.arange(1, labels + 1) if form == "uneven" else np.ones(labels)
    shop = np.append(np.arange(labels).repeat(5), rng.choice(labels, rows - 5 * labels, p=sizes / sizes.sum()))
    shop, effects = rng.permutation(shop), rng.normal(0, 1.3, labels)
    if form == "few act":
        effects = np.where(np.arange(labels) % 20, 0, 4.0)
    frame = pd.DataFrame(rng.normal(size=(rows, 8))).add_prefix("x").assign(shop=[f"s{code}" for code in shop])
    frame["x1"] += 0.5 * effects[shop]
    signal = effects[shop] + frame.x0 - 0.7 * frame.x1 + 0.5 * frame.x2
    if form == "two columns":
        product = rng.integers(labels // 2, size=rows)
        frame["product"], signal = [f"p{code}" for code in product], signal + rng.normal(size=labels)[product]
    elif form == "interaction":
        signal += 1.5 * frame.x3 * frame.x4
    noisy = signal + rng.normal(size=rows) if task == "regression" else signal + rng.logistic(size=rows)
    return frame.assign(y=noisy if task == "regression" else (noisy > 0).astype(int))


def ridge(fold: FoldRows, penalty: float) -> np.ndarray:
    categories = [j for j, feature in enumerate(fold.encoder.features) if feature.is_category]
    one_hot = OneHotEncoder(handle_unknown="ignore"), categories
    columns, training = make_column_transformer(one_hot, remainder="passthrough", sparse_threshold=1), fold.training
    design, tested = columns.fit_transform(training.values), columns.transform(fold.held_out.values)
    if training.task == "regression":
        return Ridge(penalty).fit(design, training.target).predict(tested)[:, None]
    return LogisticRegression(C=1 / penalty, max_iter=1000).fit(design, training.target).predict_proba(tested)[:, 1:]


def scores(labels: int, rows: int, form: str, task: str) -> tuple[float, float, float]:
    """Each rival's settings are the best on the held-out rows themselves, which favours it."""
    spec = AuditSpec(from_frame(table(labels, rows, form, task)), Choices("y"))
    run = run_audit(spec, Control(jobs=1, cache=False), NEED_STAGES[:1])
    problem, splits = run.problem, range(run.problem.n_splits)
    best = (
        max(
            run.evidence.pooled([problem.score(k, [fit(fold, each) for fold in problem.folds(k)]) for k in splits])
            for each in settings
        )
        for fit, settings in ((rival, RIVALS), (ridge, PENALTIES))
    )
    return run.evidence.reference_score, next(best), next(best)


if __name__ == "__main__" and sys.argv[1] == "scores":
    cases = [(*size, form, task) for size in SIZES for form in FORMS for task in ("regression", "binary")]
    results = Parallel(-1)(delayed(scores)(*case) for case in cases)
    leads = [ours / max(others) - 1 for ours, *others in results]
    lines = zip(cases, results, leads, strict=True)
    print_table(
        ["Labels", "Rows", "Form", "Task", "m\\*", "LightGBM", "Ridge", "Lead"],
        [[*map(str, case), *(f"{score:.3f}" for score in found), f"{lead:+.1%}"] for case, found, lead in lines],
    )
    print(f"Median lead {np.median(leads):+.1%}; the least {min(leads):+.1%}")
elif __name__ == "__main__":
    frame = table(int(sys.argv[2]), 100_000, "even", (*sys.argv[3:], "regression")[0])
    start = time.perf_counter()
    print(audit(frame, "y", jobs=1, cache=False))
    print(f"{time.perf_counter() - start:.1f} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")
