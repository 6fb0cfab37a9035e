"""The choices that decide what a run computes."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any

from mamcr_core.errors import InputError
from mamcr_core.explainers.registry import DEFAULT_EXPLAINERS, ENGINES, EXPLAINERS
from mamcr_core.explainers.skater import METHODS

PRESETS = ("paper",)
PAPER_EPSILON = 0.10
MOST_MODELS = 5000
MOST_SPLITS = 10


@dataclass(frozen=True)
class Settings:
    models: int | None = None  # sampled members at the widest ε; None for each class's default
    explainers: tuple[str, ...] = DEFAULT_EXPLAINERS
    model_classes: tuple[Any, ...] = ("logistic",)  # names, or scikit-learn-compatible estimators
    metric: str | None = None
    max_epsilon: float = 0.10
    splits: int | None = None  # None for one, or five where the held-out part would be small
    groups: tuple[tuple[str, ...], ...] | None = None  # None to find them
    protected: tuple[str, ...] = ()  # features such as race or sex
    preset: str | None = None
    engine: str = "native"
    skater_method: str = METHODS[0]
    seed: int = 0

    def __post_init__(self) -> None:
        for name in self.explainers:
            _one_of("explainer", name, tuple(EXPLAINERS))
        _one_of("engine", self.engine, ENGINES)
        _one_of("Skater method", self.skater_method, METHODS)
        if self.preset is not None:
            _one_of("preset", self.preset, PRESETS)
        if not self.explainers or not self.model_classes:
            raise InputError("Choose at least one explainer and one model class.")
        _whole_number("The number of models", self.models, 1, MOST_MODELS)
        _whole_number("The number of splits", self.splits, 1, MOST_SPLITS)
        _whole_number("The seed", self.seed, 0, 2**32)
        if not 0 < self.max_epsilon < 1:
            raise InputError(f"The widest ε must lie between 0 and 1, not {self.max_epsilon:g}.")
        packages = [EXPLAINERS[name].package for name in self.explainers if self.engine == "libraries"]
        if missing := [package for package in packages if package and not find_spec(package)]:
            raise InputError(
                f"The libraries engine needs {', '.join(missing)}. "
                'Install the extra from the project\'s folder: pip install ".[libraries]"'
            )

    @property
    def is_paper(self) -> bool:
        return self.preset == "paper"

    def resolved(self) -> "Settings":
        """With the preset applied, and the explainers once each in their usual order."""
        settings = replace(self, explainers=tuple(name for name in EXPLAINERS if name in self.explainers))
        if not self.is_paper:
            return settings
        if self.model_classes != ("logistic",) or self.metric not in (None, "accuracy") or self.splits not in (None, 1):
            raise InputError(
                "The paper preset means logistic models, accuracy and one split. Drop it to choose others."
            )
        if self.protected:
            raise InputError("The paper preset searches for no witnesses, so it cannot check protected attributes.")
        return replace(settings, metric="accuracy", splits=1, groups=())


def _one_of(what: str, value: str, allowed: tuple[str, ...]) -> None:
    if value not in allowed:
        raise InputError(f"There is no {what} {value!r}. Use {', '.join(allowed)}.")


def _whole_number(what: str, value: int | None, lowest: int, highest: int) -> None:
    if value is not None and not (lowest <= value <= highest and value == int(value)):
        raise InputError(f"{what} must be a whole number from {lowest} to {highest:,}, not {value}.")
