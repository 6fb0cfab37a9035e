"""Are the good models good on fresh rows? python benchmarks/members.py [TABLES [FIRST_SEED]]"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from timing import print_table

from mamcr_core import audit

EPSILON = 0.05
FRESH_ROWS = 50_000
SIZES = (500, 1500, 5000, 10_000)


def table(seed: int, rows: int) -> pd.DataFrame:
    """Eight features with effects of any size, two with a noisy copy. Of three tables, one bends and one interacts."""
    rng = np.random.default_rng(seed)
    effects, blur, strength = (
        rng.exponential(0.7, 5) * rng.choice([-1, 1], 5),
        rng.uniform(0.1, 0.8, 2),
        rng.uniform(0.7, 2),
    )
    x = rng.normal(size=(rows, 8))
    x[:, 6:] = x[:, :2] + blur * x[:, 6:]
    signal = x[:, :5] @ effects + (0, 0.5 * x[:, 2] ** 2, 0.7 * x[:, 0] * x[:, 3])[seed % 3]
    outcome = strength * (signal - signal.mean()) / signal.std() + rng.logistic(size=rows)
    return pd.DataFrame(x).add_prefix("x").assign(y=outcome if seed % 2 else (outcome > 0).astype(int))


def fresh_gaps(seed: int, rows: int) -> list[tuple[int, str, float]]:
    """Of each sampled member and each end of a range, as `Audit.model` hands it on."""
    frame = table(seed, rows + FRESH_ROWS)
    found, fresh = audit(frame[:rows], "y", jobs=1, cache=False, seed=seed), frame[rows:]
    truth, guess = fresh.y.to_numpy(), np.full(FRESH_ROWS, frame.y[:rows].mean())

    def loss(predicted: np.ndarray) -> float:
        return np.mean((predicted - truth) ** 2 if seed % 2 else -np.log(np.abs(1 - truth - predicted).clip(1e-12)))

    def gain(name: str) -> float:
        model = found.model(name)
        return loss(guess) - loss(model.predict(fresh) if seed % 2 else model.predict_proba(fresh)[:, 1])

    models, best = found.models, gain("reference-1")
    sampled = models.model[models.member & (models.origin == "sampled")].tolist()
    ends = [
        models.model[end]
        for each in found.findings.features
        for end in (each.lower_model, each.upper_model)
        if end is not None
    ]
    gaps = {name: 1 - gain(name) / best for name in {*sampled, *ends}}
    return [(rows, kind, gaps[name]) for kind, names in (("sampled", sampled), ("ends", ends)) for name in names]


def main(tables: int = 96, first_seed: int = 0) -> None:
    seeds = range(first_seed, first_seed + tables)
    results = Parallel(-1)(delayed(fresh_gaps)(seed, SIZES[seed // 6 % len(SIZES)]) for seed in seeds)
    found = pd.DataFrame([row for rows in results for row in rows], columns=["rows", "kind", "gap"])
    beyond = (found.gap > 1.5 * EPSILON).groupby([found.rows, found.kind])
    print_table(
        ["Rows", "Sampled members beyond 1.5ε", "Ends of ranges beyond 1.5ε"],
        [
            [
                f"{rows:,}",
                *(
                    f"{each.mean():.1%} ({each.sum()} of {len(each):,})"
                    for each in (beyond.get_group((rows, kind)) for kind in ("sampled", "ends"))
                ),
            ]
            for rows in sorted(set(found.rows))
        ],
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
