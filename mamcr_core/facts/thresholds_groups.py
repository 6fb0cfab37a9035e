"""The thresholds that decide what is said of groups and of rule lists. Each has its reason."""

# Groups

# A number with more values than this is cut into bands. So few can each be read as a group.
FEW_NUMBERS = 8
# So many of a column's commonest values are groups, and the rest are pooled. Each further one widens every interval.
MOST_GROUPS_OF_A_COLUMN = 30
# Rows that make a combination of two attributes a group. The rate of fewer is uncertain by 20 points or so.
FEWEST_IN_A_COMBINATION = 30
