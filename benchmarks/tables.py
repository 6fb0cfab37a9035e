"""The tables that a benchmark runs on: the samples, and any further files that are named as FILE=TARGET."""

from collections.abc import Sequence
from pathlib import Path

from mamcr_core.data.choices import Choices
from mamcr_core.data.reading import read_table
from mamcr_core.data.samples import SAMPLES, load_sample
from mamcr_core.run.spec import AuditSpec


def spec_of(argument: str) -> AuditSpec:
    if argument in SAMPLES:
        return AuditSpec(load_sample(argument), SAMPLES[argument].choices)
    file, _, target = argument.partition("=")
    return AuditSpec(read_table(Path(file), Path(file).stem), Choices(target))


def named(arguments: Sequence[str]) -> list[str]:
    return list(arguments) or list(SAMPLES)
