"""Whether the findings hold with other rows, and without one of the explainers."""

from collections.abc import Mapping

from mamcr_core.catalogue.figures import cost_label
from mamcr_core.catalogue.wording import joined, phrase, sentence
from mamcr_core.facts.reliance import Use
from mamcr_core.facts.stability import Source, SpreadSource, Wavering
from mamcr_core.text import listing, out_of, percent

HEADING = "How sure the findings are"
TITLE = "Stability", "Would the findings hold with other rows, other explainers or another ε?"
TABS = {"splits": "Splits, explainers and groups", "epsilon": "Every ε", "coverage": "Coverage check"}
CHECKING = "Checking the audit"
SPLIT_CHART = "Would another split of the rows give the same findings?"
COST_SIDES = {True: "Dropping it costs more than ε", False: "It costs ε or less", None: "Cost not tested"}
OVER_COLUMN = "Splits<br>over ε"
NEED_POOLS_SPLITS = "One split settles nothing: the answer on need pools them all."
ONE_SPLIT = "This audit has one split. To compare several, set their number under More settings on the Data page."
SPREAD_CHART = "Does a feature's importance vary with the model, the explainer or the split?"
SPREAD_AXIS = "Part of the variance in the feature's share"
SOURCE_WORDS: dict[Source, str] = {"model": "model", "method": "explainer", "split": "split"}
EXPLAINER_TABLE, WITHOUT_ONE = "Does a finding rest on one explainer?", "Without one explainer"
NEED_IGNORES_EXPLAINERS = "Need rests on held-out scores, so no explainer can change it."
ONE_EXPLAINER = "Only one explainer is ticked, so every figure of reliance rests on it. Tick more in the sidebar."
NO_GROUPS = "This audit has no groups of strongly related features."
EDIT_GROUPS, TEST_GROUPS, FIND_GROUPS = "Edit the groups", "Test these groups", "Find groups automatically"
SAVED_GROUPS = "To edit the groups of a saved audit, run its table again from the Data page."
PAPER_GROUPS = "The paper preset tests no groups."


def cost_in_a_split(gap: float, epsilon: float) -> str:
    return f"Cost to drop it: {cost_label(gap, epsilon)}"


def beside_each_mark(materiality: float) -> str:
    return f"Beside each mark: how many of that split's good models give it {percent(materiality)} or more."


def part_of_spread(source: str, share: float) -> str:
    return f"{source}: {share:.0%} of its spread"


def uses_without(uses: Mapping[str, Use]) -> str:
    """Words a column's use for a table's cell, by the explainer that was left out."""
    return ", ".join(f"{phrase(use)} without {explainer}" for explainer, use in uses.items())


@sentence.register
def _wavering(fact: Wavering) -> str:
    names, level = listing(fact.subject), percent(fact.threshold)
    steady = out_of(fact.columns - len(fact.subject), fact.columns, "feature")
    match fact.trial:
        case "cost by split":
            splits = "both" if fact.trials == 2 else f"all {fact.trials}"
            same = f"For {steady}, the cost lies on the same side of ε in {splits} splits."
            return joined(same, names and f"It changes sides for {names}.")
        case "use by split":
            each = names if len(fact.subject) == 1 else f"each of {names}"
            return f"In some splits most good models give {each} at least {level} of their reliance. In others few do."
    return joined(
        f"For {steady}, about as many good models give it {level} or more whichever explainer is left out.",
        names and f"That count moves for {names}.",
    )


@sentence.register
def _spread_source(fact: SpreadSource) -> str:
    features = out_of(len(fact.subject), fact.columns, "feature")
    return f"For {features}, the choice of {SOURCE_WORDS[fact.source]} is the largest source of spread."
