"""Whether the probes are silent where nothing is amiss, and whether the stated score is right where a trap is planted.

python benchmarks/probes.py quiet [TABLES [FIRST_SEED]]
python benchmarks/probes.py traps [TABLES [FIRST_SEED]]
"""

import sys
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.signal import lfilter
from sklearn import metrics

from mamcr_core import Audit, InputWarning
from mamcr_core.keywords import read_keywords
from mamcr_core.run.core_stages import WITHOUT_SKILL
from mamcr_core.run.pipeline import run_audit
from mamcr_core.run.stage import Stage

QUIET = ("plain", "sorted by target", "sorted by feature", "grid", "coarse", "little noise", "dated", "many labels")
TRAPS = ("near-copies", "large clumps", "serial numbers", "text codes", "sorted persons", "walks", "drift")
CLOSE = 0.1  # of the score on new cases
FRESH = 10  # times the table's size
BEST_ONLY = Stage("", 1, WITHOUT_SKILL.compute, lambda run: True)


def probed(frame: pd.DataFrame, **options: object) -> Audit:
    """Runs a default audit as far as its probes and its best model."""
    quick = {"target": "y", "explainers": ["dalex"], "jobs": 1, "cache": False}
    spec, lens, control = read_keywords(frame, quick | options)
    run = run_audit(spec, control, [BEST_ONLY])
    return Audit.of(run.evidence, lens, run.problem)


def _outcome(rng: np.random.Generator, signal: np.ndarray, task: int, noise: float) -> np.ndarray:
    """Draws a quantity, two classes or three, from a signal with a spread of about 1 and logistic noise."""
    latent = signal + noise * rng.logistic(size=len(signal)) / 1.8
    return [latent.round(4), (latent > 0.3) * 1, np.array([*"abc"])[np.digitize(latent, [-0.5, 0.6])]][task]


def quiet_table(seed: int) -> pd.DataFrame:
    """Gives a table of independent rows, of the kind that its seed stands for."""
    rng, kind = np.random.default_rng(seed), QUIET[seed % len(QUIET)]
    rows, width = round(200 * 100 ** rng.random()), rng.integers(3, 12)
    x = rng.normal(size=(rows, width))
    x[:, 1:] += rng.uniform(0, 0.7) * x[:, :1]
    if kind == "grid":
        levels = rng.integers(2, 9, min(width, 5))
        cells = np.stack(np.meshgrid(*(np.linspace(-1.5, 1.5, each) for each in levels), indexing="ij"), -1)
        cells = cells.reshape(-1, len(levels))
        x = np.repeat(cells, max(rows // len(cells), -(-200 // len(cells))), 0)
    if kind == "coarse":
        x = x[:, : rng.integers(3, 6)].round().clip(-2, 2)
    slopes = rng.normal(size=x.shape[1]) * (rng.random(x.shape[1]) < 0.6)
    signal = x @ slopes + np.sin(2 * x[:, 0]) + 0.7 * x[:, 1] + rng.choice([0, 0.7]) * x[:, 1] * x[:, 2]
    frame = pd.DataFrame(x.round(3)).add_prefix("x")
    if kind == "many labels":
        frame["kind"] = [f"k{each}" for each in rng.integers(rng.integers(20, 60), size=len(x))]
    if kind == "dated":
        frame["day"] = pd.Timestamp("2020") + pd.to_timedelta(np.sort(rng.integers(1000, size=len(x))), "D")
    noise = rng.uniform(0.1, 0.3) if kind == "little noise" else rng.uniform(0.5, 2)
    frame["y"] = _outcome(rng, (signal - signal.mean()) / signal.std(), rng.integers(3), noise)
    by = {"sorted by target": "y", "sorted by feature": "x0"}.get(kind)
    return frame.sort_values(by, ignore_index=True).assign(n=range(len(frame))) if by else frame


def trap_table(seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Gives a table whose rows flatter a random split, and truly new cases: new persons, or later times."""
    rng, kind = np.random.default_rng(seed), TRAPS[seed % len(TRAPS)]
    rows, task = round(1500 * 6 ** rng.random()), rng.integers(2)
    each = 40 if kind == "large clumps" else rng.integers(4, 13)
    rows = max(rows, 200 * each)
    total = rows * (1 + FRESH)
    who, x = np.arange(total) // each, rng.normal(size=(total, 6))
    if kind in ("near-copies", "large clumps"):
        x = x[who] + rng.uniform(0.02, 0.1) * rng.normal(size=x.shape)
    if kind == "sorted persons":
        x[:, 2:] = x[who, 2:] + 0.2 * rng.normal(size=(total, 4))
    signal, luck = 1.2 * x[:, 0] + np.sin(2 * x[:, 1]), rng.normal(size=total)[who]
    if kind == "walks":
        x[:, 2:] = lfilter([0.14], [1, -0.99], rng.normal(size=(total, 4)), 0)
        luck = lfilter([0.14], [1, -0.99], rng.normal(size=total))
    if kind == "drift":  # one effect wanders
        slope = np.cos(2.5 * np.pi * np.arange(total) / rows + rng.uniform(0, 2 * np.pi))
        signal, luck = signal + slope * x[:, 2], np.zeros(total)
    frame = pd.DataFrame(x.round(3)).add_prefix("x").assign(y=_outcome(rng, signal + luck, task, 0.5))
    if kind == "serial numbers":
        frame["c"] = 1001 + who
    if kind == "text codes":
        frame["c"] = [f"Q{code}" for code in rng.permutation(who.max() + 1)[who]]
    if kind == "drift":
        frame["day"] = pd.Timestamp("2020") + pd.to_timedelta(np.arange(total) * 1000 // rows, "D")
    table, fresh = frame[:rows], frame[rows : rows + rows // 10] if kind == "drift" else frame[rows:]
    return table if kind in ("sorted persons", "walks") else table.sample(frac=1, random_state=seed), fresh


def one_quiet(seed: int) -> dict[str, object]:
    tried = probed(quiet_table(seed)).probes
    matters = ", ".join(tried.probe[tried.matters.astype(bool)])
    return {
        "seed": seed,
        "kind": QUIET[seed % len(QUIET)],
        "tried": len(tried) > 0,
        "matters": bool(matters),
        "which": matters,
    }


def one_trap(seed: int) -> dict[str, object]:
    """Sets the score that the first screen states beside the best model's on the new cases."""
    table, fresh = trap_table(seed)
    found = probed(table)
    evidence, model = found.evidence, found.model(found.evidence.references[-1].name)
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        predicted = model.predict(fresh)
    is_quantity = not evidence.about.classes
    stated = evidence.reference_score if is_quantity else evidence.pooled([it.familiar_score for it in evidence.splits])
    true = (metrics.r2_score if is_quantity else metrics.accuracy_score)(fresh.y, predicted)
    applied = ", ".join(found.probes.probe[found.probes.applied.astype(bool)])
    return {
        "seed": seed,
        "kind": TRAPS[seed % len(TRAPS)],
        "applied": bool(applied),
        "close": abs(stated - true) <= CLOSE * true,
        "too high": stated > (1 + CLOSE) * true,
        "which": f"{applied}: {stated:.2f}, and {true:.2f} on new cases",
    }


if __name__ == "__main__":
    is_quiet = sys.argv[1] == "quiet"
    count, first = (*map(int, sys.argv[2:]), 0)[:2] if sys.argv[2:] else (300 if is_quiet else 70, 0)
    lines = pd.DataFrame(Parallel(-1)(map(delayed(one_quiet if is_quiet else one_trap), range(first, first + count))))
    counts = lines.drop(columns=["seed", "which"]).assign(tables=1).groupby("kind").sum()
    print(pd.concat([counts, counts.sum().to_frame("all").T]), end="\n\n")
    print(lines[lines.matters if is_quiet else ~lines.close][["seed", "kind", "which"]].to_string(index=False))
