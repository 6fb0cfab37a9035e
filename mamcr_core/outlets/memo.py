"""The memo: the findings on the user's model and their tables, in two or three pages."""

from dataclasses import replace
from datetime import date

from mamcr_core.catalogue import first_screen
from mamcr_core.catalogue import validation as say
from mamcr_core.catalogue.own_model import ON_OTHER_ROWS
from mamcr_core.catalogue.wording import paragraph
from mamcr_core.document.blocks import Blocks, Prose, prose, text_table
from mamcr_core.document.words import words_of
from mamcr_core.facts.protected import Remedy
from mamcr_core.findings.fairer import fairer
from mamcr_core.findings.rule_facts import selection_rule
from mamcr_core.findings.topics import leading_topics
from mamcr_core.findings.view import Findings
from mamcr_core.outlets.front import FIRST_ROWS, doubts
from mamcr_core.outlets.validation import MOST_OF_A_KIND, checks, opening
from mamcr_core.questions.challengers.section import calibration_table, challenger_table
from mamcr_core.questions.own_model import answer as own
from mamcr_core.questions.own_model.section import period_table, place_table
from mamcr_core.questions.protected.section import remedy_table
from mamcr_core.questions.reliance import conclusions


def memo_bytes(findings: Findings) -> bytes:
    """Gives the content of a Word file, with today's date."""
    from mamcr_core.outlets.word_file import word_bytes  # python-docx is slow to import, and most runs write no memo

    about = findings.evidence.about
    title = say.memo_title(about.target, has_own=findings.whole.own_model is not None)
    line = say.dated(date.today(), about.versions.get("mamcr", ""))
    return word_bytes(title, line, list(filter(None, memo_blocks(findings))), words_of(findings.whole))


def memo_blocks(findings: Findings) -> Blocks:
    """Composes the memo. Without a model of the user's, it has the audit's conclusions in place of the findings."""
    evidence, made, groups = findings.evidence, checks(findings), fairer(findings)
    yield prose("plain", opening(findings) if evidence.own_model else conclusions.headline(findings), say.SUMMARY)
    for title, is_amiss in ((say.FINDINGS, True), (say.PASSED, False)):
        listed = [each for each in made if each.is_amiss == is_amiss]
        said = {
            each.title: [it for it in each.facts if not isinstance(it, Remedy) or it.role == "today"] for each in listed
        }
        lines = [f"{name}. {paragraph(facts[: MOST_OF_A_KIND + 1])}" for name, facts in said.items() if facts]
        yield prose("list", [*lines, say.nothing_found([name for name, facts in said.items() if not facts])], title)
    yield challenger_table(findings)
    yield remedy_table(groups) if groups else None
    yield calibration_table(findings)
    yield (places := place_table(findings, FIRST_ROWS)) and replace(places, footnote=ON_OTHER_ROWS)
    yield period_table(findings)
    topics = None if findings.obstacle or not evidence.own_model else leading_topics(findings)
    decides = evidence.has_list or groups is not None
    method = [
        paragraph([selection_rule(findings), *own.listed_reversals(findings)[:1]] if decides else []),
        paragraph([evidence.about.split_sentence, say.ON_CHALLENGERS, say.LISTS_ARE_AS_LONG if decides else None]),
        paragraph([topics, *doubts(evidence.about), *conclusions.cautions(findings)]),
        paragraph([say.HOW_IT_WAS_READ, *own.notes(findings)] if own.notes(findings) else []),
        paragraph([first_screen.LIMITS, say.NO_OPINION]),
    ]
    yield prose("plain", method, say.METHOD)
    yield text_table("identity", say.IDENTITY, ("", ""), _identity(findings))
    yield Prose("plain", [say.YOUR_OPINION], say.OPINION)


def _identity(findings: Findings) -> list[tuple[str, str]]:
    """Names the model and the data, and gives their hashes."""
    about, model = findings.whole.about, findings.whole.own_model
    hashes = about.hashes | {"rows": about.fingerprint, "predictions": model.predictions_sha256 if model else ""}
    file = about.options.get("model") if "model" in hashes else None
    return [
        *([say.model_line(model.model.records[0].recipe.model_class, file)] if model else []),
        say.data_line(about.name, about.rows, len(findings.whole.features), about.rows_given),
        *(say.hash_line(what, hashes[what]) for what in say.HASH_LABELS if hashes.get(what)),
    ]
