"""What every registered explainer must do."""

import numpy as np
import pytest
from support.planted import mixed
from support.problems import TASKS, problem_of

from mamcr_core.explainers.registry import EXPLAINERS, explain
from mamcr_core.explainers.subjects import subject_of
from mamcr_core.models.base import SMOOTHING, Recipe
from mamcr_core.options import options_of
from mamcr_core.run.settings import Settings


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("name", EXPLAINERS)
def test_it_finds_the_driver_ignores_what_was_dropped_and_repeats_itself(name, task):
    def importances():
        problem = problem_of(mixed(task, rows=600), model_classes=("forest",))
        names = problem.dataset.feature_names
        settings = problem.model_classes["forest"].grid()[-1] | {SMOOTHING: 0.02}
        recipe = Recipe("forest", settings, without=(names.index("weight"),))
        found = explain(subject_of(problem, recipe), name, **Settings().options_for(name))
        return dict(zip(names, found, strict=True))

    found = importances()
    assert max(found, key=found.get) == "size"
    assert found["weight"] == 0 and abs(found["noise"]) < found["size"] / 4
    assert np.isfinite(list(found.values())).all() and found == importances()


@pytest.mark.parametrize("name", EXPLAINERS)
def test_it_describes_itself(name):
    explainer = EXPLAINERS[name]
    assert "?" in explainer.question
    assert set(explainer.options) <= set(options_of(Settings))
    assert (explainer.library is None) == (explainer.package is None)
    linear = subject_of(problem_of(mixed()), Recipe("logistic", {"C": 1.0}))
    assert (explain(linear, name) is None) == bool(explainer.only_for)
