"""What a run is doing, in the stages that every question rests on."""

CHALLENGING = "Trying a boosted challenger"
PRICING_FEATURES = "Fitting again without each feature"
SEARCHING_SETS = "Searching for the columns that are enough"
SEARCHING_FURTHER = "Searching for other sets of columns"
EXPLAINING_THE_BEST = "Explaining the best model"
EXPLAINING_WITNESSES = "Explaining the models that do without a feature"
SEARCHING_ENDS = "Searching for the ends of the ranges"
