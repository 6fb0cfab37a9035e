"""The tables that come with the app. A table's own name stands in curly quotes, where no outlet retitles it."""

from collections.abc import Mapping
from typing import NamedTuple


class SampleWords(NamedTuple):
    title: str
    description: str
    credit: str
    titles: Mapping[str, str] = {}  # for some columns. The others' names get spaces between their words


SAMPLE_WORDS = {
    "churn": SampleWords(
        "Telephone customers",
        "Whether each of 7,043 fictional customers left in the last month, from 19 facts about them and their plans.",
        "IBM's sample “Telco Customer Churn”, Apache License 2.0",
        {
            "Churn": "leaving",
            "tenure": "months as a customer",
            "Contract": "contract",
            "Partner": "partner",
            "Dependents": "dependents",
            "StreamingTV": "streaming TV",
        },
    ),
    "compas": SampleWords(
        "COMPAS",
        "Whether 7,214 defendants in Broward County, Florida, were arrested or charged again, from six yes/no facts.",
        "ProPublica (Angwin, Larson, Mattu and Kirchner, 2016), coded as by Dong and Rudin (2020)",
        {
            "reoffended": "a new charge",
            "age_18_to_20": "aged 18 to 20",
            "sex_male": "male",
            "no_prior_offenses": "clean record",
            "no_juvenile_offenses": "clean juvenile record",
            "race_african_american": "African American",
            "charge_misdemeanor": "misdemeanor charge",
        },
    ),
    "adult": SampleWords(
        "Adult income",
        "Whether 48,842 people in US census records earned over $50,000 a year, from 14 facts about life and work.",
        "Becker and Kohavi (1996), doi:10.24432/C5XW20, CC BY 4.0",
        {"fnlwgt": "census weight", "education-num": "level of education", "workclass": "kind of employer"},
    ),
    "wine": SampleWords(
        "Wine quality",
        "Whether tasters gave each of 1,599 red wines a mark of 6 or more, from 11 laboratory measurements.",
        "Cortez, Cerdeira, Almeida, Matos and Reis (2009), doi:10.24432/C56S3T, CC BY 4.0",
    ),
    "heart": SampleWords(
        "Heart disease",
        "Whether 303 patients of the Cleveland Clinic had a narrowed coronary artery, from 13 clinical findings.",
        "Janosi, Steinbrunn, Pfisterer and Detrano (1989), doi:10.24432/C52P4X, CC BY 4.0",
        {
            "diameter narrowing": "a narrowed artery",
            "rest SBP": "blood pressure at rest",
            "thal": "thallium scan",
            "max HR": "highest heart rate",
            "exerc ind ang": "angina on exercise",
            "rest ECG": "ECG at rest",
            "ST by exercise": "ST depression on exercise",
            "slope peak exc ST": "ST slope on exercise",
        },
    ),
    "sonar": SampleWords(
        "Sonar",
        "Whether each of 208 sonar echoes came from a mine or a rock, from its energy in 60 frequency bands.",
        "Sejnowski and Gorman (1988), doi:10.24432/C5T01Q, CC BY 4.0",
    ),
    "diabetes": SampleWords(
        "Diabetes progression",
        "How far the disease advanced in a year in 442 patients, from ten first measurements. This is a regression.",
        "Efron, Hastie, Johnstone and Tibshirani (2004), as bundled with scikit-learn",
        {"bmi": "BMI", "ldl": "LDL", "hdl": "HDL", "cholesterol_to_hdl": "cholesterol to HDL"},
    ),
    "cultivars": SampleWords(
        "Wine cultivars",
        "Which of three cultivars each of 178 Italian wines was made from, by 13 chemical measurements.",
        "Aeberhard and Forina (1991), doi:10.24432/C5PC7J, as bundled with scikit-learn",
    ),
}
