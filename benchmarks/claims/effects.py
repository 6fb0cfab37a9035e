"""Checks the facts on effects, with its own rows and arithmetic.

The audit drew other rows, so a model within `SLACK` of a line may be counted on either side.
"""

import numpy as np
import pandas as pd

from claims.asked import Asked, Checks, checks
from mamcr_core.facts.effects import CurveSpan, Disputes, Effect, Place
from mamcr_core.facts.reliance import Leaders
from mamcr_core.questions.registry import facts_of

ROWS = 1200
SLACK = 0.05  # of an effect's size
SIZE_SLACK = 0.15


@checks.register
def _(fact: Leaders, asked: Asked) -> Checks:
    for effect in fact.effects:
        yield effect.agreeing >= 0.9 * len(asked.good), f"only {effect.agreeing} agree"
        yield from checks(effect, asked)


@checks.register
def _(fact: Disputes, asked: Asked) -> Checks:
    for effect in (each for each in facts_of(asked.result.findings) if isinstance(each, Effect) and each.courses):
        if effect.subject[0] not in (*fact.subject, *fact.dissented):
            against = _sizes(asked, effect) < -SLACK * effect.estimate.value
            yield not against.any(), f"{against.sum()} go the other way on {effect.subject}"


@checks.register
def _(fact: Effect, asked: Asked) -> Checks:
    yield fact.models == len(asked.good), f"there are {len(asked.good)} good models"
    if not fact.courses:
        return
    size, means = max(abs(fact.estimate.value), fact.estimate.high / 2), _means(asked, fact)
    margins = [
        np.diff(each, axis=1) * np.resize([1, -1] if course.starts_up else [-1, 1], each.shape[1] - 1)
        for course, (each, _) in zip(fact.courses, means, strict=True)
    ]
    surely, perhaps = ((np.hstack(margins).min(1) > slack * size).sum() for slack in (SLACK, -SLACK))
    yield surely <= fact.agreeing <= perhaps, f"{surely} to {perhaps} agree"
    sizes = _sizes(asked, fact)
    for found, said in ((sizes.min(), fact.estimate.low), (sizes.max(), fact.estimate.high)):
        yield abs(found - said) <= SIZE_SLACK * max(size, abs(said)), f"sizes {sizes.min()} to {sizes.max()}"
    for course, (each, error) in zip(fact.courses, means, strict=True):
        responds = np.ptp(each, axis=1) > np.ptp(each, axis=1).max() / 1000
        typical, said = np.median(each[responds], 0), np.array([place.level for place in course.places])
        yield bool((abs(typical - said) <= SIZE_SLACK * size + 3 * error).all()), f"levels {typical}"


def _sizes(asked: Asked, fact: Effect) -> np.ndarray:
    """Gives each model's difference between the highest and the lowest place of the widest course."""
    levels = [np.array([place.level for place in course.places]) for course in fact.courses]
    widest = int(np.argmax([np.ptp(each) for each in levels]))
    means, said = _means(asked, fact)[widest][0], levels[widest]
    low, high = (0, 1) if fact.direction == "disputed" else (said.argmin(), said.argmax())
    return means[:, high] - means[:, low]


def _means(asked: Asked, fact: Effect) -> list[tuple[np.ndarray, float]]:
    """Gives for each course the mean predictions (models, places), and the standard error of one."""
    if fact not in asked.known:
        found = []
        for course in fact.courses:
            among = np.flatnonzero(asked.where(course.where) if course.where else np.ones(len(asked.cells)))
            weights = asked.dataset.row_weights[among]
            rows = asked.rng.choice(among, ROWS, p=weights / weights.sum())
            frames = pd.concat([_moved(asked, fact, place, rows) for place in course.places])
            predicted = np.array([asked.predicted(each, frames, fact.outcome) for each in asked.models])
            predicted = predicted.reshape(len(predicted), -1, ROWS)
            means = predicted.mean(2).clip(0 if asked.dataset.target.min() >= 0 else -np.inf)
            found.append((means, predicted.std(2).mean() / ROWS**0.5))
        asked.known[fact] = found
    return asked.known[fact]


def _moved(asked: Asked, fact: Effect, place: Place, rows: np.ndarray) -> pd.DataFrame:
    """Gives the rows with the column at a place. Labels, dates and near-copies come from real rows there."""
    (name,) = fact.subject
    feature, column = asked.features[name], asked.values[name].to_numpy()
    values = np.array(place.values, float)
    if not (feature.is_category or feature.is_date or fact.companions):
        return asked.cells.iloc[rows].assign(**{feature.heading: asked.rng.choice(values, len(rows))})
    if fact.part:
        there = asked.date_part(name, fact.part).isin(place.labels)
    elif feature.is_category or np.isnan(values).any():
        there = np.isin(column, values) | (np.isnan(column) & np.isnan(values).any())
    else:
        away, share = np.abs(column - values[0]), 1 / (2 * _points(asked, name))
        count = 5 if (away == 0).sum() >= 5 else max(round(share * np.isfinite(away).sum()), 5)
        there = away <= np.sort(away)[count - 1]
    lent = asked.cells.iloc[asked.rng.choice(np.flatnonzero(there), len(rows))]
    headings = [heading for each in (name, *fact.companions) for heading in asked.features[each].headings]
    return asked.cells.iloc[rows].assign(**{heading: lent[heading].array for heading in headings})


def _points(asked: Asked, name: str) -> int:
    lines = asked.result.effects.query("feature == @name and part == '' and value != '(blank)'")
    return lines.value.nunique()


@checks.register
def _(fact: CurveSpan, asked: Asked) -> Checks:
    """The best model's span lies in the range. It is wider over all the column's values than over the middle ones."""
    feature = asked.features[fact.subject[0]]
    is_grouped = any(asked.dataset.feature_names.index(feature.name) in each for each in asked.result.evidence.groups)
    if feature.is_category or feature.is_date or is_grouped or fact.where is None:
        return
    rows = asked.cells[asked.where(fact.where)]
    values, rows = rows[feature.heading].to_numpy(), rows.sample(ROWS // 4, replace=True, random_state=0)
    points = [*np.nanquantile(values, np.linspace(0, 1, 41), method="nearest"), *values[np.isnan(values)][:1]]
    best = asked.result.model(asked.result.evidence.references[0].name)
    moved = pd.concat([rows.assign(**{feature.heading: point}) for point in points])
    means = asked.predicted(best, moved, fact.outcome).reshape(len(points), -1).mean(1)
    slack = SIZE_SLACK * fact.estimate.high
    yield np.ptp(means[8:33]) <= fact.estimate.high + slack, f"the middle spans {np.ptp(means[8:33])}"
    yield np.ptp(means) >= fact.estimate.low - slack, f"the whole spans {np.ptp(means)}"
