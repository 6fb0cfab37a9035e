"""The first screen, the rivals and the words, against planted truth."""

import html
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from support.audits import KINDS, by_hand, explained, real, record
from support.figures import without_emphasis
from support.planted import mixed, planted
from support.problems import quick_audit

from mamcr_core import InputError, load
from mamcr_core.document.words import Words
from mamcr_core.findings.rivals import rivals
from mamcr_core.outlets.brief import brief_html
from mamcr_core.outlets.front import effect_cells
from mamcr_core.outlets.rivals import reasons_sentence, rows_sentence
from mamcr_core.questions.reliance.sentences import headline

QUICK = {"models": 20, "explainers": ["dalex"], "splits": None}


def read(page):
    return " ".join(
        html.unescape(re.sub(r"<style.*?</style>|<[^>]*>", " ", without_emphasis(page), flags=re.S)).split()
    )


def cells(found, name):
    return effect_cells(found.findings, next(each for each in found.findings.features if each.name == name))


def test_effects_and_guessing_are_given_in_the_users_terms():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"member": rng.integers(2, size=20_000), "noise": rng.normal(size=20_000)})
    frame["y"] = (rng.random(20_000) < np.where(frame.member, 0.1, 0.7)).astype(int)
    found = quick_audit(frame, **QUICK)
    low, high = (f"{100 * share:.0f} in 100" for share in frame.groupby("member").y.mean())
    assert cells(found, "member") == (low, "if “no”", high, "if “yes”", "") and cells(found, "noise") == ("Hardly any",)
    assert f"commonest outcome is right on {1 - frame.y.mean():.0%}" in read(brief_html(found.findings))
    assert "the chance of y is lower where member is “yes”" in found.summary["headline"][-1]
    named = load(
        quick_audit(
            frame, value_names={"y": {0: "stayed", 1: "left"}, "member": "0:guest,1:member"}, **QUICK
        ).to_bytes()
    )
    assert (
        "that y is “left” is lower where member is “member” than where it is “guest”" in named.summary["headline"][-1]
    )
    assert list(named.model("reference-1").classes_) == [0, 1]
    with pytest.raises(InputError, match="It holds '0' and '1'"):
        quick_audit(frame, value_names={"y": "yes:left"})


def test_a_quantitys_effect_runs_along_its_scale():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"rooms": rng.integers(1, 6, 3000)})
    found = quick_audit(frame.assign(y=1000 - 50 * frame.rooms + rng.normal(size=3000)), **QUICK)
    first, at, second, to, _ = cells(found, "rooms")
    assert (at, to) == ("at 1", "at 5") and [float(first), float(second)] == pytest.approx([950, 750], abs=1)


@pytest.mark.parametrize("kind", KINDS)
def test_no_conclusion_holds_a_word_that_cannot_be_read_aloud(kind):
    findings = real(kind)
    said = " ".join([read(brief_html(findings).partition("<body>")[2]), *headline(findings)])
    assert not re.findall(
        r"“1”|θ|m\*|\bskill|witness|\b(?:sampled|reference|leaning|alternative)-\d|\bnan\b|essential", said
    )


def test_the_rivals_are_the_two_sampled_good_models_that_differ_most():
    findings = by_hand()
    pair = rivals(findings)
    assert [each.fit.name for each in pair] == ["sampled-0", "sampled-10"]
    assert reasons_sentence(findings, pair, differ_most=True).startswith(
        "Model A leans on low (40% of its reliance, against 20%)"
    )
    assert [each.fit.name for each in rivals(findings, second="sampled-2")] == ["sampled-10", "sampled-2"]
    assert [each.fit.name for each in rivals(findings, "sampled-far", "sampled-9")] == ["sampled-0", "sampled-9"]
    alike = by_hand(
        models=explained(
            [record(f"m{i}", 0) for i in range(12)], [(0.3 + i / 1000, 0.7 - i / 1000, 0) for i in range(12)]
        )
    )
    assert "tell the same story" in reasons_sentence(alike, rivals(alike), differ_most=True)


def test_the_users_model_is_a_rival_and_their_rows_are_counted():
    frame = planted(1500)
    model = LogisticRegression().fit(frame[["strong", "copy_a"]][:1000], frame.y[:1000])
    found = quick_audit(frame[:1000], model=model, held_out=frame[1000:], **QUICK)
    assert found.rivals[0] == "your model"
    differing = (model.predict(frame[["strong", "copy_a"]]) != found.model(found.rivals[1]).decide(frame)).sum()
    assert f", {differing} are picked by only one" in rows_sentence(found.findings, rivals(found.findings))


def test_a_value_is_named_wherever_it_follows_its_column():
    about = replace(by_hand().evidence.about, value_names={"high": {"0": "no", "1": "yes"}}, titles={"high": "tall"})
    said = Words(by_hand(about=about).evidence).plain("Of high “1”, half as many as of “0”. Where low is “1”.")
    assert said == "Of tall “yes”, half as many as of “no”. Where low is “1”."


def test_names_stand_out_and_stay_text():
    words = Words(by_hand(features=("<i>age</i>", "age", "cost")).evidence)
    said = words.html("The cost of <i>age</i> & age, on a page, is “age”.")
    assert re.findall('<b class="mamcr-name">(.*?)</b>', said) == ["&lt;i&gt;age&lt;/i&gt;", "age"]
    assert html.unescape(without_emphasis(said)) == "The cost of <i>age</i> & age, on a page, is “age”."


def test_without_its_style_sheet_a_notebook_still_shows_a_table_with_its_figures_apart():
    page = quick_audit(mixed(), **QUICK)._repr_html_().partition("</style>")[2]
    cells = re.findall(r"<td.*?</td>", page.partition("</table>")[0], re.S)
    reliance, need = (re.sub(r"<[^>]*>", "", cell).split() for cell in cells[:2])
    assert re.fullmatch(r"\d+% \d+% to \d+%", " ".join(reliance)) and need[:2] == ["Needed", "100%"]
    assert "tex2jax_ignore mathjax_ignore" in page


def test_a_notebook_shows_html_without_a_script_or_new_work_and_figures_with_their_titles():
    found = quick_audit(mixed(), **QUICK)
    assert "What predicts y?" in read(found._repr_html_()) and "<script" not in found._repr_html_()
    assert found.plot().layout.title.text == "How much do the good models rely on each feature?"
    assert "agree that the chance of y rises" in found.plot("effect", feature="size").layout.title.subtitle.text
    assert not found.answers.evidence.measured
    for arguments, cause in (
        (("effect",), "Name a feature"),
        (("effect", "z"), "no feature 'z'"),
        (("pie",), "'costs'"),
    ):
        with pytest.raises(InputError, match=cause):
            found.plot(*arguments)
