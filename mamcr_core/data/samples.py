"""The tables that come with the app. sample_data/README.md gives their sources and coding."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from mamcr_core.data.choices import Choices
from mamcr_core.data.read_options import ReadOptions
from mamcr_core.errors import InputError
from mamcr_core.paths import APP_ROOT
from mamcr_core.text import quoted, quoted_listing

if TYPE_CHECKING:
    from mamcr_core.data.table import Table


@dataclass(frozen=True)
class Sample:
    title: str
    description: str
    credit: str
    file: str
    choices: Choices
    protected: tuple[str, ...] = ()  # columns worth checking as protected attributes
    favourable: str | None = None
    titles: dict[str, str] = field(default_factory=dict)  # on screen. Other names get spaces between their words

    @property
    def path(self) -> Path:
        return APP_ROOT / "sample_data" / self.file


FIRST_SAMPLE = "churn"  # the dashboard opens on it
SAMPLES: dict[str, Sample] = {
    "churn": Sample(
        "Telephone customers",
        "Whether each of 7,043 fictional customers left in the last month, from 19 facts about them and their plans.",
        "IBM's sample Telco Customer Churn, Apache License 2.0",
        "churn.csv",
        Choices("Churn"),
        protected=("gender", "SeniorCitizen"),
        titles={"Churn": "leaving", "tenure": "months as a customer", "Contract": "contract", "Partner": "partner"}
        | {"Dependents": "dependents", "StreamingTV": "streaming TV"},
    ),
    "compas": Sample(
        "COMPAS",
        "Whether 7,214 defendants in Broward County, Florida, were arrested or charged again, from six yes/no facts.",
        "ProPublica (Angwin, Larson, Mattu and Kirchner, 2016), coded as by Dong and Rudin (2020)",
        "compas.csv",
        Choices("reoffended"),
        protected=("race_african_american", "sex_male"),
        favourable="0",
        titles={"reoffended": "a new charge", "age_18_to_20": "aged 18 to 20", "sex_male": "male"}
        | {"no_prior_offenses": "clean record", "no_juvenile_offenses": "clean juvenile record"}
        | {"race_african_american": "African American", "charge_misdemeanor": "misdemeanor charge"},
    ),
    "adult": Sample(
        "Adult income",
        "Whether 48,842 people in US census records earned over $50,000 a year, from 14 facts about life and work.",
        "Becker and Kohavi (1996), doi:10.24432/C5XW20, CC BY 4.0",
        "adult.csv",
        Choices("income", positive=">50K"),
        protected=("race", "sex"),
        favourable=">50K",
        titles={"fnlwgt": "census weight", "education-num": "level of education", "workclass": "kind of employer"},
    ),
    "wine": Sample(
        "Wine quality",
        "Whether tasters gave each of 1,599 red wines a mark of 6 or more, from 11 laboratory measurements.",
        "Cortez, Cerdeira, Almeida, Matos and Reis (2009), doi:10.24432/C56S3T, CC BY 4.0",
        "wine_red.csv",
        Choices("quality", cut=6, value_names={"quality": "< 6:under 6,>= 6:6 or more"}),
    ),
    "heart": Sample(
        "Heart disease",
        "Whether 303 patients of the Cleveland Clinic had a narrowed coronary artery, from 13 clinical findings.",
        "Janosi, Steinbrunn, Pfisterer and Detrano (1989), doi:10.24432/C52P4X, CC BY 4.0",
        "heart.csv",
        Choices("diameter narrowing"),
        titles={
            "diameter narrowing": "a narrowed artery",
            "rest SBP": "blood pressure at rest",
            "thal": "thallium scan",
        }
        | {"max HR": "highest heart rate", "exerc ind ang": "angina on exercise", "rest ECG": "ECG at rest"}
        | {"ST by exercise": "ST depression on exercise", "slope peak exc ST": "ST slope on exercise"},
    ),
    "sonar": Sample(
        "Sonar",
        "Whether each of 208 sonar echoes came from a mine or a rock, from its energy in 60 frequency bands.",
        "Sejnowski and Gorman (1988), doi:10.24432/C5T01Q, CC BY 4.0",
        "sonar.csv",
        Choices("object", positive="M", value_names={"object": "M:a mine,R:a rock"}),
    ),
    "diabetes": Sample(
        "Diabetes progression",
        "How far the disease advanced in a year in 442 patients, from ten first measurements: a regression.",
        "Efron, Hastie, Johnstone and Tibshirani (2004), as bundled with scikit-learn",
        "diabetes.csv",
        Choices("progression"),
        titles={"bmi": "BMI", "ldl": "LDL", "hdl": "HDL", "cholesterol_to_hdl": "cholesterol to HDL"},
    ),
    "cultivars": Sample(
        "Wine cultivars",
        "Which of three cultivars each of 178 Italian wines was made from, by 13 chemical measurements: multiclass.",
        "Aeberhard and Forina (1991), doi:10.24432/C5PC7J, as bundled with scikit-learn",
        "cultivars.csv",
        Choices("cultivar"),
    ),
}


def load_sample(key: str) -> "Table":
    from mamcr_core.data.reading import read_table  # listing the samples, as --help does, needs no pandas

    if key not in SAMPLES:
        raise InputError(
            f"There is no sample {quoted(key)}. The samples are {quoted_listing(SAMPLES, most=len(SAMPLES))}."
        )
    sample = SAMPLES[key]
    known = ReadOptions(encoding="utf_8", delimiter=",", header=1, decimal=".")
    table = read_table(sample.path, sample.title, known)
    spaced = {name: re.sub(r"[_-]|(?<=[a-z]{2})(?=[A-Z])", " ", name) for name in table.columns}
    titles = {name: title.lower() for name, title in spaced.items() if title != name} | sample.titles
    return replace(table, asked=ReadOptions(), titles=titles)  # we asked, and not the user
