"""The choices that decide what a run computes."""

from collections import Counter
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any, get_args

from mamcr_core.catalogue import options as say
from mamcr_core.catalogue.topics import in_two_topics
from mamcr_core.data.dataset import Dataset
from mamcr_core.errors import InputError
from mamcr_core.evaluation.decisions import DecisionRule, check_rate, rule_of
from mamcr_core.evaluation.metrics import METRICS
from mamcr_core.evaluation.plan import SplitBy
from mamcr_core.explainers.registry import DEFAULT_EXPLAINERS, ENGINES, EXPLAINERS
from mamcr_core.explainers.skater import SKATER_METHODS
from mamcr_core.findings.lens import Lens
from mamcr_core.models.registry import ALIASES, DEFAULT_CLASSES, MODEL_CLASSES
from mamcr_core.options import ByColumn, NamedGroups, Names, NamesByName, NamesOrObjects, Record, option, options_of
from mamcr_core.run.procedures import PROCEDURES, Procedure
from mamcr_core.text import listing, quoted

UNIT_SETTINGS = ("row_name", "selection_name", "case_name", "case_value")
GROUP_SETTINGS = ("bands", "reference_groups")


@dataclass(frozen=True)
class Settings(Record):
    """The audit"""

    model_classes: NamesOrObjects | None = option(
        None,
        "Model classes",
        f"The kinds of model to search: by default {listing(DEFAULT_CLASSES)}. Each takes part only as far as its "
        "models are good.",
        keyword="model_class",
        choices=(*MODEL_CLASSES, *ALIASES),
    )
    metric: str | None = option(
        None,
        "Metric",
        "How models are scored: by default skill for classes and R² for a quantity. Both are the share of "
        "guessing's loss that a model saves.",
        choices=tuple(METRICS),
    )
    explainers: Names = option(
        DEFAULT_EXPLAINERS, "Explainers to compute", "The methods that measure reliance.", choices=tuple(EXPLAINERS)
    )
    models: int | None = option(
        None,
        "Good models to sample",
        "How many good models to sample at the widest ε. By default about 60, and more where a verdict is in doubt.",
        limits=(1, 5000),
    )
    split_by: str | None = option(
        None,
        "Split by",
        "What is never parted between training and held-out rows: a row with its copies, an entity, a period of "
        "time, a clump of near-copies, or a stretch of the file. With future, training always comes before the "
        "held-out rows. By default it is chosen from the table.",
        choices=(*get_args(SplitBy), "clump", "stretch"),
    )
    splits: int | None = option(
        None,
        "Splits",
        "One split holds out a quarter of the rows. N splits each hold out 1/N of them, so two train on only half. "
        "By default as many rows are held out as precision asks.",
        limits=(1, 10),
    )
    max_epsilon: float = option(
        0.10, "Widest ε", "The widest ε that can be chosen afterwards. A larger ε raises the default.", metavar="E"
    )
    groups: NamedGroups | None = option(
        None,
        "Groups of features",
        "Features to judge together, in place of the groups that would be found.",
        flag="--group",
        names_features=True,
    )
    topics: NamesByName = option(
        {},
        "Topics",
        "A topic of your own: its name and its columns. The other features' topics are still found.",
        flag="--topic",
        metavar="NAME=A,B",
    )
    protected: Names = option((), "Protected attributes", "Features such as race or sex.", names_features=True)
    bands: ByColumn = option(
        {},
        "Bands",
        "Where to cut a protected number into groups: age=25 gives up to 25 and over 25, and age=25,60 three groups. "
        "By default a number with many values is cut into quarters.",
        flag="--band",
        metavar="COLUMN=CUTS",
    )
    reference_groups: ByColumn = option(
        {},
        "Reference groups",
        "The group of a protected attribute that the others are compared with. By default the largest.",
        flag="--reference-group",
        metavar="COLUMN=GROUP",
    )
    select: str | None = option(
        None,
        "Outcome to select",
        "The class that rows are selected for, or for a quantity high or low. By default the favourable one, else the "
        "positive class, the commonest of several, or high.",
        metavar="CLASS",
    )
    favourable: str | None = option(
        None,
        "Favourable outcome",
        "The class that a person would want, or for a quantity high or low. Groups are compared by how often they "
        "get it. Until it is named, no group is called worse off.",
        metavar="CLASS",
        unset="not named",
    )
    rate: float | None = option(
        None,
        "Share to select",
        "The share of the rows that every model selects. By default that which your model selects, else the "
        "outcome's share of the rows, or half for a quantity.",
        metavar="R",
    )
    cutoff: float | None = option(
        None,
        "Cut-off",
        "The chance of the outcome, or the predicted value, from which your model or else the best one selects a row. "
        "The other models select as many.",
        metavar="P",
    )
    row_name: str | None = option(
        None, "Rows are", "What the rows are, in the plural, such as customers.", metavar="WORDS", unset="rows"
    )
    selection_name: str | None = option(
        None, "Selected rows are", "What is done to a selected row, such as called.", metavar="WORD", unset="selected"
    )
    case_name: str | None = option(
        None,
        "True cases are",
        "What the rows with the selected outcome are, in the plural, such as leavers.",
        metavar="WORDS",
        unset="true cases",
    )
    case_value: float | None = option(
        None,
        "Value of a case",
        "What one true case on the list is worth. Without a list: one row classed rightly, or one unit of error.",
        metavar="X",
        unset="none",
    )
    by: str | None = option(
        None,
        "Segments by",
        "A column to read the audit by, one segment at a time: its labels, its bands or its periods.",
        metavar="COLUMN",
        unset="none",
    )
    preset: str | None = option(
        None,
        "Preset",
        "The paper's literal recipe, for comparison: logistic models, accuracy, one split and no witnesses, "
        "so no feature is called needed or not needed.",
        choices=("paper",),
        unset="none",
    )
    engine: str = option(
        ENGINES[0],
        "Engine",
        "The libraries engine calls shap, sage, dalex and the others themselves, to check ours. It is far slower.",
        choices=ENGINES,
    )
    skater_method: str = option(
        SKATER_METHODS[0],
        "Skater's method",
        "Whether Skater watches the score or the predictions change when a feature is shuffled.",
        choices=SKATER_METHODS,
    )
    full: bool = option(
        False,
        "Every question",
        "Answer every question now, and put all the answers into the report and the saved audit. Otherwise the "
        "slower checks wait until they are asked for.",
    )
    seed: int = option(
        0, "Seed", "The same input and seed give the same result, on any number of workers.", limits=(0, 2**32)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.explainers or not self.classes:
            raise InputError("Choose at least one explainer and one model class.")
        if not 0 < self.max_epsilon < 1:
            raise InputError(f"The widest ε must lie between 0 and 1, not {self.max_epsilon:g}.")
        check_rate(self.rate)
        if self.rate is not None and self.cutoff is not None:
            raise InputError("Give either a cut-off or a share to select, not both.")
        for group in self.groups or ():
            if len(set(group)) < 2:
                held = f"only {quoted(group[0])}" if group else "none"
                raise InputError(f"A group needs at least two features, and one holds {held}. Give each as a list.")
        if not all(name.strip() and columns for name, columns in self.topics.items()):
            raise InputError("A topic needs a name and at least one feature.")
        for column, count in Counter(each for columns in self.topics.values() for each in set(columns)).items():
            if count > 1:
                raise InputError(in_two_topics(column))
        if self.case_value is not None and self.case_value <= 0:
            raise InputError(f"The value of a case must be over 0, not {self.case_value:g}.")
        packages = [EXPLAINERS[name].package for name in self.explainers if self.engine == "libraries"]
        if missing := [package for package in packages if package and not find_spec(package)]:
            raise InputError(
                f"The libraries engine needs {', '.join(missing)}. "
                'Install the extra from the project\'s folder: pip install ".[libraries]"'
            )

    def __hash__(self) -> int:
        return hash(repr(self))

    @property
    def procedure(self) -> Procedure:
        return PROCEDURES[self.preset]

    @property
    def classes(self) -> tuple[Any, ...]:
        return DEFAULT_CLASSES if self.model_classes is None else self.model_classes

    @property
    def first_lens(self) -> Lens:
        """Gives the view in which the audit opens."""
        return Lens(min(self.procedure.epsilon, self.max_epsilon))

    def can_change(self, name: str) -> bool:
        """Tells whether the preset leaves a setting to the user."""
        return name not in self.procedure.fixed

    def rule_for(self, dataset: Dataset) -> DecisionRule:
        return rule_of(dataset, self.favourable, self.rate, self.cutoff, self.select)

    def options_for(self, explainer: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in EXPLAINERS[explainer].options}

    def without_effect(self) -> dict[str, str]:
        """Gives the settings that were given but that others overrule, each with the reason."""
        reasons, declared = {}, options_of(Settings)
        for name, value in self.procedure.fixed.items():
            if self.given.get(name, value) != value:
                reasons[name] = say.fixed_by_preset(self.preset, declared[name].in_words(value))
        for explainer in EXPLAINERS.values():
            if explainer.name not in self.explainers:
                reasons |= dict.fromkeys(explainer.options, say.explainer_absent(explainer.label))
        if not self.protected:
            reasons |= dict.fromkeys(GROUP_SETTINGS, say.NOTHING_PROTECTED)
        if not any(EXPLAINERS[name].library for name in self.explainers):
            reasons["engine"] = say.NO_LIBRARY
        return {name: reason for name, reason in reasons.items() if name in self.given}

    def resolved(self) -> "Settings":
        """Applies the preset, and lists the explainers once each in their usual order."""
        explainers = tuple(name for name in EXPLAINERS if name in self.explainers)
        return replace(self, explainers=explainers, **self.procedure.fixed)
