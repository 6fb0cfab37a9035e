"""The thresholds that decide whether a statement is made, and which. Each has its reason."""

# Need and use

# "Nine in ten" good models make an agreement or a general use, so that a stray fit cannot undo one.
GENERAL_USE = 0.9
# Up to this share, a feature is used by few. It leaves a wide band for those that the models really dispute.
RARE_USE = 0.25
# With fewer good models, one of them would be more than the tenth that may dissent.
FEWEST_MEMBERS = 10
# A close call whose interval is narrower than this share of ε lies at ε itself, and is not short of rows.
NARROW_INTERVAL = 0.5
# A set of which one column is needed is named up to this size. A larger one tells a reader little.
LARGEST_NAMED_SET = 4
# So many columns may together take the place of one. More would be another model, not a stand-in.
MOST_IN_ONE_PLACE = 3

# Classes and rivals

# A class takes part in a disagreement with this many good models, so that three in four is more than three.
FEWEST_OF_A_CLASS = 5
# Two models that place less than this share of their reliance otherwise tell one story: explainers differ as much.
SAME_STORY = 0.1
# A reliance lies outside a range by more than this, since pages show whole percents.
RELIANCE_SHOWN = 0.005

# Effects. Sizes are shares of the typical curve's span.

# A curve is flat under this share of the widest curve and of the outcome's spread. Noise columns stay under it.
FLAT_CURVE = 0.15
# Standard errors that a curve must pass, unless its column surely helps. All good models share the luck of the rows.
LUCKY_CURVE = 2.5
# A curve that comes back so far has a turn. The steps of a booster are smaller.
SMALLEST_ARM = 0.1
# A part of a curve with this much of its span is never passed over: a tail, the blanks, or the gap between labels.
TELLING_PART = 0.25
# The outer rows on each side, which an effect is not quoted from unless they are telling and bear it out.
TAIL_ROWS = 0.025
# A label of a smaller share of the rows is rare: that is said, and its own rows must not contradict it.
RARE_LABEL = 0.05
# So many rows are a handful. Their mean outcome is too unsure to bear anything out.
A_HANDFUL = 10
# A sentence names at most so many places on a curve, or labels together. More cannot be followed by ear.
MOST_PLACES = 4
# Two curves point opposite ways below this cosine, which leaves out those that are merely of another shape.
OPPOSITE_CURVES = -0.5
# The weaker of two opposite curves has at least this share of the stronger. Less is no effect on that side.
WEAKER_SIDE = 0.2
