"""The Python interface: `audit` and its result."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mamcr_core.data.choices import Choices
from mamcr_core.data.dataset import Task
from mamcr_core.data.prepare import prepare
from mamcr_core.data.reading import read_table
from mamcr_core.data.table import Table, from_frame
from mamcr_core.errors import InputError
from mamcr_core.explainers.registry import DEFAULT_EXPLAINERS
from mamcr_core.findings import tables
from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.summary import headline
from mamcr_core.findings.view import Findings, Lens
from mamcr_core.rashomon.problem import Problem
from mamcr_core.report import files
from mamcr_core.run.control import Control, Progress
from mamcr_core.run.pipeline import run_audit
from mamcr_core.run.problems import pose
from mamcr_core.run.settings import PAPER_EPSILON, Settings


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

    def export(self, directory: str | PathLike[str]) -> None:
        """Write the files that `mamcr run` writes."""
        folder = Path(directory)
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.text_files(self.findings).items():
            (folder / name).write_text(content, encoding="utf-8", newline="")

    def __repr__(self) -> str:
        return (
            f"<Audit of {self.evidence.about.name} at ε = {self.lens.epsilon:g}. {' '.join(headline(self.findings))}>"
        )


def audit(
    frame: pd.DataFrame | Table | str | PathLike[str],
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
    epsilon: float | None = None,
    max_epsilon: float | None = None,
    models: int | None = None,
    explainers: Iterable[str] = DEFAULT_EXPLAINERS,
    model_class: Any = "logistic",
    metric: str | None = None,
    splits: int | None = None,
    groups: Iterable[Iterable[str]] | None = None,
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
    settings = Settings(
        models=models,
        explainers=_names(explainers),
        model_classes=_names(model_class) if isinstance(model_class, str | list | tuple) else (model_class,),
        metric=metric,
        max_epsilon=max(epsilon, Settings.max_epsilon) if max_epsilon is None else max_epsilon,
        splits=splits,
        groups=None if groups is None else tuple(_names(group) for group in groups),
        preset=preset,
        engine=engine,
        skater_method=skater_method,
        seed=seed,
    )
    control = Control(jobs, scheduler, cache, on_progress=progress or (lambda _: None))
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
    )
    dataset = prepare(_table(frame), choices)
    problem = pose(dataset, settings)
    return Audit(run_audit(dataset, problem, settings, control), lens, problem)


def _table(source: pd.DataFrame | Table | str | PathLike[str]) -> Table:
    if isinstance(source, str | PathLike):
        return read_table(Path(source), Path(source).name)
    return source if isinstance(source, Table) else from_frame(source)


def _names(names: Iterable[Any]) -> tuple[Any, ...]:
    """One name on its own is a list of one, not of its letters."""
    return (names,) if isinstance(names, str) else tuple(names)
