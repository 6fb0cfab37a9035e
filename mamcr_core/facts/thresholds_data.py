"""The thresholds that decide what is said of a table's columns and of new rows. Each has its reason."""

from mamcr_core.facts.new_rows import CellKind

# New rows may be another mix of the same people: no tenth of a table can have more than ten times its odds of anything.
ODDS_IN_ANOTHER_MIX = 10
# A refusal stops the user's work, so it rests on the share's lower 99% bound.
CHANCE_OF_A_WRONG_REFUSAL = 0.01
# The shares beyond another mix at which odd cells are told, and refused. Cells that no model can read count soonest.
ODD_SHARES_TOLD_AND_REFUSED = {
    CellKind.UNREAD: (0.01, 0.25),
    CellKind.BLANK: (0.01, 0.25),
    CellKind.NEW_LABELS: (0.05, 0.25),
    CellKind.NEW_LABEL: (0.05, 0.1),
    CellKind.ZERO: (0.05, 0.25),
    CellKind.NEGATIVE: (0.25, 0.5),
    CellKind.WILD: (0.05, 0.25),
    CellKind.LARGE: (0.2, 0.5),
    CellKind.SMALL: (0.2, 0.5),
    CellKind.FRACTION: (0.2, 0.5),
    CellKind.AT_ODDS: (0.2, 0.25),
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

# So many rows do not agree with the target by chance.
ROWS_THAT_SHOW_A_LEAK = 10
# A leak may be wrong in these shares of the rows, as records have slips. Labels fit by chance more easily than a mark.
LEAK_WRONG_MARKS, LEAK_WRONG_LABELS = 0.03, 0.01
# With a rare class, those shares could be all of it, so the slips must also be this small a share of the smaller side.
LEAK_WRONG_OF_THE_FEWER = 0.2
# A column that alone explains this share of the target's variance is suspect. 0.85 is about 96% of even classes right.
NEAR_PERFECT_SHARE = {"binary": 0.85, "multiclass": 0.85, "regression": 0.93}
# Ranges of the target that explain less than this share of it cannot dominate the findings, so they stay.
SHARE_OF_LEAKING_RANGES = 0.5
# One value this many spans beyond the middle 98% of a column can blind a linear model to the others.
SPANS_TO_A_WILD_VALUE = 20
# Held-out rows flatter a model from this share of them with a copy or an entity among the training rows.
FLATTERING_SHARE_SEEN = 0.05
