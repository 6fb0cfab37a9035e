"""The Python interface: `audit` and its result."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mamcr_core.charts.chart import Chart
from mamcr_core.data.saved_rows import as_table
from mamcr_core.document.blocks import figures_in
from mamcr_core.errors import OUT_OF_MEMORY, InputError, RunFailed
from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.view import Findings, Lens
from mamcr_core.keywords import Source, files_among, read_keywords, with_every_option
from mamcr_core.models import registry
from mamcr_core.options import as_names
from mamcr_core.outlets import files
from mamcr_core.outlets.report import report_sections
from mamcr_core.questions.comparison.answer import compare
from mamcr_core.questions.good_models.answer import as_good_model, good_models
from mamcr_core.questions.protected.evidence import COMPARISON
from mamcr_core.questions.registry import QUESTION_STAGES, TABLES
from mamcr_core.questions.reliance.sentences import headline
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.execution.control import Control, Progress
from mamcr_core.run.pipeline import STAGES, run_audit
from mamcr_core.run.refitting import refitted_predictions
from mamcr_core.run.settings import DECISION_SETTINGS, Settings
from mamcr_core.run.spec import AuditSpec
from mamcr_core.run.what_if import Using, best_using, recipe_named
from mamcr_core.store import archive
from mamcr_core.store.atomic import check_spared, write_together
from mamcr_core.threads import one_thread

if TYPE_CHECKING:  # it brings scikit-learn, which a default audit does without
    from mamcr_core.export.estimator import AuditedModel


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """A finished audit, seen at one ε. It never changes: `at` gives another view of it, without computing.

    Each CSV file of `export` is a DataFrame here, under its name: `ranges`, `groups`, `models` and so on.
    """

    evidence: Evidence
    lens: Lens
    problem: Problem | None = None  # the rows and splits, from which any model can be fitted again
    inputs: tuple[Path, ...] = ()  # the files that it was made from, which it never overwrites

    def at(
        self,
        epsilon: float | None = None,
        *,
        explainers: Iterable[str] | None = None,
        rbo_p: float | None = None,
        materiality: float | None = None,
    ) -> "Audit":
        names = None if explainers is None else as_names(explainers)
        changes: dict[str, Any] = {"epsilon": epsilon, "explainers": names, "rbo_p": rbo_p, "materiality": materiality}
        findings = self.findings.with_lens(**{name: value for name, value in changes.items() if value is not None})
        return replace(self, lens=findings.lens)

    @cached_property
    def findings(self) -> Findings:
        return Findings(self.evidence, self.lens)

    @property
    def verdicts(self) -> dict[str, str]:
        return dict(self.findings.verdicts)

    @property
    def raw(self) -> np.ndarray:
        """`raw[model, explainer, feature]`, in the order of `models`, `evidence.explainers` and `evidence.features`."""
        return self.evidence.models.raw

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in TABLES:
            return object.__getattribute__(self, name)  # raises as usual, also from within a property
        return TABLES[name](self.findings)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *TABLES]

    @property
    def summary(self) -> dict[str, Any]:
        return files.summary(self.findings)

    @property
    def charts(self) -> dict[str, Chart]:
        """Every chart of the report, by name."""
        blocks = (block for section in report_sections(self.findings) for block in section.blocks)
        return {figure.name: figure.chart for figure in figures_in(blocks)}

    def good_models(self, *, without: Iterable[str] = (), within: float | None = None) -> pd.DataFrame:
        """The members that were fitted without these features, and whose gap is at most `within`.

        Where the audit holds none, one is searched for. If that needs rows that were not saved, it raises `InputError`.
        """
        absent = self.evidence.positions(as_names(without))
        found = good_models(self.findings, without=absent, within=within)
        kept = tuple(j for j in range(len(self.evidence.features)) if j not in absent)
        if found.empty and absent and kept and self.evidence.has_skill:
            return as_good_model(self.findings, best_using(self.evidence, self.problem, kept), within)
        return found

    def using(self, features: Iterable[str]) -> Using:
        """The best model found with only these features: its `name`, `gap`, `gap_low` and `gap_high`."""
        return best_using(self.evidence, self.problem, self.evidence.positions(as_names(features)))

    def model(self, name: str) -> "AuditedModel":
        """A model of `models`, `sets`, `alternatives` or `using`, as fitted in the first fold of its split."""
        from mamcr_core.export.estimator import AuditedModel

        evidence, problem, comparison = self.evidence, self.problem, COMPARISON.of(self.evidence)
        if problem is None:
            raise InputError("This audit was saved without its rows, so its models cannot be fitted again.")
        named = {each.name: each.recipe for each in (comparison.models if comparison else ())}
        named |= {record.name: record.recipe for record in evidence.models.records}
        if not (recipe := named.get(name) or recipe_named(evidence, name)):
            raise InputError(f"The audit has no model {name!r}. Its tables name them, in the column 'model'.")
        with one_thread():
            if problem.reopened:
                refitted_predictions(problem, evidence, evidence.models.records[evidence.position.get(name, 0)])
            fitted = problem.fit(recipe.in_fold(0))
        return AuditedModel(name, fitted, problem.fold(recipe.split).encoder, problem.dataset, recipe.without)

    def compare(self, other: "Audit") -> pd.DataFrame:
        """The two audits side by side, with changed verdicts first."""
        return compare(self.findings, other.findings)

    def again(self, **options: Any) -> "Audit":
        """A new audit of the same rows, with today's defaults and these options of `audit`."""
        spec = self.spec_of_rows()
        return audit(spec.table, **spec.choices.given | spec.settings.given | options)

    def spec_of_rows(self) -> AuditSpec:
        if self.problem is None:
            raise InputError("This audit was saved without its rows, so they cannot be audited again.")
        about = self.evidence.about
        kept = {name: about.options[name] for name in ("groups", "protected") if about.options.get(name)}
        if "protected" in kept:
            kept |= {name: about.options.get(name) for name in DECISION_SETTINGS}
        settings = Settings(explainers=self.evidence.explainers, max_epsilon=about.max_epsilon, seed=about.seed, **kept)
        return AuditSpec(*as_table(self.problem.dataset), settings)

    def to_bytes(self, *, rows: bool = False) -> bytes:
        """The content of a saved audit. It holds the table's rows only if asked."""
        if not rows:
            return archive.pack(archive.Saved(self.evidence, self.lens))
        if self.problem is None:
            raise InputError("This audit was saved without its rows, so it has none to save.")
        return archive.pack(
            archive.Saved(
                self.evidence, self.lens, archive.SavedRows(self.problem.dataset, self.problem.plan, self.problem.own)
            )
        )

    def save(self, path: str | PathLike[str], *, rows: bool = False) -> None:
        check_spared(self.inputs, [Path(path)])
        write_together({Path(path): self.to_bytes(rows=rows)})

    def export(self, directory: str | PathLike[str], *, rows: bool = False) -> None:
        """Write the files that `mamcr run` writes: all of them, or none."""
        folder = Path(directory)
        check_spared(self.inputs, (folder / name for name in files.NAMES))
        contents = {name: text.encode() for name, text in files.text_files(self.findings).items()}
        contents[files.SAVED_AUDIT] = self.to_bytes(rows=rows)
        folder.mkdir(parents=True, exist_ok=True)
        write_together({folder / name: content for name, content in contents.items()})

    def __repr__(self) -> str:
        return (
            f"<Audit of {self.evidence.about.name} at ε = {self.lens.epsilon:g}. {' '.join(headline(self.findings))}>"
        )


class Status:
    """What `progress` is called with."""

    def __init__(self, progress: Progress, lens: Lens) -> None:
        self.stage, self.fraction, self.estimate = progress.stage, progress.fraction, progress.estimate
        self._evidence, self._lens = progress.evidence, lens

    @cached_property
    def so_far(self) -> Audit | None:
        """None until it is known what is needed. That answer is final; the ranges then fill in."""
        return Audit(self._evidence(), self._lens) if self._evidence else None


@with_every_option
def audit(frame: Source, target: str | int, **options: Any) -> Audit:
    """Audit a table: which features do its good models rely on?

    `frame` is a DataFrame, a file's path or what `read_table` gives. `progress` is called with an object that has
    `stage`, `fraction`, `estimate` and `so_far`. None stands for an option's default. Bad input raises `InputError`,
    whose message names the cause.
    """
    spec, lens, control = read_keywords(frame, options | {"target": target})
    if progress := options.get("progress"):
        control = replace(control, on_progress=lambda made: progress(Status(made, lens)))
    return replace(carry_out(spec, control), lens=lens, inputs=files_among(frame, options))


def carry_out(spec: AuditSpec, control: Control) -> Audit:
    """The one way to run an audit."""
    try:
        evidence, problem = run_audit(spec, control, (*STAGES, *QUESTION_STAGES))
    except MemoryError as error:
        raise RunFailed(OUT_OF_MEMORY) from error
    return Audit(evidence, spec.settings.first_lens, problem)


def load(source: str | PathLike[str] | bytes) -> Audit:
    """Open a saved audit, from a path or from its bytes."""
    saved = archive.read(source if isinstance(source, bytes) else Path(source))
    about, rows = saved.evidence.about, saved.rows
    if rows is None:
        return Audit(saved.evidence, saved.lens)
    classes = {name: registry.model_class(name) for name in about.model_classes if name in registry.MODEL_CLASSES}
    problem = Problem(rows.dataset, rows.plan, about.metric, classes, about.seed, rows.own, reopened=True)
    return Audit(saved.evidence, saved.lens, problem)
