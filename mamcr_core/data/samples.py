"""The tables that come with the app. sample_data/README.md gives their sources and coding."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from mamcr_core.catalogue.samples import SAMPLE_WORDS
from mamcr_core.data.choices import Choices
from mamcr_core.data.read_options import ReadOptions
from mamcr_core.errors import InputError
from mamcr_core.paths import APP_ROOT
from mamcr_core.text import quoted, quoted_listing

if TYPE_CHECKING:
    from mamcr_core.data.table import Table


@dataclass(frozen=True)
class Sample:
    """A table that comes with the app, and the choices under which it is audited."""

    key: str
    file: str
    choices: Choices
    protected: tuple[str, ...] = ()  # columns worth checking as protected attributes
    favourable: str | None = None

    @property
    def title(self) -> str:
        return SAMPLE_WORDS[self.key].title

    @property
    def description(self) -> str:
        return SAMPLE_WORDS[self.key].description

    @property
    def credit(self) -> str:
        return SAMPLE_WORDS[self.key].credit

    @property
    def path(self) -> Path:
        return APP_ROOT / "sample_data" / self.file


FIRST_SAMPLE = "churn"  # the dashboard opens on it
SAMPLES = {
    sample.key: sample
    for sample in (
        Sample("churn", "churn.csv", Choices("Churn"), protected=("gender", "SeniorCitizen")),
        Sample(
            "compas",
            "compas.csv",
            Choices("reoffended"),
            protected=("race_african_american", "sex_male"),
            favourable="0",
        ),
        Sample("adult", "adult.csv", Choices("income", positive=">50K"), protected=("race", "sex"), favourable=">50K"),
        Sample(
            "wine", "wine_red.csv", Choices("quality", cut=6, value_names={"quality": "< 6:under 6,>= 6:6 or more"})
        ),
        Sample("heart", "heart.csv", Choices("diameter narrowing")),
        Sample("sonar", "sonar.csv", Choices("object", positive="M", value_names={"object": "M:a mine,R:a rock"})),
        Sample("diabetes", "diabetes.csv", Choices("progression")),
        Sample("cultivars", "cultivars.csv", Choices("cultivar")),
    )
}


def load_sample(key: str) -> "Table":
    """Reads a sample by its key, with readable titles for its columns."""
    from mamcr_core.data.reading import read_table  # listing the samples, as --help does, needs no pandas

    if key not in SAMPLES:
        raise InputError(
            f"There is no sample {quoted(key)}. The samples are {quoted_listing(SAMPLES, most=len(SAMPLES))}."
        )
    sample = SAMPLES[key]
    known = ReadOptions(encoding="utf_8", delimiter=",", header=1, decimal=".")
    table = read_table(sample.path, sample.title, known)
    spaced = {name: re.sub(r"[_-]|(?<=[a-z]{2})(?=[A-Z])", " ", name) for name in table.columns}
    words = SAMPLE_WORDS[key]
    titles = {name: title.lower() for name, title in spaced.items() if title != name} | dict(words.titles)
    table = replace(table, titles=titles, topic_names=words.topics, nouns=words.nouns)
    return replace(table, asked=ReadOptions())  # we asked, and not the user
