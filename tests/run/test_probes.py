"""Tables whose usual score is too good, and tables on which the probes must say nothing."""

import shlex
from functools import cache

import numpy as np
import pandas as pd
import pytest
from probes import CLOSE, QUIET, probed, quiet_table
from scipy.special import expit
from support.facts import facts, the
from topics import with_topics

from mamcr_core import audit, load
from mamcr_core.catalogue.wording import sentence
from mamcr_core.cli import main
from mamcr_core.facts.probes import ProbedScore
from mamcr_core.facts.reliance import BestScore
from mamcr_core.facts.table import LeftOut
from mamcr_core.findings.probes import probed_scores
from mamcr_core.keywords import read_keywords
from mamcr_core.outlets.front import doubts
from mamcr_core.questions.reliance.conclusions import best_score

QUICK = {"explainers": ["dalex"], "models": 12, "jobs": 1}


def numbers(rng, rows, width=4):
    return pd.DataFrame(rng.normal(size=(rows, width)).round(3), columns=[*"abcdef"][:width])


def repeated_cases(seed=0, cases=300, each=5):
    """Each case comes several times with small changes, and has one outcome. Only `a` tells it."""
    rng = np.random.default_rng(seed)
    frame = numbers(rng, cases, 5)
    outcome, who = (rng.random(cases) < expit(1.8 * frame.a)) * 1, rng.permutation(cases * each) % cases
    moved = frame.iloc[who].reset_index(drop=True) + 0.02 * rng.normal(size=(len(who), 5))
    return moved.round(3).assign(y=outcome.to_numpy()[who])


def numbered_customers():
    """A customer's number is all that knows their own level."""
    rng = np.random.default_rng(0)
    who = rng.integers(120, size=1500)
    frame = numbers(rng, len(who), 3).assign(c=5001 + who)
    return frame.assign(y=(frame.a + 1.2 * rng.normal(size=120)[who] + 0.4 * rng.normal(size=len(who))).round(3))


def walks():
    steps = np.random.default_rng(3).normal(size=(700, 5))
    return pd.DataFrame(steps.cumsum(0).round(2), columns=[*"abcdy"])


def matches():
    rng = np.random.default_rng(0)
    frame = numbers(rng, 500, 2)
    scored, conceded = rng.poisson(1.5 * np.exp(0.5 * frame.a)), rng.poisson(1.2 * np.exp(-0.5 * frame.a))
    result = np.array(["lost", "drew", "won"])[np.sign(scored - conceded) + 1]
    return frame.assign(scored=scored, conceded=conceded, y=result)


def what_matters(found):
    return {(each.probe, *sorted(each.subject)): each for each in probed_scores(found.evidence.about)}


def stated(found):
    return best_score(found.findings).estimate.value


@cache
def whole_audit():
    return audit(repeated_cases(), "y", **QUICK)


def test_near_copies_stay_together_so_that_the_score_holds_for_new_cases_and_the_cause_is_needed():
    found, fresh = whole_audit(), repeated_cases(1, 5000, 1)
    fact = the(found, ProbedScore)
    true = np.mean(found.model(found.evidence.references[0].name).predict(fresh) == fresh.y)
    assert (fact.probe, fact.is_applied) == ("near-copies", True) and fact.scores[0] > 0.9
    assert the(found, BestScore).estimate.value == pytest.approx(fact.scores[1]) == pytest.approx(true, rel=CLOSE)
    assert found.ranges.query("needed == 'yes'").feature.tolist() == ["a"]


def test_a_probe_that_matters_is_in_the_brief_the_files_and_the_saved_audit(tmp_path):
    found = whole_audit()
    found.export(tmp_path)
    words, saved = sentence(the(found, ProbedScore)), pd.read_csv(tmp_path / "probes.csv")
    assert all(words in (tmp_path / name).read_text("utf-8") for name in ("brief.html", "report.html"))
    assert [*saved] == ["probe", "columns", "score", "probed_score", "matters", "applied"]
    assert saved.query("matters").probe.tolist() == ["near-copies"] and (saved.score > saved.probed_score).any()
    assert facts(load(tmp_path / "audit.mamcr"), ProbedScore) == facts(found, ProbedScore)


def test_the_other_answer_gives_the_other_score_and_ends_the_question(tmp_path, capsys):
    repeated_cases().to_csv(tmp_path / "cases.csv", index=False)
    command = ["run", str(tmp_path / "cases.csv"), "--target=y", "--explainers=dalex", "--models=12", "--jobs=1"]
    assert main([*command, f"--out={tmp_path / 'asked'}"]) == 0
    asked = the(load(tmp_path / "asked/audit.mamcr"), ProbedScore)
    hint = " ".join(capsys.readouterr().out.split()).split(f"[{asked.answers[0].label}: ")[1].split("]")[0]
    flag, value = shlex.split(hint)
    answered = probed(repeated_cases(), split_by=value)
    assert flag == "--split-by" and ("near-copies",) not in what_matters(answered)
    assert stated(answered) == pytest.approx(asked.scores[0])


def test_agreeing_with_the_default_keeps_its_score():
    asked = the(whole_audit(), ProbedScore)
    spec = read_keywords(repeated_cases(), {"target": "y"})[0].answering(asked.answers[1])
    agreed = probed(repeated_cases(), split_by=spec.settings.split_by)
    assert not what_matters(agreed) and stated(agreed) == pytest.approx(asked.scores[1])


def test_the_paper_preset_is_not_probed():
    found = audit(repeated_cases(), "y", preset="paper", **QUICK)
    assert found.probes.empty and found.evidence.about.split_by == "row"


def test_the_probes_are_the_same_on_two_workers():
    assert probed(numbered_customers(), jobs=2).probes.equals(probed(numbered_customers()).probes)


def test_a_number_that_only_names_the_customer_becomes_the_entity():
    found = probed(numbered_customers())
    fact = what_matters(found)["label", "c"]
    assert fact.is_applied and fact.scores[0] > 0.75 and "c" not in found.evidence.features
    assert stated(found) == pytest.approx(1 / (1 + 1.2**2 + 0.4**2), abs=0.08)


def test_words_that_new_rows_share_stay_a_feature_and_are_asked_about():
    towns = [f"{a}{b}ton" for a in "BCDFGH" for b in "aeiou"]
    rng = np.random.default_rng(0)
    where, frame = rng.integers(len(towns), size=1500), numbers(rng, 1500, 3)
    y = frame.a + rng.normal(size=len(towns))[where] + 0.5 * rng.normal(size=1500)
    found = probed(frame.assign(c=np.array(towns)[where], y=y))
    assert what_matters(found)["label", "c"].is_applied is False and "c" in found.evidence.features


@pytest.mark.parametrize("counter", [(), ("n",)])
def test_unrelated_walks_have_no_skill_in_the_order_of_the_file_or_of_a_counter(counter):
    frame = walks().assign(n=range(700)).sample(frac=1, random_state=0) if counter else walks()
    found = probed(frame)
    assert what_matters(found)["order", *counter].scores[0] > 0.8 and not found.evidence.has_skill


def test_an_effect_that_turns_late_is_judged_on_the_future():
    rng = np.random.default_rng(0)
    frame, late = numbers(rng, 2000, 3), np.arange(2000) / 2000
    y = frame.a + 1.5 * np.cos(3 * np.pi * late) * frame.b + 0.4 * rng.normal(size=2000)
    found = probed(frame.assign(day=pd.Timestamp("2021") + pd.to_timedelta(np.arange(2000) // 4, "D"), y=y))
    fact = what_matters(found)["later", "day"]
    assert found.evidence.about.split_by == "future" and fact.scores[1] == pytest.approx(stated(found))


def test_a_few_stormy_days_do_not_hide_a_skill_that_holds_on_every_day():
    rng, day = np.random.default_rng(0), np.arange(2400) // 80
    frame = numbers(rng, len(day), 2)
    y = (rng.random(len(day)) < expit(3 * frame.a - 3 + 2 * rng.normal(size=30)[day])) * 1
    assert probed(frame.assign(day=day, y=y), time="day", split_by="future").evidence.has_skill


def test_guessing_is_judged_on_the_same_rows_as_the_best_model():
    rng = np.random.default_rng(0)
    frame, is_late = numbers(rng, 1000, 2), np.arange(1000) >= 600
    y = (rng.random(1000) < expit(frame.a + np.where(is_late, 0.4, -2))) * 1
    found = probed(frame.assign(n=range(1000), y=y), time="n", split_by="future")
    assert best_score(found.findings).guessing == pytest.approx(1 - y[is_late].mean(), abs=0.01)


def test_two_columns_that_decide_the_result_are_asked_about_until_they_are_kept():
    fact = what_matters(probed(matches()))["given away", "conceded", "scored"]
    assert fact.scores[0] > 0.97 and 0.5 < fact.scores[1] < 0.7 and fact.is_applied is False
    assert not what_matters(probed(matches(), keep=["scored", "conceded"]))
    assert stated(probed(matches(), ignore=fact.answers[0].columns)) == pytest.approx(fact.scores[1])


def test_a_topic_of_the_users_neither_hides_the_question_nor_bars_its_answer():
    topics = {"play": ["scored", "conceded", "a"]}
    (fact,) = what_matters(probed(matches(), topics=topics)).values()
    answered = with_topics(matches(), topics=topics, ignore=fact.answers[0].columns, model_class="logistic")
    assert answered.topics.set_index("topic").features["play"] == "a"


def test_flags_of_which_any_one_sets_a_rare_outcome_are_asked_about_together():
    rng = np.random.default_rng(0)
    frame = numbers(rng, 4000, 3)
    flags = {f"f{k}": (rng.random(4000) < expit(-5 + frame.a)) * 1 for k in range(4)}
    y = np.any([*flags.values(), rng.random(4000) < 0.002], 0) * 1
    assert [*what_matters(probed(frame.assign(**flags, y=y)))] == [("given away", *flags)]


def test_a_date_that_stops_when_someone_leaves_is_asked_about():
    rng = np.random.default_rng(0)
    frame = numbers(rng, 600, 3)
    y = (rng.random(600) < expit(frame.a - 0.7)) * 1
    reviewed = pd.Timestamp("2019-03") - pd.to_timedelta(
        np.where(y, rng.integers(30, 2000, 600), rng.integers(0, 60, 600)), "D"
    )
    assert [*what_matters(probed(frame.assign(reviewed=reviewed, y=y)))] == [("given away", "reviewed")]


def test_the_other_dummies_of_the_target_are_left_out_and_that_is_on_the_first_screen():
    rng = np.random.default_rng(0)
    frame = numbers(rng, 600, 2)
    kind = np.where(rng.random(600) < expit(1.5 * frame.a - 0.7), 3, rng.integers(3, size=600))
    found = probed(frame.assign(**{name: (kind == k) * 1 for k, name in enumerate(["dent", "spot", "crack", "y"])}))
    assert found.evidence.features == ("a", "b") and facts(doubts(found.evidence.about), LeftOut)


@pytest.mark.parametrize("seed", [seed for seed in range(2 * len(QUIET)) if len(quiet_table(seed)) < 3000])
@pytest.mark.usually(0, 1)
def test_nothing_is_said_of_a_table_with_nothing_amiss(seed):
    found = probed(quiet_table(seed))
    assert not found.probes.matters.any() and not doubts(found.evidence.about)
