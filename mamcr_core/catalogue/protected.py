"""How models treat the groups of protected attributes, and whether another model treats them more alike."""

from collections.abc import Sequence
from math import isinf

from mamcr_core.catalogue.figures import (
    NO_COST,
    UNKNOWN,
    condition_label,
    conditions_words,
    cost_label,
    cost_words,
    share_words,
)
from mamcr_core.catalogue.wording import joined, phrase, sentence
from mamcr_core.facts.fact import Cost, Status
from mamcr_core.facts.protected import (
    AlternativesTried,
    CommonRate,
    Disparity,
    EvenerModel,
    GroupOfRows,
    GroupRate,
    Makeup,
    NoEvenerModel,
    NoRatios,
    Remedy,
    Selection,
    StandIn,
)
from mamcr_core.text import amount, capitalised, counted, listing, lower_first, percent, percent_beside, quoted

HEADING = "Protected attributes"
TITLE = HEADING, "How do models treat their groups, and does a good one treat them more alike?"
NOT_FAIRNESS = (
    "A model that does not use a protected attribute, or whose ratio is near 1, is not thereby fair. Other columns "
    "can stand in for it, the target itself may record unequal treatment, and the groups' errors can differ."
)
NAME_THE_FAVOURABLE = "Which outcome would a person want? Until you name it, no group is called worse off."
HOW_IT_WAS_CHECKED = "For its figures we chose the fairer model on half of the rows, and judged it on the other half."
REMEDY_TABLE, PROTECTED_USE = "What would narrow the difference, and at what cost?", "Protected columns"
COSTS = "Is there a good model without them, and at what cost?"
DISPARITY_TABLE = "How far apart do the good models put the groups?"
ABOUT_GROUPS = (
    "“Had it” is what really happened, and “given it” what the model decides. “Wrongly given” is a share of the "
    "rows with another outcome, and “wrongly refused” of those with this one. "
    "An attribute's intervals hold together with 95% confidence."
)
STAND_IN_TABLE = "Which columns stand in for each group?"
ABOUT_STAND_INS = (
    "Each figure is how well they tell the group from all other rows (AUC). Guessing has 0.5, and 1 is certain."
)
CHART = "How much more alike can a model treat the groups, and at what cost?"
RATIO_AXIS = "Lower rate over higher (1 is equal)"
HOW_TO_READ_THE_CHART = "Each mark is a model, at the group whose rate lies furthest from its reference group's."
BEST, NEAREST = "The best alternative", "The nearest"
SEARCHES = {
    "dropped": "with only the protected columns dropped",
    "stand-ins": "without their stand-ins too",
    "members": "with other settings and training rows",
    "tilted": "tilted towards equal rates",
}
UNCHANGED = {"own": "as it is", "reference": "may use every column"}
# "Positive" would be read as the target's positive class, and these count the outcome that groups are compared on.
MEASURE_WORDS = {"false positive rate": "wrongly given", "false negative rate": "wrongly refused"}
STAND_INS_IN_A_CELL = 4

COMPARING = "Comparing groups, and searching for alternatives"
NONE_WAS_SAVED = "This audit was saved with no protected column. Run its table again to mark some."
NOT_IN_THE_PRESET = "The paper preset cannot check protected attributes. Run the table again without it."
PICK_COLUMNS, PICK_REFERENCE = "Protected columns, such as race or sex", "Compare with the group"
CUT_AT, CUT_EXAMPLE = "Cut into bands at", "such as 25 or 25,60"


def group_words(group: GroupOfRows) -> str:
    """Words a group to follow "where", such as "age is up to 25"."""
    return conditions_words(group.conditions) or f"{listing(group.attributes)} is “{group.label}”"


def group_heading(group: GroupOfRows) -> str:
    """Words a group, or a whole attribute, for the first cell of a table's row."""
    return group_words(group) if group.label else listing(group.attributes)


def selection_words(selection: Selection) -> str:
    """Words an outcome to follow "predicts"."""
    if selection.target is None:
        return selection.label
    if selection.is_class:
        return f"“{selection.label}” for {selection.target}"
    return f"a {selection.label} {selection.target}"


def model_title(name: str, origin: str) -> str:
    return {"own": "Your model", "reference": "Our best model"}.get(origin, name)


def reference_group_of(name: str) -> str:
    return f"The reference group of {quoted(name)}"


def selection_rate_of(label: str) -> str:
    return f"selection rate of {label}"


def makeup_words(makeup: Makeup) -> str:
    """Words how an alternative was made, such as "linear, without age"."""
    parts = [lower_first(makeup.model_class), f"without {listing(makeup.without, 8)}"]
    if makeup.is_resampled:
        parts.append(SEARCHES["members"])
    if makeup.tilt is not None:
        parts.append(f"{SEARCHES['tilted']} with strength {makeup.tilt:.3g}")
    return ", ".join(parts)


def trained_with(attributes: tuple[str, ...]) -> str:
    """Words which protected attributes a model read in training, if any."""
    them = "it" if len(attributes) == 1 else "them"
    return f"It used {listing(attributes)} in training, but does not need {them} to predict." if attributes else ""


def mark_lines(worst: GroupRate, cost: Cost, makeup: Makeup | None) -> list[str]:
    """Words a model's mark on the chart: how it was made, its furthest group and what it gives up."""
    made = joined(f"{capitalised(makeup_words(makeup))}.", trained_with(makeup.trained_with)) if makeup else None
    ratio = f"Ratio {ratio_cell(worst)} where {group_words(worst.group)}"
    return [*filter(None, [made]), ratio, f"It gives up {cost_words(cost)}"]


def drawn_at_the_edge(reach: float) -> str:
    return f"Models that give up more than {percent(reach)} are drawn there."


def group_table(selection: Selection) -> str:
    return f"How often does each model predict {selection_words(selection)}?"


def about_disparities(selection: Selection | None, *, is_rate: bool) -> str:
    unit = "percentage points" if is_rate else "the target's units"
    given = f"What is given or refused is {selection_words(selection)}." if selection else None
    return joined(f"Differences are in {unit}. Each figure is a median over the good models.", given)


def share_cell(share: float | None) -> str:
    return UNKNOWN if share is None else share_words(share)


def ratio_cell(fact: GroupRate) -> str:
    """Words a group's ratio with its interval, such as "0.74 (0.56 to 0.94)"."""
    ratio = fact.estimate
    if ratio is None:
        return "1" if fact.role == "reference" else UNKNOWN
    if isinf(ratio.value):
        return f"at least {ratio.low:.2f}"
    interval = f"at least {ratio.low:.2f}" if isinf(ratio.high) else f"{ratio.low:.2f} to {ratio.high:.2f}"
    return f"{ratio.value:.2f} ({interval})"


@sentence.register
def _common_rate(fact: CommonRate) -> str:
    return f"Every model predicts {selection_words(fact.selection)} in {percent(fact.estimate.value)} of all the rows."


@sentence.register
def _group_rate(fact: GroupRate) -> str:
    rate = (
        f"{model_title(fact.model, fact.origin)} predicts {selection_words(fact.selection)} "
        f"in {share_words(fact.rate)} of the rows where {group_words(fact.group)}"
    )
    few = f"The {'first ' if fact.estimate else ''}figure rests on only {fact.rows} rows." if fact.is_small else None
    if fact.estimate is None or fact.reference is None or fact.reference_rate is None:
        return joined(f"{rate}.", few)
    conditions = fact.reference.conditions
    others = f"it is {condition_label(conditions[0])}" if len(conditions) == 1 else group_words(fact.reference)
    if fact.status == Status.FOUND:
        luck = "That is unlikely to be chance."
    else:
        luck = "That is the widest difference, and it may be chance." if fact.is_widest else "That may be chance."
    worst = f"the {'first' if fact.worst_off == 'group' else 'second'} group is the worst off."
    worst = f"Of those that surely differ, {worst}" if fact.another_is_lower else capitalised(worst)
    return joined(
        f"{rate}, and in {share_words(fact.reference_rate)} of those where {others}.",
        luck,
        worst if fact.worst_off else None,
        few,
    )


@phrase.register
def _group_rate_in_short(fact: GroupRate) -> str:
    if fact.role == "reference":
        return "the reference group"
    if fact.estimate is None:
        return "not compared"
    reading = "unlikely to be chance" if fact.status == Status.FOUND else "may be chance"
    return f"{reading}, on few rows" if fact.is_small else reading


@sentence.register
def _no_ratios(fact: NoRatios) -> str:
    return (
        f"We cannot compare the groups of {listing(fact.subject)}. "
        "Too few of them have enough rows, or none of their rows is given the outcome."
    )


@sentence.register
def _stand_in(fact: StandIn) -> str:
    rows = f"the rows where {group_words(fact.group)}" if fact.group.label else "its groups"
    if not fact.alone:
        return f"We found no single column that picks out {rows if fact.group.label else listing(fact.subject)}."
    column, auc = fact.alone[0]
    return f"{column} stands in for {listing(fact.subject)}. It picks out {rows} with an AUC of {auc:.2f}."


@phrase.register
def _stand_in_in_short(fact: StandIn) -> str:
    return ", ".join(f"{column} ({auc:.2f})" for column, auc in fact.alone[:STAND_INS_IN_A_CELL]) or "none found"


def measure_words(fact: Disparity) -> str:
    return selection_rate_of(f"“{fact.of_class}”") if fact.of_class else MEASURE_WORDS.get(fact.measure, fact.measure)


def extreme_cell(fact: Disparity, end: tuple[GroupOfRows, float]) -> str:
    """Words the highest or the lowest group with its figure."""
    group, figure = end
    return f"{group.label} ({percent(figure) if fact.is_rate else amount(figure)})"


@sentence.register
def _disparity(fact: Disparity) -> str:
    which = "may use" if fact.may_use_protected else "lack"
    measure = f"share {measure_words(fact)}" if fact.measure in MEASURE_WORDS else measure_words(fact)
    return (
        f"In good models that {which} the protected columns, the {measure} typically differs by "
        f"{phrase(fact)}{' points' if fact.is_rate else ''} between the groups of {listing(fact.subject)}."
    )


@phrase.register
def _disparity_in_short(fact: Disparity) -> str:
    return f"{100 * fact.estimate.value:.1f}" if fact.is_rate else amount(fact.estimate.value)


@sentence.register
def _evener_model(fact: EvenerModel) -> str:
    if fact.estimate is None or fact.gap is None:
        unchecked = "Another model seems to treat the groups more alike, but we could not check that on other rows."
        return joined(unchecked, trained_with(fact.trained_with))
    allowed = percent(fact.epsilon)
    cost = f"It gives up {'nothing' if fact.gap < NO_COST else percent_beside(fact.gap, fact.epsilon)}"
    finding, cost = {
        "good": ("A good model treats the groups more alike.", f"{cost}."),
        "close call": (
            "Another model treats the groups more alike.",
            f"{cost}, but the true cost may be over {allowed}.",
        ),
        "too costly": (
            "Another model treats the groups more alike, at a price.",
            f"{cost}, where {allowed} is allowed.",
        ),
        "does not hold": ("Another model seems to treat the groups more alike, but that fails on other rows.", ""),
    }[fact.verdict]
    ratio = (
        f"Where they differ most, the lower rate goes from {fact.ratio_today:.2f} to {fact.estimate.value:.2f} "
        "times the higher."
    )
    return joined(finding, ratio, cost, trained_with(fact.trained_with))


@sentence.register
def _no_evener_model(fact: NoEvenerModel) -> str:
    if fact.harmed:
        rows = f"the rows where {group_words(fact.harmed)}"
        harm, one = (
            ("harming a group", "harms") if fact.is_favourable else ("widening another difference", "does so for")
        )
        return f"We found no good model that treats the groups more alike without {harm}. One {one} {rows}."
    return {
        "all protected": "We searched for no other model, since every column is protected.",
        "no difference": "We name no other model, since every difference may be chance.",
        "none good": "We found no good model without the protected columns.",
        "none evener": "We found no good model that treats the groups more alike.",
    }[fact.reason]


def remedy_name(fact: Remedy) -> str:
    if fact.role == "today":
        return f"Today: {lower_first(model_title(fact.model, fact.origin))}"
    return f"Without {listing(fact.subject)}" if fact.role == "dropped" else "The fairer model"


def remedy_use(fact: Remedy) -> str:
    """Says whether a model uses the protected attributes, or did in training."""
    if fact.makeup is None:
        return f"Uses {listing(fact.uses)}" if fact.uses else UNKNOWN
    trained = fact.makeup.trained_with
    return f"Used {listing(trained)} in training, but not to predict" if trained else "Not used"


def about_remedies(remedies: Sequence[Remedy], *, is_given: bool) -> str:
    """Explains the table of these remedies."""
    last, rows = remedies[-1], remedies[0].rows
    is_chosen = last.role == "fairer"
    return joined(
        f"The ratio is the lower rate over the higher, where the groups differ most. Today that is where "
        f"{group_words(remedies[0].group)}.",
        f"The figures are from your {rows:,} held-out rows, which chose no model." if is_given else None,
        f"The fairer model is {last.model}: {makeup_words(last.makeup)}." if is_chosen and last.makeup else None,
    )


@sentence.register
def _remedy(fact: Remedy) -> str:
    start = {
        "today": f"In {lower_first(model_title(fact.model, fact.origin))}",
        "dropped": f"Without {listing(fact.subject)}",
        "fairer": "In a fairer model",
    }[fact.role]
    verdicts = {"unsure": ", which is too much for a good model but could be luck", "not good": ", and is not good"}
    gap = cost_label(fact.estimate.value, fact.estimate.epsilon).replace("none", "nothing")
    return joined(
        f"{start}, the lower rate is {fact.ratio:.2f} times the higher.",
        f"That model gives up {gap}{verdicts.get(fact.goodness, '')}." if fact.makeup else None,
        trained_with(fact.makeup.trained_with) if fact.makeup else None,
    )


@sentence.register
def _alternatives_tried(fact: AlternativesTried) -> str:
    ways = listing([f"{count} {SEARCHES[search]}" for search, count in fact.searches])
    return f"We tried {counted(fact.models or 0, 'model')} that can predict without the protected columns: {ways}."
