"""Entities, dummies, orders, codes and derived columns are read from the values, and each guess can be reversed."""

import numpy as np
import pandas as pd
import pytest
from headlines import misreadings
from support.planted import labels, walks
from support.problems import dataset_of, problem_of
from traits import generate

from mamcr_core.data.choices import Choices
from mamcr_core.data.prepare import prepare
from mamcr_core.data.samples import SAMPLES, load_sample
from mamcr_core.data.saved_rows import as_table
from mamcr_core.data.structure.orders import order_of
from mamcr_core.data.table import from_frame
from mamcr_core.facts.table import NoticeKind
from mamcr_core.notices import Severity
from mamcr_core.run.planning import choose_unit

PEOPLE, VISITS = 90, 8
WHO, VISIT = np.divmod(np.arange(PEOPLE * VISITS), VISITS)
ROWS = len(WHO)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def visits(rng, ids, *, fixed=True, name="c1"):
    frame = pd.DataFrame({name: ids, "c2": rng.normal(size=ROWS)})
    if fixed:
        frame["c3"], frame["c4"] = rng.integers(18, 80, PEOPLE)[WHO], rng.normal(size=PEOPLE)[WHO]
    return frame.assign(y=frame.c2 + 2 * rng.normal(size=PEOPLE)[WHO] + rng.normal(size=ROWS)).sample(
        frac=1, random_state=0
    )


def reversed_once(frame, kind):
    """Gives the data set after a click on the first answer to the notice of this kind."""
    (notice,) = (notice for notice in dataset_of(frame).notices if notice.kind == kind and notice.answers)
    return prepare(from_frame(frame), Choices("y").answering(notice.answers[0]))


@pytest.mark.parametrize(
    "ids",
    [
        [f"K-{10_000 + each}" for each in WHO],
        700_000 + 13 * WHO,
        WHO + 1,
        [f"person{each}@example.org" for each in WHO],
        [f"{301 + each}{'' if each % 6 else 'D'}" for each in WHO],
        [f"{301 + each}_{turn}" for each, turn in zip(WHO, VISIT, strict=True)],
        [f"M{each}{'abcdefgh'[turn]}" for each, turn in zip(WHO, VISIT, strict=True)],
        [f"mouse{each}_rep{turn}.tif" for each, turn in zip(WHO, VISIT, strict=True)],
        [f"P-{each} ({turn})" for each, turn in zip(WHO, VISIT, strict=True)],
        [f"rep{turn}-S{each}" for each, turn in zip(WHO, VISIT, strict=True)],
    ],
)
def test_an_entity_is_found_under_any_heading(rng, ids):
    frame = visits(rng, ids)
    frame[["c3", "c4"]] = frame[["c3", "c4"]].mask(rng.random((ROWS, 2)) < 0.08)
    for dataset in (dataset_of(frame), dataset_of(frame, entity="c1")):
        assert pd.Series(WHO[frame.index]).groupby(dataset.entities.values).nunique().tolist() == [1] * PEOPLE
        assert "c1" not in dataset.feature_names
    assert reversed_once(frame, NoticeKind.ENTITY).entities is None


@pytest.mark.parametrize("name", ["Kundennummer", "Kunden-Nr.", "N° client", "Cliente", "Policy number"])
def test_a_heading_is_a_hint_in_several_languages(rng, name):
    assert dataset_of(visits(rng, [f"K-{each}" for each in WHO], fixed=False, name=name)).entities.name == name


@pytest.mark.parametrize(("name", "fixed"), [("c1", False), ("zip", True), ("Postleitzahl", True), ("product", True)])
def test_places_and_products_stay_features(rng, name, fixed):
    dataset = dataset_of(visits(rng, [f"P{each:03d}" for each in WHO], fixed=fixed, name=name))
    assert dataset.entities is None and name in dataset.feature_names


def test_ids_whose_stems_mean_nothing_and_numbers_with_their_squares_are_no_entities(rng):
    age = rng.integers(0, 70, ROWS)
    frame = pd.DataFrame(
        {"c1": [f"A{each}-{turn}" for each, turn in zip(WHO, VISIT, strict=True)], "c2": age, "c3": age**2}
    )
    assert dataset_of(frame.assign(y=age + 9 * rng.normal(size=ROWS))).entities is None


def test_numbers_that_act_as_labels_are_labels(rng):
    frame = visits(rng, 10_115 + 7 * WHO, fixed=False)
    assert len(dataset_of(frame).features[0].levels) == PEOPLE
    assert not reversed_once(frame, NoticeKind.CODES).features[0].is_category
    assert not dataset_of(frame.assign(y=np.sin(frame.c1 / 60) + 0.1 * rng.normal(size=ROWS))).features[0].is_category


@pytest.mark.parametrize("drop_first", [False, True])
@pytest.mark.parametrize("spelt", [int, bool, {True: "Yes", False: "No"}, {True: "x", False: ""}])
@pytest.mark.parametrize("names", [["region_east", "region_north", "region_south", "region_west"], [*"abcd"]])
def test_dummies_are_one_feature(rng, names, spelt, drop_first):
    region = rng.integers(4, size=ROWS)
    marks = pd.DataFrame({name: region == code for code, name in enumerate(names)}).iloc[:, int(drop_first) :]
    frame = marks.map(spelt.get) if isinstance(spelt, dict) else marks.astype(spelt)
    frame = frame.assign(rare=(np.arange(ROWS) == region.argmin()) * 1, y=region + rng.normal(size=ROWS))
    dataset = dataset_of(frame)
    (joined,) = (j for j, feature in enumerate(dataset.features) if feature.dummies)
    assert dataset.features[joined].headings == list(marks) and len(dataset.features) == 2
    assert (dataset.features[joined].name == "region") == names[0].startswith("region")
    assert pd.crosstab(dataset.values[:, joined], region).gt(0).sum().tolist() == [1] * 4
    assert reversed_once(frame, NoticeKind.DUMMIES).feature_names == (*marks, "rare")


def test_columns_that_exclude_each_other_by_chance_or_by_nature_stay_apart(rng):
    male = rng.random(ROWS) < 0.5
    frame = pd.DataFrame({f"symptom_{k}": np.arange(ROWS) // 8 == k for k in range(4)})
    frame = frame.assign(is_male=male, is_pregnant=~male & (rng.random(ROWS) < 0.2), y=rng.normal(size=ROWS))
    assert len(dataset_of(frame).features) == 6


@pytest.mark.parametrize(
    "order",
    [
        ("Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"),
        ("Very dissatisfied", "Somewhat dissatisfied", "Somewhat satisfied", "Very satisfied"),
        ("Stimme nicht zu", "Stimme eher nicht zu", "Stimme eher zu", "Stimme voll zu"),
        ("Poor", "Fair", "Good", "Very good", "Excellent"),
        ("Below average", "Average", "Above average"),
        ("très faible", "faible", "moyen", "élevé"),
        ("XS", "S", "M", "L", "XL"),
        ("0-4", "5-9", "10-19", "100+"),
        ("Under 18", "18 to 24", "25 to 34", "65 or older"),
        ("< $10,000", "$10,000 - $24,999", "$25,000 - $99,999", "> $100,000"),
        ("5-10k", "10k-20k", "20k+"),
        ("(-5, 0]", "(0, 2.5]", "(2.5, 10]"),
        ("0", "1", "2", "3+"),
        ("bis 100", "101 bis 250", "über 250"),
        ("< 6 months", "6-12 months", "1-2 years", "10+ years"),
        ("Stage I", "Stage II", "Stage III", "Stage IV"),
        ("1 - awful", "2 - so-so", "10 - splendid"),
    ],
)
def test_labels_keep_their_order(order):
    assert order_of(sorted(order)) == order_of([*order[::-1], "Don't know"]) == order


@pytest.mark.parametrize(
    "words",
    [
        [*"abcd"],
        ["Store 1", "Store 2", "Store 3"],
        ["500 g", "1 kg", "2 kg"],
        ["Men's", "Women's", "Kids"],
        ["High school", "Some college", "Low income"],
        ["Long Island", "Big Bear", "Old Town"],
        ["A11", "A12", "A13"],
        ["1h 30m", "2h 0m", "2h 15m"],
    ],
)
def test_other_labels_have_none(words):
    assert order_of(words) == ()


def test_an_order_can_be_given_removed_and_audited_again(rng):
    words = np.array(["egg", "chick", "hen"])
    frame = pd.DataFrame({"stage": pd.Categorical(words[VISIT % 3], words, ordered=True), "y": rng.normal(size=ROWS)})
    for dataset in (dataset_of(frame), prepare(*as_table(dataset_of(frame)))):
        assert (dataset.features[0].levels, dataset.features[0].ranked) == (tuple(words), 3)
    assert not reversed_once(frame, NoticeKind.ORDER).features[0].ranked
    assert dataset_of(frame.astype({"stage": str}), kinds={"stage": "ordered"}).features[0].levels == tuple(
        sorted(words)
    )


def homes(rng):
    frame = pd.DataFrame({"c1": rng.lognormal(4.5, 0.35, ROWS).round(), "c2": rng.normal(size=ROWS)})
    frame["c3"] = (frame.c1 / 25 + rng.normal(0, 0.3, ROWS)).round()
    return frame.assign(y=(3000 * frame.c1 * np.exp(0.25 * frame.c2 + rng.normal(0, 0.2, ROWS))).round(-2))


@pytest.mark.parametrize(
    "made",
    [
        lambda frame: (frame.y / frame.c1).round(2),
        lambda frame: (frame.y / frame.c1).round(),
        lambda frame: 100 * frame.c1 / frame.y,
        lambda frame: (frame.y / frame.c1).where(frame.index % 50 > 0, 1000),
        lambda frame: frame.y - frame.c1 - 400_000,
        lambda frame: (frame.y / frame.c1 / 200).round().where(frame.index % 5 > 0),
    ],
)
def test_a_column_made_from_the_outcome_is_left_out_and_asked_about(rng, made):
    frame = homes(rng)
    frame["c4"] = made(frame)
    dataset = dataset_of(frame)
    assert list(dataset.ignored) == ["c4"]
    assert [each.severity for each in dataset.notices if each.kind == NoticeKind.LEAK] == [Severity.CAUTION]
    assert not reversed_once(frame, NoticeKind.LEAK).ignored
    assert not any(notice.kind == NoticeKind.LEAK for notice in dataset_of(frame, ignore=["c4"]).notices)


def test_a_time_of_follow_up_is_left_out_and_a_strong_cause_is_not(rng):
    risk = rng.normal(size=ROWS)
    death, end = rng.exponential(1500 * np.exp(-risk / 2)), rng.uniform(700, 1100, ROWS)
    assert list(dataset_of(pd.DataFrame({"c1": risk, "c2": np.minimum(death, end), "y": death < end})).ignored) == [
        "c2"
    ]
    for cause in (rng.exponential(size=ROWS), rng.uniform(size=ROWS), rng.lognormal(size=ROWS)):
        for slope in (1, 3, 8, 30):
            y = labels(slope * (cause - np.median(cause)) / cause.std(), rng)
            assert not dataset_of(pd.DataFrame({"c1": risk, "c2": cause, "y": y})).ignored


def test_a_date_that_stops_at_the_outcome_is_left_out_and_does_not_tell_the_time(rng):
    days = rng.exponential(1500, ROWS)
    seen = pd.Timestamp("2020") + pd.to_timedelta(days.clip(0, 1000).round(), "D")
    dataset = dataset_of(pd.DataFrame({"c1": rng.normal(size=ROWS), "c2": seen, "y": days < 1000}))
    assert list(dataset.ignored) == ["c2"] and not dataset.times


def test_a_trend_is_kept_from_tracing_a_measurement_that_acts(rng):
    days = pd.date_range("2024-01-01", periods=ROWS, freq="11h")
    temp = -12 * np.cos(2 * np.pi * days.day_of_year / 365) + rng.normal(size=ROWS)
    frame = pd.DataFrame({"when": days, "temp": temp, "y": 0.3 * temp + rng.normal(size=ROWS)})
    assert dataset_of(frame).features[0].trend_pieces == 1
    assert [len(each.cuts) for each in problem_of(frame).preprocessing.numbers.values() if each.parts] == [0]
    free = (
        reversed_once(frame, NoticeKind.TREND),
        dataset_of(frame.assign(temp=rng.permutation(temp))),
        dataset_of(walks(2)),
    )
    assert not any(feature.trend_pieces for dataset in free for feature in dataset.features)


def test_a_choice_that_does_not_decide_the_split_says_why(rng):
    frame = visits(rng, [f"K-{each}" for each in WHO]).assign(day=pd.date_range("2020", periods=ROWS))

    def said(frame, **choices):
        return [(each.severity, *each.columns) for each in choose_unit(dataset_of(frame, **choices), None).notices]

    assert (Severity.REMARK, "c1") in said(frame, ignore=["c1"])
    assert (Severity.REMARK, "day") in said(frame, entity="c1", time="day")
    series = walks().assign(who=np.arange(1000) % 50)
    assert (Severity.CAUTION, "date") in said(series, entity="who") and not said(series, entity="who", ignore=["date"])


def test_nothing_is_found_in_plain_tables_or_in_the_samples():
    assert not [fault for seed in range(60) for fault in misreadings(generate(seed, plain=True))]
    for key, sample in SAMPLES.items():
        dataset = prepare(load_sample(key), sample.choices)
        assert not (dataset.entities or any(notice.answers for notice in dataset.notices))
        assert list(dataset.ignored) == (["customerID"] if key == "churn" else [])
