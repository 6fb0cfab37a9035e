"""Planted tables of 5,000 rows: is a pair, a segment's need, a change over time or a weak spot found, and nothing else?

What is planted is worth 2ε: a pair in the whole table, and a feature within the segment or the years where it acts.

python benchmarks/segments.py [TABLES_OF_EACH_KIND FIRST_SEED [KIND ...]]
"""

import sys
from collections import Counter

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special
from scipy.optimize import brentq
from scipy.signal import lfilter
from timing import print_table

from mamcr_core import Audit
from mamcr_core.keywords import read_keywords
from mamcr_core.questions.registry import QUESTION_STAGES
from mamcr_core.questions.segments.answer import suggested
from mamcr_core.run.answers import Answers
from mamcr_core.run.core_stages import NEED_STAGES, SAMPLING
from mamcr_core.run.pipeline import run_audit

ROWS, WORTH = 5000, 0.1
TASKS = ("binary", "regression", "multiclass")
TRAITS = ("plain", "correlated", "curved", "entities", "time")
KINDS = ("nothing", "pair", "segment", "change", "weak spot")


def _chances(task: str, signal: np.ndarray) -> np.ndarray:
    return special.softmax(signal[..., None] * np.array([0, 1] if task == "binary" else [-0.7, 0, 0.7]), -1)


def _size(task: str, main: np.ndarray, piece: np.ndarray) -> float:
    """Gives the multiple of an independent piece without which the true model loses `WORTH` of its gain."""

    def entropy(chances: np.ndarray) -> float:
        return float(special.entr(chances).sum(-1).mean())

    def cost(size: float) -> float:
        if task == "regression":
            return float((size * piece).var() / ((size * piece).var() + main.var())) - WORTH
        chances = _chances(task, main[:600, None] + size * np.quantile(piece, (np.arange(200) + 0.5) / 200))
        whole, without, guessing = entropy(chances), entropy(chances.mean(1)), entropy(chances.mean((0, 1)))
        return (without - whole) / (guessing - whole) - WORTH

    return brentq(cost, 0, 10)


def table(kind: str, seed: int, rows: int = ROWS) -> pd.DataFrame:
    """Makes a table in which one thing is planted, about the feature `p`. The seed sets the task and the trait."""
    rng, task, trait = np.random.default_rng(seed), TASKS[seed % 3], TRAITS[seed % 5]
    x, luck = rng.normal(size=(8, rows)), np.zeros(rows)
    if trait in ("correlated", "curved"):
        x[[0, 1, 2, 5, 6]] = 0.7 * x[[0, 1, 2, 5, 6]] + 0.7 * rng.normal(size=rows)
    frame = pd.DataFrame(x.T, columns=[*"abc", *"pq", *"uvw"])
    frame["region"] = np.array(["east", "north", "south"])[np.digitize(frame.v + rng.normal(size=rows), [-0.6, 0.6])]
    frame["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.sort(rng.integers(4 * 365, size=rows)), "D")
    if trait == "entities":
        frame["customer_id"] = who = rng.integers(rows // 10, size=rows)
        frame["a"], luck = rng.normal(size=rows)[who], 0.5 * rng.normal(size=rows)[who]
    if trait == "time":
        frame["a"], luck = lfilter([0.2], [1, -0.98], rng.normal(size=(2, rows))) * [[1], [0.5]]
    a, b, c = frame.a, frame.b, frame.c
    main = (
        1.3 * np.sin(2 * a) + 0.6 * (b**2 - 1) + 1.5 * (c > 0.3) - 0.6 if trait == "curved" else 1.2 * a - b + 0.6 * c
    )
    main = (main + 0.5 * (frame.region == "east")).to_numpy()
    piece = (frame.p * (np.sign(frame.q) if seed % 2 else frame.q) if kind == "pair" else frame.p).to_numpy()
    where = {"pair": 1, "segment": frame.region == "south", "change": frame.day.dt.year >= 2022}.get(kind, 0)
    signal = main + luck + np.asarray(where * _size(task, main, piece) * piece)
    is_weak = (frame.w > 1.28).to_numpy() & (kind == "weak spot")  # there, the outcome is mere chance
    if task == "regression":
        return frame.assign(y=signal + rng.normal(size=rows) * np.where(is_weak, 2, 1) * 1.2)
    chances = _chances(task, np.where(is_weak, 0, signal))
    return frame.assign(y=np.array([*"xyz"])[(rng.random((rows, 1)) > chances.cumsum(1)).sum(1)])


def audited(frame: pd.DataFrame, **options: object) -> Audit:
    """Audits with the default classes and splits, but without the ranges, which these questions ignore."""
    quick = {"target": "y", "models": 4, "explainers": ["dalex"], "jobs": 1, "cache": False}
    spec, lens, control = read_keywords(frame, quick | options)
    run = run_audit(spec, control, (NEED_STAGES[1], SAMPLING))
    return Audit(run.evidence, lens, Answers.after(run, QUESTION_STAGES), run.problem)


def reported(kind: str, seed: int) -> dict[str, bool]:
    """Tells what the audit of one planted table reports."""
    found = audited(table(kind, seed))
    pairs = {
        frozenset(line[:2]): line.needed for line in found.interactions.itertuples(index=False) if line.gap_low > 0
    }
    differs = {by: set(found.by(by).query("differs").feature) for by in ("region", "day")}
    splits, spots = [each.columns[0] for each in suggested(found.findings)], found.weak_spots.segment
    if kind == "nothing":
        parts = {
            "pair": len(found.interactions),
            "split": any(differs.values()),
            "suggestion": splits,
            "weak spot": len(spots),
        }
        return {"anything": any(parts.values())} | {name: bool(each) for name, each in parts.items()}
    if kind == "pair":
        return {
            "named": frozenset("pq") in pairs,
            "needed": pairs.get(frozenset("pq")) == "yes",
            "another": bool(pairs.keys() - {frozenset("pq")}),
        }
    if kind == "weak spot":
        return {"found": bool(spots.str.contains("w is over").any())}
    by = "region" if kind == "segment" else "day"
    return {
        "found": "p" in differs[by],
        "suggested": by in splits or "p" in splits,
        "another": bool(differs[by] - {"p"}),
    }


if __name__ == "__main__":
    count, first = map(int, sys.argv[1:3] or (150, 0))
    lines = []
    for kind in sys.argv[3:] or KINDS:
        results = Parallel(-1)(delayed(reported)(kind, seed) for seed in range(first, first + count))
        for name in results[0]:
            by_task = Counter(TASKS[seed % 3] for seed, each in enumerate(results, first) if each[name])
            by_trait = Counter(TRAITS[seed % 5] for seed, each in enumerate(results, first) if each[name])
            shares = (
                " ".join(str(counts[key]) for key in keys) for counts, keys in ((by_task, TASKS), (by_trait, TRAITS))
            )
            lines.append([kind, name, f"{by_task.total()} of {count}", *shares])
    print_table(["Planted", "Reported", "Tables", ", ".join(TASKS), ", ".join(TRAITS)], lines)
