"""What is said before and during a run: what each explainer asks, how long it should take, and how to shorten it."""

from collections.abc import Sequence

from mamcr_core.text import listing

LOFO_ASKS = "How much worse is the model when it is trained again without the feature?"
DALEX_ASKS = "How much worse does the model rank rows when the feature is shuffled?"
SKATER_ASKS = "How much do the model's errors grow when the feature is redrawn?"
SHAP_ASKS = "How far does the feature move the model's predictions?"
SAGE_ASKS = "How much of the model's predictive power is owed to the feature?"
MDI_ASKS = "How much did splits on the feature help while a forest was grown? (Forests only.)"
LIME_ASKS = "How much weight does the feature get in simple models fitted around rows?"

SAMPLING = "Sampling good models"
EXPLAINING_THE_SAMPLED = "Explaining the sampled models"
CHECKING_THE_RANGES = "Checking the ranges on fresh models"
ADDING_FEATURES = "Adding features in each explainer's order"

USE_ONE_SPLIT = "use one split"
LEAVE_OUT_LOFO = "leave out LOFO"


def search_only(model_classes: Sequence[str]) -> str:
    """Words the shortcut of keeping only these model classes."""
    return f"search only the {listing(model_classes)} {'classes' if len(model_classes) > 1 else 'class'}"


def expected_time(seconds: float) -> str:
    """Words how long a run should take."""
    return f"It should take {_duration(seconds)}, or less where results are cached."


def ways_to_shorten(shortcuts: Sequence[tuple[str, float]]) -> str:
    """Words what would shorten a long run. Each shortcut comes with the seconds that would be left."""
    ways = [f"{shortcut} ({_duration(left)})" for shortcut, left in shortcuts]
    return f"To shorten it, {listing([*ways, 'ignore some columns'], 5, conjunction='or')}."


def expected_work(seconds: float) -> str:
    """Words the work of a run on a cluster, whose number of cores is not known."""
    return f"It is {_duration(seconds)} of work for one core, shared out over the cluster."


def _duration(seconds: float) -> str:
    if seconds < 7.5:
        return "a few seconds"
    if seconds < 90:
        return f"about {5 * round(seconds / 5)} seconds"
    if seconds < 5400:
        return f"about {round(seconds / 60)} minutes"
    return f"about {round(seconds / 3600)} hours" if seconds < 172_800 else f"about {round(seconds / 86_400)} days"
