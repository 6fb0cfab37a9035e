"""Short ways from a frame to the engine's own objects."""

from mamcr_core.data.choices import Choices
from mamcr_core.data.prepare import prepare
from mamcr_core.data.table import from_frame
from mamcr_core.models.base import Recipe
from mamcr_core.run.problems import pose
from mamcr_core.run.settings import Settings

TASKS = ["binary", "multiclass", "regression"]
LINEAR = Recipe("logistic", {"C": 1.0})


def dataset_of(frame, target="y", **choices):
    return prepare(from_frame(frame), Choices(target, **choices))


def problem_of(frame, target="y", **settings):
    return pose(dataset_of(frame, target), Settings(**{"splits": 1} | settings))
