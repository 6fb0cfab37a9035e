"""The thresholds of the one rule, and of the searches whose results it judges. Each has its reason."""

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
# Errors run in streaks if their autocorrelation exceeds this many standard errors. Several lags and times are tried.
ERRORS_OF_A_STREAK = 4
# Streaks decide the split only if this many rows tell no more than one. Weaker ones hardly flatter a random split.
LEAST_STREAK_MEMORY = 1.5
