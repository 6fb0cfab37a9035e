"""Which models are good, and what is said of any one of them."""

from mamcr_core.catalogue.figures import NO_COST, cost_label, good_models
from mamcr_core.catalogue.wording import joined, sentence
from mamcr_core.facts.good_models import FilteredModels, GoodCount, ModelOrigin, ModelReliance, ModelStanding, Refit
from mamcr_core.text import capitalised, counted, listing, lower_first, percent

HEADING = "The good models"
TITLE = "Rashomon set", "The good models: all those that predict nearly as well as the best one."
SCORE_CHART = "Which of the models tried count as good?"
TABS = {"models": "Good models", "ranges": "Ranges and need", "rules": "Rule lists"}
BEYOND_THE_BEST = "A model can land beyond the best one by luck. We count it as equally good."
BEYOND_THE_SCALE = "The outermost bar includes the models that are off the scale."
FILTERS = "Is there a good model that suits you?"
NO_MEMBERS = "We found no good model at this ε. Widen it, or check the target and the settings."
WITHIN, SEARCHING = "Within (% of the best model)", "Searching without these"
NONE_PASSES = "None of the good models found passes these filters. Loosen one, or widen ε."
ALSO_BUILT = "The table also lists models that we built to test an extreme."
TICK_ONE, DOWNLOAD_ALL = "Tick one to see it.", "Download all models as CSV, good or not"
GIVES_UP_HELP = "How far it falls behind the best model. It is 0 for a model that is as good."
WAY_HELP = "To rely on it most or least, or against its usual effect."
ORIGIN_WORDS = {"reference": "best", "sampled": "sampled", "without": "built without", "leaning": "pushed"}
SETTING_WORDS = {"C": "inverse penalty", "alpha": "penalty"}
BETWEEN = "Its score is measured. Its reliance is read off between those of a model pushed less and one pushed more."
NO_INSIDES = "This model has no coefficients or rules to read. Its recipe holds its settings."
_PUSHES = {
    "most": "to rely on {} as much as it can",
    "least": "to rely on {} as little as it can",
    "against": "to go against the usual effect of {}",
}


def score_axis(label: str) -> str:
    return f"{capitalised(label)} on held-out rows"


def in_a_bar(count: int, low: float, high: float, *, or_worse: bool) -> str:
    return f"{counted(count, 'model')} at {low:.3f} to {high:.3f}{', or worse' if or_worse else ''}"


def needs_rows(*, is_kept: bool) -> str:
    """Says what cannot be downloaded of a model in an audit without rows."""
    lacks = "Its held-out predictions" if is_kept else "The model was not kept. It and its predictions"
    return f"{lacks} need the table's rows, and this audit was saved without them."


def about_coefficients(task: str, positive: str) -> str:
    units = {"regression": "the prediction", "multiclass": "the class's logit"}
    unit = units.get(task, f"the log-odds of “{positive}”")
    return f"A coefficient is the change in {unit} for one unit of its term. Terms add up."


@sentence.register
def _good_count(fact: GoodCount) -> str:
    if fact.sampled == 1:
        return (
            f"At ε = {percent(fact.epsilon)}, the one model that we sampled is {'good' if fact.models else 'not good'}."
        )
    count = "all" if fact.models == fact.sampled else f"{fact.models:,} of the" if fact.models else "none of the"
    verb = "are" if fact.models > 1 else "is"
    return f"At ε = {percent(fact.epsilon)}, {count} {fact.sampled:,} models that we sampled {verb} good."


@sentence.register
def _filtered(fact: FilteredModels) -> str:
    return f"{capitalised(good_models(fact.passing, fact.models))} {'pass' if fact.passing > 1 else 'passes'}."


@sentence.register
def _standing(fact: ModelStanding) -> str:
    gap = fact.estimate.value
    return joined(
        f"Over the audit's folds, {lower_first(fact.model_class)} model {fact.subject[0]} has {fact.label} "
        f"{fact.score:.3f}.",
        "That is as good as the best model."
        if gap < NO_COST
        else f"That is {cost_label(gap, fact.epsilon)} behind the best model, which has {fact.best:.3f}.",
    )


@sentence.register
def _origin(fact: ModelOrigin) -> str:
    match fact.origin:
        case "reference":
            return f"It is the best model, as fitted in split {fact.split}."
        case "without":
            return f"We built it to test an extreme. It is the best model found without {listing(fact.columns)}."
        case "leaning":
            push = _PUSHES[fact.way].format(listing(fact.columns))
            return f"We built it to test an extreme, and pushed it {push}. Another model may go further."
    return f"It was trained in the ordinary way, on {f'{fact.rows:,} of' if fact.rows else 'all'} the training rows."


@sentence.register
def _model_reliance(fact: ModelReliance) -> str:
    heaviest, verb = listing(fact.heaviest, 8), "weighs" if len(fact.heaviest) == 1 else "weigh"
    return joined(
        f"Model {fact.model} gives {listing(fact.subject)} {percent(fact.estimate.value)} of its reliance.",
        "No feature gets more." if fact.is_leading else None,
        heaviest and f"{heaviest} {verb} most, being closest to the Borda vote.",
    )


@sentence.register
def _refit(fact: Refit) -> str:
    then = "" if fact.recorded is None else f", where the audit has {fact.recorded:.4f}"
    return (
        f"The model {fact.subject[0]} was not kept, so its recipe was fitted again with today's code. It now has "
        f"{fact.label} {fact.estimate.value:.4f} on the held-out rows of its split{then}."
    )
