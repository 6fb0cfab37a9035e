"""Whether a saved audit's parts fit together, so that a damaged file fails as it is opened and not on some page."""

import numpy as np

from mamcr_core.data.dataset import Dataset
from mamcr_core.errors import InputError
from mamcr_core.evaluation.date_parts import DATE_PARTS
from mamcr_core.evaluation.metrics import METRICS
from mamcr_core.evaluation.plan import Fold, Plan
from mamcr_core.evaluation.preprocessing import MAX_LEVELS, MOST_BINS, Preprocessing
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.lens import Lens
from mamcr_core.findings.paths import Path
from mamcr_core.findings.view import Findings
from mamcr_core.questions.registry import MEASUREMENTS


def check_evidence(evidence: Evidence, lens: Lens) -> None:
    """Raises an error if some part of the evidence refers to what is not there, or has the wrong shape."""
    if unknown := set(evidence.explainers) - set(EXPLAINERS):
        raise InputError(f"This audit uses the explainer {min(unknown)!r}, from a newer MAMCR. Upgrade to open it.")
    Findings(evidence, lens)
    about, own, kept = evidence.about, evidence.own_model, evidence.measured
    answered = [(each, kept[each.name]) for each in MEASUREMENTS if each.name in kept]
    further = [*evidence.what_ifs, *(fit for each, found in answered for fit in each.fits(found))]
    singles = [(j,) for j in range(len(evidence.features))] if evidence.costs or evidence.set_costs is not None else []
    outputs = len(about.classes) if about.task == "multiclass" else 1
    _require(
        "target and metric",
        {about.metric, about.familiar_metric or about.metric} <= set(METRICS),
        len(about.classes) >= 2 or about.task == "regression",
    )
    _require("models", evidence.splits, evidence.references, evidence.has_axes_of(evidence.models))
    _require("models", not own or (len(own.model) == 1 and evidence.has_axes_of(own.model)))
    _require("models", not own or own.beside is None or (len(own.beside) == 1 and evidence.has_axes_of(own.beside)))
    _require(
        "costs",
        *map(evidence.has_room_for, (*evidence.costs, *(evidence.set_costs or ()), *evidence.rejected, *further)),
        *map(evidence.has_room_for, evidence.fits_alone),
        sorted(j for each in evidence.every_topic for j in each.features) == [*range(len(evidence.features))],
        *(each.features for each in evidence.topics),
        *(cost.without and set(cost.split_scores) == set(range(len(evidence.splits))) for cost in evidence.costs),
        *(features in evidence.cost_of for features in singles),
        *(group and evidence.has_features(group) for group in evidence.groups),
        *(
            name in evidence.class_gaps and len(each) == len(evidence.splits)
            for name, each in evidence.class_recipes.items()
        ),
    )
    _require(
        "effects",
        *(0 <= output < outputs for output in evidence.effect_outputs),
        len(evidence.outcome_means) in (0, len(evidence.effect_outputs)),
        evidence.has_features(j for axis in evidence.axes for j in (axis.feature, *axis.companions)),
        *(axis.side.column in evidence.features for axis in evidence.axes if axis.side),
        *(
            list(map(len, each.observed)) in ([], [len(each.labels)] * len(evidence.effect_outputs))
            for each in evidence.axes
        ),
        *(
            each.ranked <= len(each.values) > 0 and len(each.values) <= len(each.labels) == len(each.shares)
            for each in evidence.axes
        ),
    )
    _require(
        "decisions",
        not evidence.rule
        or (0 <= evidence.rule.output < outputs and evidence.rule.code in (None, *range(len(about.classes)))),
    )
    _require("ranges", *(_is_whole(path, evidence) for path in evidence.paths))
    points = sum(len(axis.labels) for axis in evidence.axes), len(evidence.effect_outputs)
    _require(
        "effects", *(name in evidence.position and each.shape == points for name, each in evidence.reaches.items())
    )
    curves = (evidence.models.effects, own.model.effects if own else None, *(path.effects for path in evidence.paths))
    _require("effects", *(_is_finite(each) for each in (*curves, *evidence.reaches.values()) if each is not None))
    _require("answers", *(each.check(found, evidence) for each, found in answered))
    if shared := evidence.preprocessing:
        names = tuple(feature.name for feature in shared.features)
        _require("columns", (names, shared.task, shared.outputs) == (evidence.features, about.task, outputs))
        _check_codings(shared)
        shapes = {j: (1, len(shared.features[j].levels) + 1, 2 * outputs) for j in shared.scored}
        folds = [scores for split in evidence.label_scores for scores in split]
        _require(
            "labels",
            list(map(len, evidence.label_scores)) == [split.folds for split in evidence.splits if shapes],
            *({j: table.shape for j, table in scores.items()} == shapes for scores in folds),
            *(_is_finite(table) for scores in folds for table in scores.values()),
        )


def _is_whole(path: Path, evidence: Evidence) -> bool:
    """Tells whether a path has all its steps, in order, and arrays that fit the audit's."""
    start, curves = evidence.models.records[evidence.position[path.start]], evidence.models.effects
    steps, explained = len(path.pushes), len(path.explained)
    return (
        bool(path.features)
        and evidence.has_features(path.features)
        and len(path.directions) == evidence.splits[start.recipe.split].folds
        and {len(path.epsilons), len(path.scores), len(path.split_scores), path.explained[-1] + 1} == {steps}
        and bool((np.diff([0, *path.pushes]) > 0).all() and (np.diff([-1, *path.explained]) > 0).all())
        and path.raw.shape == (explained, *evidence.models.raw.shape[1:])
        and (curves is None or path.effects.shape == (explained, *curves.shape[1:]))
        and path.raw.dtype.kind == path.effects.dtype.kind == "f"
    )


def _check_codings(shared: Preprocessing) -> None:
    """Checks each column's encoding, since the compiled loops trust that a bin's code is one bit of a word."""
    _require("columns", len(shared.profiles) in (0, len(shared.features)))
    for j, profile in enumerate(shared.profiles):
        _require(
            "columns",
            not profile.sizes or {j, j if profile.partner is None else profile.partner} <= shared.numbers.keys(),
        )
        _require("columns", *(0 <= share <= 1 for share in profile.shares.values()))
    for j, feature in enumerate(shared.features):
        if len(feature.levels) > 2:
            category = shared.categories[j]
            levels = set(category.levels) & set(range(len(feature.levels)))
            _require("columns", j not in shared.numbers, len(category.levels) == len(levels) <= MAX_LEVELS)
            _require("columns", category.pools or 0 < category.one_hot <= len(levels))
        else:
            number = shared.numbers[j]
            _require("columns", j not in shared.categories, len(number.cuts) < MOST_BINS, number.scale > 0)
            _require(
                "columns",
                *(set(codes) <= set(range(len(DATE_PARTS[name].labels))) for name, codes in number.parts.items()),
            )


def check_rows(
    evidence: Evidence, dataset: Dataset, plan: Plan, own: np.ndarray | None, ids: dict[str, np.ndarray]
) -> None:
    """Raises an error if the saved rows, their folds or their ids do not fit the evidence."""
    count, shared = len(dataset.target), evidence.preprocessing
    roles = [role.values for role in (dataset.weights, dataset.entities, dataset.scores, *dataset.times) if role]
    codes = [plan.units, dataset.copies, dataset.entities.values if dataset.entities else None]
    by_row = [dataset.target, dataset.source_rows, *roles, *ids.values(), *(each for each in codes if each is not None)]
    outputs = len(dataset.classes) if dataset.task == "multiclass" else 1
    folds = [*(fold for split in plan.splits for fold in split), *plan.spare, *filter(None, [plan.given])]
    _require(
        "rows",
        dataset.values.shape == (count, len(evidence.features)) == (count, len(dataset.features)),
        (dataset.task, dataset.classes) == (evidence.about.task, evidence.about.classes),
        [len(split) for split in plan.splits] == [split.folds for split in evidence.splits],
        own is None or (own.shape == (count, outputs) and _is_finite(own[plan.compared_rows])),
        *(each.shape == (count,) for each in by_row),
        *(_are_positions(each, count) for each in codes if each is not None),
        *(_is_a_fold(fold, count) for fold in folds),
        _are_positions(dataset.source_rows, np.inf),
        _are_positions(dataset.target, len(dataset.classes)) if dataset.classes else _is_finite(dataset.target),
        dataset.values.dtype == float and not np.isinf(dataset.values).any(),
        _is_finite(dataset.row_weights) and (dataset.row_weights > 0).all(),
        all(cells.dtype.kind == "U" for cells in ids.values()),
    )
    coded = [(column, each.levels) for column, each in zip(dataset.values.T, dataset.features, strict=True)]
    _require(
        "labels",
        *(
            np.isin(codes, range(len(labels))).all()
            for codes, labels in (*coded, (dataset.target, dataset.classes))
            if labels
        ),
        not shared or [len(each.levels) for each in shared.features] == [len(each.levels) for each in dataset.features],
    )


def _is_a_fold(fold: Fold, count: int) -> bool:
    parts = fold.training, fold.held_out
    return all(_are_positions(part, count) for part in parts) and np.bincount(np.concatenate(parts)).max() == 1


def _are_positions(array: np.ndarray, count: float) -> bool:
    return array.ndim == 1 and array.dtype.kind == "i" and 0 <= array.min() <= array.max() < count


def _is_finite(array: np.ndarray) -> bool:
    return array.dtype.kind == "f" and bool(np.isfinite(array).all())


def _require(parts: str, *conditions: object) -> None:
    if not all(conditions):
        raise ValueError(f"its {parts} do not fit the rest")
