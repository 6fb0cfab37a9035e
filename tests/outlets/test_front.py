"""The first screen, the rivals and the words, against planted truth."""

import html
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from support.audits import KINDS, by_hand, explained, real, record
from support.facts import effect_of, levels, stops, the
from support.figures import without_emphasis
from support.planted import mixed, planted
from support.problems import quick_audit

from mamcr_core import InputError, load
from mamcr_core.catalogue.wording import paragraph
from mamcr_core.document.blocks import Field, PrintedTable
from mamcr_core.document.words import Words
from mamcr_core.facts.reliance import BestScore, RivalLists
from mamcr_core.findings.rivals import rival_reliance, rivals
from mamcr_core.outlets.brief import brief_html
from mamcr_core.outlets.rivals import rivals_html
from mamcr_core.outlets.terminal import _table, terminal_text
from mamcr_core.questions.reliance.conclusions import headline

QUICK = {"models": 20, "explainers": ["dalex"], "splits": None}


def read(page):
    return " ".join(
        html.unescape(re.sub(r"<style.*?</style>|<[^>]*>", " ", without_emphasis(page), flags=re.S)).split()
    )


def test_effects_and_guessing_are_given_in_the_users_terms():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"member": rng.integers(2, size=20_000), "noise": rng.normal(size=20_000)})
    frame["y"] = (rng.random(20_000) < np.where(frame.member, 0.1, 0.7)).astype(int)
    found = quick_audit(frame, **QUICK)
    effect, rates = effect_of(found, "member"), frame.groupby("member").y.mean().tolist()
    assert (stops(effect), levels(effect)) == (["no", "yes"], pytest.approx(rates, abs=0.004))
    assert effect.outcome.is_yes and effect_of(found, "noise").direction == "flat"
    assert the(headline(found.findings), BestScore).guessing == pytest.approx(1 - frame.y.mean())
    shown = "{:.0f} → {:.0f} in 100 “no” → “yes”".format(*np.multiply(100, levels(effect)))
    assert shown in read(brief_html(found.findings))
    named = load(
        quick_audit(
            frame, value_names={"y": {0: "stayed", 1: "left"}, "member": "0:guest,1:member"}, **QUICK
        ).to_bytes()
    )
    assert (effect_of(named, "member").outcome.label, stops(effect_of(named, "member"))) == (
        "left",
        ["guest", "member"],
    )
    assert list(named.model("reference-1").classes_) == [0, 1]
    with pytest.raises(InputError, match="It holds '0' and '1'"):
        quick_audit(frame, value_names={"y": "yes:left"})


def test_a_quantitys_effect_runs_along_its_scale():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"rooms": rng.integers(1, 6, 3000)})
    found = quick_audit(frame.assign(y=1000 - 50 * frame.rooms + rng.normal(size=3000)), **QUICK)
    effect = effect_of(found, "rooms")
    assert (stops(effect), levels(effect)) == (["1", "5"], pytest.approx([950, 750], abs=1))


@pytest.mark.parametrize("kind", KINDS)
def test_no_conclusion_holds_a_word_that_cannot_be_read_aloud(kind):
    findings = real(kind)
    said = " ".join([read(brief_html(findings).partition("<body>")[2]), paragraph(headline(findings))])
    assert not re.findall(
        r"“1”|θ|m\*|\bskill|witness|\b(?:sampled|reference|leaning|alternative)-\d|\bnan\b|essential", said
    )


def test_the_rivals_are_the_two_sampled_good_models_that_differ_most():
    findings = by_hand()
    pair = rivals(findings)
    assert [each.fit.name for each in pair] == ["sampled-0", "sampled-10"]
    leanings = rival_reliance(findings, pair).leanings
    assert leanings == (
        ("low", pytest.approx(0.4), pytest.approx(0.2)),
        ("high", pytest.approx(0.8), pytest.approx(0.6)),
    )
    assert [each.fit.name for each in rivals(findings, second="sampled-2")] == ["sampled-10", "sampled-2"]
    assert [each.fit.name for each in rivals(findings, "sampled-far", "sampled-9")] == ["sampled-0", "sampled-9"]
    alike = by_hand(
        models=explained(
            [record(f"m{i}", 0) for i in range(12)], [(0.3 + i / 1000, 0.7 - i / 1000, 0) for i in range(12)]
        )
    )
    same = rival_reliance(alike, rivals(alike))
    assert (same.leanings, same.estimate.value) == ((), pytest.approx(0.989))


def test_a_rival_that_is_ahead_by_luck_keeps_no_more_than_all():
    findings = by_hand(models=explained([record("lucky", -0.04), record("other", 0.03)], [(1, 0, 0), (0, 1, 0)]))
    shown = read(rivals_html(findings, rivals(findings), counts=False))
    assert "as good as the best" in shown and "97%" in shown and "104%" not in shown


def test_the_users_model_is_a_rival_and_their_rows_are_counted():
    frame = planted(1500)
    model = LogisticRegression().fit(frame[["strong", "copy_a"]][:1000], frame.y[:1000])
    found = quick_audit(frame[:1000], model=model, held_out=frame[1000:], **QUICK)
    assert found.rivals[0] == "your model"
    differing = (model.predict(frame[["strong", "copy_a"]]) != found.model(found.rivals[1]).decide(frame)).sum()
    assert the(found, RivalLists).estimate.value == differing


def test_a_column_has_its_title_but_a_value_and_the_tables_name_stay():
    about = replace(by_hand().evidence.about, name="Sky high", titles={"high": "tall"})
    assert Words(by_hand(about=about).evidence).plain("In Sky high, high is “high”.") == "In Sky high, tall is “high”."


def test_the_terminal_quotes_a_name_that_would_run_into_its_sentence():
    text = terminal_text(by_hand(features=("low", "Did you know, whom to ask?", "nil")))
    assert "relies most on 'Did you know, whom to ask?'" in text


def test_the_terminals_figures_line_up_however_long_they_are():
    costs = {"age": "14.8% (6.9% to 26.7%): 4 fewer true cases found", "height": "none"}
    fields = Field("Feature", str, "name"), Field("Cost", costs.get)
    assert len(set(map(len, _table(PrintedTable("costs", "Costs", fields, list(costs)))))) == 1


def test_names_stand_out_and_stay_text():
    words = Words(by_hand(features=("<i>age</i>", "age", "cost")).evidence)
    said = words.html("The cost of <i>age</i> & age, on a page, is “age”.")
    assert re.findall('<b class="mamcr-name">(.*?)</b>', said) == ["&lt;i&gt;age&lt;/i&gt;", "age"]
    assert html.unescape(without_emphasis(said)) == "The cost of <i>age</i> & age, on a page, is “age”."


def test_without_its_style_sheet_a_notebook_still_shows_a_table_with_its_figures_apart():
    found = quick_audit(mixed(), **QUICK)
    page = found._repr_html_().partition("</style>")[2]
    cells = re.findall(r"<td.*?</td>", page.partition("</table>")[0], re.S)
    need, alone, reliance = (" ".join(re.sub(r"<[^>]*>", "", cell).split()) for cell in cells[:3])
    assert re.fullmatch(r"Needed: \d+ fewer true cases found \d+% of the power \(\d+–\d+%\)", need)
    assert re.fullmatch(r"\d+% \d+% \d+–\d+%", f"{alone} {reliance}")
    assert "tex2jax_ignore mathjax_ignore" in page


def test_a_notebook_shows_html_without_a_script_or_new_work_and_figures_with_their_titles():
    found = quick_audit(mixed(), **QUICK)
    assert "What predicts y?" in read(found._repr_html_()) and "<script" not in found._repr_html_()
    assert found.plot().layout.title.text == "How much do the good models rely on each feature?"
    assert "The chance of y rises with size" in found.plot("effect", feature="size").layout.title.subtitle.text
    assert not found.answers.evidence.measured
    for arguments, cause in (
        (("effect",), "Name a feature"),
        (("effect", "z"), "no feature 'z'"),
        (("pie",), "'costs'"),
    ):
        with pytest.raises(InputError, match=cause):
            found.plot(*arguments)


def test_the_brief_names_a_real_column_that_was_left_out_but_no_id():
    words, rng = (
        ["order", "parcel", "box", "late", "call", "price", "size", "team", "week", "shop"],
        np.random.default_rng(0),
    )
    frame = mixed().assign(message=[" ".join(rng.choice(words, 9)) for _ in range(400)], case_id=range(1000, 1400))
    brief = read(brief_html(quick_audit(frame, **QUICK).findings))
    assert "message" in brief and "case_id" not in brief
