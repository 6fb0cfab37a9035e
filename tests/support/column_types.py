"""Seeded tables whose columns are of every type, in every format, and as their owner would read them again."""

import numpy as np
import pandas as pd
from support.planted import labels

TOWNS = ["Besançon", "Genève", "Kyiv", "Oslo", "São Paulo", "東京"]
FORMATS = ["frame", "csv", "german.csv", "parquet", "xlsx"]


def _some_blank(values, rng, blank=None):
    return pd.Series(values, dtype=object).where(rng.random(len(values)) > 0.12, blank)


# Each turns codes from 0 to 5 into cells.
TYPES = {
    "float": lambda codes, rng: (codes + rng.random(len(codes))).round(3),
    "float, blanks": lambda codes, rng: _some_blank(codes + rng.random(len(codes)).round(2), rng).astype(float),
    "whole number": lambda codes, rng: codes * 7 + rng.integers(7, size=len(codes)),
    "nullable whole": lambda codes, rng: _some_blank(codes * 3, rng).astype("Int64"),
    "marker": lambda codes, rng: _some_blank(20 + codes * 9 + rng.integers(9, size=len(codes)), rng, -999).astype(int),
    "bool": lambda codes, rng: codes > 2,
    "bool, blanks": lambda codes, rng: _some_blank(codes > 2, rng),
    "nullable bool": lambda codes, rng: _some_blank(codes > 2, rng).astype("boolean"),
    "text": lambda codes, rng: np.array(["red", "green", "blue", "teal", "pink", "grey"])[codes],
    "text, blanks": lambda codes, rng: _some_blank(np.array([*"uvwxyz"])[codes], rng),
    "text, marker": lambda codes, rng: _some_blank(np.array([*"klmnop"])[codes], rng, "?"),
    "spellings": lambda codes, rng: np.array(["Oslo", "oslo", "New York", "new  York", "Rome ", "Rome"])[codes],
    "non-ASCII": lambda codes, rng: np.array(TOWNS)[codes],
    "numeric category": lambda codes, rng: pd.Categorical(np.array([3, 5, 8, 13, 21, 34])[codes]),
    "ordered category": lambda codes, rng: pd.Categorical(10 * codes + 10, ordered=True),
    "ordered labels": lambda codes, rng: pd.Categorical.from_codes(codes // 2, ["low", "medium", "high"], ordered=True),
    "date": lambda codes, rng: (
        pd.Timestamp("2020-01-01") + pd.to_timedelta(codes * 60 + rng.integers(60, size=len(codes)), "D")
    ),
}


def typed_table(rng, task, types, rows=500):
    """Every column acts on `y`, and each is named for its type."""
    codes = rng.integers(6, size=(len(types), rows))
    signal = sum(rng.normal(size=6)[each] + (each - 2.5) / 3 for each in codes) + rng.normal(size=rows) / 2
    signal = 2 * (signal - signal.mean()) / signal.std()
    targets = {
        "binary": labels(signal, rng),
        "multiclass": np.digitize(signal + rng.normal(size=rows), [-1, 1]),
        "regression": (20 + signal + rng.normal(size=rows)).round(3),
    }
    columns = {name.replace(",", ""): TYPES[name](each, rng) for name, each in zip(types, codes, strict=True)}
    return pd.DataFrame(columns).assign(y=targets[task])


def saved(frame, path):
    """The file, or for the format "frame" the frame itself."""
    if path.name.endswith("frame"):
        return frame
    if path.suffix == ".csv":
        frame.to_csv(path, index=False, **_marks(path))
    else:
        getattr(frame, {".parquet": "to_parquet", ".xlsx": "to_excel"}[path.suffix])(path, index=False)
    return path


def read_again(source, like):
    """With the categories and dates of `like`, which a text file forgets."""
    if isinstance(source, pd.DataFrame):
        return source
    read = {".csv": pd.read_csv, ".parquet": pd.read_parquet, ".xlsx": pd.read_excel}[source.suffix]
    frame = read(source, **_marks(source))
    return frame.astype({name: like[name].dtype for name in like.select_dtypes(["category", "datetime"])})


def _marks(path):
    return {"sep": ";", "decimal": ","} if "german" in path.name else {}
