"""Compiles the booster and the explainers, in a process of its own, while the first audit compiles the linear fits."""

import gc
from pathlib import Path

from mamcr_core.run.execution.cache import cache_root


def warm_up() -> None:
    """Compiles once for each install. A later start needs the core that importing numba would take."""
    done, installed = cache_root() / "compiled", str(Path(__file__).stat().st_mtime_ns)
    if done.is_file() and done.read_text(encoding="utf-8") == installed:
        return
    _compile()
    done.write_text(installed, encoding="utf-8")


def _compile() -> None:
    from mamcr_core.data.prepare import prepare
    from mamcr_core.data.samples import FIRST_SAMPLE, SAMPLES, load_sample
    from mamcr_core.explainers.registry import explain
    from mamcr_core.explainers.subjects import subject_of
    from mamcr_core.models.base import Recipe
    from mamcr_core.run.problems import make_problem
    from mamcr_core.run.settings import Settings

    problem = make_problem(prepare(load_sample(FIRST_SAMPLE), SAMPLES[FIRST_SAMPLE].choices), Settings().resolved())
    for name in ("boosting", "additive"):
        subject = subject_of(problem, Recipe(name, problem.model_classes[name].grid()[0]))
        for explainer in ("skater", "dalex", "shap"):
            explain(subject, explainer)


if __name__ == "__main__":
    gc.disable()
    warm_up()
