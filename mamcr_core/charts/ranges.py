"""The MAMCR ranges of the features, and the cost of doing without each feature or group."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mamcr_core.catalogue import charts as say
from mamcr_core.catalogue.effects import DIRECTION_WORDS
from mamcr_core.catalogue.enough import share_given_up
from mamcr_core.catalogue.figures import NEED_WORDS, cost_label
from mamcr_core.catalogue.wording import sentence
from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.feature_rows import MOST_FEATURES, ChartRows, FeatureRows, need_column, use_column
from mamcr_core.charts.labels import hover, short_titles
from mamcr_core.charts.layout import Part, SideColumn, key, level, numbers, percent_axis, scatter, stroke, swatch
from mamcr_core.charts.palette import CLASS_COLOURS, GREEN, GREY, GRID, INK, NEED_COLOURS, SLATE, translucent
from mamcr_core.charts.whiskers import STEADY, cost_spans, range_key, spans
from mamcr_core.facts.comparison import Divergence
from mamcr_core.facts.fact import Estimate
from mamcr_core.findings import model_classes
from mamcr_core.findings.placement import placement
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.models.registry import class_label
from mamcr_core.text import listing, percent


class Whisker(NamedTuple):
    """The range of one feature's θ, over all the models or those of one class."""

    name: str
    feature: int
    place: float
    colour: str
    ends: tuple[int, int]  # the models at the lower and the upper end
    sampled: np.ndarray  # marks the good models that its bar covers
    remark: str = ""


def range_chart(
    findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES, by_class: bool = False
) -> Chart | None:
    """Draws each feature's range of θ beside its need, use and direction. None where no good model has a θ."""
    if not findings.sampled.any():
        return None
    rows = FeatureRows(findings, highlight, most)
    classes = [each for each in model_classes.by_class(findings) if each.members.any()] if by_class else []
    if is_split := len(classes) > 1:
        whiskers = _class_whiskers(findings, rows, classes)
        keys = [swatch(literal(class_label(each.name)), CLASS_COLOURS[each.name]) for each in classes]
    else:
        whiskers = [_whisker(findings, finding, place) for place, finding in enumerate(rows.shown)]
        needs = dict.fromkeys(finding.needed for finding in rows.shown if finding.needed)
        keys = [swatch(NEED_WORDS[need].capitalize(), NEED_COLOURS[need]) for need in needs]
    own, materiality = _own_model(findings, rows), findings.lens.materiality
    *drawn, ends = _whisker_traces(findings, whiskers, 0.6 / len(classes) if is_split else 0.56)
    reach = max(*ends["x"], *(theta for trace in own for theta in trace["x"]), materiality)
    return rows.chart(
        say.CLASS_RANGE_CHART if is_split else say.RANGE_CHART,
        [(is_split and class_divergence(findings)) or findings.features[0].reliance, findings.obstacle],
        [*keys, *own, *drawn, ends, swatch(say.GOOD_MODELS, translucent(GREY, 0.65)), *range_key()],
        percent_axis(say.RELIANCE_AXIS, range=numbers([-0.025 * reach, 1.03 * reach])),
        row_height=17 * len(classes) + 8 if is_split else 29,
        threshold=(say.materiality_key(materiality), materiality),
        shapes=[level(place - 0.5, stroke(GRID, width=1)) for place in rows.places[1:] if is_split],
        columns=_need_use_and_direction(findings, rows.shown),
    )


def cost_chart(findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES) -> Chart | None:
    """Draws the cost of doing without each feature, the costliest first. None where no cost was measured."""
    if not (ranked := _by_cost(findings, findings.features)):
        return None
    rows = FeatureRows(findings, highlight, most, ranked, say.COSTLIEST)
    return _costs(findings, rows, ranked, say.COST_CHART, say.COST_KEY, [], 28)


def group_chart(findings: Findings, *, most: int = 12) -> Chart | None:
    """Draws the cost of losing each whole group, beside that of losing any one of its features."""
    if not (ranked := _by_cost(findings, findings.groups)):
        return None
    titles = short_titles(findings.evidence, 24)
    labels = [_group_label([titles[j] for j in group.features]) for group in ranked]
    rows = ChartRows([listing(group.need.subject, 12) for group in ranked], labels, None, most, say.COSTLIEST)
    single = {finding.features[0]: finding for finding in findings.features}
    places, parts = zip(*((place, single[j]) for place in rows.picked for j in ranked[place].features), strict=True)
    alone = scatter(
        [part.break_even for part in parts],
        np.add(places, 0.25),
        "markers",
        [hover(part.name, sentence(part.need)) for part in parts],
        marker={"symbol": "circle-open", "size": 8, "color": SLATE, "line": {"width": 1.5}},
        name=say.MEMBER_KEY,
    )
    return _costs(findings, rows, ranked, say.GROUP_CHART, say.GROUP_KEY, [alone], 44)


def class_divergence(findings: Findings) -> Divergence | None:
    """States the feature whose median θ differs most between two classes. None with fewer than two."""
    classes = [each for each in model_classes.by_class(findings) if each.sampled.any()]
    if len(classes) < 2:
        return None
    medians = np.array([np.median(findings.consensus.theta[each.sampled], 0) for each in classes])
    j = int(np.ptp(medians, axis=0).argmax())
    low, *_, high = np.argsort(medians[:, j])
    return Divergence(
        subject=(findings.evidence.features[j],),
        estimate=Estimate.exactly(medians[high, j] - medians[low, j]),
        models=int(findings.sampled.sum()),
        medians=(float(medians[high, j]), float(medians[low, j])),
        classes=(class_label(classes[high].name), class_label(classes[low].name)),
    )


def _whisker(findings: Findings, finding: Finding, place: int) -> Whisker:
    assert finding.lower_model is not None and finding.upper_model is not None
    ends, remark = (finding.lower_model, finding.upper_model), "" if findings.evidence.provisional else finding.reason
    colour = NEED_COLOURS[finding.needed]
    return Whisker(finding.name, finding.features[0], place, colour, ends, findings.sampled, remark)


def _class_whiskers(
    findings: Findings, rows: FeatureRows, classes: Sequence[model_classes.ClassFindings]
) -> list[Whisker]:
    whiskers = []
    for index, found in enumerate(classes):
        offset = 0.84 * ((index + 0.5) / len(classes) - 0.5)
        for place, (name, j) in enumerate(zip(rows.names, rows.positions, strict=True)):
            theta = np.where(found.members, findings.consensus.theta[:, j], np.nan)
            if not np.isnan(theta).all():
                ends, title = (
                    (int(np.nanargmin(theta)), int(np.nanargmax(theta))),
                    f"{name} ({class_label(found.name)})",
                )
                whiskers.append(Whisker(title, j, place + offset, CLASS_COLOURS[found.name], ends, found.sampled))
    return whiskers


def _whisker_traces(findings: Findings, whiskers: Sequence[Whisker], thickness: float) -> list[Part]:
    """Draws the spans, and last their ends, whose `customdata` tells a click the model's position and the feature's."""
    theta, evidence = findings.consensus.theta, findings.evidence
    figures, texts, end_texts = [], [], []
    extremes = np.array([theta[list(each.ends), each.feature] for each in whiskers])
    for each, bounds in zip(whiskers, extremes, strict=True):
        sampled = theta[each.sampled, each.feature] if each.sampled.any() else [np.nan]
        low, *middle, high = np.quantile(sampled, [0, 0.25, 0.5, 0.75, 1])
        lines = say.quartiles(*middle), say.span(say.GOOD_MODELS, low, high), say.span(say.EXTREMES, *bounds)
        figures.append((low, middle[1], high))
        texts.append(hover(each.name, *lines, each.remark) if each.sampled.any() else "")
        for word, bound, model in zip(("Lowest", "Highest"), bounds, each.ends, strict=True):
            fit = evidence.models.records[model]
            described = f"{say.ORIGINS[fit.origin]} ({fit.name}), {evidence.metric.label} {fit.score:.3f}"
            end_texts.append(hover(each.name, f"{word} reliance: {percent(bound)}", described))
    places, colours = [each.place for each in whiskers], [each.colour for each in whiskers]
    ends = scatter(
        extremes.ravel(),
        np.repeat(places, 2),
        "markers",
        end_texts,
        customdata=[[model, each.feature] for each in whiskers for model in each.ends],
        marker={"size": 9, "color": np.repeat(colours, 2).tolist(), "line": {"width": 0}},
        selected={"marker": {"size": 15}},
        cliponaxis=False,
        **STEADY,
    )
    return [*spans(places, figures, colours, texts, thickness, extremes=extremes), ends]


def _own_model(findings: Findings, rows: FeatureRows) -> list[Part]:
    placed = placement(findings)
    if placed is None or np.isnan(placed.theta).any():
        return []
    theta = placed.theta[rows.positions]
    texts = rows.hovers(say.own_place(placed.theta[it.features[0]], placed.place(it)) for it in rows.shown)
    marker = {"symbol": "triangle-down", "size": 13, "color": GREEN, "line": {"color": INK, "width": 1}}
    places = rows.places - 0.24  # just above the whisker, so that it hides neither the median nor an end
    return [scatter(theta, places, "markers", texts, name="Your model", marker=marker, zorder=3, cliponaxis=False)]


def _need_use_and_direction(findings: Findings, shown: Sequence[Finding]) -> list[SideColumn]:
    columns = [need_column(shown)] if findings.evidence.costs else []
    if not findings.evidence.provisional:
        columns.append(use_column(findings, shown))
        if findings.effects:
            ways = [findings.direction(each) or "unclear" for each in shown]
            cells = [f"<b>{DIRECTION_WORDS[way]}</b>" if way == "disputed" else DIRECTION_WORDS[way] for way in ways]
            columns.append(SideColumn("Direction", cells, 80))
    return columns


def _by_cost(findings: Findings, among: Sequence[Finding]) -> list[Finding]:
    known = [each for each in among if each.cost and findings.evidence.has_skill]
    return sorted(known, key=lambda each: -each.break_even)


def _costs(
    findings: Findings,
    rows: ChartRows,
    ranked: Sequence[Finding],
    question: str,
    name: str,
    more: Sequence[Part],
    row_height: int,
) -> Chart:
    shown, epsilon = [ranked[i] for i in rows.picked], findings.epsilon
    costs, colours = [each.cost for each in shown if each.cost], [NEED_COLOURS[each.needed] for each in shown]
    return rows.chart(
        question,
        [ranked[0].need, say.HOW_TO_READ_COSTS],
        [
            key(name, line=stroke(width=3), marker={"size": 10, "color": SLATE}),
            *more,
            *cost_spans(costs, colours, rows.hovers(each.reason for each in shown)),
        ],
        cost_axis(findings),
        row_height=row_height,
        threshold=(say.epsilon_key(epsilon), epsilon),
        columns=[need_column(shown), SideColumn(say.COST_COLUMN, [cost_label(it.gap, epsilon) for it in costs], 60)],
    )


def cost_axis(findings: Findings) -> Part:
    """Gives the axis of a chart of costs, with a line at 0."""
    title = share_given_up(findings.evidence.metric.whole)
    return percent_axis(title, zeroline=True, zerolinecolor=SLATE, rangemode="tozero")


def _group_label(titles: Sequence[str]) -> str:
    second = titles[1:2] if len(titles) <= 2 else [say.and_more(len(titles) - 1)]
    return "<br>".join(map(literal, [titles[0], *second]))
