"""The rule and the list, against a count made model by model."""

from functools import cache
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from support.planted import mixed, patients, planted
from support.problems import TASKS, quick_audit

from mamcr_core import InputError, InputWarning, load
from mamcr_core.facts.fact import Outcome
from mamcr_core.facts.reliance import RivalLists
from mamcr_core.findings.rule_facts import selection_rule
from mamcr_core.outlets.terminal import terminal_text
from mamcr_core.questions.one_row.answer import facts, list_facts
from mamcr_core.questions.one_row.evidence import Tally
from mamcr_core.questions.one_row.measure import tallies
from mamcr_core.questions.one_row.panel import Panel

QUICK = {"explainers": ["dalex"], "models": 25, "splits": None}


@cache
def audited(task, **options):
    frame = mixed(task, rows=600)
    frame.insert(0, "customer_id", [f"={number:04}x" for number in range(600)])
    frame.loc[[0, 5], "y"] = None
    return frame, quick_audit(frame, **QUICK | options)


def lists_of(result, rows):
    return np.array([result.model(fit.name).decide(rows) for fit in Panel.of(result.findings, result.problem).fits])


def test_a_tally_worked_by_hand():
    selected = np.array([[1, 1, 1, 0, 0, 0], [1, 1, 0, 1, 0, 0], [1, 0, 0, 1, 1, 0]], bool)
    *_, last = tallies(selected, own=np.array([1, 1, 0, 0, 0, 1], bool))
    assert last == Tally(rows=6, length=3, every=1, some=4, swapped=1, own=3, own_in_every=1, own_in_none=1)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("epsilon", [0.02, 0.1])
@pytest.mark.usually(0, 4)
def test_the_list_and_its_facts_equal_what_the_models_taken_home_decide(task, epsilon):
    frame, result = audited(task, rate=0.2)
    result, frame = result.at(epsilon), frame.dropna(subset="y")
    found, lists = result.decide(), lists_of(result, frame)
    assert len(lists) == result.findings.good_models > 2
    assert lists.mean(1) == pytest.approx(0.2, abs=0.005)
    assert found.share.tolist() == pytest.approx(lists.mean(0)) and found.own.isna().all()
    assert found.customer_id.tolist() == frame.customer_id.tolist() and found.row.tolist() == list(frame.index + 1)
    every, some = lists.all(0).sum(), (lists.any(0) & ~lists.all(0)).sum()
    assert found.selected_by.value_counts().to_dict() == {"every": every, "some": some, "none": 598 - every - some}
    rule, shared, disputed, *_, differing = facts(result.findings)
    assert (rule.estimate.value, rule.source) == (0.2, "rate")
    assert (shared.estimate.value, shared.on_none, shared.models) == (every, 598 - every - some, len(lists))
    swapped = np.median([(one & ~other).sum() for one, other in permutations(lists, 2)])
    assert (disputed.estimate.value, disputed.swapped) == (some, round(swapped))
    one, other = (result.model(name).decide(frame) for name in result.rivals)
    assert isinstance(differing, RivalLists) and differing.estimate.value == (one != other).sum()


def test_the_cases_that_a_list_is_said_to_catch_are_caught_on_fresh_rows():
    result, fresh = quick_audit(planted(3000), rate=0.3, **QUICK), planted(30_000, seed=1)
    stated = list_facts(result.findings)[2]
    caught = np.median(lists_of(result, fresh) @ fresh.y / fresh.y.sum())
    assert stated.estimate.value / stated.cases == pytest.approx(caught, abs=0.02)
    assert stated.cases == planted(3000).y.sum()


def test_a_new_file_needs_no_target_and_no_rows_in_the_saved_audit(tmp_path):
    frame, result = audited("binary")
    opened, new = load(result.to_bytes()), frame[100:160].drop(columns="y")
    new.iloc[:, ::-1].rename(columns=str.upper).to_csv(tmp_path / "new.csv", index=False, sep=";", decimal=",")
    found = opened.decide(tmp_path / "new.csv")
    assert found.customer_id.tolist() == new.customer_id.tolist()
    assert found.share.tolist() == result.decide().set_index("row").share[new.index + 1].tolist()
    assert opened.decide(new).index.equals(new.index)
    with pytest.raises(InputError, match=r"needs 'colour' and 'size' \(is it 'sizes'\?\), which these rows lack"):
        opened.decide(new.rename(columns={"size": "sizes"}).drop(columns="colour"))
    with pytest.raises(InputError, match="'colour' has a label that the models do not know in 60 of 60 rows"):
        opened.decide(new.assign(colour=new.colour.str[0]))
    with pytest.raises(InputError, match="saved without its rows"):
        opened.decide()


def test_rows_that_differ_from_the_table_are_warned_of_or_refused_until_they_are_accepted():
    frame, result = audited("binary")
    opened, model = load(result.to_bytes()), result.model("reference-1")
    slightly, gravely = frame.assign(colour=frame.colour.mask(frame.index < 9, "redd")), frame.assign(size=np.nan)
    for ask in (opened.decide, model.decide, model.predict):
        with pytest.warns(
            InputWarning, match="'colour' has a label .* in 9 of 600 rows.*'redd', where the table has 'red'"
        ):
            ask(slightly)
    for decide in (opened.decide, model.decide):
        with pytest.raises(InputError, match=r"'size' is blank in 600 of 600 rows.*accept=\['size'\]"):
            decide(gravely)
        with pytest.warns(InputWarning, match="'size' is blank"):
            assert len(decide(gravely, accept=["size"])) == 600
    with pytest.warns(InputWarning, match="'size' is over .* in this row"):
        result.reasons(frame[:1].assign(size=500))


def test_held_out_rows_that_differ_are_told_in_python_and_in_the_terminal():
    frame = mixed()
    held_out = frame[300:].assign(colour=frame.colour.mask(frame.index > 395, "mauve"))
    with pytest.warns(InputWarning, match="Held-out rows: 'colour' has a label .* in 4 of 100 rows"):
        result = quick_audit(frame[:300], held_out=held_out, **QUICK)
    assert "Note: Held-out rows: 'colour' has a label" in terminal_text(result.findings)


def test_a_new_workbook_is_read_on_the_audits_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "years.xlsx") as book:
        for year, rows in (("2023", 100), ("2024", 200)):
            mixed(rows=rows).to_excel(book, sheet_name=year, index=False)
    opened = load(quick_audit(tmp_path / "years.xlsx", sheet="2024", **QUICK).to_bytes())
    assert len(opened.decide(tmp_path / "years.xlsx")) == 200


@pytest.mark.parametrize(("heading", "listed"), [("Customer ID", "customer_id"), ("Kunde", "Kunde")])
def test_a_new_files_ids_are_listed_under_any_heading(heading, listed):
    frame, result = audited("binary")
    assert result.decide(frame.rename(columns={"customer_id": heading}))[listed].tolist() == frame.customer_id.tolist()


def test_an_id_finds_all_its_rows_and_never_another_persons():
    result = quick_audit(patients(signal=True, count=100, visits=3).reset_index(), **QUICK)
    found = result.reasons("102")
    assert found.row.unique().tolist() == [4, 5, 6]
    assert found[found.row == 5].drop(columns="row").reset_index(drop=True).equals(result.reasons("row 5"))
    assert result.reasons(3).equals(result.reasons("row 3"))
    with pytest.raises(InputError, match="No row has the id '3'"):
        result.reasons("3")


def test_names_are_in_the_files_only_where_rows_are_asked_for(tmp_path):
    result = audited("binary")[1]
    result.export(tmp_path)
    assert not any(b"0007x" in file.read_bytes() for file in tmp_path.iterdir())
    assert not load(tmp_path / "audit.mamcr").answers.ids
    result.export(tmp_path, rows=True)
    assert "'=0007x" in pd.read_csv(tmp_path / "decisions.csv").customer_id.tolist()
    assert load(tmp_path / "audit.mamcr").reasons("=0007x").equals(result.reasons(8))


@pytest.mark.parametrize(
    ("task", "options", "selects"),
    [
        ("binary", {"cutoff": 0.7}, lambda model, rows: model.predict_proba(rows)[:, 1] >= 0.7),
        ("binary", {"cutoff": 0.7, "favourable": "no"}, lambda model, rows: model.predict_proba(rows)[:, 0] >= 0.7),
        (
            "multiclass",
            {"cutoff": 0.4, "favourable": "mid"},
            lambda model, rows: model.predict_proba(rows)[:, 1] >= 0.4,
        ),
        ("regression", {"cutoff": 90, "favourable": "low"}, lambda model, rows: model.predict(rows) <= 90),
    ],
)
def test_a_cutoff_is_the_best_models_and_the_others_select_as_many(task, options, selects):
    frame, result = audited(task, **options)
    best = result.model("reference-1")
    assert best.cutoff == options["cutoff"] and (best.decide(frame) == selects(best, frame)).all()
    assert lists_of(result, frame).mean(1) == pytest.approx(best.decide(frame).mean(), abs=0.03)
    rule = selection_rule(result.findings)
    assert (rule.source, rule.cutoff, rule.has_own) == ("cutoff", options["cutoff"], False)
    assert rule.picks_highest == (task != "regression")
    assert rule.outcome.label == (None if task == "regression" else options.get("favourable", "yes"))


@pytest.mark.parametrize(("options", "cutoff"), [({}, 0.5), ({"cutoff": 0.8}, 0.8)])
def test_one_rule_holds_for_the_users_model_the_groups_and_the_list(options, cutoff):
    frame = planted(1500).assign(group=np.resize(["a", "b", "b"], 1500))
    columns, training, held_out = ["strong", "copy_a"], frame[:1000], frame[1000:]
    model = LogisticRegression().fit(training[columns], training.y)
    result = quick_audit(training, model=model, held_out=held_out, protected="group", **QUICK | options)
    theirs = model.predict_proba(frame[columns])[:, 1] >= cutoff
    assert result.decide().own.tolist() == result.decide(frame).own.tolist() == theirs.tolist()
    assert result.evidence.rule.rate == pytest.approx(theirs[1000:].mean())
    own = list_facts(result.findings)[-1]
    listed = result.decide().selected_by[theirs]
    assert (own.estimate.value, own.on_every, own.on_none) == (
        len(listed),
        sum(listed == "every"),
        sum(listed == "none"),
    )
    assert selection_rule(result.findings).outcome == Outcome("y", "yes", is_yes=True)
    rates = result.alternatives.query("origin == 'own'").set_index("group").rate
    assert rates.to_dict() == pytest.approx(pd.Series(theirs[1000:]).groupby(held_out.group.values).mean().to_dict())
    for _, lines in result.alternatives.groupby("model"):
        assert np.average(lines.rate, weights=lines.rows) == pytest.approx(theirs[1000:].mean())
