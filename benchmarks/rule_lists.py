"""Our CORELS and CBA on the recorded runs of the corels and pyarc packages: python benchmarks/rule_lists.py"""

import json
import time
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd

from mamcr_core.models.rules.estimators import CbaClassifier, CorelsClassifier

REFERENCE = Path(__file__).parents[1] / "tests" / "reference"
REPEATS = 3


def measure() -> list[dict[str, Any]]:
    """Gives a row for each recorded run. Our seconds are CPU time, the median of a few fits with compiled code warm."""
    rows = []
    for learner in ("corels", "cba"):
        recorded = json.loads((REFERENCE / f"{learner}.json").read_text(encoding="utf-8"))
        for run in recorded["runs"]:
            dataset = recorded["datasets"][run["dataset"]]
            table = pd.read_csv(REFERENCE / dataset["file"])
            target = table.pop(dataset["target"])
            settings, seconds, same = (_corels if learner == "corels" else _cba)(run, table, target)
            rows.append(
                {
                    "learner": learner,
                    "dataset": run["dataset"],
                    "settings": settings,
                    "seconds": seconds,
                    "recorded_seconds": run["fit_seconds"],
                    "same_result": bool(same),
                }
            )
    return rows


def _corels(run: dict[str, Any], table: pd.DataFrame, target: pd.Series) -> tuple[str, float, bool]:
    model = CorelsClassifier(penalty=run["c"], max_length=run["max_card"])
    seconds = _fit_seconds(model, table, target)
    same = bool(model.certified_) and abs(model.objective_ - run["objective"]) < 1e-9
    return f"penalty {model.penalty}, length {model.max_length}", seconds, same


def _cba(run: dict[str, Any], table: pd.DataFrame, target: pd.Series) -> tuple[str, float, bool]:
    model = CbaClassifier(
        min_support=run["support"],
        min_confidence=run["confidence"],
        max_length=run["maxlen"] - 1,
        categorical=range(table.shape[1]),
    )
    seconds = _fit_seconds(model, table, target)
    same = len(model.rules_) - 1 == run["n_rules"] and abs(model.score(table, target) - run["accuracy"]) < 1e-9
    return f"support {model.min_support}, length {model.max_length}", seconds, same


def _fit_seconds(model: CorelsClassifier | CbaClassifier, table: pd.DataFrame, target: pd.Series) -> float:
    model.fit(table, target)
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        model.fit(table, target)
        times.append(time.process_time() - start)
    return median(times)


def main() -> None:
    print(pd.DataFrame(measure()).to_string(index=False, float_format="{:.3f}".format))


if __name__ == "__main__":
    main()
