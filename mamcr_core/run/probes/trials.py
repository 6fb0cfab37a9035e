"""Runs the probes in turn. Each compares the audit with the one that the user's other answer would give."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mamcr_core.catalogue import probes as say
from mamcr_core.data.column_roles import describe_columns
from mamcr_core.data.dataset import Feature
from mamcr_core.data.structure.counters import counters_in
from mamcr_core.data.structure.entities import may_be_a_kind, may_measure
from mamcr_core.errors import InputError
from mamcr_core.facts.probes import ProbeKind
from mamcr_core.facts.table import Answer, Exclusion
from mamcr_core.facts.thresholds import USUAL_EPSILON
from mamcr_core.findings.evidence import Probe
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.attempts import Attempt, Attempts
from mamcr_core.run.planning import choose_unit
from mamcr_core.run.probes import tasks
from mamcr_core.run.probes.tasks import Drop, Packed, Tried
from mamcr_core.run.problems import named_features

FITS_A_TASK = 5  # roughly


class Trials:
    """Holds the attempt that stands so far, and what was tried on the way to it."""

    def __init__(self, attempts: Attempts, first: Attempt) -> None:
        self.attempts, self.now, self.probes = attempts, first, list[Probe]()
        self.infos = {each.name: each for each in describe_columns(attempts.table, first.spec.choices)}

    def run(self) -> None:
        """Tries the units first, since a score that is memory would also look like one that is given away."""
        choices, problem = self.now.spec.choices, self.now.problem
        self.now.workers.stage(say.PROBING)
        is_open = self.now.spec.settings.split_by is None
        if is_open and problem.plan.by == "entity" and choices.entity is None:
            self._guessed_entity()
        elif is_open and problem.plan.by != "entity" and self.now.has_skill:
            self._other_units()
        if self.now.has_skill:
            self._given_away()
        # Beside columns that give the outcome away, no leak would seem to add anything, and no time to matter.
        if not any(each.kind == "given away" and each.matters for each in self.probes):
            self._likely_leaks()
            if is_open and self.now.has_skill:
                self._later()

    def _guessed_entity(self) -> None:
        """Asks what the score would be for known entities, where the table was split by a guessed one."""
        name = next(each.name for each in self.infos.values() if each.role == "entity")
        if not self.infos[name].is_left_out_by_choice and self._ask(tasks.share_errors):
            known = Answer("", "keep", (name,), then=(Answer("", "split_by", (), "row"),))
            self._compare("label", [name], Answer("", "entity", (name,)), known, is_probed=True)

    def _other_units(self) -> None:
        """Tries the labels, the clumps and the order. It takes the first that matters about as much as any.

        A label that seems to name kinds stays a feature, and is only asked about.
        """
        now, leads, kinds = self.now, list[Tried](), list[Tried]()
        for each in self._leads():
            if each.drop[1] <= USUAL_EPSILON:
                self._note(each)
            else:
                (kinds if each.kind == "label" and self._is_a_kind(*each.columns) else leads).append(each)
        usual = Answer("", "split_by", (), now.problem.plan.by)
        for each in leads:
            if self.now is now and each.drop[2] >= max(other.drop[0] for other in leads):
                self._compare(each.kind, each.columns, self._harder(each), usual, drop=each.drop, prefers_probed=True)
        for each in kinds[:1] if self.now is now else ():
            self._compare("label", each.columns, self._harder(each), Answer("", "keep", each.columns), drop=each.drop)

    def _leads(self) -> list[Tried]:
        """Fits the reference's recipe under each harder split that the errors speak for. Columns go by heading."""
        now, table = self.now, self.attempts.table
        kept = [self.infos[table.find(name)].display_name for name in now.spec.choices.keep]
        counters = counters_in(table, now.spec.choices, now.problem.without_given_rows.dataset.source_rows)
        packed = {self.infos[name].display_name: Packed(values) for name, values in counters.items()}
        kinds = ("label", "near-copies", "order") if now.problem.plan.by == "row" else ("label",)
        items = [(now.fits.reference, kind, kept, packed) for kind in kinds]
        headings = {each.display_name: each.name for each in self.infos.values()}
        return [
            Tried(kind, tuple(headings[name] for name in names), score, tuple(drop))
            for found in now.workers(tasks.try_leads, items, self._seconds)
            for kind, names, score, drop in found
        ]

    def _is_a_kind(self, heading: str) -> bool:
        feature, values = self._feature(heading)
        return may_be_a_kind(heading, feature.levels, len(values))

    def _feature(self, heading: str) -> tuple[Feature, np.ndarray]:
        dataset = self.now.dataset
        place = dataset.feature_names.index(self.infos[heading].display_name)
        return dataset.features[place], dataset.values[:, place]

    def _harder(self, lead: Tried) -> Answer:
        """Gives the answer that splits the rows as a lead does."""
        kind, columns = lead.kind, lead.columns
        if kind != "label":
            time = (Answer("", "time", tuple(columns)),) if columns else ()
            return Answer("", "split_by", (), "stretch" if kind == "order" else "clump", then=time)
        (feature, values), spec = self._feature(columns[0]), self.now.spec
        is_named = any(feature.name in names for names in named_features(spec.settings).values())
        stays = is_named or spec.brought.model is not None or (not feature.is_category and may_measure(values))
        return Answer("", "entity", tuple(columns), then=(Answer("", "keep", tuple(columns)),) if stays else ())

    def _later(self) -> None:
        """Tries to predict the future, where the table has a time and is not yet split that way."""
        now, problem = self.now, self.now.problem.without_given_rows
        if problem.plan.by == "future" or now.spec.settings.split_by == "stretch":
            return
        try:
            unit = choose_unit(problem.dataset, "future")
        except InputError:
            return
        assert unit.of_row is not None
        ((score, drop),) = now.workers(tasks.try_later, [(now.fits.reference, Packed(unit.of_row))], self._seconds)
        usual = Answer("", "split_by", (), now.spec.settings.split_by or problem.plan.by)
        if now.spec.choices.entity is not None:
            usual = replace(usual, then=(Answer("", "entity", (self.attempts.table.find(now.spec.choices.entity),)),))
        if drop[1] <= USUAL_EPSILON:
            self._note(Tried("later", (unit.column,), score, tuple(drop)))
        else:
            future = Answer("", "split_by", (), "future")
            self._compare("later", [unit.column], future, usual, drop=drop, prefers_probed=True)

    def _likely_leaks(self) -> None:
        """Asks what the columns that a guess left out would add. If that is nothing sure, they come back."""
        names = tuple(
            name for name, each in self.infos.items() if each.unfit and each.unfit.reason == Exclusion.LIKELY_LEAK
        )
        if names:
            self._compare("given away", names, Answer("", "ignore", names), Answer("", "keep", names), is_probed=True)

    def _given_away(self) -> None:
        """Asks what the score would be without the few columns that give most of it."""
        table, dataset = self.attempts.table, self.now.dataset
        terms = [each.feature_name for each in self.infos.values() if each.in_formula and each.is_feature]
        suspects, kept = terms or self._ask(tasks.giving_away), set(map(table.find, self.now.spec.choices.keep))
        named = {name for names in named_features(self.now.spec.settings).values() for name in names}
        features = [it for it in dataset.features if it.name in {*suspects} - named and not kept & {*it.headings}]
        names = tuple(heading for each in features for heading in each.headings)
        if 0 < len(features) < len(dataset.features):
            self._compare("given away", names, Answer("", "ignore", names), Answer("", "keep", names))

    def _compare(
        self,
        kind: ProbeKind,
        columns: Sequence[str],
        harder: Answer,
        easier: Answer,
        *,
        drop: Drop | None = None,
        is_probed: bool = False,
        prefers_probed: bool = False,
    ) -> None:
        """Finds the best model under the other answer, records both scores, and settles which attempt stands.

        Args:
            kind: The probe.
            columns: Their headings.
            harder: The answer that gives the probed audit.
            easier: The answer that gives the usual one.
            drop: The reference's, if that was already tried under the harder answer.
            is_probed: The attempt that stands is the probed one.
            prefers_probed: If the probe matters, the probed attempt is to stand.
        """
        try:
            other = self.attempts.make(self.now.spec.answering(easier if is_probed else harder), say.PROBING)
        except InputError:  # the other answer is not open to this audit
            return
        usual, probed = (other, self.now) if is_probed else (self.now, other)
        if usual.dataset.classes != probed.dataset.classes and drop is None:
            other.close()
            return
        drop = drop or self._drop(usual, probed)
        is_lower = usual.problem.metric.gap(probed.score, usual.score) > USUAL_EPSILON
        matters = bool(drop[1] > USUAL_EPSILON and is_lower and usual.has_skill)
        # An entity also says who the individuals are, so it stays one even where it changes no score.
        is_applied = (is_probed and kind == "label") or (matters and (is_probed or prefers_probed))
        answers = tuple(
            replace(each, label=label) for each, label in zip((harder, easier), say.ANSWERS[kind], strict=True)
        )
        familiar = usual.familiar_score, probed.familiar_score
        self.probes.append(
            Probe(
                kind,
                self._shown(columns),
                (usual.score, probed.score),
                drop,
                len(probed.problem.plan.held_out_rows),
                matters,
                is_applied,
                None if None in familiar else familiar,  # type: ignore[arg-type]
                answers[::-1] if is_applied else answers,
            )
        )
        self.now, lost = (probed, usual) if is_applied else (usual, probed)
        lost.close()

    def _drop(self, usual: Attempt, probed: Attempt) -> Drop:
        """Compares two best models on the rows that both hold out, by the units of the probed one."""
        (packed,) = usual.workers(tasks.predictions, [usual.fits.reference], lambda _: 0.0)
        rows = usual.problem.dataset.source_rows[usual.problem.plan.held_out_rows]
        predicted = np.frombuffer(packed, "<f4").reshape(len(rows), -1)
        by_row = np.full((len(self.attempts.table.frame), predicted.shape[1]), np.nan)
        by_row[rows] = predicted
        item = probed.fits.reference, Packed(by_row[probed.problem.dataset.source_rows])
        return tuple(probed.workers(tasks.compare, [item], lambda _: 0.0)[0])

    def _note(self, lead: Tried) -> None:
        """Records a probe under which the reference's own recipe does not surely fall."""
        scores, rows = (self.now.score, lead.score), len(self.now.problem.plan.held_out_rows)
        self.probes.append(Probe(lead.kind, self._shown(lead.columns), scores, lead.drop, rows))

    def _shown(self, headings: Sequence[str]) -> tuple[str, ...]:
        return tuple(self.infos[name].display_name if name in self.infos else name for name in headings)

    def _ask(self, task: Callable[[Problem, Any], Any]) -> Any:
        return self.now.workers(task, [self.now.fits.reference], lambda _: 0.0)[0]

    def _seconds(self, _: object) -> float:
        return FITS_A_TASK * self.now.problem.fit_seconds(self.now.fits.reference[0].recipe)
