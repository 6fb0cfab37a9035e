"""Reads an audit's sentences, asks each good model for predictions, and counts again.

It shares no code with the product's curves or claims: it has its own rows, arithmetic and reading of the words.
The two sets of rows differ, so a model within `SLACK` of the line may be counted on either side.

python benchmarks/claim_checker.py [SAMPLE | FILE=TARGET ...]
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mamcr_core import Audit, audit
from mamcr_core.findings.directions import effect_sentence
from mamcr_core.questions.reliance.sentences import headline

ROWS = 400
SLACK = 0.05  # of the typical curve's span
SIZE_SLACK = 0.15
_AT = r"(“[^”]*”|blank|-?[\d,.]+(?:-\d\d-\d\d(?: \d\d:\d\d)?|e[+-]\d+)?)"
_SIZE = r"(?P<size>[\d,.]+(?:e[+-]\d+)?)(?P<points> points?)?"
_FEW = r"(?: \(in [\d.]+% of the rows\))?"
_PHRASES = {
    "steady": rf"(?P<way>rises|falls) with NAME, by {_SIZE} between (?P<at>{_AT} and {_AT})",
    "turns": rf"is (?P<way>highest|lowest) where NAME is (?P<at>.+), and up to {_SIZE} (lower|higher) elsewhere",
    "pair": rf"is (?P<way>higher|lower) where NAME is (?P<at>{_AT}{_FEW} than where it is {_AT})(, by {_SIZE})?",
    "apart": rf"is (?P<way>higher|lower|highest|lowest) where NAME is (?P<at>{_AT}((, | or ){_AT})*){_FEW}, by {_SIZE}",
    "small": rf"changes by less than {_SIZE} with NAME",
}


def with_own_values(result: Audit, text: str) -> str:
    """The same words with the table's own values in place of their names."""
    about, column = result.evidence.about, ""
    text = text.replace(
        f"chance of {about.target}", f"chance that {about.target} is “{about.classes[1:2] and about.classes[1]}”"
    )
    names = "|".join(map(re.escape, sorted([*result.evidence.features, about.target], key=len, reverse=True)))
    is_number = {each.name: not each.levels for each in result.evidence.preprocessing.features}

    def own(found: re.Match[str]) -> str:
        nonlocal column
        column = found[2] or column
        values = {name: value for value, name in about.value_names.get(column, {}).items()}
        return (
            found[0]
            if found[1] not in values
            else values[found[1]]
            if is_number.get(column)
            else f"“{values[found[1]]}”"
        )

    return re.sub(rf"“([^”]*)”|(?<!\w)({names})(?!\w)", own, text)


@dataclass
class Tally:
    claims: int = 0
    exact: int = 0  # those whose count was the same without any slack
    false: list[str] = field(default_factory=list)


class Checker:
    def __init__(self, result: Audit, cells: pd.DataFrame) -> None:
        """`cells` is the table that was audited."""
        assert result.problem
        self.result, self.dataset, self.rng = result, result.problem.dataset, np.random.default_rng(7)
        self.cells = cells.iloc[self.dataset.source_rows].reset_index(drop=True)
        self.values = pd.DataFrame(self.dataset.values, columns=self.dataset.feature_names)
        self.features = {feature.name: feature for feature in self.dataset.features}
        for name, feature in self.features.items():
            if not feature.is_category and not feature.is_date:
                self.cells[feature.heading] = self.values[name]
        good = result.models.query("member")
        self.models = [result.model(name) for name in good.model]
        self.is_sampled = good.origin.isin(["reference", "sampled"]).to_numpy()
        self.effects, self.tally = result.effects, Tally()
        self._curves = self._all_curves() if len(self.effects) else {}

    def check(self) -> Tally:
        findings = self.result.findings
        for finding in findings.features:
            if effect := findings.effects.get(finding.features[0]):
                self.check_effect(finding.name, effect_sentence(findings, finding, effect))
        self.check_headline(" ".join(headline(findings)))
        return self.tally

    def check_effect(self, name: str, sentence: str) -> None:
        sentence = with_own_values(self.result, sentence)
        if found := re.fullmatch(
            r"Disputed: in (\d+) of the (\d+) good models (.*), and in (\d+) it is lower\.", sentence
        ):
            opposite = found[3].replace("is higher where", "is lower where")
            self._count(sentence, name, found[3], int(found[1]), int(found[2]))
            self._count(sentence, name, opposite, int(found[4]), int(found[2]))
        elif found := re.fullmatch(r"(?:All|(?:Only )?(\d+) of the) (\d+) good models .*?agree that (.*)\.", sentence):
            self._count(sentence, name, found[3], int(found[1] or found[2]), int(found[2]))
        else:
            raise ValueError(f"Cannot read: {sentence}")

    def check_headline(self, text: str) -> None:
        text = with_own_values(self.result, text)
        if found := re.search(r"we found (\d+) good model", text):
            within = (self.result.models.gap <= self.result.lens.epsilon + 1e-9) & self.result.models.member
            self._note(text, int(found[1]) == within.sum() == len(self.models), "the count of good models")
        if found := re.search(r"We found no good model without (.*?)(;|\. [A-Z\d]|\.$)", text):
            for name in self._named_in(found[1]):
                headings = set(self.features[name].headings)
                self._note(text, all(headings <= set(each.feature_names_in_) for each in self.models), f"{name} needed")
        found = re.search(r"(\d+) of the \d+ columns (?:is|are) enough: (.*?)(\. [A-Z]|\.$)", text)
        if found and len(names := self._named_in(found[2])) == int(found[1]):
            self._note(text, self.result.using(names).gap_high <= self.result.lens.epsilon + 1e-9, "enough")
        if found := re.search(r"At least nine in ten good models agree(?: on each of these)?: (.*)\.$", text):
            subject, target = "", re.escape(self.result.evidence.about.target)
            for clause in re.split(r"\. (?=It |The chance that )", found[1]):
                start = re.match(rf"It|[Tt]he chance that {target} is “.*?”|{target}", clause)
                assert start, clause
                subject, phrase = subject if start[0] == "It" else start[0], clause[start.end() :]
                self._count(clause, self._named_in(phrase)[0], subject + phrase, None, len(self.models))

    def _named_in(self, text: str) -> list[str]:
        """In the order in which they come."""
        names = "|".join(map(re.escape, sorted(self.features, key=len, reverse=True)))
        return list(dict.fromkeys(re.findall(rf"(?<![\w“])({names})(?![\w”])", text)))

    def _note(self, sentence: str, is_true: bool, why: str, *, is_exact: bool = True) -> None:
        self.tally.claims += 1
        self.tally.exact += is_true and is_exact
        self.tally.false += [] if is_true else [f"{why}: {sentence}"]

    def _count(self, sentence: str, name: str, claim: str, said: int | None, total: int) -> None:
        """`said` is the number of models that agree, or None for nine in ten."""
        target = re.escape(self.result.evidence.about.target)
        start = re.match(rf"[Tt]he chance that {target} is “(.*?)” |{target} ", claim)
        assert start, claim
        margins, sizes = zip(*self._statements(name, start[1] or "", claim[start.end() :]), strict=True)
        surely, counted, perhaps = (int((np.min(margins, 0) > slack).sum()) for slack in (SLACK, 0, -SLACK))
        fits = perhaps >= 0.9 * total if said is None else surely <= said <= perhaps
        is_exact = counted >= 0.9 * total if said is None else counted == said
        why = f"counted {counted} ({surely} to {perhaps}) of {len(self.models)}, sizes {sizes}"
        self._note(
            sentence, fits and total == len(self.models) and all(each is None for each in sizes), why, is_exact=is_exact
        )

    def _statements(self, name: str, label: str, phrase: str) -> Iterator[tuple[np.ndarray, float | None]]:
        phrase = re.sub(r"(, with| and) the other columns fixed$", "", phrase)
        phrase, together = re.subn(r", with .* moving along$", "", phrase)
        assert together == self.effects.moved_with[self.effects.feature == name].ne("").any(), phrase
        if found := re.fullmatch(
            rf"depends on {re.escape(name)} together with (.+?): (where \1 is .*), but (where \1 is .*)", phrase
        ):
            for part in found.groups()[1:]:
                side, said = re.split(r" it (?=is |rises |falls )", part, maxsplit=1)
                yield self._margins(name, label, said, side)
        else:
            yield from (self._margins(name, label, part, "") for part in re.split(r", and (?=is higher )", phrase))

    def _margins(self, name: str, label: str, phrase: str, side: str) -> tuple[np.ndarray, float | None]:
        """How far each model bears the phrase out, as a share of the typical span. And the size, if it is another."""
        subject = rf"(?:the (?P<part>\w+) of )?{re.escape(name)}"
        readings = (
            (kind, re.fullmatch(pattern.replace("NAME", subject), phrase)) for kind, pattern in _PHRASES.items()
        )
        kind, found = next(((kind, found) for kind, found in readings if found), (None, None))
        assert found, f"Cannot read: {phrase}"
        points, curves = self._curves[name, found["part"] or side]
        curves = curves[..., self.dataset.classes.index(label) if label else 0]
        size = float(found["size"].replace(",", "")) / (100 if found["points"] else 1) if found["size"] else None
        if kind == "small":
            return (1 - np.ptp(curves, axis=1) / size) / 2 if size else np.zeros(len(curves)), None
        curves = curves * (1 if found["way"] in ("rises", "higher", "highest") else -1)
        sampled = curves[self.is_sampled] - curves[self.is_sampled].mean(1, keepdims=True)
        responds = np.ptp(sampled, axis=1) > np.ptp(sampled, axis=1).max() / 1000
        typical = np.median(sampled[responds] if responds.mean() >= 0.1 else sampled, 0)
        at = [_place(points, word) for word in re.findall(_AT, re.sub(_FEW, "", found["at"]))]
        feature = self.features[name]
        count = sum(label in feature.levels[: feature.ranked] for label in points) or len(points) - (
            "(blank)" in points
        )
        scale = curves[:, :count]
        if kind == "steady":
            falls = (np.maximum.accumulate(scale, 1) - scale).max(1)
            margins = np.minimum(scale[:, -1] - scale[:, 0], np.ptp(scale, axis=1) / 4 - falls)
            true = typical[at[1]] - typical[at[0]] if at == [0, count - 1] else np.nan
        elif kind == "turns":
            first, last = at[-2:] if len(at) > 1 else at * 2
            top, outside = scale[:, first : last + 1].max(1), np.delete(scale, range(first, last + 1), 1).max(1)
            margins = np.minimum(top - outside, top - scale[:, [0, -1]].max(1) - np.ptp(scale, axis=1) / 20)
            true = np.ptp(typical[:count])
        elif kind == "pair":
            margins, true = curves[:, at[0]] - curves[:, at[1]], typical[at[0]] - typical[at[1]]
        else:
            margins, rows = (
                curves[:, at].min(1) - np.delete(curves, at, 1).max(1),
                self._counts(name, points, found["part"] or "", side),
            )
            true = np.average(typical[at], weights=rows[at]) - np.average(
                np.delete(typical, at), weights=np.delete(rows, at)
            )
        span = max(float(np.ptp(typical)), float(np.median(np.ptp(curves, axis=1))))
        is_off = size is not None and not abs(true - size) <= SIZE_SLACK * max(span, size)
        return np.where(np.ptp(curves, axis=1) > span / 1000, margins / span, -1), float(true) if is_off else None

    def _rows_of(self, side: str) -> np.ndarray:
        if not side:
            return np.arange(len(self.values))
        name = self._named_in(side)[0]
        words, column = side.removeprefix(f"where {name} is "), self.values[name]
        if labels := re.findall(r"“([^”]*)”", words):
            return np.flatnonzero(column.isin([self.features[name].levels.index(label) for label in labels]))
        cut = float(words.split()[-1].replace(",", ""))
        return np.flatnonzero(column <= cut if "up to" in words else column > cut if "over" in words else column == cut)

    def _point_of(self, name: str, points: list[object], part: str) -> np.ndarray:
        """Each row's point, or -1."""
        feature, column = self.features[name], self.values[name]
        if feature.is_category or part:
            dates = pd.to_datetime(column, unit="D").dt.round("s").dt if part else None
            labels = (
                np.array(feature.levels)[column.astype(int)]
                if dates is None
                else {
                    "month": dates.month_name(),
                    "weekday": dates.day_name(),
                    "hour": dates.hour.astype("Int64").astype(str),
                }[part]
            )
            return pd.Index(points).get_indexer(labels)
        knots = np.array([_number(point) for point in points if point != "(blank)"])
        nearest = np.abs(column.to_numpy()[:, None] - knots).argmin(1)
        return np.where(column.isna(), len(knots) if len(knots) < len(points) else -1, nearest)

    def _counts(self, name: str, points: list[object], part: str, side: str) -> np.ndarray:
        places = self._point_of(name, points, part)[self._rows_of(side)]
        return np.bincount(places[places >= 0], minlength=len(points)) + 1e-9

    def _all_curves(self) -> dict[tuple[str, str], tuple[list[object], np.ndarray]]:
        """For each curve of effects.csv, its points, and (models, points, outputs) worked out afresh."""
        plans = {}
        for (name, part), lines in self.effects.groupby(["feature", "part"], sort=False):
            points, side = list(dict.fromkeys(lines.value)), part * part.startswith("where ")
            moved = [name, *filter(None, lines.moved_with.iloc[0].split("; "))]
            feature, rows = self.features[name], self.rng.permutation(self._rows_of(side))
            if len(moved) > 1 or feature.is_category or feature.is_date:
                some = rows[: max(ROWS * 10 // len(points), 40)]
                plans[name, part] = points, self._lending(moved, points, part * (not side), some), None
            else:
                plans[name, part] = points, *self._stepping(name, points, rows)
        means = self._means([frame for _, frames, _ in plans.values() for frame in frames])
        parts = np.split(means, np.cumsum([len(frames) for _, frames, _ in plans.values()]), 1)
        return {
            key: (points, part if middle is None else _accumulated(part, middle, has_blank="(blank)" in points))
            for (key, (points, _, middle)), part in zip(plans.items(), parts, strict=False)
        }

    def _lending(self, moved: list[str], points: list[object], part: str, rows: np.ndarray) -> list[pd.DataFrame]:
        places, column, frames = self._point_of(moved[0], points, part), self.values[moved[0]].to_numpy(), []
        headings = [heading for name in moved for heading in self.features[name].headings]
        for place, point in enumerate(points):
            background_rows = np.flatnonzero(places == place)
            if not (self.features[moved[0]].is_category or part or point == "(blank)"):
                away = np.abs(column - _number(point))
                share = 1 / (2 * len(points)) if self.features[moved[0]].is_date else 0.02
                count = 5 if (away == 0).sum() >= 5 else max(round(share * np.isfinite(away).sum()), 5)
                background_rows = np.flatnonzero(away <= np.sort(away)[count - 1])
            lent = self.cells.iloc[np.resize(self.rng.permutation(background_rows), len(rows))]
            frames.append(self.cells.iloc[rows].assign(**{heading: lent[heading].array for heading in headings}))
        return frames

    def _stepping(self, name: str, points: list[object], rows: np.ndarray) -> tuple[list[pd.DataFrame], int]:
        """The rows at the foot and at the top of each step, and the point from which the step to a blank starts."""
        knots, column = [_number(point) for point in points if point != "(blank)"], self.values[name].to_numpy()[rows]
        edges, steps = [-np.inf, *knots[1:-1], np.inf], []
        for k in range(1, len(knots)):
            steps.append((rows[(column > edges[k - 1]) & (column <= edges[k])][:ROWS], knots[k - 1], knots[k]))
        middle = int(np.abs(np.array(knots) - np.nanmedian(column)).argmin())
        steps += [(rows[np.isnan(column)][:ROWS], knots[middle], np.nan)] * (len(knots) < len(points))
        heading = self.features[name].heading
        return [self.cells.iloc[some].assign(**{heading: value}) for some, *ends in steps for value in ends], middle

    def _means(self, frames: list[pd.DataFrame]) -> np.ndarray:
        """(models, frames, outputs)."""
        every, which = pd.concat(frames, ignore_index=True), np.repeat(range(len(frames)), list(map(len, frames)))
        predicted = (each.predict_proba(every) if self.dataset.classes else each.predict(every) for each in self.models)
        return np.array([pd.DataFrame(each).groupby(which).mean().reindex(range(len(frames))) for each in predicted])


def _accumulated(means: np.ndarray, middle: int, *, has_blank: bool) -> np.ndarray:
    moves = np.nan_to_num(means[:, 1::2] - means[:, ::2])
    count = moves.shape[1] - has_blank
    curves = np.concatenate([np.zeros_like(moves[:, :1]), moves[:, :count].cumsum(1)], 1)
    return np.concatenate([curves, curves[:, [middle]] + moves[:, count:]], 1)


def _number(point: object) -> float:
    if isinstance(point, str) and re.match(r"\d{4}-\d\d-", point):
        return (pd.Timestamp(point) - pd.Timestamp(0)) / pd.Timedelta(days=1)
    return float(str(point).replace(",", ""))


def _place(points: list[object], word: str) -> int:
    if word == "blank" or word.startswith("“"):
        return points.index("(blank)" if word == "blank" else word[1:-1])
    return int(np.argmin([np.inf if point == "(blank)" else abs(_number(point) - _number(word)) for point in points]))


def _one_table(argument: str) -> tuple[str, Tally]:
    from tables import spec_of

    spec = spec_of(argument)
    return spec.table.name, Checker(audit(spec.table, **spec.choices.given, jobs=1), spec.table.frame).check()


if __name__ == "__main__":
    from joblib import Parallel, delayed
    from tables import named

    for table, tally in Parallel(-1, return_as="generator")(map(delayed(_one_table), named(sys.argv[1:]))):
        print(f"{table}: {tally.claims} claims, {len(tally.false)} false, {tally.exact} the same without slack")
        print(*(f"    {line}\n" for line in tally.false), sep="", end="", flush=True)
