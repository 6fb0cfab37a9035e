"""Whether topics are the planted blocks, and whether they stay the same under other seeds.

python benchmarks/topics.py planted [TABLES [FIRST_SEED]]
python benchmarks/topics.py seeds [SAMPLE | FILE=TARGET ...]
"""

import sys
from itertools import combinations

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from mamcr_core import Audit
from mamcr_core.data.samples import SAMPLES, load_sample
from mamcr_core.keywords import read_keywords
from mamcr_core.run.core_stages import TOPIC_STAGES
from mamcr_core.run.pipeline import run_audit

LEADING = 6  # topics, whose columns are compared between seeds


def with_topics(source: object, target: str = "y", **options: object) -> Audit:
    """Runs a default audit as far as its topics."""
    spec, lens, control = read_keywords(source, {"target": target, "jobs": 1, "cache": False} | options)
    run = run_audit(spec, control, TOPIC_STAGES)
    return Audit.of(run.evidence, lens, run.problem)


def found_in(result: Audit) -> list[frozenset[str]]:
    """Gives each topic's columns, but for the rest."""
    evidence = result.evidence
    return [frozenset(evidence.features[j] for j in each.features) for each in evidence.topics if not each.is_rest]


def blocks(seed: int) -> tuple[pd.DataFrame, list[frozenset[str]]]:
    """Gives a table in which each block of columns measures one hidden cause in varied forms, and those blocks."""
    rng = np.random.default_rng(seed)
    rows, count = round(500 * 16 ** rng.random()), rng.integers(2, 6)
    causes = rng.normal(size=(rows, count)) + rng.uniform(0, 0.4) * rng.normal(size=(rows, 1))
    forms = [lambda x: x, np.exp, np.negative, np.round, lambda x: np.array([*"pqrs"])[np.digitize(x, [-0.8, 0, 0.8])]]
    columns, planted = {f"n{j}": rng.normal(size=rows) for j in range(rng.integers(0, 5))}, []
    for block, cause in enumerate(causes.T):
        names, noise = [f"b{block}_{j}" for j in range(rng.integers(1, 6))], rng.uniform(0.3, 0.9)
        columns |= {name: forms[rng.integers(len(forms))](cause + noise * rng.normal(size=rows)) for name in names}
        planted.append(frozenset(names))
    signal = causes @ rng.uniform(0.5, 1.2, count) + rng.normal(size=rows)
    outcomes = [signal.round(3), (signal > 0.5) * 1, np.array([*"abc"])[np.digitize(signal, [-0.7, 0.7])]]
    return pd.DataFrame(columns).round(3).assign(y=outcomes[seed % 3]), planted


def one_planted(seed: int) -> tuple[int, int]:
    frame, planted = blocks(seed)
    return len(set(planted) & set(found_in(with_topics(frame)))), len(planted)


def one_table(name: str) -> dict[str, object]:
    """Counts the pairs of leading columns that are together under all of three seeds, or apart under all."""
    source, options = name.partition("=")[0], {"target": name.partition("=")[2]}
    if name in SAMPLES:
        source, options = load_sample(name), SAMPLES[name].choices.given
    runs = [found_in(with_topics(source, seed=seed, **options)) for seed in range(3)]
    pairs = list(map(set, combinations(sorted(set().union(*runs[0][:LEADING])), 2)))
    together = np.array([[any(pair <= topic for topic in topics) for topics in runs] for pair in pairs])
    ever = together.any(1)
    return {"table": name, "pairs": len(pairs), "same": (together.all(1) | ~ever).sum(), "ever together": ever.sum()}


if __name__ == "__main__":
    if sys.argv[1] == "planted":
        count, first = (*map(int, sys.argv[2:]), 0)[:2] if sys.argv[2:] else (60, 0)
        found, planted = np.sum(Parallel(-1)(map(delayed(one_planted), range(first, first + count))), 0)
        print(f"{found} of {planted} planted blocks are topics, column for column.")
    else:
        lines = pd.DataFrame(Parallel(-1)(map(delayed(one_table), sys.argv[2:] or SAMPLES))).set_index("table")
        print(pd.concat([lines, lines.sum().to_frame("all").T]))
