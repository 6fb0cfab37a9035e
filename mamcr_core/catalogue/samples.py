"""The tables that come with the app. A table's own name stands in curly quotes, where no outlet retitles it."""

from collections.abc import Mapping
from typing import NamedTuple

from mamcr_core.facts.fact import Nouns


class SampleWords(NamedTuple):
    title: str
    description: str
    credit: str
    titles: Mapping[str, str] = {}  # for some columns. The others' names get spaces between their words
    topics: Mapping[str, tuple[str, ...]] = {}  # each name holds where a topic is found with just these columns
    nouns: Mapping[str, Nouns] = {}  # by the outcome that is selected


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
        topics={
            "contract and time as a customer": ("Contract", "tenure", "TotalCharges"),
            "internet plan and its price": (
                *("InternetService", "MonthlyCharges", "OnlineSecurity", "OnlineBackup", "DeviceProtection"),
                *("TechSupport", "StreamingTV", "StreamingMovies"),
            ),
            "household": ("Partner", "Dependents"),
        },
        nouns={"Churn = “Yes”": Nouns("customers", "called", "leavers")},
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
        nouns={"reoffended = “1”": Nouns("defendants", "flagged")},
    ),
    "adult": SampleWords(
        "Adult income",
        "Whether 48,842 people in US census records earned over $50,000 a year, from 14 facts about life and work.",
        "Becker and Kohavi (1996), doi:10.24432/C5XW20, CC BY 4.0",
        {"fnlwgt": "census weight", "education-num": "level of education", "workclass": "kind of employer"},
        topics={
            "age and family": ("relationship", "marital-status", "age"),
            "schooling and job": ("occupation", "education", "education-num"),
        },
        nouns={"income = “>50K”": Nouns("people", "picked", "high earners")},
    ),
    "wine": SampleWords(
        "Wine quality",
        "Whether tasters gave each of 1,599 red wines a mark of 6 or more, from 11 laboratory measurements.",
        "Cortez, Cerdeira, Almeida, Matos and Reis (2009), doi:10.24432/C56S3T, CC BY 4.0",
        topics={
            "alcohol and density": ("alcohol", "density"),
            "sulfur dioxide": ("total sulfur dioxide", "free sulfur dioxide"),
            "volatile and citric acid": ("volatile acidity", "citric acid"),
        },
        nouns={"quality = “>= 6”": Nouns("wines", "picked", "good wines")},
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
        topics={
            "thallium scan and gender": ("thal", "gender"),
            "chest pain and angina": ("chest pain", "exerc ind ang"),
            "exercise test": ("max HR", "ST by exercise", "slope peak exc ST"),
        },
    ),
    "sonar": SampleWords(
        "Sonar",
        "Whether each of 208 sonar echoes came from a mine or a rock, from its energy in 60 frequency bands.",
        "Sejnowski and Gorman (1988), doi:10.24432/C5T01Q, CC BY 4.0",
        topics={
            f"bands {first} to {last}": tuple(f"band_{band:02}" for band in range(first, last + 1))
            for first, last in ((9, 13), (23, 25), (36, 38), (43, 50))
        },
        nouns={"object = “M”": Nouns("echoes", "flagged", "mines")},
    ),
    "diabetes": SampleWords(
        "Diabetes progression",
        "How far the disease advanced in a year in 442 patients, from ten first measurements. This is a regression.",
        "Efron, Hastie, Johnstone and Tibshirani (2004), as bundled with scikit-learn",
        {"bmi": "BMI", "ldl": "LDL", "hdl": "HDL", "cholesterol_to_hdl": "cholesterol to HDL"},
        topics={
            "triglycerides and HDL": ("log_triglycerides", "cholesterol_to_hdl", "hdl"),
            "cholesterol and LDL": ("total_cholesterol", "ldl"),
        },
    ),
    "cultivars": SampleWords(
        "Wine cultivars",
        "Which of three cultivars each of 178 Italian wines was made from, by 13 chemical measurements.",
        "Aeberhard and Forina (1991), doi:10.24432/C5PC7J, as bundled with scikit-learn",
        topics={
            "color, proline and alcohol": ("color_intensity", "proline", "alcohol"),
            "phenols and hue": (
                "flavanoids",
                "od280/od315_of_diluted_wines",
                "hue",
                "total_phenols",
                "proanthocyanins",
            ),
        },
    ),
}
