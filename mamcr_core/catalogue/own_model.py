"""Where the user's own model stands among the good ones, and how it was read."""

from collections.abc import Iterable, Mapping, Sequence

from mamcr_core.catalogue.figures import NO_COST, condition_label, level_words, outcome_words, term_words
from mamcr_core.catalogue.one_row import prediction_label
from mamcr_core.catalogue.wording import joined, phrase, sentence
from mamcr_core.facts.fact import Estimate, Status
from mamcr_core.facts.own_model import (
    BandCalibration,
    CurveDeparture,
    Drift,
    Miscalibration,
    MostReversed,
    OwnNote,
    OwnReliance,
    OwnScores,
    OwnStanding,
    PlaceInRange,
    Rank,
    RelianceOutside,
    ReversedDecisions,
    TrainingFall,
)
from mamcr_core.text import amount, counted, listing, number_label, percent, percent_beside, quoted, quoted_listing

HEADING, MENU_TITLE = "Your own model", "Your model"
TITLE = "Your model", "Is the model that you use one of the good ones, and does it rely on what they rely on?"
PLACING = "Scoring and explaining your model"
BOTH_MODELS = "Your model", "Our best"
TOO_FEW_IN_A_HALF = "One half of the rows has too few of some class to compare the two halves."
ON_OTHER_ROWS = "Yours is measured on your held-out rows, and ours on the table's, which alone can move a figure."
PLACE_TABLE = "Where does its reliance lie in each range?"
TYPICAL_RELIANCE = "Sampled good models"
REVERSAL_TABLE = "Whose decisions would another good model reverse?"
REVERSED, BY_CHANCE = "Reversed by a typical good model", "Among many small parts, some stand out by chance."
# These are also the values of `place` in own_model.csv.
PLACE_WORDS: dict[PlaceInRange, str] = {
    "unknown": "unknown",
    "far below": "below the range",
    "below": "below the sampled range",
    "inside": "inside the sampled range",
    "above": "above the sampled range",
    "far above": "above the range",
}

# Bringing a model
DROP_MODEL = "Your model: skops, ONNX, LightGBM, XGBoost or CatBoost, or a scorecard or coefficients as CSV"
HOW_TO_SAVE = (
    "Save it with `skops.io.dump(model, 'model.skops')` or `booster.save_model(...)`. "
    "Pickle and joblib files are never opened, since they can run code."
)
DROP_ROWS, CANNOT_JUDGE = "Its held-out rows, with the table's columns and target", "No model can be judged"
PICK_SCORES = "Or a column of the table that holds its scores"
NO_MODEL = "This audit was saved without a model of yours. Run its table again to add one."
CHALLENGERS_ALONE = "Show the challengers without a model"
LINKS = {"protected": "Groups and alternatives", "effects": "Curves", "one_row": "Its list, and single rows"}

# The cures that several refusals end with
GIVE_SCORES = "Give a column of its scores instead (--scores)."
GIVE_A_PIPELINE = (
    "Give it as a pipeline that starts from the table's own columns, in Python or in a skops file. Or give a Python "
    "function, or a column of its scores (--scores)."
)

# Notes on how it was read, which an audit saves as text
NO_PROBABILITIES = "It gives no probabilities, so each decision stands for its outcomes in the training rows."
NO_CHANCES = "Its outputs are not probabilities, so one logistic curve on the training rows turned them into chances."
NO_REFIT = "It is not fitted again here, so LOFO has no vote on it."
NO_OFFSET = f"No offset, such as an exposure, is applied to it. Was it fitted with one? {GIVE_SCORES}"


def what_to_bring(table: str) -> str:
    return (
        f"Bring a model that was fitted on rows of {table}, and rows that it never saw. "
        "Those rows then judge it beside challengers that never saw them either."
    )


def scores_name(column: str) -> str:
    return f"the scores in {quoted(column)}"


def scores_fall(positive: str) -> str:
    return f"Its scores are higher where the outcome is not “{positive}”, and were read that way round."


def scores_are_no_chances(positive: str) -> str:
    return f"Its scores are not probabilities, so one logistic curve turned them into the chance of “{positive}”."


def coded_classes(labels: Mapping[int, str]) -> str:
    return f"Its classes are coded. We read {listing([f'{code} as “{label}”' for code, label in labels.items()], 12)}."


def columns_by_order(columns: Sequence[str]) -> str:
    return f"It has no names for its columns, so it gets them in the table's order: {listing(columns, 12)}."


def unseen_dummies(names: Iterable[str]) -> str:
    return f"No row has the label of its {quoted_listing(names)}, so each such dummy is 0."


def unknown_cells(counts: Mapping[str, int]) -> str:
    cells = [f"{counted(count, 'cell')} of {quoted(column)}" for column, count in counts.items()]
    return f"Its encoders do not know the values of some held-out cells: {listing(cells)}."


def markers_as_numbers(markers: Iterable[float]) -> str:
    return (
        f"It gets {listing(list(map(number_label, markers)))} as a number, since a booster does not say what was a "
        f"blank to it. Was it fitted with `missing`? {GIVE_SCORES}"
    )


def all_rounds_used(rounds: int, chosen: int) -> str:
    return (
        f"All its {rounds} rounds are used, as by a bare booster, though early stopping chose {chosen}. "
        f"To use only those, save booster[:{chosen}]."
    )


def explainer_failed(explainer: str, cause: str) -> str:
    return f"{explainer} failed on it and has no vote ({cause})."


def other_version(saved_with: str, here: str) -> str:
    return f"It was saved with scikit-learn {saved_with}, and is run here with {here}."


def version_cure(saved_with: str, *, can_install: bool) -> str:
    if can_install:
        return f"To run it with its own: pip install scikit-learn=={saved_with}"
    return "That one is too old to install here, so fit it again with this one."


@sentence.register
def _own_standing(fact: OwnStanding) -> str:
    return joined(*verdict_and_grounds(fact))


def verdict_and_grounds(fact: OwnStanding) -> tuple[str, str]:
    """Words where the model stands in one sentence, and then what that rests on."""
    gap, rows = fact.estimate, counted(fact.rows, "row") if fact.rows else "these rows"

    def side(share: float) -> str:
        size = percent_beside(abs(share), gap.epsilon)
        return "level" if abs(share) < NO_COST else f"{size} {'behind' if share > 0 else 'ahead'}"

    verdicts: dict[Rank, str] = {
        "ahead": "Your model is better than our best.",
        "level": f"Your model is as good as our best, as far as {rows} can tell.",
        "good": "Your model is one of the good ones, though our best does better.",
        "close": f"Your model falls short of the good ones, but on {rows} that could be luck.",
        "outside": "Your model is not one of the good ones.",
        "guessing": f"On {rows} that it never saw, your model scores no better than guessing.",
        "alone": "Your model beats guessing, and none of ours surely does.",
    }
    measured = (
        f"As a share of {fact.whole}, it is {side(gap.value)}. "
        f"Allowing for luck, it could be anywhere from {side(gap.low)} to {side(gap.high)}."
    )
    return verdicts[fact.rank], joined(
        None if fact.rank in ("guessing", "alone") else measured,
        "Check that it never saw the held-out rows. If it did not, our findings describe weaker models, "
        "so add a class like it."
        if fact.is_far_ahead
        else None,
    )


@sentence.register
def _own_scores(fact: OwnScores) -> str:
    # Skill is our own word, and other sentences give it as a gap.
    known = [score for score in (*fact.scores[1:], fact.scores[0]) if score[0] != "skill"]
    (label, its, ours), *others = known or fact.scores
    return joined(
        f"Your model ({fact.subject[0]}) has {label} {amount(its, 4)}, against {amount(ours, 4)} for our best on the "
        f"same {counted(fact.rows, 'row') if fact.rows else 'rows'}.",
        *(f"Its {label} is {amount(its, 4)}, against {amount(ours, 4)}." for label, its, ours in others),
    )


@sentence.register
def _curve_departure(fact: CurveDeparture) -> str:
    name, values = (
        term_words(fact.subject[0], fact.part),
        [it if fact.is_number else f"“{it}”" for it, *_ in fact.places],
    )

    def levels(side: int) -> str:
        found = [both[side] for _, *both in fact.places]
        if fact.outcome.is_chance:
            return listing([percent(round(it, 2 if fact.estimate.value > 0.02 else 3)) for it in found])
        return listing([level_words(fact.outcome, it, 4 * fact.estimate.value) for it in found])

    return (
        f"No good model follows {name} as yours does. Where it is {listing(values)}, yours puts "
        f"{outcome_words(fact.outcome)} at {levels(0)}. A typical good model has {levels(1)}."
    )


@sentence.register
def _band_calibration(fact: BandCalibration) -> str:
    which = {1: "lowest", fact.bands: "highest"}.get(fact.band)
    band = f"the {which} of {fact.bands} bands" if which else f"band {fact.band} of {fact.bands}"
    predicted, observed = (prediction_label(fact.outcome, each) for each in (fact.predicted, fact.observed))
    figures = f"your model puts {outcome_words(fact.outcome)} at {predicted}, and it really is {observed}"
    if fact.status == Status.FOUND:
        return f"In {band} ({counted(fact.rows or 0, 'row')}), {figures}. That is unlikely to be chance."
    return f"We found no band that is clearly off. In the furthest, {figures}."


def familiar_score(*, has_classes: bool) -> str:
    return "AUC" if has_classes else "typical error"


def score_cell(score: float, *, has_classes: bool) -> str:
    return f"{score:.3f}" if has_classes else amount(score)


def _fall_words(fact: TrainingFall | Drift, first: str, second: str) -> str:
    fall, name = fact.fall, familiar_score(has_classes=fact.has_classes)
    before, after, *ours = (
        score_cell(it, has_classes=fact.has_classes) for it in (fall.first, fall.second, *fall.ours)
    )
    return joined(
        f"Your model's {name} is {before} {first}, and {after} {second}.",
        "That may be chance." if fall.loss.low <= 0 < fall.loss.value else None,
        f"Our best goes from {ours[0]} to {ours[1]}.",
    )


@sentence.register
def _training_fall(fact: TrainingFall) -> str:
    return _fall_words(fact, "on its training rows", "on the held-out ones")


@sentence.register
def _drift(fact: Drift) -> str:
    return _fall_words(fact, f"in the earlier half of the held-out rows by {fact.subject[0]}", "in the later half")


def range_cell(reliance: Estimate) -> str:
    return f"{reliance.value:.0%} ({reliance.low:.0%} to {reliance.high:.0%})"


def time_chart(column: str) -> str:
    return f"Does its error change with {column}?"


def period_table(column: str) -> str:
    return f"How does it do in each period of {column}?"


@sentence.register
def _miscalibration(fact: Miscalibration) -> str:
    ranks = "as well as a good model" if fact.would_be_good else "better than its score suggests"
    intercepts = "an intercept for each class" if fact.has_many_classes else "one intercept"
    left = "nothing" if fact.estimate.value < NO_COST else percent_beside(fact.estimate.value, fact.epsilon)
    return (
        f"Your model ranks rows {ranks}, but is badly calibrated. "
        f"With one slope and {intercepts} fitted to its predictions, it would give up {left}."
    )


@sentence.register
def _own_reliance(fact: OwnReliance) -> str:
    if fact.estimate is None:
        return f"We have no measure of how much your model relies on {fact.subject[0]}."
    beside: dict[PlaceInRange, str] = {
        "far below": "That is less than any good model, even those that we built to test the extremes.",
        "below": "That is less than any good model.",
        "inside": "That is within the range of the good models.",
        "above": "That is more than any good model.",
        "far above": "That is more than any good model, even those that we built to test the extremes.",
    }
    share = f"Your model gives {fact.subject[0]} {fact.estimate.value:.0%} of its reliance."
    return joined(share, beside.get(fact.place))


@phrase.register
def _own_reliance_in_short(fact: OwnReliance) -> str:
    return PLACE_WORDS[fact.place]


@sentence.register
def _reliance_outside(fact: RelianceOutside) -> str:
    models = "the one good model" if fact.models == 1 else f"any of the {fact.models} good models"
    theirs, nearest = fact.first
    return (
        f"Your model relies {'more' if fact.is_more else 'less'} on {listing(fact.subject)} than {models}. "
        f"It gives {fact.subject[0]} {percent(theirs)} of its reliance, against "
        f"{'at most' if fact.is_more else 'at least'} {percent(nearest)}."
    )


def segment_words(fact: ReversedDecisions) -> str:
    """Words the rows that some reversals are of, to follow "where"."""
    if fact.segment is None:
        return "All rows"
    return f"{fact.subject[0]} is {fact.segment if isinstance(fact.segment, str) else condition_label(fact.segment)}"


@sentence.register
def _reversed_decisions(fact: ReversedDecisions) -> str:
    share, low, high = map(percent, (fact.estimate.value, fact.estimate.low, fact.estimate.high))
    start = "A" if fact.segment is None else f"Where {segment_words(fact)}, a"
    return joined(
        f"{start} typical good model would reverse {share} of your model's decisions.",
        f"From one good model to another, that runs from {low} to {high}." if low != high else None,
        None if fact.rate is None else f"Each selects {percent(fact.rate)} of the rows.",
    )


@phrase.register
def _reversed_in_short(fact: ReversedDecisions) -> str:
    return percent(fact.estimate.value)


@sentence.register
def _most_reversed(fact: MostReversed) -> str:
    places = [f"where {segment_words(each)} ({each.estimate.value:.0%})" for each in fact.segments]
    return f"Its decisions would be reversed most often {listing(places)}."


@sentence.register
def _own_note(fact: OwnNote) -> str:
    return fact.text
