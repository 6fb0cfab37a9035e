"""The thresholds that decide whether a statement is made, and which. Each has its reason."""

# A model agrees, or a feature is used by most, from this share of the good models. One stray fit in ten is usual.
GENERAL_USE = 0.9
