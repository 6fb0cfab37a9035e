"""A table that the Data page can show, and the choices and settings made for it until they are run."""

import threading
import time
from dataclasses import dataclass, field, replace
from typing import Any

from mamcr_core.dashboard.server.specs import sample_holding, sample_spec
from mamcr_core.data.choices import ROLE_OPTIONS, Choices
from mamcr_core.data.prepare import describe_columns
from mamcr_core.data.read_options import ReadOptions
from mamcr_core.data.reading import read_table, sheet_names
from mamcr_core.data.table import Table
from mamcr_core.errors import InputError
from mamcr_core.models.registry import DEFAULT_CLASSES
from mamcr_core.notices import Answer
from mamcr_core.run.settings import Settings
from mamcr_core.run.spec import Brought


@dataclass(eq=False)
class Upload:
    """A file, read one way. A sample and a saved audit's rows have a table and no content."""

    name: str
    content: bytes = b""
    options: ReadOptions = field(default_factory=ReadOptions)
    table: Table | None = None
    source: str = field(default_factory=lambda: f"{time.time_ns():x}")  # shared by all readings of the file
    error: str = ""  # why there is no table
    sheets: tuple[str, ...] = ()
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def of(cls, table: Table) -> "Upload":
        sample = sample_holding(table)
        return cls(table.name, table=table, source=sample) if sample else cls(table.name, table=table)

    def read(self) -> Table | None:
        """Reads the file once, and gives its table. Where that fails it gives None, and `error` says why."""
        with self._lock:
            if self.table is None and not self.error:
                try:
                    self.sheets = sheet_names(self.content)
                    self.table = read_table(self.content, self.name, self.options)
                except InputError as error:
                    self.error = str(error)
            return self.table


@dataclass(eq=False)
class Draft:
    """A table with the choices and settings that the Data page holds for it."""

    upload: Upload
    choices: Choices = field(default_factory=Choices)
    settings: Settings = field(default_factory=Settings)
    brought: Brought = field(default_factory=Brought)
    edited: bool = False
    _choices_by_columns: dict[tuple[str, ...], Choices] = field(default_factory=dict)

    @classmethod
    def of_sample(cls, key: str) -> "Draft":
        spec = sample_spec(key)
        return cls(Upload.of(spec.table), spec.choices)

    def reread(self, **options: Any) -> None:
        """Reads the file with other options. The choices made for the old columns are kept, and come back with them."""
        old = self.upload
        new = Upload(old.name, old.content, replace(old.options, **options), source=old.source)
        if old.table:
            self._choices_by_columns[old.table.columns] = self.choices
        table = new.read()
        self.upload, self.edited = new, True
        self.choices = self._choices_by_columns.get(table.columns if table else (), Choices())

    def change_choices(self, **changes: Any) -> None:
        """Applies these changes. A new target drops the choices that were made for the old one."""
        choices = self.choices
        if (target := changes.get("target", choices.target)) != choices.target:
            ignore = tuple(name for name in changes.get("ignore", choices.ignore) if name != target)
            changes |= {"task": None, "positive": None, "cut": None, "ignore": ignore}
            changes |= {role: None for role in ROLE_OPTIONS if changes.get(role, getattr(choices, role)) == target}
        choices = replace(choices, **changes)
        if table := self.upload.read():
            describe_columns(table, choices)  # choices that leave no table of columns could not be undone
        self.choices, self.edited = choices, True

    def answer(self, given: Answer) -> None:
        self.change_choices(**vars(self.choices.answering(given)))

    def change_settings(self, **changes: Any) -> None:
        if changes.get("model_classes") == DEFAULT_CLASSES:
            changes["model_classes"] = None
        self.settings, self.edited = replace(self.settings, **changes), True
