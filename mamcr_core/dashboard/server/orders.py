"""An order says what to audit and how. Carrying one out gives the audit."""

import threading
from dataclasses import dataclass, replace
from functools import cache

from mamcr_core.api import Audit
from mamcr_core.dashboard.server import environment
from mamcr_core.dashboard.server.jobs import turn_at
from mamcr_core.data.choices import Choices
from mamcr_core.data.held_out import join_held_out
from mamcr_core.data.prepare import prepare
from mamcr_core.data.samples import SAMPLES, load_sample
from mamcr_core.data.table import Table
from mamcr_core.findings.view import Lens
from mamcr_core.questions.own_model.measure import place_own_model
from mamcr_core.run.execution.control import Control, Progress
from mamcr_core.run.pipeline import run_audit
from mamcr_core.run.problems import pose
from mamcr_core.run.settings import PAPER_EPSILON, Settings
from mamcr_core.store.skops_files import SkopsFile

FIRST_SAMPLE = "compas"
sample_table = cache(load_sample)


@dataclass(frozen=True)
class ModelUpload:
    name: str
    file: SkopsFile
    held_out: Table


@dataclass(frozen=True)
class Order:
    source: str | Table  # a sample's key, or an uploaded table
    choices: Choices
    settings: Settings
    own_model: ModelUpload | None = None

    @property
    def sample(self) -> str | None:
        """The sample's key, where the order holds nothing that was uploaded."""
        return self.source if isinstance(self.source, str) and self.own_model is None else None

    @property
    def table(self) -> Table:
        return sample_table(self.source) if isinstance(self.source, str) else self.source

    @property
    def name(self) -> str:
        name = SAMPLES[self.source].title if isinstance(self.source, str) else self.source.name
        return f"{name} with {self.own_model.name}" if self.own_model else name

    @property
    def is_default(self) -> bool:
        return self.sample is not None and self == sample_order(self.sample)

    @property
    def first_lens(self) -> Lens:
        return Lens(min(PAPER_EPSILON if self.settings.is_paper else Lens.epsilon, self.settings.max_epsilon))

    def with_settings(self, **changes: object) -> "Order":
        return replace(self, settings=replace(self.settings, **changes))  # type: ignore[arg-type]


def sample_order(key: str) -> Order:
    return Order(key, SAMPLES[key].choices, Settings())


# The samples' default audits are public and never change, so all visitors share them.
_default_audits: dict[str, Audit] = {}
_default_gates = {key: threading.Semaphore() for key in SAMPLES}


def carry_out(order: Order, control: Control) -> Audit:
    if order.sample is None or not order.is_default:
        with turn_at(_run_gate(), control):
            return _run(order, control)
    with turn_at(_default_gates[order.sample], control):
        if order.sample not in _default_audits:
            _default_audits[order.sample] = _run(order, control)
        return _default_audits[order.sample]


@cache
def _run_gate() -> threading.Semaphore:
    return threading.Semaphore(environment.most_runs())


def _run(order: Order, control: Control) -> Audit:
    control.on_progress(Progress("Preparing the table", 0.0))
    own = order.own_model
    table, held_out_rows = join_held_out(order.table, own.held_out) if own else (order.table, None)
    dataset = prepare(table, order.choices)
    problem = pose(dataset, order.settings, held_out_rows)
    evidence = run_audit(dataset, problem, order.settings, control)
    if own:
        control.on_progress(Progress("Scoring and explaining your model", 0.95))
        evidence = place_own_model(evidence, problem, own.file, table, order.choices, control.cancel)
    return Audit(evidence, order.first_lens, problem)
