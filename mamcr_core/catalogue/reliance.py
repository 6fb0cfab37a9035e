"""How good the models are, what they need and what they rely on."""

from mamcr_core.catalogue.effects import what_it_does
from mamcr_core.catalogue.figures import NEED_WORDS, UNKNOWN, cost_words, good_models, outcome_words, share_words
from mamcr_core.catalogue.wording import joined, phrase, sentence
from mamcr_core.facts.reliance import (
    Abstention,
    BestScore,
    ClassConflict,
    ClassesOutside,
    GoodModels,
    HeldOut,
    Leaders,
    Need,
    Needs,
    NoisyEpsilon,
    NoSkill,
    Reliance,
    RivalLists,
    RivalReliance,
    StrongerClass,
    Threshold,
    Unconverged,
    Use,
    Withheld,
)
from mamcr_core.facts.thresholds import FEWEST_MEMBERS
from mamcr_core.text import capitalised, counted, listing, lower_first, percent, quoted

HEADING = "Conclusions"
NEED_TABLE = "Is each feature needed?"
COST_OF_ONE, COST_OF_ALL = "Cost to drop only it", "Cost to drop them all"
GROUP_TABLE = "Related features, judged together"
ABOUT_GROUPS = "Related features can stand in for each other. Where a group is needed, at least one of them is needed."


def use_heading(materiality: float) -> str:
    return f"Models that give it {percent(materiality)} or more"


def others_left_out(names: list[str]) -> str:
    return f"Not shown: {listing(names, 12)}. The CSV file has them all." if names else ""


def score_words(metric: str, label: str, score: float) -> tuple[str, str]:
    """Words what a model does, to follow "it", in full and in short."""
    share = f"{score:.0%}" if score >= 0.005 else "none"
    share = f"{min(score, 0.999):.1%}" if 0.99 < score < 1 else share
    return {
        "r2": (f"explains {share} of the variation", f"explains {share}"),
        "accuracy": (f"is right on {share} of the rows", f"is right on {share}"),
        "roc_auc": (f"ranks {share} of pairs rightly", f"ranks {share} rightly"),
        "skill": (f"saves {share} of the error of guessing", f"saves {share}"),
    }.get(metric, (f"has {label} {score:.3f}", f"has {score:.3f}"))


def score_and_guess(fact: BestScore) -> tuple[str, str]:
    """Words what the best model does, and what guessing does."""
    assert fact.estimate
    guess = {
        "r2": "Guessing the average explains none.",
        "accuracy": f"Always guessing the commonest outcome is right on {fact.guessing:.0%}." if fact.guessing else "",
        "roc_auc": "Of two rows with different outcomes, guessing orders half rightly.",
        "skill": "Guessing saves none.",
    }.get(fact.metric, f"Guessing has {fact.guessing or 0:.3g}.")
    best = score_words(fact.metric, fact.label, fact.estimate.value)[0]
    return f"On rows that it never saw, the best model {best}.", guess


def what_makes_it_good(fact: GoodModels) -> str:
    if fact.is_gain:
        return f"Each keeps at least {percent(1 - fact.epsilon)} of the best one's gain over guessing."
    return f"Each is within {percent(fact.epsilon)} of the best one's {fact.label}."


def how_held_out(fact: HeldOut) -> str:
    return joined(fact.how, fact.weight and f"Each row counts by its {quoted(fact.weight)}.")


@sentence.register
def _best_score(fact: BestScore) -> str:
    return joined(*score_and_guess(fact))


@sentence.register
def _no_skill(fact: NoSkill) -> str:
    return (
        "We found no model that surely beats guessing, so we say nothing of any column. "
        f"We searched {listing([lower_first(label) for label in fact.subject])} models."
    )


@sentence.register
def _stronger_class(fact: StrongerClass) -> str:
    return (
        "A boosted model does better than the classes that were searched. "
        "These findings describe weaker models, so add that class."
    )


@sentence.register
def _good_models(fact: GoodModels) -> str:
    classes = listing([lower_first(label) for label in fact.subject], len(fact.subject))
    return f"We sampled {counted(fact.models or 0, 'good model')} ({classes}). {what_makes_it_good(fact)}"


@sentence.register
def _threshold(fact: Threshold) -> str:
    assert fact.estimate
    familiar = " ({} {:.3f})".format(*fact.familiar) if fact.familiar else ""
    return (
        f"The best model has {fact.label} {fact.best:.3f}{familiar}, against {fact.guessing:.3g} for guessing. "
        f"At ε = {percent(fact.epsilon)}, a good model has {'at most' if fact.is_loss else 'at least'} "
        f"{fact.estimate.value:.3f}."
    )


@sentence.register
def _held_out(fact: HeldOut) -> str:
    return f"The models were judged on {fact.rows:,} rows that they never saw. {how_held_out(fact)}"


@sentence.register
def _need(fact: Need) -> str:
    cost, is_one = fact.estimate, len(fact.subject) == 1
    names = fact.subject[0] if is_one else f"At least one of {listing(fact.subject, 8)}"
    if cost is None:
        return f"No model without {listing(fact.subject, 8)} was searched for."
    price = f"Dropping {'only it' if is_one else 'them all'} costs {cost_words(cost)}."
    if cost.needed == "yes":
        return f"{names} is needed. {price}"
    if cost.needed == "no":
        return f"A good model does without {listing(fact.subject, 8)}. {price}"
    if cost.high <= cost.epsilon:
        return f"{names} may be needed. No model without {'it' if is_one else 'them'} beat guessing."
    settle = f"About {fact.rows_to_settle:,} rows would settle it." if fact.rows_to_settle else None
    why = "There are too few rows to be sure." if cost.lacks_rows else "That is too near ε to call."
    return joined(f"{names} may be needed.", price, why, settle)


@phrase.register
def _need_in_short(fact: Need) -> str:
    return NEED_WORDS[fact.needed]


@sentence.register
def _needs(fact: Needs) -> str:
    if not fact.is_tested:
        return "This audit did not test whether any column is needed."
    needed = f"Every good model that we found needs {listing(fact.subject)}."
    why = "but there are too few rows to be sure" if fact.lacks_rows else "but that is a close call"
    return joined(
        needed if fact.subject else f"No single column is {'surely ' if fact.close else ''}needed.",
        *(f"At least one of {listing(names)} is needed." for names in fact.one_of),
        f"{listing(fact.close)} may {'also ' if fact.subject else ''}be needed, {why}." if fact.close else None,
    )


@sentence.register
def _use(fact: Use) -> str:
    count = capitalised(good_models(fact.relying, fact.models or 0))
    verb, whose = ("gives", "its") if fact.relying <= 1 or fact.models == 1 else ("give", "their")
    return joined(
        f"{count} {verb} {listing(fact.subject, 8)} at least {percent(fact.materiality)} of {whose} reliance.",
        "Yet one shows no reliance on it at all." if fact.is_ignored_by_one else None,
    )


@phrase.register
def _use_in_short(fact: Use) -> str:
    return f"{fact.relying} of {fact.models}"


@sentence.register
def _reliance(fact: Reliance) -> str:
    assert fact.estimate
    usual, extremes = f"{fact.estimate.low:.0%} to {fact.estimate.high:.0%}", "{:.0%} to {:.0%}".format(*fact.extremes)
    return joined(
        f"The typical good model gives {listing(fact.subject)} {fact.estimate.value:.0%} of its reliance.",
        f"Over the good models that runs from {usual}.",
        f"Models that we built to test the extremes go from {extremes}." if extremes != usual else None,
    )


@phrase.register
def _reliance_in_short(fact: Reliance) -> str:
    return "{:.0%} ({:.0%} to {:.0%})".format(fact.estimate.value, *fact.extremes) if fact.estimate else UNKNOWN


@sentence.register
def _leaders(fact: Leaders) -> str:
    if not fact.subject:
        return (
            "No column stands out. Over a tenth of the good models give even the leading one less than "
            f"{percent(fact.materiality)} of their reliance."
        )
    return joined(
        f"The typical good model relies most on {listing(fact.subject)}.",
        *map(what_it_does, fact.effects),
        f"At least nine good models in ten agree on {'each of these' if len(fact.effects) > 1 else 'that'}."
        if fact.effects
        else None,
    )


@sentence.register
def _classes_outside(fact: ClassesOutside) -> str:
    return f"We found no good {listing([lower_first(label) for label in fact.subject], 8, 'or')} model."


@sentence.register
def _class_conflict(fact: ClassConflict) -> str:
    most, few = (listing([lower_first(label) for label in side]) for side in (fact.relied_on_by, fact.ignored_by))
    return f"The kinds of model disagree on {fact.subject[0]}. Most {most} models lean on it, and few {few} models do."


@sentence.register
def _withheld(fact: Withheld) -> str:
    match fact.reason:
        case "no skill":
            return "We found no model that surely beats guessing."
        case "running":
            return "The audit is still running."
        case "unexplained":
            why = [f"{label} applies to {only} only" if only else f"{label} failed" for label, only in fact.explainers]
            return f"Nothing was explained: {listing(why)}."
    return (
        f"There are too few good models to say what they rely on: {fact.models}, where it takes {FEWEST_MEMBERS}. "
        "Widen ε, or sample more models."
    )


@sentence.register
def _abstention(fact: Abstention) -> str:
    (label,) = fact.subject
    if fact.error:
        return f"{label} failed on {counted(fact.count, 'model')}, and has no vote on them: {fact.error}"
    why = f"It applies to {fact.only_for} only." if fact.only_for else "It found no feature that helps them."
    return f"{label} has no vote on {good_models(fact.count, fact.models or 0)}. {why}"


@sentence.register
def _unconverged(fact: Unconverged) -> str:
    return f"{counted(fact.models or 0, 'linear fit')} stopped short of the optimum, so some costs may be too high."


@sentence.register
def _noisy_epsilon(fact: NoisyEpsilon) -> str:
    assert fact.estimate
    return (
        f"Luck has a large part in which models count as good. One model's score moves by about "
        f"{percent(fact.estimate.value)} with other rows, and ε is only {percent(fact.epsilon)}."
    )


def rival_titles(own_place: int | None) -> list[str]:
    return ["Your model" if place == own_place else f"Model {letter}" for place, letter in enumerate("AB")]


@sentence.register
def _rival_reliance(fact: RivalReliance) -> str:
    if fact.estimate is None:
        return "We have no measure of what your model relies on."
    if fact.leanings:
        return joined(
            *(
                f"{title} leans on {column}: {own:.0%} of its reliance, against {other:.0%}."
                for title, (column, own, other) in zip(rival_titles(fact.own_place), fact.leanings, strict=True)
            )
        )
    alike = f"place {share_words(fact.estimate.value)} of their reliance alike."
    if not fact.differ_most:
        return f"These two {alike}"
    who = "The good models" if fact.own_place is None else "Your model and the good ones"
    return f"{who} tell the same story. Even the two that differ most {alike}"


@sentence.register
def _rival_lists(fact: RivalLists) -> str:
    assert fact.estimate
    side = "highest" if fact.picks_highest else "lowest"
    return (
        f"The two rivals decide differently on {fact.estimate.value:,.0f} of {counted(fact.rows or 0, 'row')}. "
        f"Each picks those that it ranks {side} for {outcome_words(fact.outcome)}."
    )
