"""The thresholds that decide what is said of the list, of one row and of the user's model. Each has its reason."""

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
