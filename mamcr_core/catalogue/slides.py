"""The slides' own captions and notes. Their titles are facts."""

from mamcr_core.facts.reliance import Reliance
from mamcr_core.text import percent

LOST, ALONE = "Lost without it", "Given alone"
# The first series is unseen, so its name is blank.
LEAST, BELOW, ABOVE = " ", "From the least to the typical model", "From the typical model to the most"
GIVEN_UP, COLUMNS_KEPT = "Given up", "Columns kept"
MODEL, OBSERVED = "Typical good model", "Observed"
ON_WORTH = (
    "A topic is a set of columns that tell much the same about the outcome. The best model was fitted again without "
    "each topic, and with it alone, and judged on rows that it never saw. The bars do not add up."
)
ON_EFFECTS = (
    "The curve is the typical good model's mean prediction with the column set to each value. "
    "It describes the models, not causes."
)
ON_RANGES = (
    "Several explainers measure how much each good model relies on each column, and their answers are merged. "
    "The ends of a range belong to good models that we searched for."
)
ON_SETS = "Sets of columns were searched for, and a model was fitted with each. There may be better ones."


def shares_of(whole: str) -> str:
    return f"Share of {whole}"


def needed_from(epsilon: float) -> str:
    return f"“Needed” means that losing it surely costs over {percent(epsilon)}."


def range_title(name: str, fact: Reliance) -> str:
    return "Equally good models give {} from {:.0%} to {:.0%} of their reliance.".format(name, *fact.extremes)
