"""Compiles the booster, as a process of its own, while a dashboard's first audit compiles the linear fits."""

from pathlib import Path

from mamcr_core.models.trees.growing import grow


def warm_up() -> None:
    if any(Path(grow.stats.cache_path or ".").glob(f"growing.{grow.py_func.__qualname__}-*")):
        return
    from mamcr_core.data.prepare import prepare
    from mamcr_core.data.samples import SAMPLES, load_sample
    from mamcr_core.explainers.registry import explain
    from mamcr_core.explainers.subjects import subject_of
    from mamcr_core.models.base import Recipe
    from mamcr_core.run.problems import pose
    from mamcr_core.run.settings import Settings

    problem = pose(prepare(load_sample("compas"), SAMPLES["compas"].choices), Settings().resolved())
    subject = subject_of(problem, Recipe("boosting", problem.model_classes["boosting"].grid()[0]))
    for name in ("dalex", "shap"):
        explain(subject, name)


if __name__ == "__main__":
    warm_up()
