from support.example_facts.effects import LEAVING

from mamcr_core.facts.condition import Condition
from mamcr_core.facts.fact import Estimate, Outcome, Status
from mamcr_core.facts.weak_spots import Misses, NoWeakSpot, WeakSpot

OLD, SHOP = Condition("age", above=60), Condition("shop", values=(1,), labels=("Leeds",))
PRICE = Misses(Outcome("price"), Estimate(-8200, -12_000, -4400), (31_000, 14_000), (0.22, 0.08))


def spot(*where, **more):
    return WeakSpot(
        subject=tuple(each.column for each in where), estimate=Estimate(2.5, 2.1, 2.8), rows=192, where=where, **more
    )


EXAMPLES = [
    spot(OLD, SHOP, misses=PRICE),
    spot(OLD, misses=Misses(Outcome("profit"), Estimate(0.1, -0.3, 0.5), (2.4, 0.8))),
    spot(SHOP, misses=Misses(LEAVING, Estimate(0.12, 0.06, 0.18)), to_the_best=1.6),
    spot(OLD),
    NoWeakSpot(status=Status.NOT_FOUND, has_classes=True),
    NoWeakSpot(status=Status.NOT_FOUND, has_classes=False),
]
