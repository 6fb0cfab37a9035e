"""Short ways from a frame to the engine's own objects."""

from mamcr_core.data.choices import Choices
from mamcr_core.data.prepare import prepare
from mamcr_core.data.table import from_frame
from mamcr_core.models.base import Recipe
from mamcr_core.models.registry import MODEL_CLASSES, model_class
from mamcr_core.run.problems import pose
from mamcr_core.run.settings import Settings

TASKS = ["binary", "multiclass", "regression"]
CLASSES_AND_TASKS = [(name, task) for name in MODEL_CLASSES for task in model_class(name).tasks]
LINEAR = Recipe("logistic", {"C": 1.0})


def dataset_of(frame, target="y", **choices):
    return prepare(from_frame(frame), Choices(target, **choices))


def problem_of(frame, target="y", **settings):
    return pose(dataset_of(frame, target), Settings(**{"splits": 1} | settings))


def inline(problem):
    """A runner without workers or a cache."""
    return lambda task, items, seconds: [task(problem, item) for item in items]
