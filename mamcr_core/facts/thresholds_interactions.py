"""The thresholds behind intervals, pairs, segments and weak spots. Each has its reason."""

# The chance that any of one answer's intervals misses. Readers take an interval to be the usual 95%.
INTERVAL_MISSES = 0.05
