"""How often the headline of a default audit says something false, on generated tables whose truth is known.

python benchmarks/headlines.py [TABLES [FIRST_SEED]]      one table in four is plain
python benchmarks/headlines.py structure [TABLES]         only how plain tables are read
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd
from claim_checker import with_own_values
from joblib import Parallel, delayed
from traits import SCALES, Generated, generate

from mamcr_core import audit
from mamcr_core.data.choices import Choices
from mamcr_core.data.prepare import prepare
from mamcr_core.data.table import from_frame
from mamcr_core.questions.reliance.sentences import headline

LUCK = 0.05  # by which a score may pass that of the truth
WORTH = 0.15  # of the signal's variance: a set without such a part is not enough
SLACK = 0.15  # of a true curve's span
_AT = r"“[^”]*”|-?\d[\d,]*(?:\.\d+)?"


def misreadings(table: Generated) -> list[str]:
    """Structure that was found where there is none."""
    dataset = prepare(from_frame(table.frame), Choices("y"))
    joined = [set(each.headings) for each in dataset.features if each.dummies]
    faults = {
        "wrong entity": dataset.entities and dataset.entities.name != table.entity,
        "wrong leak": any("leak" in why and name != table.leak for name, why in dataset.ignored.items()),
        "wrong dummies": any(not each <= set(table.dummies) for each in joined),
    }
    return [fault for fault, found in faults.items() if found]


def false_statements(table: Generated, text: str) -> Iterator[str]:
    if "No model beats guessing" in text:
        yield from ["no skill"] * (table.best > (0.65 if table.is_binary else 0.15))
        return
    causes = {name for columns, _ in table.terms for name in columns}
    if (found := re.search(r"(?:explains|is right on) (\d+)%", text)) and int(found[1]) / 100 > table.best + LUCK:
        yield "too good"
    if (found := re.search(r"no good model without ([^.;]*)", text)) and not set(_names(table, found[1])) <= causes:
        yield "no cause is needed"
    for names in re.findall(r"at least one of ([^.;]*) is needed", text):
        yield from ["no cause among them"] * (
            not {table.copies.get(name, name) for name in _names(table, names)} & causes
        )
    if found := re.search(r"columns (?:is|are) enough: ([^.;]*)", text):
        kept = {table.copies.get(name, name) for name in _names(table, found[1])}
        lost = (term(table.frame).var() for columns, term in table.terms if not kept & set(columns))
        yield from ["not enough"] * bool(
            max(lost, default=0) > WORTH * table.signal(table.frame).var() and "more" not in found[1]
        )
    if found := re.search(r"relies most on ([^.:]*)[.:](.*)", text):
        if not {table.copies.get(name, name) for name in _names(table, found[1])} <= causes:
            yield "no cause leads"
        yield from _false_directions(table, found[2])


def _names(table: Generated, text: str) -> list[str]:
    """Joined dummies are named by a few of them."""
    return [name for name in re.findall(r"\b[a-z]\d\d\b", re.sub("“[^”]*”", "", text)) if name in table.frame]


def _false_directions(table: Generated, text: str) -> Iterator[str]:
    verb = r"(?:rises|falls) with|is (?:higher|lower|highest|lowest) where"
    side = r"(?:where (\w+) is ([^:]*?) it )?"
    for other, words, phrase in re.findall(rf"{side}((?:{verb}) .*?)(?=, but where |\. |\.$)", text):
        rows = table.frame
        if other:
            labels, cut = re.findall("“([^”]*)”", words), re.findall(_AT, words)[-1].replace(",", "")
            inside = (
                rows[other].isin(labels)
                if labels
                else (rows[other] > float(cut)) == (("up to" not in words and cut != "0") or "over" in words)
            )
            rows = rows[inside]
        if not _holds(table, rows, phrase):
            yield f"direction ({phrase})"


def _holds(table: Generated, rows: pd.DataFrame, phrase: str) -> bool:
    said = re.split(r", by |, and up to |, with | \(in ", phrase)[0]
    name, sign = _names(table, said)[0], 1 if re.match("rises|is high", said) else -1
    at = [word.strip("“”").replace(",", "") for word in re.findall(_AT, said.partition(" is ")[2])]
    if name in table.dummies and "“" in said:
        points = [*table.dummies, "(none of them)"][
            : len(table.dummies) + (rows[list(table.dummies)].sum(axis=1) == 0).any()
        ]
        frames = [rows.assign(**{each: int(each == point) for each in table.dummies}) for point in points]
    else:
        points, frames = _along(table, rows, name, re.findall("“([^”]*)”", phrase), at)
    by_row = sign * np.array([table.signal(frame) for frame in frames])
    curve = by_row.mean(1)
    slack, is_number = SLACK * np.ptp(curve), not isinstance(points[0], str)
    places = [int(np.abs(np.array(points) - float(word)).argmin()) if is_number else points.index(word) for word in at]
    if not slack:
        return False
    if not at:  # it rises, in every row
        return bool(((np.maximum.accumulate(by_row) - by_row).max(0) <= SLACK * np.ptp(by_row, axis=0)).all())
    if "than where" in said:
        return bool((by_row[places[0]] > by_row[places[1]]).all())
    if is_number and len(points) > 2:
        return bool(curve[min(places) : max(places) + 1].max() >= curve.max() - slack / 2)
    # A label that only ties with one that is not named is not the highest.
    return bool((by_row[places].min(0) > np.delete(by_row, places, 0).max(0)).all())


def _along(
    table: Generated, rows: pd.DataFrame, name: str, ends: list[str], at: list[str]
) -> tuple[list[object], list[pd.DataFrame]]:
    """Some of a column's values in order, and the rows with each. A copy takes its original along."""
    column, cause = table.frame[name], table.copies.get(name, name)
    if pd.api.types.is_numeric_dtype(column):
        points = np.unique(column.quantile(np.linspace(0.01, 0.99, 50), interpolation="nearest")).tolist()
        points = sorted({*points, *column.unique().tolist()}) if column.nunique() == 2 else points
        nearest = [
            table.frame[cause][(column - point).abs().nsmallest(1 if cause == name else 40).index].mean()
            for point in points
        ]
        return list(points), [rows.assign(**{cause: value}) for value in nearest]
    points = next((scale for scale in SCALES if set(scale) == set(column)), sorted(set(column)))
    points = points[::-1] if not at and ends and ends[0] != points[0] else points
    return list(points), [rows[:200].assign(**{name: point}) for point in points]


def one_table(seed: int) -> tuple[list[str], list[str], list[str], str]:
    table = generate(seed, plain=seed % 4 == 0)
    found = audit(table.frame, "y", jobs=1, cache=False)
    text = with_own_values(found, " ".join(headline(found.findings)))
    return table.traits, list(false_statements(table, text)), misreadings(table), text


if __name__ == "__main__" and sys.argv[1:2] == ["structure"]:
    seeds = range(int((*sys.argv[2:], 1000)[0]))
    found = Parallel(-1)(delayed(misreadings)(generate(seed, plain=True)) for seed in seeds)
    print(f"{sum(map(bool, found))} of {len(seeds)} plain tables misread: {dict(Counter(chain(*found)))}")
elif __name__ == "__main__":
    count, first = (*map(int, sys.argv[1:]), *(200, 0)[len(sys.argv) - 1 :])
    results = Parallel(-1)(map(delayed(one_table), range(first, first + count)))
    for seed, (traits, false, misread, text) in enumerate(results, first):
        if false or misread:
            print(f"Seed {seed}, {traits}: {false + misread}\n    {text}")
    print(f"No false statement: {sum(not false for _, false, *_ in results)} of {count}")
    print(f"Structure found where there is none: {sum(bool(misread) for *_, misread, _ in results)} of {count}")
    print(f"Directions in a headline: {np.mean([len(re.findall(', by |up to ', text)) for *_, text in results]):.1f}")
