"""Claims about directions, in the words that the first screen, the Effects page, the report and the terminal share."""

from functools import partial
from itertools import takewhile

from mamcr_core.explainers.effect_axes import Axis
from mamcr_core.findings.claims import Claim, Curve, Statement
from mamcr_core.findings.effects import Effect
from mamcr_core.findings.evidence import About, Evidence
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.rashomon.fit import Fit
from mamcr_core.text import amount, capitalised, listing, percent

FEW_ROWS = 0.05
NEAR = 0.35  # of the rows. A wider top is too level to have a place


def outcome(about: About, output: int) -> str:
    if about.task == "regression":
        return about.target
    label = value_in_words(about, about.target, about.classes[output if about.task == "multiclass" else 1])
    if about.task == "binary" and label.casefold() in ("“yes”", "“true”", "“1”"):
        return f"the chance of {about.target}"
    return f"the chance that {about.target} is {label}"


def value_in_words(about: About, column: str, value: str) -> str:
    return f"“{about.value_names.get(column, {}).get(value, value)}”"


def point_in_words(evidence: Evidence, axis: Axis, point: int) -> str:
    name, label = evidence.features[axis.feature], axis.labels[point]
    if point == len(axis.values):
        return "blank"
    is_word = axis.kind in ("category", "cycle") or label in evidence.about.value_names.get(name, {})
    return value_in_words(evidence.about, name, label) if is_word else label


def change(about: About, size: float) -> str:
    """In the target's units, or in points of a chance."""
    if about.task == "regression":
        return amount(size, 2 if size < 100 else 3)
    return f"{(points := amount(100 * size, 2))} point{'s' * (points != '1')}"


def side_words(evidence: Evidence, curve: Curve) -> str:
    if (side := curve.axis.side) is None:
        return ""
    name, value = evidence.features[side.feature], side.words.removeprefix("is ").strip("“”")
    is_named = value in evidence.about.value_names.get(name, {})
    return f"where {name} {f'is {value_in_words(evidence.about, name, value)}' if is_named else side.words}"


def in_words(evidence: Evidence, claim: Claim) -> str:
    """What the outcome does, as a phrase that can follow it. Sizes are the typical good model's."""
    curve = claim.statements[0].curve
    if side := curve.axis.side:
        name, other = evidence.features[curve.axis.feature], evidence.features[side.feature]
        sides = (f"{side_words(evidence, each.curve)} it {_said(evidence, each)}" for each in claim.statements)
        return f"depends on {name} together with {other}: {', but '.join(sides)}"
    companions = listing([evidence.features[j] for j in curve.axis.companions], 3)
    held = [f"{companions} moving along"] * bool(companions)
    held += ["the other columns fixed"] * claim.statements[0].defies_the_rows
    return ", and ".join(_said(evidence, each) for each in claim.statements) + f", with {listing(held)}" * bool(held)


def _said(evidence: Evidence, said: Statement) -> str:
    axis, size, is_up = said.curve.axis, change(evidence.about, said.size), said.sign > 0
    name = f"the {axis.part} of " * bool(axis.part) + evidence.features[axis.feature]
    at = [point_in_words(evidence, axis, point) for point in said.points]
    higher, highest = ("higher", "highest") if is_up else ("lower", "lowest")

    def few(points: tuple[int, ...]) -> str:
        share = sum(axis.shares[point] for point in points)
        return f" (in {percent(max(share, 0.001))} of the rows)" * (share < FEW_ROWS)

    match said.kind:
        case "steady" if axis.in_order == 2 and not axis.spread:
            than = f" than where it is {at[0]}" * (at != ["“no”", "“yes”"] or axis.has_blank)
            return f"is {higher} where {name} is {at[1]}{few(said.points[1:])}{than}, by {size}"
        case "steady":
            return f"{'rises' if is_up else 'falls'} with {name}, by {size} between {at[0]} and {at[1]}"
        case "turns":
            is_narrow = sum(axis.shares[point] for point in said.points) <= NEAR
            top = at[int((said.sign * said.curve.median[list(said.points)]).argmax())]
            near = f"{'about ' * bool(axis.spread)}{top}" if len(at) == 1 else f"between {at[0]} and {at[-1]}"
            near = f"about {top} ({near})" if is_narrow and len(at) > 2 - bool(axis.spread) else near
            return f"is {highest} where {name} is {near}, and up to {size} {'lower' if is_up else 'higher'} elsewhere"
        case "apart":
            where = f"where {name} is {listing(at, conjunction='or')}{few(said.points)}"
            return f"is {higher if len(axis.labels) == 2 or at == ['blank'] else highest} {where}, by {size}"
        case "pair":
            return f"is higher where {name} is {at[0]} than where it is {at[1]}, by {size}"
    return f"changes by less than {size} with {name}"


def effect_sentence(findings: Findings, finding: Finding, effect: Effect) -> str:
    evidence, claim = findings.evidence, effect.claim
    subject, good = outcome(evidence.about, effect.main.output), claim.good_models
    said = f"{subject} {in_words(evidence, claim)}"
    if effect.direction == "disputed":
        one, other = claim.agreeing, effect.claims[1].agreeing
        return (
            f"Disputed: in {one} of the {good} good models {said.rpartition(', by ')[0]}, and in {other} it is lower."
        )
    if claim.agreeing == good > 1:
        pushed = ", even one that was pushed to disagree," * _was_tested(findings, finding, effect)
        return f"All {good} good models that we found{pushed} agree that {said}."
    return f"{'Only ' * (claim.share < 0.5)}{claim.agreeing} of the {good} good models agree that {said}."


def _was_tested(findings: Findings, finding: Finding, effect: Effect) -> bool:
    leanings = (fit.recipe.leaning for fit in findings.evidence.models.records)
    pushed = any(each and (each.feature, each.way) == (finding.features[0], "against") for each in leanings)
    return pushed and effect.main.axis.moves_alone and effect.direction != "flat"


def _leads(findings: Findings, finding: Finding) -> bool:
    """Most good models can share one piece of luck. So each but the first must surely help, alone or in a set."""
    (j,), sets = finding.features, findings.sets.one_needed if findings.sets else []
    costs = [*findings.evidence.costs, *(each.fit for each in sets)]
    helps = not costs or any(
        cost.low > 0 for cost in costs if j in cost.without and not _holds_a_needed_one(findings, cost, j)
    )
    return finding.used == "most" and (helps or finding is findings.features[0])


def _holds_a_needed_one(findings: Findings, cost: Fit, feature: int) -> bool:
    """Then the set's cost says nothing of this feature, unless they are near-copies."""
    others = (findings.evidence.cost_of[(j,)] for j in cost.without if j != feature)
    return cost.without not in findings.evidence.groups and any(each.need(findings.epsilon) != "no" for each in others)


def leaders_sentence(findings: Findings, most: int) -> str:
    """Only features that most good models rely on, and only claims that nine in ten share."""
    evidence, leaders = findings.evidence, list(takewhile(partial(_leads, findings), findings.features[:most]))
    if not leaders:
        return "No column stands out: fewer than nine in ten good models rely on even the leading one."
    opening = f"The typical good model relies most on {listing([finding.name for finding in leaders])}."
    clauses, subject, covered = list[str](), "", set[int | None]()
    for finding in leaders:
        effect = findings.effects.get(finding.features[0])
        if effect and effect.shared and finding.features[0] not in covered:
            covered |= {*effect.main.axis.companions, effect.depends_on}
            named = outcome(evidence.about, effect.main.output)
            opener = "It" if named == subject else capitalised(named) if clauses else named
            clauses.append(f"{opener} {in_words(evidence, effect.shared)}.")
            subject = named
    agreed = f"At least nine in ten good models agree{' on each of these' * (len(clauses) > 1)}:"
    return " ".join([opening, agreed, *clauses]) if clauses else opening
