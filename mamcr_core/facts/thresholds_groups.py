"""The thresholds that decide what is said of groups and of rule lists. Each has its reason."""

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
