"""How often the headline of a default audit says something false, on generated tables whose truth is known.

python benchmarks/headlines.py [TABLES [FIRST_SEED]]      one table in four is plain
python benchmarks/headlines.py structure [TABLES]         only how plain tables are read
"""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from traits import Generated, generate

from mamcr_core import audit
from mamcr_core.catalogue.wording import paragraph
from mamcr_core.data.choices import Choices
from mamcr_core.data.prepare import prepare
from mamcr_core.data.table import from_frame
from mamcr_core.facts.effects import Course
from mamcr_core.facts.enough import SmallestSet
from mamcr_core.facts.fact import Fact, Status
from mamcr_core.facts.reliance import BestScore, Leaders, Needs, NoSkill
from mamcr_core.facts.table import Exclusion
from mamcr_core.questions.reliance.conclusions import headline

LEAKS = Exclusion.LEAK, Exclusion.LIKELY_LEAK, Exclusion.COPY_OF_THE_TARGET
LUCK = 0.05  # by which a score may pass that of the truth
WORTH = 0.15  # of the signal's variance: a set without such a part is not enough
SLACK = 0.15  # of a true curve's span


def misreadings(table: Generated) -> list[str]:
    """Structure that was found where there is none."""
    dataset = prepare(from_frame(table.frame), Choices("y"))
    joined = [set(each.headings) for each in dataset.features if each.dummies]
    faults = {
        "wrong entity": dataset.entities and dataset.entities.name != table.entity,
        "wrong leak": any(each.reason in LEAKS and each.columns != (table.leak,) for each in dataset.notices),
        "wrong dummies": any(not each <= set(table.dummies) for each in joined),
    }
    return [fault for fault, found in faults.items() if found]


def false_statements(table: Generated, facts: Iterable[Fact]) -> Iterator[str]:
    """Names each way in which these facts depart from the table's truth."""
    causes = {name for columns, _ in table.terms for name in columns}

    def sources(names: Iterable[str]) -> set[str]:
        return {table.copies.get(column, column) for name in names for column in _columns(table, name)}

    for fact in facts:
        match fact:
            case NoSkill() if table.best > (0.65 if table.is_binary else 0.15):
                yield "no skill"
            case BestScore(metric="r2" | "accuracy") if fact.estimate.value > table.best + LUCK:
                yield "too good"
            case Needs():
                if not {column for name in fact.subject for column in _columns(table, name)} <= causes:
                    yield "no cause is needed"
                yield from ("no cause among them" for names in fact.one_of if not sources(names) & causes)
            case SmallestSet(status=Status.FOUND):
                lost = (term(table.frame).var() for names, term in table.terms if not sources(fact.subject) & {*names})
                if max(lost, default=0) > WORTH * table.signal(table.frame).var():
                    yield "not enough"
            case Leaders():
                if not sources(fact.subject) <= causes:
                    yield "no cause leads"
                for effect in fact.effects:
                    if not all(_holds(table, effect.subject[0], course) for course in effect.courses):
                        yield f"direction of {effect.subject[0]}"


def _columns(table: Generated, name: str) -> list[str]:
    """Gives the columns of a feature. Joined dummies are named by a few of them."""
    return [name] if name in table.frame else re.findall(r"\b[a-z]\d\d\b", name)


def _holds(table: Generated, name: str, course: Course) -> bool:
    """Tells whether the truth makes each move of a course in every row, and has no turn that the course leaves out."""
    rows = table.frame
    if side := course.where:
        cells = rows[side.column]
        is_text = not pd.api.types.is_numeric_dtype(cells)
        rows = rows[cells.isin(side.labels) != side.is_negated if is_text else side.marks(cells.to_numpy(float))]
    rows, places, truths = rows[:300], course.places, []
    for place in places:
        values = place.values if _is_number(table, name) else place.labels
        truths.append(np.mean([table.signal(_with(table, rows, name, value)) for value in values], 0))
    signs = np.resize([1, -1] if course.starts_up else [-1, 1], len(places) - 1)
    if not (signs[:, None] * np.diff(truths, axis=0) > 0).all():
        return False
    if course.shape != "along" or not _is_number(table, name):
        return True
    for sign, start, end in zip(signs, places, places[1:], strict=False):
        between = np.linspace(start.values[0], end.values[0], 12)
        curve = sign * np.array([table.signal(_with(table, rows, name, value)).mean() for value in between])
        if (np.maximum.accumulate(curve) - curve).max() > SLACK * np.ptp(np.mean(truths, 1)):
            return False
    return True


def _is_number(table: Generated, name: str) -> bool:
    return name in table.frame and pd.api.types.is_numeric_dtype(table.frame[name])


def _with(table: Generated, rows: pd.DataFrame, name: str, value: float | str) -> pd.DataFrame:
    """Gives the rows with a feature set to a value. A copy takes its original along."""
    if name not in table.frame:
        return rows.assign(**{each: int(each == value) for each in table.dummies})
    if cause := table.copies.get(name):
        return rows.assign(**{cause: table.frame[cause][(table.frame[name] - value).abs().nsmallest(40).index].mean()})
    return rows.assign(**{name: value})


def one_table(seed: int) -> tuple[list[str], list[str], list[str], list[Fact]]:
    table = generate(seed, plain=seed % 4 == 0)
    found = audit(table.frame, "y", jobs=1, cache=False)
    facts = headline(found.findings)
    return table.traits, list(false_statements(table, facts)), misreadings(table), facts


if __name__ == "__main__" and sys.argv[1:2] == ["structure"]:
    seeds = range(int((*sys.argv[2:], 1000)[0]))
    found = Parallel(-1)(delayed(misreadings)(generate(seed, plain=True)) for seed in seeds)
    print(f"{sum(map(bool, found))} of {len(seeds)} plain tables misread: {dict(Counter(chain(*found)))}")
elif __name__ == "__main__":
    count, first = (*map(int, sys.argv[1:]), *(200, 0)[len(sys.argv) - 1 :])
    results = Parallel(-1)(map(delayed(one_table), range(first, first + count)))
    for seed, (traits, false, misread, facts) in enumerate(results, first):
        if false or misread:
            print(f"Seed {seed}, {traits}: {false + misread}\n    {paragraph(facts)}")
    print(f"No false statement: {sum(not false for _, false, *_ in results)} of {count}")
    print(f"Structure found where there is none: {sum(bool(misread) for *_, misread, _ in results)} of {count}")
    directions = sum(len(fact.effects) for *_, facts in results for fact in facts if isinstance(fact, Leaders))
    print(f"Directions in a headline: {directions / count:.1f}")
