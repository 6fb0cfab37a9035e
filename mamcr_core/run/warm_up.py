"""Compiles the booster, as a process of its own, while a dashboard's first audit compiles the linear fits."""

import gc


def warm_up() -> None:
    from mamcr_core.run.execution.cache import cache_root
    from mamcr_core.run.versions import engine_version

    done = cache_root() / "compiled"  # a later start needs the core that importing numba would take
    if done.is_file() and done.read_text(encoding="utf-8") == engine_version():
        return
    _compile()
    done.write_text(engine_version(), encoding="utf-8")


def _compile() -> None:
    from mamcr_core.data.prepare import prepare
    from mamcr_core.data.samples import SAMPLES, load_sample
    from mamcr_core.explainers.registry import explain
    from mamcr_core.explainers.subjects import subject_of
    from mamcr_core.models.base import Recipe
    from mamcr_core.run.problems import make_problem
    from mamcr_core.run.settings import Settings

    problem = make_problem(prepare(load_sample("compas"), SAMPLES["compas"].choices), Settings().resolved())
    subject = subject_of(problem, Recipe("boosting", problem.model_classes["boosting"].grid()[0]))
    for name in ("skater", "dalex", "shap"):
        explain(subject, name)


if __name__ == "__main__":
    gc.disable()
    warm_up()
