"""The thresholds that decide what is said of agreement, stability and change. Each has its reason."""

# An explainer "usually" puts a feature in the top half when it does so for more than this share of the good models.
USUALLY_TOP_HALF = 0.5
# Use rests on an explainer if leaving it out moves this share of the good models. A few always lie at the threshold.
USE_MOVED_BY_AN_EXPLAINER = 0.25
