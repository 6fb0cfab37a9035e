"""A linear or additive model as tables of points, with nothing left out."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from mamcr_core.data.dataset import Feature
from mamcr_core.errors import InputError
from mamcr_core.evaluation.date_parts import DatePart
from mamcr_core.evaluation.decisions import DecisionRule
from mamcr_core.evaluation.encoding import Cycle, Piece, Scaled
from mamcr_core.findings.evidence import About
from mamcr_core.models.fitted import Model
from mamcr_core.models.linear.additive import Ramps, Steps
from mamcr_core.models.linear.terms import LinearModel
from mamcr_core.text import number_label

COLUMNS = ["class", "feature", "when", "value", "from", "below", "points", "per_unit", "counted_from", "spelling_of"]
_empty = partial(np.empty, 0)


@dataclass
class TermPoints:
    """One feature's part of the sum. Points have a last axis for the outputs."""

    blank: np.ndarray  # for a category, the points of a label that the table lacked
    levels: np.ndarray = field(default_factory=_empty)
    breaks: np.ndarray = field(default_factory=_empty)  # a number's ranges run from one to the next
    origins: np.ndarray = field(default_factory=_empty)  # for each range, a value in it or at its end
    points: np.ndarray = field(default_factory=_empty)  # at that value
    slopes: np.ndarray = field(default_factory=_empty)
    steps: dict[float, np.ndarray] = field(default_factory=dict)  # further points at exactly these values
    cycles: list[tuple[DatePart, np.ndarray]] = field(default_factory=list)


def term_of(model: LinearModel, j: int) -> TermPoints:
    """Gives the points of feature `j`: for each level of a category, or as a piecewise linear function of a number."""
    encoder, pieces, start = model.encoder, list[tuple[Piece, np.ndarray]](), 0
    for feature, piece in encoder.pieces:
        if feature == j:
            pieces.append((piece, model.slopes[:, start : start + len(piece.columns)].T))
        start += len(piece.columns)

    def smooth(values: np.ndarray) -> np.ndarray:
        total = np.zeros((len(values), len(model.slopes)))
        for piece, slopes in pieces:
            if not isinstance(piece, Steps | Cycle):
                piece.write(values, design := np.zeros((len(values), len(slopes))))
                total += design @ slopes
        return total

    term = TermPoints(smooth(np.array([np.nan]))[0])
    if encoder.features[j].is_category:
        term.levels = smooth(np.arange(len(encoder.features[j].levels), dtype=float))
        return term
    line, breaks = pieces[0][0], list[float]()
    assert isinstance(line, Scaled)
    for piece, slopes in pieces:
        if isinstance(piece, Ramps):
            breaks += piece.knots.tolist()
        elif isinstance(piece, Steps):
            term.steps = dict(zip(piece.levels.tolist(), slopes, strict=True))
        elif isinstance(piece, Cycle):
            term.cycles.append((piece.part, np.eye(len(piece.part.labels))[:, piece.codes] @ slopes))
    term.breaks = np.unique([*breaks, *filter(np.isfinite, line.limits)])
    if len(term.breaks):
        term.origins = np.append(term.breaks[0], term.breaks)
        reach = np.concatenate([[-line.scale], np.diff(term.breaks), [line.scale]])
    else:
        term.origins, reach = np.zeros(1), np.array([line.scale + abs(line.centre)])
    term.points = smooth(term.origins)
    term.slopes = (smooth(term.origins + reach) - term.points) / reach[:, None]
    return term


def scorecard(
    model: Model, about: About, used: dict[int, Feature], rule: DecisionRule | None, cutoff: float | None
) -> pd.DataFrame:
    """Gives a linear or additive model as a table, with a line for each level, range and blank of its features."""
    if not isinstance(model, LinearModel):
        raise InputError("Only a linear or additive model is a sum of points.")
    terms, lines = {j: term_of(model, j) for j in used}, []
    for output, label in enumerate(about.classes[-len(model.slopes) :] or ("",)):
        lines.append({"class": label, "when": "always", "points": model.intercepts[output]})
        for j, feature in used.items():
            found = (_dummy_lines if feature.dummies else _lines)(terms[j], feature, output)
            lines += [{"class": label, "feature": feature.heading} | line for line in found]
    edge = points = np.nan if cutoff is None else cutoff
    if rule and about.classes:
        points = rule.sign * float(logit(edge)) if about.task == "binary" else np.nan
    selects = rule.outcome if rule and cutoff is not None else ""
    return pd.DataFrame(lines, columns=COLUMNS).assign(selects=selects, cutoff=edge, cutoff_points=points)


def _dummy_lines(term: TermPoints, feature: Feature, output: int) -> Iterator[dict[str, Any]]:
    """Gives the lines of joined dummies under the table's own headings. A row with none of them has only the first."""
    *points, none = np.vstack([term.levels, term.blank])[feature.levels_of_dummies, output]
    yield {"feature": None, "when": "always", "points": none}
    for (heading, yes, _), each in zip(feature.dummies, points, strict=True):
        yield {"feature": heading, "when": "is", "value": yes, "points": each - none}
        yield {"feature": heading, "when": "is anything else", "points": 0.0}


def _lines(term: TermPoints, feature: Feature, output: int) -> Iterator[dict[str, Any]]:
    for code, points in enumerate(term.levels):
        if code not in feature.rare:
            yield {"when": "is", "value": feature.label(code), "points": points[output]}
    for text, code in feature.spellings:
        yield {"when": "is", "value": text, "points": term.levels[code, output], "spelling_of": feature.levels[code]}
    edges = [np.nan, *term.breaks, np.nan]
    for place, origin in enumerate(term.origins):
        span = {"when": "is in range", "from": edges[place], "below": edges[place + 1], "counted_from": origin}
        yield span | {"points": term.points[place, output], "per_unit": term.slopes[place, output]}
    for value, points in term.steps.items():
        yield {"when": "is exactly", "value": number_label(value), "points": points[output]}
    for part, by_label in term.cycles:
        for label, points in zip(part.labels, by_label, strict=True):
            yield {"when": f"has {part.name}", "value": label, "points": points[output]}
    if feature.is_category:
        yield {"when": "is anything else", "points": term.blank[output]}
    else:
        markers = "; ".join(map(number_label, feature.markers)) or None
        yield {"when": "is blank", "value": markers, "points": term.blank[output]}
