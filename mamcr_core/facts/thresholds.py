"""The thresholds that decide whether a statement is made, and which. Each has its reason."""

# The table's columns

# So many rows do not agree with the target by chance.
ROWS_THAT_SHOW_A_LEAK = 10
# A leak may be wrong in these shares of the rows, as records have slips. Labels fit by chance more easily than a mark.
LEAK_WRONG_MARKS, LEAK_WRONG_LABELS = 0.03, 0.01
# With a rare class, those shares could be all of it, so the slips must also be this small a share of the smaller side.
LEAK_WRONG_OF_THE_FEWER = 0.2
# Ranges of the target that explain less than this share of it cannot dominate the findings, so they stay.
SHARE_OF_LEAKING_RANGES = 0.5
# One value this many spans beyond the middle 98% of a column can blind a linear model to the others.
SPANS_TO_A_WILD_VALUE = 20
# Held-out rows flatter a model from this share of them with a copy or an entity among the training rows.
FLATTERING_SHARE_SEEN = 0.05

# Probes

# A harder split is fitted where the errors speak for it by so many standard errors. Many columns and lags are tried.
ERRORS_OF_A_LEAD = 4
# An entity or a clump holds at most this share of the rows, or it would be a fold of its own.
LARGEST_UNIT = 0.2
# So many labels are tried, the strongest first. A third mostly repeats one of those.
LABELS_TRIED = 2
# Words that each name so many rows are taken for kinds, which new rows share. Fewer mean that new ones keep coming.
ROWS_OF_A_KIND = 30
# A near-copy is within half the distance to a row's fifteenth neighbour. Chance does that only with few columns.
NEAR_COPY_DISTANCE, ORDINARY_NEIGHBOUR = 0.5, 15
# The order is tried in so many stretches: enough for an interval, and long enough to outlast most streaks.
STRETCHES = 25
# Rows are sorted by the target where this share of its steps go one way. It allows for a few sorted blocks.
SORTED_STEPS = 0.9
# A model that explains this share of the target's variance is nearly perfect. 0.85 is about 96% of even classes right.
NEAR_PERFECT_SHARE = {"binary": 0.85, "multiclass": 0.85, "regression": 0.93}
# Several numbers must explain this share of a quantity to be suspect, since honest measurements often come close.
FORMULA_SHARE = 0.995
# So many columns are a few, which a reader can check one by one.
MOST_GIVING_AWAY = 5

# The one rule, and the searches whose results it judges

# The ε that an audit opens at. Work is spent where it could change an answer here, whatever ε is then chosen.
USUAL_EPSILON = 0.05
# Most people move ε between these two. In a long table, a feature whose cost may lie there is judged on every row.
LOWEST_USUAL_EPSILON, HIGHEST_USUAL_EPSILON = 0.01, 0.1
# The chance that a cost's lower bound is too high, which would call a feature needed by luck.
CHANCE_BELOW = 0.05
# The chance that its upper bound is too low. It is smaller, since a search needs only one lucky fit to pass that.
CHANCE_ABOVE = 0.01
# With unlimited rows a cost would grow by 1 to 2.4 times its last doubling's growth, as errors fall with n or its root.
GROWTH_TO_COME = 1.25
# A cost this many standard errors from ε is judged on no further rows. So wide a margin keeps the two chances above.
ERRORS_TO_STOP = 4
# The chance that a model with no skill is said to beat guessing: three standard errors, since every answer rests on it.
CHANCE_OF_FALSE_SKILL = 0.00135
# Features are grouped from this mean association on, where each explains about half of the other's variance.
GROUP_ASSOCIATION = 0.7
# A number is a function of another if under this share of its ranks' variance is left, which allows for rounding.
UNEXPLAINED_IN_A_FUNCTION = 0.005
# Streaks decide the split only if this many rows tell no more than one. Weaker ones hardly flatter a random split.
LEAST_STREAK_MEMORY = 1.5

# Need and use

# "Nine in ten" good models make an agreement or a general use, so that a stray fit cannot undo one.
GENERAL_USE = 0.9
# Up to this share, a feature is used by few. It leaves a wide band for those that the models really dispute.
RARE_USE = 0.25
# With fewer good models, one of them would be more than the tenth that may dissent.
FEWEST_MEMBERS = 10
# A close call whose interval is narrower than this share of ε lies at ε itself, and is not short of rows.
NARROW_INTERVAL = 0.5
# A set of which one column is needed is named up to this size. A larger one tells a reader little.
LARGEST_NAMED_SET = 4
# So many columns may together take the place of one. More would be another model, not a stand-in.
MOST_IN_ONE_PLACE = 3

# Topics

# Sets are joined while their smooths correlate so much on average. Unrelated columns of a real table stay under it.
TOPIC_CORRELATION = 0.4
# A topic with over this share of all that the columns tell by themselves says little, so it is parted if it can be.
BROAD_TOPIC = 0.5
# It can be where its halves are under this share as alike as the columns within them. One even block comes near 1.
LOOSE_HALVES = 0.8
# A column that tells under this share of what the best one does by itself, and surely adds nothing, is of the rest.
IDLE_TOPIC = 0.05
# So many of the most telling topics are fitted alone, and so many of the dearest. The first screen shows fewer.
LEADING_TOPICS = 10

# Classes and rivals

# A class takes part in a disagreement with this many good models, so that three in four is more than three.
FEWEST_OF_A_CLASS = 5
# Two models that place less than this share of their reliance otherwise tell one story: explainers differ as much.
SAME_STORY = 0.1
# Models that lack a near-copy are the rivals where they differ so many times as much as any two ordinary ones.
WITNESSES_AS_RIVALS = 1.5
# A reliance lies outside a range by more than this, since pages show whole percents.
RELIANCE_SHOWN = 0.005

# Effects. Sizes are shares of the typical curve's span.

# A curve is flat under this share of the widest curve and of the outcome's spread. Noise columns stay under it.
FLAT_CURVE = 0.15
# Standard errors that a curve must pass, unless its column surely helps. All good models share the luck of the rows.
LUCKY_CURVE = 2.5
# A curve that comes back so far has a turn. The steps of a booster are smaller.
SMALLEST_ARM = 0.1
# A part of a curve with this much of its span is never passed over: a tail, the blanks, or the gap between labels.
TELLING_PART = 0.25
# The outer rows on each side, which an effect is not quoted from unless they are telling and bear it out.
TAIL_ROWS = 0.025
# A label of a smaller share of the rows is rare: that is said, and its own rows must not contradict it.
RARE_LABEL = 0.05
# So many rows are a handful. Their mean outcome is too unsure to bear anything out.
A_HANDFUL = 10
# A sentence names at most so many places on a curve, or labels together. More cannot be followed by ear.
MOST_PLACES = 4
# Two curves point opposite ways below this cosine, which leaves out those that are merely of another shape.
OPPOSITE_CURVES = -0.5
# The weaker of two opposite curves has at least this share of the stronger. Less is no effect on that side.
WEAKER_SIDE = 0.2

# Agreement between explainers

# An explainer "usually" puts a feature in the top half when it does so for more than this share of the good models.
USUALLY_TOP_HALF = 0.5
# Use rests on an explainer if leaving it out moves this share of the good models. A few always lie at the threshold.
USE_MOVED_BY_AN_EXPLAINER = 0.25

# Intervals and tests

# The chance that any of one answer's intervals misses. Readers take an interval to be the usual 95%.
INTERVAL_MISSES = 0.05
# The chance that one search reports anything by luck. An audit makes several, and few of them find something real.
FALSE_ALARM = 0.01

# Pairs

# So many features are screened. The work grows with the square of their number.
FEATURES_SCREENED = 200
# So many pairs are priced, since each takes several new fits.
PAIRS_PRICED = 6
# Two terms whose smooth functions overlap by this share can take each other's place in a pair.
SAME_WAVES = 0.7
# A model with interactions is mentioned where it beats the best by this share of ε. Less changes no verdict much.
TELLING_LEAD = 0.5
# The share of the rows on the smaller side of a cut. A curve on fewer is mostly the model's guess.
SMALLEST_SIDE = 0.05
# Where a number may be cut: at its tenths, and once more in each tail, where weak spots often lie.
CUT_QUANTILES = [0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95]

# Segments

# A split has at most so many named segments, since each is a column of a table.
MOST_SEGMENTS = 12
# A date is split by the longest periods of which it has so many. Two cannot tell a trend from a step.
FEWEST_PERIODS = 3
# A segment is compared from so many rows and units on. Fewer cannot show how far a curve of five waves errs.
FEWEST_ROWS_COMPARED, FEWEST_UNITS_COMPARED = 30, 2.5
# Under so many rows, a segment's figures are marked as uncertain, and it gets no chart.
SMALL_SEGMENT = 100
# A difference is named from this share of ε. A feature that is worth ε in half the rows, and else nothing, gains it.
TELLING_DIFFERENCE = 0.25
# An effect is weaker than another under this share of its size. Above it, the two differ mainly in shape.
WEAKER_EFFECT = 0.8
# A split names so many features, and so many splits are suggested. Further ones mostly repeat the first.
MOST_DIFFERENCES, MOST_SUGGESTED = 4, 2

# Weak spots

# So many spots are tried. Each further one widens the intervals of all.
SPOTS_TRIED = 3
# A spot has so many rows in each half of the held-out rows, since a mean of fewer losses is far from normal.
FEWEST_IN_A_SPOT = 20
# A spot holds between these shares of the rows. A smaller one is an anecdote, and a larger one is the rule.
SMALLEST_SPOT, LARGEST_SPOT = 0.01, 0.55
# A second condition must make a spot stand out so many times as much, or it is only luck that narrows it.
WORTH_A_CONDITION = 1.1
# A spot's loss is higher by at least this share. Less would change no decision.
CLEARLY_WORSE = 0.1
# Losses are capped at this quantile in the search, so that a few wild rows cannot make a spot.
WILD_LOSS = 0.995

# Groups

# A number with more values than this is cut into bands. So few can each be read as a group.
FEW_NUMBERS = 8
# So many of a column's commonest values are groups, and the rest are pooled. Each further one widens every interval.
MOST_GROUPS_OF_A_COLUMN = 30
# Rows that make a combination of two attributes a group. The rate of fewer is uncertain by 20 points or so.
FEWEST_IN_A_COMBINATION = 30
# Under so many rows a group is small. That is said, and only a sure change of its rate counts as harm.
SMALL_GROUP = 50
# From so many rows a group's rate is steady, so it judges the alternatives whether or not it differs today.
LARGE_GROUP = 100
# So many columns are named as stand-ins for one group. The first few carry nearly all of it.
MOST_STAND_INS = 10

# Alternatives. A ratio here is the lower rate over the higher.

# An alternative is named when it gains this much in ratio. Refitting the same model moves it by about as much.
RATIO_WORTH_NAMING = 0.02
# It harms a group whose ratio it lowers by more than this, which a reader would see in the two rates.
RATIO_CLEARLY_WORSE = 0.05
# Two ratios this close print alike, so the model that gives up less is named.
RATIO_AS_EVEN = 0.005

# Rule lists

# A rule is singled out for its lift from this support. Narrower ones have the highest lifts by luck.
BROAD_SUPPORT = 0.05

# The list and one row

# Where more of the true cases than this tie at the edge of a quantity's list, it is unclear which rows they are.
MOST_TIED_CASES = 0.1
# A list that misses its share by more than this part of it would look like a mistake, so the ties are pointed out.
ODD_LIST_LENGTH = 0.2
# A suggested change has at most so many steps. More would describe another person, not a change.
MOST_STEPS_OF_A_CHANGE = 3
# A change that turns this share of the models is preferred, so that nine in ten also holds of models not asked.
SAFELY_TURNED = 0.97

# The user's model

# It is badly calibrated where one slope and intercept close more than this share of its gap: the greater part.
GAP_FROM_CALIBRATION = 0.5
# Reversals are given for segments of at least so many rows. In a smaller one, each row is over three points.
FEWEST_ROWS_FOR_REVERSALS = 30
# Calibration is read in bands of about so many rows, since the rate of fewer is uncertain by over 12 points.
ROWS_A_BAND = 60
# There are at most so many, as validators expect deciles.
MOST_BANDS = 10
# A band is off where it surely misses, and by this share of the outcome's spread. A long table shows any miss.
TELLING_MISS = 0.1
# So many of its curves are named. The chart of each further one shows the same.
MOST_DEPARTURES = 3

# New rows

# New rows may be another mix of the same people: no tenth of a table can have more than ten times its odds of anything.
ODDS_IN_ANOTHER_MIX = 10
# A refusal stops the user's work, so it rests on the share's lower 99% bound.
CHANCE_OF_A_WRONG_REFUSAL = 0.01
# The shares beyond another mix at which odd cells are told, and refused. Cells that no model can read count soonest.
ODD_SHARES_TOLD_AND_REFUSED = {
    "unread": (0.01, 0.25),
    "blank": (0.01, 0.25),
    "new labels": (0.05, 0.25),
    "new label": (0.05, 0.1),
    "zero": (0.05, 0.25),
    "negative": (0.25, 0.5),
    "wild": (0.05, 0.25),
    "large": (0.2, 0.5),
    "small": (0.2, 0.5),
    "fraction": (0.2, 0.5),
    "at odds": (0.2, 0.25),
}
# A column's usual sizes lie between these quantiles, which a few slips cannot move.
USUAL_SIZE_QUANTILES = [0.02, 0.98]
# A later year or a dearer price stays within this factor of the usual sizes, and hardly any other unit does.
FACTOR_OF_ANOTHER_SIZE = 1.25
# This many times the largest usual size is too far for a long tail to explain in more than a few rows.
FACTOR_OF_A_WILD_SIZE = 5
# Zeros, signs and fractions tell something only where the table has them in less than this share of its rows.
RARE_KIND_OF_CELL = 0.1
# Two correlated columns are at odds in a row where their ranks lie further apart than in this share of the table.
ROWS_NEAR_THEIR_PARTNER = 0.99
# Nobody reads a longer list of warnings, so the rest are only counted.
MOST_COLUMNS_TOLD = 10
