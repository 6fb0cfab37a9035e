"""How costs, outcomes, levels and conditions read, wherever they stand."""

from collections.abc import Sequence
from math import ceil, log10

from mamcr_core.facts.condition import Condition
from mamcr_core.facts.fact import Cost, InUnits, Needed, Outcome
from mamcr_core.text import amount, date_text, listing, number_label, percent, percent_beside

UNKNOWN = "–"
NEED_WORDS: dict[Needed | None, str] = {"yes": "needed", "no": "not needed", "close": "may be needed", None: UNKNOWN}
NO_COST = 0.0005  # less would print as 0%


def cost_label(gap: float, epsilon: float) -> str:
    """Words a cost without its interval. A model that scored better than the best one costs nothing."""
    return "none" if gap < NO_COST else percent_beside(gap, epsilon)


def cost_cell(cost: Cost | None) -> str:
    """Words a cost with its interval and in the user's units, such as "3.5% (1.2% to 6%): 21 fewer leavers found"."""
    if cost is None:
        return UNKNOWN
    return ": ".join(filter(None, [cost_share(cost), loss_label(cost)]))


def cost_share(cost: Cost) -> str:
    """Words a cost with its interval, such as "3.5% (1.2% to 6%)"."""
    label = cost_label(cost.value, cost.epsilon)
    if cost.high < NO_COST or cost.low == cost.high:
        return label
    low, high = (percent_beside(max(end, 0), cost.epsilon) for end in (cost.low, cost.high))
    return f"{label} ({low} to {high})"


def cost_range(cost: Cost) -> str:
    """Words a cost for the first screen, such as "28% of the power (25–33%)". Near ε it has one more digit."""
    is_fine = min(abs(each - cost.epsilon) for each in (cost.low, cost.high)) < 0.01 or cost.value < 0.01
    value, low, high = (
        percent_beside(max(each, 0), cost.epsilon) if is_fine else f"{max(each, 0):.0%}"
        for each in (cost.value, cost.low, cost.high)
    )
    return f"{value} of the power ({low.rstrip('%')}–{high})"


def cost_words(cost: Cost) -> str:
    """Words a cost to follow "costs" or "gives up"."""
    if cost.value >= NO_COST:
        loss = cost.in_units and cost.low > 0 and loss_words(cost.in_units)
        return f"{cost_share(cost)}, so that {loss}" if loss else cost_share(cost)
    return "nothing" if cost.high < NO_COST else f"nothing (at most {percent_beside(cost.high, cost.epsilon)})"


def loss_label(cost: Cost) -> str:
    """Words a cost in the user's units for a cell. It is empty where there may be no cost, or none shows in them."""
    if (loss := cost.in_units) is None or cost.low <= 0 or not (size := _size(loss)):
        return ""
    words = {
        "missed": f"{size} fewer {loss.nouns.cases} found",
        "wrong": f"{size} more wrong",
        "error": f"error +{size}",
    }
    return words[loss.unit] + (f", worth {_worth(loss)}" if loss.nouns.value else "")


def loss_words(loss: InUnits) -> str:
    """Words a cost in the user's units as a clause. It is empty where none shows in them."""
    nouns, size = loss.nouns, _size(loss)
    words = {
        "missed": f"a model finds about {size} fewer {nouns.cases} {loss_base(loss)}",
        "wrong": f"a model gets about {size} more of {loss.base:,.0f} {nouns.rows} wrong",
        "error": f"the typical error grows by {size}, from {amount(loss.base)}",
    }[loss.unit]
    return size and words + (f" (worth {_worth(loss)})" if nouns.value else "")


def loss_base(loss: InUnits) -> str:
    """Words what a loss is counted among, or from."""
    rows = f"{loss.base:,.0f} {loss.nouns.rows}"
    return {
        "missed": f"if {rows} are {loss.nouns.selected}",
        "wrong": f"among {rows}",
        "error": f"from a typical error of {amount(loss.base)}",
    }[loss.unit]


def _size(loss: InUnits) -> str:
    """Words a loss's size. One case more or less is no figure to decide with."""
    size = loss.amount if loss.unit == "error" else round(loss.amount)
    return amount(size, 2) if size > (0 if loss.unit == "error" else 1) else ""


def _worth(loss: InUnits) -> str:
    return amount(loss.amount * (loss.nouns.value or 0), 2) + (" a row" if loss.unit == "error" else "")


def good_models(count: int, total: int) -> str:
    """Words a count of the good models, such as "all 58 good models" or "12 of the 58 good models"."""
    if total == 1:
        return "the one good model" if count else "no good model"
    return f"all {total:,} good models" if count == total else f"{count or 'none'} of the {total:,} good models"


def outcome_words(outcome: Outcome) -> str:
    """Words what is predicted, as the subject of a sentence."""
    if not outcome.is_chance:
        return outcome.target
    return (
        f"the chance of {outcome.target}"
        if outcome.is_yes
        else f"the chance that {outcome.target} is “{outcome.label}”"
    )


def change_words(outcome: Outcome, size: float) -> str:
    """Words a difference between two predictions, in the target's units or in points of a chance."""
    if not outcome.is_chance:
        return amount(size, 2 if abs(size) < 100 else 3)
    points = amount(100 * size, 2)
    return "1 point" if points == "1" else f"{points} points"


def level_words(outcome: Outcome, level: float, difference: float) -> str:
    """Words a prediction, such as "32 in 100", with enough digits to show a difference of the given size."""
    if not outcome.is_chance:
        ratio = abs(level) / difference if difference > 0 else 1
        return amount(level, min(2 + ceil(log10(max(ratio, 1))), 10))
    whole = 100 if difference >= 0.02 else 1000 if difference >= 0.002 else 10_000
    count = round(whole * level)
    words = "under 1" if count == 0 else f"over {whole - 1:,}" if count == whole else f"{count:,}"
    return f"{words} in {whole:,}"


def share_words(share: float) -> str:
    """Words a share in whole percents, without rounding a part to all or to none."""
    return percent(share if share in (0, 1) else min(max(round(share, 2), 0.01), 0.99))


def term_words(column: str, part: str) -> str:
    """Words a column, or one part of a date, such as "the weekday of ordered"."""
    return f"the {part} of {column}" if part else column


def condition_label(condition: Condition) -> str:
    """Words a condition without its column, such as "over 25 and up to 60", to head a segment or follow "is"."""
    write = date_text if condition.is_date else number_label
    if condition.is_blank:
        return "not blank" if condition.is_negated else "blank"
    if condition.is_date and condition.labels:
        return f"in {condition.labels[0]}"
    if condition.values or condition.labels:
        shown = [f"“{label}”" for label in condition.labels] or list(map(write, condition.values))
        if condition.is_negated:
            few = {1: "not {}", 2: "neither {} nor {}"}.get(len(shown))
            return few.format(*shown) if few else f"none of {listing(shown, 12)}"
        return listing(shown, 12, "or")
    ends = [("after" if condition.is_date else "over", condition.above), ("up to", condition.up_to)]
    interval = " and ".join(f"{word} {write(end)}" for word, end in ends if end is not None)
    return f"not {interval}" if condition.is_negated else interval


def conditions_words(conditions: Sequence[Condition]) -> str:
    """Words conditions that all hold, to follow "where" or "if"."""
    return " and ".join(f"{term_words(each.column, each.part)} is {condition_label(each)}" for each in conditions)
