"""The Python interface: `audit` and its result."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from mamcr_core.data.choices import Choices
from mamcr_core.data.dataset import Task
from mamcr_core.data.held_out import join_held_out
from mamcr_core.data.prepare import prepare
from mamcr_core.data.reading import read_table
from mamcr_core.data.table import Table, from_frame
from mamcr_core.document import files
from mamcr_core.document.html import report_html
from mamcr_core.errors import InputError
from mamcr_core.explainers.registry import DEFAULT_EXPLAINERS
from mamcr_core.findings import tables
from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.summary import headline
from mamcr_core.findings.view import Findings, Lens
from mamcr_core.models import registry
from mamcr_core.questions.comparison.answer import compare
from mamcr_core.questions.own_model.measure import place_own_model
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.execution.control import Control, Progress
from mamcr_core.run.pipeline import run_audit
from mamcr_core.run.problems import pose
from mamcr_core.run.settings import PAPER_EPSILON, Settings
from mamcr_core.store import archive
from mamcr_core.store.atomic import write_atomically

Source: TypeAlias = pd.DataFrame | Table | str | PathLike[str]


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """A finished audit, seen at one ε. It never changes: `at` gives another view of it, without computing."""

    evidence: Evidence
    lens: Lens
    problem: Problem | None = None  # the rows and splits, from which any model can be fitted again

    def at(
        self,
        epsilon: float | None = None,
        *,
        explainers: Iterable[str] | None = None,
        rbo_p: float | None = None,
        materiality: float | None = None,
    ) -> "Audit":
        names = None if explainers is None else _names(explainers)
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

    @property
    def ranges(self) -> pd.DataFrame:
        return tables.ranges(self.findings)

    @property
    def groups(self) -> pd.DataFrame:
        return tables.groups(self.findings)

    @property
    def stability(self) -> pd.DataFrame:
        return tables.stability(self.findings)

    @property
    def models(self) -> pd.DataFrame:
        return tables.models(self.findings)

    @property
    def importances(self) -> pd.DataFrame:
        return tables.importances(self.findings)

    @property
    def theta(self) -> pd.DataFrame:
        return tables.theta(self.findings)

    @property
    def summary(self) -> dict[str, Any]:
        return files.summary(self.findings)

    @property
    def protected(self) -> pd.DataFrame:
        return tables.protected(self.findings)

    @property
    def own_model(self) -> pd.DataFrame:
        return tables.own_model(self.findings)

    def good_models(self, *, without: Iterable[str] = (), within: float | None = None) -> pd.DataFrame:
        """The members that were fitted without these features, and whose gap is at most `within`."""
        return tables.good_models(self.findings, without=_names(without), within=within)

    def compare(self, other: "Audit") -> pd.DataFrame:
        """The two audits side by side, with changed verdicts first."""
        return compare(self.findings, other.findings)

    def to_bytes(self, *, rows: bool = False) -> bytes:
        """The content of a saved audit. It holds the table's rows only if asked."""
        if not rows:
            return archive.pack(archive.Saved(self.evidence, self.lens))
        if self.problem is None:
            raise InputError("This audit was saved without its rows, so it has none to save.")
        return archive.pack(
            archive.Saved(self.evidence, self.lens, archive.Rows(self.problem.dataset, self.problem.held_out))
        )

    def save(self, path: str | PathLike[str], *, rows: bool = False) -> None:
        write_atomically(Path(path), self.to_bytes(rows=rows))

    def export(self, directory: str | PathLike[str], *, rows: bool = False) -> None:
        """Write the files that `mamcr run` writes."""
        folder = Path(directory)
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.text_files(self.findings).items():
            write_atomically(folder / name, content.encode())
        write_atomically(folder / "report.html", report_html(self.findings).encode())
        self.save(folder / "audit.mamcr", rows=rows)

    def __repr__(self) -> str:
        return (
            f"<Audit of {self.evidence.about.name} at ε = {self.lens.epsilon:g}. {' '.join(headline(self.findings))}>"
        )


def audit(
    frame: Source,
    target: str | int,
    *,
    task: Task | None = None,
    positive: Any = None,
    cut: float | None = None,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    kinds: Mapping[str, Any] | None = None,
    rename: Mapping[str, str] | None = None,
    missing: Iterable[str] = (),
    guess_markers: bool = True,
    epsilon: float | None = None,
    max_epsilon: float | None = None,
    models: int | None = None,
    explainers: Iterable[str] = DEFAULT_EXPLAINERS,
    model_class: Any = "logistic",
    metric: str | None = None,
    splits: int | None = None,
    groups: Iterable[Iterable[str]] | None = None,
    protected: Iterable[str] = (),
    model: Any = None,
    held_out: Source | None = None,
    preset: str | None = None,
    engine: str = "native",
    skater_method: str = "model-scoring",
    rbo_p: float = Lens.rbo_p,
    materiality: float = Lens.materiality,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
    progress: Callable[[Progress], None] | None = None,
) -> Audit:
    """Audit a table: which features do its good models rely on? docs/python.md describes each option.

    Bad input raises `InputError`, whose message names the cause.
    """
    if epsilon is None:
        epsilon = PAPER_EPSILON if preset == "paper" else min(Lens.epsilon, max_epsilon or 1)
    lens = Lens(epsilon, None, rbo_p, materiality)
    if max_epsilon is not None and epsilon > max_epsilon:
        raise InputError(f"ε = {epsilon:g} is beyond the widest ε, {max_epsilon:g}.")
    if model is not None and held_out is None:
        raise InputError("Give `held_out` too: rows that your model was not trained on, with the table's columns.")
    table, held_out_rows = (_table(frame), None) if held_out is None else join_held_out(_table(frame), _table(held_out))
    choices = Choices(
        target=target,
        task=task,
        positive=positive,
        cut=cut,
        ignore=_names(ignore),
        keep=_names(keep),
        kinds=dict(kinds or {}),
        rename=dict(rename or {}),
        missing=_names(missing),
        guess_markers=guess_markers,
    )
    settings = Settings(
        models=models,
        explainers=_names(explainers),
        model_classes=_names(model_class) if isinstance(model_class, str | list | tuple) else (model_class,),
        metric=metric,
        max_epsilon=max(epsilon, Settings.max_epsilon) if max_epsilon is None else max_epsilon,
        splits=splits,
        groups=None if groups is None else tuple(_shown_names(table, choices, group) for group in groups),
        protected=_shown_names(table, choices, protected),
        preset=preset,
        engine=engine,
        skater_method=skater_method,
        seed=seed,
    )
    control = Control(jobs, scheduler, cache, on_progress=progress or (lambda _: None))
    dataset = prepare(table, choices)
    problem = pose(dataset, settings, held_out_rows)
    evidence = run_audit(dataset, problem, settings, control)
    if model is not None:
        evidence = place_own_model(evidence, problem, model, table, choices)
    return Audit(evidence, lens, problem)


def load(source: str | PathLike[str] | bytes) -> Audit:
    """Open a saved audit, from a path or from its bytes."""
    saved = archive.read(source if isinstance(source, bytes) else Path(source))
    about, rows = saved.evidence.about, saved.rows
    if rows is None:
        return Audit(saved.evidence, saved.lens)
    classes = {name: registry.model_class(name) for name in about.model_classes if name in registry.MODEL_CLASSES}
    return Audit(saved.evidence, saved.lens, Problem(rows.dataset, rows.held_out, about.metric, classes, about.seed))


def _shown_names(table: Table, choices: Choices, columns: Iterable[str]) -> tuple[str, ...]:
    """A column may be given by its own name, its position or the name that it is shown under."""
    shown = {table.find(column): name for column, name in choices.rename.items()}
    found = (column if column in shown.values() else table.find(column) for column in _names(columns))
    return tuple(shown.get(column, column) for column in found)


def _table(source: Source) -> Table:
    if isinstance(source, str | PathLike):
        return read_table(Path(source), Path(source).name)
    return source if isinstance(source, Table) else from_frame(source)


def _names(names: Iterable[Any]) -> tuple[Any, ...]:
    """One name on its own is a list of one, not of its letters."""
    return (names,) if isinstance(names, str) else tuple(names)
