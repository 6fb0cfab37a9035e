"""A scorecard as a page to print, whose points can be added up by hand."""

from collections.abc import Iterator
from html import escape
from math import floor, log10
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from mamcr_core.catalogue import exported as say
from mamcr_core.catalogue.wording import joined
from mamcr_core.evaluation.decisions import DecisionRule
from mamcr_core.findings.evidence import About
from mamcr_core.text import date_text, number_label

POINTS_A_LOGIT = 100
CHANCES = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)

STYLE = """
@page { size: A4; margin: 12mm }
body { font: 8.5pt/1.25 sans-serif; max-width: 190mm; margin: 1em auto }
h1 { font-size: 15pt }
main { columns: 4; column-gap: 5mm }
table { width: 100%; border-collapse: collapse; break-inside: avoid; margin-bottom: 3mm }
th { text-align: left; overflow-wrap: anywhere; border-bottom: 1.5px solid }
td { border-bottom: 1px solid #ccc; padding: 1px 3px }
td + td, th + th { text-align: right; white-space: nowrap }
.box { border: 1.5px solid; padding: 2mm }
"""


class _Unit(NamedTuple):
    factor: int
    decimals: int


def printed_scorecard(
    name: str, card: pd.DataFrame, about: About, rule: DecisionRule | None, dated: set[str], spread: float
) -> str:
    """Turns the table of points into a page of HTML. `dated` names its dates, and `spread` is the target's."""
    unit, parts = _Unit(POINTS_A_LOGIT, 0) if about.classes else _Unit(1, max(0, 2 - floor(log10(spread or 1)))), []
    for label, lines in card.groupby("class", sort=False):
        tables = [
            _table(str(feature), own, unit, is_date=feature in dated)
            for feature, own in lines.groupby("feature", sort=False)
        ]
        start = _points(lines.points[lines["when"] == "always"].sum(), unit)
        if about.task == "multiclass":
            parts.append(f"<h2>{escape(say.points_for(about.label(about.target, str(label))))}</h2>")
        parts += [f"<p><b>{say.start_with(start)}</b> {say.HOW_TO_ADD}</p><main>", *tables, "</main>"]
    title = escape(say.card_title(about.target, name, about.name))
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title><style>{STYLE}</style>'
        f'<h1>{title}</h1><p class="box">{escape(_reading(card, about, rule, unit))}</p>{"".join(parts)}</html>'
    )


def _reading(card: pd.DataFrame, about: About, rule: DecisionRule | None, unit: _Unit) -> str:
    """Says what the total means, and at which total a row is selected."""
    cutoff, edge = card.cutoff.iloc[0], card.cutoff_points.iloc[0]
    if about.task == "multiclass":
        selecting = say.select_from_chance(rule.outcome, cutoff) if rule and not np.isnan(cutoff) else None
        return joined(say.compare_classes(round(unit.factor * np.log(2))), selecting)
    meaning = say.total_is_the_value(about.target)
    if about.classes:
        totals = {chance: unit.factor * np.log(chance / (1 - chance)) for chance in CHANCES}
        meaning = say.total_is_a_chance(about.target, about.label(about.target, about.classes[1]), totals)
    if rule is None or np.isnan(edge):
        return meaning
    return joined(say.select_at_total(rule.outcome, _points(edge, unit), upwards=rule.sign > 0), meaning)


def _points(value: float, unit: _Unit) -> str:
    return f"{unit.factor * value:z,.{unit.decimals}f}"


def _table(feature: str, lines: pd.DataFrame, unit: _Unit, *, is_date: bool) -> str:
    is_range = lines["when"] == "is in range"
    rows = list(_along(lines[is_range], unit, is_date=is_date)) if is_range.any() else []
    for line in lines[~is_range & lines.spelling_of.isna()].itertuples():  # other spellings are for programs
        when, value = str(line.when), "" if pd.isna(line.value) else str(line.value)
        rows.append((say.line(when, value), _points(cast(float, line.points), unit)))
    cells = "".join(f"<tr><td>{escape(when)}</td><td>{points}</td></tr>" for when, points in rows)
    return f"<table><tr><th>{escape(feature)}</th><th>Points</th></tr>{cells}</table>"


def _along(ranges: pd.DataFrame, unit: _Unit, *, is_date: bool) -> Iterator[tuple[str, str]]:
    """Gives the lines of a number: the points at each bend, and the slopes beyond.

    The far limits at which a model stops following are left out.
    """
    sloped = ranges[1:-1] if len(ranges) > 2 and not ranges.per_unit.iloc[[0, -1]].any() else ranges
    values, points, slopes = sloped[["counted_from", "points", "per_unit"]].to_numpy(float).T
    if len(sloped) == 1:  # a straight line is counted from 0
        values, points = np.zeros(2), np.repeat(points - slopes * values, 2)
    for value, each in zip(values[1:], points[1:], strict=True):
        yield date_text(value) if is_date else number_label(value), _points(each, unit)
    for slope, below in ((-slopes[0], True), (slopes[-1], False)):
        step = 10.0 ** np.ceil(2 - unit.decimals - np.log10(unit.factor * abs(slope))) if slope else 1
        yield say.beyond_the_lines(step, is_date=is_date, below=below), _points(slope * step, unit)
