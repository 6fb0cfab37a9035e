"""A whole run of one class and one split against shap, sage-importance, dalex and lofo-importance, on one core.

python benchmarks/speed.py [compas] [adult] [wine-forest] [wine-mlp] [rules] [cores]
"""

import sys

import numpy as np
import rule_lists
from side_by_side import METHODS, compare
from threadpoolctl import threadpool_limits
from timing import explained_models, print_table, timed_run

from mamcr_core.data.prepare import prepare
from mamcr_core.data.samples import SAMPLES, load_sample
from mamcr_core.explainers.subjects import subject_of
from mamcr_core.run.problems import make_problem
from mamcr_core.run.settings import Settings

CASES = {
    "compas": ("compas", "logistic"),
    "adult": ("adult", "logistic"),
    "wine-forest": ("wine", "forest"),
    "wine-mlp": ("wine", "mlp"),
}
MODELS_TIMED = 5
FEWEST_ROWS = 40  # lofo-importance cuts a model's training rows into four folds


def side_by_side(sample: str, model_class: str) -> None:
    arguments = ("--sample", sample, "--model-class", model_class, "--splits", "1", "--metric", "accuracy")
    timed_run(*arguments, "--models", "1", "--explainers", "shap")  # compiles and caches the loops
    run = timed_run(*arguments, repeats=3 if model_class == "logistic" else 1)
    settings = Settings(model_classes=(model_class,), splits=1, metric="accuracy")  # as side_by_side.py scores LOFO
    problem = make_problem(prepare(load_sample(sample), SAMPLES[sample].choices), settings)
    records = run.audit.evidence.models.records
    recipes = [r.recipe for r in records if r.is_sampled and (r.recipe.size or FEWEST_ROWS) >= FEWEST_ROWS]
    picked = np.linspace(0, len(recipes) - 1, MODELS_TIMED).astype(int).tolist()
    results = [compare(subject_of(problem, recipes[i]), seed=i) for i in picked]

    def mean(name: str, side: int, figure: str) -> float:
        return float(np.mean([getattr(result[name][side], figure) for result in results]))

    count, each = explained_models(run.audit), sum(mean(name, 1, "seconds") for name in METHODS)
    print(f"## {sample}, {model_class}\n")
    print(f"Whole run: {run.cpu:.2f} s of CPU ({run.wall:.2f} s by the clock), {count} models.")
    print(
        f"Libraries: {each:.2f} s a model, {each * count:,.0f} s for as many. Ratio: {each * count / run.cpu:,.0f}.\n"
    )
    print_table(
        ["Explainer", "Ours, ms", "Library, ms", "Ratio", "Our error", "Library's error"],
        [
            [
                name,
                *(f"{1000 * mean(name, side, 'seconds'):,.1f}" for side in (0, 1)),
                f"{mean(name, 1, 'seconds') / mean(name, 0, 'seconds'):,.1f}",
                *(f"{mean(name, side, 'error'):.2%}" for side in (0, 1)),
            ]
            for name in (*METHODS, "together")
        ],
    )


def cores() -> None:
    one, two = (timed_run("--sample", "adult", jobs=jobs, repeats=3).wall for jobs in (1, 2))
    print(f"## Two cores\n\nAdult takes {one:.2f} s on one core and {two:.2f} s on two. Ratio: {one / two:.2f}.\n")


if __name__ == "__main__":
    with threadpool_limits(1):
        for case in sys.argv[1:] or [*CASES, "rules", "cores"]:
            if case in CASES:
                side_by_side(*CASES[case])
            else:
                {"rules": rule_lists.main, "cores": cores}[case]()
