"""Reads an audit's facts, asks its models for predictions, and works each figure out again.

It shares no code with the product's curves or counts.

python benchmarks/claim_checker.py [SAMPLE | FILE=TARGET ...]
"""

import sys
import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from claims.asked import Asked, checks

from mamcr_core import InputWarning, audit
from mamcr_core.catalogue.wording import sentence
from mamcr_core.facts.fact import Fact
from mamcr_core.questions.registry import facts_of


@dataclass
class Tally:
    checked: Counter[str] = field(default_factory=Counter)  # facts, by kind
    false: list[str] = field(default_factory=list)


class Checker(Asked):
    def check(self, facts: Iterable[Fact] | None = None) -> Tally:
        """Checks the given facts, or else all of the audit's that predictions can settle."""
        tally = Tally()
        for fact in facts_of(self.result.findings) if facts is None else facts:
            with warnings.catch_warnings(action="ignore", category=InputWarning):  # rows moved to one value are odd
                results = list(checks(fact, self))
            if results:
                tally.checked[fact.kind] += 1
                tally.false += [f"{found}: {sentence(fact)}" for is_true, found in results if not is_true]
        return tally


def _one_table(argument: str) -> tuple[str, Tally]:
    from tables import spec_of

    spec = spec_of(argument)
    return spec.table.name, Checker(
        audit(spec.table, **spec.choices.given, jobs=1, full=True), spec.table.frame
    ).check()


if __name__ == "__main__":
    from joblib import Parallel, delayed
    from tables import named

    for table, tally in Parallel(-1, return_as="generator")(map(delayed(_one_table), named(sys.argv[1:]))):
        print(f"{table}: {tally.checked.total()} facts of {len(tally.checked)} kinds, {len(tally.false)} false")
        print(*(f"    {line}\n" for line in tally.false), sep="", end="", flush=True)
