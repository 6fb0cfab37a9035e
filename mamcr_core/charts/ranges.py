"""The MAMCR ranges of features and groups, and the cost of doing without each."""

from collections.abc import Sequence

import numpy as np

from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.feature_rows import MOST_FEATURES, FeatureRows
from mamcr_core.charts.labels import hover, short_names
from mamcr_core.charts.layout import (
    Part,
    SideColumn,
    figure,
    key,
    level,
    numbers,
    percent_axis,
    rows_axis,
    scatter,
    stroke,
    swatch,
    upright,
)
from mamcr_core.charts.palette import CLASS_COLOURS, GREEN, GRID, INK, NEED_COLOURS
from mamcr_core.charts.whiskers import Whisker, whisker_key, whisker_traces
from mamcr_core.facts.effects import Direction
from mamcr_core.findings import model_classes
from mamcr_core.findings.placement import placement
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.findings.wording import NEED_WORDS, NO_COST, cost_label
from mamcr_core.models.registry import class_label
from mamcr_core.text import counted, listing, out_of, percent

RELIANCE = "Share of a model's reliance"
DIRECTIONS: dict[Direction | None, str] = {
    "rises": "↗ rises",
    "falls": "↘ falls",
    "bends": "∿ bends",
    "differs": "≠ differs",
    "depends": "⤧ depends",
    "flat": "– flat",
    "unclear": "? unclear",
    "disputed": "<b>⇅ disputed</b>",
}
THRESHOLD = stroke(dash="dash")


def range_chart(
    findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES, by_class: bool = False
) -> Chart | None:
    if not findings.sampled.any():
        return None
    rows = FeatureRows(findings, highlight, most)
    present = [found for found in model_classes.by_class(findings) if found.members.any()] if by_class else []
    shapes, keys = rows.band(), []
    if len(present) > 1:
        whiskers = _class_whiskers(findings, rows, present)
        thickness, row_height = 0.6 / len(present), 17 * len(present) + 8
        keys = [swatch(literal(class_label(found.name)), CLASS_COLOURS[found.name]) for found in present]
        shapes += [level(place - 0.5, stroke(GRID, width=1)) for place in rows.places[1:]]
    else:
        whiskers = [_whisker(findings, finding, place) for place, finding in enumerate(rows.shown)]
        thickness, row_height = 0.56, 29
        needs = dict.fromkeys(finding.needed for finding in rows.shown if finding.needed)
        keys = [swatch(NEED_WORDS[need].capitalize(), NEED_COLOURS[need]) for need in needs]
    own = _own_model(findings, rows)
    traces = [*keys, *own, *whisker_traces(findings, whiskers, thickness), *whisker_key(), _materiality_key(findings)]
    reaches = [*(whisker.bounds[1] for whisker in whiskers), *(theta for trace in own for theta in trace["x"])]
    drawn = figure(
        traces,
        108 + row_height * len(rows),
        xaxis=_reliance_axis(findings, reaches),
        yaxis=rows.axis(),
        barmode="overlay",
        shapes=[*shapes, upright(findings.lens.materiality, THRESHOLD)],
        columns=_need_use_and_direction(findings, rows.shown),
    )
    if len(present) > 1:
        question = "How much does each class of good model rely on each feature?"
        return Chart(question, rows.told(_class_sentence(findings, present)), drawn)
    return Chart("How much do the good models rely on each feature?", rows.told(_range_sentence(findings)), drawn)


def group_chart(findings: Findings, *, most: int = 12) -> Chart | None:
    """What it costs to lose a whole group, beside what it costs to lose any one of its features."""
    groups = [group for group in findings.groups if not np.isnan(group.break_even)]
    if not groups or not findings.evidence.has_skill:
        return None
    names, short = findings.evidence.features, short_names(findings.evidence.features, 24)
    shown = sorted(groups, key=lambda group: -group.break_even)[:most]
    single = {finding.features[0]: finding for finding in findings.features}
    parts = [(place, single[j]) for place, group in enumerate(shown) for j in group.features]
    ring = {"symbol": "circle-open", "size": 8, "color": THRESHOLD["color"], "line": {"width": 1.5}}
    alone = scatter(
        [part.break_even for _, part in parts],
        [place + 0.25 for place, _ in parts],
        "markers",
        [hover(part.name, f"Cost of losing it alone: {_cost(findings, part)}") for _, part in parts],
        marker=ring,
        name="One of its features",
    )
    titles = [listing([names[j] for j in group.features], 12) for group in shown]
    labels = [_group_label([short[j] for j in group.features]) for group in shown]
    drawn = _cost_figure(findings, shown, titles, rows_axis(labels), 44, "The whole group", [alone], [])
    sentence = _group_sentence(findings, groups, shown[0])
    left_out = f" Shown: the {len(shown)} costliest." if len(shown) < len(groups) else ""
    return Chart("Is at least one feature of each related group needed?", sentence + left_out, drawn)


def cost_chart(findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES) -> Chart | None:
    known = [finding for finding in findings.features if not np.isnan(finding.break_even)]
    if not known or not findings.evidence.has_skill:
        return None
    by_cost = sorted(known, key=lambda finding: -finding.break_even)
    rows = FeatureRows(findings, highlight, most, ranked=by_cost, chosen_as="the costliest")
    drawn = _cost_figure(findings, rows.shown, rows.names, rows.axis(), 28, "Break-even", [], rows.band())
    costliest = by_cost[0]
    within = sum(finding.needed == "no" for finding in known)
    sentence = "Any one feature can be dropped at no cost."
    if costliest.break_even >= NO_COST:
        sentence = (
            f"Losing {costliest.name} costs most, {findings.cost_in_words(costliest)}; for "
            f"{out_of(within, len(known), 'feature')}, dropped one at a time, the cost is surely within "
            f"ε = {percent(findings.epsilon)}."
        )
    return Chart("What does it cost to do without each feature?", rows.told(sentence), drawn)


def _whisker(findings: Findings, finding: Finding, place: int) -> Whisker:
    assert finding.lower_model is not None and finding.upper_model is not None
    return Whisker(
        finding.name,
        finding.features[0],
        place,
        NEED_COLOURS[finding.needed],
        (finding.lower_model, finding.upper_model),
        (finding.lower, finding.upper),
        findings.consensus.theta[findings.sampled, finding.features[0]],
        "" if findings.evidence.provisional else finding.reason,
    )


def _class_whiskers(
    findings: Findings, rows: FeatureRows, present: Sequence[model_classes.ClassFindings]
) -> list[Whisker]:
    whiskers = []
    for index, found in enumerate(present):
        offset = 0.84 * ((index + 0.5) / len(present) - 0.5)
        for place, (name, j) in enumerate(zip(rows.names, rows.positions, strict=True)):
            theta = np.where(found.members, findings.consensus.theta[:, j], np.nan)
            if not np.isnan(theta).all():
                low, high = int(np.nanargmin(theta)), int(np.nanargmax(theta))
                title, colour = f"{name} ({class_label(found.name)})", CLASS_COLOURS[found.name]
                bounds = theta[low], theta[high]
                whiskers.append(Whisker(title, j, place + offset, colour, (low, high), bounds, theta[found.sampled]))
    return whiskers


def _own_model(findings: Findings, rows: FeatureRows) -> list[Part]:
    placed = placement(findings)
    if placed is None or np.isnan(placed.theta).any():
        return []
    theta = placed.theta[rows.positions]
    texts = [
        hover(finding.name, f"Your model: {percent(value)}, {placed.place(finding)}")
        for finding, value in zip(rows.shown, theta, strict=True)
    ]
    marker = {"symbol": "triangle-down", "size": 13, "color": GREEN, "line": {"color": INK, "width": 1}}
    # Just above the whisker, so that it hides neither the median nor an end.
    return [
        scatter(
            theta, rows.places - 0.24, "markers", texts, name="Your model", marker=marker, zorder=3, cliponaxis=False
        )
    ]


def _range_sentence(findings: Findings) -> str:
    leader, members = findings.features[0], counted(int(findings.sampled.sum()), "good model")
    return (
        f"Across the {members} sampled{' so far' if findings.evidence.provisional else ''}, {leader.name} leads with "
        f"a median of {leader.median:.0%}, and runs from {leader.sampled_lower:.0%} to {leader.sampled_upper:.0%}"
        + (
            f"; models built to test the extremes stretch that to between {leader.lower:.0%} and {leader.upper:.0%}."
            if leader.upper - leader.lower > leader.sampled_upper - leader.sampled_lower + 0.01
            else "."
        )
    )


def _class_sentence(findings: Findings, present: Sequence[model_classes.ClassFindings]) -> str:
    sampled = [found for found in present if found.sampled.any()]
    if len(sampled) < 2:
        return _range_sentence(findings)
    medians = np.array([np.median(findings.consensus.theta[found.sampled], 0) for found in sampled])
    j = int(np.ptp(medians, axis=0).argmax())
    high, low = (f"{medians[i, j]:.0%} for {class_label(sampled[i].name)}" for i in np.argsort(medians[:, j])[[-1, 0]])
    return (
        f"The classes differ most on {findings.evidence.features[j]}, with a median of {high} models and {low} models."
    )


def _group_sentence(findings: Findings, groups: Sequence[Finding], costliest: Finding) -> str:
    if costliest.break_even < NO_COST:
        return "Any one group of related features can be dropped whole at no cost."
    names = listing([findings.evidence.features[j] for j in costliest.features], 4)
    most = f", the most of {len(groups)} groups" if len(groups) > 1 else ""
    needed = sum(group.verdict == "essential" for group in groups)
    essential = f"{needed} groups are" if needed > 1 else f"{needed or 'no'} group is"
    cost = f"{percent(costliest.break_even)} of {findings.evidence.metric.whole}"
    return f"Losing {names} together costs {cost}{most}; {essential} needed."


def _materiality_key(findings: Findings) -> Part:
    return key(f"Relied on from {percent(findings.lens.materiality)}", line=THRESHOLD)


def _reliance_axis(findings: Findings, reaches: Sequence[float]) -> Part:
    reach = max(*reaches, findings.lens.materiality)
    return percent_axis(RELIANCE, range=numbers([-0.025 * reach, 1.03 * reach]))


def _cost(findings: Findings, finding: Finding) -> str:
    return cost_label(finding.break_even, findings.epsilon)


def _need_column(shown: Sequence[Finding]) -> SideColumn:
    marks = (f'<span style="color:{NEED_COLOURS[each.needed]}">■</span> {NEED_WORDS[each.needed]}' for each in shown)
    return SideColumn("Needed?", list(marks), 116)


def _need_use_and_direction(findings: Findings, shown: Sequence[Finding]) -> list[SideColumn]:
    columns = [_need_column(shown)] if findings.evidence.costs else []
    if not findings.evidence.provisional:
        uses = ["–" if each.used is None else f"{each.use_share:.0%} of models" for each in shown]
        columns.append(SideColumn("Used by", uses, 100))
        if findings.effects:
            columns.append(SideColumn("Direction", [DIRECTIONS[findings.direction(each)] for each in shown], 80))
    return columns


def _beside(findings: Findings, shown: Sequence[Finding]) -> list[SideColumn]:
    return [_need_column(shown), SideColumn("Cost to<br>drop it", [_cost(findings, each) for each in shown], 60)]


def _cost_figure(
    findings: Findings,
    shown: Sequence[Finding],
    titles: Sequence[str],
    rows: Part,
    row_height: int,
    name: str,
    traces: list[Part],
    shapes: list[Part],
) -> Part:
    for needed in dict.fromkeys(finding.needed for finding in shown):
        places = [place for place, finding in enumerate(shown) if finding.needed == needed]
        these = [shown[place] for place in places]
        costs, lows, highs = np.transpose([(f.break_even, f.break_even_low, f.break_even_high) for f in these])
        texts = [hover(titles[place], finding.reason) for place, finding in zip(places, these, strict=True)]
        colour = NEED_COLOURS[needed]
        error_bars = {
            "type": "data",
            "array": numbers(highs - costs),
            "arrayminus": numbers(costs - lows),
            "color": colour,
            "thickness": 2,
            "width": 4,
        }
        traces.append(
            scatter(costs, places, "markers", texts, marker={"size": 10, "color": colour}, error_x=error_bars)
        )
    keys = [
        key(f"{name}, 95% sure on each side", line=stroke(width=2), marker={"size": 10, "color": THRESHOLD["color"]}),
        key(f"ε = {percent(findings.epsilon)}", line=THRESHOLD),
    ]
    return figure(
        [*keys, *traces],
        108 + row_height * len(shown),
        xaxis=percent_axis(
            f"Share of {findings.evidence.metric.whole} that is lost",
            zeroline=True,
            zerolinecolor=THRESHOLD["color"],
            rangemode="tozero",
        ),
        yaxis=rows,
        shapes=[*shapes, upright(findings.epsilon, THRESHOLD)],
        columns=_beside(findings, shown),
    )


def _group_label(names: Sequence[str]) -> str:
    second = names[1:2] if len(names) <= 2 else [f"and {len(names) - 1} more"]
    return "<br>".join(map(literal, [names[0], *second]))
