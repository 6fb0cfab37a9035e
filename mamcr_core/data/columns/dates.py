"""Text becomes dates, as days since 1970, and times of day, as hours."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mamcr_core.data.columns.spellings import matches, parts, to_floats

_TIME = (
    r"(?P<hour>\d{1,2})[:.](?P<minute>[0-5]\d)(?:[:.](?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?P<zone>[+-]\d\d):?(?P<zone_minute>\d\d)?)?"
)
_DURATION = r"(?:(?P<days>\d+) days?,? )?(?P<hours>\d+):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?"
FIRST_YEAR, LAST_YEAR = 1678, 2261  # all that every pandas can hold. Dates beyond mostly stand for "none" or "never"
_DAY = (
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{4}[-/]\d\d|\d\d?/\d{4}"
    r"|(?:\d{1,2}(?:st|nd|rd|th)?[-/. ]*)?[a-z]{3,9}[-/. ]*(?:\d{1,2}(?:st|nd|rd|th)?[-/, ]+)?\d{2,4}"
)
_STAMP = rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<day>{_DAY})(?:(?:t|,? +)(?P<time>\d.*))?"
_COMPACT = r"^(\d{4})(\d\d)(\d\d)t(\d\d)(\d\d)(\d\d)"
_CENTURY = np.timedelta64(36_525, "D")
_DOUBTFUL_YEAR = 2030  # from here, spreadsheets too take two digits for the century before
_DAY_FIRST = ("%d-%m-%Y", "%d-%m-%y")
_MONTH_FIRST = ("%m-%d-%Y", "%m-%d-%y")
_UNMISTAKABLE = ("%Y-%m-%d", "%d-%b-%Y", "%d-%b-%y", "%b-%d-%Y", "%b-%d-%y", "%Y-%m", "%m-%Y", "%b-%Y")


@dataclass(frozen=True)
class Dates:
    values: np.ndarray  # NaN where a text is no date
    order: str = ""  # "day first" or "month first", where the texts needed one
    unsure: str | None = None  # a text whose day and month nothing in the column tells apart


def looks_dated(texts: pa.Array) -> np.ndarray:
    """Marks the texts that are shaped like a date, a time or a duration, without parsing them."""
    lower = _spelt_out(texts)
    month = matches(lower, r"[^a-z]*|.*(?:\d[t ]\d|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*")
    return (matches(lower, _STAMP) & month) | matches(lower, _TIME) | matches(lower, _DURATION)


def is_open_end(texts: pa.Array) -> np.ndarray:
    """Marks the dates that stand for "never" or "none", such as 9999-12-31."""
    return matches(texts, r"(?:.*[-/. ])?(?:[2-9]999|9000|[34]000|4712|000[01])(?:[-/. T].*)?")


def read_dates(texts: pa.Array, day_first: bool | None = None) -> Dates:
    """Reads one column's dates. Unless `day_first` says, the dates themselves must show the order of day and month."""
    found = parts(_spelt_out(texts), _STAMP)
    encoded = found["day"].dictionary_encode()
    days = pd.Series(encoded.dictionary.to_pylist(), dtype=object)
    days = days.str.replace(r"(?<=\d)(?:st|nd|rd|th)", "", regex=True)
    days = days.str.replace(r"([a-z]{3})[a-z]*", r"-\1-", regex=True)
    days = days.str.replace(r"[-/., ]+", "-", regex=True).str.strip("-")
    codes = np.asarray(encoded.indices)
    month_and_year = days.str.fullmatch(r"[a-z]{3}-(?:00|3[2-9]|[4-9]\d)").any()  # Jan-12 alone may be a day
    clear = _days(days, (*_UNMISTAKABLE, "%b-%y") if month_and_year else _UNMISTAKABLE)[codes]
    by_day, by_month = _days(days, _DAY_FIRST)[codes], _days(days, _MONTH_FIRST)[codes]

    only_day, only_month = (np.isnan(by_month) > np.isnan(by_day)).any(), (np.isnan(by_day) > np.isnan(by_month)).any()
    differing = np.flatnonzero(np.abs(by_day - by_month) > 0)
    unsure = texts[differing[0]].as_py() if day_first is None and only_day == only_month and len(differing) else None
    if day_first is None:
        day_first = bool(only_day)
    ordered = by_day if day_first else by_month
    order = "" if np.isnan(ordered).all() else "day first" if day_first else "month first"
    hours = np.where(matches(found["time"], ""), 0.0, read_times(found["time"]))
    return Dates(np.where(np.isnan(clear), ordered, clear) + hours / 24, order, unsure)


def read_times(texts: pa.Array) -> np.ndarray:
    """Reads times as hours since midnight, in UTC where a text gives its offset. A duration gives its hours."""
    found = parts(pc.utf8_lower(texts), _TIME)
    hour, minute, second, zone, zone_minute = (
        to_floats(found[name], ~matches(found[name], ""))
        for name in ("hour", "minute", "second", "zone", "zone_minute")
    )
    hour = np.where(matches(found["half"], ""), hour, hour % 12 + 12 * matches(found["half"], "pm"))
    offset = np.nan_to_num(zone + np.copysign(np.nan_to_num(zone_minute), zone) / 60)
    hours = hour + minute / 60 + np.nan_to_num(second) / 3600 - offset
    if (longer := np.isnan(hours) & matches(texts, _DURATION)).any():
        lengths = [to_floats(part, ~matches(part, "")) for part in parts(texts, _DURATION).values()]
        hours[longer] = np.dot([24, 1, 1 / 60, 1 / 3600], np.nan_to_num(lengths))[longer]
    return hours


def _spelt_out(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_lower(texts), _COMPACT, r"\1-\2-\3t\4:\5:\6")


def _in_one_span(stamps: np.ndarray) -> np.ndarray:
    """Moves two-digit years into the century that keeps them together.

    They are first read as 1969 to 2068, which puts those born in 55 after those born in 75.
    """
    years = stamps.astype("datetime64[Y]").astype(np.int64) + 1970
    seen = np.unique(years[~np.isnat(stamps)])
    if len(seen) < 2:
        return stamps
    gaps = np.diff(seen, prepend=seen[-1] - 100)
    earliest = seen[gaps.argmax()]
    if not gaps.argmax() or seen[-1] < _DOUBTFUL_YEAR:
        return stamps
    return np.where(years >= earliest, stamps - _CENTURY, stamps)


def _days(texts: pd.Series, formats: tuple[str, ...]) -> np.ndarray:
    """Reads each text as days since 1970, in the first of these formats that fits."""
    days = np.full(len(texts), np.nan)
    for layout in formats:
        unread = np.isnan(days)
        stamps = pd.to_datetime(texts[unread], format=layout, errors="coerce").to_numpy().astype("datetime64[D]")
        stamps[(stamps < np.datetime64(str(FIRST_YEAR))) | (stamps >= np.datetime64(str(LAST_YEAR + 1)))] = "NaT"
        stamps = _in_one_span(stamps) if "%y" in layout else stamps
        days[unread] = (stamps - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    return days
