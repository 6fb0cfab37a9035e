from mamcr_core.facts.dispersion import RangeAt, WidestRange
from mamcr_core.facts.fact import Estimate, Status

WIDE, NARROW = RangeAt(0.1, 0.04, 0.52), RangeAt(0, 0.2, 0.27)
EXAMPLES = [
    WidestRange(subject=("contract",), estimate=Estimate.exactly(0.48), end=WIDE),
    WidestRange(subject=("contract",), estimate=Estimate.exactly(0.41), end=WIDE, start=NARROW),
    WidestRange(subject=("contract",), estimate=Estimate.exactly(0.48), end=WIDE, start=RangeAt(0, 0.2, 0.2)),
    WidestRange(status=Status.NOT_FOUND, estimate=Estimate.exactly(0), end=RangeAt(0.1, 0.2, 0.27), start=NARROW),
]
