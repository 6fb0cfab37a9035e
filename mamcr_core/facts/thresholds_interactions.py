"""The thresholds behind intervals, pairs, segments and weak spots. Each has its reason."""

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
